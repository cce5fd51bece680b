//! The wrapper owns the title.

use crate::support::Machine;

const PUSH: &str = "\x1b[22;0t";
const RESTORE: &str = "\x1b]0;\x07\x1b[23;0t";

#[test]
fn the_programs_title_becomes_the_topic_in_any_spelling() {
    let machine = Machine::new();
    let mut terminal = machine.wrapped_shell("");
    terminal.expect_title("● proj");
    for (sequence, topic) in [
        (r"\033]0;one\007", "one"),
        (r"\033]2;two;and;more\033\\", "two;and;more"),
        (r"\033]002;✳ thr✓ee\007", "thr✓ee"),
    ] {
        terminal.run(&format!("printf '{sequence}'"));
        terminal.expect_title(&format!("● proj — {topic}"));
    }
    terminal.run(r"printf '\033]1;icon\007'");
    assert!(terminal.titles().iter().all(|title| title.starts_with("● proj")));
    assert!(!terminal.text().contains("icon"));
}

#[test]
fn the_exit_state_stays_for_a_user_who_was_away() {
    let machine = Machine::new();
    for (script, title) in
        [("exit 0", "✓ "), ("exit 3", "! exit 3"), ("kill -SEGV $$", "! SIGSEGV")]
    {
        let mut terminal = machine.terminal(&format!(
            "ulimit -c 0; exec ray-wrap --format '{{state_symbol}}{{message}}' -- sh -c '{script}'"
        ));
        terminal.wait();
        assert_eq!(terminal.titles().last().unwrap(), title);
        assert_eq!(
            terminal.text().matches(PUSH).count(),
            terminal.text().matches("\x1b[23;0t").count()
        );
    }
}

#[test]
fn the_users_title_comes_back_for_one_who_saw_the_end() {
    let machine = Machine::new();
    for (options, restored) in [("", true), ("--on-exit restore", true), ("--on-exit keep", false)]
    {
        let mut terminal = machine.wrapped_shell(options);
        terminal.expect_title("● proj");
        terminal.send("exit\n");
        terminal.wait();
        assert_eq!(terminal.text().contains(RESTORE), restored, "{options}");
        assert_eq!(terminal.titles().last().unwrap(), if restored { "" } else { "✓ proj" });
    }
}

#[test]
fn the_users_own_ctrl_c_is_no_error() {
    let machine = Machine::new();
    let mut terminal = machine.wrapped_shell("--on-exit keep");
    terminal.send("\x03");
    terminal.wait();
    assert_eq!(terminal.titles().last().unwrap(), "proj");
}

#[test]
fn the_title_is_written_again_after_output() {
    let machine = Machine::new();
    let mut terminal = machine.wrapped_shell("");
    terminal.expect_title("● proj");
    terminal.run("true");
    terminal.expect("\x1b]0;● proj\x07");
}

#[test]
fn reassert_seconds_writes_it_with_nothing_happening() {
    let machine = Machine::new();
    machine.config("[title]\nreassert-seconds = 0.2");
    let mut terminal = machine.terminal("exec ray-wrap -- cat");
    terminal.until("it came four times", |terminal| terminal.titles().len() >= 4);
}

#[test]
fn a_title_gets_through_a_flood_only_between_whole_sequences() {
    let machine = Machine::new();
    let mut terminal = machine.terminal(
        r#"exec ray-wrap -- sh -c '(ray-wrap signal question) & exec yes "$(printf "\033[38;5;200m✓é")"'"#,
    );
    terminal.expect("\x1b]0;❓ proj\x07");
    let text = terminal.text();
    let (before, _) = text.split_once("\x1b]0;❓").unwrap();
    let whole_endings = ["m", "✓", "é", "\r", "\n", "\x1b\\", "\x07", PUSH];
    assert!(whole_endings.iter().any(|ending| before.ends_with(ending)), "{before:?}");
    assert!(!before.contains('\u{fffd}'));
}

#[test]
fn a_spinner_causes_no_writes() {
    let machine = Machine::new();
    let mut terminal = machine.terminal(
        r#"exec ray-wrap -- sh -c 'for n in 1 2 3 4 5 6 7 8 9; do for g in ⠋ ⠙ ⠹; do
            printf "\033]0;$g Tidy\007"; sleep 0.01; done; done'"#,
    );
    terminal.wait();
    assert_eq!(terminal.titles().iter().filter(|title| *title == "● proj — Tidy").count(), 1);
}

#[test]
fn a_terminal_without_titles_gets_nothing_of_ours() {
    let machine = Machine::new();
    for term in ["dumb", "linux"] {
        let mut terminal = machine.terminal(&format!("TERM={term} exec ray-wrap -- echo hi"));
        terminal.wait();
        assert_eq!(terminal.text(), "hi\r\n");
    }
}

#[test]
fn gnu_screen_gets_ascii() {
    let machine = Machine::new();
    let mut terminal = machine.terminal("STY=1.x exec ray-wrap --name a -- true");
    terminal.wait();
    assert_eq!(terminal.titles().last().unwrap(), "+ a");
}

#[test]
fn with_titles_off_the_programs_own_pass() {
    let machine = Machine::new();
    machine.config("[title]\nenabled = false");
    let mut terminal = machine.terminal(r"exec ray-wrap -- printf '\033]0;mine\007'");
    terminal.wait();
    assert_eq!(terminal.titles(), ["mine"]);
}

#[test]
fn a_shells_title_outlasts_its_jobs_and_a_jobs_ends_with_it() {
    let machine = Machine::new();
    machine.program("titled", r"read -r _; printf '\033]0;Job\007'; read -r _");
    let mut shell = machine.terminal("exec ray-wrap -- sh");
    shell.expect_title("proj");
    shell.send("printf '\\033]0;Tidy\\007'\r");
    shell.expect_title("proj — Tidy");
    for (keys, title) in [
        ("cat\r", "● proj — Tidy"),
        ("\x04", "proj — Tidy"),
        ("titled\r", "● proj — Tidy"),
        ("\r", "● proj — Job"),
        ("\r", "proj"),
    ] {
        shell.send(keys);
        shell.expect_title(title);
    }
}

#[test]
fn an_outer_wrapper_shows_an_inner_ones_state_once() {
    let machine = Machine::new();
    let mut terminal = machine.wrapped_shell("-- ray-wrap");
    terminal.run(r"printf '\033]0;Tidy\007'; ray-wrap signal question");
    terminal.expect_title("❓ proj — Tidy");
}

#[test]
fn a_title_and_a_report_that_are_turned_off_are_taken_back() {
    let machine = Machine::new();
    let mut terminal = machine.wrapped_shell("");
    terminal.expect_title("● proj");
    machine.config("[title]\nenabled = false\nstatus-reports = false");
    machine.ok("ray-wrap config --apply");
    terminal.expect(format!("{RESTORE}\x1b]7501;state=clear\x1b\\"));
    terminal.send("exit\n");
    terminal.wait();
    assert_eq!(terminal.text().matches("\x1b[23;0t").count(), 1);
}
