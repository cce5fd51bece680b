//! Edits the hooks in a JSON settings file, leaving every other byte as it is.

use anyhow::{Context, Result, anyhow};
use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstInputValue, CstNode, CstObject, CstRootNode};
use serde_json::Value;

use crate::harness::{HookCommand, JsonHooks};
use crate::system;

/// A file that we create is indented with tabs, which tells it from a user's `{}` that we
/// filled: only the first goes again with the hooks.
const NEW_FILE: &str = "{\n\t\"hooks\": {}\n}\n";

pub fn add(before: Option<&str>, wanted: &JsonHooks, command: &HookCommand) -> Result<String> {
    edit(before.unwrap_or(NEW_FILE), |root| {
        if wanted.versioned && root.get("version").is_none() {
            root.insert(0, "version", 1.into());
        }
        let hooks = root.object_value_or_create("hooks").context("`hooks` is not an object")?;
        let entry = |event: &str| (wanted.entry)(command.line(event));
        let is_current =
            |event: &str, value: &Value| wanted.events.contains(&event) && *value == entry(event);
        remove_ours(&hooks, command, is_current);
        for event in wanted.events {
            let list = hooks.array_value_or_create(event);
            let list = list.with_context(|| format!("`hooks.{event}` is not a list"))?;
            let mut values = list.elements().into_iter().filter_map(|node| node.to_serde_value());
            if !values.any(|value| runs_us(&value, command)) {
                list.append(input(entry(event)));
            }
        }
        Ok(())
    })
}

/// `None` if the file was ours alone.
pub fn remove(before: &str, wanted: &JsonHooks, command: &HookCommand) -> Result<Option<String>> {
    if before == add(None, wanted, command)? {
        return Ok(None);
    }
    let mut removed = false;
    let after = edit(before, |root| {
        if let (Some(property), Some(hooks)) = (root.get("hooks"), root.object_value("hooks")) {
            removed = remove_ours(&hooks, command, |_, _| false);
            if removed && is_hollow(&hooks.children()) {
                property.remove();
            }
        }
        Ok(())
    })?;
    Ok(Some(if removed { after } else { before.to_owned() }))
}

pub fn is_on(text: &str, key: &str) -> bool {
    let mut value = None;
    let _ = edit(text, |root| {
        value = root.get(key).and_then(|property| property.value()?.to_serde_value());
        Ok(())
    });
    value == Some(Value::Bool(true))
}

fn edit(text: &str, change: impl FnOnce(&CstObject) -> Result<()>) -> Result<String> {
    let body = system::without_bom(text);
    let options = ParseOptions {
        allow_comments: true,
        allow_trailing_commas: true,
        allow_loose_object_property_names: false,
        allow_missing_commas: false,
        allow_single_quoted_strings: false,
        allow_hexadecimal_numbers: false,
        allow_unary_plus_numbers: false,
        ..ParseOptions::default()
    };
    let root = CstRootNode::parse(body, &options).map_err(|error| anyhow!("not JSON: {error}"))?;
    change(&root.object_value_or_create().context("it does not hold a JSON object")?)?;
    Ok(format!("{}{root}", &text[..text.len() - body.len()]))
}

/// Returns whether any entry went. A list goes with its last entry.
fn remove_ours(
    hooks: &CstObject,
    command: &HookCommand,
    keep: impl Fn(&str, &Value) -> bool,
) -> bool {
    let mut any = false;
    for property in hooks.properties() {
        let event = property.name().and_then(|name| name.decoded_value().ok()).unwrap_or_default();
        let Some(list) = property.array_value() else { continue };
        let mut removed = false;
        for node in list.elements() {
            if node.to_serde_value().is_some_and(|value| !keep(&event, &value)) {
                removed |= remove_from_entry(node, command);
            }
        }
        if removed && is_hollow(&list.children()) {
            property.remove();
        }
        any |= removed;
    }
    any
}

/// The user may have put hooks of their own into our group, and those stay.
fn remove_from_entry(entry: CstNode, command: &HookCommand) -> bool {
    let is_ours =
        |node: &CstNode| node.to_serde_value().is_some_and(|value| runs_us(&value, command));
    if !is_ours(&entry) {
        return false;
    }
    let group = entry.as_object().and_then(|entry| entry.array_value("hooks"));
    let members = group.map(|group| group.elements()).unwrap_or_default();
    match members.iter().all(is_ours) {
        true => entry.remove(),
        false => members.into_iter().filter(is_ours).for_each(CstNode::remove),
    }
    true
}

fn runs_us(entry: &Value, command: &HookCommand) -> bool {
    let mut lines = ["command", "bash"].into_iter().filter_map(|key| entry.get(key)?.as_str());
    let mut members = entry.get("hooks").and_then(Value::as_array).into_iter().flatten();
    lines.any(|line| command.wrote(line)) || members.any(|member| runs_us(member, command))
}

/// Whether a list or an object holds nothing, not even a comment.
fn is_hollow(children: &[CstNode]) -> bool {
    children.iter().all(|node| node.is_token() || node.is_whitespace() || node.is_newline())
}

fn input(value: Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(value) => CstInputValue::Bool(value),
        Value::Number(value) => CstInputValue::Number(value.to_string()),
        Value::String(value) => CstInputValue::String(value),
        Value::Array(items) => CstInputValue::Array(items.into_iter().map(input).collect()),
        Value::Object(map) => {
            CstInputValue::Object(map.into_iter().map(|(key, value)| (key, input(value))).collect())
        }
    }
}
