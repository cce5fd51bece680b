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
    /// `id` is given by harnesses that promise an `Answered` for it.
    Dialog {
        id: Option<String>,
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
    /// How many presses of Esc interrupt a turn; 0 if a hook always tells.
    pub escapes_to_interrupt: u8,
}
