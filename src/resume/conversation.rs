//! One entry of the store. It is stored data, so every later release has to read each version.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use super::launch::KeptLaunch;
use super::session::is_id;
use crate::state::Left;
use crate::tmux::TmuxPlace;

/// Version 1 lacks the fields that have a default.
const VERSION: u32 = 2;
/// Conversations that ended within this many seconds of each other are one loss.
const LOSS_SECONDS: u64 = 60;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Conversation {
    pub version: u32,
    /// The name of its file, less the ending.
    #[serde(skip)]
    pub id: String,
    pub harness: String,
    /// What `status` called it, and whether that name was given to it.
    pub name: String,
    pub is_named: bool,
    pub topic: String,
    pub directory: PathBuf,
    /// When it was first started, last at work, and cut off, in Unix seconds. After a power cut,
    /// the last is when that was noticed.
    #[serde(default)]
    pub began: u64,
    pub time: u64,
    #[serde(default)]
    pub cut_off: Option<u64>,
    /// The user has quit the harness, which has carried the conversation on in the background.
    #[serde(default)]
    pub is_quit: bool,
    pub session: Option<String>,
    /// False for a session that has had no prompt since it began, as after `/clear`.
    pub is_prompted: bool,
    #[serde(default)]
    pub left: Left,
    #[serde(default)]
    pub is_muted: bool,
    #[serde(default)]
    pub tmux: Option<TmuxPlace>,
    pub wrapper_flags: Vec<String>,
    #[serde(flatten)]
    pub launch: KeptLaunch,
}

impl Conversation {
    pub fn parse(id: &str, bytes: &[u8]) -> Result<Self> {
        let text = String::from_utf8_lossy(bytes);
        let json: serde_json::Value = serde_json::from_str(crate::text::without_bom(&text))
            .context("it is cut short or garbled")?;
        ensure!(
            (1..=VERSION).any(|version| json["version"] == version),
            "it is of version {}, and this ray-wrap reads up to {VERSION}",
            json["version"]
        );
        let mut conversation: Self = serde_json::from_value(json)?;
        ensure!(!conversation.launch.program.is_empty(), "it names no program");
        conversation.session.take_if(|id| !is_id(id));
        if conversation.version == 1 {
            conversation.began = conversation.time;
            conversation.cut_off = Some(conversation.time);
        }
        Ok(Self { id: id.to_owned(), ..conversation })
    }

    /// Whether the two were cut off by one event. `self` is the later.
    pub fn is_lost_with(&self, earlier: &Self) -> bool {
        self.cut_off <= earlier.cut_off.map(|time| time.saturating_add(LOSS_SECONDS))
    }

    pub fn to_json(&self) -> serde_json::Result<Vec<u8>> {
        serde_json::to_vec_pretty(&Self { version: VERSION, ..self.clone() })
    }
}
