//! Tells how a command in a user's alias or function starts a program that is to be wrapped.

use super::syntax::{Command, Word};
use crate::harness::{Catalog, Launch, Mode, command_name};

/// These words have the shell pass over its functions.
const BYPASSES: [&str; 2] = ["command", "exec"];
const MODIFIERS: [&str; 4] = ["builtin", "noglob", "nocorrect", "--"];
/// Programs whose options are too many to parse, and whose last words are a command.
const LAUNCHERS: [&str; 8] = [
    "bwrap",
    "firejail",
    "sandbox-exec",
    "systemd-run",
    "ionice",
    "taskset",
    "timeout",
    "proxychains4",
];
/// What comes before the command in `op run -- claude` and `nix develop --command claude`.
const COMMAND_MARKS: [&str; 2] = ["--", "--command"];
const ALL_ARGUMENTS: [&str; 4] = ["$@", "${@}", "$*", "$argv"];

/// A simple command, from the word that names its program on.
pub struct Call<'a> {
    pub program: &'a Word,
    words: Vec<String>,
    pub bypasses_functions: bool,
}

impl<'a> Call<'a> {
    pub fn of(command: &'a Command) -> Option<Self> {
        let is_bypass = |word: &Word| BYPASSES.contains(&word.text.as_str());
        let is_prefix = |word: &Word| {
            is_assignment(&word.text) || is_bypass(word) || MODIFIERS.contains(&word.text.as_str())
        };
        let (prefix, rest) =
            command.words.split_at(command.words.iter().position(|it| !is_prefix(it))?);
        // After `command -v` or `exec -a`, the words mean something else.
        let program = rest.first().filter(|word| !word.text.starts_with('-'))?;
        let words = rest.iter().map(|word| word.text.clone()).collect();
        Some(Self { program, words, bypasses_functions: prefix.iter().any(is_bypass) })
    }

    pub fn is_wrapped(&self) -> bool {
        let mut rest =
            self.words.iter().skip_while(|word| command_name(word) != "ray-wrap").skip(1);
        // `ray-wrap rename` and the other commands start no program.
        rest.next().is_some_and(|word| !super::super::is_command(word))
            || self.words.iter().any(|word| word == super::FLAG)
    }

    /// Whether the shell will call a function of one of these names, if there is one.
    pub fn is_by_name(&self, names: &[&str]) -> bool {
        !self.bypasses_functions && names.contains(&self.program.text.as_str())
    }

    /// Whether the call is a plain `command NAME`, the documented way to go without the wrapper.
    pub fn is_bare_on_purpose(&self, names: &[&str]) -> bool {
        self.bypasses_functions && names.contains(&self.program.text.as_str())
    }

    /// The agent or other wanted program that the call starts, by a path or through a launcher
    /// such as `env` or `npx`. A run with no turn, such as `claude --version`, is left out.
    pub fn starts<'b>(&'b self, names: &[&str], catalog: &'b Catalog) -> Option<&'b str> {
        let Some(launch) = Launch::recognise(&self.words, catalog) else {
            let program = command_name(&self.program.text);
            let may_be_command = |pair: &&[String]| {
                LAUNCHERS.contains(&program) || COMMAND_MARKS.contains(&pair[0].as_str())
            };
            let inner = self.words.windows(2).filter(may_be_command).map(|pair| pair[1].as_str());
            return [program].into_iter().chain(inner).find(|name| names.contains(name));
        };
        let is_wanted = launch.definition.is_agent() || names.contains(&launch.name());
        (is_wanted && launch.mode() != Mode::Utility).then(|| launch.name())
    }

    /// Whether any word names the program, as in `bwrap … claude`, where the launcher is unknown.
    pub fn mentions(&self, name: &str) -> bool {
        self.words.iter().any(|word| command_name(word) == name)
    }

    /// Whether a function's own arguments go to a program that only an expansion names.
    pub fn is_of_variable(&self) -> bool {
        let name = command_name(&self.program.text);
        name.contains(['$', '`'])
            && self.passes_arguments_to(name)
            && !ALL_ARGUMENTS.contains(&name)
    }

    /// Whether a function's own arguments follow a word that names the program.
    pub fn passes_arguments_to(&self, name: &str) -> bool {
        let mut after = self.words.iter().skip_while(|word| command_name(word) != name);
        after.any(|word| ALL_ARGUMENTS.contains(&word.as_str()))
    }
}

fn is_assignment(word: &str) -> bool {
    word.split_once('=').is_some_and(|(name, _)| {
        !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || "_+[]".contains(c))
    })
}
