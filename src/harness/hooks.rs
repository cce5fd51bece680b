//! How each kind of harness is told to call `ray-wrap hook`, for good or for one run.

use serde_json::{Map, Value, json};

/// Hooks are abandoned after this many seconds, so that not even a hung disk holds up a turn.
pub const TIMEOUT_SECONDS: u32 = 5;

/// Where a harness keeps the user's hooks, and the shape of ours.
pub struct HookFile {
    /// A variable that names the directory, and the path from there.
    pub moved_by: (&'static str, &'static str),
    pub below_home: &'static str,
    pub content: HookContent,
    /// What the user still has to do or know after `setup`.
    pub afterwards: &'static str,
}

pub enum HookContent {
    Json(JsonHooks),
    /// A file of our own.
    Script(fn(&HookCommand) -> String),
}

/// Entries merged into lists under `hooks`.
#[derive(Clone, Copy)]
pub struct JsonHooks {
    pub events: &'static [&'static str],
    pub entry: fn(event: &str, command: String) -> Value,
    /// Whether the file must say `"version": 1`.
    pub versioned: bool,
}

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

    /// It succeeds even once ray-wrap is uninstalled: a failing hook can block a prompt.
    pub fn line(&self, event: &str) -> String {
        let words = self.words().into_iter().chain([event]);
        format!("{} 2>/dev/null || true", shlex::try_join(words).unwrap_or_default())
    }

    /// Whether `line` is one that `setup` wrote, from wherever ray-wrap was installed then.
    pub fn wrote(&self, line: &str) -> bool {
        let words = shlex::split(line).unwrap_or_default();
        matches!(words.as_slice(), [executable, hook, harness, _event, _, or, _]
            if hook == "hook" && harness == self.harness && or == "||"
                && (executable == self.executable || super::command_name(executable) == "ray-wrap"))
    }
}

impl HookContent {
    /// The whole of a file that holds our hooks alone.
    pub fn render(&self, command: &HookCommand) -> String {
        match *self {
            Self::Script(script) => script(command),
            Self::Json(hooks) => hooks.file(command).to_string(),
        }
    }
}

impl JsonHooks {
    pub fn file(&self, command: &HookCommand) -> Value {
        let list =
            |event: &&str| (event.to_string(), json!([(self.entry)(event, command.line(event))]));
        let mut file = Map::new();
        file.extend(self.versioned.then(|| ("version".to_owned(), json!(1))));
        file.insert("hooks".to_owned(), self.events.iter().map(list).collect());
        Value::Object(file)
    }
}

/// The entry that Claude Code and Codex take.
pub fn command_group(_event: &str, command: String) -> Value {
    json!({ "hooks": [{ "type": "command", "command": command, "timeout": TIMEOUT_SECONDS }] })
}

/// What an adapter needs to know to add hooks for one run.
pub struct OneRun<'a> {
    pub command: HookCommand<'a>,
    /// An empty directory that lasts as long as the run.
    pub directory: &'a str,
    /// The directory in which every wrapper has its own.
    pub runtime_directory: &'a str,
    pub variable: &'a dyn Fn(&str) -> Option<String>,
    /// Whether the agent is to keep a phase.
    pub phases: bool,
}

#[derive(Default)]
pub struct Injection {
    /// Paths within the directory, and their content.
    pub files: Vec<(&'static str, String)>,
    pub variables: Vec<(&'static str, String)>,
    /// To go before the harness's own arguments.
    pub arguments: Vec<String>,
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
