//! The dialogs and subagents that hooks have opened, each of which keeps the turn going.

use serde::{Deserialize, Serialize};

use crate::state::{Activity, Cue, Time, Wait};

const LIMIT: usize = 64;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Waits {
    open: Vec<(Wait, Cue)>,
    /// Keys are seen here, as they are not in a tmux pane with no wrapper.
    sees_keys: bool,
    /// A dialog is open that no key has reached yet.
    is_untouched: bool,
    /// When the first open dialog was opened, until the screen shows it or it has waited its time.
    pub unconfirmed: Option<Time>,
}

impl Waits {
    pub fn open(&mut self, wait: Wait, cue: Cue, now: Time) {
        if wait != Wait::Subagent {
            // A second dialog must not hide the first while it waits to be drawn.
            if self.open.iter().all(|(open, _)| *open == Wait::Subagent) {
                self.unconfirmed = Some(now);
            }
            self.is_untouched = self.sees_keys;
        }
        if self.open.len() < LIMIT {
            self.open.push((wait, cue));
        }
    }

    pub fn close(&mut self, wait: &Wait) {
        self.close_first(|open| is_same(open, wait));
    }

    /// A key has come. `answers` says that it is Enter or a digit, and `is_drawn` that a dialog is
    /// still to be seen.
    pub fn key(&mut self, answers: bool, is_drawn: bool) {
        self.sees_keys = true;
        // An answer to one dialog brings up the next, which no key has reached.
        self.is_untouched = answers && self.open.len() >= 2;
        if answers && !is_drawn {
            self.close_first(|open| matches!(open, Wait::Dialog { by_key: true, .. }));
        }
    }

    /// A tool has ended, so its dialog must have been answered. If no key has come, the tool was a
    /// subagent's and the dialog stays. A dialog with an id has a hook of its own for the answer.
    pub fn tool_ended(&mut self) {
        let is_answered =
            |wait: &Wait| matches!(wait, Wait::Dialog { id, by_key } if *by_key || id.is_empty());
        self.open.retain(|(wait, _)| self.is_untouched || !is_answered(wait));
    }

    pub fn close_dialogs(&mut self) {
        self.open.retain(|(wait, _)| *wait == Wait::Subagent);
    }

    pub fn close_subagents(&mut self) {
        self.open.retain(|(wait, _)| *wait != Wait::Subagent);
    }

    pub fn close_all(&mut self) {
        self.open.clear();
    }

    pub fn all(&self) -> impl Iterator<Item = (Activity, &Cue)> {
        self.open.iter().filter_map(|(wait, cue)| match wait {
            Wait::Subagent => Some((Activity::Working, cue)),
            Wait::Dialog { .. } => self.unconfirmed.is_none().then_some((Activity::Blocked, cue)),
        })
    }

    fn close_first(&mut self, is_it: impl Fn(&Wait) -> bool) {
        if let Some(at) = self.open.iter().position(|(open, _)| is_it(open)) {
            self.open.remove(at);
        }
    }
}

fn is_same(one: &Wait, other: &Wait) -> bool {
    match (one, other) {
        (Wait::Dialog { id, .. }, Wait::Dialog { id: other, .. }) => id == other,
        _ => one == other,
    }
}
