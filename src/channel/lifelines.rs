//! Notices a wrapper that is killed. It says nothing, but its FIFO loses its reader.

use std::collections::HashMap;
use std::fs::File;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};

use super::{Entry, Runtime, fifo};
use crate::os::process::ProcessId;

/// A process is often allowed only 1024 descriptors.
const LIMIT: usize = 512;

#[derive(Default)]
pub struct Lifelines {
    fifos: HashMap<ProcessId, File>,
    /// Readable once one of the FIFOs has lost its reader.
    events: Option<OwnedFd>,
}

impl Lifelines {
    /// Follows these agents' wrappers. Returns false if one could end unnoticed.
    pub fn follow(&mut self, runtime: &Runtime, entries: &[Entry]) -> bool {
        let running = entries.iter().filter(|entry| !entry.has_exited());
        self.events = self.events.take().or_else(system::create);
        let Some(events) = &self.events else {
            // A wrapper that has a terminal has a session leader, which tells of its end.
            return running.into_iter().all(|it| it.wrapper.is_none() || it.tty.is_some());
        };
        let (mut old, mut has_all) = (std::mem::take(&mut self.fifos), true);
        for wrapper in running.filter_map(|entry| entry.wrapper).take(LIMIT) {
            let connect = || {
                let fifo = fifo::connect(&runtime.fifo(wrapper)).ok()?;
                system::add(events, &fifo).then_some(fifo)
            };
            match old.remove(&wrapper).or_else(connect) {
                Some(fifo) => _ = self.fifos.insert(wrapper, fifo),
                None => has_all = false,
            }
        }
        has_all
    }

    pub fn descriptor(&self) -> Option<BorrowedFd<'_>> {
        self.events.as_ref().map(AsFd::as_fd)
    }
}

#[cfg(target_os = "linux")]
mod system {
    use rustix::event::epoll::{self, CreateFlags, EventData, EventFlags};

    use super::{File, OwnedFd};

    pub fn create() -> Option<OwnedFd> {
        epoll::create(CreateFlags::CLOEXEC).ok()
    }

    /// An error, which is what a FIFO with no reader has, is reported without being asked for.
    pub fn add(events: &OwnedFd, fifo: &File) -> bool {
        epoll::add(events, fifo, EventData::new_u64(0), EventFlags::empty()).is_ok()
    }
}

#[cfg(not(target_os = "linux"))]
mod system {
    use super::{File, OwnedFd};

    pub fn create() -> Option<OwnedFd> {
        None
    }

    pub fn add(_: &OwnedFd, _: &File) -> bool {
        false
    }
}
