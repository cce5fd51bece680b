//! Brings back conversations that a closed terminal, a crash or a restart has cut off.
//!
//! While an agent runs, its wrapper's `Keeper` has a `Run` for it. The run accounts for its
//! `launch`, finds the id of its `session`, and writes a `Conversation` to the `Store`, until its
//! user has `quit` it. `resume` makes a `Plan` of an entry, and asks first if anything is missing.
//! A conversation may go on in its harness's own `background` meanwhile.

mod background;
mod by_title;
mod conversation;
mod cut_off;
mod keeper;
mod launch;
mod plan;
mod quit;
mod run;
mod session;
mod store;

pub use by_title::session_by_title;
pub use conversation::Conversation;
pub use cut_off::{CutOff, claim, claim_selected, cut_off};
pub use keeper::{Keeper, Origin, Seen};
use launch::KeptLaunch;
pub use plan::{Plan, Surroundings};
pub use quit::LastKey;
pub use store::{Lease, Store};

use crate::state::{Source, State, Summary, Time};
use crate::supervisor::Told;
use crate::title::Place;

/// What the wrapper knows that bears on the entry.
#[derive(Clone, Default)]
pub struct Clues {
    pub summary: Summary,
    pub place: Place,
    pub told: Told,
    /// The last key, unless the terminal has closed or SIGTERM has come since.
    pub key: Option<(LastKey, Time)>,
    /// The last Enter or Esc between turns, which may have led to another conversation.
    pub chosen_at: Option<Time>,
    /// A key or a change of state is so recent that the harness may still be writing its files.
    pub is_changing: bool,
    /// When they were sent, which a busy worker may read much later.
    pub time: Time,
    /// When the last turn of the present job began.
    turn_began: Option<Time>,
}

impl Clues {
    /// Takes in the inference's findings.
    pub fn note(&mut self, summary: &Summary, told: &Told) {
        if summary.harness != self.summary.harness {
            self.turn_began = None;
        }
        // A program is taken to be at work while it starts, and a dialog may come before any turn.
        let is_turn = !matches!(summary.source, Source::Process | Source::Resume)
            && (summary.state != State::Idle && !summary.is_at_dialog());
        if is_turn {
            self.turn_began = summary.turn_began.or(self.turn_began).or(Some(summary.since));
        }
        self.summary.clone_from(summary);
        self.told.clone_from(told);
    }

    /// Harnesses take a bare `exit` for a command too.
    fn last_key(&self) -> Option<(LastKey, Time)> {
        let is_exit = ["exit", "quit"].contains(&self.told.prompt.trim());
        self.key.map(|(key, at)| {
            (if is_exit && key == LastKey::Other { LastKey::Command } else { key }, at)
        })
    }

    fn turn(&self) -> Option<Time> {
        self.turn_began
    }

    /// The end of the reply, while it is the last thing that happened.
    fn reply(&self) -> &str {
        let has_replied = self.summary.state == State::Done || self.summary.is_soft();
        if has_replied && self.chosen_at < Some(self.summary.since) {
            &self.summary.detail
        } else {
            ""
        }
    }
}
