//! What kind of terminal the wrapper has been started in.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStringExt;

use crate::channel::{Pane, Runtime, Target};
use crate::harness::Launch;
use crate::os::process::{Process, ProcessId};
use crate::os::{self, variable};
use crate::pty::Program;
use crate::supervisor::{Charset, Outlet};

/// The variables alone do not tell: an editor started from a pane inherits them, and inside
/// another wrapper our terminal is that wrapper.
pub fn own_pane() -> Option<Pane> {
    let pane = Pane::of_caller().filter(|_| !Target::is_under_wrapper())?;
    let mut lineage = Process::lineage();
    lineage.next()?.terminal?;
    lineage.any(|process| process.id.pid == pane.server.pid).then_some(pane)
}

/// The wrapper's pid and its own call, across the `exec` that gives it the program's.
pub const CALL_VARIABLE: &str = "RAY_WRAP_CALL";

/// The command line that this wrapper was started with.
pub fn own_call() -> Vec<OsString> {
    let kept = std::env::var_os(CALL_VARIABLE)
        .and_then(|call| shlex::bytes::split(call.as_encoded_bytes()));
    let options = kept
        .as_ref()
        .and_then(|words| words.split_first())
        .filter(|(pid, _)| **pid == std::process::id().to_string().as_bytes());
    let options = options
        .into_iter()
        .flat_map(|(_, options)| options)
        .map(|word| OsString::from_vec(word.clone()));
    let (mut call, mut own): (Vec<OsString>, _) = (options.collect(), std::env::args_os());
    // That first word is an `alias`; the kept words end in the program's true name.
    if !call.is_empty() {
        own.next();
    }
    call.extend(own);
    call
}

/// tmux names a pane and its window after `argv[0]`, and tmux-resurrect types again what `ps`
/// shows. So in a pane this process starts over with the program's own command line. It returns
/// if there is no need or no way.
pub fn take_programs_name(command: &[OsString]) {
    let call = own_call();
    let has_taken_it = call.len() > std::env::args_os().len();
    // macOS gives tmux the executable's name.
    let (Some((name, arguments)), false) =
        (command.split_first(), has_taken_it || cfg!(target_os = "macos"))
    else {
        return;
    };
    let pid = std::process::id().to_string();
    let options = call[..call.len().saturating_sub(arguments.len())]
        .iter()
        .map(|word| word.as_encoded_bytes());
    if let (Some(_), Ok(options)) =
        (own_pane(), shlex::bytes::try_join([pid.as_bytes()].into_iter().chain(options)))
    {
        let variables = vec![(CALL_VARIABLE.to_owned(), Some(OsString::from_vec(options)))];
        Program {
            path: os::executable(),
            name: alias(name, command),
            arguments: arguments.to_vec(),
            variables,
            is_text: false,
        }
        .exec();
    }
}

/// A script must find no copy of itself, so its name gets a space, which tmux drops and `pidof`
/// does not. A known program keeps the very command line by which other tools know it too.
fn alias(name: &OsStr, command: &[OsString]) -> OsString {
    let words: Vec<String> = command.iter().map(|word| word.to_string_lossy().into()).collect();
    let is_known = Launch::recognise(&words, crate::config::catalog()).is_some();
    [name, OsStr::new(if is_known { "" } else { " " })].into_iter().collect()
}

/// Executes the call again with one more variable. Returns only on failure.
pub fn start_over(mut call: Vec<OsString>, (variable, value): (&str, String)) {
    let variables =
        vec![(CALL_VARIABLE.to_owned(), None), (variable.to_owned(), Some(value.into()))];
    let name = call.remove(0);
    Program { path: os::executable(), name, arguments: call, variables, is_text: false }.exec();
}

pub fn charset() -> Charset {
    match variable("TERM").as_deref() {
        Some("dumb" | "linux") => Charset::Mute,
        _ if variable("STY").is_some() && variable("TMUX").is_none() => Charset::Ascii,
        _ => Charset::Unicode,
    }
}

pub fn outlet(in_tmux: bool, has_pty: bool) -> Outlet {
    let (wrapper, is_nested) = (ProcessId::own().to_string(), has_pty && is_directly_wrapped());
    Outlet { wrapper, is_nested, charset: charset(), in_tmux, has_shell: shell().is_some() }
}

/// The leader of our terminal's session, unless that is this wrapper. On macOS the leader is root's
/// `login`, which cannot be read, and the shell is the topmost ancestor that can.
pub fn shell() -> Option<ProcessId> {
    let mut lineage = Process::lineage();
    let own = lineage.next().filter(|own| own.terminal.is_some() && own.session != own.id.pid)?;
    let topmost = || lineage.take_while(|ancestor| ancestor.session == own.session).last();
    Process::of(own.session).or_else(topmost).map(|shell| shell.id)
}

/// Whether our terminal is another wrapper's PTY, whose session leader is that wrapper's child.
fn is_directly_wrapped() -> bool {
    let outer = Target::named_wrapper().and_then(|fifo| Runtime::owner_of(&fifo));
    let leader = || Process::of(Process::lineage().next()?.session);
    outer.is_some_and(|outer| {
        outer.is_local() && leader().is_some_and(|leader| leader.parent == outer.pid)
    })
}
