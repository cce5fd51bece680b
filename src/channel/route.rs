//! Where a command's message goes: to the caller's wrapper, else to its own tmux pane.

use std::path::PathBuf;

use super::{Pane, Runtime, Server, daemon, fifo};
use crate::pty::process::Process;
use crate::system::variable;

/// The path of the wrapper's FIFO.
pub const CHANNEL_VARIABLE: &str = "RAY_WRAP_CHANNEL";
/// The wrapper's own `tmux_identity`.
pub const PANE_VARIABLE: &str = "RAY_WRAP_PANE";

pub enum Target {
    Wrapper(PathBuf),
    Pane(Pane),
    Nowhere,
}

/// The caller's tmux server and pane; empty outside tmux.
pub fn tmux_identity() -> String {
    let pane = variable("TMUX_PANE").unwrap_or_default();
    Server::of_caller().map(|server| format!("{}{pane}", server.pid)).unwrap_or_default()
}

impl Target {
    pub fn of_caller() -> Self {
        let wrapper = Self::named_wrapper().or_else(Self::ancestral_wrapper);
        daemon::redirect(match wrapper.filter(|path| fifo::connect(path).is_ok()) {
            Some(path) => Self::Wrapper(path),
            None => Pane::of_caller().map_or(Self::Nowhere, Self::Pane),
        })
    }

    pub fn of_hook() -> Self {
        match Self::of_caller() {
            // Its wrapper has gone, and the pane is someone else's by now.
            Self::Pane(_) if Self::named_wrapper().is_some() => Self::Nowhere,
            target => target,
        }
    }

    pub fn is_under_wrapper() -> bool {
        Self::named_wrapper().is_some_and(|path| fifo::connect(&path).is_ok())
    }

    /// The pane's wrapper, if it has one.
    pub fn of_pane(pane: Pane) -> Self {
        let wrapper = Runtime::existing().and_then(|runtime| {
            let entries = runtime.entries().into_iter();
            let mut in_pane =
                entries.filter(|entry| entry.pane.as_ref() == Some(&pane) && !entry.suspended);
            in_pane.find_map(|entry| entry.pid).map(|pid| runtime.fifo(pid))
        });
        wrapper.map_or(Self::Pane(pane), Self::Wrapper)
    }

    /// A tmux server started under a wrapper hands its variables to every pane, but those
    /// panes are terminals of their own.
    pub fn named_wrapper() -> Option<PathBuf> {
        let tmux = tmux_identity();
        let same_terminal = tmux.is_empty() || variable(PANE_VARIABLE) == Some(tmux);
        std::env::var_os(CHANNEL_VARIABLE).filter(|_| same_terminal).map(PathBuf::from)
    }

    /// For a caller whose environment has been cleared.
    fn ancestral_wrapper() -> Option<PathBuf> {
        let runtime = Runtime::existing()?;
        let mut fifos =
            Process::lineage().skip(1).map(|process| runtime.fifo(process.id.pid as u32));
        fifos.find(|fifo| fifo.exists())
    }

    pub fn wrapper_pid(&self) -> Option<i32> {
        let Self::Wrapper(fifo) = self else { return None };
        Runtime::owner_of(fifo)
    }
}
