//! Takes a command's message to its target. Nothing here waits for long, and a failure is logged.
//! A hook or a `signal` goes on regardless; a user's own command exits 1.

use std::path::Path;

use crate::channel::{self, Entry, Pane, Runtime, Target};
use crate::config::Config;
use crate::os::log::OrLog;
use crate::os::place;
use crate::os::process::ProcessId;
use crate::supervisor::{Command, Message};
use crate::tmux;

/// `harness` is the process that a pane's state should not outlive. Returns whether the message
/// has arrived.
pub fn to(
    target: Target,
    command: Command,
    harness: Option<ProcessId>,
    config_file: Option<&Path>,
) -> bool {
    let message = &Message::from(command);
    match target {
        Target::Wrapper(fifo) => channel::call_wrappers([fifo], message),
        Target::Pane(pane) => {
            to_pane(pane, message, harness, &place::working_directory(), config_file)
        }
        Target::Nowhere => false,
    }
}

/// Takes a message to an agent from a command that is not the agent's own.
pub fn to_agent(entry: &Entry, command: Command, config_file: Option<&Path>) -> bool {
    let message = &Message::from(command);
    match (entry.wrapper, &entry.pane) {
        (Some(wrapper), _) => channel::call_wrappers(
            Runtime::existing().map(|runtime| runtime.fifo(wrapper)),
            message,
        ),
        (None, Some(pane)) if pane.server.is_trusted() => {
            to_pane(pane.clone(), message, None, Path::new(&entry.place.directory), config_file)
        }
        (None, _) => false,
    }
}

fn to_pane(
    pane: Pane,
    message: &Message,
    harness: Option<ProcessId>,
    directory: &Path,
    config_file: Option<&Path>,
) -> bool {
    let Some(runtime) = Runtime::create().or_log("open the runtime directory") else {
        return false;
    };
    let (config, server) = (Config::load(directory, config_file), pane.server.clone());
    let place = place::of(directory, config.settings.project.as_deref());
    let updated = channel::update_pane(&runtime, pane, message, harness, (&config, place));
    let needs_refresh = updated.or_log("store a pane's state");
    if needs_refresh == Some(true) {
        tmux::request_refresh(&runtime, &server);
    }
    needs_refresh.is_some()
}

/// Each wrapper of that harness decides whether `session` is its own.
pub fn to_all(harness: &str, command: Command, session: String) {
    let Some(runtime) = Runtime::existing() else { return };
    let message = Message { command, shared: Some(session) };
    let entries = runtime
        .entries()
        .into_iter()
        .filter(|entry| entry.summary.harness == harness && !entry.has_exited());
    channel::call_wrappers(
        entries.filter_map(|entry| Some(runtime.fifo(entry.wrapper?))),
        &message,
    );
}
