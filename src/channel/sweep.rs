//! Removes the runtime files that nobody can ask for any more. With no daemon, whoever starts or
//! ends a run, or lists the agents, does that.

use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::time::Duration;

use super::registry::ENDED;
use super::{Runtime, fifo};
use crate::os::Directory;
use crate::os::process::ProcessId;

/// How long `wait` can still learn how an agent ended.
const ENDED_LIFETIME: Duration = Duration::from_secs(60);
/// Sweeps are spaced out, or a script of many short runs would look at every file at each exit.
const SWEEP_INTERVAL: Duration = Duration::from_secs(5);
const SWEEP_STAMP: &str = ".swept";
/// When the files of a process in another container, whose end we cannot see, are given up.
const ABANDONMENT: Duration = Duration::from_secs(7 * 24 * 3600);

impl Runtime {
    /// Returns the names that are left in the runtime directory.
    pub fn sweep(&self) -> HashSet<String> {
        let mut verdicts = HashMap::new();
        let mut sweep = |directory: Directory| {
            let is_left = |name: &String| {
                let is_gone = Self::owner_of(Path::new(name)).is_some_and(|owner| {
                    let verdict = *verdicts.entry(owner).or_insert_with(|| self.is_gone(owner));
                    verdict.unwrap_or_else(|| directory.age(name) > Some(ABANDONMENT))
                });
                if is_gone && !directory.remove(name) && name.ends_with(".hooks") {
                    let _ = std::fs::remove_dir_all(directory.path().join(name));
                }
                !is_gone
            };
            directory.names().into_iter().filter(is_left).collect()
        };
        self.sweep_ended();
        let _ = self.private().map(&mut sweep);
        self.open().map(sweep).unwrap_or_default()
    }

    /// Returns the directory of ended agents, and the names that are left in it.
    pub(super) fn sweep_ended(&self) -> Option<(Directory, HashSet<String>)> {
        let ended = self.open().ok()?.child(ENDED).ok()?;
        let is_left =
            |name: &String| ended.age(name) <= Some(ENDED_LIFETIME) || !ended.remove(name);
        let names = ended.names().into_iter().filter(is_left).collect();
        Some((ended, names))
    }

    pub(super) fn sweep_ended_if_due(&self) {
        let Ok(ended) = self.open().and_then(|directory| directory.child(ENDED)) else { return };
        if ended.age(SWEEP_STAMP).is_none_or(|age| age > SWEEP_INTERVAL) {
            let _ = ended.write(SWEEP_STAMP, b"");
            self.sweep_ended();
        }
    }

    /// Only a live wrapper reads its FIFO, which shows from any container or sandbox.
    fn is_gone(&self, owner: ProcessId) -> Option<bool> {
        match fifo::connect(&self.fifo(owner)) {
            Ok(_) => Some(false),
            Err(_) if owner.is_local() => Some(owner.has_ended()),
            Err(error) => (error.raw_os_error() == Some(libc::ENXIO)).then_some(true),
        }
    }
}
