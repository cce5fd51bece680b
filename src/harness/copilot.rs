//! GitHub Copilot CLI. Hooks tell most; only the user's key tells of an approval, and only
//! progress reports or keys of an interrupt.

use serde_json::{Value, json};

use super::hooks::{HookContent, TIMEOUT_SECONDS};
use super::{Arguments, Harness, HookFile, Injection, JsonHooks, OneRun, Payload};
use crate::state::{Glyph, KeyHabits, Signal};
use crate::title::clean;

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
    keys: KeyHabits { answer_dialogs: true, escapes_to_interrupt: 2 },
    startup_dialogs: &[("Do you trust the files in this folder?", "Trust this folder?")],
    hook_file: HookFile {
        moved_by: ("COPILOT_HOME", "settings.json"),
        below_home: ".copilot/settings.json",
        content: HookContent::Json(JsonHooks {
            events: &[
                "sessionStart",
                "sessionEnd",
                "userPromptSubmitted",
                "notification",
                "postToolUse",
                "postToolUseFailure",
                "agentStop",
                "errorOccurred",
            ],
            entry,
            versioned: false,
        }),
        afterwards: "They apply from the next start of Copilot CLI.",
    },
    one_run: Some(one_run),
    instruct: Some(|text| json!({ "additionalContext": text }).to_string()),
    unset: &[],
};

fn entry(command: String) -> Value {
    json!({ "type": "command", "bash": command, "timeoutSec": TIMEOUT_SECONDS })
}

fn read_title(title: &str) -> (Option<Glyph>, &str) {
    (None, title.strip_suffix(" - GitHub Copilot").unwrap_or(title))
}

fn read_hook(event: &str, payload: &Payload) -> Option<Signal> {
    Some(match event {
        "sessionStart" => Signal::SessionStarted,
        "sessionEnd" => Signal::SessionEnded,
        "userPromptSubmitted" => Signal::Prompt { task: payload.task() },
        // `permissionRequest` also fires for what is then allowed without a dialog.
        "notification" | "Notification" => match payload.text("/notification_type") {
            "permission_prompt" | "elicitation_dialog" => {
                Signal::Dialog { id: None, message: clean(payload.text("/message")) }
            }
            _ => return None,
        },
        "postToolUse" | "postToolUseFailure" => Signal::Advanced,
        "agentStop" => Signal::Finished { question: None },
        // It calls even a final error recoverable.
        "errorOccurred" => Signal::Stumbled { message: error_message(payload) },
        _ => return None,
    })
}

/// The message is often the provider's JSON, with the words inside.
fn error_message(payload: &Payload) -> String {
    let message = payload.any(&["/error/message", "/error"]);
    let inner: Payload = serde_json::from_str(message).unwrap_or_default();
    let words = inner.any(&["/message", "/error/message"]);
    clean(if words.is_empty() { message } else { words })
}

fn one_run(run: &OneRun) -> Option<Injection> {
    let mut arguments = vec![format!("--plugin-dir={}", run.directory)];
    arguments.extend(run.phases.then(|| "--allow-tool=shell(ray-wrap phase:*)".to_owned()));
    Some(Injection {
        files: vec![
            ("plugin.json", r#"{"name":"ray-wrap","hooks":"hooks.json"}"#.to_owned()),
            ("hooks.json", HARNESS.hook_file.content.render(&run.command)),
        ],
        variables: Vec::new(),
        arguments,
    })
}
