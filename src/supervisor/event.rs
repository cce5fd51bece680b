//! All that the inference is told: at the start, and as the run goes on.

use serde::{Deserialize, Serialize};

use super::Message;
use crate::harness::{self, Catalog, Keyboard, Launch, Mode};
use crate::settings::Settings;
use crate::state::{Exit, Left};
use crate::stream::{Input, Report, ScreenModes, Sequence};
use crate::text::clean;
use crate::title::Place;

/// What a run starts with. A recording keeps it, so that a replay gives the same titles.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Start {
    pub identity: Identity,
    pub settings: Settings,
    pub place: Place,
    /// How the agent that this run resumes was left, and whether it was muted.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub resumed: Option<(Left, bool)>,
    /// Columns and rows.
    #[serde(skip)]
    pub size: (u16, u16),
}

pub enum Event {
    /// With the modes that are in force after it.
    Output(Vec<u8>, ScreenModes),
    /// Output has been left out, which ended in these modes.
    Skipped(ScreenModes),
    Title(Vec<u8>),
    Report(Box<Report>),
    /// OSC 9;4 with its state digit.
    Progress(u8),
    ShellPrompt,
    Reset,
    FocusReportsOff,
    Input(Input),
    /// Columns and rows.
    Resize((u16, u16)),
    Message(Box<Message>),
    Foreground(Foreground),
    Place(Place),
    /// The id of the conversation that the user is in; empty if the last one no longer holds.
    Session(String),
    /// A new catalog, which takes effect with the `Settings` that follow it.
    Definitions(&'static Catalog),
    Settings(Box<Settings>),
    /// The terminal has been closed.
    HangUp,
    /// The program's end, with words such as `exit 3`.
    Exit(Exit, String),
}

impl Event {
    /// `None` for a sequence that says nothing of the state.
    pub fn of(sequence: Sequence) -> Option<Self> {
        Some(match sequence {
            Sequence::Title(title) => Self::Title(title.to_owned()),
            Sequence::Report(report) => Self::Report(Box::new(report.clone())),
            Sequence::Progress(digit) => Self::Progress(digit),
            Sequence::ShellPrompt => Self::ShellPrompt,
            Sequence::Reset => Self::Reset,
            Sequence::FocusReportsOff => Self::FocusReportsOff,
            Sequence::Query | Sequence::TitlePushed | Sequence::TitlePopped => return None,
        })
    }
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
    /// The command has an agent's name, and a word that may be another program's subcommand.
    pub doubted: bool,
    /// `--harness` says what it is.
    pub named: bool,
    /// The machine that it logs in to.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub host: String,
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

    pub fn manner(&self) -> harness::Manner {
        harness::Manner {
            is_interactive: self.interactive,
            is_prompted: self.prompted,
            may_be_namesake: self.doubted,
        }
    }

    pub fn of_launch(launch: Launch, typed: bool) -> Self {
        let is_known = !launch.definition.is_only_looks;
        Self {
            program: clean(launch.name()),
            name: clean(launch.session_name().unwrap_or_default()),
            interactive: is_known && typed && launch.waits_for_user(),
            prompted: launch.mode() == Mode::Interactive
                && launch.definition.is_agent()
                && launch.has_prompt(),
            doubted: is_known && launch.definition.is_agent() && launch.may_have_subcommand(),
            named: false,
            host: clean(launch.host().unwrap_or_default()),
        }
    }
}
