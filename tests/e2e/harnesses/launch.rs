//! What the wrapper adds never keeps a harness from running.

use super::fake::Fake;
use crate::support::Machine;

#[test]
fn a_harness_that_refuses_the_hooks_is_started_once_more_without() {
    let machine = Machine::new();
    machine.program("copilot", r#"case $1 in --plugin-dir*) echo "error: unknown option '$1'"; echo >>refusals; exit 1; esac; echo "$@" >>runs"#);
    for _ in 0..2 {
        assert_eq!(
            machine.terminal("exec ray-wrap -- copilot -i hello").wait().exit_status(),
            Some(0)
        );
    }
    assert_eq!(
        (machine.read("runs"), machine.read("refusals")),
        ("-i hello\n".repeat(2), "\n".to_owned())
    );
}

#[test]
fn one_that_fails_for_its_own_reasons_or_after_a_prompt_is_not() {
    for script in [
        "echo no network",
        r#"echo {} | ray-wrap hook copilot userPromptSubmitted; echo "error: unknown option '$1'""#,
    ] {
        let machine = Machine::new();
        machine.program("copilot", &format!("echo >>runs; {script}; exit 1"));
        assert_eq!(machine.terminal("exec ray-wrap -- copilot").wait().exit_status(), Some(1));
        assert_eq!(machine.read("runs"), "\n");
    }
}

#[test]
fn installed_hooks_outlive_a_binary_that_moves() {
    let machine = Machine::new();
    machine.ok(
        "mkdir old; cp ~/bin/ray-wrap old; PATH=/usr/bin:/bin old/ray-wrap setup gemini; rm -r old",
    );
    let settings: serde_json::Value =
        serde_json::from_str(&machine.read("~/.gemini/settings.json")).unwrap();
    let command = settings["hooks"]["BeforeAgent"][0]["hooks"][0]["command"].as_str().unwrap();
    assert!(command.contains("/old/"), "{command}");
    let mut gemini = Fake::start(&machine, "gemini");
    gemini.run(&format!(r#"printf %s '{{"prompt":"half \ud83d"}}' | {command}"#));
    gemini.shows("working");
}
