//! The memory of one look at the screen, which the next look is compared with.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;

use super::dialog::Dialog;
use super::view::{Row, View, letters};
use crate::state::Time;

#[derive(Default)]
pub struct Look {
    pub view: Arc<View>,
    pub(super) rows: Vec<Trace>,
    /// The keys of the rows that have gone since the look before.
    pub(super) gone: Vec<u64>,
    /// The row in which the user types, and the dialog that was in front.
    pub draft_row: Option<usize>,
    pub dialog: Option<Dialog>,
}

/// What is known of a row from earlier looks. Scrolling changes none of it.
#[derive(Clone, Copy)]
pub(super) struct Trace {
    /// A digest of the row's letters, by which it is followed while a spinner or a timer turns.
    pub key: u64,
    /// When the row's text came onto the screen.
    pub since: Time,
    /// The row has the same text as at the look before, in other colours.
    pub is_recoloured: bool,
}

impl Look {
    /// The look that follows this one. Its caller adds the input and the dialog.
    pub fn next(&self, view: Arc<View>, now: Time) -> Self {
        let mut old: HashMap<&str, Vec<(&Row, &Trace)>> = HashMap::new();
        for (row, trace) in self.view.rows.iter().zip(&self.rows).rev() {
            old.entry(&row.text).or_default().push((row, trace));
        }
        let trace = |(at, row): (usize, &Row)| match old.get_mut(&*row.text).and_then(Vec::pop) {
            Some((was, &trace)) => Trace { is_recoloured: was.colours != row.colours, ..trace },
            None => Trace { key: key_of(at, row), since: now, is_recoloured: false },
        };
        let rows = view.rows.iter().enumerate().map(trace).collect();
        let gone = old.values().flatten().map(|(_, trace)| trace.key).collect();
        Self { view, rows, gone, draft_row: None, dialog: None }
    }

    pub fn is_in_footer(&self, row: usize) -> bool {
        self.draft_row.is_some_and(|draft| draft < row)
    }

    /// When this row's text came onto the screen.
    pub fn since(&self, row: usize) -> Time {
        self.rows.get(row).map_or(Time::ZERO, |trace| trace.since)
    }
}

/// A row with no letters is known by its place.
fn key_of(at: usize, row: &Row) -> u64 {
    let letters = letters(&row.text);
    if letters.is_empty() { hash(&at) } else { hash(&letters) }
}

pub(super) fn hash(value: &impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}
