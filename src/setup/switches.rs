//! Finds the settings by which a harness passes over hooks that are in place.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::{FILE_LIMIT, Installed, json};
use crate::harness::Switch;
use crate::os;
use crate::text::without_bom;

/// Returns the key and its file.
pub fn is_set(
    switch: &Switch,
    hook_file: &Path,
    installed: &[Installed],
) -> Option<(String, PathBuf)> {
    let path = if switch.file.starts_with("./") {
        PathBuf::from(&switch.file)
    } else {
        hook_file.with_file_name(&switch.file)
    };
    let text = os::read_text(&path, FILE_LIMIT).ok()?;
    let settings: Value = if switch.file.ends_with(".toml") {
        toml::from_str(without_bom(&text)).ok()?
    } else {
        json::value(&text)?
    };
    let entry = |hook: &Installed| {
        format!("{}:{}:{}:0", hook_file.display(), snake_case(&hook.event), hook.index)
    };
    let keys = installed.iter().map(entry).chain([String::new()]).map(|entry| {
        switch.key.iter().map(|key| key.replace("{entry}", &entry)).collect::<Vec<_>>()
    });
    let holds = |key: &Vec<String>| {
        let value = key.iter().fold(&settings, |value, key| &value[key]);
        *value == switch.is || value.as_array().is_some_and(|items| items.contains(&switch.is))
    };
    keys.into_iter().find(holds).map(|key| (key.join("."), path))
}

fn snake_case(name: &str) -> String {
    let with_breaks = name
        .char_indices()
        .flat_map(|(at, c)| (at > 0 && c.is_uppercase()).then_some('_').into_iter().chain([c]));
    with_breaks.collect::<String>().to_lowercase()
}
