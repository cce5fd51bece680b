//! The program is found and started as by a shell, and never turns out to be the wrapper again.

use super::probe::{same_both_ways, transcript};
use crate::support::Machine;

/// With a terminal and without one.
#[track_caller]
fn is_refused(machine: &Machine, command: &str, code: i32, message: &str) {
    let output = machine.sh(&format!("ray-wrap -- {command}"));
    assert_eq!((output.code, output.stderr), (Some(code), format!("ray-wrap: {message}\n")));
    let mut terminal = machine.terminal(&format!("exec ray-wrap -- {command}"));
    assert_eq!(terminal.wait().exit_status(), Some(code));
    assert_eq!(terminal.text(), format!("ray-wrap: {message}\r\n"));
}

#[test]
fn a_missing_command_is_127_with_one_line() {
    let machine = Machine::new();
    is_refused(&machine, "missing", 127, "missing: command not found");
    is_refused(&machine, "./missing", 127, "./missing: command not found");
    is_refused(&machine, "''", 127, ": command not found");
}

#[test]
fn an_unrunnable_command_is_126_with_the_cause() {
    let machine = Machine::new();
    machine.write("~/bin/plain", "");
    machine.ok(r"mkdir folder; printf '#!/no/such/shell\n' >orphan; printf '\0\1\2(\n' >foreign; chmod +x orphan foreign");
    is_refused(&machine, "plain", 126, "plain: Permission denied");
    is_refused(&machine, "./folder", 126, "./folder: Permission denied");
    is_refused(&machine, "./orphan", 126, "./orphan: its interpreter is missing");
    is_refused(&machine, "./foreign", 126, "./foreign: Exec format error");
}

#[test]
fn an_unrunnable_file_does_not_hide_a_later_one() {
    let machine = Machine::new();
    machine.write("~/bin/uname", "");
    assert_eq!(machine.ok("ray-wrap -- uname"), machine.ok("uname"));
}

#[test]
fn a_script_with_no_shebang_runs() {
    let machine = Machine::new();
    machine.ok(r#"echo 'echo "got $1"; exit 5' >~/bin/plain; chmod +x ~/bin/plain"#);
    let text = same_both_ways(&machine, "$WRAP plain it; echo $?; $WRAP plain this | cat");
    assert_eq!(text, "got it\r\n5\r\ngot this\r\n");
}

#[test]
fn the_double_dash_can_be_left_out() {
    let text = transcript(&Machine::new(), "ray-wrap --name x sh -c 'echo $0 $1' --name --help");
    assert_eq!(text, "--name --help\r\n");
}

/// The real `claude` is later on `PATH` than `~/bin`.
fn run_claude(machine: &Machine, command: &str) -> String {
    machine.ok(r#"mkdir -p ~/real; printf '#!/bin/sh\necho real\n' >~/real/claude; chmod +x ~/real/claude"#);
    transcript(machine, &format!("PATH=$HOME/bin:$HOME/real:$PATH; {command}"))
}

#[test]
fn a_script_named_after_the_program_does_not_loop() {
    let machine = Machine::new();
    for shim in [
        r#"exec ray-wrap -- claude "$@""#,
        r#"ray-wrap claude "$@""#,
        r#"exec "$HOME/bin/ray-wrap" --name x -- 'claude' "$@""#,
        r#"exec ray-wrap --name x claude"#,
        r#"exec ray-wrap -- "$(basename "$0")" "$@""#,
        "exec ray-wrap \\\n -- claude",
    ] {
        machine.program("claude", shim);
        for command in ["claude", "ray-wrap -- claude"] {
            assert_eq!(run_claude(&machine, command), "real\r\n", "{command} with {shim}");
        }
    }
}

#[test]
fn a_loop_that_no_search_can_avoid_is_stopped() {
    let machine = Machine::new();
    machine.program("wrap-it", r#"exec ray-wrap -- "$@""#);
    for call in [r#"ray-wrap -- "$0""#, "ray-wrap -- env A=1 claude", "wrap-it claude"] {
        // Counted, so that a failure of this test does not fill the machine.
        machine.program("claude", &format!(r#"[ $# -lt 50 ] && exec {call} again "$@""#));
        let output = machine.sh("claude");
        assert_eq!((output.code, output.stderr.lines().count()), (Some(125), 1), "{call}");
        assert!(output.stderr.contains("calls ray-wrap on itself"), "{output:?}");
    }
}

#[test]
fn a_script_may_wrap_itself_on_purpose() {
    let machine = Machine::new();
    machine.program("count", r#"echo $1; [ $1 = 1 ] || exec $WRAP count $(($1 - 1))"#);
    assert_eq!(same_both_ways(&machine, "$WRAP count 3"), "3\r\n2\r\n1\r\n");
}

#[test]
fn a_link_to_the_wrapper_is_passed_over() {
    let machine = Machine::new();
    machine.ok("ln -s ray-wrap ~/bin/claude");
    assert_eq!(run_claude(&machine, "ray-wrap -- claude"), "real\r\n");
}

#[test]
fn a_wrapper_that_is_started_as_a_login_shell_starts_one() {
    if crate::support::lacks("bash") {
        return;
    }
    let machine = Machine::new();
    for (flag, name) in [("-l", "-sh"), ("", "sh")] {
        let call = format!(r#"bash -c 'exec {flag} ray-wrap -- sh -c "echo \$0"'"#);
        assert_eq!(machine.printed(&call), name);
    }
}
