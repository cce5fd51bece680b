//! Ctrl-C, Ctrl-Z, `&`, `bg` and `fg`. Most tests run bare too, to show that they ask no more
//! than a shell gives.

use rustix::process::Signal;

use super::probe::{
    BOTH_WAYS, has_ended, is_in_front, is_raw, is_stopped, kill, parent_of, perl, pid_in,
};
use super::shell::Shell;
use crate::support::{Machine, eventually, lacks};

/// `lines` answers each line. `editor` has the terminal raw, and stops itself on Ctrl-Z.
fn machine() -> Machine {
    let machine = Machine::new();
    perl(
        &machine,
        "lines",
        r#"sigaction SIGCONT, POSIX::SigAction->new(sub { syswrite STDOUT, "awake\n" });
           say "ready"; print "got $_" while <STDIN>"#,
    );
    let editor = r#"
        my $modes = POSIX::Termios->new; $modes->getattr(0);
        my $cooked = $modes->getlflag;
        sub set { $modes->setlflag(shift); $modes->setcc(VMIN, 1); $modes->setattr(0, TCSANOW) }
        while (1) {
            set($cooked & ~(ICANON | ISIG | ECHO | IEXTEN)); print "drawn";
            while ((my $key = key) ne '<1a>') { print $key }
            set($cooked); kill $ARGV[0] // 'TSTP', 0;
        }"#;
    perl(&machine, "editor", editor);
    machine
}

fn both_ways(test: impl Fn(&Machine, &mut Shell, &str)) {
    for wrap in BOTH_WAYS {
        println!("with {wrap:?}");
        let machine = machine();
        test(&machine, &mut Shell::bash(&machine), wrap);
    }
}

#[test]
fn ctrl_c_reaches_the_program_once() {
    let machine = Machine::new();
    let code = r#"
        sigaction SIGINT, POSIX::SigAction->new(sub { $count++; print STDERR "interrupted" });
        $SIG{USR1} = sub { print STDERR "count $count."; exit };
        print STDERR "ready"; await_file 'never'"#;
    perl(&machine, "counts", code);
    for redirection in ["", "</dev/null", ">/dev/null"] {
        let mut terminal = machine.terminal(&format!("exec ray-wrap -- counts {redirection}"));
        terminal.expect("ready");
        terminal.send("\x03");
        terminal.expect("interrupted");
        // It is forwarded after any second SIGINT would have been.
        terminal.signal(Signal::USR1);
        terminal.expect("count 1.");
    }
}

#[test]
fn ctrl_c_ends_an_enclosing_script() {
    let machine = Machine::new();
    perl(&machine, "waits", "say STDERR 'ready'; await_file 'never'");
    for shell in ["sh", "bash"] {
        for redirection in ["", "</dev/null", ">/dev/null"] {
            let script = format!("exec {shell} -c 'ray-wrap -- waits {redirection}; echo went on'");
            let mut terminal = machine.terminal(&script);
            terminal.expect("ready");
            terminal.send("\x03");
            assert_eq!(
                terminal.wait().terminating_signal(),
                Some(Signal::INT.as_raw()),
                "{script}"
            );
        }
    }
}

#[test]
fn a_sigint_that_nobody_typed_spares_an_enclosing_script() {
    let mut terminal = Machine::new().terminal("cd /; ray-wrap -- sh -c 'kill -INT $$'; exit 9");
    assert_eq!(terminal.wait().exit_status(), Some(9));
}

#[test]
fn ctrl_z_and_fg_work_again_and_again() {
    both_ways(|machine, shell, wrap| {
        machine.program("script", &format!("{wrap} lines; :"));
        let commands =
            ["lines", "lines | cat", "ray-wrap -- lines"].map(|rest| format!("{wrap} {rest}"));
        for command in commands.iter().map(String::as_str).chain(["script"]) {
            shell.send(format!("{command}\n"));
            shell.expect("ready");
            for _ in 0..3 {
                shell.suspend();
                eventually("it stopped", || is_stopped(machine, pid_in(machine, "lines.pid")));
                shell.send("fg\n");
                shell.expect("awake");
                shell.send("word\n");
                shell.expect("got word");
            }
            shell.send("\x04");
            shell.prompt();
        }
    });
}

#[test]
fn a_raw_program_can_stop_itself() {
    for signal in ["TSTP", "STOP"] {
        both_ways(|_, shell, wrap| {
            shell.send(format!("{wrap} editor {signal}\n"));
            shell.expect("drawn");
            shell.suspend();
            shell.send("fg\n");
            shell.expect("drawn");
            shell.send("\x03");
            shell.expect("<03>");
        });
    }
}

#[test]
fn a_shell_that_restores_no_modes_gets_them_back_on_ctrl_z() {
    if lacks("dash") {
        return;
    }
    let machine = machine();
    let mut shell = Shell::start(&machine, "dash -i");
    shell.send("ray-wrap -- editor\n");
    shell.expect("drawn");
    shell.suspend();
    assert!(!is_raw(&shell));
}

#[test]
fn the_title_goes_on_ctrl_z_and_comes_back_on_fg() {
    let machine = machine();
    for redirection in ["", "</dev/null", ">/dev/null"] {
        let mut shell = Shell::bash(&machine);
        shell.send(format!(
            "ray-wrap -- sh -c 'echo sta\\rted >&2; exec sleep 999' {redirection}\n"
        ));
        shell.expect("started");
        shell.expect_title("● proj");
        shell.suspend();
        shell.expect_title("");
        shell.send("fg\n");
        shell.expect_title("● proj");
    }
}

#[test]
fn ctrl_z_with_no_shell_to_go_back_to_does_not_hang() {
    let machine = machine();
    let mut terminal = machine.terminal("exec ray-wrap -- editor");
    terminal.expect("drawn");
    terminal.send("\x1a");
    terminal.expect("drawn");
    terminal.send("a");
    terminal.expect("<61>");
}

#[test]
fn a_job_in_the_background_writes_as_ever_and_leaves_the_keys_alone() {
    both_ways(|machine, shell, wrap| {
        perl(machine, "job", r#"await_file 'go'; print "one\ntwo\n"; await_file 'end'; exit 3"#);
        shell.launch(&format!("{wrap} job"));
        machine.write("go", "");
        shell.expect("one\r\ntwo\r\n");
        assert!(shell.ask("echo $((6 * 7))").contains("42"));
        machine.write("end", "");
        assert!(shell.ask("wait $!; echo code $?").contains("code 3"));
        assert_eq!(shell.titles(), [""; 0]);
    });
}

#[test]
fn fg_on_a_running_job_gives_it_the_keys_and_the_real_modes() {
    both_ways(|machine, shell, wrap| {
        let code = "say 'ready'; select undef, undef, undef, 0.01 until tcgetpgrp(0) == getpgrp;
            say 'in front'; print 'got ', scalar <STDIN>; await_file 'never'";
        perl(machine, "job", code);
        shell.launch(&format!("{wrap} job"));
        pid_in(machine, "job.pid");
        shell.send("fg\n");
        shell.expect("in front");
        shell.send("wore\x7fd\r");
        shell.expect("got word");
        shell.send("\x03");
        shell.prompt();
    });
}

#[test]
fn a_job_that_reads_in_the_background_is_stopped_until_fg() {
    both_ways(|_, shell, wrap| {
        shell.launch(&format!("{wrap} lines"));
        shell.await_stopped_job();
        shell.send("fg\n");
        shell.expect("awake");
        shell.send("word\r");
        shell.expect("got word");
    });
}

#[test]
fn a_full_screen_program_never_draws_from_the_background() {
    both_ways(|_, shell, wrap| {
        shell.launch(&format!("{wrap} editor"));
        shell.await_stopped_job();
        assert!(!shell.text().contains("drawn"));
        shell.send("fg\n");
        shell.expect("drawn");
        shell.suspend();
        shell.ask("bg");
        shell.await_stopped_job();
        assert_eq!(shell.text().matches("drawn").count(), 1);
        shell.send("fg\n");
        shell.expect("drawn");
        shell.send("a");
        shell.expect("<61>");
    });
}

#[test]
fn bg_lets_a_suspended_job_finish() {
    both_ways(|machine, shell, wrap| {
        perl(machine, "job", "say 'ready'; await_file 'go'; say 'finished'");
        shell.send(format!("{wrap} job\n"));
        shell.expect("ready");
        shell.suspend();
        shell.ask("bg");
        machine.write("go", "");
        shell.expect("finished\r\n");
        shell.await_no_job();
    });
}

#[test]
fn kill_ends_a_suspended_job_with_its_children() {
    both_ways(|machine, shell, wrap| {
        perl(machine, "child", "say 'ready'; await_file 'never'");
        for (command, pid_file) in [("lines", "lines.pid"), ("sh -c 'child; :'", "child.pid")] {
            shell.send(format!("{wrap} {command}\n"));
            shell.expect("ready");
            shell.suspend();
            shell.ask("kill %1");
            shell.await_no_job();
            eventually("it ended", || has_ended(machine, pid_in(machine, pid_file)));
        }
    });
}

#[test]
fn a_program_that_is_killed_while_suspended_leaves_no_job() {
    both_ways(|machine, shell, wrap| {
        shell.send(format!("{wrap} lines\n"));
        shell.expect("ready");
        shell.suspend();
        kill(pid_in(machine, "lines.pid"), Signal::KILL);
        shell.await_no_job();
    });
}

#[test]
fn a_program_stopped_and_continued_from_outside_carries_on_under_a_script() {
    for redirection in ["", ">/dev/null"] {
        let machine = Machine::new();
        perl(&machine, "job", "kill 'STOP', $$; exit 6");
        let mut terminal = machine.terminal(&format!("ray-wrap -- job {redirection}; exit $?"));
        let program = pid_in(&machine, "job.pid");
        terminal.until("it stopped", |_| is_stopped(&machine, program));
        kill(program, Signal::CONT);
        assert_eq!(terminal.wait().exit_status(), Some(6));
    }
}

#[test]
fn a_wrapper_stopped_from_outside_comes_back_with_fg_and_with_bg() {
    let machine = Machine::new();
    perl(&machine, "job", "raw; print 'ready'; print key; await_file 'end'");
    let mut shell = Shell::bash(&machine);
    shell.send("ray-wrap -- job\n");
    shell.expect("ready");
    let wrapper = parent_of(&machine, parent_of(&machine, pid_in(&machine, "job.pid")));
    let stop = |shell: &mut Shell| {
        kill(wrapper, Signal::STOP);
        shell.expect("Stopped");
        shell.prompt();
    };
    stop(&mut shell);
    shell.send("fg\n");
    shell.until("it was raw again", is_raw);
    shell.send("\x03");
    shell.expect("<03>");
    stop(&mut shell);
    shell.ask("bg");
    machine.write("end", "");
    shell.await_no_job();
}

#[test]
fn a_wrapped_shell_has_job_control_of_its_own() {
    let machine = machine();
    let mut shell = Shell::start(&machine, "ray-wrap -- bash --norc --noprofile -i");
    shell.send("editor\n");
    shell.expect("drawn");
    shell.suspend();
    shell.send("fg\n");
    shell.expect("drawn");
}

#[test]
fn a_background_job_that_has_lost_its_shell_waits_quietly_to_read() {
    let machine = Machine::new();
    perl(&machine, "job", "await_file 'go'; <STDIN>");
    let mut shell = Shell::bash(&machine);
    shell.ask("(ray-wrap -- job </dev/tty &)");
    let program = pid_in(&machine, "job.pid");
    machine.write("go", "");
    shell.until("it had the foreground of its PTY", |_| is_in_front(&machine, program));
    assert!(shell.ask("echo $((6 * 7))").contains("42"));
    kill(program, Signal::KILL);
}
