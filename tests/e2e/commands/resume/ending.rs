//! Nothing is dropped that its user did not quit, and it comes back as it was left.

use rustix::process::Signal;
use serde_json::json;

use super::{STORE, await_saved, cut_off, entries, install, kill, listed, start, stored};
use crate::harnesses::fake::Fake;
use crate::support::{Machine, eventually};

#[test]
fn only_one_that_was_quit_leaves_the_list() {
    let machine = Machine::new();
    for (name, signal) in [("shutdown", Signal::TERM), ("closed", Signal::HUP)] {
        let mut agent = start(&machine, name, "");
        agent.signal(signal);
        agent.wait();
    }
    for (name, code) in [("crashed", "1\r"), ("quit", "0\r")] {
        let mut agent = start(&machine, name, "");
        agent.send(code);
        agent.wait();
    }
    let mut names: Vec<_> = listed(&machine).iter().map(|it| it["name"].to_string()).collect();
    names.sort();
    assert_eq!(names.join(" "), r#""closed" "crashed" "shutdown""#);
    machine.ok("ray-wrap resume --forget closed crashed");
    assert_eq!(listed(&machine).len(), 1);
    machine.ok("ray-wrap resume --forget");
    assert_eq!(machine.ok(&format!("ls {STORE}")), "");
}

#[test]
fn a_harness_that_ends_well_at_a_shutdown_is_kept() {
    let machine = Machine::new();
    let mut claude = Fake::start(&machine, "claude");
    claude.run("trap 'exit 0' TERM");
    claude.hook("UserPromptSubmit", json!({ "session_id": "graceful" }));
    await_saved(&machine, "graceful");
    claude.terminal.signal(Signal::TERM);
    assert_eq!(claude.terminal.wait().exit_status(), Some(0));
    assert_eq!(listed(&machine).len(), 1);
}

#[test]
fn an_exit_that_no_key_led_to_is_no_quit() {
    let machine = Machine::new();
    let mut claude = Fake::start(&machine, "claude");
    claude.enter("Fix the login test");
    claude.hook("UserPromptSubmit", json!({ "session_id": "unasked" }));
    await_saved(&machine, r#""left": "working""#);
    claude.exit();
    assert_eq!(listed(&machine)[0]["left"], "working");
}

#[test]
fn each_job_of_a_wrapped_shell_has_its_own_entry() {
    let machine = Machine::new();
    install(&machine);
    let mut shell = machine.terminal("exec ray-wrap -- bash --norc --noprofile");
    shell.send("mkdir one two; cd one; SESSION=id-one claude\r");
    await_saved(&machine, "id-one");
    shell.send("\x1a");
    shell.expect("Stopped");
    eventually("the shell was in front", || machine.status()[0]["harness"] == "bash");
    shell.send("cd ../two; SESSION=id-two claude --model opus\r");
    await_saved(&machine, "id-two");
    assert_eq!(stored(&machine).matches("opus").count(), 1);
    shell.send("0\r");
    eventually("the one that was quit had gone", || !stored(&machine).contains("id-two"));
    shell.signal(Signal::HUP);
    shell.wait();
    let listed = listed(&machine);
    assert_eq!((listed.len(), &listed[0]["directory"]), (1, &json!(machine.path("one"))));
}

#[test]
fn a_resume_that_fails_keeps_its_entry() {
    let machine = Machine::new();
    cut_off(&machine, "api");
    for breakage in ["echo 'exit 1' >~/bin/claude", "rm ~/bin/claude", "rm -r C*"] {
        machine.ok(breakage);
        let mut terminal = machine.terminal("exec ray-wrap resume api");
        terminal.send("n\r");
        assert_ne!(terminal.wait().exit_status(), Some(0));
        assert_eq!(listed(&machine)[0]["session_id"], "id-api", "{breakage}");
    }
}

#[test]
fn a_start_that_finds_no_conversation_leaves_no_entry() {
    let machine = Machine::new();
    Fake::install(&machine, "claude");
    let mut claude = Fake::start_with(&machine, "claude", "-- claude --continue");
    await_saved(&machine, "claude");
    claude.run("trap 'exit 1' EXIT");
    claude.exit();
    assert!(entries(&machine).is_empty());
}

#[test]
fn a_resume_is_quit_only_once_its_conversation_is_back() {
    let machine = Machine::new();
    cut_off(&machine, "api");
    for (variables, kept) in [("", 1), ("SESSION=id-api", 0)] {
        let mut terminal = machine.terminal(&format!("exec env {variables} ray-wrap resume api"));
        terminal.expect("--resume id-api");
        eventually("it had had its turn", || {
            kept == 1 || stored(&machine).contains(r#""cut_off": null"#)
        });
        eventually("it was at rest", || machine.status().iter().any(|it| it["state"] == "done"));
        terminal.send("0\r");
        terminal.wait();
        assert_eq!(entries(&machine).len(), kept);
    }
}

#[test]
fn it_comes_back_as_it_was_left_until_its_next_turn() {
    let asks = json!({ "last_assistant_message": "Shall I commit this?" });
    for (event, payload, left, shown) in [
        ("Stop", json!({}), "done", "done"),
        ("Stop", asks, "reply", "question: was asking when it was cut off"),
        ("PermissionRequest", json!({}), "dialog", "error: cut off while working"),
    ] {
        let machine = Machine::new();
        let mut claude = Fake::start(&machine, "claude");
        claude.hook("UserPromptSubmit", json!({ "session_id": "id-api" }));
        claude.hook(event, payload);
        await_saved(&machine, &format!(r#""left": "{left}""#));
        machine.ok("ray-wrap mute proj");
        await_saved(&machine, r#""is_muted": true"#);
        kill(&machine, &mut claude.terminal);
        assert!(!stored(&machine).contains("commit"));

        // The user's own command finds the entry too.
        let mut claude = Fake::start_with(&machine, "claude", "-- claude --resume id-api");
        claude.report("idle");
        claude.shows(shown);
        assert_eq!(machine.status()[0]["needs_user"], false);
        machine.ok("ray-wrap mute proj --off");
        eventually("it asked for its user", || machine.status()[0]["needs_user"] == true);
        claude.enter("Go on");
        claude.report("working");
        claude.shows("working");
    }
}

#[test]
fn the_two_weeks_count_from_the_cut() {
    let machine = Machine::new();
    let mut agent = start(&machine, "api", "");
    let age = format!("touch -t 202001010000 {STORE}/*");
    machine.ok(&age);
    kill(&machine, &mut agent);
    assert_eq!(listed(&machine).len(), 1);
    machine.ok(&age);
    assert!(listed(&machine).is_empty() && entries(&machine).is_empty());
}

#[test]
fn a_store_that_cannot_be_written_is_told_of() {
    let machine = Machine::new();
    machine.write("~/.local/state", "a file");
    for command in ["resume", "doctor"] {
        let output = machine.sh(&format!("ray-wrap {command} 2>&1"));
        assert!(output.code == Some(1) && output.stdout.contains("can be saved in"), "{output:?}");
    }
}
