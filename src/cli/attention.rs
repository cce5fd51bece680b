//! `dismiss` and `mute`.

use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context, Result, ensure};

use super::{deliver, select};
use crate::channel::{Entry, Runtime};
use crate::state::State;
use crate::supervisor::Command;
use crate::{os, tmux};

/// How long a wrapper gets to publish the change, so that a script's next call finds it made.
const CHANGE_WAIT: Duration = Duration::from_secs(2);

#[derive(clap::Args)]
pub struct DismissArguments {
    /// Its name, pid, pane or terminal; without it, this terminal's agent or the only one
    agent: Option<String>,
}

#[derive(clap::Args)]
pub struct MuteArguments {
    /// Its name, pid, pane or terminal; without it, this terminal's agent or the only one
    agent: Option<String>,
    /// Let it ask for you again
    #[arg(long)]
    off: bool,
}

pub fn run_dismiss(arguments: &DismissArguments) -> Result<ExitCode> {
    dismiss(&select::one_with_result(arguments.agent.as_deref())?).map(|()| ExitCode::SUCCESS)
}

pub fn run_mute(arguments: &MuteArguments) -> Result<ExitCode> {
    mute(&select::one(arguments.agent.as_deref())?, !arguments.off).map(|()| ExitCode::SUCCESS)
}

pub fn dismiss(entry: &Entry) -> Result<()> {
    ensure!(
        !entry.summary.is_at_dialog(),
        "{} is at a dialog, which only an answer closes",
        entry.name()
    );
    if entry.has_exited() {
        tmux::withdraw(&Runtime::existing().context("it has gone")?, entry);
    } else if !matches!(entry.summary.state, State::Idle | State::Working) {
        change(entry, Command::Dismiss { window: entry.window }, |later| match entry.window {
            Some(_) => later.far_rows().all(|row| row.window != entry.window),
            None => later.summary.since != entry.summary.since,
        })?;
    }
    Ok(())
}

pub fn mute(entry: &Entry, on: bool) -> Result<()> {
    change(entry, Command::Mute { on }, |later| later.summary.is_muted == on)
}

fn change(entry: &Entry, command: Command, is_made: impl Fn(&Entry) -> bool) -> Result<()> {
    let runtime = Runtime::existing().context("it has gone")?;
    if entry.wrapper.is_none() || entry.has_exited() {
        tmux::amend(&runtime, entry, command);
        return Ok(());
    }
    // The outer of two wrappers is the one that notifies.
    let outer = entry.shown_by.as_deref().and_then(|key| runtime.entry(key));
    for wrapper in outer.iter().chain([entry]) {
        deliver::to_agent(wrapper, command.clone(), None);
    }
    let is_done = entry.suspended
        || os::eventually(CHANGE_WAIT, || {
            runtime.entry(&entry.key()).is_none_or(|later| is_made(&later))
        });
    ensure!(is_done, "{} does not answer", entry.name());
    Ok(())
}
