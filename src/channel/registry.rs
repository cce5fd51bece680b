//! Publishes, lists and sweeps the agents' entries.

use std::collections::HashSet;
use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::{Change, Entry, Pane, Runtime, fifo};
use crate::os;
use crate::os::process::ProcessId;
use crate::supervisor::{Command, Message};

/// How long `wait` can still learn how an agent ended.
const AFTERMATH: Duration = Duration::from_secs(60);
/// When the files of a process in another container, whose end we cannot see, are given up.
const ABANDONMENT: Duration = Duration::from_secs(7 * 24 * 3600);
/// How long a wrapper has to write an entry that a reader has asked for.
const RECALL_PATIENCE: Duration = Duration::from_millis(100);
const SWEEP_ODDS: u128 = 16;
/// Far more than an entry takes.
const ENTRY_LIMIT: u64 = 16 << 20;

impl Runtime {
    pub fn publish(&self, entry: &Entry) -> io::Result<()> {
        self.write(&entry.key(), &serde_json::to_vec(entry)?)?;
        self.announce(&Change::of(entry));
        Ok(())
    }

    pub fn withdraw(&self, entry: &Entry) {
        let removed = std::fs::remove_file(self.path().join(entry.key())).is_ok();
        if removed {
            self.announce(&Change { key: entry.key(), ..Change::default() });
        }
    }

    /// Removes whatever is stored of a pane.
    pub fn withdraw_pane(&self, pane: &Pane) {
        for pane in [pane.clone(), pane.by_bare_pid()] {
            self.withdraw(&Entry { pane: Some(pane), ..Entry::default() });
        }
    }

    /// Keeps a wrapper's last entry for a while. Call it before `withdraw`, so that whoever finds
    /// the entry gone can tell how it ended.
    pub fn publish_end(&self, entry: &Entry) -> io::Result<()> {
        let written = self.write_end(entry);
        // Not sooner: of a short run, this is all that a watcher hears.
        self.announce(&Change::of(entry));
        // Now and then, so that a script of many short runs does not read them all each time.
        if entry.ended_at.is_some_and(|time| time.as_micros() % SWEEP_ODDS == 0) {
            self.sweep_ended();
        }
        written
    }

    /// In place, since it replaces nothing, and half an entry reads as none.
    fn write_end(&self, entry: &Entry) -> io::Result<()> {
        std::fs::create_dir_all(self.ended())?;
        std::fs::write(self.ended().join(entry.key()), serde_json::to_vec(entry)?)
    }

    /// The agents that ended in the last minute, the latest first.
    pub fn ended_entries(&self) -> Vec<Entry> {
        let mut entries: Vec<Entry> =
            self.sweep_ended().iter().filter_map(|path| read_entry(path)).collect();
        entries.sort_by_key(|entry| std::cmp::Reverse(entry.ended_at));
        entries
    }

    pub fn ended_entry(&self, key: &str) -> Option<Entry> {
        read_entry(&self.ended().join(key))
    }

    fn sweep_ended(&self) -> Vec<PathBuf> {
        let files = std::fs::read_dir(self.ended()).into_iter().flatten().flatten();
        let (old, recent): (Vec<_>, Vec<_>) =
            files.map(|file| file.path()).partition(|path| is_older(path, AFTERMATH));
        old.iter().for_each(|path| remove(path));
        recent
    }

    fn ended(&self) -> PathBuf {
        self.path().join("ended")
    }

    pub fn entry(&self, key: &str) -> Option<Entry> {
        read_entry(&self.path().join(key))
    }

    /// The entry of the wrapper that reads this FIFO.
    pub fn entry_beside(fifo: &Path) -> Option<Entry> {
        read_entry(&fifo.with_extension("json"))
    }

    /// Every agent whose wrapper, or else whose tmux server, still runs. Most urgent first.
    pub fn entries(&self) -> Vec<Entry> {
        let (mut entries, now) = (self.entries_as_stored(), os::clock::now());
        entries.retain_mut(|entry| entry.advance(now));
        entries.sort_by_key(|entry| entry.summary.urgency());
        entries
    }

    /// The same with each agent once. Of two nested wrappers, the inner knows the agent and the
    /// outer the terminal.
    pub fn agents(&self) -> Vec<Entry> {
        let mut entries = self.entries();
        let relays = |outer: &Entry, inner: &Entry| match outer.summary.relays.as_str() {
            "title" => {
                outer.summary.harness == "tmux"
                    && inner.pane.is_some()
                    && inner.name() == outer.name()
            }
            wrapper => inner.process.is_some_and(|own| own.to_string() == wrapper),
        };
        let keys: Vec<String> = entries
            .iter()
            .filter(|entry| !entry.summary.relays.is_empty())
            .map(Entry::key)
            .collect();
        for key in keys {
            let Some(at) = entries.iter().position(|entry| entry.key() == key) else { continue };
            let outer = entries.remove(at);
            match entries.iter_mut().find(|inner| relays(&outer, inner)) {
                Some(inner) if inner.pane.is_none() => {
                    (inner.tty, inner.pane, inner.terminal) =
                        (outer.tty, outer.pane, outer.terminal);
                }
                Some(_) => {}
                None => entries.insert(at, outer),
            }
        }
        entries
    }

    pub fn entries_as_stored(&self) -> Vec<Entry> {
        let mut names = self.sweep();
        self.recall_missing(&mut names);
        let keys = names.iter().filter(|name| name.ends_with(".json"));
        let mut entries: Vec<Entry> = keys.filter_map(|key| self.entry(key)).collect();
        entries.retain(|entry| match entry.wrapper() {
            Some(wrapper) => entry.process.is_some() || !fifo::is_abandoned(&self.fifo(wrapper)),
            None => entry.pane.as_ref().is_some_and(|pane| pane.server.id().is_local()),
        });
        entries
    }

    /// Asks for the entry of each wrapper that has only its FIFO: one that has just started, or
    /// one on macOS, which clears `/tmp` of plain files that are three days old.
    fn recall_missing(&self, names: &mut HashSet<String>) {
        let file = |stem: &str, kind: &str| self.path().join(format!("{stem}.{kind}"));
        let ask =
            |stem: &&str| fifo::send(&file(stem, "fifo"), &Message::from(Command::Publish)).is_ok();
        let stems = names.iter().filter_map(|name| name.strip_suffix(".fifo"));
        // The bare pid is only a link.
        let missing =
            stems.filter(|stem| stem.contains('-') && !names.contains(&format!("{stem}.json")));
        let asked: Vec<String> = missing.filter(ask).map(str::to_owned).collect();
        let has_answered =
            |stem: &String| file(stem, "json").exists() || !file(stem, "fifo").exists();
        os::eventually(RECALL_PATIENCE, || asked.iter().all(has_answered));
        names.extend(asked.iter().map(|stem| format!("{stem}.json")));
    }

    /// Every file's name begins with a process, and the file goes once that has. Returns the
    /// names of the rest.
    pub fn sweep(&self) -> HashSet<String> {
        let files = std::fs::read_dir(self.path()).into_iter().flatten().flatten();
        let mut names: HashSet<String> =
            files.flat_map(|file| file.file_name().into_string()).collect();
        let mut verdicts = std::collections::HashMap::new();
        names.retain(|name| {
            let path = self.path().join(name);
            let gone = Self::owner_of(&path).is_some_and(|owner| {
                let verdict = *verdicts.entry(owner).or_insert_with(|| self.is_gone(owner));
                verdict.unwrap_or_else(|| is_older(&path, ABANDONMENT))
            });
            if gone {
                remove(&path);
            }
            !gone
        });
        names
    }

    /// Only a live wrapper reads its FIFO, which shows from any container or sandbox.
    fn is_gone(&self, owner: ProcessId) -> Option<bool> {
        let is_bare = owner == ProcessId::bare(owner.pid);
        match fifo::connect(&self.fifo(owner)) {
            Ok(_) => Some(false),
            // Format 1 made its FIFO a moment before it opened it.
            Err(error) if error.raw_os_error() == Some(libc::ENXIO) && !is_bare => Some(true),
            Err(_) => owner.is_local().then(|| owner.has_ended()),
        }
    }
}

fn remove(path: &Path) {
    let _ = std::fs::remove_file(path).or_else(|_| std::fs::remove_dir_all(path));
}

fn is_older(path: &Path, age: Duration) -> bool {
    let modified = path.symlink_metadata().and_then(|file| file.modified());
    modified.is_ok_and(|time| time.elapsed().is_ok_and(|elapsed| elapsed > age))
}

fn read_entry(path: &Path) -> Option<Entry> {
    serde_json::from_str(&os::read_text(path, ENTRY_LIMIT).ok()?).ok()
}
