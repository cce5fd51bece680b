//! `wait`.

use std::os::fd::AsFd;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use clap::builder::PossibleValuesParser;

use super::{say, select, status};
use crate::channel::{self, Change, Entry, Runtime, Watcher};
use crate::os::Interest;
use crate::os::clock::now;
use crate::settings::Seconds;
use crate::state::{State, Summary, Time};

const TIMED_OUT: u8 = 124;
const NEEDS_USER: &str = "needs-user";
/// An agent started just before, as with `&`, needs a moment to show up.
const APPEARANCE: Duration = Duration::from_millis(300);

const DRAWING: Duration = Duration::from_millis(500);

#[derive(clap::Args)]
pub struct Arguments {
    /// Its name, pid, pane or terminal; without it, any agent will do
    agent: Option<String>,
    /// The states to wait for
    #[arg(long = "for", value_name = "STATE", required = true, value_delimiter = ',')]
    #[arg(value_parser = PossibleValuesParser::new(State::ALL.map(State::name).into_iter().chain([NEEDS_USER])))]
    states: Vec<String>,
    /// Count only a state that begins after this call
    #[arg(long)]
    next: bool,
    /// Wait for the agent to appear too
    #[arg(long)]
    start: bool,
    /// Print the agent as `status --json` does
    #[arg(long)]
    json: bool,
    /// Give up after this long, with exit status 124
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    timeout: Option<Duration>,
}

struct Wait<'a> {
    arguments: &'a Arguments,
    runtime: Runtime,
    watcher: Watcher,
    /// A state counts if it began at this time or later, however late the news of it comes.
    from: Time,
    deadline: Option<Time>,
}

fn seconds(text: &str) -> Result<Duration> {
    Seconds::try_from(text.parse::<f64>()?).map(|seconds| seconds.0).map_err(anyhow::Error::msg)
}

pub fn run(arguments: &Arguments) -> Result<ExitCode> {
    let from = if arguments.next { now() } else { Time::ZERO };
    let deadline = arguments.timeout.map(|timeout| now() + timeout);
    let runtime = Runtime::create().context("no runtime directory")?;
    // Before the first look, so that no change falls between the two.
    let watcher = runtime.watch()?;
    let mut wait = Wait { arguments, runtime, watcher, from, deadline };
    let Some(entry) = wait.outcome()? else {
        return Ok(TIMED_OUT.into());
    };
    say(if arguments.json {
        status::object(&wait.with_detail(entry)).to_string()
    } else {
        entry.summary.state.name().to_owned()
    })?;
    Ok(ExitCode::SUCCESS)
}

impl Wait<'_> {
    /// `None` once the time is up.
    fn outcome(&mut self) -> Result<Option<Entry>> {
        let Some((mut agents, mut changes)) = self.find()? else { return Ok(None) };
        loop {
            let passed = changes
                .iter()
                .filter(|change| self.counts(change))
                .find_map(|change| as_of(change, &agents));
            if let Some(entry) = passed
                .or_else(|| agents.iter().find(|entry| self.counts(&Change::of(entry))).cloned())
            {
                return Ok(Some(entry));
            }
            if agents.iter().all(Entry::has_exited) {
                match agents.first().filter(|entry| entry.summary.state != State::Working) {
                    Some(entry) if entry.summary.since < self.from => {
                        bail!("the agent had ended before this call")
                    }
                    Some(entry) => bail!("the agent ended as {}", entry.summary.state.name()),
                    None => bail!("the agent has gone"),
                }
            }
            if self.is_late() {
                return Ok(None);
            }
            // A wrapper that is killed says nothing, but its FIFO loses its reader.
            let wrapper =
                agents.iter().filter(|entry| !entry.has_exited()).find_map(Entry::wrapper);
            let lifeline = wrapper.map(|wrapper| channel::connect(&self.runtime.fifo(wrapper)));
            if !matches!(lifeline, Some(Err(_))) {
                let look_again = Watcher::patience(&agents).map(|patience| now() + patience);
                self.sleep(lifeline.and_then(Result::ok), look_again);
            }
            (agents, changes) = self.follow(agents);
        }
    }

    /// The agents to watch, and the changes that came while they were looked for.
    fn find(&mut self) -> Result<Option<(Vec<Entry>, Vec<Change>)>> {
        let (name, began, mut changes) = (self.arguments.agent.as_deref(), now(), Vec::new());
        loop {
            let is_last_look = began + APPEARANCE <= now() || self.is_late();
            let mut agents = match name {
                Some(name) => {
                    Vec::from_iter(select::at_most_one(select::running(&self.runtime, name))?)
                }
                None => self.runtime.entries(),
            };
            if agents.iter().all(Entry::has_exited) {
                let ended = self.runtime.ended_entries();
                let ended = match name {
                    Some(name) => select::called(ended, name),
                    None => ended,
                };
                // What an earlier run left behind is the last resort.

                let is_due = |entry: &Entry| {
                    let may_be_meant = !self.arguments.start
                        || !self.arguments.next
                            && (name.is_some() || self.counts(&Change::of(entry)));
                    entry.ended_at >= Some(began) || is_last_look && may_be_meant
                };
                agents = Vec::from_iter(ended.into_iter().chain(agents).find(is_due));
            }
            if !agents.is_empty() {
                return Ok(Some((agents, changes)));
            }

            if is_last_look && !self.arguments.start {
                bail!(select::not_found(name));
            }
            if self.is_late() {
                return Ok(None);
            }
            self.sleep(None, (!is_last_look).then_some(began + APPEARANCE));
            changes = self.watcher.changes();
        }
    }

    /// The agents as they are now, those that have just ended among them.
    fn follow(&mut self, before: Vec<Entry>) -> (Vec<Entry>, Vec<Change>) {
        let is_any = self.arguments.agent.is_none();
        let mut agents = self.runtime.entries();
        agents.retain(|entry| is_any || before.iter().any(|old| old.key() == entry.key()));
        let changes = self.watcher.changes();
        let mut keys: Vec<String> =
            before.iter().filter(|old| !old.has_exited()).map(Entry::key).collect();
        keys.extend(changes.iter().filter(|_| is_any).map(|change| change.key.clone()));
        for key in keys {
            if agents.iter().all(|entry| entry.key() != key) {
                // A wrapper of format 1, or a pane, leaves only its last change.
                let told = || {
                    let last = changes
                        .iter()
                        .rfind(|change| change.key == key && change.state.is_some())?;
                    Some(Entry { ended_at: Some(now()), ..as_of(last, &before)? })
                };
                agents.extend(
                    self.runtime
                        .entry(&key)
                        .or_else(|| self.runtime.ended_entry(&key))
                        .or_else(told),
                );
            }
        }
        (agents, changes)
    }

    /// A report or a hook tells of a dialog just before it is drawn.
    fn with_detail(&mut self, mut entry: Entry) -> Entry {
        let give_up = now() + DRAWING;
        let is_due = |entry: &Entry| {
            let summary = &entry.summary;
            summary.state == State::Question
                && summary.detail.is_empty()
                && now() < give_up.min(summary.since + DRAWING)
        };
        while is_due(&entry) && !self.is_late() {
            self.sleep(None, Some(give_up));
            self.watcher.changes();
            let is_same = |later: &Entry| later.summary.since == entry.summary.since;
            entry = self.runtime.entry(&entry.key()).filter(is_same).unwrap_or(entry);
        }
        entry
    }

    fn counts(&self, change: &Change) -> bool {
        let wants = |word: &str| self.arguments.states.iter().any(|wanted| wanted == word);
        let is_wanted = change.state.is_some_and(|state| wants(state.name()))
            || change.needs_user && wants(NEEDS_USER);
        is_wanted && change.since.unwrap_or_default() >= self.from
    }

    fn is_late(&self) -> bool {
        self.deadline.is_some_and(|deadline| deadline <= now())
    }

    fn sleep(&self, lifeline: Option<std::fs::File>, until: Option<Time>) {
        let lifeline =
            Interest { fd: lifeline.as_ref().map(AsFd::as_fd), read: false, write: false };
        let timeout =
            self.deadline.into_iter().chain(until).min().map(|due| due.saturating_sub(now()));
        crate::os::wait([Interest::read(self.watcher.as_fd()), lifeline], timeout);
    }
}

/// The agent in the state of that change, which it may have left since.
fn as_of(change: &Change, agents: &[Entry]) -> Option<Entry> {
    let (mut entry, state) =
        (agents.iter().find(|entry| entry.key() == change.key)?.clone(), change.state?);
    if entry.summary.state != state {
        let (message, detail, since) =
            (String::new(), String::new(), change.since.unwrap_or_else(now));
        entry.summary = Summary { state, since, message, detail, kind: None, ..entry.summary };
    }
    Some(entry)
}
