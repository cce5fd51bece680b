//! What kind of terminal the wrapper has been started in.

use std::ffi::OsStr;
use std::path::Path;

use crate::channel::{Pane, Target};
use crate::pty::Program;
use crate::pty::process::Process;
use crate::supervisor::{Charset, Outlet, protocol_of};
use crate::system::{self, variable};

/// The variables alone do not tell: an editor started from a pane inherits them, and inside
/// another wrapper our terminal is that wrapper.
pub fn own_pane() -> Option<Pane> {
    let pane = Pane::of_caller().filter(|_| !Target::is_under_wrapper())?;
    let mut lineage = Process::lineage();
    lineage.next()?.terminal?;
    lineage.any(|process| process.id.pid == pane.server.pid).then_some(pane)
}

/// tmux names a pane and its window after `argv[0]`, so in a pane this process starts over
/// under the program's name. It returns if there is no need or no way.
pub fn take_programs_name(program: &OsStr) {
    let mut arguments = std::env::args_os();
    let own = arguments.next().unwrap_or_default();
    let Some(name) = Path::new(program).file_name() else { return };
    if Path::new(&own).file_name() != Some(name) && own_pane().is_some() {
        let path = system::executable().to_owned();
        Program { path, name: name.into(), arguments: arguments.collect(), ..Program::default() }
            .exec();
    }
}

pub fn charset() -> Charset {
    match variable("TERM").as_deref() {
        Some("dumb" | "linux") => Charset::Mute,
        _ if variable("STY").is_some() && variable("TMUX").is_none() => Charset::Ascii,
        _ => Charset::Unicode,
    }
}

pub fn outlet(in_tmux: bool) -> Outlet {
    let konsole = variable("KONSOLE_VERSION").map(|_| "konsole".to_owned());
    let names = ["TERM", "TERM_PROGRAM", "LC_TERMINAL"].map(variable).into_iter().chain([konsole]);
    let names: Vec<String> = names.flatten().collect();
    Outlet { charset: charset(), in_tmux, protocol: protocol_of(&names.join(" ")) }
}
