//! Copilot CLI gives a reply only in its transcript, and only once the hook that ends the turn
//! has returned.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::harness::{Payload, mend_surrogates};

/// The event of the hook that ray-wrap makes out of such a reply.
pub const REPLY_EVENT: &str = "transcript.reply";
pub const FIELDS: &[&str] = &["/toolName", "/toolArgs/command"];

#[derive(Serialize, Deserialize)]
pub struct Bookmark {
    pub path: PathBuf,
    /// The hook's own, which tells this turn's end from an earlier one.
    timestamp: u64,
}

impl Bookmark {
    pub(super) fn of(event: &str, json: &str) -> Option<Self> {
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Stop {
            transcript_path: PathBuf,
            timestamp: u64,
            agent_id: Option<String>,
        }
        let stop: Stop = (event == "agentStop").then(|| serde_json::from_str(json))?.ok()?;
        let bookmark = Self { path: stop.transcript_path, timestamp: stop.timestamp };
        stop.agent_id.is_none().then_some(bookmark)
    }

    /// The payload for `REPLY_EVENT`, once the transcript has reached that hook. It is JSON
    /// lines, and logs each hook with its payload, and subagents' events too.
    pub fn reply(&self, last_lines: &str) -> Option<Payload> {
        let parse = |line| serde_json::from_str::<Value>(&mend_surrogates(line));
        let mut own =
            last_lines.lines().rev().flat_map(parse).filter(|event| event["agentId"].is_null());
        let stop = own.find(|event| {
            let data = &event["data"];
            data["hookType"] == "agentStop" && data["input"]["timestamp"] == self.timestamp
        })?;
        let mut this_turn = own.take_while(|event| event["type"] != "user.message");
        let last_said =
            this_turn.find(|event| event["type"] == "assistant.message").unwrap_or_default();
        // Words that lead up to a tool call are no reply.
        let is_reply = last_said["data"]["toolRequests"][0].is_null();
        let text = is_reply.then_some(&last_said["data"]["content"]);
        let session = &stop["data"]["input"]["sessionId"];
        serde_json::from_value(json!({ "sessionId": session, "text": text })).ok()
    }
}

/// `--allow-tool` goes by a command's first word, which would allow `ray-wrap -- ANYTHING`.
pub fn instruct(event: &str, payload: &Payload, instructions: &str) -> Option<String> {
    let is_phase =
        payload.text("/toolName") == "bash" && sets_phase(payload.text("/toolArgs/command"));
    let answer = match event {
        "sessionStart" => json!({ "additionalContext": instructions }),
        "preToolUse" if is_phase => json!({ "permissionDecision": "allow" }),
        _ => return None,
    };
    Some(answer.to_string())
}

fn sets_phase(command: &str) -> bool {
    let is_word = |word: &str| word.chars().all(|c| c.is_alphanumeric() || matches!(c, '-' | '_'));
    command == "ray-wrap phase" || command.strip_prefix("ray-wrap phase ").is_some_and(is_word)
}
