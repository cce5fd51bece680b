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
    let events = hooks.properties.iter().enumerate();
    let path = events
        .filter_map(|(at, event)| Some((at, event, event.value.as_array()?)))
        .find_map(|(event_at, event, entries)| {
            let mut candidates = entries
                .elements
                .iter()
                .enumerate()
                .filter(|(_, node)| !keep(event.name.as_str(), node));
            let (at, within) =
                candidates.find_map(|(at, node)| Some((at, path_to_ours(node, command)?)))?;
            Some(
                within
                    .into_iter()
                    .chain([(list(entries), at), (object(hooks), event_at)])
                    .collect::<Vec<_>>(),
            )
        })?;
    let outermost = (object(root), hooks_at);
    let (container, at) = path
        .iter()
        .find(|(container, at)| !document.goes_with(container, *at))
        .unwrap_or(&outermost);
    Some(document.without(container, *at))
}

/// For an entry that runs us: where in its group, if it is a group.
fn path_to_ours(entry: &Node, command: &HookCommand) -> Option<Option<(Container, usize)>> {
    let runs_us = |node: &Node| {
        let line = |key| get(node.as_object()?, key)?.as_string_lit();
        ["command", "bash"].into_iter().filter_map(line).any(|line| command.wrote(&line.value))
    };
    if runs_us(entry) {
        return Some(None);
    }
    let group = get(entry.as_object()?, "hooks")?.as_array()?;
    Some(Some((list(group), group.elements.iter().position(runs_us)?)))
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
