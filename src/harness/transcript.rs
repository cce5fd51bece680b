//! For a harness that gives a reply only in its transcript, and only once the hook that ends the
//! turn has returned.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::Payload;

/// The event of the hook that ray-wrap makes out of such a reply.
pub const REPLY_EVENT: &str = "transcript.reply";

pub struct Transcript {
    /// Where to look, if this hook ends a turn. It gets the payload whole.
    pub bookmark: fn(event: &str, json: &str) -> Option<Bookmark>,
    /// The payload for `REPLY_EVENT`, once the transcript's last lines have reached that hook.
    pub reply: fn(last_lines: &str, &Bookmark) -> Option<Payload>,
}

#[derive(Serialize, Deserialize)]
pub struct Bookmark {
    pub path: PathBuf,
    /// The hook's own, which tells this turn's end from an earlier one.
    pub timestamp: u64,
}
