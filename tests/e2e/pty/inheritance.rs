//! The program gets all that it would have got from the shell, and nothing of the wrapper's.

use super::probe::{perl, same_both_ways, transcript};
use crate::support::Machine;

/// With a PTY and without one.
#[track_caller]
fn inherits(machine: &Machine, script: &str) -> String {
    let text = same_both_ways(machine, script);
    assert_eq!(same_both_ways(machine, &format!("({script}) | cat")), text);
    text
}

#[test]
fn directory_umask_and_limits() {
    let script = "mkdir -p 'a b'; cd 'a b'; umask 027; ulimit -n 99; $WRAP sh -c 'pwd; umask; ulimit -n; ulimit -c'";
    assert!(inherits(&Machine::new(), script).contains("/proj/a b\r\n0027\r\n99\r\n"));
}

#[test]
fn the_environment_gains_only_the_wrappers_own_variables() {
    let script = r#"EMPTY= ODD="$(printf '\377=\n.')" $WRAP env -u WRAP -u _ |
        LC_ALL=C sort | LC_ALL=C grep -av ^RAY_WRAP_"#;
    let machine = Machine::new();
    assert!(same_both_ways(&machine, script).contains("EMPTY=\r\n"));
    let on_pty = "EMPTY= $WRAP sh -c 'env -u WRAP -u _ | sort | grep -v ^RAY_WRAP_'";
    assert!(same_both_ways(&machine, on_pty).contains("EMPTY=\r\n"));
}

#[test]
fn arguments_that_are_empty_not_utf8_or_like_our_options() {
    let machine = Machine::new();
    perl(&machine, "hex", r#"say join ",", map { unpack "H*" } @ARGV"#);
    let text = inherits(&machine, r#"$WRAP hex '' "$(printf '\377\376')" -- --help ' '"#);
    assert_eq!(text, ",fffe,2d2d,2d2d68656c70,20\r\n");
}

#[test]
fn the_program_is_called_by_the_name_that_was_typed() {
    assert_eq!(inherits(&Machine::new(), "$WRAP sh -c 'echo $0'"), "sh\r\n");
}

#[test]
fn extra_descriptors_arrive_and_none_of_ours_does() {
    let machine = Machine::new();
    machine.write("in", "");
    perl(
        &machine,
        "open",
        r#"say join ",", grep { my $copy = dup($_); $copy && POSIX::close($copy) } 3..99"#,
    );
    let script = "WRAP=${WRAP:+ray-wrap --record cast --}; $WRAP open 7<in 9>>out";
    assert_eq!(inherits(&machine, script), "7,9\r\n");
}

#[test]
fn an_extra_descriptor_is_closed_when_the_program_closes_it() {
    let machine = Machine::new();
    perl(&machine, "starts", "POSIX::close(3); await_file 'closed'; unlink 'closed'; say 'seen'");
    for output in ["/dev/tty", "log"] {
        let script = format!("$WRAP starts 3>&1 >{output} | {{ cat; : >closed; }}; cat log 2>&-");
        assert_eq!(same_both_ways(&machine, &script), "seen\r\n");
    }
}

#[test]
fn a_closed_standard_descriptor_stays_closed() {
    let script =
        "$WRAP sh -c 'if (exec 3<&0) 2>/dev/null; then echo open; else echo closed; fi' <&-";
    assert_eq!(inherits(&Machine::new(), script), "closed\r\n");
}

#[test]
fn ignored_signals_and_the_signal_mask() {
    let machine = Machine::new();
    machine.write(
        "prepare",
        "use POSIX; $SIG{$_} = 'IGNORE' for qw(HUP PIPE WINCH TSTP TTOU XFSZ);
         sigprocmask(SIG_BLOCK, POSIX::SigSet->new(SIGUSR2, SIGCHLD)); exec @ARGV",
    );
    // Not through a shell, which may clear the mask.
    machine.write(
        "show",
        r#"use POSIX; sigprocmask(SIG_BLOCK, undef, my $mask = POSIX::SigSet->new);
           print join(",", sort grep { $SIG{$_} eq 'IGNORE' && $_ ne 'FPE' } keys %SIG), " ";
           print scalar(grep { $mask->ismember($_) } 1..31), " blocked""#,
    );
    assert_eq!(
        inherits(&machine, "perl prepare $WRAP perl show"),
        "HUP,PIPE,TSTP,TTOU,WINCH,XFSZ 2 blocked"
    );
    assert_eq!(inherits(&machine, "$WRAP perl show"), " 0 blocked");
}

#[test]
fn the_exit_code_passes_with_sigchld_ignored() {
    let script = r#"perl -e '$SIG{CHLD} = "IGNORE"; exec @ARGV' $WRAP perl -e 'exit 7'; echo $?"#;
    assert_eq!(inherits(&Machine::new(), script), "7\r\n");
}

#[test]
fn terminal_modes() {
    let machine = Machine::new();
    let plain = transcript(&machine, "stty -g");
    for modes in ["erase ^H -iutf8 -ixon", "intr ^G iutf8 ixany -echoctl", "-icanon min 3 time 2"] {
        assert_ne!(same_both_ways(&machine, &format!("stty {modes}; $WRAP stty -g")), plain);
    }
}

#[test]
fn the_program_is_the_foreground_job_of_its_terminal() {
    let machine = Machine::new();
    perl(
        &machine,
        "front",
        "open T, '</dev/tty' or die; say tcgetpgrp(fileno T) == getpgrp, -t 0, -t 1, -t 2",
    );
    assert_eq!(same_both_ways(&machine, "$WRAP front"), "1111\r\n");
}
