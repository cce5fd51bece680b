//! Learns which rows above the input belong to it, as a mode's name or an invitation does.
//!
//! The conversation ends up above a prompt's echo. So a row that stood above the input when the
//! prompt was sent, and is not found above the echo, has moved with the input.

use super::layout::Layout;
use super::view::letters;

/// How many rows above the input may belong to it.
const HEADING_ROWS: usize = 6;

/// Rows are known by their letters.
#[derive(Default)]
pub struct Heading {
    /// The last rows above the input, nearest first: at the last look, and at the last prompt.
    above: Vec<String>,
    above_prompt: Vec<String>,
    learnt: Option<Vec<String>>,
}

impl Heading {
    pub fn note_prompt(&mut self) {
        self.above_prompt = std::mem::take(&mut self.above);
    }

    pub fn learn(&mut self, layout: &Layout) {
        if !self.above_prompt.is_empty()
            && let Some(echo) = layout.echo
        {
            let mut moved = std::mem::take(&mut self.above_prompt);
            let earlier: Vec<String> =
                layout.view.filled(0..echo).map(|(_, row)| letters(&row.text)).collect();
            let kept = moved.iter().position(|row| !row.is_empty() && earlier.contains(row));
            // If no earlier row is in sight, the conversation may only have scrolled away.
            if let Some(count) = kept.or(self.learnt.is_none().then_some(HEADING_ROWS)) {
                moved.truncate(count);
                moved.retain(|row| !row.is_empty());
                self.learnt = Some(moved);
            }
        }
        if layout.input.is_some() {
            self.above = above(layout).map(|(_, row)| row).collect();
        }
    }

    pub fn rows(&self, layout: &Layout) -> Vec<usize> {
        let learnt = self.learnt.as_deref().unwrap_or_default();
        above(layout).filter(|(_, row)| learnt.contains(row)).map(|(at, _)| at).collect()
    }
}

fn above(layout: &Layout) -> impl Iterator<Item = (usize, String)> {
    layout.status().take(HEADING_ROWS).map(|(at, row)| (at, letters(&row.text)))
}
