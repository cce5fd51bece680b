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

const REFUSAL: &str = r#"echo "error: unknown option '$1'""#;

#[test]
fn nor_is_one_that_has_had_a_key_or_a_signal() {
    for (wait, is_key) in [
        ("read -r _", true),
        ("trap 'stop=1' TERM; echo trapped; until [ $stop ]; do sleep 0.01; done", false),
    ] {
        let machine = Machine::new();
        machine.program("copilot", &format!("echo >>runs; {REFUSAL}; {wait}; exit 1"));
        let mut terminal = machine.terminal("exec ray-wrap -- copilot");
        terminal.expect(if is_key { "unknown" } else { "trapped" });
        if is_key {
            terminal.send("\r")
        } else {
            terminal.signal(rustix::process::Signal::TERM)
        }
        assert_eq!(terminal.wait().exit_status(), Some(1));
        assert_eq!(machine.read("runs"), "\n");
        assert!(terminal.text().contains("--no-hooks"));
    }
}

#[test]
fn a_run_that_could_not_be_started_twice_gets_no_hooks() {
    let machine = Machine::new();
    machine.write("prompt", "hello\n");
    machine.program("copilot", r#"echo "[$*]""#);
    for call in [
        "echo hello | ray-wrap -- copilot",
        "ray-wrap -- copilot <prompt",
        "echo hello | ray-wrap -- copilot 3<&0 </dev/tty",
    ] {
        assert_eq!(machine.printed(call), "[]", "{call}");
    }
    machine.program("claude", "true");
    let report = machine.ok("echo | ray-wrap doctor 4<&0");
    assert!(
        report.contains("claude: this shell passes a pipe or a socket on as descriptor 4"),
        "{report}"
    );
}

#[test]
fn a_leaked_file_costs_no_hooks_and_a_second_start_finds_all_as_the_first_did() {
    let machine = Machine::new();
    machine.write("leaked", "one\ntwo\n");
    machine.write("sub/nothing", "");
    machine.program(
        "opencode",
        r#"read -r line <&3; echo "${PWD##*/} $line" >>~/starts
        [ "$OPENCODE_CONFIG_CONTENT" ] || exit 0
        cd sub; printf '\033[m'; until ray-wrap status --json | grep -q /sub; do printf '\033[m'; sleep 0.1; done
        echo OPENCODE_CONFIG_CONTENT; exit 1"#,
    );
    machine.terminal("exec ray-wrap -- opencode 3<leaked").wait();
    assert_eq!(machine.read("~/starts"), "proj one\nproj one\n");
}

#[test]
fn a_refusal_is_remembered_only_if_the_second_start_gets_further() {
    let machine = Machine::new();
    machine.program("opencode", "echo >>runs; echo 'Invalid OPENCODE_CONFIG_CONTENT'; exit 1");
    assert_eq!(machine.terminal("exec ray-wrap -- opencode").wait().exit_status(), Some(1));
    assert_eq!(machine.read("runs"), "\n\n");
    machine.program(
        "opencode",
        r#"[ "$OPENCODE_CONFIG_CONTENT" ] && echo OPENCODE_CONFIG_CONTENT && exit 1; exec cat"#,
    );
    let mut second = machine.terminal("exec ray-wrap -- opencode");
    second.expect("without them");
    second.until("it was remembered", |_| {
        machine.path("~/run/private-ray-wrap/refused-by-opencode").exists()
    });
    assert!(machine.ok("ray-wrap doctor").contains("since it has refused them"));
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
