//! Where a process sits, as far as its variables and its ancestors tell.

use std::collections::{BTreeMap, BTreeSet};
use std::process::Command;

use serde::{Deserialize, Serialize};

use super::{Kind, Terminal, table};
use crate::channel::{Entry, Pane, Runtime, Seat, Server};
use crate::os::process::{Process, ProcessId};
use crate::settings::NoticeProtocol;
use crate::{os, pty};

/// The variables whose values name a terminal.
const NAMING: [&str; 3] = ["TERM", "TERM_PROGRAM", "LC_TERMINAL"];
/// The variables that lead to the user's desktop, or tell that it is elsewhere.
const DESKTOP: [&str; 5] =
    ["DISPLAY", "XAUTHORITY", "WAYLAND_DISPLAY", "DBUS_SESSION_BUS_ADDRESS", "SSH_CONNECTION"];

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Location {
    pub variables: BTreeMap<String, String>,
    pub tty: Option<String>,
    pub pane: Option<Pane>,
    /// The ancestors' pids and programs, nearest first. Variables are inherited, so only the
    /// ancestors tell which of two terminals is the real one.
    ancestors: Vec<(i32, String)>,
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

    pub fn own() -> Self {
        Self::new(std::process::id() as i32, Self::own_variables(), pty::terminal_name())
    }

    pub fn of_process(pid: i32, tty: Option<String>) -> Self {
        let all = Process::of(pid).map(|process| process.variables()).unwrap_or_default();
        let names = variable_names();
        let is_wanted =
            |(name, value): &(String, String)| names.contains(name.as_str()) && !value.is_empty();
        Self::new(pid, all.into_iter().filter(is_wanted).collect(), tty)
    }

    fn new(pid: i32, variables: BTreeMap<String, String>, tty: Option<String>) -> Self {
        let ancestors: Vec<(i32, String)> =
            Process::lineage_of(pid).skip(1).map(|it| (it.id.pid, it.name())).collect();
        let pane = || {
            let server = Server::named(variables.get("TMUX")?)?;
            let is_above = ancestors.iter().any(|&(pid, _)| pid == server.pid);
            is_above.then_some(Pane { server, id: variables.get("TMUX_PANE")?.clone() })
        };
        Self { pane: pane(), variables, tty, ancestors }
    }

    /// This process's variables that tell which terminal, tab or pane it is in.
    pub fn own_variables() -> BTreeMap<String, String> {
        let pair = |name: &str| Some((name.to_owned(), os::variable(name)?));
        variable_names().into_iter().filter_map(pair).collect()
    }

    pub fn get(&self, variable: &str) -> Option<&str> {
        self.variables.get(variable).map(String::as_str)
    }

    /// Another tab or pane of the same terminal, by the variable that tells them apart.
    pub fn with(&self, variable: &str, value: &str) -> Self {
        let mut location = Self { tty: None, pane: None, ..self.clone() };
        location.variables.insert(variable.to_owned(), value.to_owned());
        location
    }

    /// A tmux pane, which needs no variable to be found.
    pub fn in_pane(pane: Pane) -> Self {
        Self { pane: Some(pane), ..Self::default() }
    }

    /// Whether both are the same tab or pane of their innermost terminal.
    pub fn is_same(&self, other: &Self) -> bool {
        match (&self.pane, &other.pane, self.tabbed_terminal()) {
            (None, None, Some(row)) => {
                let mut names = row.marks.iter().chain(row.variables);
                let is_elsewhere =
                    self.tty.is_some() && other.tty.is_some() && self.tty != other.tty;
                !is_elsewhere && names.all(|name| self.get(name) == other.get(name))
            }
            (own, others, _) => own.is_some() && own == others,
        }
    }

    /// Every terminal whose marks it has. Of these, it may only have inherited some.
    pub fn marked(&self) -> impl Iterator<Item = &'static Terminal> {
        let has = |mark: &&str| match mark.split_once('=') {
            Some((name, value)) => self.get(name) == Some(value),
            None => self.get(mark).is_some(),
        };
        table::rows().filter(move |row| match row.marks {
            [] => self.pane.is_some(),
            marks => marks.iter().any(has),
        })
    }

    /// The innermost terminal.
    pub fn terminal(&self) -> Option<&'static Terminal> {
        self.marked().min_by_key(|row| self.distance(row))
    }

    /// The innermost terminal that has tabs or panes to go to, which an editor has not.
    pub fn tabbed_terminal(&self) -> Option<&'static Terminal> {
        self.marked().filter(|row| row.kind != Kind::Editor).min_by_key(|row| self.distance(row))
    }

    /// The pid of the terminal's own process, if that is an ancestor.
    pub fn process_of(&self, terminal: &Terminal) -> Option<i32> {
        self.ancestors.get(self.distance(terminal)).map(|&(pid, _)| pid)
    }

    fn distance(&self, terminal: &Terminal) -> usize {
        let is_it =
            |(_, own): &(i32, String)| terminal.processes.iter().any(|name| own.starts_with(name));
        self.ancestors.iter().position(is_it).unwrap_or(usize::MAX)
    }

    /// What the protocol `auto` stands for here.
    pub fn protocol(&self) -> NoticeProtocol {
        let mut names = NAMING.map(|name| self.get(name).unwrap_or_default()).join(" ");
        names += self.get("KONSOLE_VERSION").map_or("", |_| " konsole");
        names.make_ascii_lowercase();
        let of_row = |row: &Terminal| row.notifications.filter(|(word, _)| names.contains(word));
        // The names may be inherited from the terminal that has started an editor. They count
        // only if no terminal is known to be nearer.
        let is_sure = |row: &&Terminal| {
            self.process_of(row).is_some() || matches!(row.go, super::Way::Impossible)
        };
        let named = match self.terminal().filter(|row| row.kind != Kind::Emulator || is_sure(row)) {
            Some(row) => of_row(row),
            None => table::rows().find_map(of_row),
        };
        named.map_or_else(|| self.protocol_without_terminal(), |(_, protocol)| protocol)
    }

    pub fn protocol_without_terminal(&self) -> NoticeProtocol {
        let has = |name| self.get(name).is_some();
        // Over ssh, this machine's desktop is not the one that the user is at.
        let has_desktop = !has("SSH_CONNECTION")
            && (os::is_like_macos() || has("DISPLAY") || has("WAYLAND_DISPLAY"));
        if has_desktop { NoticeProtocol::Desktop } else { NoticeProtocol::Bell }
    }

    /// The path of a terminal's own program. Only WezTerm's AppImage puts itself on `PATH`.
    pub fn program(&self, name: &str) -> String {
        let beside =
            self.get("WEZTERM_EXECUTABLE_DIR").map(|directory| format!("{directory}/{name}"));
        beside
            .filter(|path| name == "wezterm" && std::path::Path::new(path).is_file())
            .unwrap_or_else(|| name.to_owned())
    }

    /// A command that has this location's variables in place of the caller's.
    pub fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        for name in variable_names() {
            command.env_remove(name);
        }
        command.envs(&self.variables);
        command
    }
}

fn variable_names() -> BTreeSet<&'static str> {
    let of_rows = table::rows().flat_map(|row| row.marks.iter().chain(row.variables));
    let names = of_rows.map(|mark| mark.split_once('=').map_or(*mark, |(name, _)| name));
    names.chain(NAMING).chain(DESKTOP).collect()
}
