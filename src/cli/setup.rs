//! `setup`.

use std::process::ExitCode;

use anyhow::Result;

use super::{WrongCall, say};
use crate::harness::{Catalog, Definition, Setup};
use crate::setup::{Goal, HookFile};

const TMUX_LINES: &str = include_str!("setup.tmux.conf");

#[derive(clap::Args)]
pub struct Arguments {
    /// A harness that has hooks, such as claude, or tmux
    #[arg(required_unless_present = "remove")]
    target: Option<String>,
    /// Take the hooks out again; with no TARGET, those of every harness
    #[arg(long)]
    remove: bool,
    /// Show the change as a diff, and write nothing
    #[arg(long)]
    dry_run: bool,
}

pub fn run(arguments: &Arguments) -> Result<ExitCode> {
    let catalog = crate::config::catalog();
    let Some(target) = &arguments.target else { return remove_all(catalog, arguments) };
    if target == "tmux" {
        let nothing = "# ray-wrap never writes to tmux.conf. Delete the lines that you added.";
        say(if arguments.remove { nothing } else { TMUX_LINES.trim_end() })?;
        return Ok(ExitCode::SUCCESS);
    }
    let Some(definition) = catalog.named(target).filter(|definition| definition.is_agent()) else {
        let names: Vec<&str> = catalog
            .agents()
            .filter(|agent| agent.setup.is_some())
            .map(|agent| agent.name.as_str())
            .collect();
        return Err(WrongCall(format!(
            "cannot set up `{target}`; the choices are {} and tmux",
            names.join(", ")
        ))
        .into());
    };
    let Some(setup) = &definition.setup else {
        say(format!("There is nothing to set up: {} is read without hooks.", definition.name))?;
        return Ok(ExitCode::SUCCESS);
    };
    change(definition, setup, arguments)?;
    Ok(ExitCode::SUCCESS)
}

/// A file that cannot be changed is named, and stops none of the others.
fn remove_all(catalog: &Catalog, arguments: &Arguments) -> Result<ExitCode> {
    let mut code = ExitCode::SUCCESS;
    for definition in catalog.agents() {
        if let Some(Err(error)) =
            definition.setup.as_ref().map(|it| change(definition, it, arguments))
        {
            crate::os::warn(format!("{error:#}"));
            code = ExitCode::FAILURE;
        }
    }
    Ok(code)
}

fn change(definition: &Definition, setup: &Setup, arguments: &Arguments) -> Result<()> {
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
    Ok(())
}
