//! The program that has the terminal, and all that it has said. When it ends it is replaced whole,
//! so nothing of one program can show under the next.

use serde::{Deserialize, Serialize};

use super::Grounds;
use super::ownership::Ownership;
use crate::harness::{Kind, Manner};
use crate::state::{FarWindow, Relay, Source, State};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Job {
    /// The process in the foreground, if it has a definition.
    pub process: Option<KnownProgram>,
    /// The harness that a hook or a status report has named, which outranks the process.
    pub told: Option<(KnownProgram, Source)>,
    /// The command line tells how it runs, the session's name and the machine that it logs in to.
    pub manner: Manner,
    pub name: String,
    pub host: String,
    /// The topic in the program's title.
    pub topic: String,
    /// What the program's hooks have told.
    pub model: String,
    pub effort: String,
    pub task: String,
    pub session: String,
    /// The mode that says what it may do unasked.
    pub mode: String,
    /// The session that its hooks, its files and its screen together point to; empty for none.
    pub chosen_session: Option<String>,
    pub ownership: Ownership,
    /// The program was at work when a hook of its own told of a prompt.
    pub is_turn_hooked: bool,
    /// The state and the progress in its status report with no id.
    pub reported: Option<(State, Option<u8>)>,
    /// The program's status reports have said `done` or `error`, so their `idle` means an
    /// interrupt.
    #[serde(default)]
    pub reports_outcomes: bool,
    pub far: Option<Far>,
    pub grounds: Grounds,
}

/// A harness by its name, or another program by its command.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct KnownProgram {
    pub name: String,
    pub kind: Kind,
}

/// The wrapper or the tmux whose state the job only passes on.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Far {
    pub relay: Relay,
    pub name: String,
    pub harness: String,
    pub windows: Vec<FarWindow>,
}

impl Job {
    /// Whose rules it is read by.
    pub fn program(&self) -> Option<&KnownProgram> {
        self.told.as_ref().map(|(program, _)| program).or(self.process.as_ref())
    }

    pub fn is(&self, kind: Kind) -> bool {
        self.program().is_some_and(|program| program.kind == kind)
    }

    /// Whether a shell has the terminal, whatever harness a hook has named in the meantime.
    pub fn is_at_shell(&self) -> bool {
        self.process.as_ref().is_some_and(|process| process.kind == Kind::Shell)
    }

    pub fn has_heard(&self, source: Source) -> bool {
        self.grounds.heard.contains(&source)
    }

    pub fn hear(&mut self, source: Source) {
        if !self.has_heard(source) {
            self.grounds.heard.push(source);
        }
    }

    pub fn shows_far_tmux(&self) -> bool {
        matches!(self.far, Some(Far { relay: Relay::Tmux { .. }, .. }))
    }

    /// Whatever sent the status report has gone, though the job goes on, as ssh does.
    pub fn forget_report(&mut self) {
        self.reported = None;
        self.reports_outcomes = false;
        self.told.take_if(|(_, source)| *source == Source::Report);
        if self.far.take().is_some() {
            self.topic.clear();
        }
    }
}
