//! How an agent was left when it was cut off, which is how its resumed run begins.

use serde::{Deserialize, Serialize};

use super::record::Record;
use super::{Source, State, Summary, Time};

/// A `Left` is stored, so it holds the kind of state and no text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Left {
    #[default]
    Idle,
    /// A result had not been seen.
    Done,
    /// A reply's question had not been seen.
    Reply,
    /// A turn had failed.
    Error,
    Working,
    Dialog,
}

impl Left {
    pub fn of(summary: &Summary) -> Self {
        match summary.state {
            State::Error if summary.message == Self::Working.message() => Self::Working,
            State::Error => Self::Error,
            State::Question if summary.source == Source::Phase => Self::Reply,
            State::Question if summary.is_soft() && summary.unseen => Self::Reply,
            State::Question if summary.is_soft() => Self::Idle,
            State::Question => Self::Dialog,
            State::Working => Self::Working,
            State::Done if summary.unseen => Self::Done,
            State::Done | State::Idle => Self::Idle,
        }
    }

    pub fn is_mid_turn(self) -> bool {
        matches!(self, Self::Working | Self::Dialog)
    }

    pub fn message(self) -> &'static str {
        match self {
            Self::Idle | Self::Done => "",
            Self::Reply => "was asking when it was cut off",
            Self::Error => "failed before it was cut off",
            Self::Working | Self::Dialog => "cut off while working",
        }
    }

    /// A reply's question is a `done` with a message, as it lasts like one.
    pub(super) fn record(self, now: Time) -> Option<Record> {
        let state = match self {
            Self::Idle => return None,
            Self::Done | Self::Reply => State::Done,
            Self::Error | Self::Working | Self::Dialog => State::Error,
        };
        let mut record = Record::new(state, Source::Resume, now);
        self.message().clone_into(&mut record.message);
        Some(record)
    }
}
