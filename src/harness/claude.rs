//! Claude Code. Its status reports decide; titles and hooks serve where it sends none.

use super::hooks::{HookContent, command_group};
use super::{Arguments, Harness, HookFile, Injection, JsonHooks, OneRun, Payload};
use crate::state::{DialogKind, Glyph, KeyHabits, Signal, State};
use crate::title::clean;

const PLUGIN_DIRECTORIES: &str = "CLAUDE_CODE_PLUGIN_DIRS";

pub const HARNESS: Harness = Harness {
    name: "claude",
    commands: &["claude", "claude-code"],
    packages: &["@anthropic-ai/claude-code"],
    app: Some("claude-code"),
    own_title: "Claude Code",
    arguments: Arguments {
        batch: &["-p", "--print"],
        utilities: &[
            "accept-program",
            "auth",
            "auto-mode",
            "config",
            "doctor",
            "gateway",
            "import",
            "install",
            "logs",
            "mcp",
            "plugin",
            "plugins",
            "purge",
            "respawn",
            "rm",
            "setup-token",
            "stop",
            "kill",
            "ultrareview",
            "update",
            "upgrade",
            "--bg",
            "--background",
        ],
        daemon: None,
        without_daemon: &[],
        with_value: &["--agent", "--model", "--settings", "--permission-mode", "--add-dir"],
        session_name: &["-n", "--name"],
    },
    read_title,
    means_progress: false,
    read_hook,
    transcript: None,
    keys: KeyHabits { answer_dialogs: true, digit_needs_mark: false, escapes_to_interrupt: 0 },
    startup_dialogs: &[
        ("Yes, I trust this folder", "Trust this folder?"),
        ("Do you want to use this API key?", "Use this API key?"),
        ("Choose the text style that looks best", "Choose a theme"),
        ("Select login method", "Log in"),
        ("Claude Code running in Bypass Permissions mode", "Bypass permissions?"),
        ("New MCP server found in", "Use this MCP server?"),
        ("new MCP servers found in", "Use these MCP servers?"),
        ("Allow external CLAUDE.md file imports?", "Allow external imports?"),
    ],
    marks: &[],
    hook_file: HookFile {
        moved_by: ("CLAUDE_CONFIG_DIR", "settings.json"),
        below_home: ".claude/settings.json",
        content: HookContent::Json(JsonHooks {
            events: &[
                "SessionStart",
                "SessionEnd",
                "UserPromptSubmit",
                "PermissionRequest",
                "Notification",
                "PostToolUse",
                "PostToolUseFailure",
                "Stop",
                "StopFailure",
                "Interrupt",
            ],
            entry: command_group,
            versioned: false,
        }),
        afterwards: "They apply from the next start of Claude Code.",
    },
    one_run: Some(one_run),
    instruct: Some(|event, _, text| (event == "SessionStart").then(|| text.to_owned())),
    // With this set it sends no status reports either.
    unset: &["CLAUDE_CODE_DISABLE_TERMINAL_TITLE"],
};

fn read_title(title: &str) -> (Option<Glyph>, &str) {
    let glyph = match title.chars().next() {
        Some('◐' | '◑' | '◒' | '◓') => Some(Glyph::Is(State::Working)),
        Some('✳') => Some(Glyph::Paused),
        _ => super::starts_with_braille(title).then_some(Glyph::Is(State::Working)),
    };
    (glyph, title)
}

fn read_hook(event: &str, payload: &Payload) -> Option<Signal> {
    let message = || clean(payload.any(&["/last_assistant_message", "/message", "/error"]));
    Some(match event {
        "SessionStart" => Signal::SessionStarted,
        "SessionEnd" => Signal::SessionEnded,
        "UserPromptSubmit" => payload.prompt()?,
        "PermissionRequest" => {
            Signal::Dialog { kind: DialogKind::Plain, message: payload.tool_request() }
        }
        "Notification" => match payload.text("/notification_type") {
            // The reminder of a dialog that has a hook of its own is no news, but some have none.
            "permission_prompt" | "elicitation_dialog" => {
                Signal::Dialog { kind: DialogKind::Plain, message: message() }
            }
            _ => return None,
        },
        "Elicitation" => Signal::Dialog { kind: DialogKind::Plain, message: message() },
        "PostToolUse" | "PostToolUseFailure" | "ElicitationResult" => Signal::Advanced,
        "Stop" if has_running_subagent(payload) => Signal::Advanced,
        "Stop" => Signal::Finished { question: payload.question("/last_assistant_message") },
        "StopFailure" => Signal::Failed { message: message() },
        "Interrupt" => Signal::Interrupted,
        _ => return None,
    })
}

/// Other tasks, such as a shell with a development server, may never end.
fn has_running_subagent(payload: &Payload) -> bool {
    let mut kinds = payload.items("/background_tasks").iter().map(|task| task["type"].as_str());
    kinds.any(|kind| matches!(kind, Some("subagent" | "workflow")))
}

/// A plugin adds to the user's hooks, where a second `--settings` would replace their first.
fn one_run(run: &OneRun) -> Option<Injection> {
    let inherited = (run.variable)(PLUGIN_DIRECTORIES).unwrap_or_default();
    // An outer wrapper's plugin would call the same hooks a second time.
    let is_users = |path: &&str| !path.is_empty() && !path.starts_with(run.runtime_directory);
    let paths: Vec<&str> = inherited.split(':').filter(is_users).chain([run.directory]).collect();
    let allow_phase = "--allowedTools=Bash(ray-wrap phase:*)".to_owned();
    Some(Injection {
        files: vec![
            (".claude-plugin/plugin.json", r#"{"name":"ray-wrap"}"#.to_owned()),
            ("hooks/hooks.json", HARNESS.hook_file.content.render(&run.command)),
        ],
        variables: vec![(PLUGIN_DIRECTORIES, paths.join(":"))],
        arguments: run.phases.then_some(allow_phase).into_iter().collect(),
    })
}
