//! A command's call on a wrapper whose FIFO may be full. A busy wrapper is waited for, since on
//! a loaded machine it can go without a processor for a second or more. A stopped one is not.

use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::Serialize;

use super::{Runtime, fifo};
use crate::os::clock;
use crate::os::log::OrLog;
use crate::os::process::ProcessId;

/// The time-out for all the wrappers of one call together. It is less than the time that a harness
/// allows its hooks.
const CALL_TIMEOUT: Duration = Duration::from_secs(3);

/// Returns whether every wrapper has got the message.
pub fn call_wrappers(fifos: impl IntoIterator<Item = PathBuf>, message: &impl Serialize) -> bool {
    let give_up = clock::now() + CALL_TIMEOUT;
    let call = |fifo: PathBuf| {
        let may_wait = || clock::now() < give_up && !is_stopped(&fifo);
        // A wrapper that has just ended has no inbox, which is not worth a line in the log.
        let file = fifo::connect(&fifo).ok()?;
        fifo::send_or_wait(file, message, may_wait).or_log("hand a message to a wrapper")
    };
    fifos.into_iter().map(call).filter(Option::is_none).count() == 0
}

/// A sandbox hides the process, but not what it published before a Ctrl-Z.
fn is_stopped(fifo: &Path) -> bool {
    let process = Runtime::owner_of(fifo).and_then(ProcessId::process);
    process.is_some_and(|process| process.is_stopped)
        || Runtime::entry_beside(fifo).is_some_and(|entry| entry.suspended)
}
