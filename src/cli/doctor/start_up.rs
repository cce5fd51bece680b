//! Finds the aliases and functions in the user's start-up files that start an agent in a way that
//! `init` leaves alone. The files are only read, never run.

use std::path::{Path, PathBuf};

use super::Finding;
use crate::cli::init::calls::Call;
use crate::cli::init::syntax::Command;
use crate::cli::init::{Shell, syntax};
use crate::harness::Catalog;
use crate::os;

const FILE_LIMIT: u64 = 1 << 20;
/// Bounds the files that are read, those that others `source` included.
const FILE_COUNT_LIMIT: usize = 500;

/// `names` has the commands that `init` makes functions for.
pub fn check(shell: Shell, names: &[&str], catalog: &Catalog) -> Vec<Finding> {
    let (mut files, mut findings) = (files_of(shell), Vec::new());
    for at in 0..FILE_COUNT_LIMIT {
        let Some(file) = files.get(at).cloned() else { break };
        let Ok(text) = os::read_text(&file, FILE_LIMIT) else { continue };
        for command in syntax::parse(&text, shell).commands {
            let words: Vec<&str> = command.words.iter().map(|word| word.text.as_str()).collect();
            if let ["source" | ".", path, ..] = words[..] {
                files.extend(in_home(path).filter(|path| !files.contains(path)));
            }
            for (name, agent) in bare_starts(&command, shell, names, catalog) {
                let line = 1 + text[..command.words[0].at].matches('\n').count();
                findings.push(Finding::Advice(
                    format!("your `{name}` starts {agent} without the wrapper"),
                    format!(
                        "in {}:{line}, put `ray-wrap --` at the start of that command, in place of `command` if it has that",
                        file.display()
                    ),
                ));
            }
        }
    }
    findings
}

/// Each alias or function of another name that this command has start an agent, with that agent.
fn bare_starts(
    command: &Command,
    shell: Shell,
    names: &[&str],
    catalog: &Catalog,
) -> Vec<(String, String)> {
    let (words, is_fish) =
        (command.words.iter().map(|word| word.text.clone()), matches!(shell, Shell::Fish));
    let of_alias = |definition: &String| {
        let (name, text) = definition.split_once(['=', ' '])?;
        // `init` edits the other aliases, except in fish, where they are functions.
        let stays = |call: &Call| is_fish || call.is_bare_on_purpose(names);
        let commands = syntax::parse(text, shell).commands;
        let mut calls = commands.iter().filter_map(Call::of).filter(stays);
        Some((name.to_owned(), calls.find_map(|call| bare_agent(&call, names, catalog))?))
    };
    let mut starts = match &words.collect::<Vec<_>>()[..] {
        [first, rest @ ..] if first == "alias" && is_fish => {
            Vec::from_iter(of_alias(&rest.join(" ")))
        }
        [first, rest @ ..] if first == "alias" => rest.iter().filter_map(of_alias).collect(),
        _ => {
            let agent = Call::of(command).and_then(|call| bare_agent(&call, names, catalog));
            Vec::from_iter(agent.map(|agent| (command.function.clone(), agent)))
        }
    };
    starts.retain(|(name, _)| !name.is_empty() && !names.contains(&name.as_str()));
    starts
}

fn bare_agent(call: &Call, names: &[&str], catalog: &Catalog) -> Option<String> {
    let behind_launcher = || names.iter().copied().find(|name| call.passes_arguments_to(name));
    let started = call.starts(names, catalog).or_else(behind_launcher);
    started.filter(|_| !call.is_by_name(names) && !call.is_wrapped()).map(str::to_owned)
}

fn files_of(shell: Shell) -> Vec<PathBuf> {
    let (directory, patterns): (_, &[&str]) = match shell {
        Shell::Bash => (os::home(), &[".bash_profile", ".bashrc", ".bashrc.d/*"]),
        Shell::Zsh => (
            os::variable("ZDOTDIR").map(PathBuf::from).or_else(os::home),
            &[".zshenv", ".zprofile", ".zshrc", ".oh-my-zsh/custom/*.zsh"],
        ),
        Shell::Fish => (
            os::config_home(),
            &["fish/config.fish", "fish/conf.d/*.fish", "fish/functions/*.fish"],
        ),
    };
    let Some(directory) = directory.as_deref().and_then(Path::to_str) else { return Vec::new() };
    let directory = glob::Pattern::escape(directory);
    let matches = patterns.iter().flat_map(|pattern| glob::glob(&format!("{directory}/{pattern}")));
    matches.flatten().flatten().collect()
}

fn in_home(path: &str) -> Option<PathBuf> {
    let rest = ["~/", "$HOME/", "${HOME}/"].iter().find_map(|home| path.strip_prefix(home))?;
    Some(os::home()?.join(rest))
}
