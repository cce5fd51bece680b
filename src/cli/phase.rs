//! `phase` and `title`.

use std::ffi::OsString;
use std::path::Path;
use std::process::ExitCode;

use anyhow::{Context, Result, bail};

use super::{WrongCall, deliver, load_config, text_of};
use crate::channel::{AncestorTerminal, Target};
use crate::os::place;
use crate::supervisor::{Charset, Command};
use crate::{live, os};

const SEPARATOR: &str = " - ";

#[derive(clap::Args)]
pub struct PhaseArguments {
    /// One of the allowed words; without it, they are listed
    word: Option<OsString>,
    /// Show no phase
    #[arg(long, conflicts_with = "word")]
    clear: bool,
}

#[derive(clap::Args)]
pub struct TitleArguments {
    /// "NAME - WORD"; several arguments are joined by spaces
    #[arg(value_name = "NAME - WORD", allow_hyphen_values = true)]
    words: Vec<OsString>,
}

pub fn phase(arguments: &PhaseArguments, config_file: Option<&Path>) -> Result<ExitCode> {
    let word = arguments.word.as_deref().unwrap_or_default().to_string_lossy();
    let usage = "usage: ray-wrap phase WORD";
    set(None, (!arguments.clear).then_some(&word), usage, config_file)
}

pub fn title(arguments: &TitleArguments, config_file: Option<&Path>) -> Result<ExitCode> {
    let text = text_of(&arguments.words.join(" ".as_ref()));
    let (name, word) = text.rsplit_once(SEPARATOR).unwrap_or_default();
    let usage = "usage: ray-wrap title \"NAME - WORD\"";
    set(Some(name.trim_end()), Some(word.trim_start()), usage, config_file)
}

/// No `word` clears the phase.
fn set(
    name: Option<&str>,
    word: Option<&str>,
    usage: &str,
    config_file: Option<&Path>,
) -> Result<ExitCode> {
    let target = Target::of_caller();
    let allowed = vocabulary(&target, config_file);
    if let Some(word) = word.filter(|word| !allowed.iter().any(|allowed| allowed == word)) {
        let what = match word {
            "" => usage.to_owned(),
            _ => {
                format!("`{}` is not a phase", crate::text::shorten(&crate::text::clean(word), 64))
            }
        };
        return Err(WrongCall(format!("{what}; the words are: {}", allowed.join(" "))).into());
    }
    let (name, word) = (name.map(str::to_owned), word.unwrap_or_default().to_owned());
    match target {
        // The nearest terminal is that of whoever started the daemon.
        Target::Nowhere if Target::is_under_wrapper() => {
            bail!("cannot tell whose tool this is; `ray-wrap setup HARNESS` adds hooks that can")
        }
        Target::Nowhere => write_to_terminal(name, &word, config_file)?,
        _ => _ = deliver::to(target, Command::Phase { word, name }, None, config_file),
    }
    Ok(ExitCode::SUCCESS)
}

fn vocabulary(target: &Target, config_file: Option<&Path>) -> Vec<String> {
    match (target, os::variable(live::PHASES_VARIABLE)) {
        (Target::Wrapper(_), Some(words)) => words.split(' ').map(str::to_owned).collect(),
        _ => load_config(config_file).settings.phases.words,
    }
}

fn write_to_terminal(name: Option<String>, word: &str, config_file: Option<&Path>) -> Result<()> {
    let terminal =
        AncestorTerminal::find().context("no ancestor of this process has a terminal")?;
    let name = name.or_else(|| Some(terminal.remembered()?.name)).unwrap_or_else(|| {
        let project = load_config(config_file).settings.project;
        crate::text::clean(&place::of(&place::working_directory(), project.as_deref()).project)
    });
    let text = if word.is_empty() { name.clone() } else { format!("{name}{SEPARATOR}{word}") };
    let text = match live::charset() {
        Charset::Ascii => crate::text::to_ascii(&text),
        _ => crate::text::clean(&text),
    };
    terminal.set_title(name, text).context("cannot write to the terminal")
}
