//! `init`. It prints a shell function for each known agent that is installed. Unlike a directory of
//! shims, those need nothing on `PATH`, and leave scripts and `command NAME` alone.

use std::path::Path;
use std::process::ExitCode;

use anyhow::Result;

use super::manual::Shell;
use crate::harness::Catalog;
use crate::os;

/// The commands that it has wrapped, for `doctor`.
pub const VARIABLE: &str = "RAY_WRAP_INIT";

#[derive(clap::Args)]
pub struct Arguments {
    shell: Shell,
}

pub fn run(arguments: &Arguments) -> Result<ExitCode> {
    let path = os::lasting_executable().display().to_string();
    let in_quotes = |escaped: String| format!("'{escaped}'");
    let (script, executable) = match arguments.shell {
        Shell::Bash => (include_str!("init.bash"), in_quotes(path.replace('\'', r"'\''"))),
        Shell::Zsh => (include_str!("init.zsh"), in_quotes(path.replace('\'', r"'\''"))),
        Shell::Fish => {
            (include_str!("init.fish"), in_quotes(path.replace('\\', r"\\").replace('\'', r"\'")))
        }
    };
    let commands = installed(crate::config::catalog()).join(" ");
    // Not `say`, which would turn a character of the path into an escape.
    super::say_styled(
        script.replace("COMMANDS", &commands).replace("EXECUTABLE", &executable).trim_end(),
    )?;
    Ok(ExitCode::SUCCESS)
}

/// Only plain words, since each becomes the name of a function.
pub fn installed(catalog: &Catalog) -> Vec<&str> {
    let is_plain = |command: &&str| {
        command.starts_with(|c: char| c.is_ascii_alphabetic())
            && command.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c))
    };
    let is_runnable =
        |path: std::path::PathBuf| rustix::fs::access(&path, rustix::fs::Access::EXEC_OK).is_ok();
    let commands = catalog.agents().flat_map(|agent| &agent.commands).map(String::as_str);
    commands
        .filter(is_plain)
        .filter(|command| os::on_path(Path::new(command)).any(is_runnable))
        .collect()
}
