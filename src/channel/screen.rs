//! Hands a wrapper's screen to `explain --screen`.
//!
//! The command leaves an empty file in the private directory, and the wrapper fills it. A sandbox
//! can send the request but can make no such file, so it cannot have a screen written.

use std::io;
use std::time::{Duration, Instant};

use super::call::call_wrappers;
use super::runtime::Runtime;
use crate::os::process::ProcessId;
use crate::supervisor::{Command, Message};

const PATIENCE: Duration = Duration::from_secs(5);
const POLL: Duration = Duration::from_millis(10);
/// The most bytes of a screen's description, with room for the largest screen that is read.
const SIZE_LIMIT: u64 = 8 << 20;

impl Runtime {
    pub fn ask_for_screen(&self, wrapper: ProcessId) -> io::Result<String> {
        let (private, name) = (self.private()?, file_of(wrapper));
        private.write(&name, b"")?;
        call_wrappers([self.fifo(wrapper)], &Message::from(Command::Screen));
        let limit = Instant::now() + PATIENCE;
        let answer = loop {
            match private.read(&name, SIZE_LIMIT) {
                Some(text) if !text.is_empty() => {
                    break Ok(String::from_utf8_lossy(&text).into_owned());
                }
                _ if limit < Instant::now() => break Err(io::ErrorKind::TimedOut.into()),
                _ => std::thread::sleep(POLL),
            }
        };
        private.remove(&name);
        answer
    }

    /// Does nothing unless a command waits for this process's screen.
    pub fn hand_over_screen(&self, describe: impl FnOnce() -> String) -> io::Result<()> {
        let (private, name) = (self.private()?, file_of(ProcessId::own()));
        if !private.has(&name) {
            return Ok(());
        }
        // The newline tells an empty screen from no answer.
        private.write(&name, (describe() + "\n").as_bytes())
    }
}

fn file_of(wrapper: ProcessId) -> String {
    format!("{wrapper}.screen")
}
