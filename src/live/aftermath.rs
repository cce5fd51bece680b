//! What is left to do in a terminal once its wrapper has exited, by a helper process: `ray-wrap
//! aftermath`. It writes the exit state over the title that the shell's next prompt sets, and sends
//! the notifications that had to wait. It holds no descriptor of the terminal, so nothing waits for
//! it, and it ends as soon as that is done.

use std::path::Path;
use std::slice;
use std::time::Duration;

use rustix::termios::{self, LocalModes};
use serde::{Deserialize, Serialize};

use crate::channel::{Entry, Runtime};
use crate::harness::{Catalog, Kind, Launch, Mode};
use crate::os::process::Process;
use crate::os::tty::Mark;
use crate::os::{self, clock};
use crate::settings::Notifications;
use crate::supervisor::{Notice, Notifiers, OWN};
use crate::terminals::Location;
use crate::{notify, pty};

pub const COMMAND: &str = "aftermath";
/// A prompt that has been quiet for one of these is drawn.
const POLL_INTERVAL: Duration = Duration::from_millis(40);
/// How long the first prompt is waited for, and how long it may then redraw itself.
const PROMPT_WAIT: Duration = Duration::from_secs(10);
const REDRAW_WAIT: Duration = Duration::from_secs(1);
/// No event tells of a later program's end.
const LATER_PROGRAM_INTERVAL: Duration = Duration::from_secs(1);
/// Over ssh, a terminal's reply to a prompt's query can take this long. It is no key.
const FAR_REPLY_TIME: Duration = Duration::from_millis(500);

#[derive(Serialize, Deserialize)]
pub struct Request {
    /// The key of the entry that holds the exit state.
    pub key: String,
    pub tty: String,
    /// The sequence that sets the title; empty if there is none to keep.
    pub title: String,
    pub notifiers: Notifiers,
    pub location: Location,
}

pub fn carry_out(mut request: Request) -> Option<()> {
    let runtime = Runtime::existing()?;
    // With no mark, the terminal has been typed in or closed.
    let Some(mark) = outlast_prompt(&runtime, &request) else {
        return runtime.entry(&request.key).map(|entry| crate::tmux::withdraw(&runtime, &entry));
    };
    runtime.amend(&request.key, |entry| entry.quiet = Some(mark));
    crate::tmux::refresh_for(&runtime, &runtime.entry(&request.key)?);
    while let Some(due) = request.notifiers.deadline() {
        std::thread::sleep(due.saturating_sub(clock::now()));
        let entry = runtime.entry(&request.key).filter(|entry| !entry.is_left_behind())?;
        let settings = runtime.settings_of(&entry).notifications;
        if let Some(occasion) =
            request.notifiers.of(OWN).due(&entry.summary, &settings, clock::now())
        {
            let notice = Notice::of(&entry.summary, &entry.place, &settings, occasion);
            let notice = notify::identified(&notice, &entry);
            send(&notice, &entry, &settings, &runtime, &request)?;
        }
    }
    Some(())
}

/// While a later program runs, nothing is written into its output: the desktop tells the user, or
/// else the terminal does at the next prompt. Returns `None` if the user has come by first.
fn send(
    notice: &Notice,
    entry: &Entry,
    settings: &Notifications,
    runtime: &Runtime,
    request: &Request,
) -> Option<()> {
    let (tty, location) = (Path::new(&request.tty), &request.location);
    let is_free = is_at_prompt(tty) == Some(true);
    notify::start(notice, entry, settings, if is_free { slice::from_ref(location) } else { &[] });
    let sequence = notify::sequence(notice, location, settings);
    if sequence.is_empty() || !is_free && notify::reaches_desktop_without_terminal(settings) {
        return Some(());
    }
    while is_at_prompt(tty) != Some(true) {
        std::thread::sleep(LATER_PROGRAM_INTERVAL);
        runtime.entry(&request.key).filter(|entry| !entry.is_left_behind())?;
    }
    pty::write_to(&request.tty, &sequence);
    Some(())
}

/// Returns the terminal's times at the quiet prompt.
fn outlast_prompt(runtime: &Runtime, request: &Request) -> Option<Mark> {
    let tty = Path::new(&request.tty);
    let reply_time =
        if os::variable("SSH_TTY").is_some() { FAR_REPLY_TIME } else { Duration::ZERO };
    let (mut mark, mut until) = (Mark::set(tty)?, clock::now() + PROMPT_WAIT);
    // The prompt may have been drawn before the mark.
    let (mut keys_from, mut is_overwritten) = (None, true);
    while clock::now() < until {
        std::thread::sleep(POLL_INTERVAL);
        runtime.entry(&request.key)?;
        let is_ready = is_overwritten && is_at_prompt(tty) == Some(true);
        let (now, (is_read, is_written)) = (clock::now(), mark.uses(tty)?);
        if is_read && keys_from.is_some_and(|from| from <= now) {
            return None;
        }
        is_overwritten |= is_written;
        if is_ready && !is_read && !is_written {
            pty::write_to(&request.tty, &request.title);
            until = until.min(*keys_from.get_or_insert(now + reply_time) + REDRAW_WAIT);
            is_overwritten = false;
        }
        if is_ready || is_read || is_written {
            mark = Mark::set(tty)?;
        }
    }
    Some(mark)
}

/// Whether an interactive shell has the foreground and waits for a command. A shell that runs a
/// script does not, and nor does one that runs `read` or a command that makes a part of its prompt.
fn is_at_prompt(tty: &Path) -> Option<bool> {
    let terminal = pty::open_terminal(tty).ok()?;
    let shell = Process::of(termios::tcgetpgrp(&terminal).ok()?.as_raw_nonzero().get())?;
    let words = shell.arguments();
    let launch = Launch::recognise(&words, Catalog::built_in())?;
    let is_editing = !termios::tcgetattr(&terminal).ok()?.local_modes.contains(LocalModes::ICANON);
    let has_no_editor =
        ["sh", "dash"].contains(&launch.name()) || words.iter().any(|word| word == "--noediting");
    let is_alone = || {
        shell.children().into_iter().filter_map(Process::of).all(|child| child.group != shell.group)
    };
    let is_interactive =
        launch.definition.kind == Kind::Shell && launch.mode() == Mode::Interactive;
    Some(is_interactive && (is_editing || has_no_editor && is_alone()))
}
