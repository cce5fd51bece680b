//! A live run: gathers what the supervisor needs from the system, and starts the program.
//!
//! Each extra that cannot be had is gone without. In the end the program is simply executed.

pub mod aftermath;
mod backlog;
mod files;
mod foreground;
mod host;
mod inference_thread;
mod injection;
mod lookup;
mod mailbox;
mod probing;
mod refusal;
mod registration;
mod surroundings;

use std::ffi::OsString;
use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::time::Duration;

pub use injection::{INSTRUCTIONS_VARIABLE, PHASES_VARIABLE, why_no_hooks};
pub use probing::Reload;
pub use surroundings::{charset, own_call, take_programs_name};

use crate::cast::Recorder;
use crate::config::Config;
use crate::harness::{Catalog, Launch};
use crate::os::{self, clock, place, warn};
use crate::pty::{self, Ending, Failure, Program, Streams};
use crate::resume::{self, Conversation, Keeper, Lease, Origin};
use crate::supervisor::{Identity, Inference, Start, Supervisor};
use crate::text::Placeholder;
use foreground::Prober;
use host::Live;
use inference_thread::InferenceThread;
use mailbox::Mailbox;
use probing::Probing;
use refusal::Refusal;
use registration::Registration;

pub struct Request {
    pub catalog: &'static Catalog,
    pub reload: Reload,
    /// The command and its arguments, which are never empty.
    pub command: Vec<OsString>,
    pub name: Option<String>,
    pub harness: Option<String>,
    pub hooks: bool,
    pub record: Option<PathBuf>,
    pub directory: PathBuf,
    pub config: Config,
    /// Our own flags that carry over to a resumed run.
    pub lasting_flags: Vec<String>,
    /// The id of the entry that this run takes up.
    pub resumes: Option<String>,
}

/// Why the program was never started.
pub enum NotStarted {
    Program(io::Error),
    Wrapper(String),
}

pub fn run(request: Request) -> Result<Ending, NotStarted> {
    let bare = lookup::program(&request.command)?;
    let streams = Streams::detect();
    os::signals::set_own_dispositions();
    let run_bare = |cause: &str| {
        warn(format!("running without a title: {cause}"));
        not_started(&bare, bare.exec())
    };
    let prepared = catch_unwind(AssertUnwindSafe(|| prepare(&request, bare.clone(), streams)));
    let (program, mut live) = prepared
        .map_err(|_| run_bare("an internal error"))??
        .map_err(|error| run_bare(&os::describe(&error)))?;

    let mut ending = pty::run(&program, streams, &mut live);
    if matches!(ending, Err(Failure::Wrapper(_))) && streams.has_pty() {
        ending = pty::run(&program, streams.without_pty(), &mut live);
    }
    if let Some(Refusal::StartAgain(lasted)) = live.refusal {
        drop(ending);
        return Err(start_without_hooks(live, &bare, &request.directory, lasted));
    }
    live.close().iter().for_each(warn);
    ending.map_err(|failure| match failure {
        Failure::Program(error) => not_started(&bare, error),
        Failure::Wrapper(error) => run_bare(&os::describe(&error)),
    })
}

/// Replaces this process with the program. Returns only on failure.
pub fn step_aside(command: &[OsString]) -> NotStarted {
    lookup::program(command).map_or_else(|error| error, |bare| not_started(&bare, bare.exec()))
}

/// In a new process image, since this one has threads by now and has to fork once more.
fn start_without_hooks(
    live: Live,
    bare: &Program,
    directory: &Path,
    lasted: Duration,
) -> NotStarted {
    let harness = live.supervisor.findings().summary.harness.clone();
    live.close();
    warn(format!("in case that is about ray-wrap's hooks, {harness} is started without them"));
    // The wrapper has followed the first start from directory to directory.
    if let Err(error) = std::env::set_current_dir(directory) {
        return NotStarted::Wrapper(format!("{}: {}", directory.display(), os::describe(&error)));
    }
    pty::begin_second_start();
    let mut call = own_call();
    call.insert(1.min(call.len()), "--no-hooks".into());
    surroundings::start_over(call, (refusal::FIRST_START_VARIABLE, lasted.as_millis().to_string()));
    not_started(bare, bare.exec())
}

/// The system says "not found" of a script whose `#!` line names a missing program too.
fn not_started(program: &Program, error: io::Error) -> NotStarted {
    NotStarted::Program(match error.kind() {
        io::ErrorKind::NotFound if program.path.is_file() => {
            io::Error::other("its interpreter is missing")
        }
        _ => error,
    })
}

/// The file that a command's name leads to here.
pub fn find_program(name: &str) -> Option<PathBuf> {
    lookup::program(&[name.into()]).ok().map(|program| program.path)
}

fn claim(id: &str, catalog: &Catalog) -> Result<(Lease, Conversation), NotStarted> {
    resume::claim(id, catalog).map_err(|error| {
        NotStarted::Wrapper(match error.kind() {
            io::ErrorKind::WouldBlock => "that conversation is running already".to_owned(),
            _ => format!("cannot take up that conversation: {}", os::describe(&error)),
        })
    })
}

/// The inner error is a want of descriptors, which the program may still do with.
fn prepare(
    request: &Request,
    mut program: Program,
    streams: Streams,
) -> Result<io::Result<(Program, Live)>, NotStarted> {
    let mailbox = match Mailbox::new() {
        Ok(mailbox) => mailbox,
        Err(error) => return Ok(Err(error)),
    };
    let words: Vec<String> =
        request.command.iter().map(|word| word.to_string_lossy().into_owned()).collect();
    let (now, catalog, settings) = (clock::now(), request.catalog, &request.config.settings);
    let (harness, name) = (request.harness.as_deref(), request.name.as_deref());
    let size = pty::window_size().unwrap_or((80, 24));
    let launch = Launch::of(&words, harness, catalog);
    let by_hand = || resume::claim_selected(launch.filter(|_| streams.has_pty())?, catalog);
    let resumed =
        request.resumes.as_deref().map(|id| claim(id, catalog)).transpose()?.or_else(by_hand);
    let start = Start {
        identity: Identity::of(&words, harness, name, streams.has_typed_input(), catalog),
        place: place::of(&request.directory, settings.project.as_deref()),
        settings: settings.clone(),
        resumed: resumed.as_ref().map(|(_, old)| (old.left, old.is_muted)),
        size,
    };
    let recorder = request.record.as_ref().map(|path| {
        Recorder::create(path, &start, now).map_err(|error| {
            NotStarted::Wrapper(format!(
                "cannot record to {}: {}",
                path.display(),
                os::describe(&error)
            ))
        })
    });
    let recorder = recorder.transpose()?;

    let pane = surroundings::own_pane();
    let origin = Origin {
        command: words.clone(),
        find_program,
        directory: request.directory.clone(),
        harness: request.harness.clone(),
        flags: request.lasting_flags.clone(),
        pane: pane.clone(),
    };
    let outlet = surroundings::outlet(pane.is_some(), streams.has_pty());
    let mut registration = Registration::open(pane, &outlet, request, now);
    let refusal_watch = injection::equip(&mut program, request, launch, streams, &mut registration);
    let shows_branch = settings.title.format.uses(Placeholder::Branch);
    let (place, project) = (start.place.clone(), settings.project.clone());

    // `close` tells of a panic, once the program's screen has gone.
    os::log::take_panics();
    let inference = Inference::new(start, catalog, outlet.clone(), now);
    registration.describe(inference.findings());
    let findings = inference.findings().clone();
    let inference = InferenceThread::new(inference, mailbox.postbox.clone());
    let keeper = streams.has_pty().then(|| Keeper::new(origin, resumed, inference.rows()));
    let prober =
        Prober::new(catalog, mailbox.postbox.clone(), place, project, shows_branch, keeper);
    let probing = Probing::new(prober, &findings, now);
    os::expendable::release_free_memory();
    let live = Live {
        supervisor: Supervisor::new(findings, outlet, now),
        inference,
        registration,
        recorder,
        mailbox,
        probing,
        reload: request.reload.clone(),
        refusal_watch,
        refusal: None,
        refusal_proven_at: refusal::proven_at(now),
        size,
        checkouts: None,
        keeps_exit_state: None,
        exit: None,
    };

    Ok(Ok((program, live)))
}
