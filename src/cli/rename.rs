//! `rename`.

use std::ffi::OsString;
use std::path::Path;
use std::process::ExitCode;

use anyhow::{Result, ensure};

use super::{deliver, select, text_of};
use crate::channel::Target;
use crate::supervisor::Command;

#[derive(clap::Args)]
#[command(allow_missing_positional = true)]
pub struct Arguments {
    /// The agent's id, name, pid, pane or terminal; without it, this terminal's agent
    agent: Option<String>,
    /// The new name; an empty one brings back the project's
    name: OsString,
}

pub fn run(arguments: &Arguments, config_file: Option<&Path>) -> Result<ExitCode> {
    let command = Command::Rename { name: text_of(&arguments.name) };
    let has_arrived = match &arguments.agent {
        Some(agent) => {
            let entry = select::one(Some(agent))?;
            ensure!(!entry.has_exited(), "{} has exited", entry.name());
            deliver::to_agent(&entry, command, config_file)
        }
        None => {
            let target = Target::of_caller();
            ensure!(
                !matches!(target, Target::Nowhere),
                "no agent runs here; name one: `ray-wrap rename AGENT NAME`"
            );
            deliver::to(target, command, None, config_file)
        }
    };
    ensure!(has_arrived, "the agent cannot be reached; `ray-wrap doctor` may say why");
    Ok(ExitCode::SUCCESS)
}
