//! JSON messages through a FIFO. Harnesses' sandboxes refuse Unix sockets, but allow this.

use std::fs::File;
use std::io::{self, Read, Write};
use std::os::fd::{AsFd, BorrowedFd};
use std::os::unix::fs::{FileTypeExt, OpenOptionsExt};
use std::path::Path;
use std::time::Duration;

use rustix::fs::OFlags;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::frame::{self, Assembler};
use crate::os::{Directory, Interest};

/// Reads are limited, so that a flood of messages cannot starve the relay.
const READS_AT_ONCE: usize = 8;
/// Nothing wakes a waiting sender when its reader is stopped.
const RECONSIDER_INTERVAL: Duration = Duration::from_millis(100);

pub struct Inbox {
    file: File,

    assembler: Assembler,
}

impl Inbox {
    pub fn create(directory: &Directory, name: &str) -> io::Result<Self> {
        // Under another name until it is open, or it would be swept as abandoned.
        let unready = format!("{name}.unready");
        let file = hold(directory, &unready)?;
        directory.rename(&unready, name)?;
        Ok(Self { file, assembler: Assembler::default() })
    }

    /// What has arrived. A message that is not understood is skipped.
    pub fn receive<T: DeserializeOwned>(&mut self) -> Vec<T> {
        let (mut messages, mut buffer) = (Vec::new(), [0; 8192]);
        for _ in 0..READS_AT_ONCE {
            let Ok(length @ 1..) = self.file.read(&mut buffer) else { break };
            self.assembler.feed(&buffer[..length], &mut |message| {
                messages.extend(serde_json::from_slice(message).ok());
            });
        }
        messages
    }
}

impl AsFd for Inbox {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.file.as_fd()
    }
}

/// Makes a FIFO, and opens it as a writer too, or it would read as ended between senders.
pub fn hold(directory: &Directory, name: &str) -> io::Result<File> {
    directory.remove(name);
    crate::os::make_fifo(&directory.path().join(name))?;
    directory
        .file(name, OFlags::RDWR)
        .and_then(only_fifo)
        .inspect_err(|_| _ = directory.remove(name))
}

/// Fails at once if nobody reads the FIFO.
pub fn connect(path: &Path) -> io::Result<File> {
    let flags = libc::O_NONBLOCK | libc::O_NOCTTY | libc::O_NOFOLLOW;
    only_fifo(File::options().write(true).custom_flags(flags).open(path)?)
}

fn only_fifo(file: File) -> io::Result<File> {
    file.metadata()?.file_type().is_fifo().then_some(file).ok_or(io::ErrorKind::InvalidInput.into())
}

/// Fails if the FIFO is full.
pub fn send(directory: &Directory, name: &str, message: &impl Serialize) -> io::Result<()> {
    send_or_wait(only_fifo(directory.file(name, OFlags::WRONLY)?)?, message, || false)
}

/// Waits for room in a full FIFO for as long as `may_wait` says so.
pub fn send_or_wait(
    mut file: File,
    message: &impl Serialize,
    may_wait: impl Fn() -> bool,
) -> io::Result<()> {
    for frame in frame::frames(&crate::os::clock::nonce(), &serde_json::to_vec(message)?) {
        while let Err(error) = file.write_all(&frame) {
            if error.kind() != io::ErrorKind::WouldBlock || !may_wait() {
                return Err(error);
            }
            let room = Interest { fd: Some(file.as_fd()), read: false, write: true };
            crate::os::wait([room], Some(RECONSIDER_INTERVAL));
        }
    }
    Ok(())
}
