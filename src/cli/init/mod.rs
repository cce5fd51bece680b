//! `init`. It gives the shell a function for each agent that is on `PATH`, and keeps those up to
//! date from the prompt. Unlike a directory of shims, functions need nothing on `PATH`, and leave
//! scripts and `command NAME` alone.
//!
//! `init.bash` and its siblings tell `update` what the shell has defined. `syntax` and `calls` read
//! that, and `caller` serves the runs that come of it.

mod caller;
pub mod calls;
pub mod syntax;
mod update;

use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::Result;
pub use caller::wants_no_wrapper;
use update::{Definitions, Update};

pub use super::manual::Shell;
use crate::harness::{Catalog, Kind};
use crate::os::{self, process::Process};

/// The variable that tells `doctor` the shell's name, each wrapped command, and `NAME=alias` or
/// `NAME=function` for a command that the user's own definition keeps bare.
pub const VARIABLE: &str = "RAY_WRAP_INIT";
/// Set until `init`'s hook first runs, so that `doctor` can tell if a later line has removed it.
pub const AWAITS_PROMPT_VARIABLE: &str = "RAY_WRAP_AWAITS_PROMPT";
/// The wrapper's option that tells it of a call by code from `init`.
const FLAG: &str = "--init-shell";
/// The most bytes that are read, which is more than the aliases and the names of functions of any
/// shell.
const INPUT_LIMIT: u64 = 16 << 20;

#[derive(clap::Args)]
pub struct Arguments {
    shell: Shell,
    /// Other commands to wrap, such as ssh
    #[arg(value_name = "COMMAND", value_parser = plain_name)]
    commands: Vec<String>,
    /// Read the shell's definitions, and wrap these agents (the printed code calls this)
    #[arg(long, hide = true, value_delimiter = ' ', value_parser = plain_name)]
    update: Vec<String>,
}

impl Shell {
    pub fn name(self) -> &'static str {
        match self {
            Self::Bash => "bash",
            Self::Zsh => "zsh",
            Self::Fish => "fish",
        }
    }
}

pub fn run(arguments: &Arguments) -> Result<ExitCode> {
    let executable = quote(&os::lasting_executable().to_string_lossy(), arguments.shell);
    let code = if arguments.update.is_empty() {
        script(arguments, &executable)
    } else {
        update(arguments, executable)?
    };
    // `say` would turn a character of the path into an escape.
    super::say_styled(code.trim_end())?;
    Ok(ExitCode::SUCCESS)
}

fn script(arguments: &Arguments, executable: &str) -> String {
    let script = match arguments.shell {
        Shell::Bash => include_str!("init.bash"),
        Shell::Zsh => include_str!("init.zsh"),
        Shell::Fish => include_str!("init.fish"),
    };
    let agents = agents(crate::config::catalog()).join(" ");
    let script =
        script.replace("AGENTS", &agents).replace("COMMANDS", &arguments.commands.join(" "));
    let shells_own_call = || Process::lineage().nth(1).map(|shell| shell.arguments().join("\n"));
    let pieces = script.split("OWN_CALL").map(|piece| piece.replace("EXECUTABLE", executable));
    let own_call = quote(&shells_own_call().unwrap_or_default(), arguments.shell);
    pieces.collect::<Vec<_>>().join(&own_call)
}

fn update(arguments: &Arguments, executable: String) -> Result<String> {
    let mut input = Vec::new();
    std::io::stdin().take(INPUT_LIMIT).read_to_end(&mut input)?;
    let definitions = Definitions::read(&String::from_utf8_lossy(&input), arguments.shell);
    let given: Vec<&str> = arguments.commands.iter().map(String::as_str).collect();
    let agents = arguments.update.iter().map(String::as_str).filter(|name| !given.contains(name));
    let directories: Vec<PathBuf> =
        os::path_directories().filter(|it| !is_of_windows(it)).collect();
    let is_near = |name: &&str| directories.iter().any(|it| is_runnable(it.join(name)));
    let installed = agents.clone().filter(is_near);
    let update = Update {
        shell: arguments.shell,
        catalog: crate::config::catalog(),
        definitions,
        installed: installed.chain(given.iter().copied().filter(|it| is_installed(it))).collect(),
        names: agents.chain(given.iter().copied()).collect(),
        executable,
    };
    Ok(update.code())
}

/// The commands of all known agents. Of a built-in definition, only the keys before its first table
/// are parsed, since the rest would add 2 ms to every shell's start.
pub fn agents(catalog: &Catalog) -> Vec<String> {
    #[derive(Default, serde::Deserialize)]
    #[serde(default)]
    struct Head {
        commands: Vec<String>,
        kind: Kind,
    }
    let mut commands = Vec::new();
    for listing in catalog.listings().iter().filter(|listing| listing.name != "any") {
        let head = match listing.built_in.filter(|_| listing.file.is_none()) {
            Some(text) => text.split("\n[").next().and_then(|keys| toml::from_str(keys).ok()),
            // A command whose file has a mistake stays wrapped, so that the wrapper can tell of it.
            None => Some(listing.definition().map_or_else(Head::default, |it| Head {
                commands: it.commands.clone(),
                kind: it.kind,
            })),
        };
        let Some(head) = head.filter(|head| head.kind == Kind::Agent) else { continue };
        commands.extend(head.commands.is_empty().then(|| listing.name.clone()));
        commands.extend(head.commands);
    }
    commands.retain(|command| plain_name(command).is_ok());
    commands
}

pub fn is_installed(command: &str) -> bool {
    os::on_path(Path::new(command)).any(is_runnable)
}

fn is_runnable(path: PathBuf) -> bool {
    path.is_file() && rustix::fs::access(&path, rustix::fs::Access::EXEC_OK).is_ok()
}

/// WSL puts dozens of the Windows drive's directories on `PATH`, and each look into one is slow.
pub fn is_of_windows(path: &Path) -> bool {
    let drive = path.strip_prefix("/mnt").ok().and_then(|rest| rest.iter().next());
    drive.is_some_and(|drive| drive.len() == 1) && os::variable("WSL_DISTRO_NAME").is_some()
}

/// Each command becomes the name of a function, so it has to be a plain word.
fn plain_name(command: &str) -> Result<String, &'static str> {
    let is_plain = command.starts_with(|c: char| c.is_ascii_alphabetic())
        && command.chars().all(|c| c.is_ascii_alphanumeric() || "-_.+".contains(c));
    match command {
        "ray-wrap" => Err("ray-wrap cannot wrap itself"),
        _ if is_plain => Ok(command.to_owned()),
        _ => Err("give a command's plain name, such as ssh"),
    }
}

fn quote(text: &str, shell: Shell) -> String {
    match shell {
        Shell::Fish => format!("'{}'", text.replace('\\', r"\\").replace('\'', r"\'")),
        _ => format!("'{}'", text.replace('\'', r"'\''")),
    }
}
