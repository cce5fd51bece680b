//! `step`.

use std::ffi::OsString;
use std::io::Write;
use std::path::Path;
use std::process::ExitCode;

use super::deliver;
use crate::channel::Target;
use crate::supervisor::Command;

#[derive(clap::Args)]
pub struct Arguments {
    /// The step's file, which need not exist
    #[arg(allow_hyphen_values = true)]
    file: OsString,
}

pub fn run(arguments: &Arguments) -> ExitCode {
    let stem = Path::new(&arguments.file).file_stem().unwrap_or(&arguments.file);
    let stem = super::text_of(stem);
    match Target::of_caller() {
        target @ Target::Wrapper(_) => _ = deliver::to(target, Command::Step { stem }, None, None),
        Target::Pane(_) | Target::Nowhere => {
            let mut stdout = std::io::stdout();
            let _ = write!(stdout, "\x1b]2;ray: {stem}\x07").and_then(|()| stdout.flush());
        }
    }
    ExitCode::SUCCESS
}
