//! A live run: gathers what the supervisor needs from the system, and starts the program.
//!
//! Each extra that cannot be had is gone without. In the end the program is simply executed.

mod branch;
mod extras;
mod host;
mod lookup;
mod presence;
mod surroundings;

use std::ffi::OsString;
use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;

pub use extras::{INSTRUCTIONS_VARIABLE, PHASES_VARIABLE};
pub use surroundings::{charset, take_programs_name};

use crate::cast::{Circumstances, Recorder};
use crate::config::Config;
use crate::harness::Launch;
use crate::pty::{self, Ending, Failure, Layout, Program};
use crate::supervisor::{Identity, Supervisor};
use crate::system::{self, warn};
use crate::{clock, place};
use host::Live;
use presence::Presence;

pub struct Request {
    /// Not empty.
    pub command: Vec<OsString>,
    pub name: Option<String>,
    pub harness: Option<String>,
    pub hooks: bool,
    pub record: Option<PathBuf>,
    pub directory: PathBuf,
    pub config: Config,
}

/// Why the program was never started.
pub enum Refusal {
    Program(io::Error),
    Wrapper(String),
}

pub fn run(request: Request) -> Result<Ending, Refusal> {
    let bare = lookup::program(&request.command)?;
    let layout = Layout::detect();
    pty::set_own_dispositions();
    let run_bare = |cause: &str| {
        warn(format!("running without a title: {cause}"));
        refusal(&bare, bare.exec())
    };
    let prepared = catch_unwind(AssertUnwindSafe(|| prepare(&request, bare.clone(), layout)));
    let (program, mut live) = prepared.map_err(|_| run_bare("an internal error"))??;

    let mut ending = pty::run(&program, layout, &mut live);
    if matches!(ending, Err(Failure::Wrapper(_))) && layout.has_pty() {
        ending = pty::run(&program, layout.without_pty(), &mut live);
    }
    live.close().iter().for_each(warn);
    ending.map_err(|failure| match failure {
        Failure::Program(error) => refusal(&bare, error),
        Failure::Wrapper(error) => run_bare(&system::describe(&error)),
    })
}

/// The system says "not found" of a script whose `#!` line names a missing program too.
fn refusal(program: &Program, error: io::Error) -> Refusal {
    Refusal::Program(match error.kind() {
        io::ErrorKind::NotFound if program.path.is_file() => {
            io::Error::other("its interpreter is missing")
        }
        _ => error,
    })
}

fn prepare(
    request: &Request,
    mut program: Program,
    layout: Layout,
) -> Result<(Program, Live), Refusal> {
    let words: Vec<String> =
        request.command.iter().map(|word| word.to_string_lossy().into_owned()).collect();
    let now = clock::now();
    let (harness, name) = (request.harness.as_deref(), request.name.as_deref());
    let circumstances = Circumstances {
        identity: Identity::of(&words, harness, name, layout.has_typed_input()),
        place: place::of(&request.directory, request.config.settings.project.as_deref()),
        settings: request.config.settings.clone(),
    };
    let recorder = request.record.as_ref().map(|path| {
        let size = pty::window_size().unwrap_or((80, 24));
        Recorder::create(path, &words, size, &circumstances, now).map_err(|error| {
            let cause = system::describe(&error);
            Refusal::Wrapper(format!("cannot record to {}: {cause}", path.display()))
        })
    });
    let recorder = recorder.transpose()?;

    let pane = surroundings::own_pane();
    let outlet = surroundings::outlet(pane.is_some());
    let mut presence = Presence::open(pane, &circumstances.settings).ok();
    extras::equip(&mut program, request, Launch::of(&words, harness), presence.as_mut());
    let Circumstances { identity, settings, place } = circumstances;

    // A message in the middle of the program's screen would garble it; `close` reports instead.
    std::panic::set_hook(Box::new(|_| {}));
    let supervisor = Supervisor::new(&identity, settings, place, outlet, now);
    Ok((program, Live::new(supervisor, presence, recorder)))
}
