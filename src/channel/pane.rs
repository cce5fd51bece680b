//! Keeps the agent of a tmux pane that has no wrapper, between one command and the next.

use std::io;

use super::{Entry, Pane, Runtime, Stored};
use crate::pty::process::ProcessId;
use crate::settings::Settings;
use crate::state::Time;
use crate::supervisor::{Agent, Command, Identity, Message};
use crate::title::Place;

/// Applies a message to the pane's stored agent. Returns whether tmux has to be refreshed.
pub fn update_pane(
    runtime: &Runtime,
    pane: Pane,
    message: &Message,
    harness: Option<ProcessId>,
    (settings, place): (Settings, Place),
) -> io::Result<bool> {
    let _lock = runtime.lock()?;
    let now = crate::clock::now();
    let mut entry = runtime.entry(&pane.key()).unwrap_or_default();
    let before = (entry.summary.clone(), entry.settings, entry.place);
    let mut stored = entry.stored.take().filter(|stored| !stored.exited).unwrap_or_else(|| {
        let waiting = Identity { interactive: true, ..Identity::default() };
        Stored { agent: Agent::new(&waiting, now), ..Stored::default() }
    });
    stored.pane_process = None;
    stored.forget_dead_harness(now);
    stored.agent.settle(&settings, now);
    if !stored.agent.receive(message, &settings, now) {
        return Ok(false);
    }
    if let Command::Hook(hook) = &message.command {
        stored.harness = harness;
        if hook.ends_harness() {
            stored.agent.forget_harness(now);
        }
    }
    stored.agent.settle(&settings, now);

    let blank = stored.agent.is_blank();
    entry = Entry { pane: Some(pane), settings, place, stored: Some(stored), ..entry };
    entry.summarise();
    if blank {
        runtime.withdraw(&entry, Some(before.0.state));
    } else {
        runtime.publish(&entry)?;
    }
    // A repeated signal changes nothing here, but is how a user asks for a refresh.
    let by_hand = !matches!(message.command, Command::Hook(_));
    Ok(blank || by_hand || before != (entry.summary, entry.settings, entry.place))
}

impl Stored {
    pub fn forget_dead_harness(&mut self, now: Time) {
        if self.harness.take_if(|harness| !harness.is_running()).is_some() {
            self.agent.forget_harness(now);
        }
    }
}
