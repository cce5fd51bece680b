//! JSON messages through a FIFO. Harnesses' sandboxes refuse Unix sockets, but allow this.

use std::fs::File;
use std::io::{self, Read, Write};
use std::os::fd::{AsFd, BorrowedFd};
use std::os::unix::fs::{FileTypeExt, OpenOptionsExt};
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::frame::{self, Assembler};
use crate::os::Interest;

/// So that a flood of messages cannot starve the relay.
const READS_AT_ONCE: usize = 8;
/// Nothing wakes a waiting sender when its reader is stopped.
const RECONSIDER_INTERVAL: Duration = Duration::from_millis(100);

pub struct Inbox {
    file: File,
    pub path: PathBuf,
    assembler: Assembler,
}

impl Inbox {
    pub fn create(path: PathBuf) -> io::Result<Self> {
        // Under another name until it is open, or it would be swept as abandoned.
        let unready = path.with_extension("new-fifo");
        let _ = std::fs::remove_file(&unready);
        crate::os::make_fifo(&unready)?;
        // As a writer too, or it would read as ended between senders.
        let mut options = File::options();
        let opened = options.read(true).write(true).custom_flags(libc::O_NONBLOCK).open(&unready);
        let file = opened.inspect_err(|_| drop(std::fs::remove_file(&unready)))?;
        std::fs::rename(&unready, &path)?;
        Ok(Self { file, path, assembler: Assembler::default() })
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

/// Fails at once if nobody reads the FIFO.
pub fn connect(path: &Path) -> io::Result<File> {
    let flags = libc::O_NONBLOCK | libc::O_NOCTTY;
    let file = File::options().write(true).custom_flags(flags).open(path)?;
    file.metadata()?.file_type().is_fifo().then_some(file).ok_or(io::ErrorKind::InvalidInput.into())
}

/// False too where a sandbox forbids trying.
pub fn is_abandoned(path: &Path) -> bool {
    connect(path)
        .is_err_and(|error| matches!(error.raw_os_error(), Some(libc::ENXIO | libc::ENOENT)))
}

/// Fails if the FIFO is full.
pub fn send(path: &Path, message: &impl Serialize) -> io::Result<()> {
    send_or_wait(path, message, || false)
}

/// Waits for room in a full FIFO for as long as `may_wait` says so.
pub fn send_or_wait(
    path: &Path,
    message: &impl Serialize,
    may_wait: impl Fn() -> bool,
) -> io::Result<()> {
    let mut file = connect(path)?;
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
