//! `hook`. It runs inside the harness's turn, so it always succeeds and never says why not.

use std::ffi::OsString;
use std::io::{self, IsTerminal};
use std::os::fd::AsFd;
use std::process::ExitCode;
use std::time::Duration;

use serde_json::json;

use super::{deliver, late_reply, say};
use crate::channel::{AncestorTerminal, Origin, Target};
use crate::harness::{self, Harness, Payload};
use crate::pty::{self, Interest};
use crate::supervisor::{Command, Hook};
use crate::{live, system, title};

const PAYLOAD_LIMIT: usize = 64 << 20;
/// A harness that leaves the pipe open must not wait for us in turn.
const SILENCE_LIMIT: Duration = Duration::from_secs(1);

#[derive(clap::Args)]
pub struct Arguments {
    /// claude, codex, gemini, copilot, opencode or cursor
    harness: String,
    /// For a payload that does not name its event
    event: Option<String>,
    #[arg(long, hide = true)]
    one_run: bool,
}

impl Arguments {
    /// Passes over whatever it does not know.
    pub fn lenient(words: &[OsString]) -> Self {
        let texts = words.iter().map(|word| word.to_string_lossy().into_owned());
        let mut operands = texts.filter(|word| !word.starts_with('-'));
        Self {
            harness: operands.next().unwrap_or_default(),
            event: operands.next(),
            one_run: words.iter().any(|word| word == "--one-run"),
        }
    }
}

pub fn run(arguments: &Arguments) -> ExitCode {
    std::panic::set_hook(Box::new(|_| {}));
    let _ = std::panic::catch_unwind(|| relay(arguments));
    ExitCode::SUCCESS
}

fn relay(arguments: &Arguments) -> Option<()> {
    let bytes = read_payload()?;
    let text = String::from_utf8_lossy(&bytes);
    let json = system::without_bom(&text).trim();
    let payload = match json {
        "" => Payload::default(),
        _ => serde_json::from_str(json).ok()?,
    };
    let harness = harness::by_name(&arguments.harness)?;
    let event = title::clean(arguments.event.as_deref().unwrap_or(payload.event()));
    let hook =
        Hook { harness: harness.name.to_owned(), event, payload, one_run: arguments.one_run };
    let target = Target::of_hook();
    let process = match Origin::of_caller(target.wrapper_pid()) {
        Origin::Own(process) => process,
        Origin::Hidden => None,
        Origin::Foreign => return None,
        Origin::Shared(name) => {
            let session = hook.payload.session().to_owned();
            deliver::to_all(name, Command::Hook(hook), session);
            return None;
        }
    };
    let answer = answer(harness, &hook, &target);
    if !matches!(target, Target::Nowhere) {
        deliver::to(target, Command::Hook(hook.clone()), process, None);
        late_reply::request(&hook, json, process);
    }
    say(answer?).ok()
}

fn answer(harness: &Harness, hook: &Hook, target: &Target) -> Option<String> {
    match target {
        Target::Wrapper(_) if hook.one_run => {
            let instructions = system::variable(live::INSTRUCTIONS_VARIABLE)?;
            (harness.instruct?)(&hook.event, &hook.payload, &instructions)
        }
        Target::Nowhere if harness.name == "claude" && hook.event == "Stop" => {
            let sequence = title::sequence(&AncestorTerminal::find()?.remembered()?.title);
            Some(json!({ "terminalSequence": sequence, "suppressOutput": true }).to_string())
        }
        _ => None,
    }
}

/// Reads even a payload past the limit to its end, or the harness's write would fail.
fn read_payload() -> Option<Vec<u8>> {
    let (stdin, mut buffer) = (io::stdin(), [0; 16 * 1024]);
    let mut bytes = Some(Vec::new());
    let give_up = crate::clock::now() + 3 * SILENCE_LIMIT;
    while !stdin.is_terminal() && crate::clock::now() < give_up {
        let [ready] = pty::wait([Interest::read(stdin.as_fd())], Some(SILENCE_LIMIT));
        let read = ready.read.then(|| rustix::io::read(&stdin, &mut buffer));
        let Some(Ok(length @ 1..)) = read else { break };
        bytes.take_if(|bytes| bytes.len() + length > PAYLOAD_LIMIT);
        bytes.iter_mut().for_each(|bytes| bytes.extend_from_slice(&buffer[..length]));
    }
    bytes
}
