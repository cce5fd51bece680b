//! A hook's JSON, cut down while it is read to the few short fields that its definition names.
//!
//! A payload can hold a whole conversation. What is left of it fits a channel message, and a
//! recording keeps no more than that.

use std::borrow::Cow;
use std::fmt;

use serde::de::{DeserializeSeed, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::Definition;

const EVENT: [&str; 3] = ["/hook_event_name", "/hookName", "/type"];
const DEPTH_LIMIT: usize = 4;
const ITEM_LIMIT: usize = 32;
/// A task is the start of a prompt, and a question with its choices the end of a reply.
const HEAD_BYTES: usize = 240;
const TAIL_BYTES: usize = 2048;

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Payload(Value);

impl Default for Payload {
    fn default() -> Self {
        Self(Map::new().into())
    }
}

impl Payload {
    pub fn parse(json: &str, definition: &Definition) -> Option<Self> {
        let fields = &definition.payload;
        let of_rules = definition
            .hook
            .iter()
            .flat_map(|(_, rule)| rule.when.keys().chain(&rule.text).chain(&rule.id));
        let own = [&fields.session, &fields.model, &fields.effort, &fields.mode, &fields.subagent]
            .into_iter()
            .flatten();
        let of_protocol = definition.protocol.map_or(&[][..], |protocol| protocol.fields());
        let pointers =
            of_rules.chain(own).map(String::as_str).chain(EVENT).chain(of_protocol.iter().copied());
        let keys: Vec<&str> = pointers.flat_map(|pointer| pointer.split('/')).collect();
        let mut deserializer = serde_json::Deserializer::from_str(json);
        let kept = deserializer
            .deserialize_map(Trim { depth: 0, is_in_list: false, keys: Some(&keys) })
            .ok()?;
        deserializer.end().ok().map(|()| Self(kept))
    }

    /// The text at a JSON pointer, or nothing.
    pub fn text(&self, pointer: &str) -> &str {
        self.0.pointer(pointer).and_then(Value::as_str).unwrap_or_default()
    }

    /// The first of these that has any text.
    pub fn any(&self, pointers: &[impl AsRef<str>]) -> &str {
        let mut texts = pointers.iter().map(|pointer| self.text(pointer.as_ref()));
        texts.find(|text| !text.is_empty()).unwrap_or_default()
    }

    /// The text at the first pointer that has any. A `*` gives all the items of a list, a line
    /// each.
    pub fn lines(&self, pointers: &[String]) -> String {
        let mut texts = pointers.iter().map(|pointer| self.texts(pointer).join("\n"));
        texts.find(|text| !text.is_empty()).unwrap_or_default()
    }

    /// The texts at a pointer, in which `*` stands for each item of a list.
    pub fn texts(&self, pointer: &str) -> Vec<&str> {
        let Some((list, rest)) = pointer.split_once("/*") else { return vec![self.text(pointer)] };
        let items = self.0.pointer(list).and_then(Value::as_array).into_iter().flatten();
        items.filter_map(|item| item.pointer(rest)?.as_str()).collect()
    }

    pub fn event(&self) -> &str {
        self.any(&EVENT)
    }
}

impl<'de> Deserialize<'de> for Payload {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Trim { depth: 0, is_in_list: false, keys: None }).map(Self)
    }
}

/// JavaScript writes half a surrogate pair where it has cut a string, and serde refuses that.
pub fn mend_surrogates(json: &str) -> Cow<'_, str> {
    let unit = |at: usize| u16::from_str_radix(json.get(at..at + 6)?.strip_prefix("\\u")?, 16).ok();
    let (mut mended, mut next) = (Cow::Borrowed(json), 0);
    for at in memchr::memchr_iter(b'\\', json.as_bytes()) {
        if at < next {
            continue;
        }
        next = at + 2;
        match unit(at) {
            Some(0xd800..0xdc00) if matches!(unit(at + 6), Some(0xdc00..0xe000)) => next = at + 12,
            Some(0xd800..0xe000) => mended.to_mut().replace_range(at..at + 6, "\\ufffd"),
            _ => {}
        }
    }
    mended
}

fn trimmed(text: &str, tail: usize) -> String {
    let text = text.trim();
    if text.len() <= HEAD_BYTES + tail + '…'.len_utf8() {
        return text.to_owned();
    }
    format!(
        "{}…{}",
        &text[..text.floor_char_boundary(HEAD_BYTES)],
        &text[text.ceil_char_boundary(text.len() - tail)..]
    )
}

#[derive(Clone, Copy)]
struct Trim<'a> {
    depth: usize,
    is_in_list: bool,
    /// The keys to keep, at any depth; `None` for all.
    keys: Option<&'a [&'a str]>,
}

impl<'de> DeserializeSeed<'de> for Trim<'_> {
    type Value = Value;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Value, D::Error> {
        if self.depth > DEPTH_LIMIT {
            return IgnoredAny::deserialize(deserializer).map(|_| Value::Null);
        }
        deserializer.deserialize_any(self)
    }
}

/// As text, so that a pattern can match them.
macro_rules! keep_scalars {
    ($($method:ident: $kind:ty),*) => {
        $(fn $method<E>(self, value: $kind) -> Result<Value, E> { Ok(value.to_string().into()) })*
    };
}

impl<'de> Visitor<'de> for Trim<'_> {
    type Value = Value;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a JSON object")
    }

    keep_scalars!(visit_bool: bool, visit_i64: i64, visit_u64: u64, visit_f64: f64);

    fn visit_unit<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_str<E>(self, text: &str) -> Result<Value, E> {
        Ok(trimmed(text, if self.is_in_list { HEAD_BYTES } else { TAIL_BYTES }).into())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Value, A::Error> {
        let mut kept = Vec::new();
        while let Some(item) =
            items.next_element_seed(Self { depth: self.depth + 1, is_in_list: true, ..self })?
        {
            kept.push(item);
            if kept.len() == ITEM_LIMIT {
                if items.next_element::<IgnoredAny>()?.is_some() {
                    kept.push("…".into());
                }
                while items.next_element::<IgnoredAny>()?.is_some() {}
                break;
            }
        }
        Ok(kept.into())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<Value, A::Error> {
        let mut kept = Map::new();
        while let Some(key) = entries.next_key::<String>()? {
            if self.keys.is_some_and(|keys| !keys.contains(&key.as_str())) {
                entries.next_value::<IgnoredAny>()?;
                continue;
            }
            match entries.next_value_seed(Self { depth: self.depth + 1, ..self })? {
                Value::Null => {}
                value => drop(kept.insert(key, value)),
            }
        }
        Ok(kept.into())
    }
}
