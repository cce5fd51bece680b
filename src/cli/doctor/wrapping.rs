//! Whether the agents that are typed here will be wrapped, and what a wrapped shell is losing.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use clap::ValueEnum;

use super::Finding;
use crate::channel::{Runtime, Target};
use crate::cli::init::{self, Shell};
use crate::harness::{Catalog, Kind, Launch, command_name, is_shell};
use crate::os::process::Process;
use crate::os::{self, variable};
use crate::terminals::Location;

pub fn check(catalog: &Catalog) -> Vec<Finding> {
    let (own, shell) = (own_shell(), wrapped_shell());
    let agents = init::agents(catalog);
    let installed = agents.iter().map(String::as_str).filter(|command| init::is_installed(command));
    let installed: Vec<&str> = installed.collect();
    let report = variable(init::VARIABLE).unwrap_or_default();
    // A shell inherits the variable from one of another kind, but not its functions.
    let mut words = report.split(' ');
    let mut findings =
        match Shell::from_str(&own, false).ok().filter(|_| words.next() == Some(&own)) {
            Some(kind) => after_init(kind, words.collect(), &installed, catalog),
            None if installed.is_empty() => vec![Finding::Fine("no known agent is on PATH".into())],
            None => vec![without_init(&own, &installed.join(", "), shell.is_some())],
        };
    let Some(shell) = shell else { return findings };
    let lose = |what: &str, fix: &str| {
        Finding::Advice(
            format!("a wrapped shell loses {what}"),
            format!("start the shell bare and use `ray-wrap init`, or {fix}"),
        )
    };
    let losses = Location::own().terminal().and_then(|terminal| terminal.lost_by_wrapped_shell);
    findings.extend(losses.map(|(what, fix)| lose(what, fix)));
    let is_login = shell.iter().enumerate().any(|(at, word)| {
        at == 0 && word.starts_with('-') || ["-l", "--login"].contains(&word.as_str())
    });
    if os::is_like_macos() && !is_login {
        findings.push(lose(
            "the login profile, where Homebrew sets PATH",
            "add -l after the shell's name",
        ));
    }
    findings
}

/// The command line of the shell that the caller's wrapper has started, if that is what it runs.
fn wrapped_shell() -> Option<Vec<String>> {
    let wrapper = Runtime::owner_of(&Target::named_wrapper()?)?;
    // A wrapper's child is the session leader, and the leader's child is the program.
    let lineage: Vec<Process> = Process::lineage().collect();
    let at = lineage.iter().position(|process| process.id == wrapper)?;
    let arguments = lineage.get(at.checked_sub(2)?)?.arguments();
    (is_shell(arguments.first()?) && !arguments.iter().any(|word| word == "-c"))
        .then_some(arguments)
}

/// `report` has the words of `init::VARIABLE` that follow the shell's name.
fn after_init(
    shell: Shell,
    report: Vec<&str>,
    installed: &[&str],
    catalog: &Catalog,
) -> Vec<Finding> {
    let (bare, wrapped): (Vec<&str>, Vec<&str>) =
        report.iter().partition(|word| word.contains('='));
    let bare: Vec<(&str, &str)> = bare.iter().filter_map(|word| word.split_once('=')).collect();
    let mut names: Vec<&str> = bare.iter().map(|&(name, _)| name).chain(wrapped.clone()).collect();
    let mut findings = Vec::new();
    if variable(init::AWAITS_PROMPT_VARIABLE).is_some() && prompting_shell().is_some() {
        findings.push(Finding::Advice(
            "a later line has removed `init`'s hook from the prompt, so an agent may run bare if it is defined or put on PATH after `init`".into(),
            "move `ray-wrap init` to the end of the start-up file".into(),
        ));
    } else if !wrapped.is_empty() {
        findings.push(Finding::Fine(format!("`init` wraps {}", wrapped.join(", "))));
    } else if bare.is_empty() && installed.is_empty() {
        findings.push(Finding::Fine("no known agent is on PATH".into()));
    }
    findings.extend(bare.iter().map(|(name, kind)| {
        Finding::Advice(
            format!("{name} may run bare: `init` cannot tell how your {kind} `{name}` starts it"),
            format!("in that {kind}, put `ray-wrap --` before the command that starts the program"),
        )
    }));
    findings.extend(installed.iter().filter(|name| !names.contains(name)).map(|name| {
        if os::on_path(Path::new(name)).all(|path| init::is_of_windows(&path)) {
            Finding::Advice(
                format!("{name} will run bare: `init` does not search the Windows drives"),
                format!("name it, as in `ray-wrap init {} {name}`", shell.name()),
            )
        } else {
            Finding::Advice(
                format!("{name} will run bare: it, or its definition, is newer than this shell's `init`"),
                "open a new shell; if this stays, move `ray-wrap init` to the end of the start-up file".into(),
            )
        }
    }));
    let agents = init::agents(catalog);
    names.extend(agents.iter().map(String::as_str));
    findings.extend(
        other_names(installed, catalog)
            .difference(&names.iter().map(|it| it.to_string()).collect())
            .map(|name| {
                Finding::Advice(
                    format!("{name} is another name of an agent, and will run bare"),
                    format!("name it, as in `ray-wrap init {} {name}`", shell.name()),
                )
            }),
    );
    findings.extend(super::start_up::check(shell, &names, catalog));
    findings
}

/// The links beside the installed agents that lead to an agent too, as Cursor's `agent` does.
fn other_names(installed: &[&str], catalog: &Catalog) -> BTreeSet<String> {
    let programs = installed.iter().filter_map(|name| os::on_path(Path::new(name)).next());
    let directories: BTreeSet<_> =
        programs.filter_map(|it| Some(it.parent()?.to_owned())).collect();
    let leads_to_agent = |link: &PathBuf| {
        let target = link.is_symlink().then(|| link.canonicalize().ok()).flatten();
        let words = Vec::from_iter(target.map(|path| path.display().to_string()));
        Launch::recognise(&words, catalog).is_some_and(|launch| launch.definition.is_agent())
    };
    let files = directories.iter().flat_map(std::fs::read_dir).flatten().flatten();
    let links = files.map(|file| file.path()).filter(leads_to_agent);
    links.filter_map(|link| Some(link.file_name()?.to_str()?.to_owned())).collect()
}

fn without_init(shell: &str, agents: &str, is_wrapped: bool) -> Finding {
    let text = if is_wrapped {
        format!(
            "this wrapped shell shows the state of {agents}, but adds no hooks and does not reach into tmux"
        )
    } else {
        format!("{agents} will not be wrapped here, unless you have an alias for that")
    };
    let fix = match shell {
        "fish" => "end ~/.config/fish/config.fish with `ray-wrap init fish | source`",
        "zsh" => r#"end ~/.zshrc with `eval "$(ray-wrap init zsh)"`"#,
        "bash" => r#"end ~/.bashrc with `eval "$(ray-wrap init bash)"`"#,
        _ => {
            "`ray-wrap init` serves bash, zsh and fish; in another shell, make an alias such as `ray-wrap -- claude`"
        }
    };
    Finding::Advice(text, fix.into())
}

/// The program of the shell at whose prompt `doctor` was typed.
fn prompting_shell() -> Option<String> {
    let is_interactive = |words: &Vec<String>| {
        words.first().is_some_and(|first| is_shell(first))
            && Launch::recognise(words, Catalog::built_in())
                .is_some_and(|it| it.definition.kind == Kind::Shell)
    };
    let session = Process::lineage().next()?.session;
    let near = Process::lineage().take_while(|process| process.session == session);
    near.map(|process| process.arguments()).find(is_interactive)?.into_iter().next()
}

/// The name of the user's shell. A shell that runs a script may have made way for `doctor`, so
/// `init`'s word counts where there is no prompt.
fn own_shell() -> String {
    let named = || Some(variable(init::VARIABLE)?.split(' ').next()?.to_owned());
    let path = prompting_shell().or_else(named).or_else(|| variable("SHELL"));
    command_name(&path.unwrap_or_default()).trim_start_matches('-').to_owned()
}
