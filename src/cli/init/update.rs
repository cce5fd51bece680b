//! The second half of `init`. The shell sends its aliases and its functions of the wanted names,
//! and gets back the code that makes each start of a wanted program go through the wrapper.
//!
//! An edit only ever puts words before a parsed command, so that command still runs whole.

use std::collections::{BTreeMap, HashSet};
use std::path::Path;

use super::calls::Call;
use super::{FLAG, Shell, VARIABLE, quote, syntax};
use crate::harness::Catalog;
use crate::os;

/// The first command of each function that `init` has made.
const SIGNATURE: &str = ": made by ray-wrap init";
/// A function that has these words asks which file it is from, and an edited copy would not know.
const OWN_FILE: [&str; 7] = [
    "BASH_SOURCE",
    "%x",
    "funcsourcetrace",
    "functions_source",
    "status dirname",
    "status filename",
    "status current-filename",
];

/// What the shell has defined.
#[derive(Default)]
pub struct Definitions {
    aliases: BTreeMap<String, String>,
    functions: BTreeMap<String, String>,
    /// The names of all its functions and built-in commands.
    own_words: HashSet<String>,
}

impl Definitions {
    /// Each record is a kind, a name and a text, and each of those ends in NUL.
    pub fn read(input: &str, shell: Shell) -> Self {
        let (mut all, fields) = (Self::default(), input.split('\0').collect::<Vec<_>>());
        for &[kind, name, text] in fields.as_chunks().0 {
            match kind {
                "alias" => _ = all.aliases.insert(name.to_owned(), text.to_owned()),
                "function" if !text.is_empty() => {
                    _ = all.functions.insert(name.to_owned(), text.to_owned())
                }
                "words" => all.own_words.extend(text.split_whitespace().map(str::to_owned)),
                // The bash of macOS can only list its aliases as commands.
                "aliases" => {
                    let commands = syntax::parse(text, shell).commands;
                    let pairs =
                        commands.iter().filter_map(|it| it.words.last()?.text.split_once('='));
                    all.aliases
                        .extend(pairs.map(|(name, text)| (name.to_owned(), text.to_owned())));
                }
                _ => {}
            }
        }
        all
    }
}

pub struct Update<'a> {
    pub shell: Shell,
    pub catalog: &'a Catalog,
    pub definitions: Definitions,
    /// The programs to wrap, and those of them that are on `PATH` now.
    pub names: Vec<&'a str>,
    pub installed: Vec<&'a str>,
    /// The path of ray-wrap, quoted.
    pub executable: String,
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Alias,
    Function,
}

/// A user's alias or function, as it is to be.
#[derive(Default)]
struct Edit {
    /// `None` if the text stays as it is.
    text: Option<String>,
    reaches_wrapper: bool,
    /// The function passes its arguments to a program in a variable, which may be the agent.
    has_unknown_call: bool,
    /// An alias such as `claude='claude -c'` leads on to the function of its name.
    calls_namesake: bool,
}

impl Update<'_> {
    pub fn code(&self) -> String {
        let (mut lines, mut aliases) = (Vec::new(), BTreeMap::new());
        // Most aliases name no program of ours and no package, and the shell's start waits.
        let may_matter =
            |text: &str| text.contains('@') || self.names.iter().any(|it| text.contains(it));
        let all = self.definitions.aliases.iter();
        for (name, text) in all.filter(|(name, text)| may_matter(name) || may_matter(text)) {
            let edit = self.edit(Kind::Alias, name, text);
            let definition = edit.text.as_ref().map(|text| format!("{name}={text}"));
            lines.extend(definition.map(|it| format!("builtin alias -- {}", self.quote(&it))));
            aliases.insert(name.as_str(), edit);
        }
        let mut report = vec![self.shell.name().to_owned()];
        for &name in &self.names {
            let is_installed = self.installed.contains(&name);
            let function = self.definitions.functions.get(name);
            let users = function.filter(|text| !text.contains(SIGNATURE));
            let edit = users.map(|text| self.edit(Kind::Function, name, text));
            match &edit {
                Some(edit) => lines.extend(edit.text.as_ref().map(|text| self.define(name, text))),
                None if is_installed => lines.push(self.define(name, &self.function(name))),
                None => lines.extend(function.map(|_| self.undefine(name))),
            }
            let alias = aliases.get(name).filter(|it| it.reaches_wrapper || !it.calls_namesake);
            match (alias, &edit) {
                (Some(last), _) | (None, Some(last))
                    if last.reaches_wrapper && !last.has_unknown_call =>
                {
                    report.push(name.to_owned())
                }
                (Some(_), _) if is_installed => report.push(format!("{name}=alias")),
                (None, Some(_)) => report.push(format!("{name}=function")),
                _ => report.extend(is_installed.then(|| name.to_owned())),
            }
        }
        lines.push(match self.shell {
            Shell::Fish => format!("set -gx {VARIABLE} '{}'", report.join(" ")),
            _ => format!("export {VARIABLE}='{}'", report.join(" ")),
        });
        lines.join("\n")
    }

    fn edit(&self, kind: Kind, name: &str, text: &str) -> Edit {
        let script = syntax::parse(text, self.shell);
        // U+FFFD stands for bytes that are not UTF-8, which could not be written back.
        let can_edit = script.is_whole
            && !text.contains(char::REPLACEMENT_CHARACTER)
            && !OWN_FILE.iter().any(|word| text.contains(word));
        let (mut edit, is_namesake) = (Edit::default(), self.names.contains(&name));
        // From the end, so that an insertion moves no offset that is still needed.
        for (from_end, call) in script.commands.iter().rev().filter_map(Call::of).enumerate() {
            let is_by_name = call.is_by_name(&self.names);
            let gets_arguments = |name: &str| match kind {
                Kind::Alias => from_end == 0 && call.mentions(name),
                Kind::Function => call.passes_arguments_to(name),
            };
            edit.has_unknown_call |= kind == Kind::Function
                && call.is_of_variable()
                && call.program.text != self.again();
            let is_launch = is_namesake && gets_arguments(name)
                || call.starts(&self.names, self.catalog).is_some()
                    && (is_namesake || !call.is_bare_on_purpose(&self.names));
            // In `alias claude='load_nvm; claude'`, the program is not on PATH until then.
            let comes_late = kind == Kind::Alias
                && is_by_name
                && script.commands.len() > 1
                && !self.installed.contains(&call.program.text.as_str())
                && !self.definitions.functions.contains_key(&call.program.text);
            let prefix = if comes_late {
                Some(self.again().to_owned())
            } else if is_by_name && call.program.text == name {
                edit.calls_namesake = true;
                (kind == Kind::Function).then(|| self.again().to_owned())
            } else if is_by_name {
                edit.reaches_wrapper |= gets_arguments(&call.program.text);
                None
            } else if call.is_wrapped() || call.program.text == self.again() {
                edit.reaches_wrapper = true;
                None
            } else {
                (is_launch && self.runs_a_file(&call)).then(|| self.wrapper())
            };
            if let Some(prefix) = prefix.filter(|_| can_edit) {
                let text = edit.text.get_or_insert_with(|| text.to_owned());
                text.insert_str(call.program.at, &format!("{prefix} "));
                edit.reaches_wrapper = true;
            }
        }
        edit
    }

    /// The wrapper can start only a file: no function, alias or built-in command of the shell's.
    fn runs_a_file(&self, call: &Call) -> bool {
        let (program, all) = (&call.program.text, &self.definitions);
        let is_shells = all.own_words.contains(program) || all.aliases.contains_key(program);
        program.contains('/')
            || call.is_bare_on_purpose(&self.names)
            || (call.bypasses_functions || !is_shells)
                && os::on_path(Path::new(program)).next().is_some()
    }

    fn wrapper(&self) -> String {
        let pid = if matches!(self.shell, Shell::Fish) { "$fish_pid" } else { "$$" };
        format!("{} {FLAG} {pid} --", self.executable)
    }

    /// The word to put before a function's call of its own name. A function that loads nvm late
    /// removes itself first, so the name needs wrapping anew. Claude Code copies functions without
    /// variables into its tools' shells, where the word then vanishes.
    fn again(&self) -> &'static str {
        if matches!(self.shell, Shell::Fish) { "__ray_wrap_again" } else { "${__ray_wrap_again-}" }
    }

    /// The function for a name that the user has not defined. It outlives ray-wrap's removal.
    fn function(&self, name: &str) -> String {
        let (executable, wrapper) = (&self.executable, self.wrapper());
        // The `return` keeps the shell from replacing a subshell with the wrapper.
        let body = format!(
            r#"{SIGNATURE}; if [[ -x {executable} ]]; then {wrapper} {name} "$@"; else command {name} "$@"; fi; return $?"#
        );
        match self.shell {
            Shell::Bash => format!("function {name} {{ {body}; }}"),
            Shell::Zsh => body,
            // When Ctrl-C kills a program, fish drops only the rest of the function around it. An
            // outer function notices that, and has fish drop the rest of the line too.
            Shell::Fish => format!(
                "function __ray_wrap_run_{name} --no-scope-shadowing
                    if test -x {executable}; {wrapper} {name} $argv; else; command {name} $argv; end
                    set __ray_wrap_status $status
                end
                function {name}; {SIGNATURE}
                    set -l __ray_wrap_status
                    __ray_wrap_run_{name} $argv
                    set -q __ray_wrap_status[1]; and return $__ray_wrap_status
                    command sh -c \"kill -INT $fish_pid\"
                    return 130
                end"
            ),
        }
    }

    /// Each definition stands alone, so that one which the shell refuses stops no other.
    fn define(&self, name: &str, text: &str) -> String {
        match self.shell {
            Shell::Bash => format!("eval {} 2>/dev/null || :", self.quote(text)),
            Shell::Zsh => format!("functions[{name}]={}", self.quote(text)),
            Shell::Fish => format!("printf %s {} | source", self.quote(text)),
        }
    }

    fn undefine(&self, name: &str) -> String {
        let command = if matches!(self.shell, Shell::Fish) { "functions -e" } else { "unset -f" };
        format!("{command} {name}")
    }

    fn quote(&self, text: &str) -> String {
        quote(text, self.shell)
    }
}
