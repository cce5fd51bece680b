//! GitHub Copilot CLI. Hooks tell most; only the user's key tells of an approval, and only
//! progress reports or keys of an interrupt.

use std::path::PathBuf;

use serde::Deserialize;
use serde_json::{Value, json};

use super::hooks::{HookContent, TIMEOUT_SECONDS};
use super::transcript::{Bookmark, REPLY_EVENT, Transcript};
use super::{Arguments, Harness, HookFile, Injection, JsonHooks, OneRun, Payload};
use crate::state::{DialogKind, Glyph, KeyHabits, Mark, Signal};
use crate::title::clean;

/// Its dialog sends no notification.
const PLAN_TOOL: &str = "exit_plan_mode";

pub const HARNESS: Harness = Harness {
    name: "copilot",
    commands: &["copilot"],
    packages: &["@github/copilot"],
    app: None,
    own_title: "GitHub Copilot",
    arguments: Arguments {
        batch: &["-p", "--prompt"],
        utilities: &[
            "app",
            "login",
            "help",
            "init",
            "config",
            "update",
            "version",
            "workflow",
            "sessions",
            "memories",
            "plugin",
            "mcp",
            "skill",
            "instruction",
            "lsp",
            "sandbox",
            "completion",
        ],
        daemon: None,
        without_daemon: &[],
        with_value: &[
            "-i",
            "--interactive",
            "--model",
            "--agent",
            "-C",
            "--add-dir",
            "--plugin-dir",
        ],
        session_name: &["-n", "--name"],
    },
    read_title,
    means_progress: true,
    read_hook,
    transcript: Some(Transcript { bookmark, reply }),
    keys: KeyHabits { answer_dialogs: true, digit_needs_mark: true, escapes_to_interrupt: 2 },
    startup_dialogs: &[("Do you trust the files in this folder?", "Trust this folder?")],
    marks: &[
        ("✗", Mark::GivingUp),
        // The hint under the prompt, which a dialog covers.
        ("esc esc interrupt", Mark::NoDialog),
        // Either will do: it draws only the cells that change.
        ("Compaction completed", Mark::Success),
        ("checkpoint has been added", Mark::Success),
    ],
    hook_file: HookFile {
        moved_by: ("COPILOT_HOME", "settings.json"),
        below_home: ".copilot/settings.json",
        content: HookContent::Json(JsonHooks {
            events: &[
                "sessionStart",
                "sessionEnd",
                "userPromptSubmitted",
                "notification",
                "preToolUse",
                "postToolUse",
                "postToolUseFailure",
                "agentStop",
                "errorOccurred",
                "subagentStart",
                "subagentStop",
                "preCompact",
            ],
            entry,
            versioned: false,
        }),
        afterwards: "They apply from the next start of Copilot CLI.",
    },
    one_run: Some(one_run),
    instruct: Some(instruct),
    unset: &[],
};

fn entry(_event: &str, command: String) -> Value {
    json!({ "type": "command", "bash": command, "timeoutSec": TIMEOUT_SECONDS })
}

fn read_title(title: &str) -> (Option<Glyph>, &str) {
    let text = title.strip_suffix(" - GitHub Copilot").unwrap_or(title);
    (None, text.rsplit_once(" - Waiting for background ").map_or(text, |(topic, _)| topic))
}

fn read_hook(event: &str, payload: &Payload) -> Option<Signal> {
    let is_plan = payload.text("/toolName") == PLAN_TOOL;
    Some(match event {
        "preToolUse" if is_plan => Signal::Dialog {
            kind: DialogKind::Named(PLAN_TOOL.to_owned()),
            message: "Plan ready for review".to_owned(),
        },
        "postToolUse" | "postToolUseFailure" if is_plan => {
            Signal::Answered { id: PLAN_TOOL.to_owned(), refused: false }
        }
        "sessionStart" => Signal::SessionStarted,
        "sessionEnd" => Signal::SessionEnded,
        "userPromptSubmitted" => payload.prompt()?,
        // `permissionRequest` also fires for what is then allowed without a dialog.
        "notification" | "Notification" => Signal::Dialog {
            kind: match payload.text("/notification_type") {
                "permission_prompt" => DialogKind::Queued,
                "elicitation_dialog" => DialogKind::Form,
                _ => return None,
            },
            message: clean(payload.text("/message")),
        },
        "subagentStart" => Signal::SubagentStarted,
        "subagentStop" => Signal::SubagentEnded,
        "preCompact" if payload.text("/trigger") == "manual" => Signal::Chore,
        "postToolUse" | "postToolUseFailure" => Signal::Advanced,
        "agentStop" if !payload.is_of_subagent() => Signal::Finished { question: None },
        REPLY_EVENT => Signal::AskedAfterAll { question: payload.question("/text")? },
        // It calls even a final error recoverable.
        "errorOccurred" => Signal::Stumbled { message: error_message(payload) },
        _ => return None,
    })
}

fn bookmark(event: &str, json: &str) -> Option<Bookmark> {
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Stop {
        transcript_path: PathBuf,
        timestamp: u64,
        agent_id: Option<String>,
    }
    let stop: Stop = (event == "agentStop").then(|| serde_json::from_str(json))?.ok()?;
    let bookmark = Bookmark { path: stop.transcript_path, timestamp: stop.timestamp };
    stop.agent_id.is_none().then_some(bookmark)
}

/// The transcript is JSON lines. It logs each hook with its payload, and subagents' events too.
fn reply(last_lines: &str, bookmark: &Bookmark) -> Option<Payload> {
    let events = last_lines.lines().rev().flat_map(serde_json::from_str::<Value>);
    let mut own = events.filter(|event| event["agentId"].is_null());
    let stop = own.find(|event| {
        let data = &event["data"];
        data["hookType"] == "agentStop" && data["input"]["timestamp"] == bookmark.timestamp
    })?;
    let mut this_turn = own.take_while(|event| event["type"] != "user.message");
    let last_said =
        this_turn.find(|event| event["type"] == "assistant.message").unwrap_or_default();
    // Words that lead up to a tool call are no reply.
    let is_reply = last_said["data"]["toolRequests"][0].is_null();
    let text = is_reply.then_some(&last_said["data"]["content"]);
    let session = &stop["data"]["input"]["sessionId"];
    serde_json::from_value(json!({ "sessionId": session, "text": text })).ok()
}

/// The message is often the provider's JSON, with the words inside.
fn error_message(payload: &Payload) -> String {
    let message = payload.any(&["/error/message", "/error"]);
    let inner: Payload = serde_json::from_str(message).unwrap_or_default();
    let words = inner.any(&["/message", "/error/message"]);
    clean(if words.is_empty() { message } else { words })
}

/// `--allow-tool` goes by a command's first word, which would allow `ray-wrap -- ANYTHING`.
fn instruct(event: &str, payload: &Payload, instructions: &str) -> Option<String> {
    let is_phase =
        payload.text("/toolName") == "bash" && sets_phase(payload.text("/toolArgs/command"));
    let answer = match event {
        "sessionStart" => json!({ "additionalContext": instructions }),
        "preToolUse" if is_phase => json!({ "permissionDecision": "allow" }),
        _ => return None,
    };
    Some(answer.to_string())
}

fn sets_phase(command: &str) -> bool {
    let is_word = |word: &str| word.chars().all(|c| c.is_alphanumeric() || matches!(c, '-' | '_'));
    command == "ray-wrap phase" || command.strip_prefix("ray-wrap phase ").is_some_and(is_word)
}

fn one_run(run: &OneRun) -> Option<Injection> {
    Some(Injection {
        files: vec![
            ("plugin.json", r#"{"name":"ray-wrap","hooks":"hooks.json"}"#.to_owned()),
            ("hooks.json", HARNESS.hook_file.content.render(&run.command)),
        ],
        variables: Vec::new(),
        arguments: vec![format!("--plugin-dir={}", run.directory)],
    })
}
