//! `next`.

use std::path::Path;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use super::select;
use crate::channel::{Entry, Runtime, Server};
use crate::settings::Focus;
use crate::state::Time;
use crate::{focus, os, tmux};

const NOTHING: &str = "nothing is waiting for you";
const STOP_FILE: &str = "last-stop";
/// Outside tmux nobody tells where the user is, so for this long it is where they last went.
const STAY: Duration = Duration::from_secs(60);

#[derive(clap::Args)]
pub struct Arguments {
    /// The agent's id, name, pid, pane or terminal; without it, the next agent that needs you
    agent: Option<String>,
    /// Choose from the live list, which closes once it has gone somewhere
    #[arg(long, conflicts_with_all = ["agent", "back"])]
    pick: bool,
    /// Return to where the last `next` came from
    #[arg(long, conflicts_with = "agent")]
    back: bool,
}

/// Where the last call went.
#[derive(Serialize, Deserialize)]
struct Stop {
    urgency: (u8, Time),
    key: String,
    time: Time,
}

pub fn run(arguments: &Arguments, config_file: Option<&Path>) -> Result<ExitCode> {
    if arguments.back {
        return focus::go_back().map(|()| ExitCode::SUCCESS);
    }
    if arguments.pick {
        return super::status::pick(config_file).map(|()| ExitCode::SUCCESS);
    }
    let entry = match &arguments.agent {
        Some(name) => select::most_urgent(name)?,
        None => Runtime::existing().and_then(|runtime| in_turn(&runtime)).context(NOTHING)?,
    };
    go_to(&entry, &super::load_config(config_file).settings.focus)?;
    Ok(ExitCode::SUCCESS)
}

/// A conversation in its harness's background has no terminal, so it gets a new tab.
pub fn go_to(entry: &Entry, settings: &Focus) -> Result<()> {
    let Some(id) = &entry.background else { return focus::go_to(entry, settings) };
    let (words, directory) = (super::resume::call(id), Path::new(&entry.place.directory));
    focus::open_tab(&focus::Tab { words: &words, directory, tmux: None })
        .with_context(|| format!("it is in the background, and `ray-wrap resume {id}` opens it"))
}

/// The most urgent or, from the one where the last call went, the one after it.
fn in_turn(runtime: &Runtime) -> Option<Entry> {
    let (mut agents, now) = (runtime.agents(), os::clock::now());
    super::status::background::add_rows(&mut agents);
    let place = |entry: &Entry| (entry.summary.urgency(), entry.row_key());
    let mut round: Vec<&Entry> = agents.iter().filter(|entry| entry.summary.needs_user()).collect();
    round.sort_by_cached_key(|entry| place(entry));
    let first = *round.first()?;

    let directory = runtime.open().ok()?;
    let stop =
        directory.read(STOP_FILE, 4096).and_then(|json| serde_json::from_slice::<Stop>(&json).ok());
    let visited =
        agents.iter().find(|entry| stop.as_ref().is_some_and(|stop| stop.key == entry.row_key()));
    let server = Server::of_caller()
        .or_else(|| Some(visited.unwrap_or(first).pane.as_ref()?.server.clone()));
    let current = server.as_ref().and_then(tmux::current_pane);
    let is_current = |entry: &Entry| entry.pane.is_some() && entry.pane == current;
    let is_there = |stop: &Stop| {
        visited.is_some_and(|entry| match &entry.pane {
            Some(pane) if Some(&pane.server) == server.as_ref() => is_current(entry),
            _ => now.saturating_sub(stop.time) < STAY,
        })
    };
    let last = stop.filter(is_there).map(|stop| (stop.urgency, stop.key));
    let mut others = round.into_iter().filter(|entry| match &last {
        Some((_, key)) => *key != entry.row_key(),
        None => !is_current(entry),
    });
    let after_last = others.clone().find(|entry| Some(place(entry)) > last);
    let entry = after_last.or_else(|| others.next()).unwrap_or(first);
    let stop = Stop { urgency: entry.summary.urgency(), key: entry.row_key(), time: now };
    let _ = directory.write(STOP_FILE, &serde_json::to_vec(&stop).ok()?);
    Some(entry.clone())
}
