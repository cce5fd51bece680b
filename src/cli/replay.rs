//! `replay`.

use std::fs::File;
use std::io::{self, BufReader, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, anyhow};
use serde_json::json;

use crate::cast::{self, Happening};
use crate::place;
use crate::state::Time;
use crate::system::{self, warn};

#[derive(clap::Args)]
pub struct Arguments {
    /// An asciicast, version 2 or 3
    file: PathBuf,
    /// Print one JSON object a line
    #[arg(long)]
    json: bool,
    /// Compare the state with each `truth` marker, and exit 1 on a mismatch
    #[arg(long)]
    check: bool,
    /// Ignore the recorded hooks
    #[arg(long)]
    no_hooks: bool,
}

pub fn run(arguments: &Arguments, config_file: Option<&Path>) -> Result<ExitCode> {
    let name = arguments.file.display().to_string();
    let file =
        File::open(&arguments.file).map_err(|e| anyhow!("{name}: {}", system::describe(&e)))?;
    let here = || {
        let settings = super::load_config(config_file).settings;
        let place = place::of(&place::working_directory(), settings.project.as_deref());
        (settings, place)
    };
    let mut out = BufWriter::new(io::stdout());
    let (mut marks, mut right) = (0, 0);
    let tell = |time: Time, happening: Happening| {
        let time = time.as_micros() as f64 / 1e6;
        match happening {
            Happening::Change { state, source, title } if arguments.json => {
                let line =
                    json!({ "time": time, "state": state, "source": source, "title": title });
                writeln!(out, "{line}")?;
            }
            Happening::Change { state, source, title } => {
                writeln!(out, "{time:9.3}  {:8}  {:8}  {title}", state.name(), source.name())?;
            }
            Happening::Truth { expected, state, line } if arguments.check => {
                marks += 1;
                right += usize::from(expected.contains(&state));
                if !expected.contains(&state) {
                    out.flush()?;
                    let names: Vec<&str> = expected.iter().map(|state| state.name()).collect();
                    let (state, truth) = (state.name(), names.join("|"));
                    warn(format!(
                        "{name}: line {line}: {state} at {time:.3} s, but the truth is {truth}"
                    ));
                }
            }
            Happening::Truth { .. } => {}
        }
        Ok(())
    };
    let replayed = cast::replay(BufReader::new(file), here, !arguments.no_hooks, tell);
    out.flush()?;
    replayed.context(name)?;
    if arguments.check {
        // With `--json`, standard output holds nothing but objects.
        let mut report: Box<dyn Write> =
            if arguments.json { Box::new(io::stderr()) } else { Box::new(io::stdout()) };
        writeln!(report, "{right}/{marks} right")?;
    }
    Ok(if right == marks { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
