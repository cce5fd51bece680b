//! A hook counts only for the terminal whose agent it is about.

use serde_json::json;

use super::fake::{DETACHED, Fake, hook_line, quoted};
use crate::support::{Machine, eventually, lacks};

/// Runs a line as Codex's daemon would: with the variables of the terminal that started it.
fn from_daemon(starter: &mut Fake, line: &str) {
    starter.run(&format!("{DETACHED} codex app-server {}", quoted(line)));
}

#[test]
fn an_agent_run_as_a_tool_leaves_the_state_alone() {
    if lacks("perl") {
        return;
    }
    let machine = Machine::new();
    Fake::install(&machine, "codex");
    let mut claude = Fake::start(&machine, "claude");
    claude.hook("UserPromptSubmit", json!({ "session_id": "outer" }));
    for inner in ["claude", "codex"] {
        for event in ["PermissionRequest", "Stop"] {
            let hook = hook_line(inner, event, &json!({ "session_id": "inner" }));
            claude.run(&format!("{DETACHED} {inner} --run {}", quoted(&hook)));
            claude.shows("working");
        }
    }
    let own = hook_line("claude", "Stop", &json!({ "session_id": "outer" }));
    claude.run(&format!("{DETACHED} sh -c {}", quoted(&own)));
    claude.shows("done");
}

#[test]
fn another_sessions_end_does_not_end_the_turn_but_its_dialog_counts() {
    let machine = Machine::new();
    let mut copilot = Fake::start(&machine, "copilot");
    copilot.hook("userPromptSubmitted", json!({ "sessionId": "parent" }));
    copilot.hook("userPromptSubmitted", json!({ "sessionId": "child" }));
    copilot.hook("agentStop", json!({ "sessionId": "child" }));
    copilot.shows("working");
    let kind = "permission_prompt";
    copilot.hook("notification", json!({ "sessionId": "child", "notification_type": kind }));
    copilot.shows("question");
}

#[test]
fn a_shared_daemon_credits_the_terminal_whose_turn_it_is() {
    if lacks("perl") {
        return;
    }
    let machine = Machine::new();
    let mut first = Fake::start(&machine, "codex");
    let mut second = Fake::start_with(&machine, "codex", "--name two -- codex");
    first.report("done");
    second.report("working");
    let payload = json!({ "session_id": "two", "last_assistant_message": "Go on?" });
    from_daemon(&mut first, &hook_line("codex", "UserPromptSubmit", &payload));
    let is_heard = || machine.sh("ray-wrap explain two").stdout.contains("UserPromptSubmit");
    eventually("the prompt is heard", is_heard);
    from_daemon(&mut first, "CODEX_THREAD_ID=two ray-wrap phase fixing");
    from_daemon(&mut first, &hook_line("codex", "Stop", &payload));
    second.report("done");
    second.shows("question (fixing): Go on?");
    first.shows("done");
}

#[test]
fn two_prompts_at_once_are_credited_to_neither_terminal() {
    if lacks("perl") {
        return;
    }
    let machine = Machine::new();
    Fake::install(&machine, "codex");
    let mut codex = Fake::start_as(&machine, "codex", "{state}{?: {task}}", "-- codex");
    let hook = |event: &str, session: &str| {
        let payload =
            json!({ "session_id": session, "prompt": "Tidy", "last_assistant_message": "So?" });
        hook_line("codex", event, &payload)
    };
    let (one, two) = (hook("UserPromptSubmit", "one"), hook("UserPromptSubmit", "two"));
    codex.report("working");
    from_daemon(&mut codex, &[one, two, hook("Stop", "one"), hook("Stop", "two")].join("; "));
    codex.report("done");
    codex.shows("done");
}

#[test]
fn with_no_hooks_a_daemons_tool_reaches_the_only_terminal_at_work() {
    if lacks("perl") {
        return;
    }
    let machine = Machine::new();
    let (mut first, mut second) = (Fake::start(&machine, "codex"), Fake::start(&machine, "codex"));
    let at_work = |count: usize| {
        let working = || machine.status().iter().filter(|it| it["state"] == "working").count();
        eventually("they are listed at work", || working() == count);
    };
    second.report("working");
    at_work(1);
    from_daemon(&mut first, "CODEX_THREAD_ID=two ray-wrap phase fixing");
    first.report("working");
    at_work(2);
    from_daemon(&mut first, "CODEX_THREAD_ID=two ray-wrap signal error");
    second.shows("working (fixing)");
    first.shows("working");
}

#[test]
fn a_shell_shows_one_harness_after_another() {
    let machine = Machine::new();
    Fake::install(&machine, "shell");
    let mut shell = Fake::start_with(&machine, "", "-- shell");
    for (harness, event) in [("claude", "Stop"), ("gemini", "AfterAgent")] {
        Fake::install(&machine, harness);
        let hook = hook_line(harness, event, &json!({}));
        // A script works on once its harness has ended, so the harness stays until it is seen.
        let serve = r#"echo '<ran>'; while IFS= read -r line <&8; do eval "$line"; done"#;
        shell.run(&format!("{harness} --run {}", quoted(&format!("{hook}; {serve}"))));
        shell.shows("done");
        eventually("it is listed", || machine.status()[0]["harness"] == harness);
        shell.run("exit");
    }
}

#[test]
fn an_unseen_result_stays_at_a_shell_whether_or_not_its_harness_was_noticed() {
    let front = |program: &str| {
        let identity = json!({ "program": program, "interactive": true });
        format!("@foreground {}", json!({ "identity": identity, "keyboard": "read" }))
    };
    let hook = |event: &str| {
        let hook = json!({ "command": "hook", "harness": "claude", "event": event, "payload": {} });
        format!("@message {hook}")
    };
    let (shell, claude) = (front("bash"), front("claude"));
    let (prompt, stop) = (hook("UserPromptSubmit"), hook("Stop"));
    let machine = Machine::new();
    for noticed in [&claude, &shell] {
        let steps = [&shell, "$ ", noticed, &prompt, &stop, "", &shell, "\n$ ", "", "@key enter"];
        assert_eq!(machine.states("bash", &steps[..9]), ["idle", "working", "done"]);
        assert_eq!(machine.states("bash", &steps), ["idle", "working", "done", "idle"]);
    }
}
