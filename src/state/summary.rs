//! All that titles, notifications and `status` show of one agent.

use serde::{Deserialize, Serialize};

use super::{QuestionKind, Source, State, Time, Visibility};
use crate::text::{clean, clean_lines};

/// Every text is clean, and empty if unknown.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]

pub struct Summary {
    pub state: State,

    pub source: Source,
    pub since: Time,
    /// Seconds from the start of the work to the last change of state.
    pub elapsed: Option<u64>,

    pub visibility: Visibility,
    /// The terminal has not been on the user's screen since the state began.
    pub unseen: bool,
    pub name: String,
    pub phase: String,
    pub step: String,
    pub title: String,
    pub harness: String,
    pub model: String,
    pub effort: String,
    pub task: String,
    pub message: String,
    pub kind: Option<QuestionKind>,
    /// The dialog with its choices, or the end of the reply. It may have several lines.
    pub detail: String,
    /// The harness's own id for the conversation.
    pub session: String,
    /// Not shown: it tells a daemon's tool which wrapper is its own.
    pub in_turn: bool,
    /// The wrapper, or the tmux, whose state this one only passes on.
    pub relays: String,
    /// Its program shows a terminal that is somewhere else, as ssh does.
    pub is_remote: bool,
}

impl Summary {
    /// A reply that asks, as opposed to a dialog.
    pub fn is_soft(&self) -> bool {
        self.kind == Some(QuestionKind::Reply)
    }

    /// For one that was read from a file.
    pub fn clean(&mut self) {
        for text in [
            &mut self.name,
            &mut self.phase,
            &mut self.step,
            &mut self.title,
            &mut self.harness,
            &mut self.model,
            &mut self.effort,
            &mut self.task,
            &mut self.message,
            &mut self.session,
        ] {
            *text = clean(text);
        }
        self.detail = clean_lines(&self.detail);
    }

    /// Sorts first whatever most needs the user: errors, dialogs, soft questions, then `done`,
    /// the oldest of each first.
    pub fn urgency(&self) -> (u8, Time) {
        let rank = match self.state {
            State::Error => 0,
            State::Question if !self.is_soft() => 1,
            State::Question => 2,
            State::Done => 3,
            State::Working => 4,
            State::Idle => 5,
        };
        (rank, self.since)
    }

    pub fn needs_user(&self) -> bool {
        match self.state {
            State::Error | State::Question => true,
            State::Done => self.unseen,
            State::Working | State::Idle => false,
        }
    }
}
