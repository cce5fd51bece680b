//! A tmux pane and its server, as the caller's variables name them.

use std::os::unix::fs::FileTypeExt;
use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::os::process::{Process, ProcessId};
use crate::os::variable;

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Pane {
    pub server: Server,
    /// The pane's id, such as `%3`.
    pub id: String,
}

/// A tmux server.
#[derive(Clone, Debug, Eq, Serialize, Deserialize)]
pub struct Server {
    pub socket: String,
    pub pid: i32,
    /// Unknown to a sandbox.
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
        Self { socket, pid, process: Process::of(pid).filter(is_tmux).map(|process| process.id) }
    }

    /// `TMUX` outlives its server in whatever was started from a pane, and a pid is used again.
    pub fn is_running(&self) -> bool {
        let socket = Path::new(&self.socket).metadata();
        self.id().process().is_some_and(|process| is_tmux(&process))
            && socket.is_ok_and(|file| file.file_type().is_socket())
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
        Some(Self { server: Server::of_caller()?, id: id.to_owned() }).filter(Self::has_valid_id)
    }

    /// The id goes into file names and tmux's commands.
    pub fn has_valid_id(&self) -> bool {
        self.id.strip_prefix('%').is_some_and(|number| number.parse::<u32>().is_ok())
    }

    pub fn key(&self) -> String {
        format!("{}.pane{}", self.server.id(), self.id)
    }

    /// As a caller that knows only the server's pid has it.
    pub fn by_bare_pid(&self) -> Self {
        Self { server: Server { process: None, ..self.server.clone() }, id: self.id.clone() }
    }
}

fn is_tmux(process: &Process) -> bool {
    process.arguments().first().is_some_and(|name| name.contains("tmux"))
}
