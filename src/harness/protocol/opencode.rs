//! OpenCode's hooks are a JavaScript plugin.

use serde_json::{Map, Value, json};

use crate::harness::{HookCommand, OneRun};

pub fn plugin(command: &HookCommand) -> String {
    include_str!("opencode.js").replace("[/* command */]", &json!(command.words()).to_string())
}

/// A plugin named in the inline config adds to the user's, and unlike one in a config directory
/// does not make the start wait for npm. The name is a URL, as early versions take a path for a
/// package. OpenCode 2 passes over a plugin that is a file, but reports one that is missing.
pub fn add_plugin(run: &OneRun) -> Option<String> {
    let mut config: Map<String, Value> = match &run.inherited {
        Some(users) => serde_json::from_str(users).ok()?,
        None => Map::new(),
    };
    let plugins = config.entry("plugin").or_insert(json!([])).as_array_mut()?;
    let ours = Value::from(format!("file://{}/ray-wrap.js", run.directory));
    if !plugins.contains(&ours) {
        plugins.push(ours);
    }
    Some(Value::Object(config).to_string())
}
