//! Conversations that go on in their harness's own background.

use rustix::process::Signal;
use serde_json::{Value, json};

use super::{await_saved, cut_off, entries, listed};
use crate::harnesses::fake::Fake;
use crate::support::{Machine, eventually};

/// The test's own process stands in for the job's.
fn write_job(machine: &Machine, status: &str) {
    let job = json!({
        "pid": std::process::id(), "sessionId": "moved", "jobId": "j1", "cwd": machine.path(""),
        "status": status, "unwatched": true,
    });
    machine.write("~/.claude/sessions/draft", job.to_string());
    machine.ok("mv ~/.claude/sessions/draft ~/.claude/sessions/1.json");
}

#[track_caller]
fn only_row(machine: &Machine) -> Value {
    let rows = machine.status();
    assert!(rows.len() == 1 && rows[0]["background"] == true, "{rows:?}");
    rows[0].clone()
}

#[test]
fn a_turn_that_is_moved_behind_the_list_of_jobs_is_not_done_before_it_is() {
    let machine = Machine::new();
    let mut claude = Fake::start(&machine, "claude");
    claude.report("working");
    claude.run(r#"mkdir -p ~/.claude/sessions; echo '{"sessionId":"first","status":"busy","parkedJobId":"j1"}' >~/.claude/sessions/$$.json"#);
    eventually("the move was noticed", || machine.ok("ray-wrap explain").contains("background"));
    claude.report("done");
    claude.shows("working");
    write_job(&machine, "busy");
    await_saved(&machine, "moved");
    assert_eq!(machine.status().len(), 1);
    write_job(&machine, "idle");
    claude.shows("done");
}

#[test]
fn a_job_has_a_row_and_is_attached_to_with_its_flags_kept() {
    let machine = Machine::new();
    Fake::install(&machine, "claude");
    let mut claude = Fake::start_with(&machine, "claude", "-- claude --model opus");
    claude.hook("UserPromptSubmit", json!({ "session_id": "first" }));
    await_saved(&machine, r#""left": "working""#);
    let record = json!({ "sessionId": "moved", "movedFromSessionId": "first", "tempo": "active" });
    machine.write("~/.claude/jobs/j1/state.json", record.to_string());
    claude.enter("/bg");
    claude.exit();
    assert_eq!(machine.ok("ray-wrap wait proj --for idle,done").trim(), "idle");
    // A job is at rest for a moment before it takes the turn up.
    write_job(&machine, "idle");
    machine.write("~/.claude/jobs/j1/state.json", record.to_string());
    assert_eq!(only_row(&machine)["state"], "working");
    machine.write("~/.claude/jobs/j1/state.json", r#"{"sessionId":"moved","tempo":"idle"}"#);
    for (status, state) in [("busy", "working"), ("waiting", "question"), ("idle", "done")] {
        write_job(&machine, status);
        assert_eq!(only_row(&machine)["state"], state);
        assert!(machine.ok("ray-wrap status").contains(&format!("{state} (background)")));
    }
    assert_eq!(listed(&machine)[0]["command"], json!(["claude", "attach", "moved"]));

    machine.program("claude", r#"echo "<$*>"; ray-wrap signal working; read -r _"#);
    let mut attached = machine.terminal("exec ray-wrap resume proj");
    attached.expect("<attach moved>");
    await_saved(&machine, r#""cut_off": null"#);
    attached.signal(Signal::HUP);
    attached.wait();
    machine.ok("rm -r ~/.claude/sessions/1.json ~/.claude/jobs");
    assert_eq!(
        listed(&machine)[0]["command"],
        json!(["claude", "--resume", "moved", "--model", "opus"])
    );
}

#[test]
fn a_job_that_never_ran_under_a_wrapper_is_listed_while_it_runs() {
    let machine = Machine::new();
    write_job(&machine, "busy");
    assert_eq!(only_row(&machine)["session_id"], "moved");
    assert!(listed(&machine).len() == 1 && entries(&machine).is_empty());
    machine.ok("touch -t 200001010000 ~/.claude/sessions/1.json");
    assert!(machine.status().is_empty(), "a pid from before the last restart is another's");
    machine.ok("sed -i.old 's/\"pid\":[0-9]*/\"pid\":99999999/' ~/.claude/sessions/1.json");
    assert!(machine.status().is_empty() && listed(&machine).is_empty());
}

#[test]
fn a_turn_that_a_daemon_finishes_is_done_and_one_whose_daemon_has_gone_was_cut_off() {
    let machine = Machine::new();
    let rollout = "~/.codex/sessions/2026/01/01/rollout-2026-01-01T00-00-00-one.jsonl";
    machine.write(rollout, "{\"type\":\"task_started\"}\n");
    let mut codex = Fake::start(&machine, "codex");
    codex.hook("UserPromptSubmit", json!({ "session_id": "one" }));
    await_saved(&machine, r#""session": "one""#);
    await_saved(&machine, r#""left": "working""#);
    codex.terminal.signal(Signal::HUP);
    codex.terminal.wait();
    assert!(machine.status().iter().all(|row| row["background"] == false));
    assert_eq!(listed(&machine)[0]["left"], "working");

    let _held = std::fs::File::open(machine.path(rollout)).unwrap();
    let daemon = json!({ "pid": std::process::id() }).to_string();
    machine.write("~/.codex/app-server-daemon/daemon.pid", daemon);
    assert_eq!(only_row(&machine)["state"], "working");
    machine.write(rollout, "{\"type\":\"task_started\"}\n{\"type\":\"task_complete\"}\n");
    assert_eq!(only_row(&machine)["needs_user"], true);
    machine.terminal("exec ray-wrap resume one").expect("done #");
}

#[test]
fn an_empty_status_counts_what_can_be_resumed() {
    let machine = Machine::new();
    cut_off(&machine, "api");
    assert!(machine.ok("ray-wrap status").contains("bring back 1 conversation."));
}
