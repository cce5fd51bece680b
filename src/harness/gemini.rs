//! Gemini CLI. Its title tells work and dialogs; hooks add the reply. It has no way to
//! add hooks for one run that leaves the user's login and settings in place.

use serde_json::{Value, json};

use super::hooks::{HookContent, TIMEOUT_SECONDS};
use super::{Arguments, Harness, HookFile, JsonHooks, Payload};
use crate::state::{DialogKind, Glyph, KeyHabits, Mark, Signal, State};
use crate::title::clean;

pub const HARNESS: Harness = Harness {
    name: "gemini",
    commands: &["gemini"],
    packages: &["@google/gemini-cli"],
    app: None,
    own_title: "Gemini CLI",
    arguments: Arguments {
        batch: &["-p", "--prompt"],
        utilities: &[
            "mcp",
            "extensions",
            "skills",
            "hooks",
            "gemma",
            "models",
            "-l",
            "--list-extensions",
            "--list-models",
            "--list-sessions",
            "--delete-session",
        ],
        daemon: None,
        without_daemon: &[],
        with_value: &["-m", "--model", "-i", "--prompt-interactive", "-e", "--extensions"],
        session_name: &[],
    },
    read_title,
    means_progress: false,
    read_hook,
    transcript: None,
    keys: KeyHabits { answer_dialogs: true, digit_needs_mark: false, escapes_to_interrupt: 1 },
    startup_dialogs: &[
        ("Do you trust the files in this folder?", "Trust this folder?"),
        ("How would you like to authenticate for this project?", "Log in"),
    ],
    marks: &[
        ("✕ [API Error", Mark::Failure),
        ("✕ Failed to compress", Mark::Failure),
        // It begins each reply, and the outcome of compression.
        ("✦", Mark::Success),
    ],
    hook_file: HookFile {
        moved_by: ("GEMINI_CLI_HOME", ".gemini/settings.json"),
        below_home: ".gemini/settings.json",
        content: HookContent::Json(JsonHooks {
            events: &[
                "SessionStart",
                "SessionEnd",
                "BeforeAgent",
                "BeforeModel",
                "PreCompress",
                "Notification",
                "AfterTool",
                "AfterAgent",
            ],
            entry,
            versioned: false,
        }),
        afterwards: "They apply from the next start of Gemini CLI.",
    },
    one_run: None,
    instruct: None,
    unset: &[],
};

/// Without a name, its status line shows the whole command.
fn entry(event: &str, command: String) -> Value {
    let timeout = TIMEOUT_SECONDS * 1000;
    let hook =
        json!({ "name": "ray-wrap", "type": "command", "command": command, "timeout": timeout });
    match event {
        // It also fires before every request, and each running hook crowds that line.
        "PreCompress" => json!({ "matcher": "manual", "hooks": [hook] }),
        _ => json!({ "hooks": [hook] }),
    }
}

/// `✦  Working… (directory)`; a setting puts the model's thought in place of the status words.
fn read_title(title: &str) -> (Option<Glyph>, &str) {
    let mut rest = title.chars();
    let glyph = match rest.next() {
        Some('✦' | '⏲') => Glyph::Is(State::Working),
        Some('✋') => Glyph::Is(State::Question),
        Some('◇') => Glyph::Resting,
        _ if title.starts_with(HARNESS.own_title) => return (None, ""),
        _ => return (None, title),
    };
    let text = rest.as_str().trim_start();
    let is_status = ["Working…", "Ready", "Action Required"].iter().any(|words| {
        text.strip_prefix(words).is_some_and(|rest| rest.is_empty() || rest.starts_with(" ("))
    });
    let thought = text.rsplit_once(" (").filter(|_| text.ends_with(')')).map_or(text, |cut| cut.0);
    (Some(glyph), if is_status { "" } else { thought })
}

fn read_hook(event: &str, payload: &Payload) -> Option<Signal> {
    Some(match event {
        "SessionStart" => Signal::SessionStarted,
        "SessionEnd" => Signal::SessionEnded,
        "BeforeAgent" => payload.prompt()?,
        "Notification" if payload.text("/notification_type") == "ToolPermission" => {
            let message = clean(payload.any(&["/details/command", "/message"]));
            Signal::Dialog { kind: DialogKind::Plain, message }
        }
        "PreCompress" if payload.text("/trigger") == "manual" => Signal::Chore,
        "BeforeModel" | "AfterTool" => Signal::Advanced,
        "AfterAgent" if payload.text("/prompt_response") == "[no response text]" => {
            Signal::Failed { message: "The model gave no response".to_owned() }
        }
        "AfterAgent" => Signal::Finished { question: payload.question("/prompt_response") },
        _ => return None,
    })
}
