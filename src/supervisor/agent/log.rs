//! What `explain` shows: the recent evidence, and what decided.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

use crate::state::{Source, State, Time};
use crate::text::shorten;

const LENGTH: usize = 24;
const TEXT_LIMIT: usize = 72;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct LogEntry {
    pub time: Time,
    pub source: Source,
    pub text: String,
    /// The state that it brought about, if it changed it.
    pub decided: Option<State>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Grounds {
    pub rule: String,
    /// The rows that it matched.
    pub rows: String,
    /// The sources that have had anything to say of the present program.
    pub heard: Vec<Source>,
    /// A whole turn has gone by, in which any working source would have spoken.
    pub has_had_turn: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Log(pub VecDeque<LogEntry>);

impl Log {
    pub fn add(&mut self, source: Source, text: &str, time: Time) {
        if self.0.len() >= LENGTH {
            // The piece that decided the present state stays, however old.
            let decider = self.0.iter().rposition(|entry| entry.decided.is_some());
            self.0.remove(usize::from(decider == Some(0)));
        }
        self.0.push_back(LogEntry { time, source, text: shorten(text, TEXT_LIMIT), decided: None });
    }

    pub fn is_undecided(&self) -> bool {
        self.0.iter().all(|entry| entry.decided.is_none())
    }

    /// Credits a change of state to what its source has said since the last, or else to time.
    pub fn credit(&mut self, state: State, source: Source, time: Time) {
        let since_last = self.0.iter_mut().rev().take_while(|entry| entry.decided.is_none());
        match since_last
            .into_iter()
            .find(|entry| entry.time == time || entry.source == source && state != State::Idle)
        {
            Some(entry) => entry.decided = Some(state),
            None => {
                self.add(source, "time passed with nothing newer", time);
                self.credit(state, source, time);
            }
        }
    }
}
