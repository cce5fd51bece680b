//! Where a command's message goes: to the caller's wrapper, else to its own tmux pane.

use std::path::{Path, PathBuf};
use std::time::Duration;

use super::{Pane, Runtime, daemon, fifo};
use crate::os::process::{Process, ProcessId};
use crate::os::{self, variable};

const REPAIR_TIMEOUT: Duration = Duration::from_secs(1);

/// The path of the wrapper's FIFO.
pub const CHANNEL_VARIABLE: &str = "RAY_WRAP_CHANNEL";
/// The wrapper's own `tmux_identity`.
pub const PANE_VARIABLE: &str = "RAY_WRAP_PANE";

/// The variable that does for GNU screen and Zellij what `PANE_VARIABLE` does for tmux.
pub const WINDOW_VARIABLE: &str = "RAY_WRAP_WINDOW";

pub enum Target {
    Wrapper(PathBuf),
    Pane(Pane),
    Nowhere,
}

/// The caller's tmux server and pane; empty outside tmux.
pub fn tmux_identity() -> String {
    let (pane, tmux) = (variable("TMUX_PANE").unwrap_or_default(), variable("TMUX"));
    let server = tmux.as_deref().and_then(|tmux| tmux.rsplit(',').nth(1));
    server.map(|pid| format!("{pid}{pane}")).unwrap_or_default()
}

/// The caller's window in GNU screen and pane in Zellij; empty outside them.
pub fn window_identity() -> String {
    let pairs = [["STY", "WINDOW"], ["ZELLIJ_SESSION_NAME", "ZELLIJ_PANE_ID"]];
    pairs
        .into_iter()
        .filter_map(|[session, pane]| Some(format!("{}:{};", variable(session)?, variable(pane)?)))
        .collect()
}

impl Target {
    pub fn of_caller() -> Self {
        let wrapper = Self::named_wrapper().or_else(Self::ancestral_wrapper);
        daemon::redirect(match wrapper.filter(|path| is_reachable(path)) {
            Some(path) => Self::Wrapper(path),
            None => Pane::of_caller().map_or(Self::Nowhere, Self::Pane),
        })
    }

    pub fn of_hook() -> Self {
        match Self::of_caller() {
            // The caller's wrapper has gone, and the pane is someone else's by now.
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
            in_pane.find_map(|entry| entry.wrapper).map(|wrapper| runtime.fifo(wrapper))
        });
        wrapper.map_or(Self::Pane(pane), Self::Wrapper)
    }

    /// A multiplexer started under a wrapper hands its variables to every pane, but those
    /// panes are terminals of their own.
    pub fn named_wrapper() -> Option<PathBuf> {
        let tmux = tmux_identity();
        let window = window_identity();
        let same_window = window.is_empty() || variable(WINDOW_VARIABLE) == Some(window);
        let same_terminal =
            same_window && (tmux.is_empty() || variable(PANE_VARIABLE) == Some(tmux));
        std::env::var_os(CHANNEL_VARIABLE).filter(|_| same_terminal).map(PathBuf::from)
    }

    /// For a caller whose environment has been cleared.
    fn ancestral_wrapper() -> Option<PathBuf> {
        let runtime = Runtime::existing()?;
        let ancestors = Process::lineage()
            .skip(1)
            .take_while(|process| !["SCREEN", "zellij"].contains(&process.name().as_str()));
        ancestors.map(|process| runtime.fifo(process.id)).find(|fifo| fifo.exists())
    }

    pub fn wrapper(&self) -> Option<ProcessId> {
        let Self::Wrapper(fifo) = self else { return None };
        Runtime::owner_of(fifo)
    }
}

fn is_reachable(fifo: &Path) -> bool {
    let Err(error) = fifo::connect(fifo) else { return true };
    let wrapper = Runtime::owner_of(fifo).filter(|_| error.kind() == std::io::ErrorKind::NotFound);
    wrapper.is_some_and(|wrapper| revive(wrapper, || fifo::connect(fifo).is_ok()))
}

/// A wrapper whose files have been cleaned away makes them again as soon as it is woken. Returns
/// whether they are back.
pub(super) fn revive(wrapper: ProcessId, is_back: impl FnMut() -> bool) -> bool {
    if wrapper.process().is_none_or(|wrapper| wrapper.is_stopped) {
        return false;
    }
    // A wrapper does not forward SIGCHLD, and no other process would come to harm by it.
    os::signals::send(wrapper.pid, libc::SIGCHLD);
    os::eventually(REPAIR_TIMEOUT, is_back)
}
