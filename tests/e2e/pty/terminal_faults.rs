//! The terminal, the program or the wrapper fails, and what is left is usable.

use std::io::Write;

use rustix::process::Signal;

use super::probe::{has_ended, is_raw, kill, parent_of, perl, pid_in, runtime_files};
use crate::support::{Machine, Terminal, eventually};

#[test]
fn a_program_that_survives_the_hang_up_gets_errors_and_its_exit_code_passes() {
    let machine = Machine::new();
    perl(
        &machine,
        "stays",
        "$SIG{HUP} = sub {}; say 'ready'; <STDIN>; 1 while syswrite STDOUT, 'x'; _exit 7",
    );
    let mut terminal = machine.terminal("exec ray-wrap -- stays");
    terminal.expect("ready");
    terminal.master = None;
    assert_eq!(terminal.wait().exit_status(), Some(7));
    assert_eq!(runtime_files(&machine), [""; 0]);
}

/// Returns when the terminal, which reads nothing, has let every queue fill up. The program
/// then does `afterwards`.
fn stalled(machine: &Machine, afterwards: &str) -> Terminal {
    let flood = r#"
        my ($flags, $total, $writable) = (fcntl(STDOUT, F_GETFL, 0), 0, '');
        vec($writable, 1, 1) = 1;
        fcntl STDOUT, F_SETFL, $flags | O_NONBLOCK;
        $total += syswrite STDOUT, 'x' x 1000 while $total < 33_000 or select(undef, my $set = $writable, undef, 0.2) > 0;
        fcntl STDOUT, F_SETFL, $flags;
        open F, '>full'; say F $total; close F;"#;
    perl(machine, "floods", &format!("{flood} {afterwards}"));
    let terminal = machine.terminal("exec ray-wrap -- floods");
    eventually("the queues were full", || machine.peek("full").unwrap_or_default().ends_with('\n'));
    terminal
}

const FLOODS_ON: &str = "print 'x' x 1000 while 1";

#[test]
fn ctrl_c_works_while_the_terminal_reads_nothing() {
    let machine = Machine::new();
    let mut terminal = stalled(&machine, FLOODS_ON);
    terminal.master.as_ref().unwrap().write_all(b"\x03").unwrap();
    eventually("the wrapper ended", || has_ended_or_drains(&machine, &terminal));
    assert_eq!(terminal.wait().terminating_signal(), Some(Signal::INT.as_raw()));
}

#[test]
fn sigterm_works_while_the_terminal_reads_nothing() {
    let machine = Machine::new();
    let mut terminal = stalled(&machine, FLOODS_ON);
    terminal.signal(Signal::TERM);
    eventually("the wrapper ended", || has_ended_or_drains(&machine, &terminal));
    assert_eq!(terminal.wait().terminating_signal(), Some(Signal::TERM.as_raw()));
}

#[test]
fn the_last_output_waits_for_a_terminal_that_reads_nothing() {
    let machine = Machine::new();
    let mut terminal = stalled(&machine, "");
    eventually("the program ended", || has_ended(&machine, pid_in(&machine, "floods.pid")));
    assert_eq!(terminal.wait().exit_status(), Some(0));
    assert_eq!(terminal.text().matches('x').count().to_string(), machine.read("full").trim());
}

#[test]
fn ctrl_c_ends_the_wait_for_a_terminal_that_reads_nothing() {
    let machine = Machine::new();
    let terminal = stalled(&machine, "");
    eventually("signal keys were back", || !is_raw(&terminal));
    let master = terminal.master.as_ref().unwrap();
    (&*master).write_all(b"\x03").unwrap();
    eventually("the wrapper ended", || has_ended_or_drains(&machine, &terminal));
}

/// On macOS a session leader's exit itself waits for the terminal, so the files have to tell.
fn has_ended_or_drains(machine: &Machine, terminal: &Terminal) -> bool {
    runtime_files(machine).is_empty()
        && (cfg!(target_os = "macos") || has_ended(machine, terminal.pid))
}

#[test]
fn what_a_killed_program_left_on_is_turned_off() {
    let machine = Machine::new();
    let code = r#"raw; print "shell\e[?1049h\e[?1002;1006h\e[?2004h\e[>1u\e[?25lscreen\e]8;;http"; kill 'KILL', $$"#;
    perl(&machine, "crashes", code);
    let mut terminal = machine.terminal("{ ray-wrap -- crashes; } 2>/dev/null; printf ' again'");
    terminal.expect("screen");
    // Each screen has its own keyboard flags, so those go before the screen does.
    for undo in
        ["\x1b[<1u", "\x1b[?1002l", "\x1b[?1006l", "\x1b[?2004l", "\x1b[?1049l", "\x1b[?25h"]
    {
        terminal.expect(undo);
    }
    terminal.wait();
    assert_eq!(terminal.screen().trim_end(), "shell again");
}

#[test]
fn what_a_program_leaves_on_by_choice_stays_on() {
    let machine = Machine::new();
    let mut terminal = machine.terminal(r"exec ray-wrap -- printf '\033[?1049h\033[?25l'");
    terminal.wait();
    assert!(terminal.text().contains("\x1b[?1049h") && !terminal.text().contains("\x1b[?1049l"));
}

#[test]
fn a_killed_wrapper_leaves_a_usable_terminal_no_program_and_no_files() {
    let machine = Machine::new();
    perl(&machine, "waits", "raw; say 'ready'; await_file 'never'");
    let mut terminal = machine.terminal("ray-wrap -- waits; while :; do sleep 1; done");
    terminal.expect("ready");
    terminal.expect_title("● proj");
    let program = pid_in(&machine, "waits.pid");
    let leader = parent_of(&machine, program);
    kill(parent_of(&machine, leader), Signal::KILL);
    terminal.expect_title("");
    terminal.until("all ended", |_| has_ended(&machine, program) && has_ended(&machine, leader));
    assert!(!is_raw(&terminal));
    assert_eq!(runtime_files(&machine), [""; 0]);
}

#[test]
#[cfg(target_os = "linux")]
fn a_killed_wrapper_with_no_pty_takes_the_program_with_it() {
    let machine = Machine::new();
    perl(&machine, "waits", "await_file 'never'");
    let terminal = machine.terminal("ray-wrap -- waits >/dev/null; while :; do sleep 1; done");
    let program = pid_in(&machine, "waits.pid");
    kill(parent_of(&machine, program), Signal::KILL);
    eventually("it ended", || has_ended(&machine, program));
    assert!(machine.status().is_empty() && !is_raw(&terminal));
}

#[test]
fn a_killed_session_leader_ends_the_run_as_a_hang_up() {
    let machine = Machine::new();
    perl(&machine, "waits", "say 'ready'; await_file 'never'");
    let mut terminal = machine.terminal("exec ray-wrap -- waits");
    terminal.expect("ready");
    let program = pid_in(&machine, "waits.pid");
    kill(parent_of(&machine, program), Signal::KILL);
    assert_eq!(terminal.wait().terminating_signal(), Some(Signal::HUP.as_raw()));
    eventually("it ended", || has_ended(&machine, program));
}

#[test]
#[cfg(debug_assertions)]
fn a_fault_in_the_inference_stops_only_the_title() {
    for fault in ["panic", "stack", "memory"] {
        let machine = Machine::new();
        let mut terminal = machine.wrapped_shell("");
        terminal.expect_title("● proj");
        terminal.run(&format!(r"printf '\033]0;ray-wrap: fail by {fault}\007'"));
        terminal.expect_title("");
        terminal.run("echo still here");
        assert!(!terminal.text().contains("panicked"));
        terminal.send("exit 5\n");
        terminal.expect("an internal error stopped the title");
        assert_eq!(terminal.wait().exit_status(), Some(5));
        assert_eq!(runtime_files(&machine), [""; 0]);
    }
}
