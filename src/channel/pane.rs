//! Keeps the agent of a tmux pane that has no wrapper, between one command and the next.

use std::io;

use super::{Change, Entry, Pane, Runtime, Stored};
use crate::harness::{Meaning, read_hook};
use crate::os::process::ProcessId;
use crate::settings::Settings;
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
    let _lock = runtime.lock();
    let now = crate::os::clock::now();
    // What is there from format 1 or from a sandbox is newer, and moves to the full name.
    let bare = runtime.entry(&pane.by_bare_pid().key()).filter(|bare| bare.key() != pane.key());
    let mut entry = bare.clone().or_else(|| runtime.entry(&pane.key())).unwrap_or_default();
    let before = (entry.summary.clone(), entry.settings.clone(), entry.place.clone());
    let mut stored = entry.stored.take().filter(|stored| !stored.exited).unwrap_or_else(|| {
        let waiting = Identity { interactive: true, ..Identity::default() };
        Box::new(Stored { agent: Agent::new(&waiting, false, now), ..Stored::default() })
    });
    stored.pane_process = None;
    stored.forget_dead_harness();
    stored.agent.settle(&settings, now);
    let catalog = crate::config::catalog();
    if !stored.agent.receive(message, &settings, catalog, now) {
        return Ok(false);
    }
    if let Command::Hook(hook) = &message.command {
        stored.harness = harness;
        let reading = catalog
            .named(&hook.harness)
            .map(|definition| read_hook(definition, &hook.event, &hook.payload, false));
        if reading.is_some_and(|reading| reading.meaning == Meaning::SessionEnd) {
            stored.agent.forget_harness();
        }
    }
    stored.agent.settle(&settings, now);

    let blank = stored.agent.is_blank();
    entry = Entry {
        pane: Some(pane),
        settings: settings.published(),
        place,
        stored: Some(stored),
        ..Entry::default()
    };
    entry.summarise();
    if blank {
        runtime.announce(&Change::of(&entry));
        runtime.withdraw(&entry);
    } else {
        runtime.publish(&entry)?;
    }
    if let Some(bare) = &bare {
        runtime.withdraw(bare);
    }
    // A repeated signal changes nothing here, but is how a user asks for a refresh.
    let by_hand = !matches!(message.command, Command::Hook(_));
    Ok(blank || by_hand || before != (entry.summary, entry.settings, entry.place))
}

impl Stored {
    pub fn forget_dead_harness(&mut self) {
        if self.harness.take_if(|harness| harness.has_ended()).is_some() {
            self.agent.forget_harness();
        }
    }
}
