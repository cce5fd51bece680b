//! The tables of a definition that say how its conversations are found and taken up again.

use serde::Deserialize;

use super::pattern::Pattern;

/// How a conversation is taken up again.
#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Resume {
    /// With `{id}` for the session's.
    pub arguments: Vec<String>,
    /// Those that let the user choose a conversation.
    pub picker: Vec<String>,
    /// The flags that carry over: with no value, with one, and with any number.
    pub switches: Vec<String>,
    pub options: Vec<String>,
    pub lists: Vec<String>,
}

/// Where the id of the running session can be found, other than in hooks.
#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct SessionFiles {
    /// Below the user's home. The paths here are relative to it.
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
    /// Where the id is: at a JSON pointer in the file's first value, or in the group `id` of its
    /// path.
    pub id_at: Option<String>,
    pub id_in_path: Option<Pattern>,
    /// A glob with `{id}`, which matches once there is anything to resume.
    pub saved: Option<String>,
}
