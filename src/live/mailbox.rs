//! How a worker tells the relay's thread what it has found.

use std::io::{self, Read, Write};
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, Sender, channel};

use crate::channel::Inbox;
use crate::supervisor::{Event, Findings};

pub enum Letter {
    /// A new inbox, in place of one that was cleaned away.
    Inbox(Inbox),
    /// Readable when the repository's `HEAD` may have been replaced.
    Checkouts(Option<OwnedFd>),
    /// An event for the inference and the recording.
    Event(Event),
    Findings(Box<Findings>),
    /// A notification's sequence for the terminal.
    Notification(String),
    InferenceFailed,
    /// Something is under way that sends no output, so another probe has to follow.
    ProbeAgain,
}

pub struct Mailbox {
    letters: Receiver<Letter>,
    bell: UnixStream,
    pub postbox: Postbox,
}

#[derive(Clone)]
pub struct Postbox {
    letters: Sender<Letter>,
    bell: Arc<UnixStream>,
}

impl Mailbox {
    pub fn new() -> io::Result<Self> {
        let ((sender, letters), (bell, push)) = (channel(), UnixStream::pair()?);
        bell.set_nonblocking(true)?;
        Ok(Self { letters, bell, postbox: Postbox { letters: sender, bell: Arc::new(push) } })
    }

    pub fn collect(&self) -> Vec<Letter> {
        let _ = (&self.bell).read(&mut [0; 64]);
        self.letters.try_iter().collect()
    }
}

impl AsFd for Mailbox {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.bell.as_fd()
    }
}

impl Postbox {
    pub fn post(&self, letter: Letter) {
        if self.letters.send(letter).is_ok() {
            self.ring();
        }
    }

    pub fn tell(&self, event: Event) {
        self.post(Letter::Event(event));
    }

    /// Wakes the relay, with no letter.
    pub fn ring(&self) {
        let _ = (&*self.bell).write(&[0]);
    }
}
