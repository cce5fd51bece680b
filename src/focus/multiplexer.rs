//! Selects a pane, and finds the client that shows it.

use std::process::Command;

use anyhow::{Result, bail};

use super::{Location, require, run, terminals};
use crate::channel::Pane;
use crate::harness::{Version, command_name};
use crate::os::process::Process;
use crate::{os, tmux};

const OLD_ZELLIJ: &str = "Zellij can be told to go to a pane only from version 0.44.1";

pub enum Multiplexer {
    Tmux(Pane),
    Screen(String),
    Zellij(String),
}

impl Multiplexer {
    /// The innermost.
    pub fn around(location: &Location) -> Option<Self> {
        let session = |variable| location.get(variable).map(str::to_owned);
        let candidates = [
            (location.pane.clone().map(Self::Tmux), "tmux"),
            (session("STY").map(Self::Screen), "SCREEN"),
            (session("ZELLIJ_SESSION_NAME").map(Self::Zellij), "zellij"),
        ];
        let found = candidates.into_iter().filter_map(|(found, name)| {
            Some((found?, location.distance(&[name]).unwrap_or(usize::MAX)))
        });
        // A terminal that was started from a pane has that pane's variables.
        let terminal = terminals::distance(location).unwrap_or(usize::MAX);
        found
            .filter(|&(_, distance)| distance <= terminal)
            .min_by_key(|found| found.1)
            .map(|found| found.0)
    }

    pub fn name(&self) -> &'static str {
        match self {
            Self::Tmux(_) => "tmux",
            Self::Screen(_) => "screen",
            Self::Zellij(_) => "Zellij",
        }
    }

    /// Whether the user has made this call from inside it.
    pub fn is_callers(&self) -> bool {
        match self {
            Self::Tmux(pane) => tmux::is_callers(&pane.server),
            Self::Screen(session) => os::variable("STY").as_ref() == Some(session),
            Self::Zellij(session) => os::variable("ZELLIJ_SESSION_NAME").as_ref() == Some(session),
        }
    }

    pub fn select(&self, location: &Location) -> Result<()> {
        let own = |variable| location.get(variable).unwrap_or_default();
        let answer = match self {
            Self::Tmux(pane) => return tmux::go_to(pane),
            // With STY set it would act on the caller's own window.
            Self::Screen(session) => run(location.command("screen").env_remove("STY").args([
                "-S",
                session,
                "-X",
                "select",
                own("WINDOW"),
            ])),
            Self::Zellij(session) => run(location.command("zellij").args([
                "-s",
                session,
                "action",
                "focus-pane-id",
                own("ZELLIJ_PANE_ID"),
            ])),
        };
        match answer.map_err(|error| os::describe(&error)) {
            // Zellij exits 2 both for this and for an action that it does not know.
            Err(complaint) if !complaint.contains("already focused") => {
                self.check(location)?;
                bail!("{}: {complaint}", self.name())
            }
            _ => Ok(()),
        }
    }

    pub fn check(&self, location: &Location) -> Result<()> {
        require(&[&self.name().to_lowercase()])?;
        if let Self::Zellij(_) = self {
            let version = Version::find(&run(location.command("zellij").arg("--version"))?);
            anyhow::ensure!(version >= Version::find("0.44.1"), OLD_ZELLIJ);
        }
        Ok(())
    }

    /// A pane's own variables are those of the terminal that first started its session.
    pub fn client(&self, location: &Location) -> Option<Location> {
        let (pid, tty) = match self {
            Self::Tmux(pane) => tmux::client_of(pane)?,
            Self::Screen(session) => {
                let (server, name) = session.split_once('.')?;
                let starter = Process::of(server.parse().ok()?).map(|server| server.parent);
                client("screen", &[session, server, name], starter)?
            }
            Self::Zellij(session) => client("zellij", &[session], None)?,
        };
        Some(Location::of_process(pid, Some(tty))).filter(|client| client.tty != location.tty)
    }
}

/// Neither screen nor Zellij tells: it is the one that names the session, or that started it, or
/// else the only one.
fn client(program: &str, names: &[&str], starter: Option<i32>) -> Option<(i32, String)> {
    let user = rustix::process::getuid().as_raw().to_string();
    let listing =
        run(Command::new("ps").args(["-U", &user, "-o", "pid=", "-o", "tty=", "-o", "args="]))
            .ok()?;
    let parse = |line: &str| {
        let mut words = line.split_whitespace();
        let (pid, tty) = (words.next()?.parse().ok()?, words.next()?);
        let is_client = command_name(words.next()?) == program && !tty.starts_with('?');
        let is_ours = Some(pid) == starter || words.any(|word| names.contains(&word));
        is_client.then(|| (is_ours, pid, format!("/dev/{tty}")))
    };
    let clients: Vec<(bool, i32, String)> = listing.lines().filter_map(parse).collect();
    let is_alone = clients.len() == 1;
    clients.into_iter().rfind(|client| client.0 || is_alone).map(|(_, pid, tty)| (pid, tty))
}
