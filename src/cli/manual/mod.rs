//! `completions` and `man`, both made from the command line's own definition.

use std::io::{self, Write};
use std::process::ExitCode;

use anyhow::Result;
use clap::{Command, CommandFactory};
use clap_complete::aot;
use clap_mangen::Man;

use super::Cli;

#[derive(clap::Args)]
pub struct Arguments {
    shell: Shell,
}

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Shell {
    Bash,
    Zsh,
    Fish,
}

pub fn completions(arguments: &Arguments) -> Result<ExitCode> {
    // The generators take CMD for a word before the subcommand; the additions complete it.
    let whole = Cli::command();
    let options = whole.get_arguments().filter(|argument| !argument.is_positional()).cloned();
    let commands = whole.get_subcommands().filter(|command| !command.is_hide_set()).cloned();
    let mut command = Command::new("ray-wrap")
        .version(env!("CARGO_PKG_VERSION"))
        .args(options)
        .subcommands(commands);
    let (shell, addition) = match arguments.shell {
        Shell::Bash => (aot::Shell::Bash, include_str!("wrapped.bash")),
        Shell::Zsh => (aot::Shell::Zsh, include_str!("wrapped.zsh")),
        Shell::Fish => (aot::Shell::Fish, include_str!("wrapped.fish")),
    };
    let mut script = Vec::new();
    aot::generate(shell, &mut command, "ray-wrap", &mut script);
    let script = String::from_utf8(script)?;
    let script = match shell {
        // zsh runs the function that has the file's name, so that one has to be ours.
        aot::Shell::Zsh => {
            script.replacen("_ray-wrap() {", &format!("{addition}\n_ray-wrap_own() {{"), 1)
        }
        _ => script + addition,
    };
    io::stdout().write_all(script.as_bytes())?;
    Ok(ExitCode::SUCCESS)
}

pub fn man() -> Result<ExitCode> {
    let mut command = Cli::command().disable_help_subcommand(true);
    command.build();
    let (mut page, man) = (Vec::new(), Man::new(command.clone()));
    man.render_title(&mut page)?;
    man.render_name_section(&mut page)?;
    page.extend_from_slice(include_bytes!("description.roff"));
    man.render_options_section(&mut page)?;
    writeln!(page, ".SH COMMANDS")?;
    for command in command.get_subcommands().filter(|command| !command.is_hide_set()) {
        let own = |argument: clap::Arg| {
            let is_common = ["help", "config"].contains(&argument.get_id().as_str());
            if is_common { argument.hide(true) } else { argument }
        };
        let mut options = Vec::new();
        Man::new(command.clone().mut_args(own)).render_options_section(&mut options)?;
        let options = String::from_utf8(options)?;
        let (name, about) = (command.get_name(), command.get_about().unwrap_or_default());
        let (_heading, options) = options.split_once(".SH OPTIONS\n").unwrap_or_default();
        write!(page, ".SS {name}\n{about}.\n{options}")?;
    }
    page.extend_from_slice(include_bytes!("reference.roff"));
    io::stdout().write_all(&page)?;
    Ok(ExitCode::SUCCESS)
}
