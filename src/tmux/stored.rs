//! Brings a server's agents up to date with what tmux shows: which panes are left, and which of
//! them the user can see.

use rustix::fs::OFlags;
use serde::{Deserialize, Serialize};

use super::snapshot::Snapshot;
use crate::channel::{self, Entry, Pane, Runtime};
use crate::harness::Catalog;
use crate::os::log::OrLog;
use crate::settings::Settings;
use crate::state::{State, Time};
use crate::supervisor::{Command, Message};

pub const AWAIT_KEY: &str = "await-key";

#[derive(Serialize, Deserialize)]
pub struct KeyWait {
    pane: Pane,
    tty: String,
}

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
    stored.has_been_away |= is_current == Some(false);
    let is_visited = stored.has_been_away && is_current == Some(true);
    let has_its_pane = snapshot.pane(&pane).is_some_and(|row| {
        let process = stored.pane_process.get_or_insert_with(|| row.process.clone());
        *process == row.process && (has_exited || !row.dead)
    });
    let fleeting = stored.fleeting;
    stored.agent.presence.show_in_tmux(visibility, now);
    let is_left = entry.advance(now) && has_its_pane;
    // A `done` expires by itself, and an exited program's error would never.
    let is_left = is_left
        && !(has_exited
            && is_visited
            && entry.summary.state == State::Error
            && !entry.summary.unseen);
    if !is_left || fleeting {
        runtime.withdraw(&entry);
        return is_left.then_some(entry);
    }
    if before != entry {
        runtime.publish(&entry).or_log("store a pane's state");
    }
    Some(entry)
}

/// tmux has no hook for a key. So where an agent with no wrapper has a result in the user's own
/// pane, a helper waits for one. Returns the results for which there is such a helper.
pub fn await_keys(
    entries: &[Entry],
    snapshot: &Snapshot,
    awaited: &[(String, Time)],
) -> Vec<(String, Time)> {
    let await_key = |entry: &Entry| {
        let pane = entry.pane.as_ref().filter(|_| entry.wrapper.is_none())?;
        let (result, summary) = ((entry.key(), entry.summary.since), &entry.summary);
        let has_result = !matches!(summary.state, State::Idle | State::Working)
            && if entry.has_exited() { entry.quiet.is_some() } else { summary.unseen };
        if !awaited.contains(&result) {
            snapshot.is_current(&pane.id).filter(|&is_current| is_current && has_result)?;
            crate::os::spawn_own(
                AWAIT_KEY,
                &KeyWait { pane: pane.clone(), tty: snapshot.pane(&pane.id)?.tty.clone() },
            )?;
        }
        Some(result)
    };
    entries.iter().filter_map(await_key).collect()
}

/// The helper's part.
pub fn await_key(KeyWait { pane, tty }: KeyWait) -> Option<()> {
    let runtime = Runtime::existing()?;
    // A helper for an earlier result may still be waiting, and serves this one too.
    let (private, name) = (runtime.private().ok()?, format!("{}.key", pane.key()));
    let lock = private.file(&name, OFlags::RDWR | OFlags::CREATE).ok()?;
    lock.try_lock().ok()?;
    let is_typed = crate::os::tty::await_key(tty.as_ref()).is_some();
    private.remove(&name);
    let entry = runtime.entry(&pane.key()).filter(|_| is_typed)?;
    if entry.has_exited() {
        withdraw(&runtime, &entry)
    } else {
        amend(&runtime, &entry, Command::Touch)
    }
    Some(())
}

/// Applies a command that needs no config to an agent with no wrapper, in tmux or not.
pub fn amend(runtime: &Runtime, entry: &Entry, command: Command) {
    let (message, now) = (Message::from(command), crate::os::clock::now());
    runtime.amend(&entry.key(), |entry| match (&mut entry.stored, &message.command) {
        (Some(stored), _) => {
            stored.agent.receive(&message, &Settings::default(), Catalog::built_in(), now);
            entry.advance(now);
        }
        (None, &Command::Mute { on }) => entry.summary.is_muted = on,
        (None, Command::Unread { .. }) => entry.summary.unseen = true,
        (None, _) => {}
    });
    refresh_for(runtime, entry);
}

/// Takes an agent with no wrapper off the list, in tmux or not.
pub fn withdraw(runtime: &Runtime, entry: &Entry) {
    {
        let _lock = runtime.lock();
        runtime.withdraw(entry);
    }
    refresh_for(runtime, entry);
}

pub fn refresh_for(runtime: &Runtime, entry: &Entry) {
    if let Some(pane) = entry.pane.as_ref().filter(|pane| pane.server.is_trusted()) {
        super::request_refresh(runtime, &pane.server);
    }
}

/// When an agent with no wrapper to keep its time changes by itself.
pub fn deadline(entry: &Entry) -> Option<Time> {
    let stored = entry.stored.as_ref()?;
    if stored.fleeting { Some(Time::ZERO) } else { stored.agent.deadline(&entry.look) }
}
