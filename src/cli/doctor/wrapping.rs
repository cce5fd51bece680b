//! Whether the agents that are typed here will be wrapped, and what a wrapped shell is losing.

use super::Finding;
use crate::channel::{Runtime, Target};
use crate::cli::init;
use crate::harness::{Catalog, command_name, is_shell};
use crate::os::process::Process;
use crate::os::{self, variable};

/// How a terminal is known, what it loses when it starts a wrapper in place of a shell, and the
/// remedy.
const LOSSES: [(&str, &str, &str, &str); 5] = [
    (
        "KITTY_WINDOW_ID",
        "",
        "kitty's shell integration",
        "load the integration from your shell's own start-up file",
    ),
    (
        "TERM_PROGRAM",
        "ghostty",
        "Ghostty's shell integration",
        "for zsh, set `shell-integration = zsh`",
    ),
    (
        "TERM_PROGRAM",
        "WezTerm",
        "closing a WezTerm tab without being asked",
        "add ray-wrap to skip_close_confirmation_for_processes_named",
    ),
    (
        "TERM_PROGRAM",
        "iTerm.app",
        "iTerm2's automatic shell integration",
        "install the integration by hand",
    ),
    (
        "TERM_PROGRAM",
        "vscode",
        "VS Code's automatic shell integration",
        "install the integration by hand",
    ),
];

pub fn check(catalog: &Catalog) -> Vec<Finding> {
    let (installed, wrapped) = (init::installed(catalog), std::env::var(init::VARIABLE).ok());
    let is_missed =
        |command: &&str| !wrapped.iter().flat_map(|all| all.split(' ')).any(|it| it == *command);
    let missed = installed.iter().copied().filter(is_missed).collect::<Vec<_>>().join(", ");
    let (shell, line) = (wrapped_shell(), init_line());
    let mut findings = vec![match (&wrapped, &shell) {
        _ if installed.is_empty() => Finding::Fine("no known agent is installed".into()),
        _ if missed.is_empty() => Finding::Fine(format!("`init` wraps {}", installed.join(", "))),
        (Some(_), _) => Finding::Advice(
            format!("{missed} will not be wrapped: not on PATH when `init` ran"),
            "open a new shell, or move `ray-wrap init` to the end of its start-up file".into(),
        ),
        (None, Some(_)) => Finding::Advice(
            format!(
                "this wrapped shell shows the state of {missed}, but adds no hooks and does not reach into tmux"
            ),
            line,
        ),
        (None, None) => Finding::Advice(
            format!("{missed} will not be wrapped here, unless you have an alias for that"),
            line,
        ),
    }];
    let Some(shell) = shell else { return findings };
    let is_here = |&(name, value, ..): &(&str, &str, _, _)| {
        variable(name).is_some_and(|own| value.is_empty() || own == value)
    };
    let lose = |what: &str, fix: &str| {
        Finding::Advice(
            format!("a wrapped shell loses {what}"),
            format!("start the shell bare and use `ray-wrap init`, or {fix}"),
        )
    };
    findings.extend(LOSSES.into_iter().filter(is_here).map(|(_, _, what, fix)| lose(what, fix)));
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
    // Its child is the session leader, and that one's the program.
    let lineage: Vec<Process> = Process::lineage().collect();
    let at = lineage.iter().position(|process| process.id == wrapper)?;
    let arguments = lineage.get(at.checked_sub(2)?)?.arguments();
    (is_shell(arguments.first()?) && !arguments.iter().any(|word| word == "-c"))
        .then_some(arguments)
}

fn init_line() -> String {
    match command_name(&variable("SHELL").unwrap_or_default()) {
        "fish" => "end ~/.config/fish/config.fish with `ray-wrap init fish | source`".to_owned(),
        "zsh" => r#"end ~/.zshrc with `eval "$(ray-wrap init zsh)"`"#.to_owned(),
        _ => r#"end ~/.bashrc with `eval "$(ray-wrap init bash)"`"#.to_owned(),
    }
}
