//! The command line: one file a command, with arguments in and output out.

mod attention;
mod banner;
mod config;
mod deliver;
mod doctor;
mod explain;
mod harnesses;
mod hook;
mod init;
mod late_reply;
mod manual;
mod next;
mod phase;
mod refresh;
mod rename;
mod replay;
mod resume;
mod select;
mod setup;
mod signal;
mod status;
mod step;
mod wait;
mod wrap;

use std::ffi::{OsStr, OsString};
use std::fmt::Display;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::Result;
use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};

use crate::config::Config;
use crate::live::aftermath;
use crate::{focus, notify, os, tmux};

const WRONG_CALL: u8 = 2;
/// Names under which the binary acts as one of its commands.
const ALIASES: [(&str, &str); 2] = [("aibox-agent-signal", "signal"), ("cc-title", "title")];

/// The commands as `--help` lists them.
const GROUPS: [(&str, &[&str]); 4] = [
    ("Every day", &["status", "next", "resume", "dismiss", "unread", "mute", "rename"]),
    ("Setting up", &["init", "doctor", "config", "setup", "completions", "man"]),
    ("For scripts and agents", &["wait", "signal", "phase", "title", "step", "hook"]),
    ("When a state is wrong", &["explain", "replay", "harnesses"]),
];
const EXAMPLES: &str = r#"Examples:
  eval "$(ray-wrap init zsh)"        wrap every agent that you type by name
  ray-wrap --name api -- cargo test  wrap any one program
  ray-wrap help status"#;

/// Runs a coding agent and keeps the tab title true: working, question, done, error
#[derive(Parser)]
#[command(name = "ray-wrap", bin_name = "ray-wrap", version)]
#[command(override_usage = "ray-wrap [OPTIONS] [--] CMD [ARG]...  |  ray-wrap COMMAND")]
#[command(arg_required_else_help = true)]
struct Cli {
    #[command(flatten)]
    wrap: wrap::Arguments,
    /// Read FILE in place of your own config file
    #[arg(long, value_name = "FILE", global = true)]
    config: Option<PathBuf>,
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Subcommand)]
// Only the command that is called has its arguments built.
#[command(defer = true)]
enum Command {
    /// List every agent, most urgent first
    Status(status::Arguments),
    /// Go to the pane, tab and window of an agent that needs you
    Next(next::Arguments),
    /// Bring back conversations that were cut off
    Resume(resume::Arguments),
    /// Print the shell code that wraps every agent
    Init(init::Arguments),
    /// Count an agent's error or result as dealt with
    Dismiss(attention::DismissArguments),
    /// Make an agent's last result wait for you again
    Unread(attention::UnreadArguments),
    /// Keep an agent from asking for you
    Mute(attention::MuteArguments),
    /// Wait until an agent is in a state
    Wait(wait::Arguments),
    /// Say why an agent is in its state
    Explain(explain::Arguments),
    /// Show the states that a recorded session gives
    Replay(replay::Arguments),
    /// Give an agent another name
    Rename(rename::Arguments),
    /// Set the state by hand
    Signal(signal::Arguments),
    /// Put a word for the stage of the work in the title
    Phase(phase::PhaseArguments),
    /// Set name and phase together, as "NAME - WORD"
    Title(phase::TitleArguments),
    /// Announce a workflow step as "ray: STEM"
    Step(step::Arguments),
    /// Take an event from a harness (its hooks call this)
    Hook(hook::Arguments),
    /// Install a harness's hooks, or print lines for tmux.conf
    Setup(setup::Arguments),
    /// Print the settings in force, and where each came from
    Config(config::Arguments),
    /// List the known harnesses, or print one's definition
    Harnesses(harnesses::Arguments),
    /// Check terminal, tmux, config and harnesses
    Doctor,
    /// Print shell completions
    Completions(manual::Arguments),
    /// Print the manual page
    Man,
    #[command(hide = true)]
    TmuxRefresh(refresh::Arguments),
}

/// A mistake in the call that clap cannot see.
#[derive(Debug)]
struct WrongCall(String);

impl Display for WrongCall {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for WrongCall {}

/// Runs the `ray-wrap` command line of this process.
pub fn main() -> ExitCode {
    let mut words: Vec<OsString> = crate::live::own_call();
    if let [_, name] = words.as_slice()
        && let Some(code) = name.to_str().and_then(run_helper)
    {
        return code;
    }
    // A copy under another name starts itself with this too.
    let is_helper = words.get(1).is_some_and(|word| word == "tmux-refresh");
    if let Some(command) = words.first().and_then(|name| alias(name)).filter(|_| !is_helper) {
        words.insert(1, command.into());
    }
    // A hook that exits 2, as clap would on a word from a later version, blocks a prompt.
    if words.get(1).is_some_and(|word| word == "hook") && !words.iter().any(|word| word == "--help")
    {
        return hook::run(&hook::Arguments::lenient(&words[2..]));
    }
    let cli = match parse(&words) {
        Ok(cli) => cli,
        Err(error) if !error.use_stderr() => error.exit(),
        Err(error) => {
            // The error quotes the arguments, so it is escaped.
            let _ = io::stderr().write_all(crate::text::escape(&error.to_string()).as_bytes());
            return WRONG_CALL.into();
        }
    };
    match run(cli) {
        Ok(code) => code,
        Err(error) if is_closed_pipe(&error) => ExitCode::SUCCESS,
        Err(error) => {
            format!("{error:#}").lines().for_each(os::warn);
            if error.is::<WrongCall>() { WRONG_CALL.into() } else { ExitCode::FAILURE }
        }
    }
}

/// Runs one of the commands that only ray-wrap calls, through `os::spawn_own`.
fn run_helper(name: &str) -> Option<ExitCode> {
    match name {
        late_reply::COMMAND => _ = late_reply::carry_out(os::own_job()?),
        aftermath::COMMAND => _ = aftermath::carry_out(os::own_job()?),
        notify::COMMAND => banner::carry_out(os::own_job()?),
        focus::TYPE_LATER => focus::type_later(os::own_job()?),
        tmux::AWAIT_KEY => _ = tmux::await_key(os::own_job()?),
        _ => return None,
    }
    Some(ExitCode::SUCCESS)
}

fn parse(words: &[OsString]) -> Result<Cli, clap::Error> {
    let cli = Cli::command();
    let mut template = "{about}\n\n{usage-heading} {usage}\n".to_owned();
    for (heading, names) in GROUPS {
        template += &format!("\n{heading}:\n");
        for command in names.iter().filter_map(|name| cli.find_subcommand(name)) {
            template += &format!(
                "  {:13}{}\n",
                command.get_name(),
                command.get_about().unwrap_or_default()
            );
        }
    }
    let template = format!("{template}\nOptions:\n{{options}}\n\n{EXAMPLES}");
    Cli::from_arg_matches_mut(&mut cli.help_template(template).try_get_matches_from(words)?)
}

fn run(Cli { wrap, config, command }: Cli) -> Result<ExitCode> {
    let config_file = config.as_deref();
    let Some(command) = command else { return wrap::run(wrap, config_file) };
    if wrap != wrap::Arguments::default() && !matches!(command, Command::Config(_)) {
        let hint = "these options are for running a program; put `--` before its name";
        return Err(WrongCall(hint.to_owned()).into());
    }
    match command {
        Command::Status(arguments) => status::run(&arguments, config_file),
        Command::Rename(arguments) => rename::run(&arguments, config_file),
        Command::Next(arguments) => next::run(&arguments, config_file),
        Command::Wait(arguments) => wait::run(&arguments),
        Command::Explain(arguments) => explain::run(&arguments),
        Command::Replay(arguments) => replay::run(&arguments, config_file),
        Command::Signal(arguments) => signal::run(arguments, config_file),
        Command::Phase(arguments) => phase::phase(&arguments, config_file),
        Command::Title(arguments) => phase::title(&arguments, config_file),
        Command::Step(arguments) => Ok(step::run(&arguments)),
        Command::Hook(arguments) => Ok(hook::run(&arguments)),
        Command::Setup(arguments) => setup::run(&arguments),
        Command::Harnesses(arguments) => harnesses::run(&arguments),
        Command::Doctor => doctor::run(config_file),
        Command::Completions(arguments) => manual::completions(&arguments),
        Command::Man => manual::man(),
        Command::TmuxRefresh(arguments) => refresh::run(arguments),
        Command::Resume(arguments) => resume::run(&arguments),
        Command::Init(arguments) => init::run(&arguments),
        Command::Dismiss(arguments) => attention::run_dismiss(&arguments),
        Command::Unread(arguments) => attention::run_unread(&arguments),
        Command::Mute(arguments) => attention::run_mute(&arguments),
        Command::Config(arguments) => config::run(&arguments, &wrap, config_file),
    }
}

fn alias(program: &OsStr) -> Option<&'static str> {
    let name = Path::new(program).file_name()?;
    ALIASES.into_iter().find(|(alias, _)| name == *alias).map(|(_, command)| command)
}

/// The command that a word which names no program may be a slip for.
fn nearest_command(word: &str) -> Option<String> {
    let cli = Cli::command();
    let names =
        cli.get_subcommands().filter(|command| !command.is_hide_set()).map(clap::Command::get_name);
    let slips = names.map(|name| (strsim::osa_distance(word, name), name));
    slips
        .filter(|&(slips, name)| slips <= name.len().div_ceil(5))
        .min()
        .map(|(_, name)| name.to_owned())
}

fn is_command(word: &str) -> bool {
    GROUPS.iter().any(|(_, names)| names.contains(&word))
}

fn is_closed_pipe(error: &anyhow::Error) -> bool {
    error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe)
}

fn load_config(file: Option<&Path>) -> Config {
    Config::load(&crate::os::place::working_directory(), file)
}

/// One or more lines that a terminal will not obey, whatever is in them.
fn say(text: impl Display) -> io::Result<()> {
    say_styled(&crate::text::escape(&text.to_string()))
}

/// Unlike `println!`, it does not panic when the reader has gone.
fn say_styled(text: &str) -> io::Result<()> {
    io::stdout().write_all(format!("{text}\n").as_bytes())
}

/// Text for a title, from an argument that need not be UTF-8.
fn text_of(argument: &OsStr) -> String {
    crate::text::clean(&argument.to_string_lossy())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_command_is_in_one_group_of_the_help() {
        let cli = Cli::command();
        let mut commands: Vec<&str> = cli
            .get_subcommands()
            .filter(|command| !command.is_hide_set())
            .map(clap::Command::get_name)
            .collect();
        let mut grouped = GROUPS.map(|(_, names)| names).concat();
        commands.sort_unstable();
        grouped.sort_unstable();
        assert_eq!(commands, grouped);
    }
}
