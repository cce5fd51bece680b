//! The words in which every harness's evidence is put, so that one set of rules serves them all.

use serde::{Deserialize, Serialize};

use super::State;

/// What a hook says has happened.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Signal {
    SessionStarted,
    SessionEnded,
    /// The user has sent a prompt.
    Prompt {
        task: String,
    },
    /// A turn is under way, new or not.
    Busy,
    /// A turn that was under way has moved on. Unlike `Busy` it starts none, since a tool can
    /// end after the interrupt that ended its turn.
    Advanced,
    /// Work outside a turn, such as compaction, whose end only a `Mark` tells.
    Chore,
    /// Given only by harnesses that end the turn while a subagent works on.
    SubagentStarted,
    SubagentEnded,
    Dialog {
        kind: DialogKind,
        message: String,
    },
    Answered {
        id: String,
        refused: bool,
    },
    /// `question` is the reply's last line, if it ends in a question mark.
    Finished {
        question: Option<String>,
    },
    /// The text of a reply, from a harness that ends the turn with a separate event.
    Replied {
        question: Option<String>,
    },
    /// The reply that has just finished turns out to have ended in this question.
    AskedAfterAll {
        question: String,
    },
    /// The turn is over, in whatever way earlier signals said.
    Settled,
    /// An error that the harness may yet retry.
    Stumbled {
        message: String,
    },
    Failed {
        message: String,
    },
    Interrupted,
}

/// How a dialog will be known to have closed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum DialogKind {
    /// By an `Answered` with this id.
    Named(String),
    /// By a key. It may be a reminder of the one that is open.
    Plain,
    /// By a key of its own, once those ahead of it have had theirs.
    Queued,
    /// By the end of its tool, since it takes any number of keys.
    Form,
}

/// What a few characters on the screen tell, where nothing else does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mark {
    /// An error, unless a `Success` follows: a redrawn screen shows old errors too.
    Failure,
    Success,
    /// The error that a hook told of is not retried.
    GivingUp,
    /// Work is on show, with no dialog over it.
    NoDialog,
}

/// What a title or a progress report shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Glyph {
    Is(State),
    /// No turn is under way.
    Resting,
    /// Not working, which may also mean a dialog.
    Paused,
}

/// The keys that can bear on the state. Which other key it was is never kept.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Key {
    Enter,
    Escape,
    /// Ctrl-C.
    Interrupt,
    Digit,
    Click,
    #[serde(other)]
    Other,
}

/// What keys do in a harness that may give no other sign of it.
#[derive(Clone, Copy, Debug, Default)]
pub struct KeyHabits {
    /// Enter or a digit answers a dialog, and Esc refuses it.
    pub answer_dialogs: bool,
    /// A digit may also choose to type an answer, so a `Mark` has to confirm it.
    pub digit_needs_mark: bool,
    /// How many presses of Esc interrupt a turn; 0 if a hook always tells.
    pub escapes_to_interrupt: u8,
}
