//! The recent evidence, for `explain`.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

use crate::state::{Source, State, Time};
use crate::title::shorten;

const LENGTH: usize = 24;
const TEXT_LIMIT: usize = 72;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Evidence {
    pub time: Time,
    pub source: Source,
    pub text: String,
    /// The state that it brought about, if it changed it.
    pub decided: Option<State>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Log(pub VecDeque<Evidence>);

impl Log {
    pub fn add(&mut self, source: Source, text: &str, time: Time) {
        if self.0.len() >= LENGTH {
            // The piece that decided the present state stays, however old.
            let decider = self.0.iter().rposition(|evidence| evidence.decided.is_some());
            self.0.remove(usize::from(decider == Some(0)));
        }
        self.0.push_back(Evidence { time, source, text: shorten(text, TEXT_LIMIT), decided: None });
    }

    /// Credits a change of state to the evidence just added, or else to time passing.
    pub fn credit(&mut self, state: State, source: Source, time: Time) {
        if self.0.back().is_none_or(|last| last.time != time || last.decided.is_some()) {
            self.add(source, "time passed with nothing newer", time);
        }
        if let Some(last) = self.0.back_mut() {
            last.decided = Some(state);
        }
    }
}
