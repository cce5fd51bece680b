//! OSC 7501: the wrapper as the program's terminal, and as a program to its own.

use crate::support::{Machine, Terminal};

fn report(terminal: &mut Terminal, body: &str) {
    terminal.run(&format!(r"printf '\033]7501;{body}\033\\'"));
}

#[test]
fn reports_decide_the_state_and_the_highest_record_wins() {
    let machine = Machine::new();
    let mut terminal = machine.wrapped_shell("--format '{state} {message}'");
    for (body, title) in [
        ("state=idle", "idle "),
        ("state=blocked:msg=T0s/", "question OK?"),
        ("state=working", "working "),
        ("state=error:id=a/b", "error "),
        ("state=clear:id=a", "working "),
        ("state=done", "done "),
        ("state=clear", "idle "),
    ] {
        report(&mut terminal, body);
        terminal.expect_title(title);
    }
}

#[test]
fn a_harness_that_a_report_names_goes_with_that_report() {
    let machine = Machine::new();
    let reports = r"printf '\033]7501;state=%s:app=claude-code\033\\'";
    machine.program("ssh", &format!("for it in working clear; do {reports} $it; read -r _; done"));
    let mut ssh = machine.terminal("exec ray-wrap --format '{state} {harness}' -- ssh far");
    ssh.expect_title("working claude");
    ssh.send("\r");
    ssh.expect_title("idle ssh");
}

#[test]
fn outward_go_our_own_state_and_the_records_with_an_id() {
    let machine = Machine::new();
    let mut terminal = machine.wrapped_shell("");
    report(&mut terminal, "state=blocked:kind=auth:secret=1");
    report(&mut terminal, "state=working:id=job");
    let ours = "\x1b]7501;state=blocked:app=sh:kind=auth:title=cHJvag==:";
    terminal.until("our report came", |terminal| terminal.text().contains(ours));
    assert!(terminal.text().contains("\x1b]7501;state=working:id=job\x1b\\"));
    assert!(!terminal.text().contains("secret"));
}

#[test]
fn outward_reports_can_be_turned_off() {
    let machine = Machine::new();
    machine.config("title.status-reports = false");
    let mut terminal = machine.terminal("exec ray-wrap -- true");
    terminal.wait();
    assert!(!terminal.text().contains("7501") && !terminal.titles().is_empty());
}

#[test]
fn the_query_is_answered_once_and_before_the_terminals_reply() {
    let machine = Machine::new();
    machine.program("ask", r"stty raw -echo; printf '\033]7501;?\033\\\033[c'; head -c 15 >got");
    let mut terminal = machine.terminal("exec ray-wrap -- ask");
    terminal.expect("\x1b[c");
    terminal.send("\x1b[?6c");
    terminal.wait();
    assert_eq!(machine.read("got"), "\x1b]7501;?\x1b\\\x1b[?6c");
    assert!(!terminal.text().contains("7501;?"));
}

#[test]
fn a_query_in_a_log_is_not_answered_into_the_shell() {
    let machine = Machine::new();
    let mut terminal = machine.wrapped_shell("");
    terminal.send("printf '\\033]7501;?\\007asked'; read -r got; printf '<%s>' \"$got\"\n");
    terminal.expect("asked");
    terminal.send("typed\n");
    terminal.expect("<typed>");
}

#[test]
fn a_reset_ends_every_record_and_a_shell_prompt_the_unfinished_ones() {
    let machine = Machine::new();
    let mut terminal = machine.wrapped_shell("--format {state}");
    report(&mut terminal, "state=done:id=a");
    report(&mut terminal, "state=blocked");
    terminal.expect_title("question");
    terminal.run(r"printf '\033]133;A\007'");
    terminal.expect_title("done");
    report(&mut terminal, "state=error");
    terminal.expect_title("error");
    terminal.run(r"printf '\033c'");
    terminal.expect_title("idle");
}

#[test]
fn past_256_records_the_oldest_goes() {
    let machine = Machine::new();
    let mut terminal = machine.wrapped_shell("--format '{state} {title}'");
    report(&mut terminal, "state=error:id=oldest");
    let more = r"n=0; while [ $n -lt 255 ]; do n=$((n+1)); printf '\033]7501;state=idle:id=%s\007' $n; done";
    terminal.run(&format!(r"{more}; printf '\033]0;full\007'"));
    terminal.expect_title("error full");
    report(&mut terminal, "state=idle:id=last");
    terminal.expect_title("idle full");
}

#[test]
fn without_done_until_seen_it_expires_unseen() {
    let machine = Machine::new();
    machine.config("title.done-ttl-seconds = 0.1\ntitle.done-until-seen = false");
    let mut terminal = machine.terminal(
        r"exec ray-wrap -- sh -c 'stty raw -echo; printf \\033[?1004hready; head -c 3 >/dev/null
            ray-wrap signal done; exec cat'",
    );
    terminal.expect("ready");
    terminal.send("\x1b[O");
    terminal.expect_title("proj");
}
