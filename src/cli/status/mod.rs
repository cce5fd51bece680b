//! `status`.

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
use crate::channel::{self, Entry, Runtime, Watcher};
use crate::os;
use crate::os::Interest;
use crate::os::clock;
use crate::pty;
use crate::settings::Symbols;
use crate::state::{State, Time};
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
        say_styled(&render(
            &Runtime::existing().map(|runtime| runtime.agents()).unwrap_or_default(),
        ))?;
        return Ok(ExitCode::SUCCESS);
    }
    let runtime = Runtime::create().context("no runtime directory")?;
    let mut watcher = Watcher::new(runtime)?;
    if !arguments.json
        && !arguments.summary
        && io::stdout().is_terminal()
        && io::stdin().is_terminal()
    {
        screen::run(&mut watcher, &settings.focus)?;
        return Ok(ExitCode::SUCCESS);
    }
    let (stdout, mut shown, mut last_look) = (io::stdout(), None, HashMap::new());
    let began = clock::now();
    loop {
        let entries = channel::merge(watcher.entries());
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
            let objects = Some(match arguments.summary {
                true => render(&then).into(),
                false => then.iter().map(object).collect::<Value>(),
            });
            if objects != shown {
                say_styled(&render(&then))?;
                shown = objects;
            }
        }
        last_look = entries.iter().map(|entry| (entry.row_key(), entry.summary.since)).collect();
        let reader = Interest { fd: Some(stdout.as_fd()), read: false, write: false };
        let (_, [reader, _]) = watcher.sleep([reader, Interest::default()], None);
        if reader.hung_up {
            return Ok(ExitCode::SUCCESS);
        }
    }
}

/// They would crowd out the agents, so a table only counts them.
fn without_idle_shells(mut entries: Vec<Entry>) -> (Vec<Entry>, usize) {
    let all = entries.len();
    entries.retain(|entry| !(entry.summary.is_shell && entry.summary.state == State::Idle));
    let shells = all - entries.len();
    (entries, shells)
}

fn counts(entries: &[Entry], symbols: &Symbols) -> String {
    let count = |state: State| {
        let count = entries.iter().filter(|entry| entry.summary.state == state).count();
        (count > 0 && state != State::Idle)
            .then(|| format!("{}{count}", crate::text::clean(symbols.of(state)).trim()))
    };
    State::ALL.into_iter().rev().filter_map(count).collect::<Vec<_>>().join(" ")
}

pub fn object(entry: &Entry) -> Value {
    let summary = &entry.summary;
    let known = |text: &str| (!text.is_empty()).then(|| text.to_owned());
    json!({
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
        "kind": summary.kind,
        "detail": known(&summary.detail),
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
