//! Notifies of a change in an agent's state. It writes to the clients' terminals itself, since
//! tmux passes nothing on from a hidden pane.

use std::collections::BTreeMap;

use super::aggregate::Aggregate;
use super::snapshot::{ClientRow, Snapshot};
use crate::channel::{Entry, Runtime};
use crate::os::notify;
use crate::pty;
use crate::state::{Notifier, Time, Visibility};
use crate::supervisor::{Notice, protocol_of};

pub fn send_due(
    runtime: &Runtime,
    notifiers: &mut BTreeMap<String, Notifier>,
    entries: &[Entry],
    aggregate: &Aggregate,
    snapshot: &Snapshot,
    now: Time,
) {
    let is_leader = |window: &str, entry: &Entry| {
        aggregate.leaders.get(window).is_some_and(|leader| std::ptr::eq(leader.1, entry))
    };
    let mut before = std::mem::take(notifiers);
    for entry in entries {
        let Some(pane) = entry.pane.as_ref().and_then(|pane| snapshot.pane(&pane.id)) else {
            continue;
        };
        let (state, window) = (entry.summary.state, pane.window.as_str());
        let key = if entry.notifies_by_window { window } else { &pane.id };
        if entry.suspended
            || notifiers.contains_key(key)
            || entry.notifies_by_window && !is_leader(window, entry)
        {
            continue;
        }
        let notifier =
            notifiers.entry(key.to_owned()).or_insert(before.remove(key).unwrap_or_default());
        if !entry.notifies_by_window {
            notifier.note_start(entry.summary.since);
        }
        if !notifier.has_news(state) {
            continue;
        }
        let settings = &runtime.settings_of(entry).notifications;
        let wanted =
            settings.wanted_for(state) && snapshot.visibility(&pane.id) != Visibility::Watched;
        if !notifier.is_due(state, wanted, now) {
            continue;
        }
        let notice = Notice::of(&entry.summary, &entry.place, settings);
        for client in audience(snapshot, window) {
            let sequence = notice.sequence(settings.protocol, protocol_of(&client.terminal));
            if let Ok(terminal) = pty::open_terminal(&client.tty) {
                let _ = rustix::io::write(terminal, sequence.as_bytes());
            }
        }
        notify::run_command(&notice, &entry.handle(), settings);
    }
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
