//! Wakes `wait` and `status --watch` at each change, so that they need not poll.

use std::io;
use std::os::fd::{AsFd, OwnedFd};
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
    /// Readable when the inbox may have been removed.
    removal: Option<OwnedFd>,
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
        let (inbox, removal) = listen(&runtime)?;
        Ok(Self { runtime, inbox, removal, entries: Vec::new() })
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
            if is_missing && self.runtime.ended_entry(&key).is_none() {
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
        let must_poll =
            self.removal.is_none() || self.entries.iter().any(|entry| entry.wrapper.is_none());
        let timeout = timeout.into_iter().chain(must_poll.then_some(POLL_INTERVAL)).min();
        let removal = Interest::read(self.removal.as_ref().map(AsFd::as_fd));
        let [_, removal, others @ ..] =
            os::wait([Interest::read(self.inbox.as_fd()), removal, first, second], timeout);
        let keys = self.inbox.receive();
        if removal.read || self.inbox.is_removed() {
            os::eventually(REMOVAL_WAIT, || !self.runtime.path().exists());
            let runtime = Runtime::create_at(self.runtime.path().to_owned());
            match runtime.and_then(|runtime| listen(&runtime)) {
                Ok(listening) => (self.inbox, self.removal) = listening,
                Err(_) => self.removal = None,
            }
        }
        (keys, others)
    }
}

fn listen(runtime: &Runtime) -> io::Result<(Inbox, Option<OwnedFd>)> {
    let (watchers, name) = (runtime.open()?.make_child(WATCHERS)?, ProcessId::own().to_string());
    let (inbox, path) = (Inbox::create(&watchers, &name)?, watchers.path().join(name));
    let removal = changes::watch(&[(&path, Change::Removal), (runtime.path(), Change::Removal)]);
    Ok((inbox, removal))
}

impl Drop for Watcher {
    fn drop(&mut self) {
        if let Ok(watchers) = self.runtime.open().and_then(|directory| directory.child(WATCHERS)) {
            watchers.remove(&ProcessId::own().to_string());
        }
    }
}
