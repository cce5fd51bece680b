//! `status`.

pub mod background;
mod keys;
mod screen;
mod table;

use std::cell::LazyCell;
use std::collections::HashMap;
use std::io::{self, IsTerminal};
use std::os::fd::AsFd;
use std::path::Path;
use std::process::ExitCode;

use anyhow::{Context, Result};
use serde_json::{Value, json};

use super::say_styled;
use crate::channel::{Entry, Runtime, Watcher};
use crate::os;
use crate::os::Interest;
use crate::os::clock;
use crate::pty;
use crate::settings::Symbols;
use crate::state::{State, Summary, Time};
use screen::Mode;
use table::Table;

#[derive(clap::Args)]
pub struct Arguments {
    /// Print an array of objects, on one line
    #[arg(long)]
    json: bool,
    /// Print one line for a status bar, such as `!1 ❓2 ●5`
    #[arg(long, conflicts_with = "json")]
    summary: bool,
    /// Keep it up to date. On a terminal, arrows and Enter go to an agent, and q quits
    #[arg(long)]
    watch: bool,
}

pub fn run(arguments: &Arguments, config_file: Option<&Path>) -> Result<ExitCode> {
    let settings = LazyCell::new(|| super::load_config(config_file).settings);
    let render = |entries: &[Entry]| {
        if arguments.json {
            crate::text::escape(&entries.iter().map(object).collect::<Value>().to_string())
        } else if arguments.summary {
            counts(entries, &settings.title.states)
        } else {
            let (rows, shells) = without_idle_shells(entries.to_vec());
            Table::of(&rows, shells).lines(width(), has_colour()).join("\n")
        }
    };
    if !arguments.watch {
        let mut entries = Runtime::existing().map(|runtime| runtime.agents()).unwrap_or_default();
        let resumable = background::add_rows(&mut entries);
        say_styled(&render(&entries))?;
        let is_empty = entries.iter().all(|entry| entry.summary.is_idle_shell());
        if is_empty && resumable > 0 && !arguments.json && !arguments.summary {
            let plural = if resumable == 1 { "" } else { "s" };
            say_styled(&format!(
                "`ray-wrap resume` can bring back {resumable} conversation{plural}."
            ))?;
        }
        return Ok(ExitCode::SUCCESS);
    }
    let runtime = Runtime::create().context("no runtime directory")?;
    let mut watcher = Watcher::new(runtime)?;
    if !arguments.json
        && !arguments.summary
        && io::stdout().is_terminal()
        && io::stdin().is_terminal()
    {
        screen::run(&mut watcher, &settings.focus, Mode::Watch)?;
        return Ok(ExitCode::SUCCESS);
    }
    let (stdout, mut shown, mut last_look) = (io::stdout(), None, HashMap::new());
    let began = clock::now();
    loop {
        let mut entries = watcher.agents();
        background::add_rows(&mut entries);
        // A state that has come and gone since the last look gets its line too.
        let is_new =
            |entry: &Entry, time: Time| time > *last_look.get(&entry.row_key()).unwrap_or(&began);
        let mut times: Vec<Time> = entries
            .iter()
            .flat_map(|entry| {
                entry.earlier.iter().map(|moment| moment.since).filter(|&time| is_new(entry, time))
            })
            .collect();
        times.sort();
        for time in times.into_iter().chain([Time::MAX]) {
            let as_of = |entry: &Entry| {
                entry.at(last_look.get(&entry.row_key()).map_or(time, |&last| time.max(last)))
            };
            let mut then: Vec<Entry> = entries.iter().filter_map(as_of).collect();
            then.sort_by_key(|entry| entry.summary.urgency());
            let objects = Some(if arguments.summary {
                render(&then).into()
            } else {
                then.iter().map(object).collect::<Value>()
            });
            if objects != shown {
                say_styled(&render(&then))?;
                shown = objects;
            }
        }
        last_look = entries.iter().map(|entry| (entry.row_key(), entry.summary.since)).collect();
        let reader = Interest { fd: Some(stdout.as_fd()), read: false, write: false };
        let (_, [reader, _]) =
            watcher.sleep([reader, Interest::default()], background::next_look(&entries));
        if reader.hung_up {
            return Ok(ExitCode::SUCCESS);
        }
    }
}

/// `next --pick`.
pub fn pick(config_file: Option<&Path>) -> Result<()> {
    let has_terminal = io::stdout().is_terminal() && io::stdin().is_terminal();
    anyhow::ensure!(has_terminal, "`next --pick` needs a terminal, such as a tmux popup");
    let mut watcher = Watcher::new(Runtime::create().context("no runtime directory")?)?;
    screen::run(&mut watcher, &super::load_config(config_file).settings.focus, Mode::Pick)
}

/// Idle shells would crowd out the agents, so a table only counts them.
fn without_idle_shells(mut entries: Vec<Entry>) -> (Vec<Entry>, usize) {
    let all = entries.len();
    entries.retain(|entry| !entry.summary.is_idle_shell());
    let shells = all - entries.len();
    (entries, shells)
}

fn counts(entries: &[Entry], symbols: &Symbols) -> String {
    // A reply that asks is counted apart only if it has a symbol of its own.
    let mut summaries: Vec<_> = entries.iter().map(|entry| &entry.summary).collect();
    summaries.sort_by_key(|summary| (std::cmp::Reverse(summary.state), summary.is_soft()));
    summaries.retain(|summary| summary.state != State::Idle);
    let is_alike = |one: &&Summary, other: &&Summary| {
        one.state == other.state && symbols.for_agent(one) == symbols.for_agent(other)
    };
    let count = |alike: &[&Summary]| {
        format!("{}{}", crate::text::clean(symbols.for_agent(alike[0])).trim(), alike.len())
    };
    summaries.chunk_by(is_alike).map(count).collect::<Vec<_>>().join(" ")
}

pub fn object(entry: &Entry) -> Value {
    let summary = &entry.summary;
    let known = |text: &str| (!text.is_empty()).then(|| text.to_owned());
    let listed = || Runtime::existing()?.id_of(entry, entry.window);
    let id = entry.id.is_none().then(listed).flatten().unwrap_or_else(|| entry.id());
    json!({
        "id": known(&id),
        "name": known(&entry.name()),
        "state": summary.state,
        "phase": known(&summary.phase),
        "harness": known(&summary.harness),
        "message": known(&summary.message),
        "directory": known(&entry.place.directory),
        "since": clock::unix_seconds(summary.since),
        "pid": entry.pid(),
        "tty": entry.tty,
        "pane": entry.pane.as_ref().map(|pane| &pane.id),
        "source": summary.source,
        "needs_user": summary.needs_user(),
        "title": known(&summary.title),
        "task": known(&summary.task),
        "step": known(&summary.step),
        "agent": known(&summary.model),
        "branch": known(&entry.place.branch),
        "session_id": known(&summary.session),
        "exited": entry.has_exited(),
        "background": entry.background.is_some(),
        "kind": summary.kind,
        "detail": known(&summary.detail),
        "last_reply": summary.last_result.as_ref().and_then(|result| known(result.reply())),
        "muted": summary.is_muted,
        "host": known(&summary.host),
    })
}

/// A pipe gets whole lines, unless `COLUMNS` asks otherwise.
fn width() -> usize {
    let columns = pty::window_size().map(|(columns, _)| columns.into());
    columns.or_else(|| os::variable("COLUMNS")?.parse().ok()).unwrap_or(usize::MAX)
}

fn has_colour() -> bool {
    io::stdout().is_terminal()
        && os::variable("NO_COLOR").is_none()
        && os::variable("TERM").as_deref() != Some("dumb")
}
