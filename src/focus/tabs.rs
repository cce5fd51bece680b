//! Opens a tab as its user would: the terminal starts its usual shell, and a line is typed at the
//! first prompt. So the profile and direnv apply, the job can be stopped, and the shell stays.

use std::cell::Cell;
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use super::processes::{self, Listed};
use super::ways::{ANSWER_TIMEOUT, Call};
use super::{kitty, prompt, zellij};
use crate::channel::{Pane, Server};
use crate::os::log::OrLog;
use crate::os::process::Process;
use crate::os::{self, clock};
use crate::terminals::{Location, Opening, Terminal, Way};
use crate::tmux::{self, TmuxPlace};

pub const TYPE_LATER: &str = "type-later";
const CANNOT: &str =
    "only tmux, Zellij, kitty, WezTerm, iTerm2, Apple Terminal and Ghostty can be told to open one";
/// How long a prompt is waited for before the next tab is opened, and a helper waits on.
const PATIENCE: Duration = Duration::from_secs(5);
/// Zellij types only where the focus is, which the next tab takes away.
const ZELLIJ_PATIENCE: Duration = Duration::from_secs(20);
/// A start-up file may have asked a question, in a tab that its user has yet to look at.
const HELPERS_PATIENCE: Duration = Duration::from_secs(3600);
const POLL_INTERVAL: Duration = Duration::from_millis(20);
const SLOW_POLL_INTERVAL: Duration = Duration::from_secs(1);

/// A tab to be opened, and the command to run in it.
pub struct Tab<'a> {
    /// The command to type, unquoted.
    pub words: &'a [String],
    pub directory: &'a Path,
    /// Where the tab belongs, if it is opened in tmux.
    pub tmux: Option<&'a TmuxPlace>,
}

/// The lines that are still to be typed in a tab that has been opened.
#[derive(Serialize, Deserialize)]
pub struct Typing {
    /// The location of the caller, which is in the same terminal.
    location: Location,
    tab: String,
    tty: Option<String>,
    lines: Vec<String>,
}

/// Runs a command in a new tab of the caller's terminal, or a new window of its multiplexer.
pub fn open_tab(tab: &Tab) -> Result<()> {
    let mut location = Location::own();
    // A popup and a key binding have a server, but no pane.
    let id = os::variable("TMUX_PANE").unwrap_or_default();
    location.pane = Server::of_caller().map(|server| Pane { server, id });
    let (terminal, opening) = opening_at(&location)?;
    let directory = tab.directory.to_str().context("the directory's name is not UTF-8")?;
    let mut lines = vec![line_of(tab.words.iter().map(String::as_str))?];
    if !opening.takes_directory {
        // The `cd` has a line of its own, since direnv acts at the prompt between the two.
        lines.insert(0, line_of(["cd", directory])?);
    }
    let call = Call { directory, line: &lines[0], ..Call::to(terminal, &location) };
    if matches!(opening.type_line, Way::Needless) {
        return call.ask(opening.open).map(drop);
    }
    let (id, tty) = open(call, opening.open, tab.tmux)?;
    let mut typing = Typing { location, tab: id, tty, lines };
    let patience = if matches!(opening.open, Way::Zellij) { ZELLIJ_PATIENCE } else { PATIENCE };
    if !typing.go_on(patience)? {
        os::spawn_own(TYPE_LATER, &typing).context("cannot start a helper")?;
        os::warn("a new tab's shell is still starting; the command is typed at its first prompt");
    }
    Ok(())
}

/// The helper's part.
pub fn type_later(mut typing: Typing) {
    let typed = typing.go_on(HELPERS_PATIENCE);
    let typed = typed.and_then(|is_typed| is_typed.then_some(()).context("no prompt came"));
    typed.or_log("type in a new tab");
}

fn opening_at(location: &Location) -> Result<(&'static Terminal, Opening)> {
    let terminal = location.tabbed_terminal().context(CANNOT)?;
    Ok((terminal, terminal.opening.context(CANNOT)?))
}

fn line_of<'a>(words: impl IntoIterator<Item = &'a str>) -> Result<String> {
    let line = shlex::try_join(words)?;
    ensure!(!line.contains(char::is_control), "a control character cannot be typed: {line:?}");
    Ok(line)
}

/// Returns what the terminal calls the new tab, and its tty if that can be found.
fn open(call: Call, way: Way, place: Option<&TmuxPlace>) -> Result<(String, Option<String>)> {
    let Call { location, directory, .. } = call;
    if let (Way::Tmux, Some(pane)) = (way, &location.pane) {
        return tmux::open_pane(pane, place, directory).map(|(id, tty)| (id, Some(tty)));
    }
    let parent = location.process_of(call.terminal);
    let before = parent.map(tab_processes).unwrap_or_default();
    let told = match way {
        Way::Kitty => kitty::open_tab(location, directory)
            .map_err(|error| call.failure(way, &error))?
            .map(|id| format!("id:{id}")),
        Way::Zellij => zellij::open_tab(location, directory).map(|()| None)?,
        _ => Some(call.ask(way)?),
    };
    if let Some(tty) = told.as_ref().filter(|told| told.starts_with("/dev/")) {
        return Ok((tty.clone(), Some(tty.clone())));
    }
    let new = parent.and_then(|parent| await_new_process(parent, &before));
    let id = match (told, way, &new) {
        (None, Way::Kitty, Some(new)) => Some(format!("pid:{}", new.pid)),
        (None, Way::Zellij, Some(new)) => {
            let own = Location::of_process(new.pid, None);
            // macOS hides the variables of its own programs.
            let own = own.get(zellij::PANE).map(str::to_owned);
            own.or_else(|| zellij::focused_pane(location).ok())
        }
        (told, ..) => told,
    };
    let id = id.with_context(|| format!("{} has opened no tab", call.terminal.name))?;
    Ok((id, new.and_then(|process| process.tty)))
}

/// The process that each tab of a terminal begins with.
fn tab_processes(terminal: i32) -> Vec<Listed> {
    let own = Process::of(terminal).and_then(|process| process.terminal_path());
    let is_tab = |process: &Listed| {
        let tty = process.tty.as_deref().map(Path::new);
        process.parent == terminal && tty.is_some() && tty != own.as_deref()
    };
    processes::list().into_iter().filter(is_tab).collect()
}

fn await_new_process(terminal: i32, before: &[Listed]) -> Option<Listed> {
    let mut new = None;
    let own_name = Process::of(terminal).map(|process| process.name());
    os::eventually(ANSWER_TIMEOUT, || {
        // A fork has its parent's name and variables until it starts the shell.
        let is_new = |process: &Listed| {
            before.iter().all(|old| old.pid != process.pid)
                && Some(&process.program) != own_name.as_ref()
        };
        new = tab_processes(terminal).into_iter().find(is_new);
        new.is_some()
    });
    new
}

impl Typing {
    /// Types each line at a prompt. Returns false if the time runs out first.
    fn go_on(&mut self, patience: Duration) -> Result<bool> {
        let began = clock::now();
        let mut next_slow_look = began + SLOW_POLL_INTERVAL;
        let was_editing = Cell::new(false);
        let is_newly_editing = |tty: &str| {
            let is_editing = prompt::is_editing(tty);
            !was_editing.replace(is_editing) && is_editing
        };
        while let Some(line) = self.lines.first() {
            let now = clock::now();
            let is_ready = match &self.tty {
                // With no tty to watch, the line has to wait in the tab as type-ahead.
                None => true,
                Some(tty) if next_slow_look <= now || is_newly_editing(tty) => {
                    ensure!(Path::new(tty).exists(), "the new tab has closed");
                    next_slow_look = now + SLOW_POLL_INTERVAL;
                    prompt::is_ready(tty)
                }
                Some(_) => false,
            };
            if is_ready && self.type_line(line)? {
                self.lines.remove(0);
                was_editing.set(false);
            } else if now > began + patience {
                return Ok(false);
            } else {
                let is_late = now > began + ZELLIJ_PATIENCE;
                std::thread::sleep(if is_late { SLOW_POLL_INTERVAL } else { POLL_INTERVAL });
            }
        }
        Ok(true)
    }

    /// Returns false if the terminal cannot type there just now.
    fn type_line(&self, line: &str) -> Result<bool> {
        let (location, tab) = (&self.location, self.tab.as_str());
        let (terminal, Opening { type_line: way, .. }) = opening_at(location)?;
        let call = Call { tab, line, ..Call::to(terminal, location) };
        match (way, &location.pane) {
            (Way::Tmux, Some(pane)) => tmux::type_line(&pane.server, tab, line)?,
            (Way::Zellij, _) => return zellij::type_line(location, tab, line),
            (Way::Kitty, _) => {
                kitty::type_line(location, tab, line).map_err(|error| call.failure(way, &error))?
            }
            _ => _ = call.ask(way)?,
        }
        Ok(true)
    }
}
