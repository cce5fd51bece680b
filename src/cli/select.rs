//! Picks the agent that the user names.

use anyhow::{Context, Result};

use super::WrongCall;
use crate::channel::{Entry, Runtime, Target};
use crate::state::State;

/// The agent of that name or, with none, this terminal's own or the only one.
pub fn one(name: Option<&str>) -> Result<Entry> {
    at_most_one(candidates(name))?.with_context(|| not_found(name))
}

/// Picks one agent as `one` does, but prefers one with a result among those of its name.
pub fn one_with_result(name: Option<&str>) -> Result<Entry> {
    let has_result = |entry: &Entry| !matches!(entry.summary.state, State::Idle | State::Working);
    let mut found = candidates(name);
    if found.iter().any(has_result) {
        found.retain(has_result);
    }
    at_most_one(found)?.with_context(|| not_found(name))
}

/// The most urgent of those that answer to the name.
pub fn most_urgent(name: &str) -> Result<Entry> {
    let rank = |entry: &Entry| (!entry.summary.needs_user(), entry.summary.urgency());
    let mut found = candidates(Some(name));
    if found.is_empty() {
        found = Runtime::existing().map(|runtime| runtime.agents()).unwrap_or_default();
        super::status::background::add_rows(&mut found);
        found = called(found, name);
    }
    found.into_iter().min_by_key(rank).with_context(|| not_found(Some(name)))
}

fn candidates(name: Option<&str>) -> Vec<Entry> {
    match (Runtime::existing(), name) {
        (None, _) => Vec::new(),
        (Some(runtime), Some(name)) => running(&runtime, name),
        (Some(runtime), None) => {
            let here = Target::of_caller();
            let is_here = |entry: &Entry| match &here {
                Target::Pane(pane) => entry.pane.as_ref() == Some(pane),
                _ => entry.wrapper.is_some() && here.wrapper() == entry.wrapper,
            };
            let own: Vec<Entry> = runtime.entries().into_iter().filter(is_here).collect();
            if own.is_empty() { runtime.agents() } else { own }
        }
    }
}

/// An outer wrapper is not listed, but still answers to its own pid.
pub fn running(runtime: &Runtime, name: &str) -> Vec<Entry> {
    let listed = called(runtime.agents(), name);
    if listed.is_empty() { called(runtime.entries(), name) } else { listed }
}

/// The entry with that id, or else those with that name, pid, terminal or pane.
pub fn called(mut entries: Vec<Entry>, name: &str) -> Vec<Entry> {
    let is_exact = |entry: &Entry| entry.id.is_some() && entry.id() == name;
    let tests: [&dyn Fn(&Entry) -> bool; 2] = [&is_exact, &|entry| entry.has_id(name)];
    if let Some(is_it) = tests.into_iter().find(|test| entries.iter().any(test)) {
        entries.retain(is_it);
        return entries;
    }
    let locations =
        if name.contains(':') { crate::tmux::locations(&entries) } else { Default::default() };
    // A far window has its wrapper's pid and terminal, and answers only to its name.
    entries.retain(|entry| entry.window.is_none() || entry.name() == name);
    entries.retain(|entry| {
        entry.name() == name
            || entry.pid().is_some_and(|pid| pid.to_string() == name)
            || entry
                .tty
                .as_deref()
                .is_some_and(|tty| tty == name || tty.strip_prefix("/dev/") == Some(name))
            || entry.pane.as_ref().is_some_and(|pane| {
                pane.id == name || locations.get(pane).is_some_and(|at| at == name)
            })
    });
    entries
}

/// Several are a wrong call, whose message tells them apart.
pub fn at_most_one(mut matches: Vec<Entry>) -> Result<Option<Entry>> {
    // The exit state that a program has left in a pane does not compete with one that runs.
    if !matches.iter().all(Entry::has_exited) {
        matches.retain(|entry| !entry.has_exited());
    }
    if matches.len() <= 1 {
        return Ok(matches.pop());
    }
    let line = |entry: &Entry| {
        let pid = entry.pid().map(|pid| pid.to_string());
        let (id, pane) = (entry.id.clone().map(|(id, _)| id), entry.pane.clone().map(|it| it.id));
        let ids: Vec<String> = [id, pid, pane].into_iter().flatten().collect();
        let (state, directory) =
            (entry.summary.state.name(), crate::text::clean(&entry.place.directory));
        format!("\n{}: {state}, in {directory}", ids.join(" or "))
    };
    let lines: String = matches.iter().map(line).collect();
    Err(WrongCall(format!("several agents match; name one by its id:{lines}")).into())
}

pub fn not_found(name: Option<&str>) -> String {
    match name {
        Some(name) => format!("no agent is called `{name}`; `ray-wrap status` lists them"),
        None => "no agent is running".to_owned(),
    }
}
