//! Follows checkouts, for a format that shows the branch.

use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::path::Path;

use crate::place::Repository;

pub struct BranchWatch {
    repository: Repository,
    /// Readable when `HEAD` may have been replaced. Without it, activity prompts a look.
    events: Option<OwnedFd>,
}

impl BranchWatch {
    pub fn of(directory: &Path) -> Option<Self> {
        let repository = Repository::containing(directory)?;
        Some(Self { events: renames_in(&repository.git_directory), repository })
    }

    pub fn descriptor(&self) -> Option<BorrowedFd<'_>> {
        self.events.as_ref().map(AsFd::as_fd)
    }

    pub fn branch(&self) -> String {
        if let Some(events) = &self.events {
            let _ = rustix::io::read(events, &mut [0; 4096]);
        }
        self.repository.branch()
    }
}

#[cfg(target_os = "linux")]
fn renames_in(directory: &Path) -> Option<OwnedFd> {
    use rustix::fs::inotify::{self, CreateFlags, WatchFlags};

    let events = inotify::init(CreateFlags::CLOEXEC | CreateFlags::NONBLOCK).ok()?;
    inotify::add_watch(&events, directory, WatchFlags::MOVED_TO | WatchFlags::CLOSE_WRITE).ok()?;
    Some(events)
}

#[cfg(not(target_os = "linux"))]
fn renames_in(_: &Path) -> Option<OwnedFd> {
    None
}
