//! tmux and its user lose nothing.

use rustix::process::{Signal, kill_process};

use super::Tmux;
use crate::pty::probe::runtime_files;
use crate::support::eventually;

#[test]
fn the_users_title_hooks_and_options_survive() {
    let conf = "set -g set-titles on\nset -g set-titles-string 'mine #W $HOME'\n\
        set-hook -g window-renamed 'run-shell \"touch ~/hooked\"'";
    let Some(mut tmux) = Tmux::start(conf, "") else { return };
    let pane = tmux.window("one");
    for (command, title) in [
        ("set -g @x 1", "mine zero $HOME"),
        ("set -t main set-titles-string '#{window_name};,$x'", "zero;,$x"),
    ] {
        tmux.run(command);
        let before = tmux.options();
        let globals = tmux.run("show -s \\; show -g \\; show -gw");
        tmux.signal(&pane, "question");
        tmux.client.expect_title(&format!("[❓1] {title}"));
        assert_eq!(tmux.run("show -s \\; show -g \\; show -gw"), globals);
        tmux.run("rename-window -t :1 renamed");
        eventually("the user's hook ran", || tmux.machine.path("~/hooked").exists());
        tmux.signal(&pane, "clear");
        tmux.client.expect_title(title);
        eventually("the options were as before", || tmux.options() == before);
    }
}

#[test]
fn with_titles_off_no_symbol_and_no_file_is_left() {
    let Some(mut tmux) = Tmux::start("", "") else { return };
    let before = tmux.options();
    tmux.wrap("%0", "--on-exit restore");
    tmux.client.expect_title("proj");
    tmux.type_in("%0", "exit");
    tmux.client.expect_title("zero");
    eventually("the options were as before", || tmux.options() == before);
    eventually("the files were gone", || runtime_files(&tmux.machine).is_empty());
}

#[test]
fn any_text_stays_text() {
    let config = "[title]\nformat = '{message}|{window}|{directory}|{name}'\nmax-length = 300\n\
        message-max-length = 99\n[title.states]\nerror = '#(touch ran)#S;'";
    let Some(mut tmux) = Tmux::start("", config) else { return };
    let text = "#(touch ran)#{pid}#[bold]%Y,}##;";
    tmux.machine.ok(&format!("mkdir '{text}'"));
    tmux.run(&format!("rename-window '{}'", text.replace('#', "##").replace(';', "\\;")));
    let window = tmux.run("display-message -p '#{window_name}'");
    tmux.type_in("%0", &format!("cd '{text}'; ray-wrap -- ray-wrap signal idle; ray-wrap signal error --message '{text}'"));
    tmux.client.expect_title(&format!("{text}|{window}|{text}|{text}"));
    tmux.expect_value("%0", "#{E:@ray-wrap-symbol}", "#(touch ran)#S;");
    assert_eq!(tmux.machine.ok("find ~ -name ran"), "");
}

#[test]
fn awkward_paths_reach_the_hooks_intact() {
    let Some(mut tmux) = Tmux::start("", "") else { return };
    let pane = tmux.window("one");
    let runtime =
        r#"export XDG_RUNTIME_DIR="$HOME/it's #S (a) %d, \$x;"; mkdir "$XDG_RUNTIME_DIR";"#;
    tmux.machine.ok(&format!("{} {runtime} ray-wrap signal question", tmux.inside(&pane)));
    tmux.client.expect_title("[❓1] zero");
    tmux.expect_value("%0", "#{?session-window-changed[7501],hooked,}", "hooked");
    tmux.run("set -t main set-titles-string '#{@ray-wrap-title}' \\; select-window -t :1");
    tmux.client.expect_title("❓ proj");
}

#[test]
fn a_stopped_server_stalls_nobody_and_catches_up() {
    let Some(mut tmux) = Tmux::start("", "") else { return };
    kill_process(tmux.pid, Signal::STOP).unwrap();
    for state in ["working", "question", "done", "working", "error"] {
        tmux.signal("%0", state);
    }
    assert!(tmux.machine.ok("ray-wrap status").contains("\nerror"));
    kill_process(tmux.pid, Signal::CONT).unwrap();
    tmux.client.expect_title("! proj");
}

#[test]
fn a_dead_server_is_no_error_and_its_agents_go() {
    let Some(mut tmux) = Tmux::start("", "") else { return };
    tmux.signal("%0", "question");
    tmux.run("kill-server");
    tmux.client.wait();
    tmux.signal("%0", "error");
    eventually("it was gone", || tmux.machine.status().is_empty());
}

#[test]
fn simultaneous_signals_leave_no_stale_title() {
    let Some(mut tmux) = Tmux::start("", "") else { return };
    let panes: Vec<String> = (1..=4).map(|n| tmux.window(&format!("w{n}"))).collect();
    for (state, title) in
        [("question", "[❓1 ❓2 ❓3 ❓4] zero"), ("error", "[!1 !2 !3 !4] zero"), ("clear", "zero")]
    {
        let burst = |pane: &String| {
            format!(
                "({} for s in working done idle {state}; do ray-wrap signal $s; done) &\n",
                tmux.inside(pane)
            )
        };
        tmux.machine.ok(&(panes.iter().map(burst).collect::<String>() + "wait"));
        tmux.client.expect_title(title);
    }
}

#[test]
#[cfg(target_os = "linux")]
fn tmux_sees_the_program_as_the_panes_command() {
    let Some(mut tmux) = Tmux::start("", "") else { return };
    tmux.machine.program("claude", "ray-wrap signal question; exec cat");
    tmux.type_in("%0", "ray-wrap -- ~/bin/claude");
    tmux.client.expect_title("❓ proj");
    tmux.expect_value("%0", "#{pane_current_command}", "claude");
}

#[test]
fn a_signal_never_guesses_a_pane_and_step_writes_its_sequence() {
    let Some(tmux) = Tmux::start("", "") else { return };
    tmux.signal("", "error");
    assert!(tmux.machine.status().is_empty());
    assert_eq!(
        tmux.machine.ok(&format!("{} ray-wrap step A.md", tmux.inside("%0"))),
        "\x1b]2;ray: A\x07"
    );
    assert!(
        tmux.machine
            .ok(&format!("{} ray-wrap doctor", tmux.inside("%0")))
            .contains("focus-events on")
    );
}

#[test]
#[cfg(target_os = "linux")]
fn a_script_finds_no_copy_of_itself() {
    let Some(mut tmux) = Tmux::start("", "").filter(|_| !crate::support::lacks("pidof")) else {
        return;
    };
    tmux.machine
        .program("only-one", r#"pidof -x only-one >pids; echo "found $(wc -w <pids)."; cat"#);
    tmux.type_in("%0", "ray-wrap -- only-one");
    tmux.client.expect("found 1.");
    tmux.expect_value("%0", "#{pane_current_command}", "only-one");
}

#[test]
fn no_title_is_on_tmuxs_command_line() {
    let Some(mut tmux) = Tmux::start("", "") else { return };
    let real = tmux.machine.ok("command -v tmux");
    tmux.machine.program("tmux", &format!(r#"echo "$*" >>~/calls; exec {} "$@""#, real.trim()));
    tmux.machine.program("job", r"printf '\033]0;Plan the merger\007'; cat");
    tmux.type_in("%0", "ray-wrap -- job");
    tmux.client.expect_title("● proj — Plan the merger");
    let calls = tmux.machine.read("~/calls");
    assert!(calls.contains("source-file") && !calls.contains("merger"), "{calls}");
}
