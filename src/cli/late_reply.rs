//! `late-reply`, which only `hook` calls. It waits, outside the harness's turn, for a reply to
//! reach the transcript, and passes it on.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::deliver;
use crate::channel::Target;
use crate::harness::protocol::{Bookmark, REPLY_EVENT};
use crate::os;
use crate::os::process::ProcessId;
use crate::supervisor::{Command, Hook};

/// Copilot CLI writes about 100 ms after its last hook.
const LOOK_INTERVAL: Duration = Duration::from_millis(40);
const LOOKS: usize = 75;
/// How much of a transcript's end is read, which is more than a model writes in one reply.
const TAIL_BYTES: u64 = 1 << 20;

pub const COMMAND: &str = "late-reply";

#[derive(Serialize, Deserialize)]
pub struct Request {
    harness: String,
    one_run: bool,
    process: Option<ProcessId>,
    bookmark: Bookmark,
}

/// Starts the wait, and returns at once. `process` is the harness's.
pub fn request(hook: &Hook, bookmark: Bookmark, process: Option<ProcessId>) -> Option<()> {
    let request =
        Request { harness: hook.harness.clone(), one_run: hook.one_run, process, bookmark };
    os::spawn_own(COMMAND, &request).map(drop)
}

pub fn carry_out(Request { harness, one_run, process, bookmark }: Request) -> Option<()> {
    let payload = (0..LOOKS).find_map(|_| {
        std::thread::sleep(LOOK_INTERVAL);
        bookmark.reply(&os::read_tail(&bookmark.path, TAIL_BYTES).ok()?)
    })?;
    let hook = Hook { harness, event: REPLY_EVENT.to_owned(), payload, one_run, caller: None };
    if !process.is_some_and(ProcessId::has_ended) {
        deliver::to(Target::of_hook(), Command::Hook(hook), process, None);
    }
    Some(())
}
