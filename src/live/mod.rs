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
use std::path::PathBuf;

pub use extras::{INSTRUCTIONS_VARIABLE, PHASES_VARIABLE};
pub use surroundings::{charset, take_programs_name};

use crate::cast::{Circumstances, Recorder};
use crate::config::Config;
use crate::harness::Launch;
use crate::pty::{self, Ending, Failure, Layout};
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
    let mut program = lookup::program(&request.command)?;
    let words: Vec<String> =
        request.command.iter().map(|word| word.to_string_lossy().into_owned()).collect();
    let (layout, now) = (Layout::detect(), clock::now());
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

    let bare = program.clone();
    let pane = surroundings::own_pane();
    let outlet = surroundings::outlet(pane.is_some());
    let mut presence = Presence::open(pane, &circumstances.settings).ok();
    extras::equip(&mut program, &request, Launch::of(&words, harness), presence.as_mut());
    let Circumstances { identity, settings, place } = circumstances;

    // A message in the middle of the program's screen would garble it; `close` reports instead.
    std::panic::set_hook(Box::new(|_| {}));
    let supervisor = Supervisor::new(&identity, settings, place, outlet, now);
    let mut live = Live::new(supervisor, presence, recorder);
    let mut ending = pty::run(&program, layout, &mut live);
    if matches!(ending, Err(Failure::Wrapper(_))) && layout.has_pty() {
        ending = pty::run(&program, layout.without_pty(), &mut live);
    }
    live.close().iter().for_each(warn);
    ending.map_err(|failure| match failure {
        Failure::Program(error) => Refusal::Program(error),
        Failure::Wrapper(error) => {
            warn(format!("running without a title: {}", system::describe(&error)));
            Refusal::Program(bare.exec())
        }
    })
}
