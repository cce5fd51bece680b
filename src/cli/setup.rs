//! `setup`.

use std::process::ExitCode;

use anyhow::{Result, anyhow};
use clap::builder::PossibleValuesParser;

use super::say;
use crate::harness;
use crate::setup::Edit;

const TMUX_LINES: &str = include_str!("setup.tmux.conf");

#[derive(clap::Args)]
pub struct Arguments {
    #[arg(value_parser = PossibleValuesParser::new(harness::ALL.iter().map(|h| h.name).chain(["tmux"])))]
    target: String,
    /// Take the hooks out again
    #[arg(long)]
    remove: bool,
    /// Show the change as a diff, and write nothing
    #[arg(long)]
    dry_run: bool,
}

pub fn run(arguments: &Arguments) -> Result<ExitCode> {
    let Some(harness) = harness::by_name(&arguments.target) else {
        let nothing = "# ray-wrap never writes to tmux.conf. Delete the lines that you added.";
        say(if arguments.remove { nothing } else { TMUX_LINES.trim_end() })?;
        return Ok(ExitCode::SUCCESS);
    };
    let edit = Edit::plan(harness, arguments.remove)?;
    let path = edit.path.display();
    if edit.changes_nothing() {
        let has = if arguments.remove { "no hooks of ray-wrap's" } else { "the hooks already" };
        say(format!("{path} has {has}."))?;
    } else if arguments.dry_run {
        say(edit.diff().trim_end())?;
    } else {
        edit.apply()
            .map_err(|e| anyhow!("cannot write {path}: {}", crate::system::describe(&e)))?;
        say(match arguments.remove {
            true => format!("Removed the hooks from {path}."),
            false => format!("Added the hooks to {path}.\n{}", harness.hook_file.afterwards),
        })?;
    }
    Ok(ExitCode::SUCCESS)
}
