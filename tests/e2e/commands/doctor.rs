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
    machine.program("gemini", r#"[ "$*" = --version ] || touch ran"#);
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
fn a_major_version_beyond_the_tested_one_is_named() {
    let machine = Machine::new();
    machine.write("~/.config/ray-wrap/harnesses/zebra.toml", "tested = '2.5.0'");
    for (version, is_named) in [("1.9.0", false), ("2.99.1", false), ("10.0.1", true)] {
        machine.program("zebra", &format!("echo zebra v{version}"));
        let said = machine.ok("ray-wrap doctor");
        let note = format!("zebra: version {version} is a major version beyond 2.5.0");
        assert_eq!(said.contains(&note), is_named, "{said}");
    }
    machine.program("zebra", "exit 2");
    assert!(machine.ok("ray-wrap doctor").contains("zebra: it did not tell its version"));
}

#[test]
fn opencode_2_needs_no_hooks_and_a_plugin_that_it_cannot_load_is_a_problem() {
    let machine = Machine::new();
    machine.program("opencode", "echo opencode v2.2.5");
    let needs_none = "opencode: version 2.2.5 needs no hooks";
    assert!(machine.ok("ray-wrap doctor").contains(needs_none));
    let old = include_str!("../../../fixtures/format-2/opencode.js");
    machine.write("~/.config/opencode/plugins/ray-wrap.js", old);
    let output = machine.sh("ray-wrap doctor");
    assert!(output.code == Some(1) && output.stdout.contains("fail to load"), "{output:?}");
    assert!(machine.ok("ray-wrap setup opencode; ray-wrap doctor").contains(needs_none));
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

#[test]
fn the_end_of_the_log_is_shown_once_and_harmless() {
    let machine = Machine::new();
    assert!(machine.ok("ray-wrap doctor").contains("log: no failure was logged"));
    let now = std::time::UNIX_EPOCH.elapsed().unwrap().as_secs();
    let recent = format!("{} cannot notify: \x1b]0;x\x07no daemon\n", now - 130);
    machine.write("~/.local/state/ray-wrap/failures.log", format!("1 old\n{recent}{recent}\0"));
    let report = machine.ok("ray-wrap doctor");
    assert_eq!(report.matches("log: 2m ago: cannot notify: no daemon\n").count(), 1, "{report}");
    assert!(!report.contains("ago: old"));
}

#[test]
fn failures_reach_the_log_without_their_text_and_the_log_stays_bounded() {
    let machine = Machine::new();
    let log = "~/.local/state/ray-wrap/failures.log";
    machine.write(log, "1 old\n".repeat(6000));
    machine.ok("echo '{secret' | ray-wrap hook claude; echo {} | ray-wrap hook nobody");
    let report = machine.ok("ray-wrap doctor");
    assert!(report.contains("cannot take a hook of `claude`: its payload is no JSON"), "{report}");
    assert!(report.contains("cannot take a hook of `nobody`") && !report.contains("secret"));
    assert_eq!(machine.read(log).lines().count(), 1);
}

#[test]
fn a_command_that_has_not_done_its_job_says_so() {
    let machine = Machine::new();
    let _api = super::status::agent(&machine, "api", "working");
    machine.config("colour = 1");
    assert_eq!(machine.sh("ray-wrap config --apply").code, Some(2));
    machine.config("");
    assert_eq!(machine.sh("ray-wrap config --apply").code, Some(0));
}

#[test]
fn a_notifier_that_is_not_installed_is_a_problem() {
    let machine = Machine::new();
    machine.config("[notifications]\nenabled = true\nprotocol = 'none'\ncommand = ['no-such']");
    let output = machine.sh("ray-wrap doctor");
    assert!(output.code == Some(1) && output.stdout.contains("names no-such"), "{output:?}");
    machine.program("no-such", "true");
    machine.ok("ray-wrap doctor");
}
