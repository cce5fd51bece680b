//! `next`, where a script or a socket stands in for the terminal.

use std::io::{BufRead, BufReader, Write};
use std::os::unix::net::UnixListener;

use crate::support::{Machine, Terminal, lacks};

const LOGS: &str = r#"printf '<%s>' "${0##*/}" "$@" >>~/calls; echo "[$RAY_WRAP_TITLE]" >>~/calls"#;

fn agent(machine: &Machine, variables: &str, name: &str, state: &str) -> Terminal {
    let agent = machine.terminal(&format!(
        "exec env {variables} ray-wrap --name '{name}' -- sh -c 'ray-wrap signal {state}; cat'"
    ));
    machine.ok(&format!("ray-wrap wait --start --for {state} --timeout 20 -- '{name}'"));
    agent
}

#[test]
fn each_terminal_is_asked_in_its_own_way_with_no_text_in_a_script() {
    for (variables, program, call) in [
        ("WEZTERM_PANE=7", "wezterm", "<cli><activate-pane><--pane-id><7>"),
        ("TERM_PROGRAM=iTerm.app", "osascript", "com.googlecode.iterm2"),
        ("TERM_PROGRAM=Apple_Terminal", "osascript", "com.apple.Terminal"),
        ("TERM_PROGRAM=ghostty", "osascript", r#">[❓ a"$(b)]"#),
        #[cfg(target_os = "linux")]
        ("GHOSTTY_SURFACE_ID=0x2a", "gdbus", "<present-surface><[<uint64 0x2a>]>"),
        ("ZELLIJ_SESSION_NAME=z ZELLIJ_PANE_ID=3", "zellij", "<-s><z><action><focus-pane-id><3>"),
    ] {
        let machine = Machine::new();
        machine.program(program, LOGS);
        let _agent = agent(&machine, variables, r#"a"$(b)"#, "question");
        let like_macos = if program == "osascript" { "1" } else { "" };
        machine.ok(&format!("RAY_WRAP_LIKE_MACOS={like_macos} ray-wrap next"));
        let calls = machine.read("~/calls");
        assert!(calls.contains(call), "{calls}");
        assert!(!calls.split("end run").next().unwrap().contains("$(b)"), "{calls}");
    }
}

#[test]
fn kitty_is_asked_on_its_socket() {
    let machine = Machine::new();
    let kitty = UnixListener::bind(machine.path("~/kitty")).unwrap();
    let _agent = agent(&machine, "KITTY_WINDOW_ID=4 KITTY_LISTEN_ON=unix:$HOME/kitty", "a", "idle");
    for (answer, code) in [(true, 0), (false, 1)] {
        let mut next = machine.terminal("exec ray-wrap next a");
        for wanted in [r#""cmd":"ls""#, r#""match":"id:4""#] {
            let (stream, mut request) = (kitty.accept().unwrap().0, Vec::new());
            BufReader::new(&stream).read_until(b'\\', &mut request).unwrap();
            assert!(String::from_utf8_lossy(&request).contains(wanted));
            write!(&stream, "\x1bP@kitty-cmd{{\"ok\": {answer}}}\x1b\\").unwrap();
        }
        assert_eq!(next.wait().exit_status(), Some(code));
    }
}

#[test]
fn the_users_command_gets_each_waiting_agent_in_turn() {
    let machine = Machine::new();
    machine.config(r#"focus.command = ['sh', '-c', 'printf "$RAY_WRAP_NAME$WINDOWID " >>went']"#);
    machine.write(".ray-wrap.toml", "focus.command = ['false']");
    let _agents = [("a", "question"), ("b", "working"), ("c", "error")]
        .map(|(name, state)| agent(&machine, "WINDOWID=5", name, state));
    machine.ok(
        "export WINDOWID=9; ray-wrap next && ray-wrap next && ray-wrap next && ray-wrap next b",
    );
    assert_eq!(machine.read("went"), "c5 a5 c5 b5 ");
}

#[test]
fn where_it_cannot_go_it_names_the_agent_and_the_remedy() {
    for (variables, remedy) in [
        ("", "[focus] command"),
        ("KITTY_WINDOW_ID=1", "allow_remote_control"),
        ("ZELLIJ_SESSION_NAME=z ZELLIJ_PANE_ID=3", "0.44.1"),
        ("WEZTERM_PANE=1", "does not answer"),
    ] {
        let machine = Machine::new();
        machine.program("zellij", r#"[ "$1" = --version ] && exec echo zellij 0.43.1; exit 2"#);
        machine.program("wezterm", "exec sleep 100");
        let _agent = agent(&machine, variables, "api", "question");
        let output = machine.sh("ray-wrap next");
        assert!(
            output.code == Some(1)
                && output.stderr.contains("❓ api")
                && output.stderr.contains(remedy),
            "{output:?}"
        );
    }
}

#[test]
fn only_a_refused_permission_is_blamed_on_one() {
    for (complaint, is_permission) in [
        ("Not authorized to send Apple events to iTerm2. (-1743)", true),
        ("Can’t get window 2. Invalid index. (-1719)", false),
    ] {
        let machine = Machine::new();
        machine
            .program("osascript", &format!("echo '0:9: execution error: {complaint}' >&2; exit 1"));
        let _agent = agent(&machine, "TERM_PROGRAM=iTerm.app", "api", "question");
        let stderr = machine.sh("ray-wrap next").stderr;
        assert_eq!(stderr.contains("Automation"), is_permission, "{stderr}");
        assert!(is_permission || stderr.contains("Invalid index"), "{stderr}");
    }
}

#[test]
fn wezterm_need_not_be_on_the_path() {
    let machine = Machine::new();
    machine.program("wezterm", LOGS);
    machine.ok("mkdir ~/app; mv ~/bin/wezterm ~/app");
    let _agent = agent(&machine, "WEZTERM_PANE=7 WEZTERM_EXECUTABLE_DIR=$HOME/app", "a", "error");
    machine.ok("ray-wrap next");
    assert!(machine.read("~/calls").contains("<activate-pane><--pane-id><7>"));
}

#[test]
fn zellij_exits_2_for_a_pane_that_has_the_focus_and_1_for_a_lost_session() {
    for (answer, goes) in [
        ("echo 'Pane Terminal(3) is already focused' >&2; exit 2", true),
        ("echo \"Session 'z' not found. The following sessions are active:\" >&2; exit 1", false),
    ] {
        let machine = Machine::new();
        machine
            .program("zellij", &format!("[ $1 = --version ] && exec echo zellij 0.45.1; {answer}"));
        let _agent = agent(&machine, "ZELLIJ_SESSION_NAME=z ZELLIJ_PANE_ID=3", "api", "question");
        let output = machine.sh("ray-wrap next");
        assert_eq!(output.code == Some(0), goes, "{output:?}");
        assert!(!output.stderr.contains("0.44.1"), "{output:?}");
    }
}

#[test]
fn an_agent_in_an_editors_terminal_is_found_by_the_editors_tab() {
    let machine = Machine::new();
    if lacks("vim") || !machine.ok("vim --version").contains("+terminal") {
        return;
    }
    machine.program("osascript", r#"echo "$3" >asked"#);
    machine.program("asks", "exec ray-wrap -- sh -c 'ray-wrap signal question; cat'");
    let mut vim =
        machine.terminal("tty >tab; TERM_PROGRAM=iTerm.app exec vim -u NONE -c 'terminal asks'");
    vim.until("it asked", |_| machine.status().iter().any(|it| it["state"] == "question"));
    machine.ok("ray-wrap next");
    assert_eq!(machine.read("asked"), machine.read("tab"));
}
