//! The global hooks that start a refresh, there for as long as the server has an agent.
//!
//! A hook on a session would hide the user's global one; at an index of our own they run beside
//! theirs.

use super::client::{Words, literal, words};

const INDEX: u32 = 7501;
const EVENTS: [&str; 16] = [
    "session-window-changed",
    "session-renamed",
    "session-closed",
    "window-pane-changed",
    "window-renamed",
    "window-linked",
    "window-unlinked",
    "window-layout-changed",
    "pane-exited",
    "pane-died",
    "after-kill-pane",
    "client-attached",
    "client-detached",
    "client-session-changed",
    "client-focus-in",
    "client-focus-out",
];

pub fn presence_format() -> String {
    EVENTS.map(|event| format!("#{{?{event}[{INDEX}],1,0}}")).concat()
}

/// Sourcing a `tmux.conf` can drop some. `-q` passes over those that an older tmux lacks.
pub fn add_missing(presence: &str, shell_command: &str) -> Vec<Words> {
    let quoted = literal(shell_command).replace('\'', r"'\''");
    let action = format!("run-shell -b '{quoted}'");
    let missing = EVENTS.into_iter().zip(presence.chars()).filter(|&(_, present)| present == '0');
    missing
        .map(|(event, _)| words(["set-option", "-gq", &format!("{event}[{INDEX}]"), &action]))
        .collect()
}

pub fn remove(presence: &str) -> Vec<Words> {
    let events = EVENTS.into_iter().filter(|_| presence.contains('1'));
    events.map(|event| words(["set-option", "-gqu", &format!("{event}[{INDEX}]")])).collect()
}
