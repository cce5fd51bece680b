//! Edits the hooks in a JSON settings file, leaving every other byte as it is.

use anyhow::{Context, Result};
use jsonc_parser::ast::{Array, Object, Value as Node};
use serde_json::{Value, json};

use super::splice::{Container, Document};
use crate::harness::{HookCommand, JsonHooks};
use crate::system;

pub fn add(before: Option<&str>, wanted: &JsonHooks, command: &HookCommand) -> Result<String> {
    let Some(before) = before else { return Ok(format!("{:#}\n", wanted.file(command))) };
    let before = if system::without_bom(before).trim().is_empty() { "{}\n" } else { before };
    let entry = |event: &str| (wanted.entry)(event, command.line(event));
    let is_current = |event: &str, node: &Node| {
        wanted.events.contains(&event) && Value::from(node.clone()) == entry(event)
    };
    let text = repeat(before, |document| Ok(remove_one(document, command, is_current)))?;
    repeat(&text, |document| {
        let root = &document.root;
        if wanted.versioned && get(root, "version").is_none() {
            return document.with(&object(root), Some("version"), &json!(1)).map(Some);
        }
        let Some(hooks) = get(root, "hooks") else {
            return document
                .with(&object(root), Some("hooks"), &wanted.file(command)["hooks"])
                .map(Some);
        };
        let hooks = hooks.as_object().context("`hooks` is not an object")?;
        for &event in wanted.events {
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
pub fn remove(before: &str, wanted: &JsonHooks, command: &HookCommand) -> Result<Option<String>> {
    if system::without_bom(before).trim().is_empty() {
        return Ok(Some(before.to_owned()));
    }
    let after = repeat(before, |document| Ok(remove_one(document, command, |_, _| false)))?;
    Ok((before != add(None, wanted, command)?).then_some(after))
}

pub fn is_on(text: &str, key: &str) -> bool {
    let is_on = |document: Document| Some(get(&document.root, key)?.as_boolean_lit()?.value);
    Document::parse(system::without_bom(text)).ok().and_then(is_on) == Some(true)
}

/// Takes steps until there is none left, reading the text anew for each.
fn repeat(text: &str, step: impl Fn(&Document) -> Result<Option<String>>) -> Result<String> {
    let mut body = system::without_bom(text).to_owned();
    let bom = &text[..text.len() - body.len()];
    while let Some(next) = step(&Document::parse(&body)?)? {
        body = next;
    }
    Ok(format!("{bom}{body}"))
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
    ["command", "bash"].into_iter().filter_map(line).any(|line| command.wrote(&line.value))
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
