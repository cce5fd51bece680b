//! What users have stored with earlier releases: `fixtures/format-1` and `fixtures/format-2`.

use serde_json::Value;

use crate::harnesses::fake::{Fake, quoted};
use crate::support::Machine;

const RELEASES: [&str; 2] = ["format-1", "format-2"];

fn stored(machine: &Machine, release: &str, name: &str) -> String {
    let path = format!("{}/fixtures/{release}/{name}", env!("CARGO_MANIFEST_DIR"));
    std::fs::read_to_string(path).unwrap().replace("/home/user", machine.home.to_str().unwrap())
}

#[test]
fn a_config_keeps_every_value() {
    for release in RELEASES {
        let machine = Machine::new();
        let config = stored(&machine, release, "config.toml");
        machine.config(&config);
        machine.ok("ray-wrap config --check");
        let printed = machine.ok("ray-wrap config");
        let values = config
            .lines()
            .filter(|line| !line.starts_with('#'))
            .map(|line| line.split("  # ").next().unwrap());
        values.for_each(|value| assert!(printed.contains(value), "{value}"));
    }
}

#[test]
fn a_recording_gives_the_same_titles() {
    for release in RELEASES {
        let machine = Machine::new();
        machine.write("a.cast", stored(&machine, release, "recording.cast"));
        let titles = |lines: String| {
            let title = |line| serde_json::from_str::<Value>(line).unwrap()["title"].clone();
            lines.lines().map(title).collect::<Vec<_>>()
        };
        assert_eq!(
            titles(machine.ok("ray-wrap replay a.cast --json")),
            titles(stored(&machine, release, "replay.jsonl"))
        );
    }
}

#[test]
fn a_definition_keeps_its_rules() {
    let machine = Machine::new();
    let definition = stored(&machine, "format-2", "definition-claude.toml")
        .replace("\"claude\", \"claude-code\"", "\"zebra\"");
    machine.write("~/.config/ray-wrap/harnesses/zebra.toml", definition);
    machine.ok("ray-wrap config --check");
    let mut zebra = Fake::start(&machine, "zebra");
    zebra.title("◐ Claude Code");
    zebra.shows("working");
    zebra.hook("PermissionRequest", serde_json::json!({ "tool_name": "Edit" }));
    zebra.shows("question: Edit");
}

#[test]
fn installed_hooks_are_heard_renewed_and_removed() {
    for (name, file, event) in [
        ("claude", "~/.claude/settings.json", "UserPromptSubmit"),
        ("codex", "~/.codex/hooks.json", "UserPromptSubmit"),
        ("gemini", "~/.gemini/settings.json", "BeforeAgent"),
        ("copilot", "~/.copilot/settings.json", "userPromptSubmitted"),
        ("cursor", "~/.cursor/hooks.json", "beforeSubmitPrompt"),
        ("opencode", "~/.config/opencode/plugins/ray-wrap.js", ""),
    ] {
        for release in RELEASES {
            let machine = Machine::new();
            let hooks =
                stored(&machine, release, &format!("{name}.{}", file.rsplit('.').next().unwrap()));
            machine.write(file, &hooks);
            if let Ok(json) = serde_json::from_str::<Value>(&hooks) {
                let hook = &json["hooks"][event][0];
                let command = [&hook["hooks"][0]["command"], &hook["command"], &hook["bash"]]
                    .into_iter()
                    .find_map(Value::as_str);
                Fake::install(&machine, "agent");
                let mut agent = Fake::start_with(
                    &machine,
                    name,
                    &format!("--no-hooks --harness {name} -- agent"),
                );
                agent.run(&format!("echo {{}} | sh -c {}", quoted(command.unwrap())));
                agent.shows("working");
            }
            machine.ok(&format!("ray-wrap setup {name}"));
            let renewed = machine.read(file);
            let lines = |hooks: &str| {
                hooks
                    .lines()
                    .filter(|line| line.contains("ray-wrap"))
                    .map(|line| line.trim().to_owned())
                    .collect::<std::collections::BTreeSet<_>>()
            };
            machine.ok(&format!("rm {file}; ray-wrap setup {name}"));
            assert_eq!(lines(&renewed), lines(&machine.read(file)), "{name} was not renewed");
            for hooks in [hooks, renewed] {
                machine.write(file, hooks);
                machine.ok(&format!("ray-wrap setup {name} --remove"));
                assert!(
                    !machine.path(file).exists() || !machine.read(file).contains("ray-wrap"),
                    "{name}"
                );
            }
        }
    }
}

/// This process stands in for its wrapper.
#[test]
fn an_agent_that_runs_through_an_upgrade_keeps_its_files_and_its_hooks() {
    let (machine, pid) = (Machine::new(), std::process::id());
    let stem = format!("~/run/ray-wrap/{pid}");
    machine.write(&format!("{stem}.hooks/hooks.json"), "{}");
    machine
        .write(&format!("{stem}.json"), format!(r#"{{"pid":{pid},"summary":{{"state":"done"}}}}"#));
    let heard = machine.ok(&format!(
        "mkfifo {stem}.fifo; exec 3<>{stem}.fifo; ray-wrap -- ray-wrap status >/dev/null
        RAY_WRAP_CHANNEL={stem}.fifo ray-wrap phase fixing; head -n 2 <&3"
    ));
    assert!(heard.contains(r#"{"command":"phase","word":"fixing","name":null}"#), "{heard}");
    assert!(machine.status().is_empty());
    assert_eq!(machine.read(&format!("{stem}.hooks/hooks.json")), "{}");
}

#[test]
fn a_conversation_can_still_be_resumed() {
    let machine = Machine::new();
    let entry = stored(&machine, "resume-1", "3f2a9c1e.json");
    machine.write("~/.local/state/ray-wrap/resume/3f2a9c1e.json", entry);
    let listed: Value = serde_json::from_str(&machine.ok("ray-wrap resume --json")).unwrap();
    assert_eq!(listed[0]["topic"], "Fix the login test");
    assert_eq!(listed[0]["dropped_flags"][0], "--debug");
    machine.program("claude", r#"echo "<$PWD $*>"; read -r _"#);
    let mut terminal = machine.terminal("exec ray-wrap resume api");
    let arguments = "--resume 0b9f6a52-3c1d-4e7a-9a55-2f6d1c8e4b70 --model opus";
    terminal.expect(format!("<{}/proj {arguments}>", machine.home.display()));
    terminal.expect_title("api");
}

#[test]
fn an_entry_of_version_1_with_a_bypass_is_asked_about() {
    let machine = Machine::new();
    let bypass = r#""opus", "--dangerously-skip-permissions""#;
    let entry = stored(&machine, "resume-1", "3f2a9c1e.json").replace(r#""opus""#, bypass);
    machine.write("~/.local/state/ray-wrap/resume/3f2a9c1e.json", entry);
    let output = machine.sh("ray-wrap resume api");
    assert_eq!(output.code, Some(1));
    assert!(output.stderr.contains("2f6d1c8e4b70 --model opus\n"), "{output:?}");
}

#[test]
fn an_entry_of_version_2_keeps_its_launcher_its_account_and_its_state() {
    let machine = Machine::new();
    let entry = stored(&machine, "resume-2", "5c81d07b.json");
    machine.write("~/.local/state/ray-wrap/resume/5c81d07b.json", entry);
    machine.program("claude", r#"echo "<$CLAUDE_CONFIG_DIR $*>"; read -r _"#);
    let mut terminal = machine.terminal("ANTHROPIC_API_KEY=dummy exec ray-wrap resume api");
    let arguments = "--resume 0b9f6a52-3c1d-4e7a-9a55-2f6d1c8e4b70 --dangerously-skip-permissions";
    terminal.expect(format!("<{}/.claude-work {arguments}>", machine.home.display()));
    terminal.expect_title("✓ api");
}
