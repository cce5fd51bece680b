//! Notifies of a change in an agent's state. It writes to the clients' terminals itself, since
//! tmux passes nothing on from a hidden pane.

use std::collections::HashSet;

use super::aggregate::Aggregate;
use super::snapshot::{ClientRow, Snapshot};
use crate::channel::{Entry, Runtime};
use crate::settings::Notifications;
use crate::state::{Time, Visibility};
use crate::supervisor::{Notice, Notifiers};
use crate::terminals::Location;
use crate::{notify, pty};

pub fn send_due(
    runtime: &Runtime,
    notifiers: &mut Notifiers,
    entries: &[Entry],
    aggregate: &Aggregate,
    snapshot: &Snapshot,
    now: Time,
) {
    let is_leader = |window: &str, entry: &Entry| {
        aggregate.leaders.get(window).is_some_and(|leader| std::ptr::eq(leader.1, entry))
    };
    let mut keys = HashSet::new();
    for entry in entries {
        let Some(pane) = entry.pane.as_ref().and_then(|pane| snapshot.pane(&pane.id)) else {
            continue;
        };
        let by_window = entry.notifies_by_window && entry.window.is_none();
        if by_window && !is_leader(&pane.window, entry) && !entry.suspended {
            continue;
        }
        let key = if by_window { pane.window.clone() } else { entry.row_key() };
        let notifier = notifiers.of(&key);
        keys.insert(key);
        // A stopped program keeps its notifier, or `fg` would tell of its old state again.
        if entry.suspended {
            notifier.pause();
            continue;
        }
        let mut summary = entry.summary.clone();
        if by_window {
            notifier.ignore_start(&summary);
        }
        if entry.window.is_none() {
            summary.visibility = snapshot.visibility(&pane.id);
        }
        // Nothing is left of it to wait with, and its user has just typed there or wants no trace.
        if entry.stored.as_ref().is_some_and(|stored| stored.fleeting)
            && summary.visibility == Visibility::Focused
        {
            notifier.pass_over(&summary);
        }
        if !notifier.has_news(&summary) {
            continue;
        }
        let settings = runtime.settings_of(entry).notifications;
        if let Some(occasion) = notifier.due(&summary, &settings, now) {
            let notice = Notice::of(&summary, &entry.place, &settings, occasion);
            send(&notice, entry, &settings, &audience(snapshot, &pane.window));
        }
    }
    notifiers.retain(|key| keys.contains(key));
}

fn send(notice: &Notice, entry: &Entry, settings: &Notifications, clients: &[&ClientRow]) {
    let locate = |client: &&ClientRow| {
        let pid = client.pid.parse().unwrap_or_default();
        let mut location = Location::of_process(pid, Some(client.tty.clone()));
        // tmux has asked the terminal for its name, which a variable may not tell.
        location.variables.insert("TERM".to_owned(), client.terminal.clone());
        location
    };
    let (notice, locations) = (notify::identified(notice, entry), clients.iter().map(locate));
    let locations: Vec<Location> = locations.collect();
    for (client, location) in clients.iter().zip(&locations) {
        pty::write_to(&client.tty, &notify::sequence(&notice, location, settings));
    }
    notify::start(&notice, entry, settings, &locations);
}

/// The clients of the window's sessions or, if it has none, those of the others.
fn audience<'a>(snapshot: &'a Snapshot, window: &str) -> Vec<&'a ClientRow> {
    let has_window = |client: &&ClientRow| {
        snapshot.panes.iter().any(|pane| pane.window == window && pane.session == client.session)
    };
    let terminals = snapshot.clients.iter().filter(|client| !client.control_mode);
    let (near, far): (Vec<_>, Vec<_>) = terminals.partition(has_window);
    if near.is_empty() { far } else { near }
}
