//! `replay`.

use std::fs::File;
use std::io::{self, BufReader, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, anyhow};
use serde_json::json;

use super::WrongCall;
use crate::cast::{self, Check, Fault, Happening};
use crate::harness::{Catalog, Definition};
use crate::os::place;
use crate::os::{self, warn};
use crate::state::{Summary, Time};
use crate::supervisor::{Findings, Grounds};
use crate::text::escape;

#[derive(clap::Args)]
pub struct Arguments {
    /// An asciicast, version 2 or 3
    file: PathBuf,
    /// Print one JSON object a line
    #[arg(long)]
    json: bool,
    /// Compare the state with each `truth` marker, and exit 1 on a mismatch or a false state
    #[arg(long)]
    check: bool,
    /// Ignore the recorded hooks
    #[arg(long)]
    no_hooks: bool,
    /// Try this harness definition, which need not be installed
    #[arg(long, value_name = "FILE")]
    definition: Option<PathBuf>,
    /// Read it as this harness, whatever its command was
    #[arg(long, value_name = "NAME")]
    harness: Option<String>,
    /// Print the screen rows that each rule matched
    #[arg(long, conflicts_with = "json")]
    rows: bool,
    /// Print the whole screen, as rules see it, at each change of state
    #[arg(long, conflicts_with = "json")]
    screen: bool,
    /// Print the whole screen, as rules see it, at this time of the recording
    #[arg(long, value_name = "SECONDS", value_parser = seconds, value_delimiter = ',', conflicts_with = "json")]
    at: Vec<Time>,
}

fn seconds(text: &str) -> Result<Time> {
    Ok(Time::try_from_secs_f64(text.parse()?)?)
}

pub fn run(arguments: &Arguments, config_file: Option<&Path>) -> Result<ExitCode> {
    let name = arguments.file.display().to_string();
    let file = File::open(&arguments.file).map_err(|e| anyhow!("{name}: {}", os::describe(&e)))?;
    let (header, events) = cast::Parser::open(BufReader::new(file)).context(name.clone())?;
    let harness = harness_of(arguments, header.program());
    let mut config = super::load_config(config_file);
    let earlier = config.problems.len();
    let catalog = config.load_definitions(harness.as_deref().zip(arguments.definition.as_deref()));
    for problem in &config.problems[earlier..] {
        let is_on_trial = arguments.definition.as_deref() == Some(problem.file());
        anyhow::ensure!(!is_on_trial, WrongCall(problem.to_string()));
        warn(problem.to_string());
    }
    let mut screens_at = arguments.at.clone();
    screens_at.sort();
    let options = cast::Options {
        catalog,
        hooks: !arguments.no_hooks,
        harness: harness.as_deref(),
        screens: arguments.screen,
        screens_at: &screens_at,
    };
    let here = || {
        let place = place::of(&place::working_directory(), config.settings.project.as_deref());
        (config.settings, place)
    };
    let mut out = BufWriter::new(io::stdout());
    let mut check = Check::default();
    let tell = |time: Time, happening: Happening| {
        check.note(time, &happening);
        let time = time.as_micros() as f64 / 1e6;
        match happening {
            Happening::Change(Findings { summary, title, grounds, .. }) => {
                let (Summary { state, source, .. }, Grounds { rule, rows, .. }) =
                    (summary, grounds);
                let line = if arguments.json {
                    let object = json!({
                        "time": time, "state": state, "source": source, "title": title, "rule": rule
                    });
                    object.to_string()
                } else {
                    format!("{time:9.3}  {:8}  {:8}  {title}", state.name(), source.name())
                };
                writeln!(out, "{}", escape(&line))?;
                if (arguments.rows || arguments.screen) && !rule.is_empty() {
                    writeln!(out, "{:11}by {}", "", escape(rule))?;
                }
                if arguments.rows {
                    rows.lines().try_for_each(|row| writeln!(out, "{:11}| {}", "", escape(row)))?;
                }
            }
            Happening::Screen(rows) => writeln!(out, "\nThe screen at {time:.3} s:\n{rows}")?,
            Happening::Truth { .. } | Happening::Key => {}
        }
        Ok(())
    };
    let replayed = cast::replay((header, events), here, options, tell);
    out.flush()?;
    replayed.context(name.clone())?;
    if !arguments.check {
        return Ok(ExitCode::SUCCESS);
    }
    // With `--json`, standard output holds nothing but objects.
    let mut out: Box<dyn Write> =
        if arguments.json { Box::new(io::stderr()) } else { Box::new(io::stdout()) };
    check.finish();
    report(&check, &name, &mut out)?;
    Ok(if check.faults.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// The harness to read the recording as, for which a definition on trial stands. A draft of any
/// name changes the built-in harness that was recorded, so that the rest of its rules stay.
fn harness_of(arguments: &Arguments, recorded: Option<&str>) -> Option<String> {
    let is_built_in =
        |name: &&str| Catalog::built_in().named(name).is_some_and(Definition::is_agent);
    let by_file = || {
        let stem = arguments.definition.as_ref()?.file_stem()?.to_str()?;
        Some([stem].into_iter().chain(recorded).find(is_built_in).unwrap_or(stem))
    };
    arguments.harness.as_deref().or_else(by_file).map(str::to_owned)
}

/// Warns of each fault, and prints the score.
fn report(check: &Check, file: &str, out: &mut dyn Write) -> io::Result<()> {
    for (time, fault) in &check.faults {
        let time = time.as_secs_f64();
        warn(match fault {
            Fault::Miss { line, state, expected } => {
                let (state, truth) = (state.name(), cast::names(expected));
                format!("{file}: line {line}: {state} at {time:.3} s, but the truth is {truth}")
            }
            Fault::FalseState { state, next } => {
                let (state, next) = (state.name(), next.name());
                format!(
                    "{file}: a false state: {state} at {time:.3} s gave way to {next}, \
                     with no key and no `truth` mark to bear it out"
                )
            }
        });
    }
    write!(out, "{}/{} right", check.marks - check.misses(), check.marks)?;
    match check.faults.len() - check.misses() {
        0 => writeln!(out),
        1 => writeln!(out, ", 1 false state"),
        count => writeln!(out, ", {count} false states"),
    }
}
