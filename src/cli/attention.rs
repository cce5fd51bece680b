//! `dismiss`, `unread` and `mute`.

use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context, Result, ensure};

use super::{deliver, select};
use crate::channel::{Entry, Runtime};
use crate::state::{Source, State};
use crate::supervisor::Command;
use crate::{focus, os, tmux};

/// How long a wrapper gets to publish the change, so that a script's next call finds it made.
const CHANGE_WAIT: Duration = Duration::from_secs(2);

#[derive(clap::Args)]
pub struct DismissArguments {
    /// The agent's id, name, pid, pane or terminal; without it, this terminal's or the only one
    agent: Option<String>,
    /// Dismiss every error, result and reply's question; dialogs stay
    #[arg(long, conflicts_with = "agent")]
    all: bool,
}

#[derive(clap::Args)]
pub struct UnreadArguments {
    /// The agent's id, name, pid, pane or terminal; without it, this terminal's or the only one
    agent: Option<String>,
}

#[derive(clap::Args)]
pub struct MuteArguments {
    /// The agent's id, name, pid, pane or terminal; without it, this terminal's or the only one
    agent: Option<String>,
    /// Let it ask for you again
    #[arg(long)]
    off: bool,
}

pub fn run_dismiss(arguments: &DismissArguments) -> Result<ExitCode> {
    if !arguments.all {
        dismiss(&select::one_with_result(arguments.agent.as_deref())?)?;
        return Ok(ExitCode::SUCCESS);
    }
    let mut agents = Runtime::existing().map(|runtime| runtime.agents()).unwrap_or_default();
    agents.retain(|entry| !entry.summary.is_at_dialog());
    // An agent that does not answer must not keep the others waiting.
    let failures: Vec<String> =
        agents.iter().filter_map(|entry| Some(dismiss(entry).err()?.to_string())).collect();
    ensure!(failures.is_empty(), failures.join("\n"));
    Ok(ExitCode::SUCCESS)
}

pub fn run_unread(arguments: &UnreadArguments) -> Result<ExitCode> {
    unread(&select::one(arguments.agent.as_deref())?, false).map(|()| ExitCode::SUCCESS)
}

pub fn run_mute(arguments: &MuteArguments) -> Result<ExitCode> {
    mute(&select::one(arguments.agent.as_deref())?, !arguments.off).map(|()| ExitCode::SUCCESS)
}

pub fn dismiss(entry: &Entry) -> Result<()> {
    ensure!(
        !entry.summary.is_at_dialog(),
        "{} is at a dialog, which only an answer closes",
        entry.id()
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

/// `may_cover` is set if the caller may be an overlay on the agent's own tab.
pub fn unread(entry: &Entry, may_cover: bool) -> Result<()> {
    let (summary, id) = (&entry.summary, entry.id());
    ensure!(!summary.is_at_dialog(), "{id} is at a dialog, and waits until that is answered");
    ensure!(summary.state != State::Working, "{id} is working, and has no result yet");
    // An error waits until it is dismissed in any case, and a phase until the next prompt.
    if summary.state == State::Error || summary.source == Source::Phase {
        return Ok(());
    }
    ensure!(summary.last_result.is_some(), "{id} has no result to be marked as unread");
    ensure!(!entry.suspended, "{id} is stopped");
    let is_covered = may_cover && focus::is_covered(entry);
    change(entry, Command::Unread { is_covered }, |later| {
        later.summary.unseen && later.summary.state != State::Idle
    })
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
    ensure!(is_done, "{} does not answer", entry.id());
    Ok(())
}
