//! The terminals, one row each. Where the ancestors of a process do not tell which of two it runs
//! in, the earlier row counts, so what runs inside another terminal comes first.

use super::{Kind, Opening, Terminal, Way};
use crate::settings::NoticeProtocol::{Osc9, Osc99, Osc777};

macro_rules! applescript {
    ($name:literal $(, $argument:literal)*) => {
        Way::AppleScript(
            include_str!(concat!("applescript/", $name, ".applescript")),
            &[$($argument),*],
        )
    };
}

const AUTOMATION: &str = "allow it under System Settings > Privacy & Security > Automation";
const GNOME_SETTING: &str = "run `gsettings set org.gnome.Terminal.Legacy.Settings shell-integration-enabled true`, and restart it";

const PLAIN: Terminal = Terminal {
    name: "",
    kind: Kind::Emulator,
    processes: &[],
    marks: &[],
    variables: &[],
    go: Way::Needless,
    raises: false,
    setting: "",
    opening: None,
    notifications: None,
    title_advice: None,
    lost_by_wrapped_shell: None,
};

const GHOSTTY_ON_MACOS: Terminal = Terminal {
    name: "Ghostty",
    processes: &["ghostty"],
    marks: &["GHOSTTY_SURFACE_ID", "TERM_PROGRAM=ghostty"],
    go: applescript!("ghostty-go", "$tty"),
    raises: true,
    setting: "use Ghostty 1.3 or later, and allow Automation in System Settings",
    opening: Some(Opening {
        open: applescript!("ghostty-open", "$directory"),
        takes_directory: true,
        type_line: applescript!("ghostty-type", "$tab", "$line"),
    }),
    notifications: Some(("ghostty", Osc9)),
    lost_by_wrapped_shell: Some((
        "Ghostty's shell integration",
        "for zsh, set `shell-integration = zsh`",
    )),
    ..PLAIN
};

const GHOSTTY_ON_LINUX: Terminal = Terminal {
    go: Way::Command(&[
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
    ]),
    setting: "use a Ghostty later than 1.3.1",
    // A running Ghostty cannot be told to type, but a new one takes its first input as an option.
    opening: Some(Opening {
        open: Way::Launch(&[
            "ghostty",
            "--gtk-single-instance=false",
            "--working-directory=$directory",
            "--input=raw:$ghostty-line",
        ]),
        takes_directory: true,
        type_line: Way::Needless,
    }),
    ..GHOSTTY_ON_MACOS
};

const TERMINALS: &[Terminal] = &[
    Terminal {
        name: "tmux",
        kind: Kind::Multiplexer,
        processes: &["tmux"],
        // A `Location` knows it by its pane.
        variables: &["TMUX", "TMUX_PANE"],
        go: Way::Tmux,
        opening: Some(Opening { open: Way::Tmux, takes_directory: true, type_line: Way::Tmux }),
        ..PLAIN
    },
    Terminal {
        name: "screen",
        kind: Kind::Multiplexer,
        processes: &["SCREEN"],
        marks: &["STY"],
        variables: &["WINDOW", "SCREENDIR"],
        go: Way::Screen,
        title_advice: Some((
            "GNU screen gets ASCII titles, as a window's hardstatus",
            "put %h in its hardstatus string or caption if you do not see them",
        )),
        ..PLAIN
    },
    Terminal {
        name: "Zellij",
        kind: Kind::Multiplexer,
        processes: &["zellij"],
        marks: &["ZELLIJ_SESSION_NAME"],
        variables: &["ZELLIJ_PANE_ID", "ZELLIJ_SOCKET_DIR"],
        go: Way::Zellij,
        opening: Some(Opening { open: Way::Zellij, takes_directory: true, type_line: Way::Zellij }),
        ..PLAIN
    },
    Terminal {
        name: "Vim",
        kind: Kind::Editor,
        processes: &["nvim", "vi", "gvim"],
        marks: &["NVIM", "VIM_TERMINAL"],
        ..PLAIN
    },
    Terminal {
        name: "Emacs",
        kind: Kind::Editor,
        processes: &["emacs", "Emacs"],
        marks: &["INSIDE_EMACS"],
        ..PLAIN
    },
    Terminal {
        name: "VS Code",
        processes: &["code", "Code"],
        marks: &["TERM_PROGRAM=vscode", "VSCODE_INJECTION"],
        go: Way::Impossible,
        setting: "only an extension can choose its tabs; set `[focus] command`",
        lost_by_wrapped_shell: Some((
            "VS Code's automatic shell integration",
            "install the integration by hand",
        )),
        title_advice: Some((
            "VS Code names a tab after its process, unless the title is that of an agent it knows",
            r#"set "terminal.integrated.tabs.title": "${sequence}" in its settings"#,
        )),
        ..PLAIN
    },
    Terminal {
        name: "a JetBrains terminal",
        processes: &["java", "idea", "pycharm", "webstorm", "goland", "clion", "rustrover"],
        marks: &["TERMINAL_EMULATOR=JetBrains-JediTerm"],
        go: Way::Impossible,
        setting: "only a plugin can choose its tabs; set `[focus] command`",
        title_advice: Some((
            "JetBrains terminals ignore titles by default",
            "turn on terminal.show.application.title in Advanced Settings",
        )),
        ..PLAIN
    },
    Terminal {
        name: "Zed",
        processes: &["zed"],
        marks: &["TERM_PROGRAM=zed"],
        go: Way::Impossible,
        setting: "nothing outside it can choose its tabs; set `[focus] command`",
        ..PLAIN
    },
    Terminal {
        name: "iTerm2",
        processes: &["iTerm"],
        marks: &["TERM_PROGRAM=iTerm.app"],
        variables: &["ITERM_SESSION_ID"],
        go: applescript!("iterm2-go", "$tty"),
        raises: true,
        setting: AUTOMATION,
        opening: Some(Opening {
            open: applescript!("iterm2-open"),
            takes_directory: false,
            type_line: applescript!("iterm2-type", "$tab", "$line"),
        }),
        notifications: Some(("iterm", Osc9)),
        lost_by_wrapped_shell: Some((
            "iTerm2's automatic shell integration",
            "install the integration by hand",
        )),
        ..PLAIN
    },
    Terminal {
        name: "Apple Terminal",
        processes: &["Terminal"],
        marks: &["TERM_PROGRAM=Apple_Terminal"],
        variables: &["TERM_SESSION_ID"],
        go: applescript!("terminal-go", "$tty"),
        raises: true,
        setting: AUTOMATION,
        opening: Some(Opening {
            open: applescript!("terminal-open"),
            takes_directory: false,
            type_line: applescript!("terminal-type", "$tab", "$line"),
        }),
        ..PLAIN
    },
    GHOSTTY_ON_LINUX,
    Terminal {
        name: "WezTerm",
        processes: &["wezterm"],
        marks: &["WEZTERM_PANE", "TERM_PROGRAM=WezTerm"],
        variables: &["WEZTERM_EXECUTABLE_DIR", "WEZTERM_UNIX_SOCKET"],
        go: Way::Command(&["wezterm", "cli", "activate-pane", "--pane-id", "$WEZTERM_PANE"]),
        setting: "use WezTerm 20230326 or later",
        opening: Some(Opening {
            open: Way::Command(&["wezterm", "cli", "spawn", "--cwd", "$directory"]),
            takes_directory: true,
            type_line: Way::Command(&[
                "wezterm",
                "cli",
                "send-text",
                "--no-paste",
                "--pane-id",
                "$tab",
                "--",
                "$line-and-enter",
            ]),
        }),
        notifications: Some(("wezterm", Osc9)),
        lost_by_wrapped_shell: Some((
            "closing a WezTerm tab without being asked",
            "add ray-wrap to skip_close_confirmation_for_processes_named",
        )),
        ..PLAIN
    },
    Terminal {
        name: "kitty",
        processes: &["kitty"],
        marks: &["KITTY_WINDOW_ID"],
        variables: &["KITTY_LISTEN_ON", "KITTY_PID"],
        go: Way::Kitty,
        raises: true,
        setting: "put `allow_remote_control socket-only` and `listen_on unix:/tmp/kitty` in kitty.conf",
        opening: Some(Opening { open: Way::Kitty, takes_directory: true, type_line: Way::Kitty }),
        notifications: Some(("kitty", Osc99)),
        lost_by_wrapped_shell: Some((
            "kitty's shell integration",
            "load the integration from your shell's own start-up file",
        )),
        ..PLAIN
    },
    Terminal {
        name: "Konsole",
        processes: &["konsole", "yakuake"],
        marks: &["KONSOLE_DBUS_SESSION", "KONSOLE_VERSION"],
        variables: &["KONSOLE_DBUS_SERVICE", "KONSOLE_DBUS_WINDOW"],
        go: Way::Command(&[
            "dbus-send",
            "--session",
            "--print-reply",
            "--dest=$KONSOLE_DBUS_SERVICE",
            "$KONSOLE_DBUS_WINDOW",
            "org.kde.konsole.Window.setCurrentSession",
            "int32:$konsole-session",
        ]),
        setting: "it needs a D-Bus session",
        notifications: Some(("konsole", Osc777)),
        title_advice: Some((
            "Konsole shows a program's title only where the tab's format asks for it",
            "put %w in the tab title format of your profile",
        )),
        ..PLAIN
    },
    Terminal {
        name: "GNOME Terminal",
        processes: &["gnome-terminal"],
        marks: &["GNOME_TERMINAL_SCREEN"],
        variables: &["GNOME_TERMINAL_SERVICE"],
        go: Way::Command(&[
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
        ..PLAIN
    },
    Terminal {
        name: "foot",
        processes: &["foot"],
        marks: &["TERM=foot"],
        go: Way::Impossible,
        setting: "only the compositor can raise its windows; set `[focus] command`",
        notifications: Some(("foot", Osc99)),
        ..PLAIN
    },
    Terminal {
        name: "an X11 terminal",
        processes: &["xterm", "uxterm", "urxvt", "rxvt", "alacritty", "xfce4-terminal"],
        marks: &["WINDOWID"],
        variables: &["ALACRITTY_WINDOW_ID"],
        ..PLAIN
    },
];

pub fn rows() -> impl Iterator<Item = &'static Terminal> {
    TERMINALS.iter().map(|row| match row.name {
        "Ghostty" if crate::os::is_like_macos() => &GHOSTTY_ON_MACOS,
        _ => row,
    })
}
