//! `wait`.

use std::os::fd::AsFd;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use clap::builder::PossibleValuesParser;

use super::{say, select, status};
use crate::channel::{self, Entry, Moment, Runtime, Watcher};
use crate::os::Interest;
use crate::os::clock::now;
use crate::settings::Seconds;
use crate::state::{QuestionKind, State, Time};

const TIMED_OUT: u8 = 124;
const NEEDS_USER: &str = "needs-user";
const TURN_END: &str = "turn-end";
/// An agent started just before, as with `&`, needs a moment to show up.
const APPEARANCE: Duration = Duration::from_millis(300);
/// How long `--json` waits for a dialog that has been announced to be drawn.
const DRAWING: Duration = Duration::from_millis(500);
/// After a dialog at its start, an agent can seem to work and to rest before it takes up its first
/// prompt. So where no turn is known to have begun, only a rest this long ends one.
const START_UP: Duration = Duration::from_secs(8);

#[derive(clap::Args)]
pub struct Arguments {
    /// The agent's id, name, pid, pane or terminal; without it, any agent will do
    agent: Option<String>,
    /// The states to wait for
    #[arg(long = "for", value_name = "STATE", required = true, value_delimiter = ',')]
    #[arg(value_parser = PossibleValuesParser::new(State::ALL.map(State::name).into_iter().chain([NEEDS_USER, TURN_END])))]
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

struct Waiter<'a> {
    arguments: &'a Arguments,
    watcher: Watcher,
    /// When the call began.
    began: Time,
    deadline: Option<Time>,
}

fn seconds(text: &str) -> Result<Duration> {
    Seconds::try_from(text.parse::<f64>()?).map(|seconds| seconds.0).map_err(anyhow::Error::msg)
}

/// From when the agent's state counts as the end of a turn, if it is one. A script types its next
/// prompt then, so an open dialog never counts, and nor does the closing of one that no work led to.
fn turn_end(entry: &Entry) -> Option<Time> {
    let summary = &entry.summary;
    let is_dialog = |moment: &Moment| {
        moment.state == State::Question && moment.kind != Some(QuestionKind::Reply)
    };
    let before = &entry.earlier[..entry.earlier.partition_point(|it| it.since < summary.since)];
    let last_other = before.iter().rfind(|moment| !is_dialog(moment));
    let has_worked = last_other.is_some_and(|moment| moment.state == State::Working);
    // A result after a dialog proves a turn, even if its work was too brief to show.
    let is_result = summary.state != State::Idle && before.last().is_some_and(is_dialog);
    if summary.state == State::Working || summary.is_at_dialog() || !(has_worked || is_result) {
        return None;
    }
    let began_at_rest = before.first().is_some_and(|first| first.state == State::Working)
        || before.windows(2).any(|pair| !is_dialog(&pair[0]) && pair[1].state == State::Working);
    match summary.turn_began {
        _ if began_at_rest || entry.has_exited() => Some(summary.since),
        Some(began) => (began <= summary.since).then_some(summary.since),
        None => Some(summary.since + START_UP),
    }
}

pub fn run(arguments: &Arguments) -> Result<ExitCode> {
    let began = now();
    let deadline = arguments.timeout.map(|timeout| now() + timeout);
    let runtime = Runtime::create().context("no runtime directory")?;
    // The watch begins before the first look, so that no change falls between the two.
    let watcher = Watcher::new(runtime)?;
    let mut wait = Waiter { arguments, watcher, began, deadline };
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

impl Waiter<'_> {
    /// `None` once the time is up.
    fn outcome(&mut self) -> Result<Option<Entry>> {
        let Some(mut agents) = self.find()? else { return Ok(None) };
        let mut changed = Vec::new();
        loop {
            agents = self.follow(agents, changed);
            let looked = now();
            if let Some(entry) = agents.iter().find_map(|entry| self.match_in(entry)) {
                return Ok(Some(entry));
            }
            if agents.iter().all(Entry::has_exited) {
                match agents.first().filter(|entry| entry.summary.state != State::Working) {
                    Some(entry) if self.arguments.next && entry.summary.since < self.began => {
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
                agents.iter().filter(|entry| !entry.has_exited()).find_map(|entry| entry.wrapper);
            let lifeline =
                wrapper.map(|wrapper| channel::connect(&self.watcher.runtime().fifo(wrapper)));
            let look_again = matches!(lifeline, Some(Err(_))).then(|| now() + APPEARANCE);
            let rests =
                agents.iter().flat_map(|it| self.history(it)).filter_map(|it| turn_end(&it));
            let look_again = rests.filter(|&from| from > looked).chain(look_again).min();
            changed = self.sleep(lifeline.and_then(Result::ok), look_again);
        }
    }

    /// The agents to watch.
    fn find(&mut self) -> Result<Option<Vec<Entry>>> {
        let (name, began) = (self.arguments.agent.as_deref(), self.began);
        loop {
            let runtime = self.watcher.runtime();
            let is_last_look = began + APPEARANCE <= now() || self.is_late();
            let mut agents = match name {
                Some(name) => Vec::from_iter(select::at_most_one(select::running(runtime, name))?),
                None => runtime.agents(),
            };
            if agents.iter().all(Entry::has_exited) {
                let ended = runtime.ended_entries();
                let ended = match name {
                    Some(name) => select::called(ended, name),
                    None => ended,
                };
                // What an earlier run left behind is the last resort.
                let is_due = |entry: &Entry| {
                    let may_be_meant = !self.arguments.start
                        || !self.arguments.next
                            && (name.is_some() || self.match_in(entry).is_some());
                    entry.ended_at >= Some(began) || is_last_look && may_be_meant
                };
                agents = Vec::from_iter(ended.into_iter().chain(agents).find(is_due));
            }
            if !agents.is_empty() {
                return Ok(Some(agents));
            }

            if is_last_look && !self.arguments.start {
                bail!(select::not_found(name));
            }
            if self.is_late() {
                return Ok(None);
            }
            self.sleep(None, (!is_last_look).then_some(began + APPEARANCE));
        }
    }

    /// The agents as they are now, those that have just ended among them.
    fn follow(&mut self, before: Vec<Entry>, changed: Vec<String>) -> Vec<Entry> {
        let is_any = self.arguments.agent.is_none();
        let (ended, running): (Vec<_>, Vec<_>) = before.into_iter().partition(Entry::has_exited);
        let mut keys: Vec<String> = running.iter().map(Entry::row_key).collect();
        let mut agents = self.watcher.entries();
        agents.extend(agents.iter().flat_map(Entry::far_rows).collect::<Vec<_>>());
        agents.retain(|entry| is_any || keys.contains(&entry.row_key()));
        keys.extend(changed.into_iter().filter(|_| is_any));
        for key in keys {
            if agents.iter().all(|entry| entry.row_key() != key) {
                let runtime = self.watcher.runtime();
                agents.extend(runtime.entry(&key).or_else(|| runtime.ended_entry(&key)));
            }
        }
        agents.extend(ended.into_iter().filter(|_| running.is_empty()));
        agents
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
            let is_same = |later: &Entry| later.summary.since == entry.summary.since;
            entry = self.watcher.runtime().entry(&entry.key()).filter(is_same).unwrap_or(entry);
        }
        entry
    }

    /// The agent in the first wanted state that it has had since the call, which it may have left.
    fn match_in(&self, entry: &Entry) -> Option<Entry> {
        let wants = |word: &str| self.arguments.states.iter().any(|wanted| wanted == word);
        let is_wanted = |entry: &Entry| {
            wants(entry.summary.state.name())
                || entry.summary.needs_user() && wants(NEEDS_USER)
                || wants(TURN_END) && turn_end(entry).is_some_and(|from| from <= now())
        };
        self.history(entry).find(is_wanted)
    }

    /// The agent in each state that counts for this call, oldest first.
    fn history(&self, entry: &Entry) -> impl Iterator<Item = Entry> {
        let earlier =
            entry.earlier.iter().map(|moment| moment.since).filter(|&since| since >= self.began);
        let present =
            Some(entry.summary.since).filter(|&since| since >= self.began || !self.arguments.next);
        earlier.chain(present).filter_map(|since| entry.at(since))
    }

    fn is_late(&self) -> bool {
        self.deadline.is_some_and(|deadline| deadline <= now())
    }

    /// Returns the keys of the agents that have changed.
    fn sleep(&mut self, lifeline: Option<std::fs::File>, until: Option<Time>) -> Vec<String> {
        let lifeline =
            Interest { fd: lifeline.as_ref().map(AsFd::as_fd), read: false, write: false };
        let timeout =
            self.deadline.into_iter().chain(until).min().map(|due| due.saturating_sub(now()));
        self.watcher.sleep([lifeline, Interest::default()], timeout).0
    }
}
