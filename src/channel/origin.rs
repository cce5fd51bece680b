//! Tells from the process tree whether a caller speaks for the terminal whose variables it has.
//!
//! Variables are inherited too widely to say: by an agent that another runs as a tool, and by
//! a daemon that goes on to serve other terminals.

use crate::harness::{self, Launch, Mode};
use crate::os::process::{Process, ProcessId};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Origin {
    /// With the process that the state should not outlive, if that can be told.
    Own(Option<ProcessId>),
    /// The process that the state should not outlive, for a caller under this harness.
    Harness(ProcessId, &'static str),
    /// No ancestor tells anything, as in a sandbox.
    Hidden,
    /// A daemon of this harness, which has the variables of whichever terminal started it.
    Shared(&'static str),
    /// An agent run by another agent, or cut loose from the terminal.
    Foreign,
}

impl Origin {
    /// Only positive evidence makes a caller foreign: a sandbox may hide its ancestors.
    pub fn of_caller(wrapper: Option<ProcessId>) -> Self {
        let wrapper = wrapper.filter(|wrapper| wrapper.is_local()).map(|wrapper| wrapper.pid);
        let catalog = crate::config::catalog();
        let mut agents: Vec<(Process, &'static str, Mode)> = Vec::new();
        let (mut reached_wrapper, mut host) = (false, None);
        for process in Process::lineage().skip(1) {
            // In tmux the wrapper and its session leader go by the program's name.
            if wrapper.is_some_and(|wrapper| wrapper == process.id.pid) {
                reached_wrapper = true;
                break;
            }
            let is_leader = Some(process.parent) == wrapper && process.session == process.id.pid;
            let arguments = process.arguments();
            let launch = Launch::recognise(&arguments, catalog)
                .filter(|launch| launch.definition.is_agent() && !is_leader);
            agents.extend(launch.and_then(|launch| {
                Some((process, catalog.named(launch.name())?.name.as_str(), launch.mode()))
            }));
            let is_shell = arguments.first().is_none_or(|name| harness::is_shell(name));
            host = host.or((process.terminal.is_some() && !is_shell).then_some(process.id));
        }
        let Some(&(nearest, harness, mode)) = agents.first() else {
            return if reached_wrapper || host.is_some() { Self::Own(host) } else { Self::Hidden };
        };
        // A launcher and its harness share a session; a tool's shell starts a new one.
        let is_other = |&(process, name, _): &(Process, &str, Mode)| {
            name != harness || process.session != nearest.session
        };
        if mode == Mode::Daemon && (nearest.terminal.is_none() || agents.iter().any(is_other)) {
            Self::Shared(harness)
        } else if agents.iter().any(is_other) || !reached_wrapper && nearest.terminal.is_none() {
            Self::Foreign
        } else {
            Self::Harness(nearest.id, harness)
        }
    }
}
