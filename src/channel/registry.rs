//! Publishes and lists the agents' entries.

use std::collections::{HashMap, HashSet};
use std::io;
use std::path::Path;
use std::time::Duration;

use super::{Entry, Pane, Runtime, Stored, fifo};
use crate::os::log::OrLog;
use crate::os::process::ProcessId;
use crate::os::{self, Directory};
use crate::supervisor::{Command, Message};

pub(super) const ENDED: &str = "ended";
/// How long a wrapper has to write an entry that a reader has asked for.
const RECALL_WAIT: Duration = Duration::from_millis(100);
/// Far more than an entry, or a pane's state, takes.
const SIZE_LIMIT: u64 = 4 << 20;

impl Runtime {
    pub fn publish(&self, entry: &Entry) -> io::Result<()> {
        let (directory, key) = (self.open()?, entry.key());
        if let Some(stored) = &entry.stored {
            directory.write(&format!("{key}.state"), &serde_json::to_vec(stored)?)?;
        }
        directory.write(&format!("{key}.json"), &serde_json::to_vec(entry)?)?;
        self.announce(&key);
        Ok(())
    }

    pub fn withdraw(&self, entry: &Entry) {
        let (Ok(directory), key) = (self.open(), entry.key()) else { return };
        if directory.remove(&format!("{key}.json")) {
            directory.remove(&format!("{key}.state"));
            let _ = self.private().map(|private| private.remove(&format!("{key}.seat")));
            self.announce(&key);
        }
    }

    /// Removes whatever is stored of a pane.
    pub fn withdraw_pane(&self, pane: &Pane) {
        for pane in [pane.clone(), pane.by_bare_pid()] {
            self.withdraw(&Entry { pane: Some(pane), ..Entry::default() });
        }
    }

    /// Removes the exit states that earlier runs have left in that shell's terminal.
    pub fn withdraw_runs(&self, shell: ProcessId) {
        let (Ok(directory), start) = (self.open(), format!("{shell}.run")) else { return };
        let names = directory.names().into_iter().filter(|name| name.starts_with(&start)).collect();
        keys(&names)
            .filter_map(|key| read(&directory, key))
            .for_each(|entry| self.withdraw(&entry));
    }

    /// Changes the entry of an agent whose wrapper has gone, if it is still there.
    pub fn amend(&self, key: &str, change: impl FnOnce(&mut Entry)) {
        let _lock = self.lock();
        if let Some(mut entry) = self.entry(key) {
            change(&mut entry);
            self.publish(&entry).or_log("store an agent's state");
        }
    }

    /// Keeps an agent's last entry for a while, less what only `explain` shows. Call it before
    /// `withdraw`, so that whoever finds the entry gone can tell how it ended.
    pub fn publish_end(&self, entry: &Entry) -> io::Result<()> {
        let (ended, key) = (self.open()?.make_child(ENDED)?, entry.key());
        let entry = Entry { evidence: Vec::new(), grounds: Default::default(), ..entry.clone() };
        let written = ended.write(&format!("{key}.json"), &serde_json::to_vec(&entry)?);
        // The announcement comes last, since it is all that a watcher hears of a short run.
        self.announce(&key);
        self.sweep_ended_if_due();
        written
    }

    /// The wrappers that ended in the last minute, the latest first.
    pub fn ended_entries(&self) -> Vec<Entry> {
        let Some((ended, names)) = self.sweep_ended() else { return Vec::new() };
        let mut entries: Vec<Entry> = keys(&names).filter_map(|key| read(&ended, key)).collect();
        entries.retain(|entry| entry.wrapper.is_some());
        entries.sort_by_key(|entry| std::cmp::Reverse(entry.ended_at));
        entries
    }

    pub fn ended_entry(&self, key: &str) -> Option<Entry> {
        read(&self.open().ok()?.child(ENDED).ok()?, key)
    }

    pub fn entry(&self, key: &str) -> Option<Entry> {
        read_whole(&self.open().ok()?, key)
    }

    /// The entry of the wrapper that reads this FIFO.
    pub fn entry_beside(fifo: &Path) -> Option<Entry> {
        read(&Directory::open(fifo.parent()?).ok()?, &Self::owner_of(fifo)?.to_string())
    }

    /// Every agent whose wrapper, or else whose tmux server, still runs. Most urgent first.
    pub fn entries(&self) -> Vec<Entry> {
        let (mut entries, now) = (self.entries_as_stored(), os::clock::now());
        entries.retain_mut(|entry| entry.advance(now));
        entries.sort_by_key(|entry| entry.summary.urgency());
        entries
    }

    /// The rows of `status`: each agent once, with its id.
    pub fn agents(&self) -> Vec<Entry> {
        self.rows(self.entries())
    }

    pub(super) fn rows(&self, entries: Vec<Entry>) -> Vec<Entry> {
        let mut rows = super::nesting::merge(entries);
        self.identify(&mut rows);
        rows
    }

    pub fn entries_as_stored(&self) -> Vec<Entry> {
        let Ok(directory) = self.open() else { return Vec::new() };
        let mut names = self.sweep();
        self.recall_missing(&directory, &mut names);
        let mut entries: Vec<Entry> =
            keys(&names).filter_map(|key| read_whole(&directory, key)).collect();
        let mut servers = HashMap::new();
        entries.retain(|entry| match &entry.pane {
            Some(Pane { server, .. }) if entry.wrapper.is_none() => {
                *servers.entry(server.clone()).or_insert_with(|| server.is_running())
            }
            _ if entry.is_left_behind() => {
                self.withdraw(entry);
                false
            }
            _ => true,
        });
        entries
    }

    /// Asks for the entry of each wrapper that has only its FIFO: one that has just started, or
    /// one on macOS, which clears `/tmp` of plain files that are three days old.
    fn recall_missing(&self, directory: &Directory, names: &mut HashSet<String>) {
        let has = |key: &str, kind: &str| directory.has(&format!("{key}.{kind}"));
        let ask = |key: &&str| {
            let request = Message::from(Command::Publish);
            fifo::send(directory, &format!("{key}.fifo"), &request).is_ok()
        };
        let wrappers = names.iter().filter_map(|name| name.strip_suffix(".fifo"));
        let missing = wrappers.filter(|key| !names.contains(&format!("{key}.json")));
        let asked: Vec<String> = missing.filter(ask).map(str::to_owned).collect();
        os::eventually(RECALL_WAIT, || {
            asked.iter().all(|key| has(key, "json") || !has(key, "fifo"))
        });
        names.extend(asked.iter().map(|key| format!("{key}.json")));
    }
}

fn keys(names: &HashSet<String>) -> impl Iterator<Item = &str> {
    names.iter().filter_map(|name| name.strip_suffix(".json"))
}

fn read(directory: &Directory, key: &str) -> Option<Entry> {
    // A key may have come through a watcher's FIFO.
    Runtime::owner_of(Path::new(key)).filter(|_| !key.contains('/'))?;
    let json = directory.read(&format!("{key}.json"), SIZE_LIMIT)?;
    serde_json::from_slice::<Entry>(&json).ok()?.vetted(key, os::clock::now())
}

/// With the stored agent, if it has no wrapper.
fn read_whole(directory: &Directory, key: &str) -> Option<Entry> {
    let mut entry = read(directory, key)?;
    if entry.wrapper.is_none() {
        let json = directory.read(&format!("{key}.state"), SIZE_LIMIT)?;
        entry.stored = Some(Box::new(Stored::parse(&json)?));
    }
    Some(entry)
}
