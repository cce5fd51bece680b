//! A hook's JSON, cut down while it is read to the few short fields that adapters look at.
//!
//! A payload can hold a whole conversation. What is left of it fits a channel message, and a
//! recording keeps no more than that.

use std::fmt;

use serde::de::{DeserializeSeed, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::state::Signal;
use crate::title::clean;

/// The keys kept, at any depth.
const KEYS: &str = "hook_event_name hookName type session_id sessionId sessionID conversation_id \
    thread-id agent_id agentId model modelID id effort level reasoning_effort variant llm_request info \
    prompt last_assistant_message prompt_response text background_tasks status source reason \
    notification_type message error name data details tool_name tool_input toolName toolArgs command description \
    properties permission patterns questions question requestID reply parentID trigger";
const DEPTH_LIMIT: usize = 4;
const ITEM_LIMIT: usize = 8;
/// A task is the start of a prompt, and a question the end of a reply.
const TEXT_END_BYTES: usize = 240;
const CLOSERS: &str = "\"'”’»›)]}>）」』】*_`~";

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Payload(Value);

impl Default for Payload {
    fn default() -> Self {
        Self(Map::new().into())
    }
}

impl Payload {
    /// The text at a JSON pointer, or nothing.
    pub fn text(&self, pointer: &str) -> &str {
        self.0.pointer(pointer).and_then(Value::as_str).unwrap_or_default()
    }

    /// The first of these that has any text.
    pub fn any(&self, pointers: &[&str]) -> &str {
        let mut texts = pointers.iter().map(|pointer| self.text(pointer));
        texts.find(|text| !text.is_empty()).unwrap_or_default()
    }

    pub fn items(&self, pointer: &str) -> &[Value] {
        self.0.pointer(pointer).and_then(Value::as_array).map_or(&[], Vec::as_slice)
    }

    pub fn event(&self) -> &str {
        self.any(&["/hook_event_name", "/hookName", "/type"])
    }

    pub fn session(&self) -> &str {
        self.any(&[
            "/conversation_id",
            "/session_id",
            "/sessionId",
            "/sessionID",
            "/thread-id",
            "/properties/sessionID",
        ])
    }

    pub fn model(&self) -> &str {
        self.any(&["/model", "/llm_request/model", "/properties/info/model/id"])
    }

    pub fn effort(&self) -> &str {
        self.any(&["/effort/level", "/reasoning_effort"])
    }

    pub fn is_of_subagent(&self) -> bool {
        !self.any(&["/agent_id", "/agentId"]).is_empty()
    }

    /// What a prompt hook means: it also fires for prompts that the user did not write.
    pub fn prompt(&self) -> Option<Signal> {
        let first_line = self.text("/prompt").lines().next().unwrap_or_default();
        match first_line {
            _ if self.is_of_subagent() => None,
            "<task-notification>" | "<system_notification>" => Some(Signal::Busy),
            _ => Some(Signal::Prompt { task: clean(first_line) }),
        }
    }

    /// The last line of the reply at `pointer`, if it ends in a question mark.
    pub fn question(&self, pointer: &str) -> Option<String> {
        let reply = self.text(pointer);
        let ending = reply.trim_end_matches(|c: char| c.is_whitespace() || CLOSERS.contains(c));
        let last_line = |text: &str| clean(text.lines().next_back().unwrap_or_default());
        // A code block that happens to end in `?` asks nothing.
        let in_code_block = reply[ending.len()..].contains("```");
        (ending.ends_with(['?', '？', '؟']) && !in_code_block).then(|| last_line(reply.trim_end()))
    }

    /// What a permission dialog asks, from the tool call in it.
    pub fn tool_request(&self) -> String {
        let what = ["/tool_input/questions/0/question", "/tool_input/command", "/tool_name"];
        clean(self.any(&what))
    }
}

impl<'de> Deserialize<'de> for Payload {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Trim { depth: 0 }).map(Self)
    }
}

fn trimmed(text: &str) -> String {
    let text = text.trim();
    if text.len() <= 2 * TEXT_END_BYTES + '…'.len_utf8() {
        return text.to_owned();
    }
    let head = text.floor_char_boundary(TEXT_END_BYTES);
    let tail = text.ceil_char_boundary(text.len() - TEXT_END_BYTES);
    format!("{}…{}", &text[..head], &text[tail..])
}

#[derive(Clone, Copy)]
struct Trim {
    depth: usize,
}

impl<'de> DeserializeSeed<'de> for Trim {
    type Value = Value;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Value, D::Error> {
        if self.depth > DEPTH_LIMIT {
            return IgnoredAny::deserialize(deserializer).map(|_| Value::Null);
        }
        deserializer.deserialize_any(self)
    }
}

macro_rules! drop_scalars {
    ($($method:ident: $kind:ty),*) => {
        $(fn $method<E>(self, _: $kind) -> Result<Value, E> { Ok(Value::Null) })*
    };
}

impl<'de> Visitor<'de> for Trim {
    type Value = Value;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a JSON object")
    }

    drop_scalars!(visit_bool: bool, visit_i64: i64, visit_u64: u64, visit_f64: f64);

    fn visit_unit<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_str<E>(self, text: &str) -> Result<Value, E> {
        Ok(trimmed(text).into())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Value, A::Error> {
        let mut kept = Vec::new();
        while let Some(item) = items.next_element_seed(Self { depth: self.depth + 1 })? {
            kept.push(item);
            if kept.len() == ITEM_LIMIT {
                while items.next_element::<IgnoredAny>()?.is_some() {}
                break;
            }
        }
        Ok(kept.into())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<Value, A::Error> {
        let mut kept = Map::new();
        while let Some(key) = entries.next_key::<String>()? {
            if !KEYS.split(' ').any(|known| known == key) {
                entries.next_value::<IgnoredAny>()?;
                continue;
            }
            match entries.next_value_seed(Self { depth: self.depth + 1 })? {
                Value::Null => {}
                value => drop(kept.insert(key, value)),
            }
        }
        Ok(kept.into())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn question(reply: &str) -> Option<String> {
        let json = serde_json::json!({ "text": reply });
        serde_json::from_value::<Payload>(json).unwrap().question("/text")
    }

    #[test]
    fn a_question_mark_counts_behind_quotes_brackets_and_markdown() {
        for last in ["Go on?", "**Go on?**", "(“Go on?”)", "続けますか？」", "`x`?_"] {
            let long_reply = format!("{}\n{last} \n", "é".repeat(9999));
            assert_eq!(question(&long_reply).as_deref(), Some(last));
        }
    }

    #[test]
    fn an_earlier_question_or_one_in_code_is_none() {
        for reply in ["Why? Because.", "", "Use this:\n```rust\nread()?\n```"] {
            assert_eq!(question(reply), None, "{reply}");
        }
    }
}
