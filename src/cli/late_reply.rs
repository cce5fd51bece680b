//! `late-reply`, which only `hook` calls. It waits, outside the harness's turn, for a reply to
//! reach the transcript, and passes it on if it asks something.

use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::deliver;
use crate::channel::Target;
use crate::harness::{self, Bookmark, REPLY_EVENT};
use crate::pty::process::ProcessId;
use crate::supervisor::{Command, Hook};
use crate::system;

/// Copilot CLI writes about 100 ms after its last hook.
const LOOK_INTERVAL: Duration = Duration::from_millis(40);
const LOOKS: usize = 75;
/// More than a model writes in one reply.
const TAIL_BYTES: u64 = 1 << 20;

#[derive(clap::Args)]
pub struct Arguments {
    errand: String,
}

#[derive(Serialize, Deserialize)]
struct Errand {
    harness: String,
    one_run: bool,
    process: Option<ProcessId>,
    bookmark: Bookmark,
}

/// Starts the wait if this hook calls for one, and returns at once. `process` is the harness's.
pub fn request(hook: &Hook, json: &str, process: Option<ProcessId>) -> Option<()> {
    let transcript = harness::by_name(&hook.harness)?.transcript.as_ref()?;
    let bookmark = (transcript.bookmark)(&hook.event, json)?;
    let errand = Errand { harness: hook.harness.clone(), one_run: hook.one_run, process, bookmark };
    let mut helper = std::process::Command::new(system::executable());
    helper.arg("late-reply").arg(serde_json::to_string(&errand).ok()?);
    system::spawn_detached(&mut helper).map(drop).ok()
}

pub fn run(arguments: &Arguments) -> Result<ExitCode> {
    carry_out(serde_json::from_str(&arguments.errand)?);
    Ok(ExitCode::SUCCESS)
}

fn carry_out(Errand { harness, one_run, process, bookmark }: Errand) -> Option<()> {
    let transcript = harness::by_name(&harness)?.transcript.as_ref()?;
    let payload = (0..LOOKS).find_map(|_| {
        std::thread::sleep(LOOK_INTERVAL);
        (transcript.reply)(&tail(&bookmark.path).ok()?, &bookmark)
    })?;
    let hook = Hook { harness, event: REPLY_EVENT.to_owned(), payload, one_run };
    if hook.signal().is_some() && process.is_none_or(ProcessId::is_running) {
        deliver::to(Target::of_hook(), Command::Hook(hook), process, None);
    }
    Some(())
}

fn tail(path: &Path) -> io::Result<String> {
    let (mut file, mut bytes) = (system::open_without_waiting(path)?, Vec::new());
    file.seek(SeekFrom::Start(file.metadata()?.len().saturating_sub(TAIL_BYTES)))?;
    file.take(TAIL_BYTES).read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}
