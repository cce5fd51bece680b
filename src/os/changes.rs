//! Tells of changes to files, where the system can.

use std::os::fd::OwnedFd;
use std::path::Path;

#[derive(Clone, Copy)]
pub enum Change {
    /// A file in this directory is written or replaced.
    Within,
    /// The file is removed or moved.
    Removal,
    /// This terminal is read from, or closed.
    Use,
}

/// Readable after any of them.
#[cfg(target_os = "linux")]
pub fn watch(files: &[(&Path, Change)]) -> Option<OwnedFd> {
    use rustix::fs::inotify::{self, CreateFlags, WatchFlags};

    let events = inotify::init(CreateFlags::CLOEXEC | CreateFlags::NONBLOCK).ok()?;
    for &(path, change) in files {
        let flags = match change {
            Change::Within => WatchFlags::MOVED_TO | WatchFlags::CLOSE_WRITE,
            Change::Use => WatchFlags::ACCESS | WatchFlags::DELETE_SELF,
            // A file that is still open is not deleted yet; only its count of links changes.
            Change::Removal if !path.is_dir() => WatchFlags::ATTRIB | WatchFlags::MOVE_SELF,
            Change::Removal => WatchFlags::DELETE_SELF | WatchFlags::MOVE_SELF,
        };
        inotify::add_watch(&events, path, flags).ok()?;
    }
    Some(events)
}

#[cfg(not(target_os = "linux"))]
pub fn watch(_: &[(&Path, Change)]) -> Option<OwnedFd> {
    None
}
