//! Tells `wait` and `status --watch` of each change, so that they need not poll.

use std::io;
use std::os::fd::{AsFd, BorrowedFd};
use std::path::PathBuf;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::{Entry, Inbox, Runtime, fifo};
use crate::os::process::ProcessId;
use crate::state::{State, Time};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Change {
    pub key: String,
    /// Carried here because the entry may have moved on, or gone, before it is read.
    pub state: Option<State>,
    /// Format 1 lacks these two.
    pub since: Option<Time>,
    pub needs_user: bool,
}

impl Change {
    pub fn of(entry: &Entry) -> Self {
        let summary = &entry.summary;
        Self {
            key: entry.key(),
            state: Some(summary.state),
            since: Some(summary.since),
            needs_user: summary.needs_user(),
        }
    }
}

pub struct Watcher(Inbox);

impl Runtime {
    /// A directory of their own keeps a publisher from reading past every agent's files.
    fn watchers(&self) -> PathBuf {
        self.path().join("watchers")
    }

    pub fn watch(&self) -> io::Result<Watcher> {
        std::fs::create_dir_all(self.watchers())?;
        Inbox::create(self.watchers().join(ProcessId::own().to_string())).map(Watcher)
    }

    pub(super) fn announce(&self, change: &Change) {
        let files = std::fs::read_dir(self.watchers()).into_iter().flatten().flatten();
        for path in files.map(|file| file.path()).filter(|path| path.extension().is_none()) {
            let sent = fifo::send(&path, change);
            if sent.is_err_and(|error| error.raw_os_error() == Some(libc::ENXIO)) {
                let _ = std::fs::remove_file(path);
            }
        }
    }
}

impl Watcher {
    /// How long to sleep at most. Nobody tells of the end of a tmux server, or of a harness
    /// that has no wrapper.
    pub fn patience(entries: &[Entry]) -> Option<Duration> {
        entries.iter().any(|entry| entry.pid.is_none()).then_some(Duration::from_secs(1))
    }

    pub fn changes(&mut self) -> Vec<Change> {
        self.0.receive()
    }
}

impl AsFd for Watcher {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.0.as_fd()
    }
}

impl Drop for Watcher {
    fn drop(&mut self) {
        let _ = std::fs::remove_file(&self.0.path);
    }
}
