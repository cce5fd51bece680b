//! Sends a notification: by the terminal's own sequence, the desktop's notifier, and the user's
//! command.
//!
//! [`sequence`] is what a terminal is to get, and [`start`] begins all the rest. Whatever can hang
//! is an [`Errand`] for a helper process.

pub mod desktop;

use std::process::{Child, Command};

use serde::{Deserialize, Serialize};

use crate::channel::{Entry, Runtime};
use crate::os;
use crate::os::log::OrLog;
use crate::settings::{NoticeProtocol, Notifications};
use crate::supervisor::Notice;
use crate::terminals::{Kind, Location};

pub const AGENT_VARIABLE: &str = "RAY_WRAP_AGENT";
/// The hidden command that runs an errand.
pub const COMMAND: &str = "banner";

#[derive(Serialize, Deserialize)]
pub struct Errand {
    pub notice: Notice,
    /// The key of the agent's entry.
    pub key: String,
    pub protocol: NoticeProtocol,
    /// The terminals that have not been told. With none, only the desktop is.
    pub locations: Vec<Location>,
    /// How long it is until a reminder takes the banner's place.
    pub lifetime: Option<std::time::Duration>,
}

/// The notice with the id that its agent has just now.
pub fn identified(notice: &Notice, entry: &Entry) -> Notice {
    let window = notice.window.or(entry.window);
    let id = Runtime::existing().and_then(|runtime| runtime.id_of(entry, window));
    Notice { id: id.unwrap_or_else(|| notice.name.clone()), ..notice.clone() }
}

/// What to write to the terminal at that location. It is empty if an errand has to tell its user.
pub fn sequence(notice: &Notice, location: &Location, settings: &Notifications) -> String {
    match route(location, settings.protocol) {
        Some(protocol) => notice.sequence(protocol),
        None => String::new(),
    }
}

/// The protocol in which a terminal can be told directly.
fn route(location: &Location, chosen: NoticeProtocol) -> Option<NoticeProtocol> {
    // A multiplexer or an editor drops a notification's sequence, but knows what a bell is.
    let is_enclosed = location.terminal().is_some_and(|terminal| terminal.kind != Kind::Emulator);
    match chosen {
        NoticeProtocol::Bell | NoticeProtocol::None => Some(chosen),
        _ if is_enclosed => None,
        _ => Some(chosen.or(location.protocol())).filter(|&it| it != NoticeProtocol::Desktop),
    }
}

/// With no terminal to tell, the desktop is the only way to the user.
pub fn reaches_desktop_without_terminal(settings: &Notifications) -> bool {
    settings.protocol.or(Location::own().protocol_without_terminal()) == NoticeProtocol::Desktop
}

/// Starts the user's command, and an errand for the locations that got no [`sequence`]. Neither is
/// waited for. Returns the command's process.
pub fn start(
    notice: &Notice,
    entry: &Entry,
    settings: &Notifications,
    locations: &[Location],
) -> Option<Child> {
    let protocol = settings.protocol;
    let is_untold = |location: &&Location| route(location, protocol).is_none();
    let untold: Vec<Location> = locations.iter().filter(is_untold).cloned().collect();
    if !untold.is_empty() || locations.is_empty() && reaches_desktop_without_terminal(settings) {
        let remind = settings.remind_seconds.0;
        let lifetime = (!remind.is_zero() && !notice.is_reminder).then_some(remind);
        let (notice, key) = (notice.clone(), entry.key());
        let errand = Errand { notice, key, protocol, locations: untold, lifetime };
        // A wrapper lives long, and would collect a zombie for each errand.
        if let Some(mut helper) = os::spawn_own(COMMAND, &errand) {
            os::expendable::spawn(move || _ = helper.wait());
        }
    }
    let (program, arguments) = settings.command.as_ref()?.split_first()?;
    let mut command = Command::new(program);
    tell(command.args(arguments), notice, entry);
    os::spawn_detached(&mut command).or_log(&format!("run the notification command {program}"))
}

/// No shell is involved, and the texts travel in variables, so they stay text.
pub fn tell(command: &mut Command, notice: &Notice, entry: &Entry) {
    command.env("RAY_WRAP_STATE", notice.state.name()).env("RAY_WRAP_NAME", &notice.name);
    command.env("RAY_WRAP_MESSAGE", &notice.message).env(AGENT_VARIABLE, entry.handle());
    command.env("RAY_WRAP_ID", &notice.id);
    if notice.is_reminder {
        command.env("RAY_WRAP_REMINDER", "1")
    } else {
        command.env_remove("RAY_WRAP_REMINDER")
    };
}
