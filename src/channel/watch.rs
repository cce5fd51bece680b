//! Wakes `wait` and `status --watch` at each change, so that they need not poll.

use std::io;
use std::os::fd::{AsFd, OwnedFd};
use std::path::Path;
use std::time::Duration;

use super::{Entry, Inbox, Runtime, fifo};
use crate::os::changes::{self, Change};
use crate::os::process::ProcessId;
use crate::os::{self, Interest, Ready};

/// A directory of their own keeps a publisher from reading past every agent's files.
const WATCHERS: &str = "watchers";
/// How often to look for what sends no event.
const POLL_INTERVAL: Duration = Duration::from_secs(1);
/// How long `rm -r` gets to finish before the directory is made again.
const REMOVAL_WAIT: Duration = Duration::from_millis(500);

pub struct Watcher {
    runtime: Runtime,
    inbox: Inbox,
    /// Readable when the inbox is removed or one of these terminals is used.
    changes: Option<(Vec<String>, OwnedFd)>,

    /// As last listed.
    entries: Vec<Entry>,
}

impl Runtime {
    pub(super) fn announce(&self, key: &str) {
        let Ok(watchers) = self.open().and_then(|directory| directory.child(WATCHERS)) else {
            return;
        };
        for name in watchers.names().iter().filter(|name| !name.contains('.')) {
            let sent = fifo::send(&watchers, name, &key);
            if sent.is_err_and(|error| error.raw_os_error() == Some(libc::ENXIO)) {
                watchers.remove(name);
            }
        }
    }
}

impl Watcher {
    pub fn new(runtime: Runtime) -> io::Result<Self> {
        Ok(Self { inbox: listen(&runtime)?, runtime, changes: None, entries: Vec::new() })
    }

    pub fn runtime(&self) -> &Runtime {
        &self.runtime
    }

    /// Like `Runtime::entries`, but a wrapper whose files have been cleaned away is not taken for
    /// gone.
    pub fn entries(&mut self) -> Vec<Entry> {
        let mut entries = self.runtime.entries();
        for old in std::mem::take(&mut self.entries) {
            let (Some(wrapper), key) = (old.wrapper, old.key()) else { continue };
            let is_missing = entries.iter().all(|entry| entry.wrapper != old.wrapper);
            if is_missing && !old.has_exited() && self.runtime.ended_entry(&key).is_none() {
                let is_back = || self.runtime.entry(&key).is_some();
                match wrapper.process().is_some_and(|process| process.is_stopped) {
                    true => entries.push(old),
                    false if super::route::revive(wrapper, is_back) => {
                        entries.extend(self.runtime.entry(&key));
                    }
                    false => {}
                }
            }
        }
        entries.sort_by_key(|entry| entry.summary.urgency());
        self.entries.clone_from(&entries);
        entries
    }

    /// Sleeps until something may have changed. Returns the keys of the agents that have told of a
    /// change, and whether the others are ready.
    pub fn sleep(
        &mut self,
        [first, second]: [Interest; 2],
        timeout: Option<Duration>,
    ) -> (Vec<String>, [Ready; 2]) {
        // Nobody tells of the end of a tmux server, or of a harness that has no wrapper.
        let is_untold = |entry: &Entry| entry.wrapper.is_none() && !entry.has_exited();
        let is_new = self.watch_files();
        let must_poll = self.changes.is_none() || self.entries.iter().any(is_untold);
        // What has happened before the watch began has sent no event.
        let timeouts =
            [timeout, must_poll.then_some(POLL_INTERVAL), is_new.then_some(Duration::ZERO)];
        let files = self.changes.as_ref().map(|(_, events)| events.as_fd());
        let [_, files, others @ ..] = os::wait(
            [Interest::read(self.inbox.as_fd()), Interest::read(files), first, second],
            timeouts.into_iter().flatten().min(),
        );
        let keys = self.inbox.receive();
        self.changes.take_if(|_| files.read);
        if !inbox_path(&self.runtime).exists() {
            os::eventually(REMOVAL_WAIT, || !self.runtime.path().exists());
            match Runtime::create_at(self.runtime.path().to_owned())
                .and_then(|runtime| listen(&runtime))
            {
                Ok(inbox) => self.inbox = inbox,
                Err(_) => std::thread::sleep(POLL_INTERVAL),
            }
        }
        (keys, others)
    }

    /// Returns whether the watch is a new one.
    fn watch_files(&mut self) -> bool {
        let exited =
            self.entries.iter().filter(|entry| entry.has_exited() && entry.quiet.is_some());
        let ttys: Vec<String> = exited.filter_map(|entry| entry.tty.clone()).collect();
        if self.changes.as_ref().is_some_and(|(watched, _)| *watched == ttys) {
            return false;
        }
        let inbox = inbox_path(&self.runtime);
        let own = [(inbox.as_path(), Change::Removal), (self.runtime.path(), Change::Removal)];
        let files: Vec<_> =
            ttys.iter().map(|tty| (Path::new(tty), Change::Use)).chain(own).collect();
        self.changes = changes::watch(&files).map(|events| (ttys.clone(), events));
        self.changes.is_some()
    }
}

fn listen(runtime: &Runtime) -> io::Result<Inbox> {
    Inbox::create(&runtime.open()?.make_child(WATCHERS)?, &ProcessId::own().to_string())
}

fn inbox_path(runtime: &Runtime) -> std::path::PathBuf {
    runtime.path().join(WATCHERS).join(ProcessId::own().to_string())
}

impl Drop for Watcher {
    fn drop(&mut self) {
        if let Ok(watchers) = self.runtime.open().and_then(|directory| directory.child(WATCHERS)) {
            watchers.remove(&ProcessId::own().to_string());
        }
    }
}
