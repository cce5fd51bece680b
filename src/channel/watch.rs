//! Wakes `wait` and `status --watch` at each change, so that they need not poll.

use std::io;
use std::os::fd::{AsFd, OwnedFd};
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::lifelines::Lifelines;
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
    lifelines: Lifelines,
    /// The key of the only agent that is watched, if it is not all.
    only: Option<String>,
    /// The entries as they were last listed.
    entries: Vec<Entry>,
}

impl Runtime {
    pub(super) fn announce(&self, key: &str) {
        let Ok(watchers) = self.open().and_then(|directory| directory.child(WATCHERS)) else {
            return;
        };
        let wants_it = |name: &&String| match name.split_once('@') {
            Some((only, watcher)) => only == key && !watcher.contains('.'),
            None => !name.contains('.'),
        };
        for name in watchers.names().iter().filter(wants_it) {
            let sent = fifo::send(&watchers, name, &key);
            if sent.is_err_and(|error| error.raw_os_error() == Some(libc::ENXIO)) {
                watchers.remove(name);
            }
        }
    }
}

impl Watcher {
    pub fn new(runtime: Runtime) -> io::Result<Self> {
        Self::of(runtime, None)
    }

    /// A watcher that other agents' changes do not wake.
    pub fn of_agent(runtime: Runtime, key: &str) -> io::Result<Self> {
        Self::of(runtime, Some(key.to_owned()))
    }

    fn of(runtime: Runtime, only: Option<String>) -> io::Result<Self> {
        let inbox = listen(&runtime, only.as_deref())?;
        Ok(Self {
            inbox,
            runtime,
            only,
            changes: None,
            lifelines: Lifelines::default(),
            entries: Vec::new(),
        })
    }

    /// The rows of `status`.
    pub fn agents(&mut self) -> Vec<Entry> {
        let entries = self.entries();
        self.runtime.rows(entries)
    }

    pub fn runtime(&self) -> &Runtime {
        &self.runtime
    }

    /// Like `Runtime::entries`, but a wrapper whose files have been cleaned away is not taken for
    /// gone.
    pub fn entries(&mut self) -> Vec<Entry> {
        if let Some(key) = &self.only {
            let is_there = |entry: &Entry| match &entry.pane {
                Some(pane) if entry.wrapper.is_none() => pane.server.is_running(),
                _ if entry.has_exited() => !entry.is_left_behind(),
                _ => !entry.wrapper.is_some_and(ProcessId::has_ended),
            };
            self.entries = Vec::from_iter(self.runtime.entry(key).filter(is_there));
            self.entries.retain_mut(|entry| entry.advance(os::clock::now()));
            return self.entries.clone();
        }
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
        // The system allows few watches, and each waiting agent may have a watcher of its own.
        let needs_files = self.only.is_none() || self.entries.iter().any(Entry::has_exited);
        let is_new = needs_files && self.watch_files();
        let follows_all = self.lifelines.follow(&self.runtime, &self.entries);
        let must_poll = needs_files && self.changes.is_none()
            || !follows_all
            || self.entries.iter().any(is_untold);
        // What has happened before the watch began has sent no event.
        let timeouts =
            [timeout, must_poll.then_some(POLL_INTERVAL), is_new.then_some(Duration::ZERO)];
        let files = self.changes.as_ref().map(|(_, events)| events.as_fd());
        let [inbox, files, lifelines] =
            [Some(self.inbox.as_fd()), files, self.lifelines.descriptor()].map(Interest::read);
        let [_, files, lifelines, others @ ..] = os::wait(
            [inbox, files, lifelines, first, second],
            timeouts.into_iter().flatten().min(),
        );
        if lifelines.read {
            self.lifelines = Lifelines::default();
        }
        let keys = self.inbox.receive();
        self.changes.take_if(|_| files.read);
        if !self.inbox_path().exists() {
            os::eventually(REMOVAL_WAIT, || !self.runtime.path().exists());
            match Runtime::create_at(self.runtime.path().to_owned())
                .and_then(|runtime| listen(&runtime, self.only.as_deref()))
            {
                Ok(inbox) => self.inbox = inbox,
                Err(_) => std::thread::sleep(POLL_INTERVAL),
            }
        }
        (keys, others)
    }

    fn inbox_path(&self) -> PathBuf {
        self.runtime.path().join(WATCHERS).join(inbox_name(self.only.as_deref()))
    }

    /// Returns whether the watch is a new one.
    fn watch_files(&mut self) -> bool {
        let exited =
            self.entries.iter().filter(|entry| entry.has_exited() && entry.quiet.is_some());
        let ttys: Vec<String> = exited.filter_map(|entry| entry.tty.clone()).collect();
        if self.changes.as_ref().is_some_and(|(watched, _)| *watched == ttys) {
            return false;
        }
        let inbox = self.inbox_path();
        let own = [(inbox.as_path(), Change::Removal), (self.runtime.path(), Change::Removal)];
        let files: Vec<_> =
            ttys.iter().map(|tty| (Path::new(tty), Change::Use)).chain(own).collect();
        self.changes = changes::watch(&files).map(|events| (ttys.clone(), events));
        self.changes.is_some()
    }
}

fn listen(runtime: &Runtime, only: Option<&str>) -> io::Result<Inbox> {
    Inbox::create(&runtime.open()?.make_child(WATCHERS)?, &inbox_name(only))
}

fn inbox_name(only: Option<&str>) -> String {
    format!("{}{}", only.map(|key| format!("{key}@")).unwrap_or_default(), ProcessId::own())
}

impl Drop for Watcher {
    fn drop(&mut self) {
        if let Ok(watchers) = self.runtime.open().and_then(|directory| directory.child(WATCHERS)) {
            watchers.remove(&inbox_name(self.only.as_deref()));
        }
    }
}
