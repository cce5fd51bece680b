//! `doctor`.

use crate::support::Machine;

#[test]
fn terminals_that_hide_titles_get_their_setting() {
    let machine = Machine::new();
    for (variable, setting) in [
        ("TERM_PROGRAM=vscode", "terminal.integrated.tabs.title"),
        ("KONSOLE_VERSION=240800", "%w"),
        ("TERMINAL_EMULATOR=JetBrains-JediTerm", "terminal.show.application.title"),
    ] {
        assert!(machine.ok(&format!("{variable} ray-wrap doctor")).contains(setting));
        assert!(!machine.ok("ray-wrap doctor").contains(setting));
    }
}

#[test]
fn a_harness_that_needs_hooks_is_followed_from_missing_to_stale() {
    let machine = Machine::new();
    machine.program("gemini", "touch ran");
    assert!(machine.ok("ray-wrap doctor").contains("fix: run `ray-wrap setup gemini`"));
    assert!(machine.ok("ray-wrap setup gemini; ray-wrap doctor").contains("gemini: hooks are in"));
    let file = "~/.gemini/settings.json";
    machine.write(
        file,
        machine.read(file).replace("/bin/ray-wrap", "/old/ray-wrap").replace("AfterAgent", "Gone"),
    );
    let output = machine.sh("ray-wrap doctor");
    assert!(output.stdout.contains("out of date"), "{output:?}");
    assert!(!machine.path("ran").exists());
}

#[test]
fn a_broken_config_is_a_problem() {
    let machine = Machine::new();
    machine.config("colour = 1");
    let output = machine.sh("ray-wrap doctor");
    assert!(
        output.code == Some(1) && output.stdout.contains("config.toml:1: unknown key `colour`")
    );
}
