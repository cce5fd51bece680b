//! Programs that are no agents, on a real PTY.

use crate::support::{Machine, Terminal};

fn start(machine: &Machine, variables: &str, command: &str) -> Terminal {
    machine.terminal(&format!("exec env {variables} ray-wrap --format '{{state}}' -- {command}"))
}

#[test]
fn a_line_that_is_read_asks_in_any_language_where_the_system_tells() {
    if crate::support::is_like_macos() {
        return crate::support::say_skipped("macOS does not tell who reads a line");
    }
    let machine = Machine::new();
    machine
        .program("ask", "printf 'Nom du paquet : '; read -r _; printf '(Pdb) '; read -r _; cat go");
    machine.ok("mkfifo go");
    let mut ask = start(&machine, "", "ask");
    ask.expect_title("question");
    ask.send("\r");
    ask.expect_title("idle");
    ask.send("next\r");
    ask.expect_title("working");
}

#[test]
fn a_build_that_may_be_reading_asks_only_in_known_words() {
    let machine = Machine::new();
    let unsure = r#"@foreground {"identity":{},"keyboard":"unknown"}"#;
    for (line, last) in [
        ("checking for gcc option to enable C11 features... ", "working"),
        ("Refreshing token: ", "working"),
        ("Username for 'https://git.example': ", "question"),
    ] {
        assert_eq!(machine.states("make", &[unsure, line, "", ""]).last().unwrap(), last, "{line}");
    }
}

#[test]
fn a_namesake_that_reads_no_keys_is_at_work() {
    let machine = Machine::new();
    let steps = [r#"@foreground {"identity":{},"keyboard":"unread"}"#, "started\n", "", "", ""];
    assert_eq!(machine.states("copilot svc deploy", &steps), ["idle", "working"]);
    assert_eq!(machine.states("copilot", &steps), ["idle"]);
}

/// As `sudo make install` is, which macOS hides.
#[test]
#[cfg(target_os = "linux")]
fn a_job_of_another_users_is_at_work() {
    if crate::support::cannot_change_user() {
        return;
    }
    let machine = Machine::new();
    let mut shell = start(&machine, "", "sh");
    shell.expect_title("idle");
    shell.send("setpriv --reuid 65534 /bin/sleep 100\r");
    shell.expect_title("working");
    shell.send("\x03");
    shell.expect_title("idle");
}

#[test]
fn a_slow_prompt_is_no_job() {
    let machine = Machine::new();
    let mut bash = start(&machine, "PS1='$(sleep .3; :)ready> '", "bash --norc");
    for _ in 0..3 {
        bash.expect("ready> ");
        bash.send("\r");
    }
    bash.expect("ready> ");
    assert_eq!(bash.titles().iter().filter(|title| *title == "working").count(), 0);
}

#[test]
fn rules_match_booleans_and_long_texts_and_the_screen_can_mean_idle() {
    let machine = Machine::new();
    let rules = r#"
        hook.fail = { on = ["stop"], when = { "/is_error" = "true" }, means = "error" }
        hook.ask = { on = ["stop"], when = { "/text" = '\?$' }, means = "question" }
        screen.watch = { region = "bottom", match = "Watching", means = "idle" }"#;
    machine.write("~/.config/ray-wrap/harnesses/zebra.toml", rules);
    let long = format!(r#"@hook stop {{"text":"{}Shall I?"}}"#, "word ".repeat(200));
    assert_eq!(machine.states("zebra", &[&long]), ["idle", "question"]);
    assert_eq!(machine.states("zebra", &[r#"@hook stop {"is_error":true}"#]), ["idle", "error"]);
    for (word, states) in [("Watching", 1), ("Testing", 2)] {
        let draw = |n| format!("\x1b[H\x1b[J{word} {n}\n──────────\n> \n──────────");
        let steps = [&draw(0), "@key other", "@key enter", &draw(1), &draw(2), &draw(3), &draw(4)];
        assert_eq!(machine.states("zebra", &steps).len().min(2), states, "{word}");
    }
    machine.write(
        "~/.config/ray-wrap/harnesses/zebra.toml",
        "screen.a = { match = 'a', means = 'cleared' }",
    );
    assert!(machine.sh("ray-wrap config --check").stderr.contains("cannot mean `cleared`"));
}

#[test]
fn cursors_error_after_an_interrupt_is_none() {
    let steps = [
        "@hook beforeSubmitPrompt {}",
        r#"@hook stop {"status":"aborted"}"#,
        r#"@hook stop {"status":"error"}"#,
    ];
    assert_eq!(Machine::new().states("cursor-agent", &steps), ["idle", "working", "idle"]);
}
