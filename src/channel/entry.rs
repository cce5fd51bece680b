//! What is published about one agent. Readers of other versions ignore what they do not know.

use std::collections::BTreeMap;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize};

use crate::os::process::{Process, ProcessId};
use crate::os::variable;
use crate::settings::Settings;
use crate::state::{State, Summary, Time};
use crate::supervisor::{Agent, Grounds, LogEntry};
use crate::title::{self, Place};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Entry {
    /// The wrapper's, while there is one.
    pub pid: Option<u32>,
    /// The same, told apart from any other. Format 1 lacks it.
    pub process: Option<ProcessId>,
    pub tty: Option<String>,
    pub pane: Option<Pane>,
    /// The program is stopped, so its pane is the shell's.
    pub suspended: bool,
    /// When the wrapper's program ended, once it has.
    pub ended_at: Option<Time>,
    pub summary: Summary,
    pub place: Place,
    #[serde(deserialize_with = "or_default")]
    pub settings: Settings,
    pub evidence: Vec<LogEntry>,
    pub grounds: Grounds,
    /// The variables that tell which terminal, tab or pane it is in.
    pub terminal: BTreeMap<String, String>,
    #[serde(deserialize_with = "or_default")]
    pub stored: Option<Box<Stored>>,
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
#[derive(Clone, Debug, Eq, Serialize, Deserialize)]
pub struct Server {
    pub socket: String,
    pub pid: i32,
    /// Unknown to a sandbox, and to format 1.
    #[serde(default)]
    process: Option<ProcessId>,
}

impl PartialEq for Server {
    fn eq(&self, other: &Self) -> bool {
        let differ = self.process.zip(other.process).is_some_and(|(one, other)| one != other);
        (&self.socket, self.pid) == (&other.socket, other.pid) && !differ
    }
}

impl std::hash::Hash for Server {
    fn hash<H: std::hash::Hasher>(&self, hasher: &mut H) {
        self.pid.hash(hasher);
    }
}

impl Entry {
    pub fn wrapper(&self) -> Option<ProcessId> {
        let pid = self.pid?;
        Some(self.process.unwrap_or(ProcessId::bare(pid as i32)))
    }

    /// Its file's name. That begins with the process which it cannot outlive.
    pub fn key(&self) -> String {
        match self.wrapper() {
            Some(wrapper) => format!("{wrapper}.json"),
            None => self.pane.as_ref().map(Pane::key).unwrap_or_default(),
        }
    }

    pub fn name(&self) -> String {
        title::name(&self.summary, &self.place)
    }

    /// The shortest way to name it to a command. A pane outlives its wrapper.
    pub fn handle(&self) -> String {
        let pid = self
            .pid
            .filter(|_| !self.has_exited() || self.pane.is_none())
            .map(|pid| pid.to_string());
        pid.or_else(|| Some(self.pane.as_ref()?.id.clone())).unwrap_or_default()
    }

    /// Whether this is only the state that a program has left behind.
    pub fn has_exited(&self) -> bool {
        self.ended_at.is_some() || self.stored.as_ref().is_some_and(|stored| stored.exited)
    }

    /// Lets time pass for an agent with no wrapper. Returns whether anything is left of it.
    pub fn advance(&mut self, now: Time) -> bool {
        let Some(stored) = &mut self.stored else { return true };
        stored.forget_dead_harness();
        stored.agent.settle(&self.settings, now);
        let faded = stored.exited && stored.agent.summary().state == State::Idle;
        let is_left = !faded && !stored.agent.is_blank();
        self.summarise();
        is_left
    }

    /// Brings what readers see up to date with the stored agent.
    pub fn summarise(&mut self) {
        if let Some(stored) = &self.stored {
            (self.summary, self.evidence, self.grounds) = (
                stored.agent.summary().clone(),
                stored.agent.log(),
                stored.agent.grounds().clone(),
            );
        }
    }
}

impl Server {
    /// From `TMUX`, which is `socket,pid,session`.
    pub fn of_caller() -> Option<Self> {
        Self::named(&variable("TMUX")?)
    }

    pub fn named(tmux: &str) -> Option<Self> {
        let (socket, pid) = tmux.rsplit_once(',')?.0.rsplit_once(',')?;
        Some(Self::at(socket.to_owned(), pid.parse().ok()?))
    }

    pub fn at(socket: String, pid: i32) -> Self {
        // In a sandbox, that pid is another process's or nobody's.
        let is_tmux = |process: &Process| {
            process.arguments().first().is_some_and(|name| name.contains("tmux"))
        };
        Self { socket, pid, process: Process::of(pid).filter(is_tmux).map(|process| process.id) }
    }

    pub fn id(&self) -> ProcessId {
        self.process.unwrap_or(ProcessId::bare(self.pid))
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
        format!("{}.pane{}.json", self.server.id(), self.id)
    }

    /// As a caller that knows only the server's pid has it.
    pub fn by_bare_pid(&self) -> Self {
        Self { server: Server { process: None, ..self.server.clone() }, id: self.id.clone() }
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
