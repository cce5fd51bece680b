//! The terminals, one row each, and how a row is carried out.

use std::io::{self, ErrorKind};
use std::path::Path;

use anyhow::{Context, Result, anyhow, ensure};

use super::{Location, kitty, require, run};
use crate::os;

const UNKNOWN: &str = "this terminal has no known way to be raised; set `[focus] command`";
const AUTOMATION: &str = "allow it under System Settings > Privacy & Security > Automation";
/// For any window under X11.
const RAISERS: [[&str; 2]; 2] = [["xdotool", "windowactivate"], ["wmctrl", "-ia"]];

struct Terminal {
    name: &'static str,
    /// How the names of its processes begin.
    processes: &'static [&'static str],
    /// A variable that it sets, or `NAME=VALUE`.
    mark: &'static str,
    tab: Way,
    /// Going to the tab raises its window too.
    raises: bool,
    /// What the user has to do if it refuses.
    setting: &'static str,
}

enum Way {
    /// It has only windows.
    None,
    /// A word may end in a `$VARIABLE`, or in one that `value` works out.
    Command(&'static [&'static str]),
    /// Its argument is the tty, and it fails if no tab has that or `RAY_WRAP_TITLE`.
    AppleScript(&'static str),
    Kitty,
}

const TERMINALS: [Terminal; 10] = [
    Terminal {
        name: "iTerm2",
        processes: &["iTerm"],
        mark: "TERM_PROGRAM=iTerm.app",
        tab: Way::AppleScript(include_str!("iterm2.applescript")),
        raises: true,
        setting: AUTOMATION,
    },
    Terminal {
        name: "Apple Terminal",
        processes: &["Terminal"],
        mark: "TERM_PROGRAM=Apple_Terminal",
        tab: Way::AppleScript(include_str!("terminal.applescript")),
        raises: true,
        setting: AUTOMATION,
    },
    Terminal {
        name: "Ghostty",
        processes: &["ghostty"],
        mark: "GHOSTTY_SURFACE_ID",
        tab: if cfg!(target_os = "macos") {
            Way::AppleScript(GHOSTTY)
        } else {
            Way::Command(&[
                "gdbus",
                "call",
                "--session",
                "--dest",
                "com.mitchellh.ghostty",
                "--object-path",
                "/com/mitchellh/ghostty",
                "--method",
                "org.gtk.Actions.Activate",
                "present-surface",
                "$ghostty-surface",
                "{}",
            ])
        },
        raises: true,
        setting: "use a Ghostty later than 1.3.1",
    },
    Terminal {
        name: "Ghostty",
        processes: &["ghostty"],
        mark: "TERM_PROGRAM=ghostty",
        tab: Way::AppleScript(GHOSTTY),
        raises: true,
        setting: "on macOS, use Ghostty 1.3 or later and allow Automation; on Linux, one later than 1.3.1",
    },
    Terminal {
        name: "WezTerm",
        processes: &["wezterm"],
        mark: "WEZTERM_PANE",
        tab: Way::Command(&["wezterm", "cli", "activate-pane", "--pane-id", "$WEZTERM_PANE"]),
        raises: false,
        setting: "use WezTerm 20230326 or later",
    },
    Terminal {
        name: "kitty",
        processes: &["kitty"],
        mark: "KITTY_WINDOW_ID",
        tab: Way::Kitty,
        raises: true,
        setting: "put `allow_remote_control socket-only` and `listen_on unix:/tmp/kitty` in kitty.conf",
    },
    Terminal {
        name: "Konsole",
        processes: &["konsole", "yakuake"],
        mark: "KONSOLE_DBUS_SESSION",
        tab: Way::Command(&[
            "dbus-send",
            "--session",
            "--print-reply",
            "--dest=$KONSOLE_DBUS_SERVICE",
            "$KONSOLE_DBUS_WINDOW",
            "org.kde.konsole.Window.setCurrentSession",
            "int32:$konsole-session",
        ]),
        raises: false,
        setting: "it needs a D-Bus session",
    },
    Terminal {
        name: "GNOME Terminal",
        processes: &["gnome-terminal"],
        mark: "GNOME_TERMINAL_SCREEN",
        tab: Way::Command(&[
            "dbus-send",
            "--session",
            "--print-reply",
            "--dest=$GNOME_TERMINAL_SERVICE",
            "/org/gnome/Terminal/SearchProvider",
            "org.gnome.Shell.SearchProvider2.ActivateResult",
            "string:$gnome-screen",
            "array:string:",
            "uint32:0",
        ]),
        raises: true,
        setting: GNOME_SETTING,
    },
    Terminal {
        name: "VS Code",
        processes: &["code", "Code"],
        mark: "TERM_PROGRAM=vscode",
        tab: Way::Command(&[]),
        raises: false,
        setting: "only an extension can choose its tabs; set `[focus] command`",
    },
    Terminal {
        name: "an X11 terminal",
        processes: &["xterm", "uxterm", "urxvt", "rxvt", "alacritty", "xfce4-terminal"],
        mark: "WINDOWID",
        tab: Way::None,
        raises: false,
        setting: "",
    },
];
const GHOSTTY: &str = include_str!("ghostty.applescript");
const GNOME_SETTING: &str = "run `gsettings set org.gnome.Terminal.Legacy.Settings shell-integration-enabled true`, and restart it";

/// How far up the terminal is among the ancestors.
pub fn distance(location: &Location) -> Option<usize> {
    location.distance(find(location).ok()?.processes)
}

pub fn is_known(location: &Location) -> bool {
    find(location).is_ok()
}

fn find(location: &Location) -> Result<&'static Terminal> {
    let is_marked = |terminal: &&Terminal| match terminal.mark.split_once('=') {
        Some((name, value)) => location.get(name) == Some(value),
        None => location.get(terminal.mark).is_some(),
    };
    let nearest =
        |terminal: &&Terminal| location.distance(terminal.processes).unwrap_or(usize::MAX);
    TERMINALS.iter().filter(is_marked).min_by_key(nearest).context(UNKNOWN)
}

pub fn raise(location: &Location, title: &str) -> Result<()> {
    let terminal = find(location)?;
    let answer = match terminal.tab {
        Way::None => Ok(()),
        Way::Kitty => kitty::focus(location),
        Way::Command([]) => Err(ErrorKind::Unsupported.into()),
        Way::Command([program, words @ ..]) => run(location
            .command(&location.program(program))
            .args(words.iter().map(|word| fill(word, location))))
        .map(drop),
        Way::AppleScript(script) => {
            let tty = location.tty.as_deref().unwrap_or("/dev/null");
            // The title may hold the conversation's topic, and so is on no command line.
            run(location
                .command("osascript")
                .args(["-e", script, tty])
                .env("RAY_WRAP_TITLE", title))
            .map(drop)
        }
    };
    answer.map_err(|error| failure(terminal, location, &error))?;
    match location.get("WINDOWID").filter(|_| !terminal.raises) {
        Some(window) => raise_window(location, window),
        None => Ok(()),
    }
}

pub fn open_tab(location: &Location, command: &[&str], directory: &Path) -> Result<()> {
    let terminal =
        find(location).ok().filter(|terminal| ["kitty", "WezTerm"].contains(&terminal.name));
    let terminal = terminal.context("only tmux, kitty and WezTerm can be told to open one")?;
    let answer = match terminal.tab {
        Way::Kitty => kitty::open_tab(location, command, directory),
        _ => run(location
            .command(&location.program("wezterm"))
            .args(["cli", "spawn", "--cwd"])
            .arg(directory)
            .arg("--")
            .args(command))
        .map(drop),
    };
    answer.map_err(|error| failure(terminal, location, &error))
}

fn failure(terminal: &Terminal, location: &Location, error: &io::Error) -> anyhow::Error {
    let words = os::describe(error);
    match (error.kind(), &terminal.tab) {
        (ErrorKind::TimedOut, _) => anyhow!("{} does not answer", terminal.name),
        // Only that code means that Automation is not allowed.
        (ErrorKind::Other, Way::AppleScript(_)) if !words.contains("(-1743)") => {
            anyhow!("{}: {words}", terminal.name)
        }
        (ErrorKind::Other, Way::Command(_)) => {
            anyhow!("{} (it says: {words})", refusal(terminal, location))
        }
        _ => refusal(terminal, location),
    }
}

fn raise_window(location: &Location, window: &str) -> Result<()> {
    require(&RAISERS.map(|[program, _]| program))?;
    let [program, option] = RAISERS[usize::from(require(&RAISERS[0][..1]).is_err())];
    ensure!(window.parse::<u64>().is_ok(), UNKNOWN);
    let answer = run(location.command(program).args([option, window]));
    answer.map(drop).map_err(|error| anyhow!("{program}: {}", os::describe(&error)))
}

/// The terminal's name, unless something is known to be in the way.
pub fn check(location: &Location) -> Result<&'static str> {
    let terminal = find(location)?;
    let is_allowed = match terminal.tab {
        Way::None => true,
        Way::Kitty => kitty::is_open(location),
        Way::AppleScript(_) => require(&["osascript"]).is_ok(),
        Way::Command([]) => false,
        // A D-Bus object that is there can describe itself.
        Way::Command(words @ ["dbus-send", ..]) => {
            let object = words.iter().skip(1).take(4).map(|word| fill(word, location));
            let description = run(location
                .command("dbus-send")
                .args(object)
                .arg("org.freedesktop.DBus.Introspectable.Introspect"));
            description.is_ok_and(|description| description.contains("<interface"))
        }
        Way::Command([program, ..]) => require(&[&location.program(program)]).is_ok(),
    };
    ensure!(is_allowed, refusal(terminal, location));
    if !terminal.raises && location.get("WINDOWID").is_some() {
        require(&RAISERS.map(|[program, _]| program))?;
    }
    Ok(terminal.name)
}

fn refusal(terminal: &Terminal, location: &Location) -> anyhow::Error {
    let missing = match terminal.tab {
        Way::Command([program, ..]) => require(&[&location.program(program)]).err(),
        _ => None,
    };
    missing.unwrap_or_else(|| anyhow!("{} does not let it: {}", terminal.name, terminal.setting))
}

fn fill(word: &str, location: &Location) -> String {
    word.split_once('$')
        .map_or(word.to_owned(), |(start, name)| start.to_owned() + &value(name, location))
}

fn value(name: &str, location: &Location) -> String {
    let own = |variable| location.get(variable).unwrap_or_default();
    let last_part = |variable| own(variable).rsplit('/').next().unwrap_or_default();
    match name {
        "konsole-session" => last_part("KONSOLE_DBUS_SESSION").to_owned(),
        "gnome-screen" => last_part("GNOME_TERMINAL_SCREEN").replace('_', "-"),
        "ghostty-surface" => format!("[<uint64 {}>]", own("GHOSTTY_SURFACE_ID")),
        _ => own(name).to_owned(),
    }
}
