//! Edits the hooks in a JSON settings file, leaving every other byte as it is.

use anyhow::{Context, Result};
use jsonc_parser::ast::{Array, Object, Value as Node};
use serde_json::{Value, json};

use super::splice::{Container, Document};
use crate::harness::{HookCommand, JsonHooks};

/// Several times what adding or removing all of our hooks takes.
const STEP_LIMIT: usize = 64;
const COMMAND_KEYS: [&str; 2] = ["command", "bash"];

pub fn add(before: Option<&str>, wanted: &JsonHooks) -> Result<String> {
    let command = &wanted.command;
    let Some(before) = before else { return Ok(format!("{:#}\n", wanted.file())) };
    let before = if crate::text::without_bom(before).trim().is_empty() { "{}\n" } else { before };
    let entry = |event: &str| wanted.entry(event);
    let is_current = |event: &str, node: &Node| {
        wanted.events.contains(&event) && Value::from(node.clone()) == entry(event)
    };
    let text = repeat(before, |document| Ok(remove_one(document, command, is_current)))?;
    repeat(&text, |document| {
        let root = &document.root;
        if wanted.setup.versioned && get(root, "version").is_none() {
            return document.with(&object(root), Some("version"), &json!(1)).map(Some);
        }
        let Some(hooks) = get(root, "hooks") else {
            return document.with(&object(root), Some("hooks"), &wanted.file()["hooks"]).map(Some);
        };
        let hooks = hooks.as_object().context("`hooks` is not an object")?;
        for &event in &wanted.events {
            let Some(entries) = get(hooks, event) else {
                return document
                    .with(&object(hooks), Some(event), &json!([entry(event)]))
                    .map(Some);
            };
            let entries =
                entries.as_array().with_context(|| format!("`hooks.{event}` is not a list"))?;
            if !entries.elements.iter().any(|node| is_current(event, node)) {
                return document.with(&list(entries), None, &entry(event)).map(Some);
            }
        }
        Ok(None)
    })
}

/// `None` if the file was ours alone.
pub fn remove(before: &str, wanted: &JsonHooks) -> Result<Option<String>> {
    let command = &wanted.command;
    if crate::text::without_bom(before).trim().is_empty() {
        return Ok(Some(before.to_owned()));
    }
    let after = repeat(before, |document| Ok(remove_one(document, command, |_, _| false)))?;
    // Whether the text is a new file as we write it, in this release or an earlier one, with
    // nothing added since.
    let as_made = |text: &str| {
        serde_json::from_str::<Value>(text).is_ok_and(|value| format!("{value:#}\n") == text)
    };
    let bare = JsonHooks { events: Vec::new(), ..*wanted }.file();
    let has_more = |left: Value| {
        left.as_object()
            .is_none_or(|left| left.iter().any(|(key, value)| bare.get(key) != Some(value)))
    };
    let was_ours =
        after != before && as_made(before) && !serde_json::from_str(&after).map_or(true, has_more);
    Ok((!was_ours).then_some(after))
}

/// One of our hooks, as a file has it.
pub struct Installed {
    pub event: String,
    /// The hook's place in the event's list.
    pub index: usize,
    pub executable: String,
    /// Format 1 does nothing once that executable has gone.
    pub needs_executable: bool,
}

pub fn installed(text: &str, command: &HookCommand) -> Vec<Installed> {
    let (settings, mut installed) = (value(text).unwrap_or_default(), Vec::new());
    for (event, entries) in settings["hooks"].as_object().into_iter().flatten() {
        for (index, entry) in entries.as_array().into_iter().flatten().enumerate() {
            let hooks = entry["hooks"].as_array().into_iter().flatten().chain([entry]);
            let lines = hooks.flat_map(|hook| COMMAND_KEYS.map(|key| hook[key].as_str())).flatten();
            let found = lines.filter_map(|line| command.executable_in(line));
            installed.extend(found.map(|(executable, needs_executable)| Installed {
                event: event.clone(),
                index,
                executable,
                needs_executable,
            }));
        }
    }
    installed
}

pub fn value(text: &str) -> Option<Value> {
    Some(Node::Object(Document::parse(crate::text::without_bom(text)).ok()?.root).into())
}

/// Takes steps until there is none left, reading the text anew for each.
fn repeat(text: &str, step: impl Fn(&Document) -> Result<Option<String>>) -> Result<String> {
    let mut body = crate::text::without_bom(text).to_owned();
    let bom = &text[..text.len() - body.len()];
    for _ in 0..STEP_LIMIT {
        let Some(next) = step(&Document::parse(&body)?)? else { return Ok(format!("{bom}{body}")) };
        body = next;
    }
    anyhow::bail!("it would take more than {STEP_LIMIT} changes; edit its hooks yourself")
}

/// Removes a hook of ours, and with it each container that we made for it. Hooks that the
/// user has put into our group stay.
fn remove_one(
    document: &Document,
    command: &HookCommand,
    keep: impl Fn(&str, &Node) -> bool,
) -> Option<String> {
    let root = &document.root;
    let hooks_at =
        root.properties.iter().rposition(|property| property.name.as_str() == "hooks")?;
    let hooks = root.properties[hooks_at].value.as_object()?;
    for (event_at, event) in hooks.properties.iter().enumerate() {
        let Some(entries) = event.value.as_array() else { continue };
        for (entry_at, entry) in entries.elements.iter().enumerate() {
            let is_ours = runs_us(entry, command);
            let in_group = place_in_group(entry, command).filter(|_| !is_ours);
            if !(is_ours || in_group.is_some()) || keep(event.name.as_str(), entry) {
                continue;
            }
            let outward = [(list(entries), entry_at), (object(hooks), event_at)];
            let (container, at) = (in_group.into_iter().chain(outward))
                .find(|(container, at)| !document.goes_with(container, *at))
                .unwrap_or((object(root), hooks_at));
            return Some(document.without(&container, at));
        }
    }
    None
}

fn runs_us(hook: &Node, command: &HookCommand) -> bool {
    let line = |key| get(hook.as_object()?, key)?.as_string_lit();
    COMMAND_KEYS
        .into_iter()
        .filter_map(line)
        .any(|line| command.executable_in(&line.value).is_some())
}

fn place_in_group(entry: &Node, command: &HookCommand) -> Option<(Container, usize)> {
    let group = get(entry.as_object()?, "hooks")?.as_array()?;
    Some((list(group), group.elements.iter().position(|hook| runs_us(hook, command))?))
}

/// Of a repeated key the last counts, as it does for the harnesses.
fn get<'a, 'b>(object: &'a Object<'b>, key: &str) -> Option<&'a Node<'b>> {
    object
        .properties
        .iter()
        .rfind(|property| property.name.as_str() == key)
        .map(|found| &found.value)
}

fn object(object: &Object) -> Container {
    Container::of(object.range, &object.properties)
}

fn list(list: &Array) -> Container {
    Container::of(list.range, &list.elements)
}
