//! `wait`.

use std::os::fd::AsFd;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use clap::builder::{PossibleValuesParser, TypedValueParser};

use super::{say, select};
use crate::channel::{self, Entry, Runtime, Watcher};
use crate::os::Interest;
use crate::os::clock::now;
use crate::settings::Seconds;
use crate::state::{State, Time};

const TIMED_OUT: u8 = 124;
/// An agent started just before, as with `&`, needs a moment to show up.
const APPEARANCE: Duration = Duration::from_millis(300);

#[derive(clap::Args)]
pub struct Arguments {
    /// The agent's name, pid or pane id; without it, any agent will do
    name: Option<String>,
    /// The states to wait for
    #[arg(long = "for", value_name = "STATE", required = true, value_delimiter = ',')]
    #[arg(value_parser = PossibleValuesParser::new(State::ALL.map(State::name))
        .map(|name| State::from_name(&name).unwrap_or_default()))]
    states: Vec<State>,
    /// Give up after this long, with exit status 124
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    timeout: Option<Duration>,
}

fn seconds(text: &str) -> Result<Duration> {
    Seconds::try_from(text.parse::<f64>()?).map(|seconds| seconds.0).map_err(anyhow::Error::msg)
}

pub fn run(arguments: &Arguments) -> Result<ExitCode> {
    let deadline = arguments.timeout.map(|timeout| now() + timeout);
    let runtime = Runtime::create().context("no runtime directory")?;
    // Before the first look, so that no change falls between the two.
    let mut watcher = runtime.watch()?;
    let (name, wanted) =
        (arguments.name.as_deref(), |state: &State| arguments.states.contains(state));
    let mut agents = find(&runtime, &mut watcher, name)?;
    let mut last = None;
    loop {
        if let Some(state) = agents.iter().map(|entry| entry.summary.state).find(wanted) {
            return reached(state);
        }
        if agents.iter().all(Entry::has_exited) {
            match last.or(agents.first().map(|entry| entry.summary.state)) {
                Some(state) => bail!("the agent ended as {}", state.name()),
                None => bail!("the agent has gone"),
            }
        }
        if deadline.is_some_and(|deadline| deadline <= now()) {
            return Ok(TIMED_OUT.into());
        }
        // A wrapper that is killed says nothing, but its FIFO loses its reader.
        let pid = agents.iter().find_map(Entry::wrapper);
        let lifeline = pid.map(|pid| channel::connect(&runtime.fifo(pid)));
        if !matches!(lifeline, Some(Err(_))) {
            let look_again = Watcher::patience(&agents).map(|patience| now() + patience);
            sleep(
                &watcher,
                lifeline.and_then(Result::ok),
                deadline.into_iter().chain(look_again).min(),
            );
        }
        let keys: Vec<String> = agents.iter().map(Entry::key).collect();
        let is_watched = |key: &String| name.is_none() || keys.contains(key);
        agents = runtime.entries();
        agents.retain(|entry| is_watched(&entry.key()));
        let changes = watcher.changes().into_iter().filter(|change| is_watched(&change.key));
        let states: Vec<State> = changes.filter_map(|change| change.state).collect();
        if let Some(state) = states.iter().copied().find(wanted) {
            return reached(state);
        }
        last = states.last().copied().or(last);
    }
}

fn find(runtime: &Runtime, watcher: &mut Watcher, name: Option<&str>) -> Result<Vec<Entry>> {
    let give_up = now() + APPEARANCE;
    loop {
        let mut agents = runtime.entries();
        if let Some(name) = name {
            agents.retain(|entry| select::is_called(entry, name));
            agents = select::at_most_one(agents)?.into_iter().collect();
        }
        // What an earlier run left behind is the last resort.
        if !agents.iter().all(Entry::has_exited) || give_up <= now() {
            ensure!(!agents.is_empty(), select::not_found(name));
            return Ok(agents);
        }
        sleep(watcher, None, Some(give_up));
        watcher.changes();
    }
}

fn sleep(watcher: &Watcher, lifeline: Option<std::fs::File>, deadline: Option<Time>) {
    let lifeline = Interest { fd: lifeline.as_ref().map(AsFd::as_fd), read: false, write: false };
    let timeout = deadline.map(|deadline| deadline.saturating_sub(now()));
    crate::os::wait([Interest::read(watcher.as_fd()), lifeline], timeout);
}

fn reached(state: State) -> Result<ExitCode> {
    say(state.name())?;
    Ok(ExitCode::SUCCESS)
}
