//! `ray-wrap [OPTIONS] -- CMD`.

use std::ffi::OsString;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::Result;

use super::{WrongCall, text_of};
use crate::config::Config;
use crate::live::{self, Refusal, Request};
use crate::settings::OnExit;
use crate::system::{self, warn};
use crate::title::Format;

const WRAPPER_FAILED: u8 = 125;
const NOT_RUNNABLE: u8 = 126;
const NOT_FOUND: u8 = 127;

#[derive(clap::Args, Default, PartialEq)]
pub struct Arguments {
    /// The name in the title (default: the project's)
    #[arg(long, allow_hyphen_values = true)]
    name: Option<OsString>,
    /// The title, such as '{state_symbol}{name}{? {branch}}'
    #[arg(long, allow_hyphen_values = true)]
    format: Option<Format>,
    /// Which harness CMD is, for scripts and aliases
    #[arg(long, value_name = "NAME")]
    harness: Option<String>,
    /// The title at the end: auto, restore or keep
    #[arg(long, value_name = "WHAT", hide_possible_values = true)]
    on_exit: Option<OnExit>,
    /// Add no hooks to the harness
    #[arg(long)]
    no_hooks: bool,
    /// Tell the agent to keep its phase in the title
    #[arg(long)]
    phases: bool,
    /// Record the session as asciicast
    #[arg(long, value_name = "FILE")]
    record: Option<PathBuf>,
    /// The program and its arguments
    #[arg(value_name = "CMD", trailing_var_arg = true)]
    program: Vec<OsString>,
}

impl Arguments {
    pub fn override_in(&self, config: &mut Config) {
        let Config { settings, origins, phases_flag, .. } = config;
        let mut credit = |key: &str, flag: &str| origins.insert(key.to_owned(), flag.to_owned());
        if let Some(format) = &self.format {
            (settings.title.format, settings.title.window_is_harness) = (format.clone(), false);
            credit("title.format", "--format");
        }
        if let Some(on_exit) = self.on_exit {
            settings.title.on_exit = on_exit;
            credit("title.on-exit", "--on-exit");
        }
        if self.phases {
            (settings.phases.instruct, *phases_flag) = (true, true);
            credit("phases.instruct", "--phases");
        }
    }
}

pub fn run(arguments: Arguments, config_file: Option<&Path>) -> Result<ExitCode> {
    let Some(program) = arguments.program.first().cloned() else {
        return Err(WrongCall("no command to run; try `ray-wrap -- claude`".to_owned()).into());
    };
    if super::alias(&program).is_none() {
        live::take_programs_name(&program);
    }
    let directory = crate::place::working_directory();
    let mut config = Config::load(&directory, config_file);
    config.warning().iter().for_each(warn);
    arguments.override_in(&mut config);
    let request = Request {
        command: arguments.program,
        name: arguments.name.as_deref().map(text_of),
        harness: arguments.harness,
        hooks: !arguments.no_hooks,
        record: arguments.record,
        directory,
        config,
    };
    let (code, text) = match live::run(request) {
        Ok(ending) => ending.imitate(),
        Err(Refusal::Wrapper(text)) => (WRAPPER_FAILED, text),
        Err(Refusal::Program(error)) if error.kind() == ErrorKind::NotFound => {
            (NOT_FOUND, format!("{}: command not found", program.display()))
        }
        Err(Refusal::Program(error)) => {
            (NOT_RUNNABLE, format!("{}: {}", program.display(), system::describe(&error)))
        }
    };
    warn(text);
    Ok(code.into())
}
