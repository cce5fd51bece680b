//! The agents as aligned lines that fit a width.

use crossterm::style::{Color, Stylize};
use unicode_segmentation::UnicodeSegmentation;
use unicode_width::UnicodeWidthStr;

use crate::channel::Entry;
use crate::state::State;
use crate::title::duration;

const HEADINGS: [&str; 7] = ["STATE", "NAME", "PHASE", "HARNESS", "FOR", "WHERE", "MESSAGE"];
const GAP: &str = "  ";
/// The message gives way first, down to this; then whichever column is widest.
const MESSAGE_FLOOR: usize = 16;

type Cells = [String; HEADINGS.len()];

pub struct Table(Vec<(State, Cells)>);

impl Table {
    pub fn of(entries: &[Entry]) -> Self {
        let (locations, now) = (crate::tmux::locations(entries), crate::os::clock::now());
        let row = |entry: &Entry| {
            let summary = &entry.summary;
            let pane =
                entry.pane.as_ref().map(|pane| locations.get(pane).unwrap_or(&pane.id).as_str());
            let tty = entry.tty.as_deref().map(|tty| tty.trim_start_matches("/dev/"));
            let cells = [
                summary.state.name().to_owned(),
                entry.name(),
                summary.phase.clone(),
                summary.harness.clone(),
                duration(now.saturating_sub(summary.since).as_secs()),
                pane.or(tty).unwrap_or_default().to_owned(),
                summary.message.clone(),
            ];
            (summary.state, cells)
        };
        Self(entries.iter().map(row).collect())
    }

    /// The heading, then a line for each agent.
    pub fn lines(&self, limit: usize, colour: bool) -> Vec<String> {
        if self.0.is_empty() {
            return vec![cut("No agents. Start one with `ray-wrap -- claude`.", limit)];
        }
        let widths = self.widths(limit);
        let line = |cells: &Cells| {
            let padded = cells.iter().zip(widths).map(|(cell, width)| {
                let text = cut(cell, width);
                format!("{text}{}", " ".repeat(width.saturating_sub(text.width())))
            });
            cut(padded.collect::<Vec<_>>().join(GAP).trim_end(), limit)
        };
        let rows = self.0.iter().map(|(state, cells)| {
            let line = line(cells);
            match (line.strip_prefix(state.name()), colour_of(*state).filter(|_| colour)) {
                (Some(rest), Some(colour)) => format!("{}{rest}", state.name().with(colour)),
                _ => line,
            }
        });
        [line(&HEADINGS.map(str::to_owned))].into_iter().chain(rows).collect()
    }

    fn widths(&self, limit: usize) -> [usize; HEADINGS.len()] {
        let mut widths: [usize; HEADINGS.len()] = std::array::from_fn(|column| {
            let cells = self.0.iter().map(|(_, cells)| cells[column].width());
            cells.fold(HEADINGS[column].len(), usize::max)
        });
        let room = limit.saturating_sub(GAP.len() * (widths.len() - 1));
        let excess = |widths: &[usize]| widths.iter().sum::<usize>().saturating_sub(room);
        let (too_much, [.., message]) = (excess(&widths), &mut widths);
        *message = message.saturating_sub(too_much).max(MESSAGE_FLOOR.min(*message));
        for _ in 0..excess(&widths) {
            if let Some(widest) = widths[1..].iter_mut().max() {
                *widest = widest.saturating_sub(1);
            }
        }
        widths
    }
}

fn colour_of(state: State) -> Option<Color> {
    match state {
        State::Error => Some(Color::DarkRed),
        State::Question => Some(Color::DarkYellow),
        State::Working => Some(Color::DarkCyan),
        State::Done => Some(Color::DarkGreen),
        State::Idle => None,
    }
}

/// At most `limit` columns, the closing `…` included.
pub fn cut(text: &str, limit: usize) -> String {
    if text.width() <= limit {
        return text.to_owned();
    }
    let mut used = 1;
    let kept = text.graphemes(true).take_while(|cluster| {
        used += cluster.width();
        used <= limit
    });
    kept.chain((limit > 0).then_some("…")).collect()
}
