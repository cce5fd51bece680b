//! Publishes, lists and sweeps the agents' entries.

use std::io;
use std::path::Path;

use rustix::io::Errno;
use rustix::process::Pid;

use super::{Change, Entry, Runtime, fifo};

impl Runtime {
    pub fn publish(&self, entry: &Entry) -> io::Result<()> {
        self.write(&entry.key(), &serde_json::to_vec(entry)?)?;
        self.announce(&Change { key: entry.key(), state: Some(entry.summary.state) });
        Ok(())
    }

    /// `last` is the agent's final state, if it is known.
    pub fn withdraw(&self, entry: &Entry, last: Option<crate::state::State>) {
        if last.is_some() {
            // First, so that whoever finds the entry gone has been told how it ended.
            self.announce(&Change { key: entry.key(), state: last });
        }
        let removed = std::fs::remove_file(self.path().join(entry.key())).is_ok();
        if let Some(pid) = entry.pid {
            let _ = std::fs::remove_file(self.fifo(pid));
            let _ = std::fs::remove_dir_all(self.hooks(pid));
        }
        if removed {
            self.announce(&Change { key: entry.key(), state: None });
        }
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
        let (mut entries, now) = (self.entries_as_stored(), crate::clock::now());
        entries.retain_mut(|entry| entry.advance(now));
        entries.sort_by_key(|entry| entry.summary.urgency());
        entries
    }

    pub fn entries_as_stored(&self) -> Vec<Entry> {
        let keys = self.sweep().into_iter().filter(|name| name.ends_with(".json"));
        let mut entries: Vec<Entry> = keys.filter_map(|key| self.entry(&key)).collect();
        // A pid can be a zombie's or used again, but only a live wrapper reads its FIFO.
        entries.retain(|entry| entry.pid.is_none_or(|pid| fifo::connect(&self.fifo(pid)).is_ok()));
        entries
    }

    /// Every file's name begins with a pid, and the file goes once that process has. Returns
    /// the names of the rest.
    pub fn sweep(&self) -> Vec<String> {
        let files = std::fs::read_dir(self.path()).into_iter().flatten().flatten();
        let mut names: Vec<String> =
            files.flat_map(|file| file.file_name().into_string()).collect();
        names.retain(|name| {
            let owner = name.split('.').next().and_then(|pid| pid.parse::<u32>().ok());
            let gone = owner.is_some_and(|pid| self.is_gone(pid));
            if gone {
                let path = self.path().join(name);
                let _ = std::fs::remove_file(&path).or_else(|_| std::fs::remove_dir_all(&path));
            }
            !gone
        });
        names
    }

    /// A sandbox hides other processes, but not that a FIFO has its reader.
    fn is_gone(&self, pid: u32) -> bool {
        let process = pid.try_into().ok().and_then(Pid::from_raw);
        process.is_some_and(|pid| rustix::process::test_kill_process(pid) == Err(Errno::SRCH))
            && fifo::connect(&self.fifo(pid)).is_err()
    }
}

fn read_entry(path: &Path) -> Option<Entry> {
    serde_json::from_slice(&std::fs::read(path).ok()?).ok()
}
