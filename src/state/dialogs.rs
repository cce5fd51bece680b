//! The dialogs that are open, for a harness that tells of their opening only.

use std::mem::{replace, take};

use serde::{Deserialize, Serialize};

use super::{DialogKind, Key};

const NAMED_LIMIT: usize = 64;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Dialogs {
    named: Vec<String>,
    queued: usize,
    form: bool,
    /// Tools that were approved while another dialog waited, and have not ended yet.
    approved: usize,
    /// A keyboard is watched, and no key has come since a dialog opened.
    untouched: bool,
    /// The last key since a dialog opened was one that can choose an answer.
    chosen: bool,
}

impl Dialogs {
    pub fn open(&mut self, kind: &DialogKind, keyboard_watched: bool) {
        (self.untouched, self.chosen) = (keyboard_watched, false);
        match kind {
            DialogKind::Named(id) if self.named.len() < NAMED_LIMIT => self.named.push(id.clone()),
            DialogKind::Queued => self.queued += 1,
            DialogKind::Form => self.form = true,
            _ => {}
        }
    }

    /// Returns whether that was the last.
    pub fn close(&mut self, id: &str) -> bool {
        self.named.retain(|open| open != id);
        self.named.is_empty()
    }

    /// Returns whether the key may bear on them.
    pub fn touch(&mut self, key: Key) -> bool {
        let chooses = matches!(key, Key::Enter | Key::Digit | Key::Click);
        take(&mut self.untouched) | (replace(&mut self.chosen, chooses) != chooses)
    }

    pub fn may_be_answered(&self) -> bool {
        self.chosen
    }

    pub fn has_form(&self) -> bool {
        self.form
    }

    /// A key has answered one. Returns whether that was the last.
    pub fn answer(&mut self) -> bool {
        if self.queued > 0 {
            self.queued -= 1;
            self.approved += 1;
        }
        self.queued == 0 && !self.form && self.named.is_empty()
    }

    /// A tool has ended. Returns whether it is known to be another than the one that waits: if
    /// not, the dialog was closed by something that we did not see, such as a click.
    pub fn outlast_tool(&mut self) -> bool {
        let was_approved = self.approved > 0;
        self.approved = self.approved.saturating_sub(1);
        was_approved || self.untouched || !self.named.is_empty()
    }
}
