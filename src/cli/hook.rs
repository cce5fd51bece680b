//! `hook`. It runs inside the harness's turn, so it always succeeds, and only logs a failure.

use std::ffi::OsString;
use std::io::{self, IsTerminal};
use std::os::fd::AsFd;
use std::process::ExitCode;
use std::time::Duration;

use super::{deliver, late_reply, say};
use crate::channel::{AncestorTerminal, Origin, Target};
use crate::harness::protocol::Protocol;
use crate::harness::{Payload, mend_surrogates};
use crate::os::Interest;
use crate::os::log::OrLog;
use crate::supervisor::{Command, Hook};
use crate::text::{clean, shorten, without_bom};
use crate::{live, os, title};

const PAYLOAD_LIMIT: usize = 64 << 20;
/// A harness that leaves the pipe open must not wait for us in turn.
const SILENCE_LIMIT: Duration = Duration::from_secs(1);

#[derive(clap::Args)]
pub struct Arguments {
    /// The harness whose hook this is
    harness: String,
    /// For a payload that does not name its event
    event: Option<String>,
    #[arg(long, hide = true)]
    one_run: bool,
    #[arg(skip)]
    payload: Option<String>,
}

impl Arguments {
    /// Passes over whatever it does not know.
    pub fn lenient(words: &[OsString]) -> Self {
        let texts = words.iter().map(|word| word.to_string_lossy().into_owned());
        // Some harnesses give the payload as the last argument, as Codex does to `notify`.
        let (payloads, operands): (Vec<_>, Vec<_>) = texts
            .filter(|word| !word.starts_with('-'))
            .partition(|word| word.trim_start().starts_with('{'));
        let mut operands = operands.into_iter();
        Self {
            payload: payloads.into_iter().next_back(),
            harness: operands.next().unwrap_or_default(),
            event: operands.next(),
            one_run: words.iter().any(|word| word == "--one-run"),
        }
    }
}

pub fn run(arguments: &Arguments) -> ExitCode {
    os::log::take_panics();
    let _ = std::panic::catch_unwind(|| relay(arguments));
    ExitCode::SUCCESS
}

fn relay(arguments: &Arguments) -> Option<()> {
    let bytes = arguments.payload.clone().map(String::into_bytes).or_else(read_payload)?;
    let text = String::from_utf8_lossy(&bytes);
    let json = mend_surrogates(without_bom(&text).trim());
    let definition = crate::config::catalog().named(&arguments.harness);
    let action = format!("take a hook of `{}`", shorten(&clean(&arguments.harness), 40));
    let definition = definition.ok_or("no harness has that name").or_log(&action)?;
    let payload =
        if json.is_empty() { Some(Payload::default()) } else { Payload::parse(&json, definition) };
    let payload = payload.ok_or("its payload is no JSON object").or_log(&action)?;
    let event = clean(arguments.event.as_deref().unwrap_or(payload.event()));
    let mut hook = Hook {
        harness: definition.name.clone(),
        event,
        payload,
        one_run: arguments.one_run,
        caller: None,
    };
    let target = Target::of_hook();
    let process = match Origin::of_caller(target.wrapper()) {
        Origin::Harness(process, name) => {
            hook.caller = Some(name.to_owned());
            Some(process)
        }
        Origin::Own(process) => process,
        Origin::Hidden => None,
        Origin::Foreign => return None,
        Origin::Shared(name) => {
            let session = hook.payload.any(&definition.payload.session).to_owned();
            deliver::to_all(name, Command::Hook(hook), session);
            return None;
        }
    };
    let answer = definition.protocol.and_then(|protocol| answer(protocol, &hook, &target));
    if !matches!(target, Target::Nowhere) {
        deliver::to(target, Command::Hook(hook.clone()), process, None);
        let bookmark =
            definition.protocol.and_then(|protocol| protocol.bookmark(&hook.event, &json));
        bookmark.and_then(|bookmark| late_reply::request(&hook, bookmark, process));
    }
    say(answer?).ok()
}

fn answer(protocol: Protocol, hook: &Hook, target: &Target) -> Option<String> {
    match target {
        Target::Wrapper(_) if hook.one_run => protocol.instruct(
            &hook.event,
            &hook.payload,
            &os::variable(live::INSTRUCTIONS_VARIABLE)?,
        ),
        Target::Nowhere => protocol.write_sequence(&hook.event, || {
            Some(title::sequence(&AncestorTerminal::find()?.remembered()?.title))
        }),
        _ => None,
    }
}

/// Reads even a payload past the limit to its end, or the harness's write would fail.
fn read_payload() -> Option<Vec<u8>> {
    let (stdin, mut buffer) = (io::stdin(), [0; 16 * 1024]);
    let mut bytes = Some(Vec::new());
    let give_up = crate::os::clock::now() + 3 * SILENCE_LIMIT;
    while !stdin.is_terminal() && crate::os::clock::now() < give_up {
        let [ready] = crate::os::wait([Interest::read(stdin.as_fd())], Some(SILENCE_LIMIT));
        let read = ready.read.then(|| rustix::io::read(&stdin, &mut buffer));
        let Some(Ok(length @ 1..)) = read else { break };
        bytes.take_if(|bytes| bytes.len() + length > PAYLOAD_LIMIT);
        if let Some(bytes) = &mut bytes {
            bytes.extend_from_slice(&buffer[..length]);
        }
    }
    bytes
}
