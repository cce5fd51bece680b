//! What each kind of evidence does to the title, live.

use serde_json::json;

use super::fake::Fake;
use crate::support::{Machine, eventually};

#[test]
fn a_reply_that_asks_is_a_question_until_the_next_key() {
    let machine = Machine::new();
    machine.program(
        "claude",
        r#"printf '\033]7501;state=working\033\\'
        echo '{"last_assistant_message":"Done.\u000a**Ship it?**"}' | ray-wrap hook claude Stop
        printf '\033]7501;state=done\033\\'; cat"#,
    );
    let call = "exec ray-wrap --format '{state}{?: {message}}' -- claude";
    let mut terminal = machine.terminal(call);
    terminal.expect_title("question: **Ship it?**");
    terminal.send("y");
    terminal.expect_title("idle");

    machine.config("[title]\nquestion-mark = false");
    terminal = machine.terminal(call);
    terminal.expect_title("done");
    assert!(terminal.titles().iter().all(|title| !title.starts_with("question")));
}

#[test]
fn reports_outrank_hooks_which_add_the_message() {
    let machine = Machine::new();
    let mut codex = Fake::start(&machine, "codex");
    codex.report("working");
    codex.hook("Stop", json!({}));
    codex.shows("working");
    codex.hook("PermissionRequest", json!({ "tool_input": { "command": "make" } }));
    codex.report("blocked");
    codex.shows("question: make");
}

#[test]
fn gemini_is_read_from_its_title_with_no_hooks() {
    let machine = Machine::new();
    let mut gemini = Fake::start(&machine, "gemini");
    for (title, state) in [
        ("◇  Ready (proj)", "idle"),
        ("✦  Working… (proj)", "working"),
        ("✋  Action Required (proj)", "question"),
        ("✦  Working… (proj)", "working"),
        ("◇  Ready (proj)", "done"),
    ] {
        gemini.title(title);
        gemini.shows(state);
    }
}

#[test]
fn rules_teach_it_another_program() {
    let machine = Machine::new();
    machine.config("[harness.aider]\nworking = ['⏳']\nquestion = ['?']");
    let mut aider = Fake::start(&machine, "aider");
    for (title, state) in [("? Apply", "question"), ("⏳ Editing", "working"), ("aider", "done")] {
        aider.title(title);
        aider.shows(state);
    }
}

#[test]
fn cursors_documented_payloads_tell_how_a_turn_ended() {
    let machine = Machine::new();
    Fake::install(&machine, "cursor-agent");
    let mut cursor = Fake::start_with(&machine, "cursor", "-- cursor-agent");
    for (status, state) in
        [("completed", "done"), ("aborted", "idle"), ("error", "error: The turn failed")]
    {
        cursor.hook("beforeSubmitPrompt", json!({ "conversation_id": "c", "prompt": "Tidy" }));
        cursor.hook("afterAgentResponse", json!({ "conversation_id": "c", "text": "Tidied." }));
        cursor.shows("working");
        cursor.hook("stop", json!({ "conversation_id": "c", "status": status, "loop_count": 0 }));
        cursor.shows(state);
    }
}

#[test]
fn explain_names_the_evidence_that_decided() {
    let machine = Machine::new();
    let mut claude = Fake::start(&machine, "claude");
    claude.hook("UserPromptSubmit", json!({}));
    claude.hook("StopFailure", json!({ "error": "rate_limit" }));
    claude.shows("error: rate_limit");
    eventually("it is listed", || machine.status()[0]["state"] == "error");
    let text = machine.ok("ray-wrap explain");
    assert!(text.starts_with("proj: error for "), "{text}");
    assert!(text.contains("UserPromptSubmit → working\n"), "{text}");
    assert!(text.contains("StopFailure → error  (decided the state)"), "{text}");
}

#[test]
fn each_of_copilots_dialogs_takes_its_own_answer() {
    let machine = Machine::new();
    let mut copilot = Fake::start(&machine, "copilot");
    let dialog = |kind: &str| json!({ "notification_type": kind });
    copilot.enter("hello");
    copilot.hook("userPromptSubmitted", json!({}));
    for _ in 0..2 {
        copilot.hook("notification", dialog("permission_prompt"));
    }
    copilot.shows("question");
    copilot.enter("");
    copilot.hook("postToolUse", json!({}));
    copilot.shows("question");
    copilot.enter("");
    copilot.shows("working");

    copilot.hook("notification", dialog("elicitation_dialog"));
    copilot.shows("question");
    copilot.enter("the first of 2 fields");
    copilot.shows("question");
    copilot.hook("postToolUse", json!({}));
    copilot.shows("working");
}

#[test]
fn an_old_error_that_gemini_draws_again_is_none() {
    let machine = Machine::new();
    let mut gemini = Fake::start(&machine, "gemini");
    let failed = r"> one\n\n✕ [API Error: Bad]\n";
    for (screen, state) in [("", "error: API Error: Bad"), (r"\n> two\n\n✦ Hi.\n", "done")] {
        gemini.enter("go");
        gemini.title("✦  Working… (proj)");
        gemini.run(&format!(r"printf '\033[H\033[J{failed}{screen}──────────\n> \n──────────\n'"));
        gemini.title("◇  Ready (proj)");
        gemini.shows(state);
    }
}

#[test]
fn an_error_that_a_menu_hides_lasts_until_the_next_command() {
    let draw = |rows| format!("\x1b[H\x1b[J{rows}\n──────────\n> \n──────────\n");
    let steps = [
        "@key enter",
        "\x1b]0;✦  Working… (proj)\x07",
        &draw("> go\n\n✕ [API Error: Bad]"),
        "\x1b]0;◇  Ready (proj)\x07",
        &draw("clear    Clear the screen"),
        "",
        "@key enter",
        &draw(""),
    ];
    let machine = Machine::new();
    assert_eq!(machine.states("gemini", &steps[..6]), ["idle", "working", "error"]);
    assert_eq!(machine.states("gemini", &steps), ["idle", "working", "error", "idle"]);
}

#[test]
fn the_task_and_the_model_are_the_users_not_a_subagents() {
    let machine = Machine::new();
    Fake::install(&machine, "claude");
    let mut claude = Fake::start_as(&machine, "claude", "{task} {agent}", "-- claude");
    claude.hook("UserPromptSubmit", json!({ "prompt": "Tidy\nit up", "model": "big" }));
    claude.hook("UserPromptSubmit", json!({ "prompt": "Aid", "model": "small", "agent_id": "a" }));
    claude.hook("UserPromptSubmit", json!({ "prompt": "<task-notification>\n<task-id>" }));
    claude.shows("Tidy big");
}
