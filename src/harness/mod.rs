//! What is particular to each coding agent. A new one is a file and a line in `ALL`.

mod claude;
mod codex;
mod copilot;
mod cursor;
mod gemini;
mod hooks;
mod launch;
mod marks;
mod opencode;
mod payload;
mod screen;
mod transcript;

pub use hooks::{
    HookCommand, HookContent, HookFile, Injection, JsonHooks, OneRun, phase_instructions,
};
pub use launch::{Launch, Mode, command_name, is_shell};
pub use marks::MarkReader;
pub use payload::Payload;
pub use screen::StartupScreen;
pub use transcript::{Bookmark, REPLY_EVENT, Transcript};

use crate::state::{Glyph, KeyHabits, Mark, Signal};

pub const ALL: [&Harness; 6] = [
    &claude::HARNESS,
    &codex::HARNESS,
    &gemini::HARNESS,
    &copilot::HARNESS,
    &opencode::HARNESS,
    &cursor::HARNESS,
];

/// Under `--phases`, the answer to a hook that puts the instructions before the model, or lets
/// it follow them.
type Instruct = fn(event: &str, &Payload, instructions: &str) -> Option<String>;

pub struct Harness {
    pub name: &'static str,
    /// Its executables, the usual one first.
    pub commands: &'static [&'static str],
    pub packages: &'static [&'static str],
    /// The `app` of its status reports.
    pub app: Option<&'static str>,
    /// The title that it shows when it has no topic.
    pub own_title: &'static str,
    pub arguments: Arguments,
    /// The status and the topic in a title.
    pub read_title: fn(&str) -> (Option<Glyph>, &str),
    /// Whether its OSC 9;4 means that a turn is under way.
    pub means_progress: bool,
    pub read_hook: fn(event: &str, &Payload) -> Option<Signal>,
    pub transcript: Option<Transcript>,
    pub keys: KeyHabits,
    /// Dialogs that come before any other sign: words on the screen, and what they ask.
    pub startup_dialogs: &'static [(&'static str, &'static str)],
    /// Text on the screen that tells what no hook or title does.
    pub marks: &'static [(&'static str, Mark)],
    pub hook_file: HookFile,
    pub one_run: Option<fn(&OneRun) -> Option<Injection>>,
    pub instruct: Option<Instruct>,
    /// Variables that would silence it, and that nobody needs under a wrapper.
    pub unset: &'static [&'static str],
}

/// As much of a harness's command line as tells what kind of run it is.
pub struct Arguments {
    /// Flags and subcommands that run one turn and exit.
    pub batch: &'static [&'static str],
    /// Subcommands that run no turn.
    pub utilities: &'static [&'static str],
    /// The subcommand of a server that several terminals share.
    pub daemon: Option<&'static str>,
    /// Flags that keep it away from that server.
    pub without_daemon: &'static [&'static str],
    /// Flags whose value could be taken for a subcommand.
    pub with_value: &'static [&'static str],
    pub session_name: &'static [&'static str],
}

pub fn by_name(name: &str) -> Option<&'static Harness> {
    ALL.into_iter().find(|harness| harness.name == name || harness.commands.contains(&name))
}

pub fn by_app(app: &str) -> Option<&'static Harness> {
    ALL.into_iter().find(|harness| harness.app == Some(app))
}

fn starts_with_braille(title: &str) -> bool {
    title.starts_with(|c| ('\u{2800}'..='\u{28ff}').contains(&c))
}
