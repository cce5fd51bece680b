//! What the program is given beyond what it would have had: the way to the wrapper, and a known
//! harness's hooks for this run.

use std::ffi::OsString;
use std::path::Path;

use super::Request;
use super::presence::Presence;
use crate::channel::{CHANNEL_VARIABLE, PANE_VARIABLE, UNSHARED_VARIABLE, tmux_identity};
use crate::harness::{HookCommand, Launch, Mode, OneRun, phase_instructions};
use crate::pty::Program;
use crate::system::{self, warn};

/// The vocabulary, so that `phase` agrees with the wrapper wherever it is called.
pub const PHASES_VARIABLE: &str = "RAY_WRAP_PHASES";
/// What the hook at the start of a session tells the agent.
pub const INSTRUCTIONS_VARIABLE: &str = "RAY_WRAP_INSTRUCTIONS";

pub fn equip(
    program: &mut Program,
    request: &Request,
    launch: Option<Launch>,
    mut presence: Option<&mut Presence>,
) {
    let phases = &request.config.settings.phases;
    let launch = launch.filter(|launch| matches!(launch.mode(), Mode::Interactive | Mode::Batch));
    let mut instructed = false;
    if let Some(launch) = launch {
        if request.config.settings.title.enabled {
            program.variables.extend(launch.harness.unset.iter().map(|&name| (name, None)));
        }
        let hooked = presence.as_deref_mut().filter(|_| request.hooks);
        let hooked =
            hooked.and_then(|presence| add_hooks(program, launch, presence, phases.instruct));
        instructed = phases.instruct && hooked.is_some() && launch.harness.instruct.is_some();
        if request.config.phases_flag && !instructed {
            warn(format!(
                "--phases cannot instruct {} in this run; put this in its own instructions: {}",
                launch.harness.name,
                phase_instructions(&phases.words),
            ));
        }
    }
    let words = if request.config.words_from_project { &[][..] } else { &phases.words };
    // With no channel of our own, an outer wrapper's must not be taken for it.
    program.variables.extend([
        (CHANNEL_VARIABLE, presence.map(|presence| presence.channel().into())),
        (PANE_VARIABLE, Some(tmux_identity().into())),
        (UNSHARED_VARIABLE, launch.filter(Launch::avoids_daemon).map(|_| "1".into())),
        (PHASES_VARIABLE, Some(phases.words.join(" ").into())),
        (INSTRUCTIONS_VARIABLE, instructed.then(|| phase_instructions(words).into())),
    ]);
}

fn add_hooks(
    program: &mut Program,
    launch: Launch,
    presence: &mut Presence,
    phases: bool,
) -> Option<()> {
    let directory = presence.hook_directory();
    let executable = system::executable().to_str()?;
    let injection = (launch.harness.one_run?)(&OneRun {
        command: HookCommand { executable, harness: launch.harness.name, one_run: true },
        directory: directory.to_str()?,
        runtime_directory: directory.parent().and_then(Path::to_str)?,
        variable: &system::variable,
        phases,
    })?;
    presence.keep_hook_files(injection.files).ok()?;
    let variables = injection.variables.into_iter();
    program.variables.extend(variables.map(|(name, value)| (name, Some(value.into()))));
    // A script that only `--harness` names may not pass its arguments on.
    if launch.recognised {
        let at = program.arguments.len() - launch.arguments.len();
        program.arguments.splice(at..at, injection.arguments.into_iter().map(OsString::from));
    }
    Some(())
}
