//! Where panes are, and taking the user to one.

use std::collections::{HashMap, HashSet};

use anyhow::Result;

use super::client::{Client, words};
use crate::channel::{Entry, Pane, Runtime, Server};
use crate::state::Time;

/// A place in the round that `next` makes: an urgency, and a pane's id.
type Stop = ((u8, Time), String);

/// `session:window.pane`, for the agents' panes whose server answers.
pub fn locations(entries: &[Entry]) -> HashMap<Pane, String> {
    let panes = entries.iter().filter_map(|entry| entry.pane.as_ref());
    let servers: HashSet<&Server> = panes.map(|pane| &pane.server).collect();
    let format = "#{pane_id} #{session_name}:#{window_index}.#{pane_index}";
    let mut locations = HashMap::new();
    for server in servers {
        let listing = Client::impatient(server).run(&[words(["list-panes", "-a", "-F", format])]);
        for (id, location) in listing.unwrap_or_default().lines().flat_map(|l| l.split_once(' ')) {
            let pane = Pane { server: server.clone(), id: id.to_owned() };
            locations.insert(pane, crate::text::clean(location));
        }
    }
    locations
}

pub fn go_to(pane: &Pane) -> Result<()> {
    let client = Client::impatient(&pane.server);
    let target = |command: &str| words([command, "-t", &pane.id]);
    // The pane first, or the window's last pane would count as seen.
    client.run(&[target("select-pane"), target("select-window")])?;
    // With no client attached, the pane is where the next one will start.
    let _ = client.run(&[target("switch-client")]);
    Ok(())
}

/// Goes to the most urgent pane or, from the one where the last call went, to the one after
/// it. Returns whether any pane needs the user.
pub fn next(runtime: &Runtime) -> Result<bool> {
    let entries = runtime.entries();
    let waiting = entries.iter().filter(|entry| entry.summary.needs_user());
    let waiting = waiting.filter_map(|entry| Some((entry.summary.urgency(), entry.pane.as_ref()?)));
    let most_urgent = || waiting.clone().next().map(|(_, pane)| pane.server.clone());
    let Some(server) = Server::of_caller().or_else(most_urgent) else { return Ok(false) };
    let on_server = waiting.clone().filter(|(_, pane)| pane.server == server);
    let mut round: Vec<Stop> =
        on_server.map(|(urgency, pane)| (urgency, pane.id.clone())).collect();
    round.sort();
    let Some(first) = round.first() else { return Ok(false) };

    let current = Client::impatient(&server).show("#{pane_id}")?;
    let path = runtime.file(server.id(), "next");
    let last =
        std::fs::read(&path).ok().and_then(|json| serde_json::from_slice::<Stop>(&json).ok());
    let last = last.filter(|(_, id)| *id == current);
    let mut others = round.iter().filter(|(_, id)| *id != current);
    let after_last = others.clone().find(|&stop| Some(stop) > last.as_ref());
    let stop = after_last.or_else(|| others.next()).unwrap_or(first);
    let _ = std::fs::write(path, serde_json::to_vec(stop)?);
    go_to(&Pane { server, id: stop.1.clone() })?;
    Ok(true)
}
