//! How the screen says that a turn has ended, and with what reply.

use std::ops::Range;

use super::ScreenReader;
use crate::harness::Meaning;
use crate::screen::{Layout, Row};
use crate::state::{Cue, Outcome};

impl ScreenReader {
    /// How the turn has ended, if it has.
    pub(super) fn outcome(&self, layout: &Layout) -> Option<(Outcome, Cue)> {
        let reply = self.reply(layout)?;
        let first = |means| {
            self.rules()
                .matches(means, layout, &|_, _| true)
                .into_iter()
                .next()
                .map(|found| found.cue)
        };
        let interrupted = self.work.is_disturbed.then(|| first(Meaning::Interrupted)).flatten();
        let finished = || {
            let is_new = |at: usize| {
                !layout.view.rows[at].text.is_empty() && self.work.began <= self.motion.since(at)
            };
            let by_shape = reply
                .clone()
                .any(is_new)
                .then(|| Cue { rule: "shape.reply".to_owned(), ..Cue::default() });
            first(Meaning::Done)
                .or(by_shape)
                .filter(|_| self.work.is_seen)
                .map(|cue| (Outcome::Finished, cue))
        };
        interrupted
            .map(|cue| (Outcome::Interrupted, cue))
            .or_else(|| Some((Outcome::Failed, first(Meaning::Error)?)))
            .or_else(finished)
    }

    /// `None` if what the screen holds may be anything.
    pub(super) fn reply(&self, layout: &Layout) -> Option<Range<usize>> {
        let is_conversation =
            layout.dialog.is_none() && layout.input.is_some() == self.has_had_input;
        (is_conversation && (self.is_agent() || self.work.is_seen)).then(|| layout.reply())
    }
}

/// The rows as the text that they were drawn from, as far as that bears on a question.
pub fn prose(rows: &[Row], columns: usize) -> String {
    let line = |row: &Row| {
        let text = if row.start > columns / 3 { "" } else { row.left_part() };
        // The bullet that begins a reply is no part of it.
        let text = text
            .strip_prefix(['●', '⏺', '✦', '•'])
            .filter(|_| row.start <= 1)
            .map_or(text, str::trim_start);
        let is_answered = text.split_once('?').is_some_and(|(_, rest)| rest.contains("]:"));
        if row.has_only_coloured_marks || is_answered {
            text.replace('?', "")
        } else {
            text.to_owned()
        }
    };
    rows.iter().map(line).collect::<Vec<_>>().join("\n")
}
