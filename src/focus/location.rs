//! Where a process sits, as far as its variables and its ancestors tell.

use std::collections::BTreeMap;
use std::process::Command;

use crate::channel::{Entry, Pane, Runtime, Seat, Server};
use crate::os::process::{Process, ProcessId};

pub const VARIABLES: [&str; 30] = [
    "TERM_PROGRAM",
    "TERM_SESSION_ID",
    "LC_TERMINAL",
    "WINDOWID",
    "DISPLAY",
    "XAUTHORITY",
    "WAYLAND_DISPLAY",
    "DBUS_SESSION_BUS_ADDRESS",
    "KITTY_WINDOW_ID",
    "KITTY_LISTEN_ON",
    "KITTY_PID",
    "KONSOLE_DBUS_SERVICE",
    "KONSOLE_DBUS_WINDOW",
    "KONSOLE_DBUS_SESSION",
    "GNOME_TERMINAL_SERVICE",
    "GNOME_TERMINAL_SCREEN",
    "WEZTERM_PANE",
    "WEZTERM_EXECUTABLE_DIR",
    "WEZTERM_UNIX_SOCKET",
    "ITERM_SESSION_ID",
    "GHOSTTY_SURFACE_ID",
    "ALACRITTY_WINDOW_ID",
    "STY",
    "WINDOW",
    "SCREENDIR",
    "ZELLIJ_SESSION_NAME",
    "ZELLIJ_PANE_ID",
    "ZELLIJ_SOCKET_DIR",
    "TMUX",
    "TMUX_PANE",
];

#[derive(Default)]
pub struct Location {
    pub variables: BTreeMap<String, String>,
    pub tty: Option<String>,
    pub pane: Option<Pane>,
    /// Their programs' names, nearest first. Variables are inherited, so only these tell which
    /// of two terminals is the real one.
    pub ancestors: Vec<String>,
}

impl Location {
    /// The variables go into helpers' environments, so they come from the seat and not the entry.
    pub fn of(entry: &Entry) -> Self {
        let pane = entry.pane.clone();
        let Some(Seat { tty, variables, .. }) =
            Runtime::existing().and_then(|runtime| runtime.seat(entry))
        else {
            return Self { pane, ..Self::default() };
        };
        let wrapper = entry.shown_by.as_deref().and_then(ProcessId::parse).or(entry.wrapper);
        let process = wrapper.and_then(ProcessId::process);
        let found =
            process.map(|process| Self::of_process(process.id.pid, None)).unwrap_or_default();
        Self { variables, tty, pane: pane.or(found.pane), ancestors: found.ancestors }
    }

    pub fn of_process(pid: i32, tty: Option<String>) -> Self {
        let all = Process::of(pid).map(|process| process.variables()).unwrap_or_default();
        let variables: BTreeMap<String, String> = all
            .into_iter()
            .filter(|(name, value)| VARIABLES.contains(&name.as_str()) && !value.is_empty())
            .collect();
        let pane = || {
            let server = Server::named(variables.get("TMUX")?)?;
            let is_above = Process::lineage_of(pid).any(|process| process.id.pid == server.pid);
            is_above.then_some(Pane { server, id: variables.get("TMUX_PANE")?.clone() })
        };
        let ancestors = Process::lineage_of(pid).skip(1).map(|process| process.name()).collect();
        Self { pane: pane(), variables, tty, ancestors }
    }

    pub fn get(&self, variable: &str) -> Option<&str> {
        self.variables.get(variable).map(String::as_str)
    }

    /// How far up the nearest ancestor is whose name begins like one of these.
    pub fn distance(&self, names: &[&str]) -> Option<usize> {
        self.ancestors.iter().position(|own| names.iter().any(|name| own.starts_with(name)))
    }

    /// Where to find a terminal's own program. Only WezTerm's AppImage puts itself on `PATH`.
    pub fn program(&self, name: &str) -> String {
        let beside =
            self.get("WEZTERM_EXECUTABLE_DIR").map(|directory| format!("{directory}/{name}"));
        beside
            .filter(|path| name == "wezterm" && std::path::Path::new(path).is_file())
            .unwrap_or_else(|| name.to_owned())
    }

    /// With this location's variables in place of the caller's.
    pub fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        for name in VARIABLES {
            command.env_remove(name);
        }
        command.envs(&self.variables);
        command
    }
}
