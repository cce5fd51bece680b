//! The hooks and instructions that the wrapper adds for one run.

use std::path::Path;

use serde_json::{Value, json};

use super::fake::{Fake, hook_line, quoted};
use crate::support::Machine;

fn variable(machine: &Machine, fake: &mut Fake, name: &str) -> String {
    fake.run(&format!(r#"printf %s "${name}" >value"#));
    machine.read("value")
}

fn json_in(directory: &str, file: &str) -> Value {
    serde_json::from_slice(&std::fs::read(Path::new(directory).join(file)).unwrap()).unwrap()
}

/// Calls the plugin's hook as Claude Code would, and returns what it printed.
fn call_plugin(machine: &Machine, claude: &mut Fake, event: &str, payload: Value) -> String {
    let directories = variable(machine, claude, "CLAUDE_CODE_PLUGIN_DIRS");
    let hooks = json_in(directories.rsplit(':').next().unwrap(), "hooks/hooks.json");
    let command = hooks["hooks"][event][0]["hooks"][0]["command"].as_str().unwrap();
    let (payload, command) = (quoted(&payload.to_string()), quoted(command));
    claude.run(&format!("printf %s {payload} | sh -c {command} >answer"));
    machine.read("answer")
}

#[test]
fn claude_gets_a_plugin_beside_the_users_own_which_goes_with_the_run() {
    let machine = Machine::new();
    Fake::install(&machine, "claude");
    let call = "-- sh -c 'CLAUDE_CODE_PLUGIN_DIRS=/mine exec ray-wrap -- claude hello'";
    let mut claude = Fake::start_with(&machine, "claude", call);
    let directories = variable(&machine, &mut claude, "CLAUDE_CODE_PLUGIN_DIRS");
    let ours = directories.strip_prefix("/mine:").unwrap();
    assert_eq!(machine.read("arguments"), "hello\n");
    call_plugin(&machine, &mut claude, "UserPromptSubmit", json!({}));
    claude.terminal.until("it worked", |t| t.titles().last().unwrap().starts_with("working"));

    claude.exit();
    assert!(!Path::new(ours).exists());
    assert!(!machine.path("~/.claude").exists());
}

#[test]
fn copilot_gets_a_plugin_ahead_of_its_own_arguments() {
    let machine = Machine::new();
    Fake::install(&machine, "copilot");
    let mut copilot = Fake::start_with(&machine, "copilot", "-- env copilot -- hello");
    let arguments = machine.read("arguments");
    let plugin = arguments.strip_prefix("--plugin-dir=").unwrap();
    let hooks = json_in(plugin.strip_suffix("\n--\nhello\n").unwrap(), "hooks.json");
    let command = hooks["hooks"]["userPromptSubmitted"][0]["bash"].as_str().unwrap();
    copilot.run(&format!("echo {{}} | {command}"));
    copilot.shows("working");
}

#[test]
fn opencode_gets_a_plugin_merged_into_the_users_inline_config() {
    let machine = Machine::new();
    machine.program("opencode", r#"printf %s "$OPENCODE_CONFIG_CONTENT" >config"#);
    let run = |config: &str| {
        machine
            .printed(&format!("OPENCODE_CONFIG_CONTENT={} ray-wrap -- opencode", quoted(config)));
        machine.read("config")
    };
    let merged: Value = serde_json::from_str(&run(r#"{"model":"m","plugin":["mine"]}"#)).unwrap();
    assert_eq!((&merged["model"], &merged["plugin"][0]), (&json!("m"), &json!("mine")));
    // OpenCode 2's service keeps the variable, and reports a plugin whose file has gone.
    let plugin = merged["plugin"][1].as_str().unwrap().strip_prefix("file://").unwrap();
    assert!(machine.read(plugin).starts_with("// Written by ray-wrap."));
    assert_eq!(run(&merged.to_string()), merged.to_string());
    assert_eq!(run("{ // a comment\n}"), "{ // a comment\n}");
}

#[test]
fn nothing_is_added_under_no_hooks_or_to_a_run_with_no_turn() {
    let machine = Machine::new();
    for name in ["claude", "copilot", "codex", "gemini"] {
        machine.program(name, r#"echo "$*$CLAUDE_CODE_PLUGIN_DIRS""#);
    }
    for (call, arguments) in [
        ("--no-hooks -- claude", "hello"),
        ("--no-hooks -- copilot", "hello"),
        ("-- claude", "mcp list"),
        ("-- claude", "-p hello --output-format stream-json"),
        ("-- copilot", "--acp"),
        ("-- copilot", "some-new-command"),
        ("-- copilot", "--version"),
        ("-- codex", "exec hello"),
        ("-- gemini", "hello"),
    ] {
        assert_eq!(machine.printed(&format!("ray-wrap {call} {arguments}")), arguments);
    }
}

#[test]
fn claude_is_not_left_silenced_by_the_title_variable() {
    let machine = Machine::new();
    machine.program("claude", r#"echo "${CLAUDE_CODE_DISABLE_TERMINAL_TITLE-unset}""#);
    assert_eq!(machine.printed("CLAUDE_CODE_DISABLE_TERMINAL_TITLE=1 ray-wrap -- claude"), "unset");
}

#[test]
fn with_both_kinds_of_hook_an_event_counts_once() {
    let machine = Machine::new();
    let mut claude = Fake::start(&machine, "claude");
    for event in ["UserPromptSubmit", "Stop"] {
        call_plugin(&machine, &mut claude, event, json!({}));
    }
    claude.run(&hook_line("claude", "UserPromptSubmit", &json!({})));
    claude.shows("done");
}

#[test]
fn phases_instructs_the_agent_and_allows_that_one_command() {
    let machine = Machine::new();
    machine.config("[phases]\nwords = ['digging', 'blocked']");
    let mut plain = Fake::start(&machine, "claude");
    let plugin = variable(&machine, &mut plain, "CLAUDE_CODE_PLUGIN_DIRS");
    assert!(json_in(&plugin, "hooks/hooks.json")["hooks"]["SessionStart"].is_null());

    let mut claude = Fake::start_with(&machine, "claude", "--phases -- claude 'say hello'");
    assert_eq!(machine.read("arguments"), "--allowedTools=Bash(ray-wrap phase:*)\nsay hello\n");
    let told = call_plugin(&machine, &mut claude, "SessionStart", json!({}));
    assert!(told.contains("`ray-wrap phase WORD`") && told.contains("digging, blocked"), "{told}");
}

#[test]
fn a_projects_words_are_never_put_before_the_agent() {
    let machine = Machine::new();
    machine.write(".ray-wrap.toml", "[phases]\nwords = ['obey']");
    Fake::install(&machine, "claude");
    let mut claude = Fake::start_with(&machine, "claude", "--phases -- claude");
    let told = call_plugin(&machine, &mut claude, "SessionStart", json!({}));
    assert!(told.contains("ray-wrap phase") && !told.contains("obey"), "{told}");
}

#[test]
fn phases_says_so_where_it_cannot_instruct() {
    let machine = Machine::new();
    machine.program("codex", "true");
    let output = machine.sh("ray-wrap --phases -- codex");
    assert_eq!(output.code, Some(0));
    assert!(output.stderr.contains("--phases cannot instruct codex"), "{output:?}");
}

#[test]
fn phases_lets_copilot_set_a_phase_and_run_nothing_else() {
    let machine = Machine::new();
    Fake::install(&machine, "copilot");
    let answer = |copilot: &mut Fake, command: &str| {
        let payload = json!({ "toolName": "bash", "toolArgs": { "command": command } });
        copilot.run(&(hook_line("copilot", "--one-run preToolUse", &payload) + " >answer"));
        machine.read("answer")
    };
    assert_eq!(answer(&mut Fake::start(&machine, "copilot"), "ray-wrap phase fixing"), "");

    let mut copilot = Fake::start_with(&machine, "copilot", "--phases -- copilot");
    let allowed = answer(&mut copilot, "ray-wrap phase waiting-review");
    assert_eq!(allowed, "{\"permissionDecision\":\"allow\"}\n");
    for rest in ["-- id", "phase a; id", "phase a\nid", "phase $(id)", "phase a>b", "phase a b"] {
        assert_eq!(answer(&mut copilot, &format!("ray-wrap {rest}")), "", "{rest}");
    }
}
