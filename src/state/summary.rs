//! All that titles, notifications and `status` show of one agent.

use serde::{Deserialize, Serialize};

use super::{QuestionKind, Source, State, Time, Visibility, dialog};
use crate::text::{clean, clean_lines};

/// Every text is clean, and empty if unknown.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Summary {
    pub state: State,

    pub source: Source,
    pub since: Time,
    /// Seconds from the start of the work to the last change of state.
    pub elapsed: Option<u64>,

    pub visibility: Visibility,
    /// The user has not seen the state, as `Presence` has it.
    pub unseen: bool,
    /// The user had looked just before the state began.
    pub follows_look: bool,
    pub is_muted: bool,
    /// When the last turn began.
    pub turn_began: Option<Time>,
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
    /// How its last turn ended. It stays once that has been seen, until the next turn.
    pub last_result: Option<LastResult>,
    /// The harness's own id for the conversation.
    pub session: String,
    /// A turn is under way. This is not shown, but tells a daemon's tool which wrapper is its own.
    pub in_turn: bool,
    /// Whose state this one only passes on.
    pub relay: Option<Relay>,
    /// What runs in the foreground: a known harness, a shell, or a program that shows a terminal
    /// that is elsewhere.
    pub is_harness: bool,
    pub is_shell: bool,
    pub is_remote: bool,
    /// The machine that such a program has logged in to.
    pub host: String,
    /// The other windows of the tmux that it shows, where they need the user.
    pub far_windows: Vec<FarWindow>,
}

/// A result, a reply that asks, or an error.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct LastResult {
    pub state: State,
    pub message: String,
    pub detail: String,
}

impl LastResult {
    /// The end of the reply, or nothing after an error.
    pub fn reply(&self) -> &str {
        if self.state == State::Error { "" } else { full_text(&self.message, &self.detail) }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Relay {
    /// A far wrapper, by the id in its status reports.
    Wrapper(String),
    /// A tmux, by its title. It `is_local` if its client is the program itself.
    Tmux { is_local: bool },
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct FarWindow {
    pub index: u32,
    pub state: State,
    pub since: Time,
    /// False if it only comes into the list because the user has left it.
    pub is_news: bool,
    pub is_dismissed: bool,
}

impl Summary {
    /// A reply that asks, as opposed to a dialog.
    pub fn is_soft(&self) -> bool {
        self.kind == Some(QuestionKind::Reply)
    }

    /// What it says, in one line: the question, the error, or the last line of the reply.
    pub fn words(&self) -> String {
        let (message, detail) = self.texts();
        match self.state {
            State::Question if self.is_at_dialog() => dialog::gist(message, detail, self.kind),
            State::Done | State::Idle if message.is_empty() => {
                detail.lines().next_back().unwrap_or_default().trim().to_owned()
            }
            _ => message.to_owned(),
        }
    }

    /// All that it says, which may take several lines.
    pub fn full_text(&self) -> &str {
        let (message, detail) = self.texts();
        full_text(message, detail)
    }

    /// The message and the detail. An idle agent still has those of its last reply.
    fn texts(&self) -> (&str, &str) {
        match &self.last_result {
            Some(last)
                if self.state == State::Idle
                    && self.message.is_empty()
                    && last.state != State::Error =>
            {
                (&last.message, &last.detail)
            }
            _ => (&self.message, &self.detail),
        }
    }

    pub fn is_idle_shell(&self) -> bool {
        self.is_shell && self.state == State::Idle
    }

    /// Whether only an answer can end the state.
    pub fn is_at_dialog(&self) -> bool {
        self.state == State::Question && !self.is_soft() && self.source != Source::Phase
    }

    /// Each far window, as an agent of its own.
    pub fn far_agents(&self) -> impl Iterator<Item = (&FarWindow, Self)> {
        self.far_windows.iter().filter(|window| !window.is_dismissed).map(|window| {
            let place = if self.host.is_empty() { &self.harness } else { &self.host };
            let summary = Self {
                state: window.state,
                source: Source::Title,
                since: window.since,
                visibility: Visibility::Hidden,
                unseen: window.is_news || window.state == State::Done,
                is_muted: self.is_muted,
                name: format!("{place}:{}", window.index),
                harness: self.harness.clone(),
                host: self.host.clone(),
                ..Self::default()
            };
            (window, summary)
        })
    }

    /// Cleans the texts of a summary that was read from a file.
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
            &mut self.host,
        ] {
            *text = clean(text);
        }
        self.detail = clean_lines(&self.detail);
        if let Some(last) = &mut self.last_result {
            last.message = clean(&last.message);
            last.detail = clean_lines(&last.detail);
        }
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
            _ if self.is_muted => false,
            State::Error | State::Question => true,
            State::Done => self.unseen,
            State::Working | State::Idle => false,
        }
    }
}

fn full_text<'a>(message: &'a str, detail: &'a str) -> &'a str {
    if detail.is_empty() { message } else { detail }
}
