//! All that can happen to a supervisor, and what it is told at the start.

use serde::{Deserialize, Serialize};

use super::Message;
use crate::harness::{self, Catalog, Keyboard, Launch, Mode};
use crate::screen::View;
use crate::settings::Settings;
use crate::state::Exit;
use crate::stream::{Input, Sequence};
use crate::text::clean;
use crate::title::Place;

pub enum Event<'a> {
    Sequence(Sequence<'a>),
    /// With whether the program has switched on modes for reading keys.
    Screen(View, bool),
    Input(Input),
    Message(&'a Message),
    Foreground(&'a Foreground),
    Place(Place),
    Config(Box<Settings>, &'static Catalog),
    /// With its words, such as `exit 3`.
    Exit(Exit, &'a str),
}

/// What a command line says about the program.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Identity {
    /// A harness's name, or the command's.
    pub program: String,
    pub name: String,
    /// A known program that starts by waiting for the user.
    pub interactive: bool,
    /// The command line holds a first prompt.
    pub prompted: bool,
    /// `--harness` says what it is.
    pub named: bool,
}

/// What really runs in the PTY's foreground.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Foreground {
    /// With an empty `program` if it has no definition.
    pub identity: Identity,
    pub keyboard: Keyboard,
}

impl Identity {
    /// `typed` says that its input is a terminal.
    pub fn of(
        command: &[String],
        harness: Option<&str>,
        name: Option<&str>,
        typed: bool,
        catalog: &Catalog,
    ) -> Self {
        let command_name = harness::command_name(command.first().map_or("", String::as_str));
        let is_prose = |word: &String| word.contains(' ') && !harness::is_shell(command_name);
        let unknown = || Self {
            program: clean(harness.unwrap_or(command_name)),
            prompted: command.iter().skip(1).any(is_prose),
            ..Self::default()
        };
        let identity = Launch::of(command, harness, catalog)
            .map_or_else(unknown, |launch| Self::of_launch(launch, typed));
        Self { name: name.map_or(identity.name, clean), named: harness.is_some(), ..identity }
    }

    pub fn of_launch(launch: Launch, typed: bool) -> Self {
        Self {
            program: clean(launch.name()),
            name: clean(launch.session_name().unwrap_or_default()),
            interactive: typed && launch.waits_for_user(),
            prompted: launch.mode() == Mode::Interactive
                && launch.definition.is_agent()
                && launch.has_prompt(),
            named: false,
        }
    }
}
