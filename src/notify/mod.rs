//! Sends a notification by all ways but a terminal's own sequence, and chooses among the ways.

pub mod desktop;

use std::process::{Child, Command};

use crate::channel::Entry;
use crate::os;
use crate::settings::{NoticeProtocol, Notifications};
use crate::supervisor::Notice;

pub const AGENT_VARIABLE: &str = "RAY_WRAP_AGENT";

/// What `auto` stands for. `names` is whatever names the terminal, such as `TERM`, and `has` says
/// whether a variable is set where it runs.
pub fn protocol_of(names: &str, has: impl Fn(&str) -> bool) -> NoticeProtocol {
    const KNOWN: [(&str, NoticeProtocol); 6] = [
        ("kitty", NoticeProtocol::Osc99),
        ("foot", NoticeProtocol::Osc99),
        ("ghostty", NoticeProtocol::Osc9),
        ("wezterm", NoticeProtocol::Osc9),
        ("iterm", NoticeProtocol::Osc9),
        ("konsole", NoticeProtocol::Osc777),
    ];
    let names = names.to_lowercase();
    // Over ssh, this machine's desktop is not the one that the user is at.
    let has_desktop =
        !has("SSH_CONNECTION") && (os::is_like_macos() || has("DISPLAY") || has("WAYLAND_DISPLAY"));
    let otherwise = if has_desktop { NoticeProtocol::Desktop } else { NoticeProtocol::Bell };
    KNOWN.into_iter().find(|(name, _)| names.contains(name)).map_or(otherwise, |known| known.1)
}

/// Starts the user's command and, if `bell_ttys` is given, the desktop's notifier, which rings the
/// bell in those terminals if it fails. Neither is waited for.
pub fn start(
    notice: &Notice,
    entry: &Entry,
    settings: &Notifications,
    bell_ttys: Option<Vec<String>>,
) -> Vec<Child> {
    let command = settings.command.as_ref().and_then(|command| command.split_first());
    let own = command.and_then(|(program, arguments)| {
        let mut command = Command::new(program);
        tell(command.args(arguments), notice, entry);
        os::spawn_detached(&mut command).ok()
    });
    own.into_iter()
        .chain(bell_ttys.and_then(|ttys| desktop::request(notice, entry, ttys)))
        .collect()
}

/// No shell is involved, and the texts travel in variables, so they stay text.
pub fn tell(command: &mut Command, notice: &Notice, entry: &Entry) {
    command.env("RAY_WRAP_STATE", notice.state.name()).env("RAY_WRAP_NAME", &notice.name);
    command.env("RAY_WRAP_MESSAGE", &notice.message).env(AGENT_VARIABLE, entry.handle());
    match notice.is_reminder {
        true => command.env("RAY_WRAP_REMINDER", "1"),
        false => command.env_remove("RAY_WRAP_REMINDER"),
    };
}
