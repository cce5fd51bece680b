//! Pipes and files stay what they are, and the keyboard stays with whoever wants it.

use super::probe::{BOTH_WAYS, is_asleep, is_raw, perl, pid_in, same_both_ways};
use super::shell::Shell;
use crate::support::{Machine, eventually, lacks};

#[test]
fn piped_output_is_a_pipe_and_nothing_is_added_to_it() {
    let machine = Machine::new();
    perl(&machine, "piped", r#"print -p STDOUT ? "pipe\n" : "other\n", "\e]0;mine\a\n""#);
    let mut terminal = machine.terminal("ray-wrap -- piped | cat >out");
    terminal.wait();
    assert_eq!(machine.read("out"), "pipe\n\x1b]0;mine\x07\n");
    assert_eq!(terminal.titles().last().unwrap(), "✓ proj");
}

#[test]
fn a_pager_after_the_pipe_keeps_the_keyboard() {
    if lacks("less") {
        return;
    }
    let machine = Machine::new();
    perl(&machine, "long", r#"say "line $_." for 1..100; await_file 'never'"#);
    let mut shell = Shell::bash(&machine);
    shell.send("ray-wrap -- long | sh -c 'echo $$ >pager; exec less'\n");
    shell.expect("line 23.");
    shell.send(" ");
    shell.expect("line 46.");
    // less itself overlooks a Ctrl-Z that comes before it is back to reading keys.
    let pager = pid_in(&machine, "pager");
    eventually("it waited", || is_asleep(&machine, pager));
    shell.suspend();
    shell.send("fg\n");
    shell.expect("line 46.");
    shell.send(" ");
    shell.expect("line 69.");
}

#[test]
fn a_reader_that_leaves_ends_the_program_with_sigpipe() {
    let text = same_both_ways(&Machine::new(), "{ $WRAP yes; echo $? >code; } | head -1; cat code");
    assert_eq!(text, "y\r\n141\r\n");
}

#[test]
fn piped_input_arrives_intact_with_its_end() {
    let machine = Machine::new();
    let bytes: Vec<u8> = (0..=255).cycle().take(300_000).collect();
    machine.write("in", bytes);
    let script = "cat in | $WRAP sh -c 'test -p /dev/stdin && test -t 1 && cmp - in && echo same'";
    assert_eq!(same_both_ways(&machine, script), "same\r\n");
}

#[test]
fn the_writer_sees_the_program_close_its_input() {
    let machine = Machine::new();
    perl(&machine, "closes", "close STDIN; await_file 'gone'; unlink 'gone'; say 'seen'");
    assert_eq!(same_both_ways(&machine, "{ yes; : >gone; } | $WRAP closes"), "seen\r\n");
}

#[test]
fn a_pager_with_piped_input_gets_the_keyboard() {
    if lacks("less") {
        return;
    }
    let machine = Machine::new();
    perl(&machine, "long", r#"say "line $_." for 1..100"#);
    let mut shell = Shell::bash(&machine);
    shell.send("long | ray-wrap -- less\n");
    shell.expect("line 23.");
    shell.send(" ");
    shell.expect("line 46.");
    shell.send("q");
    shell.prompt();
}

#[test]
fn a_program_with_piped_input_that_goes_raw_in_silence_gets_the_keyboard() {
    let machine = Machine::new();
    perl(&machine, "silent", "open STDIN, '</dev/tty'; raw; print key");
    let mut terminal = machine.terminal(": | ray-wrap -- silent");
    terminal.until("it was raw", is_raw);
    terminal.send("\x03");
    terminal.expect("<03>");
}

#[test]
fn a_program_with_piped_input_can_read_a_line_from_the_terminal() {
    let machine = Machine::new();
    let mut terminal = machine
        .terminal(": | ray-wrap -- sh -c 'echo sure?; read answer </dev/tty; echo got $answer'");
    terminal.expect("sure?");
    terminal.send("yes\r");
    terminal.expect("got yes");
}

#[test]
fn a_password_prompt_before_the_pipe_keeps_the_keyboard() {
    for wrap in BOTH_WAYS {
        let machine = Machine::new();
        perl(
            &machine,
            "asks",
            "await_file 'go'; system 'stty -echo'; say STDERR 'password:'; print scalar <STDIN>",
        );
        let mut terminal = machine
            .terminal(&format!("asks | {wrap} sh -c 'echo ready; read word; echo got ${{#word}}'"));
        terminal.expect("ready\r\n");
        machine.write("go", "");
        terminal.expect("password:\r\n");
        terminal.send("secret\r");
        terminal.expect("got 6");
        assert!(!terminal.text().contains("secret"));
    }
}

#[test]
fn a_script_keeps_the_keyboard_and_its_modes_beside_the_jobs_that_it_starts() {
    for shell in ["sh", "bash"] {
        let machine = Machine::new();
        perl(&machine, "server", "say 'ready'; await_file 'end'");
        let mut terminal = machine.terminal(&format!(
            "exec {shell} -c 'modes >before; ray-wrap -- server & ray-wrap -- server &
             read answer; echo got $answer; : >end; wait; modes >after'"
        ));
        terminal.expect("ready");
        terminal.expect("ready");
        terminal.send("word\r");
        terminal.expect("got word");
        terminal.wait();
        assert_eq!(machine.read("after"), machine.read("before"));
    }
}

#[test]
fn redirected_standard_error_stays_apart() {
    let machine = Machine::new();
    let text =
        same_both_ways(&machine, "$WRAP sh -c 'test -t 1 && echo out; echo error >&2' 2>log");
    assert_eq!((text.as_str(), machine.read("log").as_str()), ("out\r\n", "error\n"));
}

#[test]
fn with_no_terminal_at_all_it_just_runs() {
    let machine = Machine::new();
    perl(&machine, "detached", "exec @ARGV if setsid > 0; die");
    let output = machine.sh("echo in | detached ray-wrap -- sh -c 'cat; echo error >&2; exit 3'");
    assert_eq!((output.code, &*output.stdout, &*output.stderr), (Some(3), "in\n", "error\n"));
}
