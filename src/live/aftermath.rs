//! What is left to do in a terminal once its wrapper has exited, by a helper process: `ray-wrap
//! aftermath`. It writes the exit state over the title that the shell's next prompt sets, and sends
//! the notifications that had to wait. It holds no descriptor of the terminal, so nothing waits for
//! it, and it ends as soon as that is done.

use std::path::Path;
use std::time::Duration;

use rustix::termios::{self, LocalModes};
use serde::{Deserialize, Serialize};

use crate::channel::Runtime;
use crate::harness::is_shell;
use crate::os::process::Process;
use crate::os::tty::Mark;
use crate::os::{self, clock};
use crate::state::Notifiers;
use crate::supervisor::{Notice, OWN};
use crate::terminals::Location;
use crate::{notify, pty};

pub const COMMAND: &str = "aftermath";
/// A prompt that has been quiet for one of these is drawn.
const POLL_INTERVAL: Duration = Duration::from_millis(40);
/// How long the first prompt is waited for, and how long it may then redraw itself.
const PROMPT_WAIT: Duration = Duration::from_secs(10);
const REDRAW_WAIT: Duration = Duration::from_secs(1);
/// Over ssh, a terminal's reply to a prompt's query can take this long. It is no key.
const FAR_REPLY_TIME: Duration = Duration::from_millis(500);

#[derive(Serialize, Deserialize)]
pub struct Request {
    /// Of the entry that holds the exit state.
    pub key: String,
    pub tty: String,
    /// The sequence that sets the title; empty if there is none to keep.
    pub title: String,
    pub notifiers: Notifiers,
    pub location: Location,
}

pub fn carry_out(mut request: Request) -> Option<()> {
    let runtime = Runtime::existing()?;
    // With no mark it has been typed in, or closed.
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
            pty::write_to(&request.tty, &notify::sequence(&notice, &request.location, &settings));
            notify::start(&notice, &entry, &settings, std::slice::from_ref(&request.location));
        }
    }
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

/// A shell has the foreground, and is not waiting for a command that makes a part of its prompt.
fn is_at_prompt(tty: &Path) -> Option<bool> {
    let terminal = pty::open_terminal(tty).ok()?;
    let shell = Process::of(termios::tcgetpgrp(&terminal).ok()?.as_raw_nonzero().get())?;
    let is_editing = !termios::tcgetattr(&terminal).ok()?.local_modes.contains(LocalModes::ICANON);
    let is_alone = || {
        shell.children().into_iter().filter_map(Process::of).all(|child| child.group != shell.group)
    };
    Some(is_shell(&shell.name()) && (is_editing || is_alone()))
}
