//! Decides when a change of state becomes a notification.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::{State, Time};

const INTERVAL: Duration = Duration::from_secs(1);

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Notifier {
    state: State,
    pending: bool,
    not_before: Time,
    since: Time,
}

impl Notifier {
    /// Starting in a state is no change into it.
    pub fn starting_in(state: State) -> Self {
        Self { state, ..Self::default() }
    }

    /// Whether to notify of `state` now. `wanted` says if the user asked to hear of it and is
    /// not looking. One that has to wait is dropped if the state moves on, being no longer true.
    pub fn is_due(&mut self, state: State, wanted: bool, now: Time) -> bool {
        self.pending = wanted && (self.pending || self.state != state);
        self.state = state;
        let due = self.pending && self.not_before <= now;
        if due {
            (self.pending, self.not_before) = (false, now + INTERVAL);
        }
        due
    }

    /// Whether `is_due` has anything to decide.
    pub fn has_news(&self, state: State) -> bool {
        self.pending || self.state != state
    }

    /// For one who looks only now and then: a state that began anew has been left meanwhile.
    pub fn note_start(&mut self, since: Time) {
        if std::mem::replace(&mut self.since, since) != since {
            self.state = State::Idle;
        }
    }

    /// For a limit that cannot be waited out.
    pub fn allow_from(&mut self, time: Time) {
        self.not_before = time;
    }

    pub fn deadline(&self) -> Option<Time> {
        self.pending.then_some(self.not_before)
    }
}
