//! `setup`.

use std::process::ExitCode;

use anyhow::Result;

use super::{WrongCall, say};
use crate::setup::{Goal, HookFile};

const TMUX_LINES: &str = include_str!("setup.tmux.conf");

#[derive(clap::Args)]
pub struct Arguments {
    /// A harness that has hooks, such as claude, or tmux
    target: String,
    /// Take the hooks out again
    #[arg(long)]
    remove: bool,
    /// Show the change as a diff, and write nothing
    #[arg(long)]
    dry_run: bool,
}

pub fn run(arguments: &Arguments) -> Result<ExitCode> {
    if arguments.target == "tmux" {
        let nothing = "# ray-wrap never writes to tmux.conf. Delete the lines that you added.";
        say(if arguments.remove { nothing } else { TMUX_LINES.trim_end() })?;
        return Ok(ExitCode::SUCCESS);
    }
    let catalog = crate::config::catalog();
    let Some(definition) =
        catalog.named(&arguments.target).filter(|definition| definition.is_agent())
    else {
        let names: Vec<&str> = catalog
            .agents()
            .filter(|agent| agent.setup.is_some())
            .map(|agent| agent.name.as_str())
            .collect();
        return Err(WrongCall(format!(
            "cannot set up `{}`; the choices are {} and tmux",
            arguments.target,
            names.join(", ")
        ))
        .into());
    };
    let Some(setup) = &definition.setup else {
        say(format!("There is nothing to set up: {} is read without hooks.", definition.name))?;
        return Ok(ExitCode::SUCCESS);
    };
    let file = HookFile::of(definition, setup)?;
    let goal = if arguments.remove { Goal::Remove } else { Goal::Add(file.version()) };
    let (edit, path) =
        (if arguments.dry_run { file.plan(goal) } else { file.apply(goal) }?, file.path.display());
    say(match goal {
        Goal::Remove if edit.changes_nothing() => format!("{path} has no hooks of ray-wrap's."),
        _ if edit.changes_nothing() => format!("{path} has the hooks already."),
        _ if arguments.dry_run => edit.diff(&file.path).trim_end().to_owned(),
        Goal::Remove => format!("Removed the hooks from {path}."),
        Goal::Add(_) => format!("Added the hooks to {path}.\n{}", setup.afterwards),
    })?;
    if matches!(goal, Goal::Add(None)) && !setup.since.is_empty() && !arguments.dry_run {
        say(format!(
            "No {} on PATH tells its version, so only the hooks that all versions take are there.",
            definition.name
        ))?;
    }
    Ok(ExitCode::SUCCESS)
}
