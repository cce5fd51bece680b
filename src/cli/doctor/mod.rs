//! `doctor`.

mod failures;
mod harnesses;
mod sandbox;
mod start_up;
mod terminal;
mod wrapping;

use std::path::Path;
use std::process::ExitCode;

use anyhow::Result;

use super::say;
use crate::channel::{Runtime, Server};
use crate::config::Config;
use crate::resume::Store;
use crate::text::clean;
use crate::tmux::Client;

const OLDEST_TMUX: (u32, u32) = (3, 2);

enum Finding {
    Fine(String),
    /// What is worth knowing, and has no fix.
    Note(String),
    /// What could be better, and how.
    Advice(String, String),
    /// What is broken, and its fix.
    Problem(String, String),
}

pub fn run(config_file: Option<&Path>) -> Result<ExitCode> {
    let mut settings = super::load_config(config_file);
    let catalog = settings.load_definitions(None);
    let areas = [
        ("shell", wrapping::check(catalog)),
        ("terminal", terminal::check()),
        ("tmux", tmux()),
        ("next", vec![next(&settings)]),
        ("notifications", vec![terminal::check_notifications(&settings.settings.notifications)]),
        ("config", config(&settings)),
        ("runtime", [runtime()].into_iter().chain(sandbox::check(catalog)).collect()),
        ("resume", vec![store()]),
        ("harness", harnesses::check(catalog)),
        ("log", failures::check()),
    ];
    let mut code = ExitCode::SUCCESS;
    for (area, findings) in areas {
        for finding in findings {
            let (verdict, text, fix) = match finding {
                Finding::Fine(text) => ("ok", text, None),
                Finding::Note(text) => ("note", text, None),
                Finding::Advice(text, fix) => ("note", text, Some(fix)),
                Finding::Problem(text, fix) => {
                    code = ExitCode::FAILURE;
                    ("problem", text, Some(fix))
                }
            };
            say(format!("{verdict:8}{area}: {}", clean(&text)))?;
            fix.map(|fix| say(format!("{:8}fix: {}", "", clean(&fix)))).transpose()?;
        }
    }
    Ok(code)
}

fn store() -> Finding {
    match Store::check() {
        Ok(()) => Finding::Fine("conversations can be saved".into()),
        Err(cause) => Finding::Problem(
            cause,
            "make it a directory of your own, or set XDG_STATE_HOME to one".into(),
        ),
    }
}

fn tmux() -> Vec<Finding> {
    let Some(server) = Server::of_caller() else {
        return vec![Finding::Fine("not inside tmux".into())];
    };
    let answer = match Client::impatient(&server).show("#{focus-events} #{version}") {
        Ok(answer) => answer,
        Err(error) => {
            let fix = "put tmux on PATH, or unset TMUX if this terminal is not a pane";
            return vec![Finding::Problem(format!("{error:#}"), fix.into())];
        }
    };
    let (focus_events, version) = answer.split_once(' ').unwrap_or_default();
    let mut numbers = version.split(|c: char| !c.is_ascii_digit()).filter_map(|n| n.parse().ok());
    let mut findings = vec![match numbers.next().zip(numbers.next()) {
        Some(found) if found < OLDEST_TMUX => Finding::Problem(
            format!("version {version} is too old"),
            "install tmux 3.2 or later".into(),
        ),
        _ => Finding::Fine(format!("version {version}")),
    }];
    if focus_events != "1" {
        findings.push(Finding::Advice(
            "focus-events is off, so only a key, and not coming back to this tab, counts as having seen a result".into(),
            "add `set -g focus-events on` to tmux.conf (`ray-wrap setup tmux` has more)".into(),
        ));
    }
    findings
}

fn next(config: &Config) -> Finding {
    match crate::focus::check(&config.settings.focus) {
        Ok(reach) => Finding::Fine(format!("`next` reaches {reach}")),
        Err(error) if error.chain().count() > 1 => {
            Finding::Advice(error.to_string(), error.root_cause().to_string())
        }
        Err(error) => {
            Finding::Advice("`next` cannot bring you to an agent here".into(), error.to_string())
        }
    }
}

fn config(config: &Config) -> Vec<Finding> {
    let fix = "correct it, then run `ray-wrap config --check`";
    let mut findings: Vec<Finding> = config
        .problems
        .iter()
        .map(|problem| Finding::Problem(problem.to_string(), fix.into()))
        .collect();
    if findings.is_empty() {
        let files: Vec<String> =
            config.files.iter().map(|file| file.display().to_string()).collect();
        findings.push(Finding::Fine(if files.is_empty() {
            "the defaults".into()
        } else {
            files.join(", ")
        }));
    }
    let commands = [
        (
            "notifications.command",
            config
                .settings
                .notifications
                .command
                .as_ref()
                .filter(|_| config.settings.notifications.enabled),
        ),
        ("focus.command", config.settings.focus.command.as_ref()),
    ];
    for (key, command) in commands {
        let is_missing = |program: &&String| {
            !Path::new(program).is_file() && !super::init::is_installed(program)
        };
        if let Some(program) = command.and_then(|words| words.first()).filter(is_missing) {
            let fix = "install it, or give its whole path";
            findings.push(Finding::Problem(
                format!("{key} names {program}, which is not on PATH"),
                fix.into(),
            ));
        }
    }
    if !config.settings.title.enabled {
        let file = config.origins.get("title.enabled").map_or("", String::as_str);
        findings.push(Finding::Advice(
            "titles are off".into(),
            format!("remove `enabled = false` from {file}"),
        ));
    }
    findings
}

fn runtime() -> Finding {
    match Runtime::create().and_then(|runtime| runtime.check_room().map(|()| runtime)) {
        Ok(runtime) if runtime.private().is_err() => Finding::Problem(
"there is no place for files that sandboxes must not write, so no hooks are added for a run, and `next` reaches no tab".into(),
"set XDG_RUNTIME_DIR to a directory of yours, or make ~/.local/state writable".into()),
Ok(runtime) => Finding::Fine(runtime.path().display().to_string()),
        Err(error) => Finding::Problem(
            format!(
                "{}; hooks, `signal`, `status` and tmux cannot work",
                crate::os::describe(&error)
            ),
            "set XDG_RUNTIME_DIR to a directory of yours that has room".into(),
        ),
    }
}
