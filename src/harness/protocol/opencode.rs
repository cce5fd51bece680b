//! OpenCode's hooks are a JavaScript plugin.

use serde_json::{Map, Value, json};

use crate::harness::{HookCommand, OneRun};

pub fn plugin(command: &HookCommand) -> String {
    include_str!("opencode.js").replace("[/* command */]", &json!(command.words()).to_string())
}

/// A plugin named in the inline config adds to the user's, and unlike one in a config directory
/// does not make the start wait for npm. As a URL: early versions take a path for a package.
pub fn add_plugin(run: &OneRun) -> Option<String> {
    let mut config: Map<String, Value> = match &run.inherited {
        Some(users) => serde_json::from_str(users).ok()?,
        None => Map::new(),
    };
    let plugins = config.entry("plugin").or_insert(json!([])).as_array_mut()?;
    plugins.retain(|path| !path.as_str().is_some_and(|path| path.contains(run.runtime_directory)));
    plugins.push(format!("file://{}/ray-wrap.js", run.directory).into());
    Some(Value::Object(config).to_string())
}
