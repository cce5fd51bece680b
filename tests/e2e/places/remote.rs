//! A wrapper around ssh, another wrapper, or GNU screen.

use crate::support::{Machine, Terminal, eventually, lacks, say_skipped};

const SSHD: &str = "/usr/sbin/sshd";

/// A real sshd on the loopback address, and the command that logs in to a home of its own.
fn server(near: &Machine, far: &Machine) -> Option<(Terminal, String)> {
    if lacks("ssh") || lacks(SSHD) {
        return None;
    }
    let port = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
    let variables: Vec<String> =
        far.environment().iter().map(|(name, value)| format!("\"{name}={value}\"")).collect();
    let home = near.home.display();
    near.ok("ssh-keygen -q -t ed25519 -N '' -f ~/key");
    near.write("~/sshd", format!(
        "ListenAddress 127.0.0.1:{port}\nHostKey {home}/key\nAuthorizedKeysFile {home}/key.pub\n\
         StrictModes no\nPidFile none\nPermitUserRC no\nSetEnv {}\n", variables.join(" ")));
    let trial = near.sh(&format!("{SSHD} -t -f ~/sshd"));
    if trial.code != Some(0) {
        assert!(std::env::var("CI").as_deref() != Ok("true"), "{trial:?}");
        say_skipped(trial.stderr.trim());
        return None;
    }
    let mut sshd = near.terminal(&format!("exec {SSHD} -D -e -f ~/sshd"));
    sshd.expect("listening");
    let options = "-F /dev/null -o StrictHostKeyChecking=no -o UserKnownHostsFile=/dev/null";
    Some((sshd, format!("ssh -tq {options} -i ~/key -p {port} 127.0.0.1")))
}

#[test]
fn the_far_state_and_name_show_here_with_or_without_tmux_there() {
    let agent = r#"ray-wrap --name api -- sh -c "read _; ray-wrap signal error; cat""#;
    let in_tmux =
        format!(r"tmux -S ~/socket -f /dev/null new-session {agent} \; set -g exit-unattached on");
    for command in [agent, &in_tmux] {
        let (near, far) = (Machine::new(), Machine::new());
        near.config("[notifications]\nenabled = true\nprotocol = 'osc-9'");
        let Some((_sshd, ssh)) = server(&near, &far).filter(|_| !lacks("tmux")) else { return };
        let mut terminal = near.terminal(&format!("exec ray-wrap -- {ssh} '{command}'"));
        terminal.expect_title("● api");
        terminal.send("\r");
        terminal.expect_title("! api");
        terminal.expect("\x1b]9;api: error");
        assert_eq!(near.ok("ray-wrap wait api --for error"), "error\n");
    }
}

#[test]
fn a_nested_wrapper_is_listed_once() {
    let machine = Machine::new();
    let mut shell = machine.wrapped_shell("");
    shell.send("ray-wrap --name inner -- sh -c 'ray-wrap signal question; cat'\n");
    shell.expect_title("❓ inner");
    eventually(
        "it was listed once",
        || matches!(&machine.status()[..], [agent] if agent["state"] == "question"),
    );
    assert_eq!(machine.ok("ray-wrap status --summary"), "❓1\n");
}

#[test]
fn a_screen_window_does_not_speak_for_the_wrapper_around_it_and_next_finds_it() {
    if lacks("screen") {
        return;
    }
    let machine = Machine::new();
    machine.write(
        "~/.screenrc",
        "autodetach off\nstartup_message off\n\
        screen 1 ray-wrap --name one -- sh -c 'echo first; cat'\n\
        screen 2 sh -c 'ray-wrap signal error; echo second; cat'\n",
    );
    let mut screen =
        machine.terminal("mkdir -m 700 ~/s; SCREENDIR=~/s exec ray-wrap --name outer -- screen");
    screen.expect("second");
    machine.ok("ray-wrap wait one --start --for working --timeout 20; ray-wrap next one");
    screen.until("its window showed", |screen| screen.screen().contains("first"));
    assert!(machine.status().iter().all(|agent| agent["state"] != "error"));
}

#[test]
fn a_log_that_is_shown_moves_no_agent_and_leaves_no_state() {
    let machine = Machine::new();
    let mut real =
        machine.terminal("exec ray-wrap --name api -- sh -c 'ray-wrap signal question; cat'");
    real.expect("state=blocked");
    real.expect("\x1b\\");
    machine.write("log", &real.output);
    let mut shell = machine.terminal("exec ray-wrap --format '{state} {name} {step}' -- sh");
    shell.expect_title("idle proj ");
    shell.send("cat log -\r");
    shell.expect_title("question api ");
    eventually("both were listed", || machine.ok("ray-wrap status --summary") == "❓2\n");
    shell.send("\x04");
    shell.expect_title("idle proj ");
    // Too brief to be noticed as a job.
    shell.send("cat log; ray-wrap step over\r");
    shell.expect_title("idle proj over");
}
