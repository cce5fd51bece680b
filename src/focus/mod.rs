//! Brings an agent before the user: its pane in each multiplexer, then the tab and the window.

mod kitty;
mod location;
mod multiplexer;
mod terminals;

use std::collections::BTreeMap;
use std::io;
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result, anyhow};

use crate::channel::{Entry, Server};
use crate::settings::{Focus, Notifications};
use crate::state::Occasion;
use crate::supervisor::Notice;
use crate::title::{self, TitleContext};
use crate::{os, tmux};
use location::Location;
use multiplexer::Multiplexer;
pub use tmux::TmuxPlace;

/// For each program that is asked. AppleScript may have to start first.
const ANSWER_TIMEOUT: Duration = Duration::from_secs(3);
/// How many multiplexers can lie inside one another.
const DEPTH: usize = 4;

/// Those of this process that tell which terminal, tab or pane it is in.
pub fn variables() -> BTreeMap<String, String> {
    location::VARIABLES
        .iter()
        .filter_map(|&name| Some((name.to_owned(), os::variable(name)?)))
        .collect()
}

pub fn go_to(entry: &Entry, settings: &Focus) -> Result<()> {
    let around = TitleContext { place: &entry.place, tmux: None };
    let title = title::compose(&entry.summary, around, &entry.look);
    let place = entry.tty.as_deref().map(|tty| format!(" on {tty}")).unwrap_or_default();
    travel(entry, &title, settings)
        .with_context(|| format!("cannot go to {} (titled \"{title}\"{place})", entry.name()))
}

fn travel(entry: &Entry, title: &str, settings: &Focus) -> Result<()> {
    let (mut location, mut in_pane, mut is_here, mut shortfall) =
        (Location::of(entry), false, false, Ok(()));
    for _ in 0..DEPTH {
        let Some(multiplexer) = Multiplexer::around(&location) else { break };
        shortfall = shortfall.and(multiplexer.select(&location));
        (in_pane, is_here) = (true, is_here || multiplexer.is_callers());
        // With no client attached, the pane is where the next one will start.
        let Some(client) = multiplexer.client(&location) else { return shortfall };
        location = client;
    }
    let raised = match &settings.command {
        Some(command) => run_users(command, entry, &location),
        // Many live in one multiplexer in one window, and have no tab to go to.
        None if is_here || in_pane && !terminals::is_known(&location) => {
            terminals::raise(&location, title).or(Ok(()))
        }
        None => terminals::raise(&location, title),
    };
    shortfall.and(raised)
}

/// A tab to be opened, and the command to run in it.
pub struct Tab<'a> {
    /// The command to type, unquoted.
    pub words: &'a [String],
    pub directory: &'a Path,
    /// Where the tab belongs, if it is opened in tmux.
    #[expect(dead_code)]
    pub tmux: Option<&'a TmuxPlace>,
}

/// Runs a command in a new window of the caller's tmux, or else in a new tab of its terminal.
pub fn open_tab(tab: &Tab) -> Result<()> {
    let shell = os::variable("SHELL").unwrap_or_else(|| "/bin/sh".to_owned());
    let words = shlex::try_join(tab.words.iter().map(String::as_str))?;
    let line = format!("{words}; exec {}", shlex::try_quote(&shell)?);
    let (command, directory) = (&[&shell, "-lic", &line], tab.directory);
    let location = Location::of_process(std::process::id() as i32, crate::pty::terminal_name());
    match Server::of_caller() {
        Some(server) => tmux::open_window(&server, command, directory),
        None => terminals::open_tab(&location, command, directory),
    }
}

/// What `next` can do for an agent in the caller's own terminal, or why it cannot.
pub fn check(settings: &Focus) -> Result<String> {
    let mut location = Location::of_process(std::process::id() as i32, crate::pty::terminal_name());
    let mut panes = String::new();
    for _ in 0..DEPTH {
        let Some(multiplexer) = Multiplexer::around(&location) else { break };
        multiplexer.check(&location)?;
        panes += &format!("{} panes, and ", multiplexer.name());
        let Some(client) = multiplexer.client(&location) else { break };
        location = client;
    }
    match settings.command.as_ref().and_then(|command| command.first()) {
        Some(program) => {
            require(&[program.as_str()]).map(|()| format!("{panes}wherever {program} goes"))
        }
        None => match terminals::check(&location) {
            Ok(name) => Ok(format!("{panes}the tabs and windows of {name}")),
            Err(error) => Err(error.context(format!("`next` reaches {panes}no tab here"))),
        },
    }
}

/// No shell is involved, and the texts travel in variables, so they stay text.
fn run_users(command: &[String], entry: &Entry, location: &Location) -> Result<()> {
    let (program, arguments) = command.split_first().context("`[focus] command` is empty")?;
    let notice =
        Notice::of(&entry.summary, &entry.place, &Notifications::default(), Occasion::First);
    let mut command = location.command(program);
    crate::notify::tell(command.args(arguments), &notice, entry);
    command.env("RAY_WRAP_TTY", location.tty.as_deref().unwrap_or_default());
    run(&mut command).map(drop).map_err(|error| anyhow!("{program}: {}", os::describe(&error)))
}

fn run(command: &mut Command) -> io::Result<String> {
    os::output_of(command, "", Some(ANSWER_TIMEOUT))
}

fn require(any_of: &[&str]) -> Result<()> {
    let is_there = |program: &&str| {
        os::on_path(Path::new(program)).next().is_some() || Path::new(program).is_file()
    };
    anyhow::ensure!(any_of.iter().any(is_there), "install {}", any_of.join(" or "));
    Ok(())
}
