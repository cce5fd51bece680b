//! Learns where typing lands, for an input that has no shape to be found by.

use super::{Row, View};

#[derive(Default)]
pub struct Field {
    /// The rows of the last look before the user began to type.
    before: Vec<String>,
    is_typing: bool,
    /// The column at which its row begins, and the first word there that typing leaves alone.
    start: usize,
    lead: String,
    /// What that row held before.
    placeholder: String,
}

impl Field {
    /// `is_typing` says that text has just been typed.
    pub fn learn(&mut self, view: &View, is_typing: bool) {
        if !is_typing {
            (self.before, self.is_typing) =
                (view.rows.iter().map(|row| row.text.clone()).collect(), false);
            return;
        }
        let rows = view.rows.iter().zip(&self.before).enumerate();
        let changed: Vec<_> = rows.filter(|(_, (row, old))| row.text != **old).collect();
        let at_cursor = changed.iter().find(|(at, _)| *at == view.cursor.0);
        let Some(&(_, (row, old))) = at_cursor.or(changed.first().filter(|_| changed.len() == 1))
        else {
            return;
        };
        // Only its first echo, since later there may be anything in that row.
        if std::mem::replace(&mut self.is_typing, true) || row.text.is_empty() {
            return;
        }
        let first = |text: &str| text.split(' ').next().unwrap_or_default().to_owned();
        let is_lead = |word: &String| {
            *word == first(old) && !word.ends_with(|c: char| c.is_ascii_alphanumeric() || c == ':')
        };
        self.lead = Some(first(&row.text)).filter(is_lead).unwrap_or_default();
        self.start = row.start;
        self.placeholder = if self.lead.is_empty() { old.clone() } else { String::new() };
    }

    pub fn has_lead_of(&self, row: &Row) -> bool {
        !self.lead.is_empty()
            && row.start == self.start
            && row.text.split(' ').next() == Some(&self.lead)
    }

    pub fn is_placeholder(&self, row: &Row) -> bool {
        row.text.contains(' ') && row.text == self.placeholder
    }
}
