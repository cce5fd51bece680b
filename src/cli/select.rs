//! Picks the agent that the user names.

use anyhow::Result;

use super::WrongCall;
use crate::channel::Entry;

/// By name or, since names repeat, by pid or pane id.
pub fn is_called(entry: &Entry, name: &str) -> bool {
    entry.name() == name
        || entry.pid.is_some_and(|pid| pid.to_string() == name)
        || entry.pane.as_ref().is_some_and(|pane| pane.id == name)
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
        let pid = entry.pid.map(|pid| pid.to_string());
        let ids: Vec<String> =
            pid.into_iter().chain(entry.pane.clone().map(|pane| pane.id)).collect();
        let (state, directory) =
            (entry.summary.state.name(), crate::text::clean(&entry.place.directory));
        format!("\n{}: {}, {state}, in {directory}", ids.join(" or "), entry.name())
    };
    let lines: String = matches.iter().map(line).collect();
    Err(WrongCall(format!("several agents match; name one by its pid or pane:{lines}")).into())
}

pub fn not_found(name: Option<&str>) -> String {
    match name {
        Some(name) => format!("no agent is called `{name}`; `ray-wrap status` lists them"),
        None => "no agent is running".to_owned(),
    }
}
