//! Codex. It sends status reports unasked. New hooks need the user's review, so there are none
//! for one run.

use super::hooks::{HookContent, command_group};
use super::{Arguments, Harness, HookFile, JsonHooks, Payload};
use crate::state::{DialogKind, Glyph, KeyHabits, Signal, State};

pub const HARNESS: Harness = Harness {
    name: "codex",
    commands: &["codex"],
    packages: &["@openai/codex"],
    app: Some("codex"),
    own_title: "Codex",
    arguments: Arguments {
        batch: &["exec", "e", "review"],
        utilities: &[
            "login",
            "logout",
            "mcp",
            "mcp-server",
            "plugin",
            "remote-control",
            "completion",
            "update",
            "doctor",
            "sandbox",
            "debug",
            "apply",
            "queue",
            "archive",
            "unarchive",
            "delete",
            "exec-server",
            "features",
            "help",
        ],
        daemon: Some("app-server"),
        without_daemon: &["--no-daemon", "-c", "--config"],
        with_value: &[
            "-c",
            "--config",
            "-m",
            "--model",
            "-p",
            "--profile",
            "-s",
            "--sandbox",
            "-C",
            "--cd",
            "-a",
            "--ask-for-approval",
            "--enable",
            "--disable",
            "--add-dir",
        ],
        session_name: &[],
    },
    read_title,
    means_progress: false,
    read_hook,
    transcript: None,
    keys: KeyHabits { answer_dialogs: true, digit_needs_mark: false, escapes_to_interrupt: 0 },
    startup_dialogs: &[],
    marks: &[],
    hook_file: HookFile {
        moved_by: ("CODEX_HOME", "hooks.json"),
        below_home: ".codex/hooks.json",
        content: HookContent::Json(JsonHooks {
            events: &[
                "SessionStart",
                "SessionEnd",
                "UserPromptSubmit",
                "PermissionRequest",
                "PostToolUse",
                "Stop",
                "Interrupt",
            ],
            entry: command_group,
            versioned: false,
        }),
        afterwards: "Codex will ask you to review them at its next start.",
    },
    one_run: None,
    instruct: None,
    unset: &[],
};

/// `⠋ topic | project`, or `[ ! ] Action Required | topic | project`. The topic may be missing.
fn read_title(title: &str) -> (Option<Glyph>, &str) {
    let asks = ["[ ! ]", "[ . ]"].into_iter().any(|blink| title.starts_with(blink));
    let (glyph, rest) = match title.split_once(" | ") {
        Some((_, rest)) if asks => (Glyph::Is(State::Question), rest),
        None if asks => (Glyph::Is(State::Question), ""),
        _ if super::starts_with_braille(title) => (Glyph::Is(State::Working), title),
        _ => (Glyph::Resting, title),
    };
    let topic = rest.rsplit_once(" | ").map_or("", |(topic, _project)| topic);
    // The spinner also turns while it starts up, when there is no topic yet.
    let starting = topic.is_empty() && glyph == Glyph::Is(State::Working);
    ((!starting).then_some(glyph), topic)
}

fn read_hook(event: &str, payload: &Payload) -> Option<Signal> {
    Some(match event {
        "SessionStart" => Signal::SessionStarted,
        "SessionEnd" => Signal::SessionEnded,
        "UserPromptSubmit" => payload.prompt()?,
        "PermissionRequest" => {
            Signal::Dialog { kind: DialogKind::Plain, message: payload.tool_request() }
        }
        "PostToolUse" => Signal::Advanced,
        "Stop" => Signal::Finished { question: payload.question("/last_assistant_message") },
        "Interrupt" => Signal::Interrupted,
        _ => return None,
    })
}
