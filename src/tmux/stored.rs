//! Brings a server's agents up to date with what tmux shows: which panes are left, and which of
//! them the user can see.

use super::snapshot::Snapshot;
use crate::channel::{self, Entry, Runtime};
use crate::state::{State, Time};
use crate::supervisor::{Command, Message};

/// Returns `None` for an agent that is gone.
pub fn advance(runtime: &Runtime, entry: Entry, snapshot: &Snapshot, now: Time) -> Option<Entry> {
    let pane = entry.pane.as_ref()?.id.clone();
    let visibility = snapshot.visibility(&pane);
    let message = Message::from(Command::Visibility { visibility });
    if let Some(wrapper) = entry.wrapper {
        if entry.summary.visibility != visibility {
            let send = |directory| channel::send(&directory, &format!("{wrapper}.fifo"), &message);
            let _ = runtime.open().and_then(send);
        }
        return snapshot.pane(&pane).map(|_| entry);
    }

    // A command may have changed it since it was listed.
    let _lock = runtime.lock();
    let mut entry = runtime.entry(&entry.key())?;
    let (before, has_exited) = (entry.clone(), entry.has_exited());
    let stored = entry.stored.as_mut()?;
    let is_current = snapshot.is_current(&pane);
    let was_current = std::mem::replace(&mut stored.was_current, is_current);
    let seen_error = has_exited
        && entry.summary.state == State::Error
        && (was_current, is_current) == (Some(false), Some(true));
    let has_its_pane = snapshot.pane(&pane).is_some_and(|row| {
        let process = stored.pane_process.get_or_insert_with(|| row.process.clone());
        *process == row.process && (has_exited || !row.dead)
    });
    let fleeting = stored.fleeting;
    stored.agent.set_visibility(visibility);
    let is_left = entry.advance(now) && has_its_pane && !seen_error;
    if !is_left || fleeting {
        runtime.withdraw(&entry);
        return is_left.then_some(entry);
    }
    if before != entry {
        let _ = runtime.publish(&entry);
    }
    Some(entry)
}

/// When an agent with no wrapper to keep its time changes by itself.
pub fn deadline(entry: &Entry) -> Option<Time> {
    let stored = entry.stored.as_ref()?;
    if stored.fleeting { Some(Time::ZERO) } else { stored.agent.deadline(&entry.look) }
}
