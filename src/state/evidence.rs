//! The words in which every source speaks, so that one state machine serves all programs.

use serde::{Deserialize, Serialize};

use super::Source;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Activity {
    Resting,
    Working,
    /// The program waits at a dialog.
    Blocked,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Outcome {
    Finished,
    Failed,
    /// The turn was cut short, or nobody can say how it ended.
    Interrupted,
}

/// What a hook has opened, and keeps the turn going until it is closed.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Wait {
    /// `by_key` is for one whose answer no hook tells of.
    Dialog {
        id: String,
        by_key: bool,
    },
    Subagent,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Evidence {
    /// What the source shows from now on. `None` withdraws its opinion.
    Shows(Option<Activity>),
    /// The source shows work, but by a sign that any program might give, such as motion.
    SeemsAtWork,
    /// A prompt was sent, or a turn goes on that had seemed to end.
    Started,
    /// A tool has ended. That starts no turn: it also follows the interrupt that ended one.
    Continued,
    Opened(Wait),
    Closed(Wait),
    Ended(Outcome),
    /// How the turn has ended if it now comes to rest, as after an error that may yet be retried.
    Expects(Option<Outcome>),
    /// Whether the reply asks something.
    Replied {
        asks: bool,
    },
    /// The turn is over, and only a shell that it started keeps the status report at `working`.
    Lingers,
    /// The reply is complete, and the turn only waits for a subagent or a tool call.
    Delegated,
    /// The conversation is gone, and with it how its last turn ended.
    Cleared,
    /// A key, and whether it is one that answers a dialog.
    Pressed {
        answers: bool,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum QuestionKind {
    Permission,
    Auth,
    /// A soft question.
    Reply,
    Question,
}

/// What a piece of evidence says in words. Every text is clean.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Cue {
    pub rule: String,
    /// The question or the error, in one line.
    pub message: String,
    /// The rows that the rule matched, or the end of the reply.
    pub detail: String,
    pub kind: Option<QuestionKind>,
    /// The rule is one that the user has written, so it outranks a status report.
    #[serde(default)]
    pub is_users: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Observation {
    pub source: Source,
    pub evidence: Evidence,
    pub cue: Cue,
}

impl Observation {
    pub fn new(source: Source, evidence: Evidence, rule: &str) -> Self {
        Self { source, evidence, cue: Cue { rule: rule.to_owned(), ..Cue::default() } }
    }

    pub fn saying(self, message: String, detail: String) -> Self {
        Self { cue: Cue { message, detail, ..self.cue }, ..self }
    }
}
