//! How a harness is told to call `ray-wrap hook`, for good or for one run.

use serde_json::{Map, Value, json};

use super::{Definition, Launch, Setup, Version};

/// A shell of our own, so that a payload which is appended to the line, as an argument or a
/// here-document, reaches whichever of the two runs. The second is for after an upgrade that has
/// moved the first. It succeeds even with neither: a failing hook can block a prompt.
const SCRIPT: &str = r#""$0" "$@" || ray-wrap "$@" || true"#;

#[derive(Clone, Copy)]
pub struct HookCommand<'a> {
    pub executable: &'a str,
    pub harness: &'a str,
    pub one_run: bool,
}

impl HookCommand<'_> {
    /// All but the event.
    pub fn words(&self) -> Vec<&str> {
        let mut words = vec![self.executable, "hook", self.harness];
        words.extend(self.one_run.then_some("--one-run"));
        words
    }

    pub fn line(&self, event: &str) -> String {
        let words = shlex::try_join(self.words().into_iter().chain([event])).unwrap_or_default();
        format!("sh -c '{SCRIPT}' {words} 2>/dev/null")
    }

    /// If `setup` wrote `line`, in this format or in format 1: the executable that it names, and
    /// whether it needs that very one.
    pub fn executable_in(&self, line: &str) -> Option<(String, bool)> {
        let words = shlex::split(line)?;
        let (executable, hook, harness, is_format_1) = match words.as_slice() {
            [_, _, script, executable, hook, harness, _event, _] if script == SCRIPT => {
                (executable, hook, harness, false)
            }
            [executable, hook, harness, _event, _, or, _] if or == "||" => {
                (executable, hook, harness, true)
            }
            _ => return None,
        };
        let is_us = !is_format_1
            || executable == self.executable
            || super::command_name(executable) == "ray-wrap";
        (hook == "hook" && harness == self.harness && is_us)
            .then(|| (executable.clone(), is_format_1))
    }
}

/// Entries merged into lists under `hooks`.
pub struct JsonHooks<'a> {
    pub setup: &'a Setup,
    pub command: HookCommand<'a>,
    pub events: Vec<&'a str>,
}

impl<'a> JsonHooks<'a> {
    /// With only the events that `version` is known to take: one that it does not know can make
    /// a harness ignore its whole settings file.
    pub fn new(setup: &'a Setup, command: HookCommand<'a>, version: Version) -> Self {
        let events =
            setup.events.iter().map(String::as_str).filter(|event| setup.takes(event, version));
        Self { setup, command, events: events.collect() }
    }

    pub fn entry(&self, event: &str) -> Value {
        fn fill(value: &Value, line: &str) -> Value {
            match value {
                Value::String(text) => text.replace("{command}", line).into(),
                Value::Array(items) => items.iter().map(|item| fill(item, line)).collect(),
                Value::Object(fields) => {
                    fields.iter().map(|(key, field)| (key.clone(), fill(field, line))).collect()
                }
                other => other.clone(),
            }
        }
        fill(&self.setup.entry, &self.command.line(event))
    }

    /// The whole of a file that holds our hooks alone.
    pub fn file(&self) -> Value {
        let mut file = Map::new();
        file.extend(self.setup.versioned.then(|| ("version".to_owned(), json!(1))));
        let list = |event: &&str| (event.to_string(), json!([self.entry(event)]));
        file.insert("hooks".to_owned(), self.events.iter().map(list).collect());
        Value::Object(file)
    }
}

impl Setup {
    pub fn takes(&self, event: &str, version: Version) -> bool {
        self.since.get(event).is_none_or(|&since| since <= version)
    }
}

/// What it takes to add hooks for one run.
pub struct OneRun<'a> {
    pub launch: Launch<'a>,
    pub executable: &'a str,
    /// The directory for its files, which lasts at least as long as the run.
    pub directory: &'a str,
    /// The directory in which every wrapper has its own.
    pub runtime_directory: &'a str,
    /// The user's own value of the definition's variable.
    pub inherited: Option<String>,
    /// Whether the agent is to keep a phase.
    pub phases: bool,
}

pub struct Injection {
    /// Paths within the directory, and their content.
    pub files: Vec<(String, String)>,
    pub variable: Option<(String, String)>,
    /// The arguments that go before the harness's own.
    pub arguments: Vec<String>,
}

impl OneRun<'_> {
    pub fn injection(&self) -> Option<Injection> {
        let Definition { name, setup, one_run, protocol, .. } = self.launch.definition;
        let (setup, one_run) = (setup.as_ref()?, one_run.as_ref()?);
        // A script that only `--harness` names may not pass its arguments on.
        let takes_flags = self.launch.recognised && !self.launch.may_have_subcommand();
        if one_run.argument.is_some() && !takes_flags {
            return None;
        }
        let command = HookCommand { executable: self.executable, harness: name, one_run: true };
        let mut hooks = JsonHooks::new(setup, command, one_run.since);
        hooks.events.extend(one_run.phase_event.as_deref().filter(|_| self.phases));
        let content = protocol
            .and_then(|protocol| protocol.script(&command))
            .unwrap_or_else(|| hooks.file().to_string());
        let variable = match &one_run.variable {
            Some(name) => Some((name.clone(), protocol.unwrap_or_default().add_to_variable(self)?)),
            None => None,
        };
        let arguments = one_run
            .argument
            .iter()
            .chain(one_run.phase_argument.iter().filter(|_| self.phases && takes_flags));
        Some(Injection {
            files: one_run
                .files
                .clone()
                .into_iter()
                .chain([(one_run.hooks_file.clone(), content)])
                .collect(),
            variable,
            arguments: arguments
                .map(|argument| argument.replace("{directory}", self.directory))
                .collect(),
        })
    }
}

/// What the agent is told under `--phases`. `words` is empty if they come from a project's file,
/// which must not put text before the agent.
pub fn phase_instructions(words: &[String]) -> String {
    let choice = match words {
        [] => "Run `ray-wrap phase` alone to see the allowed words.".to_owned(),
        _ => format!("WORD is one of: {}.", words.join(", ")),
    };
    format!(
        "The user follows your work in the terminal's tab title. Whenever the phase of your work \
         changes, run the shell command `ray-wrap phase WORD` by itself; it needs no approval. \
         {choice}"
    )
}
