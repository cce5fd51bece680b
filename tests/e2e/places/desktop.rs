//! `next` in real terminals under Xvfb: `cargo test desktop -- --ignored`.

use rustix::process::{Signal, kill_process_group};

use super::tabs;
use crate::support::{Machine, Terminal, eventually, lacks};

struct Desktop {
    machine: Machine,
    variables: String,
    programs: Vec<Terminal>,
}

impl Desktop {
    fn start(terminal: &str) -> Option<Self> {
        if [terminal, "Xvfb", "openbox", "xdotool", "xterm", "dbus-daemon"].into_iter().any(lacks) {
            return None;
        }
        let mut desktop =
            Self { machine: Machine::new(), variables: ":".to_owned(), programs: Vec::new() };
        desktop.spawn("Xvfb -displayfd 3 -nolisten tcp 3>display");
        eventually("X had started", || {
            desktop.machine.peek("display").unwrap_or_default().ends_with('\n')
        });
        desktop.variables =
            "export DISPLAY=:$(cat display) LIBGL_ALWAYS_SOFTWARE=1 NO_AT_BRIDGE=1 \
            DBUS_SESSION_BUS_ADDRESS=unix:path=$HOME/bus"
                .to_owned();
        desktop.spawn("dbus-daemon --session --address=unix:path=$HOME/bus");
        desktop.spawn("openbox --startup \"touch $HOME/managed\"");
        eventually("the session had started", || {
            ["~/bus", "~/managed"].iter().all(|file| desktop.machine.path(file).exists())
        });
        for name in ["one", "two"] {
            let agent = format!("exec ray-wrap --name {name} --format 'tab-{{name}}' -- cat");
            desktop.machine.program(name, &agent);
        }
        Some(desktop)
    }

    fn spawn(&mut self, command: &str) {
        self.programs
            .push(self.machine.terminal(&format!("{}; exec {command} >>log 2>&1", self.variables)));
    }

    fn expect_active(&self, title: &str) {
        let active = format!("{}; xdotool getactivewindow getwindowname", self.variables);
        eventually(&format!("{title} was active"), || {
            self.machine.sh(&active).stdout.contains(title)
        });
    }

    /// kitty does not ask for the focus while it thinks that it has it. A terminal that has
    /// shown a new title has also heard that it lost the focus.
    fn catch_up(&self) {
        let search = format!("{}; xdotool search --name tab-new-", self.variables);
        for (old, new) in [("", "new-"), ("new-", "")] {
            for name in ["one", "two"] {
                self.machine.ok(&format!("ray-wrap rename {old}{name} {new}{name}"));
            }
            eventually("the title had changed", || {
                self.machine.sh(&search).stdout.is_empty() == new.is_empty()
            });
        }
    }

    /// From another window each time, and by a caller that knows nothing of the desktop.
    fn visits_both(&mut self) {
        for name in ["one", "two"] {
            self.machine
                .ok(&format!("ray-wrap wait {name} --start --for idle,working --timeout 60"));
        }
        self.expect_active("tab-");
        for (round, name) in ["one", "two", "one"].into_iter().enumerate() {
            self.spawn(&format!("xterm -T other-{round} -e cat"));
            self.expect_active(&format!("other-{round}"));
            self.catch_up();
            self.machine.ok(&format!("ray-wrap next {name}"));
            self.expect_active(&format!("tab-{name}"));
        }
    }
}

impl Drop for Desktop {
    fn drop(&mut self) {
        if std::thread::panicking() {
            let report = "xdotool getactivewindow getwindowname; ray-wrap status; cat log";
            eprintln!("{}", self.machine.sh(&format!("{}; {report}", self.variables)).stdout);
        }
        while let Some(mut program) = self.programs.pop() {
            let _ = kill_process_group(program.pid, Signal::TERM);
            program.wait();
        }
    }
}

#[test]
#[ignore = "needs a desktop's programs"]
fn xterm() {
    let Some(mut desktop) = Desktop::start("xterm") else { return };
    desktop.spawn("xterm -e one");
    desktop.spawn("xterm -e two");
    desktop.visits_both();
}

#[test]
#[ignore = "needs a desktop's programs"]
fn kitty_by_its_socket_or_its_tty_and_around_tmux() {
    let in_tmux = "tmux -S ~/socket new-session one ; new-window cat ; set -g exit-unattached on";
    for (options, one) in [("=socket-only --listen-on unix:$HOME/kitty", in_tmux), ("=yes", "one")]
    {
        let Some(mut desktop) = Desktop::start("kitty").filter(|_| !lacks("tmux")) else { return };
        let one = one.replace('~', desktop.machine.home.to_str().unwrap());
        desktop.machine.write("tabs", format!("launch {one}\nnew_tab\nlaunch two\nfocus\n"));
        desktop.spawn(&format!("kitty -o allow_remote_control{options} --session $PWD/tabs"));
        desktop.visits_both();
    }
}

#[test]
#[ignore = "needs a desktop's programs"]
fn konsole() {
    let Some(mut desktop) = Desktop::start("konsole") else { return };
    desktop.machine.write("tabs", "title: %w;; command: one\ntitle: %w;; command: two\n");
    desktop.spawn("konsole --tabs-from-file tabs -e true");
    desktop.visits_both();
}

#[test]
#[ignore = "needs a desktop's programs"]
fn gnome_terminal() {
    let Some(mut desktop) = Desktop::start("gnome-terminal") else { return };
    let setting = "gsettings set org.gnome.Terminal.Legacy.Settings shell-integration-enabled true";
    desktop.machine.ok(&format!("{}; {setting}", desktop.variables));
    desktop.spawn("gnome-terminal --window -e one --tab -e two");
    desktop.visits_both();
}

#[test]
#[ignore = "needs a desktop's programs"]
fn screen_that_was_started_elsewhere_and_attached_in_xterm() {
    let Some(mut desktop) = Desktop::start("screen") else { return };
    desktop.machine.write("~/.screenrc", "autodetach off\nscreen one\nscreen two\n");
    desktop.variables += " SCREENDIR=$HOME/s";
    desktop.machine.ok("mkdir -m 700 ~/s");
    desktop.spawn("screen -DmS work");
    eventually("both ran", || desktop.machine.status().len() == 2);
    desktop.spawn("xterm -e screen -r work");
    desktop.visits_both();
}

#[test]
#[ignore = "needs a desktop's programs"]
fn a_real_daemon_shows_the_text_as_text_until_the_state_ends() {
    let Some(mut desktop) = Desktop::start("dunst").filter(|_| !lacks("notify-send")) else {
        return;
    };
    desktop
        .machine
        .write("dunstrc", "[global]\nmarkup = full\nformat = %b\n[urgency_normal]\ntimeout = 0\n");
    desktop.spawn("stdbuf -oL dunst -print -conf dunstrc");
    let shown = format!("{}; dunstctl count displayed", desktop.variables);
    let Desktop { machine, variables, .. } = &desktop;
    let has_name = format!(
        "{variables}; dbus-send --session --print-reply --dest=org.freedesktop.DBus / org.freedesktop.DBus.ListNames"
    );
    eventually("dunst had started", || machine.ok(&has_name).contains("Notifications"));
    machine.config(
        "notifications.enabled = true\nfocus.command = ['sh', '-c', 'echo $RAY_WRAP_ID >went']",
    );
    let is_waiting = || machine.ok("ls ~/run/ray-wrap/watchers").contains('@');
    for (count, ending) in (1..).zip(["answer", "click", "mute", "kill"]) {
        let mut agent = machine.terminal(&format!(r#"{variables}; exec ray-wrap -- sh -c 'ray-wrap signal question --message "Edit <file> & C:\\temp"; read -r _; ray-wrap signal working; cat'"#));
        let body = r"body: 'Edit &lt;file&gt; &amp; C:\temp'";
        eventually("it was shown", || {
            machine.read("log").matches(body).count() == count && machine.ok(&shown) == "1\n"
        });
        match ending {
            "answer" => agent.send("\r"),
            "mute" => _ = machine.ok("ray-wrap mute"),
            "click" => _ = machine.ok(&format!("{variables}; dunstctl action 0")),
            _ => agent.signal(Signal::KILL),
        }
        eventually("it was taken down", || machine.ok(&shown) == "0\n" && !is_waiting());
        if ending == "click" {
            eventually("it went there", || machine.peek("went").as_deref() == Some("proj\n"));
        }
        drop(agent);
        eventually("it had gone", || machine.status().is_empty());
    }
}

#[test]
#[ignore = "needs a desktop's programs"]
fn the_exit_state_outlasts_kittys_shell_integration() {
    for shell in ["bash", "zsh", "fish"] {
        let Some(mut desktop) = Desktop::start("kitty").filter(|_| !lacks(shell)) else { return };
        desktop.machine.write("~/.zshrc", "");
        desktop.spawn(&format!("kitty -o shell={shell}"));
        desktop.expect_active("proj");
        let type_in = |line: &str| {
            desktop.machine.ok(&format!("{}; xdotool type '{line}\n'", desktop.variables))
        };
        type_in("ray-wrap --name build -- false");
        eventually("the prompt was over", || {
            desktop.machine.sh(r#"grep '"quiet":{' ~/run/ray-wrap/*.json"#).code == Some(0)
        });
        desktop.expect_active("! build");
        type_in("true");
        desktop.expect_active("proj");
        assert!(desktop.machine.status().is_empty());
    }
}

#[test]
#[ignore = "needs a desktop's programs"]
fn kitty_opens_a_tab_for_each_conversation_by_its_socket_or_its_tty() {
    for option in ["=socket-only --listen-on unix:$HOME/kitty", "=yes"] {
        let Some(mut desktop) = Desktop::start("kitty") else { return };
        tabs::lose(&desktop.machine, &["api", "web"]);
        let noisy = "stty -icanon min 0 time 5; cat >/dev/null; stty icanon min 1 time 0";
        tabs::write_profiles(&desktop.machine, [noisy, ""]);
        let start = "sh -c 'ray-wrap resume --all; exec one'";
        desktop.spawn(&format!("kitty -o 'shell=bash -l' -o allow_remote_control{option} {start}"));
        tabs::expect_came(&desktop.machine, "profile \nprofile \n");
        desktop.expect_active("tab-one");
    }
}

#[test]
#[ignore = "needs a desktop's programs"]
fn kitty_has_keys_for_next_the_picker_and_the_way_back() {
    let Some(mut desktop) = Desktop::start("kitty") else { return };
    let manual = include_str!("../../../docs/terminals.md");
    let keys: Vec<&str> = manual.lines().filter(|line| line.starts_with("map ")).collect();
    let settings = "allow_remote_control socket-only\nlisten_on unix:$HOME/kitty";
    let machine = &desktop.machine;
    machine.write("~/.config/kitty/kitty.conf", format!("{settings}\n{}\n", keys.join("\n")));
    machine.config("title.done-ttl-seconds = 0.1");
    let asks = r#"printf "\033[?1004h"; ray-wrap signal done; cat"#;
    machine.program("api", &format!("exec ray-wrap --name api -- sh -c '{asks}'"));
    machine.write("tabs", "launch api\nnew_tab\nlaunch --title plain cat\nfocus\n");
    desktop.spawn("kitty --session $PWD/tabs");
    let machine = &desktop.machine;
    machine.ok("ray-wrap wait api --start --for done --timeout 60");
    desktop.expect_active("plain");
    let press = |key: &str| machine.ok(&format!("{}; xdotool key {key}", desktop.variables));
    let is_open = || !machine.ok("ls ~/run/ray-wrap/watchers").is_empty();
    let pick = || {
        press("ctrl+alt+g");
        eventually("the picker was open", is_open);
    };
    press("ctrl+shift+space");
    desktop.expect_active("api");
    press("ctrl+alt+b");
    desktop.expect_active("plain");
    pick();
    press("1");
    desktop.expect_active("api");
    eventually("it was seen", || !is_open() && machine.status()[0]["state"] == "idle");
    // Closing the overlay gives the focus back, which is no new visit.
    pick();
    press("u q");
    desktop.expect_active("✓ api");
    assert_eq!(machine.sh("ray-wrap wait api --for idle --timeout 2").code, Some(124));
    press("ctrl+alt+b");
    desktop.expect_active("plain");
}
