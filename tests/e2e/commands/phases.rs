//! `phase` and `title`, with and without a wrapper.

use crate::support::{Machine, lacks};

const STOP: &str = r#"echo '{"hook_event_name":"Stop"}' | ray-wrap hook claude"#;

#[test]
fn phase_and_title_show_in_the_wrappers_title() {
    let machine = Machine::new();
    machine.ok("ln -s ray-wrap ../bin/cc-title");
    let mut terminal = machine.wrapped_shell("");
    for (line, title) in [
        ("ray-wrap phase fixing", "● proj - fixing"),
        ("cc-title 'a - b - verifying'", "● a - b - verifying"),
        ("ray-wrap title my job - done", "● my job - done"),
        ("ray-wrap phase --clear", "● my job"),
    ] {
        terminal.run(line);
        terminal.expect_title(title);
    }
}

#[test]
fn an_attention_phase_turns_done_into_a_question_until_the_next_turn() {
    let machine = Machine::new();
    let mut terminal = machine.wrapped_shell("");
    terminal.run(r"ray-wrap phase blocked; printf '\033]7501;state=done\007'");
    terminal.expect_title("❓ proj - blocked");
    terminal.run(r"printf '\033]7501;state=working\007'");
    terminal.expect_title("● proj");
}

#[test]
fn a_wrong_word_exits_2_and_lists_the_right_ones() {
    let machine = Machine::new();
    for call in ["phase napping", "phase", "title 'a - napping'", "title fixing"] {
        let output = machine.sh(&format!("ray-wrap {call}"));
        assert_eq!(output.code, Some(2), "{call}");
        assert!(
            output.stderr.contains("investigating fixing verifying blocked waiting-review done")
        );
    }
}

#[test]
fn the_vocabulary_comes_from_the_config_or_else_the_recipes_file() {
    let machine = Machine::new();
    machine.write(
        "~/.claude/tab-states.conf",
        "\u{feff}# states\r\nred\tgreen\r\n\r\n  # more\r\nblue\r\n",
    );
    assert!(machine.sh("ray-wrap phase fixing").stderr.ends_with(": red green blue\n"));
    machine.write("other.toml", "phases.words = ['up', 'down']");
    let under_wrapper = machine.sh("ray-wrap --config other.toml -- ray-wrap phase red");
    assert!(under_wrapper.stderr.ends_with(": up down\n"));
}

#[test]
fn with_no_wrapper_the_title_goes_to_the_terminal_and_stop_puts_it_back() {
    let machine = Machine::new();
    let mut terminal = machine.terminal(&format!(
        "ray-wrap title 'job - fixing' >/dev/null; ray-wrap phase done >/dev/null; {STOP} >answer"
    ));
    terminal.wait();
    assert_eq!(terminal.titles(), ["job - fixing", "job - done"]);
    let answer: serde_json::Value = serde_json::from_str(&machine.read("answer")).unwrap();
    let expected =
        serde_json::json!({ "terminalSequence": "\x1b]0;job - done\x07", "suppressOutput": true });
    assert_eq!(answer, expected);

    drop(terminal);
    machine.terminal(&format!("{STOP} >answer")).wait();
    assert_eq!(machine.read("answer"), "", "a later terminal has the title of an earlier one");
}

#[test]
fn a_caller_with_no_terminal_walks_up_to_an_ancestors() {
    if lacks("perl") {
        return;
    }
    let machine = Machine::new();
    let detached = "perl -MPOSIX -e 'setsid; exec @ARGV'";
    let mut terminal = machine
        .terminal(&format!("{detached} ray-wrap phase fixing </dev/null >/dev/null 2>&1; :"));
    terminal.wait();
    assert_eq!(terminal.titles(), ["proj - fixing"]);
}
