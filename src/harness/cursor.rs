//! Cursor's CLI, from its documented hooks alone. None of them tells of a dialog.

use serde_json::{Value, json};

use super::hooks::HookContent;
use super::{Arguments, Harness, HookFile, JsonHooks, Payload};
use crate::state::{KeyHabits, Signal};

pub const HARNESS: Harness = Harness {
    name: "cursor",
    // It is also installed as `agent`, which is too common a name to claim.
    commands: &["cursor-agent"],
    packages: &[],
    app: None,
    own_title: "Cursor Agent",
    arguments: Arguments {
        batch: &["-p", "--print"],
        utilities: &["login", "logout", "status", "whoami", "update", "mcp", "models", "help"],
        daemon: None,
        without_daemon: &[],
        with_value: &["-m", "--model", "--api-key"],
        session_name: &[],
    },
    read_title: |title| (None, title),
    means_progress: false,
    read_hook,
    transcript: None,
    keys: KeyHabits { answer_dialogs: false, digit_needs_mark: false, escapes_to_interrupt: 0 },
    startup_dialogs: &[],
    marks: &[],
    hook_file: HookFile {
        moved_by: ("HOME", ".cursor/hooks.json"),
        below_home: ".cursor/hooks.json",
        content: HookContent::Json(JsonHooks {
            events: &["beforeSubmitPrompt", "afterAgentResponse", "stop"],
            entry,
            versioned: true,
        }),
        afterwards: "Cursor's hooks tell of prompts and their end, but not of dialogs.",
    },
    one_run: None,
    instruct: None,
    unset: &[],
};

fn entry(_event: &str, command: String) -> Value {
    json!({ "command": command })
}

fn read_hook(event: &str, payload: &Payload) -> Option<Signal> {
    Some(match (event, payload.text("/status")) {
        ("sessionStart", _) => Signal::SessionStarted,
        ("sessionEnd", _) => Signal::SessionEnded,
        ("beforeSubmitPrompt", _) => payload.prompt()?,
        ("afterAgentResponse", _) => Signal::Replied { question: payload.question("/text") },
        ("stop", "aborted") => Signal::Interrupted,
        ("stop", "error") => Signal::Failed { message: "The turn failed".to_owned() },
        ("stop", _) => Signal::Finished { question: None },
        _ => return None,
    })
}
