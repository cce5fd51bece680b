//! Signals to the wrapper mean the program.

use std::process::Stdio;

use rustix::process::Signal;

use super::probe::{
    BOTH_WAYS, has_ended, is_stopped, kill, parent_of, perl, pid_in, runtime_files,
};
use super::shell::Shell;
use crate::support::{Machine, eventually};

fn machine() -> Machine {
    let machine = Machine::new();
    // Perl can lose a signal that comes during a handler, so the answer waits until that is over.
    let code = r#"
        $SIG{$_} = sub { push @caught, $_[0] } for @ARGV;
        say STDERR "ready";
        until (-e 'end' or !-e "$ENV{HOME}/bin") {
            select undef, undef, undef, 0.01;
            say STDERR "caught ", shift @caught while @caught;
        }
    "#;
    perl(&machine, "catches", code);
    machine
}

#[test]
fn one_ignored_at_start_reaches_only_a_program_that_asks_for_it() {
    for redirection in ["", ">/dev/null"] {
        let machine = machine();
        let mut terminal = machine
            .terminal(&format!("trap '' HUP USR1; exec ray-wrap -- catches USR1 {redirection}"));
        terminal.expect("ready");
        terminal.signal(Signal::HUP);
        terminal.signal(Signal::USR1);
        terminal.expect("caught USR1");
        machine.write("end", "");
        assert_eq!(terminal.wait().exit_status(), Some(0));
    }
}

#[test]
fn they_are_forwarded() {
    let machine = machine();
    let signals = [
        ("HUP", Signal::HUP),
        ("INT", Signal::INT),
        ("QUIT", Signal::QUIT),
        ("TERM", Signal::TERM),
        ("USR1", Signal::USR1),
        ("USR2", Signal::USR2),
        ("ALRM", Signal::ALARM),
        ("TSTP", Signal::TSTP),
    ];
    let names = signals.map(|(name, _)| name).join(" ");
    for redirection in ["", ">/dev/null"] {
        let mut terminal =
            machine.terminal(&format!("exec ray-wrap -- catches {names} {redirection}"));
        terminal.expect("ready");
        for (name, signal) in signals {
            // With no PTY, macOS takes a key's signal from another session for the key itself.
            if cfg!(target_os = "linux")
                || redirection.is_empty()
                || !["INT", "QUIT", "TSTP"].contains(&name)
            {
                terminal.signal(signal);
                terminal.expect(format!("caught {name}"));
            }
        }
    }
}

#[test]
fn a_program_with_no_terminal_can_be_stopped_and_continued_through_the_wrapper() {
    let machine = machine();
    perl(&machine, "detached", "exec @ARGV if setsid > 0; die");
    let mut wrapper = machine
        .command("detached")
        .args(["ray-wrap", "sh", "-c", "echo $$ >pid; kill -STOP $$; exit 8"])
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    let program = pid_in(&machine, "pid");
    eventually("it stopped", || is_stopped(&machine, program));
    kill(pid_in(&machine, "detached.pid"), Signal::CONT);
    eventually("it ended", || wrapper.try_wait().unwrap().is_some());
    assert_eq!(wrapper.wait().unwrap().code(), Some(8));
}

#[test]
fn closing_the_window_leaves_nothing_running() {
    for (command, suspended) in [
        ("exec ray-wrap -- sh -c 'catches; :'", false),
        ("ray-wrap -- sh -c 'catches; :'", false),
        ("ray-wrap -- sh -c 'catches; :'", true),
        ("ray-wrap -- sh -c 'catches; :' </dev/null", false),
        ("ray-wrap -- sh -c 'catches; :' | cat", false),
    ] {
        let machine = machine();
        let mut shell = Shell::bash(&machine);
        shell.send(format!("{command}\n"));
        shell.expect("ready");
        if suspended {
            shell.suspend();
        }
        let mut processes = vec![pid_in(&machine, "catches.pid")];
        while let Some(&last) = processes.last().filter(|&&last| last != shell.pid) {
            processes.push(parent_of(&machine, last));
        }
        shell.master = None;
        eventually(&format!("all of {command} ended"), || {
            processes.iter().all(|&pid| has_ended(&machine, pid))
        });
        assert_eq!(runtime_files(&machine), [""; 0], "{command}");
    }
}

#[test]
fn a_disowned_job_outlives_the_window() {
    for wrap in BOTH_WAYS {
        let machine = Machine::new();
        perl(
            &machine,
            "job",
            "$SIG{USR1} = sub { open F, '>alive'; say F $$; exit }; say 'ready'; await_file 'never'",
        );
        let mut shell = Shell::bash(&machine);
        shell.send(format!("{wrap} job & echo $! >job; disown\n"));
        shell.expect("ready");
        let job = pid_in(&machine, "job");
        shell.master = None;
        shell.wait();
        kill(job, Signal::USR1);
        assert_eq!(pid_in(&machine, "alive"), pid_in(&machine, "job.pid"));
    }
}

#[test]
fn signals_reach_the_program_in_the_way_of_macos_too() {
    let machine = Machine::new();
    perl(
        &machine,
        "catches",
        "$SIG{$_} = sub { say qq(got $_[0]) } for qw(TERM USR1 ALRM); say 'ready'; sleep 1 while 1",
    );
    let mut terminal = machine.terminal("RAY_WRAP_LIKE_MACOS=1 exec ray-wrap -- catches");
    terminal.expect("ready");
    for (signal, name) in [(Signal::TERM, "TERM"), (Signal::USR1, "USR1"), (Signal::ALARM, "ALRM")]
    {
        terminal.signal(signal);
        terminal.expect(format!("got {name}"));
    }
    terminal.send("\x03");
    assert_eq!(terminal.wait().terminating_signal(), Some(Signal::INT.as_raw()));
    assert_eq!(terminal.text().matches("got").count(), 3);
}
