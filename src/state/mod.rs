//! What state a terminal is in, given the evidence and the time. It knows no harness.
//!
//! `evidence` is the vocabulary, `turn` the state machine, and `tracker` what lies over it:
//! records set by hand or with an id, the phase, and the expiry of `done`.

mod dialog;
mod evidence;
mod left;
mod presence;
mod record;
mod summary;
pub mod timing;
mod tracker;
mod turn;

use serde::{Deserialize, Serialize};

pub use evidence::{Activity, Cue, Evidence, Observation, Outcome, QuestionKind, Wait};
pub use left::Left;
pub use presence::{ATTENTION_SPAN, Presence, Visibility};
pub use record::{Lifetimes, RECORD_LIMIT};
pub use summary::{FarWindow, LastResult, Relay, Summary};
pub use tracker::{Tracker, Verdict};

/// A reading of a monotonic clock, or an offset into a recording.
pub type Time = std::time::Duration;

/// The states, in rising order of precedence.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum State {
    #[default]
    Idle,
    Done,
    Working,
    Question,
    Error,
}

impl State {
    pub const ALL: [Self; 5] = [Self::Idle, Self::Done, Self::Working, Self::Question, Self::Error];

    pub fn name(self) -> &'static str {
        match self {
            Self::Idle => "idle",
            Self::Done => "done",
            Self::Working => "working",
            Self::Question => "question",
            Self::Error => "error",
        }
    }

    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|state| state.name() == name)
    }

    pub fn is_mid_turn(self) -> bool {
        matches!(self, Self::Working | Self::Question)
    }
}

/// Where evidence comes from, the best first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Source {
    Report,
    Hook,
    Title,
    Progress,
    Screen,
    Key,
    Signal,
    Phase,
    /// The state in which the agent was cut off.
    Resume,
    /// The user has asked to be shown the last result again.
    Unread,
    #[default]
    Process,
}

impl Source {
    pub fn name(self) -> &'static str {
        match self {
            Self::Report => "report",
            Self::Hook => "hook",
            Self::Title => "title",
            Self::Progress => "progress",
            Self::Screen => "screen",
            Self::Key => "key",
            Self::Signal => "signal",
            Self::Phase => "phase",
            Self::Resume => "resume",
            Self::Unread => "unread",
            Self::Process => "process",
        }
    }
}

/// How a program ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Exit {
    Code(i32),
    Signal(i32),
}
