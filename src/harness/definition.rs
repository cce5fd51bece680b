//! A definition, as its TOML file has it.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::Version;
use super::ordered::Rules;
use super::pattern::Pattern;
use super::protocol::Protocol;
use super::resuming::{Background, Resume, SessionFiles};
use crate::screen::Words;
use crate::state::QuestionKind;

/// The keys of `[shape]`, which are the names of the rules in the screen's table.
#[rustfmt::skip]
pub const SHAPES: &[&str] = &[
    "viewer", "open-prompt", "your-question", "your-rest", "worded-prompt", "prompt", "dialog",
    "worded-dialog", "your-work", "shell", "worded-rest", "worded-work", "hint", "still-moving",
    "motion", "spinner", "covered", "no-reply", "reply", "answer", "input", "input-gone",
    "no-input", "no-keys", "takes-keys",
];

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Definition {
    /// The name of the definition's file.
    #[serde(skip)]
    pub name: String,
    /// The rules that the user has written or changed, by such names as `screen.error`.
    #[serde(skip)]
    pub users_rules: BTreeSet<String>,
    /// The user's file only says how the program looks, so nothing is known of how it runs.
    #[serde(skip)]
    pub is_only_looks: bool,
    pub description: String,
    pub kind: Kind,
    /// The program may be any kind of run, so its screen is read with a stranger's rules.
    pub read_as_stranger: bool,
    /// The program's executables, the usual one first.
    pub commands: Vec<String>,
    pub packages: Vec<String>,
    /// The newest version on which its rules were tried.
    pub tested: Option<Version>,
    /// The `app` of its status reports.
    pub app: Option<String>,
    /// The program's status reports say `done` and `error`, so their `idle` means an interrupt.
    pub reports_outcomes: bool,
    /// Whether its OSC 9;4 means that a turn is under way.
    pub progress: bool,
    /// How many presses of Esc interrupt a turn, if no hook tells of that.
    pub escapes: u8,
    /// The first row of its input, where the shape is not enough.
    pub input: Option<Pattern>,
    /// The rows just above the input that are no part of a reply.
    pub not_reply: Option<Pattern>,
    pub words: Words,
    /// Whether each of these rules of the screen's table is read.
    pub shape: BTreeMap<String, bool>,
    pub protocol: Option<Protocol>,
    pub arguments: Arguments,
    pub daemon: Daemon,
    pub payload: Fields,
    pub title: Rules<TitleRule>,
    pub screen: Rules<ScreenRule>,
    pub hook: Rules<HookRule>,
    pub setup: Option<Setup>,
    pub one_run: Option<OneRunHooks>,
    pub resume: Option<Resume>,
    pub session: SessionFiles,
    pub background: Option<Background>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    #[default]
    Agent,
    Shell,
    /// An editor, a pager or a monitor: idle, whatever it displays.
    Viewer,
    /// A program that follows a log: at work, whatever it displays.
    Follower,
    /// A program that shows a terminal which is somewhere else.
    Remote,
}

/// What a command line says about the kind of run.
#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Arguments {
    /// Flags and subcommands that run one turn and exit.
    pub batch: Vec<String>,
    /// Whether a prompt with no flag does so too.
    pub prompt_is_batch: bool,
    /// Whether the first word that is no flag names another machine.
    pub host_is_operand: bool,
    /// Flags and subcommands that run no turn.
    pub utilities: Vec<String>,
    /// Flags whose value could be taken for a subcommand.
    pub with_value: Vec<String>,
    /// Flags whose value is a first prompt, or the session's name.
    pub prompt: Vec<String>,
    pub name: Vec<String>,
    /// Flags that make the output one for programs to read.
    pub machine_output: Vec<String>,
}

/// A server that several terminals share, and that runs their hooks and tools.
#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Daemon {
    pub subcommand: Option<String>,
    /// Flags that keep the harness away from it.
    pub unless: Vec<String>,
    /// The variables that tell a tool its session.
    pub session_variables: Vec<String>,
    /// Whether each record of its status reports is a session, which may be another terminal's.
    pub reports_sessions: bool,
}

/// Where in any hook's payload these are, as JSON pointers.
#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Fields {
    pub session: Vec<String>,
    pub model: Vec<String>,
    pub effort: Vec<String>,
    pub mode: Vec<String>,
    pub subagent: Vec<String>,
}

/// What a rule that matches says has happened.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Meaning {
    #[default]
    Nothing,
    Working,
    Question,
    /// No turn is under way, however the last one ended.
    Idle,
    Done,
    Error,
    Interrupted,
    /// `done`, while a shell that it started runs on.
    Background,
    /// `working`: the reply is complete, but a subagent or a tool call goes on.
    Delegated,
    /// The conversation is gone.
    Cleared,
    // The rest are for hooks.
    Prompt,
    Continued,
    Answered,
    Refused,
    Reply,
    /// An error that may yet be retried.
    Retry,
    SubagentStart,
    SubagentEnd,
    SessionStart,
    SessionEnd,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct TitleRule {
    /// The pattern's group `topic` is what is kept of the title.
    pub r#match: Option<Pattern>,
    pub means: Meaning,
    /// The rule counts only after a prompt, since it also matches while the harness starts up.
    pub after_prompt: bool,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct ScreenRule {
    pub region: Region,
    /// The pattern is tried on each row, indent included. Its group `message` is the question or the error.
    pub r#match: Option<Pattern>,
    pub unless: Option<Pattern>,
    pub red: bool,
    pub means: Meaning,
    pub kind: Option<QuestionKind>,
    /// How many of the reply's last paragraphs are searched, if not one.
    pub paragraphs: Option<usize>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Region {
    /// The footer, and those of the last rows above the input that keep changing.
    #[default]
    Status,
    Input,
    /// The end of what has been said since the last prompt.
    Reply,
    /// The reply, if that is a single paragraph.
    SoleParagraph,
    /// The line on which the program waits, with the cursor at its end.
    Prompt,
    /// The last rows with any text.
    Bottom,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct HookRule {
    pub on: Vec<String>,
    /// Patterns by JSON pointer, in which `*` stands for any item of a list. All have to match.
    pub when: BTreeMap<String, Pattern>,
    pub means: Meaning,
    /// Where the prompt, the reply, the question or the error is: the first that has any text.
    pub text: Vec<String>,
    /// The text, if the payload has none.
    pub message: String,
    pub kind: Option<QuestionKind>,
    /// Tells one dialog from another.
    pub id: Option<String>,
    /// What closes that dialog.
    pub until: Until,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Until {
    /// Enter or a digit, or the end of the tool.
    #[default]
    Key,
    /// An `answered` or `refused` with the same id; with no id, the end of the tool.
    Hook,
}

/// Where the harness keeps the user's hooks, and the shape of ours.
#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Setup {
    /// The directory below home, and the file in it.
    pub directory: String,
    pub file: String,
    /// A variable that names another directory, and the file's path from there if that differs.
    pub moved_by: Option<String>,
    pub moved_file: Option<String>,
    pub events: Vec<String>,
    /// The first version that is known to take an event, if not all do.
    pub since: BTreeMap<String, Version>,
    /// The first version that runs none of these hooks.
    pub until: Option<Version>,
    /// What is added to each event's list, with `{command}` in it.
    pub entry: serde_json::Value,
    /// Whether the file must say `"version": 1`.
    pub versioned: bool,
    /// What the user still has to do or know.
    pub afterwards: String,
    /// What the user will notice without the hooks.
    pub without: String,
    /// The setting that lets its sandbox write to `{directory}`.
    pub sandbox: String,
    pub off: Vec<Switch>,
}

/// A setting that turns our hooks off.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Switch {
    /// Beside the hooks' own file; `./` for the working directory.
    pub file: String,
    /// `{entry}` stands for `FILE:snake_case_event:INDEX:0` of each of our hooks.
    pub key: Vec<String>,
    /// The value that turns the hooks off. In a list, it is one of the items.
    pub is: serde_json::Value,
}

/// How hooks are added for one run, with `{directory}` for where their files are.
#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct OneRunHooks {
    /// No earlier version takes them.
    pub since: Version,
    pub hooks_file: String,
    pub files: BTreeMap<String, String>,
    pub variable: Option<String>,
    pub argument: Option<String>,
    /// The event and the argument that are added under `--phases`.
    pub phase_event: Option<String>,
    pub phase_argument: Option<String>,
    /// Words by which a policy forbids them, and the files that may hold one.
    pub policy: Vec<String>,
    pub policy_files: Vec<String>,
    /// Variables that would silence the harness, and that nobody needs under a wrapper.
    pub unset: Vec<String>,
}

impl Definition {
    pub fn is_agent(&self) -> bool {
        self.kind == Kind::Agent
    }
}

impl Meaning {
    pub fn is_only_for_hooks(self) -> bool {
        self as u8 >= Self::Prompt as u8
    }
}
