//! The run ends as the program does, and leaves the terminal as it was.

use rustix::process::Signal;

use super::probe::{has_ended, perl, pid_in, runtime_files, same_both_ways, transcript};
use crate::support::Machine;

#[test]
fn exit_codes_pass() {
    let machine = Machine::new();
    for code in [0, 1, 2, 125, 127, 130, 255] {
        let script = format!("exec ray-wrap -- sh -c 'exit {code}'");
        assert_eq!(machine.terminal(&script).wait().exit_status(), Some(code));
        assert_eq!(machine.sh(&script).code, Some(code));
    }
    assert_eq!(runtime_files(&machine), [""; 0]);
}

#[test]
fn death_by_a_signal_is_death_by_that_signal() {
    let machine = Machine::new();
    let signals = [
        Signal::HUP,
        Signal::INT,
        Signal::KILL,
        Signal::SEGV,
        Signal::PIPE,
        Signal::TERM,
        Signal::XFSZ,
    ];
    for signal in signals.map(Signal::as_raw) {
        for output in ["", ">/dev/null"] {
            let script =
                format!("ulimit -c 0; exec ray-wrap -- sh -c 'kill -{signal} $$' {output}");
            assert_eq!(
                machine.terminal(&script).wait().terminating_signal(),
                Some(signal),
                "{script}"
            );
        }
    }
}

#[test]
fn the_last_output_is_never_lost() {
    let machine = Machine::new();
    perl(&machine, "burst", r#"print "x" x shift, "end"; kill shift, $$"#);
    for (length, signal) in [(0, 0), (0, 9), (4093, 0), (70_000, 0), (70_000, 9), (300_000, 0)] {
        let text = transcript(&machine, &format!("exec ray-wrap -- burst {length} {signal}"));
        assert_eq!((text.len(), text.ends_with("end")), (length + 3, true));
    }
}

#[test]
fn output_that_ends_inside_a_sequence_still_arrives() {
    let machine = Machine::new();
    for tail in [r"\033", r"\033]", r"\033[3", r"\342\234"] {
        assert!(same_both_ways(&machine, &format!("$WRAP printf 'a{tail}'")).len() > 1);
    }
}

#[test]
fn a_daemon_that_holds_the_pty_neither_delays_the_exit_nor_is_hung_up() {
    let machine = Machine::new();
    perl(&machine, "daemon", "await_file 'go'; open F, '>alive'; say F $$; close F");
    let mut terminal = machine.terminal("exec ray-wrap -- sh -c 'daemon & exit 4'");
    assert_eq!(terminal.wait().exit_status(), Some(4));
    machine.write("go", "");
    assert_eq!(pid_in(&machine, "alive"), pid_in(&machine, "daemon.pid"));
}

#[test]
fn a_daemon_that_floods_the_pty_does_not_delay_the_exit() {
    let machine = Machine::new();
    let mut terminal = machine.terminal("exec ray-wrap -- sh -c 'yes & echo $! >pid; read line'");
    terminal.expect("y\r\ny\r\n");
    terminal.send("\n");
    assert_eq!(terminal.wait().exit_status(), Some(0));
    let flooder = pid_in(&machine, "pid");
    terminal.until("its writes failed", |_| has_ended(&machine, flooder));
}

#[test]
fn the_terminals_modes_come_back_on_every_way_out() {
    let machine = Machine::new();
    machine.write("unrunnable", "");
    machine.program("panics", r"stty raw; printf '\033]0;ray-wrap: panic on purpose\007'");
    for command in [
        "true",
        "stty raw -echo",
        "sh -c 'stty raw; kill -9 $$'",
        "sh -c 'stty raw -echo </dev/tty' </dev/null",
        "panics",
        "missing",
        "./unrunnable",
    ] {
        let script =
            format!("stty erase ^H -ixon; modes >before; ray-wrap -- {command}; modes >after");
        transcript(&machine, &script);
        assert_ne!(machine.read("before"), "");
        assert_eq!(machine.read("after"), machine.read("before"), "{command}");
    }
}

#[test]
fn the_shells_descriptors_are_never_non_blocking() {
    let machine = Machine::new();
    perl(
        &machine,
        "flags",
        r#"say join ",", map { open my $f, "+<&=", $_ or die; fcntl($f, F_GETFL, 0) & O_NONBLOCK } @ARGV"#,
    );
    let text = same_both_ways(&machine, "$WRAP flags 0 1 2 3 3<&0; flags 0 1 2");
    assert_eq!(text, "0,0,0,0\r\n0,0,0\r\n");
}
