//! Tells whether a terminal has been read from or written to, without opening it: an open
//! descriptor would keep a window or an ssh connection from closing.

use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::time::{Duration, SystemTime};

use rustix::fs::{AtFlags, CWD, Timespec, Timestamps};
use serde::{Deserialize, Serialize};

/// Linux renews a terminal's times only once they are 8 seconds old.
const SETBACK: u64 = 16;
/// A read this soon after output is taken for the terminal's reply to a query.
#[cfg(target_os = "linux")]
const REPLY_TIME: Duration = Duration::from_millis(100);
const POLL_INTERVAL: Duration = Duration::from_secs(1);

/// The device's times, set back so that the next use shows.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Mark {
    read: i64,
    written: i64,
}

impl Mark {
    pub fn set(tty: &Path) -> Option<Self> {
        let seconds = SystemTime::UNIX_EPOCH.elapsed().ok()?.as_secs().saturating_sub(SETBACK);
        let time = Timespec { tv_sec: seconds.try_into().ok()?, tv_nsec: 0 };
        let times = Timestamps { last_access: time, last_modification: time };
        // After `su` the device is another user's, and its times are only coarser.
        let _ = rustix::fs::utimensat(CWD, tty, &times, AtFlags::empty());
        Self::of(tty)
    }

    /// Whether it has been read from, and written to, since. `None` if it has gone.
    pub fn uses(self, tty: &Path) -> Option<(bool, bool)> {
        Self::of(tty).map(|now| (now.read != self.read, now.written != self.written))
    }

    fn of(tty: &Path) -> Option<Self> {
        tty.metadata().ok().map(|file| Self { read: file.atime(), written: file.mtime() })
    }
}

/// Sleeps until a key has been read from it. Returns `None` if it goes first.
pub fn await_key(tty: &Path) -> Option<()> {
    #[cfg(target_os = "linux")]
    if let Ok(outcome) = await_read_event(tty) {
        return outcome;
    }
    let mark = Mark::set(tty)?;
    while !mark.uses(tty)?.0 {
        std::thread::sleep(POLL_INTERVAL);
    }
    Some(())
}

#[cfg(target_os = "linux")]
fn await_read_event(tty: &Path) -> std::io::Result<Option<()>> {
    use rustix::fs::inotify::{self, CreateFlags, ReadFlags, WatchFlags};

    let events = inotify::init(CreateFlags::CLOEXEC)?;
    inotify::add_watch(
        &events,
        tty,
        WatchFlags::ACCESS | WatchFlags::MODIFY | WatchFlags::DELETE_SELF,
    )?;
    let mut buffer = [std::mem::MaybeUninit::uninit(); 1024];
    let (mut reader, mut written) = (inotify::Reader::new(&events, &mut buffer), None);
    loop {
        let (event, now) = (reader.next()?.events(), super::clock::now());
        match event {
            ReadFlags::MODIFY => written = Some(now),
            ReadFlags::ACCESS if written.is_some_and(|time| now < time + REPLY_TIME) => {}
            ReadFlags::ACCESS => return Ok(Some(())),
            _ => return Ok(None),
        }
    }
}
