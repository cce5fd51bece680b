//! What is published about one agent. Readers of other versions ignore what they do not know.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize};

use crate::pty::process::ProcessId;
use crate::settings::Settings;
use crate::state::{State, Summary, Time};
use crate::supervisor::{Agent, Evidence};
use crate::system::variable;
use crate::title::{self, Place};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Entry {
    /// The wrapper's, while there is one.
    pub pid: Option<u32>,
    pub tty: Option<String>,
    pub pane: Option<Pane>,
    /// The program is stopped, so its pane is the shell's.
    pub suspended: bool,
    pub summary: Summary,
    pub place: Place,
    #[serde(deserialize_with = "or_default")]
    pub settings: Settings,
    pub evidence: Vec<Evidence>,
    #[serde(deserialize_with = "or_default")]
    pub stored: Option<Stored>,
}

/// What a wrapper would keep in memory, for a pane that has none.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Stored {
    pub agent: Agent,
    /// The harness whose hooks set the state.
    pub harness: Option<ProcessId>,
    /// This is the exit state of a wrapped program.
    pub exited: bool,
    /// It is not to stay on show, and is here only to be notified of.
    pub fleeting: bool,
    /// Whether it was the user's current pane at the last refresh, if any client was attached.
    pub was_current: Option<bool>,
    /// The pid of the pane's own process at the last refresh, which a respawn changes.
    pub pane_process: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Pane {
    pub server: Server,
    /// Such as `%3`.
    pub id: String,
}

/// A tmux server.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Server {
    pub socket: String,
    pub pid: i32,
}

impl Entry {
    /// Its file's name. That begins with the pid which it cannot outlive.
    pub fn key(&self) -> String {
        match (self.pid, &self.pane) {
            (None, Some(pane)) => pane.key(),
            (pid, _) => format!("{}.json", pid.unwrap_or(0)),
        }
    }

    pub fn name(&self) -> String {
        title::name(&self.summary, &self.place)
    }

    /// Whether this is only the state that a program has left behind.
    pub fn has_exited(&self) -> bool {
        self.stored.as_ref().is_some_and(|stored| stored.exited)
    }

    /// Lets time pass for an agent with no wrapper. Returns whether anything is left of it.
    pub fn advance(&mut self, now: Time) -> bool {
        let Some(stored) = &mut self.stored else { return true };
        stored.forget_dead_harness(now);
        stored.agent.settle(&self.settings, now);
        let faded = stored.exited && stored.agent.verdict().state == State::Idle;
        let is_left = !faded && !stored.agent.is_blank();
        self.summarise();
        is_left
    }

    /// Brings what readers see up to date with the stored agent.
    pub fn summarise(&mut self) {
        if let Some(stored) = &self.stored {
            (self.summary, self.evidence) = (stored.agent.summary(), stored.agent.evidence());
        }
    }
}

impl Server {
    /// From `TMUX`, which is `socket,pid,session`.
    pub fn of_caller() -> Option<Self> {
        let tmux = variable("TMUX")?;
        let (socket, pid) = tmux.rsplit_once(',')?.0.rsplit_once(',')?;
        Some(Self { socket: socket.to_owned(), pid: pid.parse().ok()? })
    }
}

impl Pane {
    pub fn of_caller() -> Option<Self> {
        Self::named(&variable("TMUX_PANE")?)
    }

    pub fn named(id: &str) -> Option<Self> {
        id.strip_prefix('%')?.parse::<u32>().ok()?;
        Some(Self { server: Server::of_caller()?, id: id.to_owned() })
    }

    pub fn key(&self) -> String {
        format!("{}.pane{}.json", self.server.pid, self.id)
    }
}

/// So that, say, a placeholder from a later version does not hide the whole agent.
fn or_default<'de, D, T>(deserializer: D) -> Result<T, D::Error>
where
    D: Deserializer<'de>,
    T: DeserializeOwned + Default,
{
    Ok(serde_json::from_value(Deserialize::deserialize(deserializer)?).unwrap_or_default())
}
