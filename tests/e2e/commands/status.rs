//! `status` and `wait`, outside tmux.

use std::process::Stdio;

use rustix::process::Signal;
use serde_json::json;

use crate::pty::probe::is_asleep;
use crate::support::{Machine, Terminal, eventually};

pub fn agent(machine: &Machine, name: &str, signal: &str) -> Terminal {
    let mut terminal = machine.wrapped_shell(&format!("--name {name}"));
    terminal.run(&format!("ray-wrap signal {signal}"));
    let state = signal.split(' ').next().unwrap();
    machine.ok(&format!("ray-wrap wait {} --for {state}", terminal.pid.as_raw_nonzero()));
    terminal
}

/// A `wait` that has begun to watch.
pub fn waiting(machine: &Machine, arguments: &str) -> Terminal {
    let terminal = machine.terminal(&format!("exec ray-wrap wait {arguments}"));
    let listing = format!("ls ~/run/ray-wrap/watchers/{}-* 2>&-; :", terminal.pid.as_raw_nonzero());
    eventually("it waited", || {
        !machine.ok(&listing).is_empty() && is_asleep(machine, terminal.pid)
    });
    terminal
}

#[test]
fn json_lists_the_most_urgent_first_with_null_for_the_unknown() {
    let machine = Machine::new();
    assert_eq!(machine.ok("ray-wrap status --json"), "[]\n");
    let agents = [("a", "working"), ("b", "question --message Why?"), ("c", "error")]
        .map(|(name, signal)| agent(&machine, name, signal));
    let status = machine.status();
    assert_eq!(
        status.iter().map(|agent| agent["name"].clone()).collect::<Vec<_>>(),
        ["c", "b", "a"]
    );
    let expected = json!({
        "state": "question", "phase": null, "harness": "sh", "message": "Why?", "pane": null,
        "directory": machine.home.join("proj"), "pid": agents[1].pid.as_raw_nonzero(),
    });
    for (key, value) in expected.as_object().unwrap() {
        assert_eq!(status[1].get(key), Some(value), "{key}");
    }
    assert!(status[1]["tty"].as_str().unwrap().starts_with("/dev/"));
    let now = std::time::UNIX_EPOCH.elapsed().unwrap().as_secs();
    assert!((now - 600..=now).contains(&status[1]["since"].as_u64().unwrap()));
}

#[test]
fn the_table_is_aligned_fits_the_width_and_is_coloured_only_where_wanted() {
    let machine = Machine::new();
    let _agents = [
        agent(&machine, "漢字", &format!("error --message {}", "x".repeat(200))),
        agent(&machine, "abcdef", "idle"),
    ];
    let piped = machine.ok("ray-wrap status");
    assert!(piped.contains("\nerror  漢字    ") && piped.contains("\nidle   abcdef  "), "{piped}");
    for (variable, coloured) in [("NO_COLOR=", true), ("NO_COLOR=1", false)] {
        let mut terminal = machine.terminal(&format!("{variable} ray-wrap status"));
        terminal.wait();
        assert_eq!(terminal.text().contains("\x1b["), coloured);
        assert_eq!(terminal.screen().trim_end().lines().count(), 3);
        assert!(terminal.text().contains("x…"));
    }
}

#[test]
fn a_killed_wrapper_drops_out_and_its_files_are_swept() {
    let machine = Machine::new();
    machine.ok("ray-wrap -- sh -c 'ray-wrap wait --for working; kill -9 $PPID'; :");
    assert_eq!(machine.status(), [] as [serde_json::Value; 0]);
    assert_eq!(machine.ok("find ~/run ! -type d"), "");
}

#[test]
fn json_watch_prints_a_line_for_each_change() {
    let machine = Machine::new();
    let mut watch = machine.terminal("exec ray-wrap status --json --watch");
    watch.expect("[]\r\n");
    let mut terminal = agent(&machine, "a", "question");
    watch.expect(r#""state":"question""#);
    terminal.send("exit\n");
    terminal.wait();
    watch.expect("[]\r\n");
}

#[test]
fn the_live_screen_follows_changes_and_q_gives_the_terminal_back() {
    let machine = Machine::new();
    let mut watch = machine.terminal("modes >before; ray-wrap status --watch; modes >after");
    watch.expect("No agents");
    let _agent = agent(&machine, "api", "question");
    watch.until("it showed", |watch| watch.screen().contains("> question  api"));
    watch.send("\r");
    watch.expect("[focus] command");
    watch.send("q");
    watch.wait();
    assert_eq!((watch.screen().trim(), machine.read("after")), ("", machine.read("before")));
}

#[test]
fn wait_prints_the_state_once_it_is_reached() {
    let machine = Machine::new();
    let (mut terminal, _other) =
        (agent(&machine, "a", "working"), agent(&machine, "b", "question"));
    assert_eq!(machine.sh("ray-wrap wait a --for done,question --timeout 0.05").code, Some(124));
    let mut wait = waiting(&machine, "a --for done,question");
    terminal.run("ray-wrap signal question");
    assert_eq!((wait.wait().exit_status(), wait.text().as_str()), (Some(0), "question\r\n"));
}

#[test]
fn wait_tells_how_an_agent_ends() {
    let machine = Machine::new();
    for (ending, code, text) in
        [("exit 0", 0, "done"), ("exit 3", 1, "ended as error"), ("", 1, "the agent")]
    {
        let mut terminal = agent(&machine, "a", "working");
        let mut wait = waiting(&machine, "a --for done");
        match ending {
            "" => terminal.signal(Signal::KILL),
            _ => terminal.send(format!("{ending}\n")),
        }
        terminal.wait();
        assert_eq!(wait.wait().exit_status(), Some(code));
        assert!(wait.text().contains(text), "{}", wait.text());
    }
}

#[test]
fn an_ambiguous_name_lists_the_matches_and_an_unknown_one_fails() {
    let machine = Machine::new();
    let agents = [agent(&machine, "a", "working"), agent(&machine, "a", "idle")];
    for command in ["wait a --for idle", "explain a"] {
        let output = machine.sh(&format!("ray-wrap {command}"));
        assert_eq!(output.code, Some(2));
        assert!(
            agents
                .iter()
                .all(|agent| output.stderr.contains(&agent.pid.as_raw_nonzero().to_string()))
        );
    }
    assert_eq!(machine.sh("ray-wrap wait b --for idle").code, Some(1));
    let next = machine.sh("ray-wrap next");
    assert!(next.code == Some(1) && next.stderr.contains("nothing is waiting"));
}

#[test]
fn a_watcher_notices_a_killed_wrapper_that_had_no_terminal() {
    let machine = Machine::new();
    let mut command = machine.command("ray-wrap");
    command.args(["--", "cat"]).stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
    let mut wrapper = command.spawn().unwrap();
    let mut watch = machine.terminal("exec ray-wrap status --json --watch");
    watch.expect("working");
    wrapper.kill().unwrap();
    wrapper.wait().unwrap();
    watch.expect("[]\r\n");
}
