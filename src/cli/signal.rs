//! `signal`.

use std::ffi::OsString;
use std::path::Path;
use std::process::ExitCode;

use anyhow::Result;
use clap::builder::{PossibleValue, PossibleValuesParser};

use super::{WrongCall, deliver, text_of};
use crate::channel::{Pane, Runtime, Server, Target};
use crate::state::State;
use crate::supervisor::{Command, Manual};
use crate::tmux;

/// aibox's tmux hooks call its script with this in place of a state.
const REFRESH: &str = "refresh";

#[derive(clap::Args)]
#[command(args_override_self = true)]
pub struct Arguments {
    /// `clear` removes the state with that --id, or all that were set by hand
    #[arg(value_parser = states())]
    state: String,
    /// The harness's name, for {harness}
    #[arg(long, allow_hyphen_values = true)]
    harness: Option<OsString>,
    /// The model's name, for {agent}
    #[arg(long, allow_hyphen_values = true)]
    agent: Option<OsString>,
    /// The reasoning effort, for {agent} in the full style
    #[arg(long, allow_hyphen_values = true)]
    effort: Option<OsString>,
    /// For {task}
    #[arg(long, allow_hyphen_values = true)]
    task: Option<OsString>,
    /// The question or error, for {message}
    #[arg(long, allow_hyphen_values = true)]
    message: Option<OsString>,
    /// Keep it as a separate state, until it is cleared
    #[arg(long, allow_hyphen_values = true)]
    id: Option<OsString>,
    /// The tmux pane, for a key binding: '#{pane_id}'
    #[arg(long)]
    pane: Option<String>,
    #[arg(long, hide = true)]
    window: Option<OsString>,
}

fn states() -> PossibleValuesParser {
    let names = State::ALL.map(State::name).into_iter().chain(["clear"]).map(PossibleValue::new);
    PossibleValuesParser::new(names.chain([PossibleValue::new(REFRESH).hide(true)]))
}

pub fn run(arguments: Arguments, config_file: Option<&Path>) -> Result<ExitCode> {
    let server = Server::of_caller();
    if arguments.state == REFRESH {
        if let (Some(runtime), Some(server)) = (Runtime::existing(), server) {
            tmux::request_refresh(&runtime, &server);
        }
        return Ok(ExitCode::SUCCESS);
    }
    let target = match &arguments.pane {
        None => Target::of_caller(),
        Some(_) if server.is_none() => Target::Nowhere,
        Some(id) => Target::of_pane(Pane::named(id).ok_or_else(|| {
            WrongCall(format!("--pane takes a pane's id, such as %3, and not `{id}`"))
        })?),
    };
    let text = |argument: Option<OsString>| argument.as_deref().map(text_of);
    let variable = |name| std::env::var_os(name).filter(|value| !value.is_empty());
    let manual = Manual {
        state: State::from_name(&arguments.state),
        id: text(arguments.id).unwrap_or_default(),
        harness: text(arguments.harness),
        agent: text(arguments.agent.or_else(|| variable("AIBOX_AGENT_NAME"))),
        effort: text(arguments.effort.or_else(|| variable("AIBOX_AGENT_REASONING_EFFORT"))),
        task: text(arguments.task),
        message: text(arguments.message),
    };
    deliver::to(target, Command::Signal(manual), None, config_file);
    Ok(ExitCode::SUCCESS)
}
