//! Keeps the agent of a tmux pane that has no wrapper, between one command and the next.

use std::io;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::entry::Version;
use super::{Entry, Pane, Runtime, Seat};
use crate::config::Config;
use crate::harness::{Meaning, read_hook};
use crate::os::process::ProcessId;
use crate::state::{State, Time};
use crate::supervisor::{Agent, Command, Message};
use crate::title::Place;

/// What a wrapper would keep in memory, for a pane that has none.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Stored {
    pub version: Version,
    pub agent: Agent,
    /// The harness whose hooks set the state.
    pub harness: Option<ProcessId>,
    /// The state is not to stay on show, and is here only to be notified of.
    pub fleeting: bool,
    /// The pane has been another's than the user's current one, while a client was attached.
    pub has_been_away: bool,
    /// The pid of the pane's own process at the last refresh, which a respawn changes.
    pub pane_process: Option<String>,
}

/// Applies a message to the pane's stored agent. Returns whether tmux has to be refreshed.
pub fn update_pane(
    runtime: &Runtime,
    pane: Pane,
    message: &Message,
    harness: Option<ProcessId>,
    (config, place): (&Config, Place),
) -> io::Result<bool> {
    let _lock = runtime.lock();
    let (settings, now) = (&config.settings, crate::os::clock::now());
    // What a sandbox has left under the server's bare pid is newer, and moves to the full name.
    let bare = runtime.entry(&pane.by_bare_pid().key()).filter(|bare| bare.key() != pane.key());
    let old = bare.clone().or_else(|| runtime.entry(&pane.key()));
    let mut old = old.filter(|old| !old.has_exited()).unwrap_or_default();
    let fresh = || Box::new(Stored { agent: Agent::waiting(now), ..Stored::default() });
    let mut stored = old.stored.take().unwrap_or_else(fresh);
    stored.pane_process = None;
    stored.forget_dead_harness();
    stored.agent.settle(&settings.title, now);
    let catalog = crate::config::catalog();
    if !stored.agent.receive(message, settings, catalog, now) {
        return Ok(false);
    }
    if let Command::Hook(hook) = &message.command {
        stored.harness = harness;
        let reading = catalog
            .named(&hook.harness)
            .map(|definition| read_hook(definition, catalog, &hook.event, &hook.payload, false));
        if reading.is_some_and(|reading| reading.meaning == Meaning::SessionEnd) {
            stored.agent.forget_harness();
        }
    }
    stored.agent.settle(&settings.title, now);
    let is_blank = stored.agent.is_blank();
    let mut entry = Entry {
        pane: Some(pane),
        look: settings.title.clone(),
        notifies_by_window: settings.notifications.by_window,
        place,
        stored: Some(stored),
        ..old.clone()
    };
    entry.summarise();
    if is_blank {
        entry.ended_at = Some(now);
        runtime.publish_end(&entry)?;
        runtime.withdraw(&entry);
    } else {
        runtime.keep_seat(&entry, &Seat { config_file: config.users_file(), ..Seat::default() });
        runtime.publish(&entry)?;
    }
    if let Some(bare) = &bare {
        runtime.withdraw(bare);
    }
    // A repeated signal changes nothing here, but is how a user asks for a refresh.
    let by_hand = !matches!(message.command, Command::Hook(_));
    Ok(is_blank || by_hand || !entry.looks_like(&old))
}

impl Entry {
    /// Lets time pass for an agent with no wrapper. Returns whether anything is left of it.
    pub fn advance(&mut self, now: Time) -> bool {
        let Some(stored) = &mut self.stored else { return true };
        stored.forget_dead_harness();
        stored.agent.settle(&self.look, now);
        let has_faded = self.ended_at.is_some() && stored.agent.summary().state == State::Idle;
        let is_left = !has_faded && !stored.agent.is_blank();
        self.summarise();
        is_left && !self.is_left_behind()
    }

    fn summarise(&mut self) {
        if let Some(stored) = self.stored.take() {
            self.show(stored.agent.summary(), stored.agent.log(), stored.agent.grounds());
            self.summary.clean();
            self.stored = Some(stored);
        }
    }
}

impl Stored {
    /// `None` too if it holds a time so late that sums with it could overflow.
    pub(super) fn parse(json: &[u8]) -> Option<Self> {
        fn is_in_range(value: &Value) -> bool {
            match value {
                Value::Array(items) => items.iter().all(is_in_range),
                Value::Object(fields) => {
                    value["secs"].as_u64() < Some(u32::MAX.into())
                        && fields.values().all(is_in_range)
                }
                _ => true,
            }
        }
        serde_json::from_value(serde_json::from_slice(json).ok().filter(is_in_range)?).ok()
    }

    fn forget_dead_harness(&mut self) {
        if self.harness.take_if(|harness| harness.has_ended()).is_some() {
            self.agent.forget_harness();
        }
    }
}
