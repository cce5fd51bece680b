//! `ray-wrap [OPTIONS] -- CMD`.

use std::ffi::{OsStr, OsString};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::Result;
use clap::builder::{PossibleValuesParser, TypedValueParser};

use super::{WrongCall, text_of};
use crate::config::Config;
use crate::live::{self, NotStarted, Request};
use crate::os::{self, warn};
use crate::pty;
use crate::settings::OnExit;
use crate::text::Format;

const WRAPPER_FAILED: u8 = 125;
const NOT_RUNNABLE: u8 = 126;
const NOT_FOUND: u8 = 127;

#[derive(clap::Args, Clone, Default, PartialEq)]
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
    #[arg(long, value_name = "WHAT", hide_possible_values = true, value_parser = on_exit())]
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
    /// The entry that `resume` has this run take up
    #[arg(long, hide = true)]
    resumes: Option<String>,
    /// The pid of the shell whose code from `init` makes this call
    #[arg(long, hide = true)]
    init_shell: Option<i32>,
    /// The program and its arguments
    #[arg(value_name = "CMD", trailing_var_arg = true)]
    program: Vec<OsString>,
}

fn on_exit() -> impl TypedValueParser<Value = OnExit> {
    PossibleValuesParser::new(["auto", "restore", "keep"])
        .try_map(|word| serde_json::from_value(word.into()))
}

impl Arguments {
    /// The flags that a resumed run gets again. The run's name may change, and is kept apart.
    fn lasting_flags(&self, config: &Config) -> Vec<String> {
        let word = |on_exit: OnExit| format!("{on_exit:?}").to_lowercase();
        let file = config
            .named_file
            .as_ref()
            .and_then(|_| config.users_file())
            .filter(|file| file.is_file());
        let flags = [
            file.map(|file| format!("--config={}", file.display())),
            self.format.clone().map(|format| format!("--format={}", String::from(format))),
            self.on_exit.map(|on_exit| format!("--on-exit={}", word(on_exit))),
            self.no_hooks.then(|| "--no-hooks".to_owned()),
            self.phases.then(|| "--phases".to_owned()),
        ];
        flags.into_iter().flatten().collect()
    }

    pub fn override_in(&self, config: &mut Config) {
        let Config { settings, origins, phases_flag, .. } = config;
        let mut credit = |key: &str, flag: &str| origins.insert(key.to_owned(), flag.to_owned());
        if let Some(format) = &self.format {
            settings.title.format = format.clone();
            settings.title.window_is_harness = false;
            credit("title.format", "--format");
        }
        if let Some(on_exit) = self.on_exit {
            settings.title.on_exit = on_exit;
            credit("title.on-exit", "--on-exit");
        }
        if self.phases {
            settings.phases.instruct = true;
            *phases_flag = true;
            credit("phases.instruct", "--phases");
        }
    }
}

pub fn run(arguments: Arguments, config_file: Option<&Path>) -> Result<ExitCode> {
    let Some(program) = arguments.program.first().cloned() else {
        return Err(WrongCall("no command to run; try `ray-wrap -- claude`".to_owned()).into());
    };
    if let Some(shell) = arguments.init_shell {
        pty::subshell::follow(shell);
        if super::init::wants_no_wrapper(&arguments.program, crate::config::catalog())
            && pty::subshell::hand_over()
        {
            return Ok(explain(live::step_aside(&arguments.program), &program));
        }
    }
    live::take_programs_name(&arguments.program);
    let directory = crate::os::place::working_directory();
    let load = {
        let (flags, directory) = (arguments.clone(), directory.clone());
        let file = config_file.map(|file| directory.join(file));
        move || {
            let mut config = Config::load(&directory, file.as_deref());
            flags.override_in(&mut config);
            (config.load_definitions(None), config)
        }
    };
    let (catalog, config) = load();
    config.warning().iter().for_each(warn);
    let reload = move || {
        let (catalog, config) = load();
        (config.settings, catalog)
    };
    let request = Request {
        lasting_flags: arguments.lasting_flags(&config),
        resumes: arguments.resumes,
        catalog,
        reload: std::sync::Arc::new(reload),
        command: arguments.program,
        name: arguments.name.as_deref().map(text_of),
        harness: arguments.harness,
        hooks: !arguments.no_hooks,
        record: arguments.record,
        directory,
        config,
    };
    match live::run(request) {
        Ok(ending) => ending.imitate(),
        Err(cause) => Ok(explain(cause, &program)),
    }
}

/// Says why the program was not started, and returns the exit status for that.
fn explain(cause: NotStarted, program: &OsStr) -> ExitCode {
    let (code, text) = match cause {
        NotStarted::Wrapper(text) => (WRAPPER_FAILED, text),
        NotStarted::Program(error) if error.kind() == ErrorKind::NotFound => {
            let meant = super::nearest_command(&program.to_string_lossy());
            let hint =
                meant.map(|name| format!("; did you mean `ray-wrap {name}`?")).unwrap_or_default();
            (NOT_FOUND, format!("{}: command not found{hint}", program.display()))
        }
        NotStarted::Program(error) => {
            (NOT_RUNNABLE, format!("{}: {}", program.display(), os::describe(&error)))
        }
    };
    warn(text);
    code.into()
}
