//! What the program is given beyond what it would have had: the way to the wrapper, and a known
//! harness's hooks for this run.

use std::ffi::OsString;
use std::fs::DirBuilder;
use std::io;
use std::os::unix::fs::DirBuilderExt;
use std::path::Path;

use super::refusal::{self, RefusalWatch};
use super::registration::Registration;
use super::{Request, files};
use crate::channel::{
    CHANNEL_VARIABLE, PANE_VARIABLE, Runtime, UNSHARED_VARIABLE, WINDOW_VARIABLE, tmux_identity,
    window_identity,
};
use crate::harness::{Definition, Launch, Mode, OneRun, phase_instructions};

use crate::os::log::OrLog;
use crate::os::{self, Directory, warn};
use crate::pty::{self, Program, Streams};

/// The vocabulary, so that `phase` agrees with the wrapper wherever it is called.
pub const PHASES_VARIABLE: &str = "RAY_WRAP_PHASES";
/// What the hook at the start of a session tells the agent.
pub const INSTRUCTIONS_VARIABLE: &str = "RAY_WRAP_INSTRUCTIONS";
const POLICY_LIMIT: u64 = 1 << 20;

/// Returns the watch for a refusal, if hooks were added.
pub fn equip(
    program: &mut Program,
    request: &Request,
    launch: Option<Launch>,
    streams: Streams,
    registration: &mut Registration,
) -> Option<RefusalWatch> {
    let (config, phases) = (&request.config, &request.config.settings.phases);
    let launch = launch.filter(|launch| {
        launch.definition.is_agent() && matches!(launch.mode(), Mode::Interactive | Mode::Batch)
    });
    let (mut watch, mut instructed) = (None, false);
    if let Some(launch) = launch {
        // A run for a program to read gets nothing. One turn on a terminal needs nothing either,
        // as its exit tells all, unless the user has asked for phases.
        let is_for_user = streams.has_pty() && !launch.has_machine_output();
        let is_interactive = is_for_user && launch.mode() == Mode::Interactive;
        if is_interactive && config.settings.title.enabled {
            let unset = launch.definition.one_run.iter().flat_map(|one_run| &one_run.unset);
            program.variables.extend(unset.map(|name| (name.clone(), None)));
        }
        if request.hooks && (is_interactive || is_for_user && phases.instruct) {
            watch = add_hooks(program, launch, registration, phases.instruct);
        }
        instructed = phases.instruct
            && watch.is_some()
            && launch.definition.protocol.is_some_and(|protocol| protocol.can_instruct());
        if config.phases_flag && !instructed {
            warn(format!(
                "--phases cannot instruct {} in this run; put this in its own instructions: {}",
                launch.name(),
                phase_instructions(&phases.words)
            ));
        }
    }
    let words = if config.words_from_project { &[][..] } else { &phases.words };
    // With no channel of our own, an outer wrapper's must not be taken for it.
    let own = [
        (CHANNEL_VARIABLE, registration.channel().map(OsString::from)),
        (PANE_VARIABLE, Some(tmux_identity().into())),
        (WINDOW_VARIABLE, Some(window_identity().into())),
        (UNSHARED_VARIABLE, launch.filter(Launch::avoids_daemon).map(|_| "1".into())),
        (PHASES_VARIABLE, Some(phases.words.join(" ").into())),
        (INSTRUCTIONS_VARIABLE, instructed.then(|| phase_instructions(words).into())),
    ];
    program.variables.extend(own.map(|(name, value)| (name.to_owned(), value)));
    watch
}

/// Why no run of this program gets hooks added, though its harness takes them.
pub fn why_no_hooks(
    definition: &Definition,
    program: &Path,
    runtime: Option<&Runtime>,
) -> Option<String> {
    let one_run = definition.one_run.as_ref()?;
    let holds_policy = |path: &&String| {
        let text = os::read_text(Path::new(path), POLICY_LIMIT).unwrap_or_default();
        one_run.policy.iter().any(|word| text.contains(word))
    };
    if let Some(path) = one_run.policy_files.iter().find(holds_policy) {
        return Some(format!("{path} has a policy against them"));
    }
    if runtime.is_some_and(|runtime| refusal::is_remembered(runtime, &definition.name)) {
        return Some("it has refused them within the last day".to_owned());
    }
    // An old version passes over a variable that it does not know, but not a flag.
    let version =
        one_run.argument.as_ref().and_then(|_| os::release::by_files(program, definition))?;
    (version < one_run.since).then(|| format!("version {version} is too old for them"))
}

fn add_hooks(
    program: &mut Program,
    launch: Launch,
    registration: &mut Registration,
    phases: bool,
) -> Option<RefusalWatch> {
    let (one_run, runtime) = (launch.definition.one_run.as_ref()?, registration.runtime()?.clone());
    let names_policy = |text: &String| one_run.policy.iter().any(|word| text.contains(word));
    if launch.arguments.iter().any(names_policy)
        || why_no_hooks(launch.definition, &program.path, Some(&runtime)).is_some()
    {
        return None;
    }
    // A harness may refuse the hooks, and must then be able to start again without them.
    if let Some(obstacle) = pty::obstacle_to_second_start() {
        os::log::failure(&format!("add hooks to {}", launch.name()), obstacle);
        return None;
    }
    let private = runtime.private().or_log("open the private directory for hooks")?;
    // A daemon keeps the variables of the run that started it, and looks for the files long after.
    let has_daemon = launch.definition.daemon.subcommand.is_some();
    let directory = if has_daemon {
        os::state_directory()?.join(files::HOOKS).join(launch.name())
    } else {
        private.path().join(files::own(files::HOOKS))
    };
    let executable = os::executable();
    let injection = OneRun {
        launch,
        executable: executable.to_str()?,
        directory: directory.to_str()?,
        runtime_directory: private.path().to_str()?,
        inherited: one_run.variable.as_deref().and_then(os::variable),
        phases,
    }
    .injection()?;
    if has_daemon {
        write_lasting(&directory, &injection.files)
    } else {
        registration.keep_hook_files(injection.files)
    }
    .or_log("write a run's hooks")?;
    let flags = injection.arguments.iter().filter_map(|argument| argument.split('=').next());
    let added =
        flags.chain(one_run.variable.as_deref()).chain(directory.to_str()).map(str::to_owned);
    let has_prompt = launch.may_have_prompt();
    let watch = RefusalWatch::new(
        added.chain(one_run.policy.clone()).collect(),
        has_prompt,
        os::clock::now(),
    );
    program.variables.extend(injection.variable.map(|(name, value)| (name, Some(value.into()))));
    let at = program.arguments.len() - launch.arguments.len();
    program.arguments.splice(at..at, injection.arguments.into_iter().map(OsString::from));
    pty::prepare_second_start();
    Some(watch)
}

/// Leaves a file alone if it is right already, since the daemon may watch it.
fn write_lasting(directory: &Path, files: &[(String, String)]) -> io::Result<()> {
    for (name, content) in files {
        let path = directory.join(name);
        if os::read_text(&path, content.len() as u64).is_ok_and(|old| old == *content) {
            continue;
        }
        let (parent, name) =
            path.parent().zip(path.file_name()).ok_or(io::ErrorKind::InvalidInput)?;
        DirBuilder::new().mode(0o700).recursive(true).create(parent)?;
        Directory::open(parent)?.write(&name.to_string_lossy(), content.as_bytes())?;
    }
    Ok(())
}
