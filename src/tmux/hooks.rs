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
const AFTER_SET: &str = "after-set-option";
/// A hidden variable of the server, set while a refresh is on its way, so that a burst of events
/// starts one process and not hundreds.
const PENDING: &str = "RAY_WRAP_PENDING";
/// Another, with the commands that give everything back once ray-wrap has been removed.
pub const UNDO: &str = "RAY_WRAP_UNDO";
/// Set on a session whose `set-titles` the user has set since we took it over.
pub const USER_SET_TITLES: &str = "@ray-wrap-user-set-titles";

fn all() -> impl Iterator<Item = &'static str> {
    EVENTS.into_iter().chain([AFTER_SET])
}

pub fn presence_format() -> String {
    all().map(|event| format!("#{{?{event}[{INDEX}],1,0}}")).collect()
}

/// Goes ahead of a snapshot: any event after it needs a new refresh.
pub fn rearm() -> Words {
    words(["set-environment", "-ghu", PENDING])
}

/// Sourcing a `tmux.conf` can drop some. `-q` passes over those that an older tmux lacks.
pub fn add_missing(presence: &str, shell_command: &str) -> Vec<Words> {
    let start = format!(
        "set-environment -gh {PENDING} 1 ; run-shell -b {}",
        quoted(&literal(shell_command))
    );
    let refresh = format!("if-shell -F '#{{{PENDING}}}' '' {}", quoted(&start));
    // Our own calls have `-F`. Nothing else shows that the user has turned on what we had turned on
    // already.
    let is_of_titles = "#{&&:#{==:#{hook_argument_0},set-titles},#{&&:#{@ray-wrap-users-options},#{==:#{hook_flag_g}#{hook_flag_F},}}}";
    let note = format!("if-shell -F '{is_of_titles}' 'set-option -q {USER_SET_TITLES} 1'");
    let missing = all().zip(presence.chars()).filter(|&(_, present)| present == '0');
    let add = |event| {
        words([
            "set-option",
            "-gq",
            &format!("{event}[{INDEX}]"),
            if event == AFTER_SET { &note } else { &refresh },
        ])
    };
    missing.map(|(event, _)| add(event)).collect()
}

pub fn remove() -> Vec<Words> {
    all()
        .map(|event| words(["set-option", "-gqu", &format!("{event}[{INDEX}]")]))
        .chain([rearm(), words(["set-environment", "-ghu", UNDO])])
        .collect()
}

/// One word in tmux's own syntax.
pub fn quoted(word: &str) -> String {
    format!("'{}'", word.replace('\'', r"'\''"))
}
