//! The tables of a definition that say how its conversations are found and taken up again.

use serde::Deserialize;

use super::ordered::Rules;
use super::pattern::Pattern;
use crate::state::State;

/// How a conversation is taken up again. A flag that is in none of these lists is not known, so
/// `resume` asks before it goes on without that flag.
#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Resume {
    /// The words that open a session, with `{id}` for its id.
    pub arguments: Vec<String>,
    /// The words that let the user choose a conversation.
    pub picker: Vec<String>,
    /// The words that print its sessions as a JSON array, each with its `id` and its `title`.
    pub list: Vec<String>,
    /// The flags and subcommands that carry over: with no value, with one, and with any number.
    pub switches: Vec<String>,
    pub options: Vec<String>,
    pub lists: Vec<String>,
    /// Other ways to choose a conversation, which give way to `arguments`.
    pub selectors: Vec<String>,
    /// Selectors that go on in a copy of the conversation, which has another id.
    pub forks: Vec<String>,
    /// Flags whose work is done at the first start, such as making a worktree.
    pub once: Vec<String>,
    /// Flags whose value is an API key.
    pub keys: Vec<String>,
    /// A word that is no flag names the directory to work in, and is no prompt.
    pub operand_is_directory: bool,
    /// Globs for the flags and variables that widen its rights, as `NAME` or `NAME=VALUE`, and
    /// for the exceptions among those.
    pub widening: Vec<String>,
    pub narrowing: Vec<String>,
    /// The permission modes by the names that its hooks give them, the narrowest first.
    pub modes: Rules<PermissionMode>,
    /// The flags that are left out once its hooks have told of another model.
    pub model_flags: Vec<String>,
    /// Globs for the variables that choose its account, provider or directory of sessions. Of
    /// the `secrets` that are not `variables` too, only a digest is stored.
    pub variables: Vec<String>,
    pub secrets: Vec<String>,
    /// More secrets, each list of which counts only if the variable that is its key is set.
    pub secrets_with: Rules<Vec<String>>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct PermissionMode {
    /// The flags that start it in this mode, as `NAME` or `NAME=VALUE`. The first is the one to add.
    pub flags: Vec<String>,
    /// What one of the screen's last rows shows in this mode.
    pub footer: Option<Pattern>,
}

/// Where the id of the running session can be found, other than in hooks.
#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct SessionFiles {
    /// The harness's directory, below the user's home. The paths here are relative to it.
    pub directory: String,
    /// A variable that names another directory, and what goes after its value.
    pub moved_by: Option<String>,
    pub moved_to: String,
    /// A file with `{pid}` in its name.
    pub pid_file: Option<String>,
    /// A file that the harness keeps open. The group `id` is the session's.
    pub open_file: Option<Pattern>,
    /// A glob for all conversations, of which ours is the one that has our words.
    pub transcripts: Option<String>,
    /// Flags and variables that name another directory, each with the glob from there.
    pub transcripts_by: Rules<String>,
    /// Where the id is: at a JSON pointer in the file's first value, or in the group `id` of its
    /// path.
    pub id_at: Option<String>,
    pub id_in_path: Option<Pattern>,
    /// A transcript whose first line matches is a subagent's or a side chat's, unless that line
    /// matches the second pattern too.
    pub aside: Option<Pattern>,
    pub aside_unless: Option<Pattern>,
    /// A glob with `{id}`, which matches once there is anything to resume.
    pub saved: Option<String>,
    /// Where a pid file names the job that its conversation has moved to, and where that job's
    /// own pid file has the same name.
    pub moved_at: Option<String>,
    pub job_at: Option<String>,
}

/// How to read the conversations that a harness carries on without their terminal.
#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Background {
    /// The words that open one, with `{id}`, if those of `[resume]` do not.
    pub arguments: Vec<String>,
    /// A glob for the record of each job, and where that names the session which the job came from.
    pub jobs: Option<String>,
    pub moved_from_at: Option<String>,
    /// Patterns for the pid file of a job that has no conversation, and of one that no terminal shows.
    pub spare: Option<Pattern>,
    pub alone: Option<Pattern>,
    /// For a harness with a daemon and no jobs: the JSON file with the daemon's `pid`, and a glob
    /// with `{id}` for a conversation's transcript.
    pub daemon_pid_file: Option<String>,
    pub transcript: Option<String>,
    /// A pattern for each state, of which the first that matches counts. They are tried on a job's
    /// pid file or record, or on a transcript's lines from the last.
    pub states: Rules<Pattern>,
}

impl Background {
    pub fn state_in(&self, text: &str) -> Option<State> {
        let mut matching = self.states.iter().filter(|(_, pattern)| pattern.is_in_all_of(text));
        matching.find_map(|(name, _)| State::from_name(name))
    }
}

impl SessionFiles {
    pub fn has_files(&self) -> bool {
        self.pid_file.is_some() || self.open_file.is_some() || self.transcripts.is_some()
    }
}
