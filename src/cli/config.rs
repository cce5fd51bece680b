//! `config`.

use std::path::Path;
use std::process::ExitCode;

use anyhow::{Result, ensure};
use serde_json::Value;

use super::{WRONG_CALL, deliver, say, wrap};
use crate::channel::Runtime;
use crate::config::{Config, key_names};
use crate::os::warn;
use crate::supervisor::Command;
use crate::text::clean;

#[derive(clap::Args)]
pub struct Arguments {
    /// Only report problems, and exit 2 if there are any
    #[arg(long)]
    check: bool,
    /// Have the agents that are running read their files again
    #[arg(long, conflicts_with = "check")]
    apply: bool,
}

pub fn run(
    arguments: &Arguments,
    flags: &wrap::Arguments,
    file: Option<&Path>,
) -> Result<ExitCode> {
    let mut config = super::load_config(file);
    flags.override_in(&mut config);
    config.load_definitions(None);
    config.problems.iter().for_each(|problem| warn(problem.to_string()));
    if arguments.apply {
        apply(file)?;
        if !config.problems.is_empty() {
            return Ok(WRONG_CALL.into());
        }
    } else if !arguments.check {
        print(&config)?;
    } else if !config.problems.is_empty() {
        return Ok(WRONG_CALL.into());
    } else if config.files.is_empty() {
        say("ok: no config file, so the defaults apply")?;
    } else {
        config
            .files
            .iter()
            .try_for_each(|file| say(format!("ok: {}", clean(&file.to_string_lossy()))))?;
    }
    Ok(ExitCode::SUCCESS)
}

fn apply(file: Option<&Path>) -> Result<()> {
    let mut entries = Runtime::existing().map(|runtime| runtime.entries()).unwrap_or_default();
    entries.retain(|entry| !entry.has_exited());
    let (reached, missed): (Vec<_>, Vec<_>) =
        entries.iter().partition(|entry| deliver::to_agent(entry, Command::Reload, file));
    let plural = if reached.len() == 1 { "" } else { "s" };
    say(format!("applied to {} agent{plural}", reached.len()))?;
    let missed: Vec<String> = missed.iter().map(|entry| entry.name()).collect();
    ensure!(missed.is_empty(), "cannot reach {}", missed.join(", "));
    Ok(())
}

fn print(config: &Config) -> Result<()> {
    let settings = serde_json::to_value(&config.settings)?;
    let rules = config.settings.harness.iter().flat_map(|(program, rules)| {
        rules.keys().map(move |state| vec!["harness", program, state.name()])
    });
    let paths: Vec<Vec<&str>> =
        key_names().map(|key| key.split('.').collect()).chain(rules).collect();
    let mut last_table: &[&str] = &[];
    for path in &paths {
        let Some((key, table)) = path.split_last() else { continue };
        if std::mem::replace(&mut last_table, table) != table {
            let names: Vec<String> = table.iter().map(|name| quoted(name)).collect();
            say(format!("\n[{}]", names.join(".")))?;
        }
        let origin =
            config.origins.get(&path.join(".")).map_or("default".to_owned(), |from| clean(from));
        match path.iter().fold(&settings, |value, key| &value[key]) {
            Value::Null => say(format!("# {key} is not set"))?,
            value => say(format!("{key} = {}  # {origin}", toml::Value::try_from(value)?))?,
        }
    }
    Ok(())
}

fn quoted(name: &str) -> String {
    let is_bare = |c: char| c.is_ascii_alphanumeric() || "-_".contains(c);
    if !name.is_empty() && name.chars().all(is_bare) {
        name.to_owned()
    } else {
        Value::from(name).to_string()
    }
}
