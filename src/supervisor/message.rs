//! What commands say to an agent. Fields and commands that are not known are ignored.

use serde::{Deserialize, Serialize};

use crate::harness::Payload;
use crate::state::{State, Visibility};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Message {
    #[serde(flatten)]
    pub command: Command,
    /// Set on a hook from a shared daemon, which goes to every wrapper of that harness: the
    /// session that it is about.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub shared: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "command", rename_all = "lowercase")]
pub enum Command {
    Signal(Manual),
    /// An empty word clears the phase.
    Phase {
        word: String,
        name: Option<String>,
    },
    Step {
        stem: String,
    },
    Hook(Hook),
    /// From tmux. Recordings may have it under its other name.
    #[serde(alias = "sight")]
    Visibility {
        #[serde(alias = "sight")]
        visibility: Visibility,
    },
    /// Asks a wrapper to write its entry again.
    Publish,
    /// Asks a wrapper for its screen as the rules see it.
    Screen,
    Rename {
        name: String,
    },
    /// Dismisses the agent's result, or that of a far window if one is given.
    Dismiss {
        window: Option<u32>,
    },
    /// `is_covered` is set if the user is in an overlay on the agent's own tab.
    Unread {
        is_covered: bool,
    },
    Mute {
        on: bool,
    },
    /// The user has typed in a pane that has no wrapper.
    Touch,
    /// Asks a wrapper to read its config files again.
    Reload,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Manual {
    /// `None` clears.
    pub state: Option<State>,
    pub id: String,
    pub harness: Option<String>,
    pub agent: Option<String>,
    pub effort: Option<String>,
    pub task: Option<String>,
    pub message: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Hook {
    pub harness: String,
    pub event: String,
    pub payload: Payload,
    /// The event comes from a hook that the wrapper added, as opposed to one from `setup`.
    #[serde(default)]
    pub one_run: bool,
    /// The harness that made the call, if it is a known one: some run another's hooks.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub caller: Option<String>,
}

impl From<Command> for Message {
    fn from(command: Command) -> Self {
        Self { command, shared: None }
    }
}
