//! Notifies of a change in a window's state. It writes to the clients' terminals itself, since
//! tmux passes nothing on from a hidden pane.

use std::collections::BTreeMap;

use super::aggregate::Aggregate;
use super::snapshot::{ClientRow, Snapshot};
use crate::os::notify;
use crate::pty;
use crate::state::{Notifier, Time, Visibility};
use crate::supervisor::{Notice, protocol_of};

pub fn send_due(
    notifiers: &mut BTreeMap<String, Notifier>,
    aggregate: &Aggregate,
    snapshot: &Snapshot,
    now: Time,
) {
    let mut allowed_from = notifiers.values().map(Notifier::allowed_from).max().unwrap_or_default();
    notifiers.retain(|window, _| aggregate.leaders.contains_key(window.as_str()));
    for (&window, &(pane, entry)) in &aggregate.leaders {
        let (state, settings) = (entry.summary.state, &entry.settings.notifications);
        let wanted =
            settings.wanted_for(state) && snapshot.visibility(&pane.id) != Visibility::Watched;
        // Windows share the rate limit, and wait their turn.
        let notifier = notifiers.entry(window.to_owned()).or_default();
        notifier.allow_from(allowed_from);
        if !notifier.is_due(state, wanted, now) {
            continue;
        }
        allowed_from = notifier.allowed_from();
        let notice = Notice::of(&entry.summary, &entry.place, settings);
        for client in audience(snapshot, window) {
            let sequence = notice.sequence(settings.protocol, protocol_of(&client.terminal));
            if let Ok(terminal) = pty::open_terminal(&client.tty) {
                let _ = rustix::io::write(terminal, sequence.as_bytes());
            }
        }
        notify::run_command(&notice, &pane.id, settings);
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
