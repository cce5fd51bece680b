//! What a definition cannot say: a hook's answer, a plugin's code, how a transcript is read.

mod copilot;
mod opencode;

use serde::Deserialize;
use serde_json::json;

pub use copilot::{Bookmark, REPLY_EVENT};

use super::{HookCommand, OneRun, Payload};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Protocol {
    #[default]
    Claude,
    Copilot,
    Opencode,
}

impl Protocol {
    /// What it needs of a payload, beyond what the rules do.
    pub fn fields(self) -> &'static [&'static str] {
        if self == Self::Copilot { copilot::FIELDS } else { &[] }
    }

    /// Under `--phases`, the answer to a hook that puts the instructions before the model, or
    /// lets it follow them.
    pub fn instruct(self, event: &str, payload: &Payload, instructions: &str) -> Option<String> {
        match self {
            Self::Claude => (event == "SessionStart").then(|| instructions.to_owned()),
            Self::Copilot => copilot::instruct(event, payload, instructions),
            Self::Opencode => None,
        }
    }

    pub fn can_instruct(self) -> bool {
        self != Self::Opencode
    }

    /// The answer that has the harness write a sequence to its terminal, if this hook takes one.
    pub fn write_sequence(
        self,
        event: &str,
        sequence: impl FnOnce() -> Option<String>,
    ) -> Option<String> {
        let sequence = (self == Self::Claude && event == "Stop").then(sequence)??;
        Some(json!({ "terminalSequence": sequence, "suppressOutput": true }).to_string())
    }

    /// For a harness whose hooks are a program of ours, and no entries in its settings.
    pub fn script(self, command: &HookCommand) -> Option<String> {
        (self == Self::Opencode).then(|| opencode::plugin(command))
    }

    /// The user's value with our hooks added. An outer wrapper's would be called a second time.
    pub fn add_to_variable(self, run: &OneRun) -> Option<String> {
        if self == Self::Opencode {
            return opencode::add_plugin(run);
        }
        let is_users = |path: &&str| !path.is_empty() && !path.starts_with(run.runtime_directory);
        let paths = run.inherited.as_deref().unwrap_or_default().split(':').filter(is_users);
        Some(paths.chain([run.directory]).collect::<Vec<_>>().join(":"))
    }

    /// Where the reply will be, if this hook ends a turn and only the transcript will have it.
    pub fn bookmark(self, event: &str, json: &str) -> Option<Bookmark> {
        (self == Self::Copilot).then(|| Bookmark::of(event, json))?
    }
}
