//! `signal`, `step`, and the placeholders that they fill.

use crate::support::{Machine, eventually};

#[test]
fn a_signal_stands_in_for_the_program_until_its_next_change() {
    let machine = Machine::new();
    let mut terminal = machine.wrapped_shell("--format {state}");
    for (line, title) in [
        ("ray-wrap signal idle", "idle"),
        (r"printf '\033]7501;state=blocked\007'", "question"),
        ("ray-wrap signal error --id tests", "error"),
        ("ray-wrap signal done", "error"),
        ("ray-wrap signal clear --id tests", "done"),
        ("ray-wrap signal clear", "question"),
        ("ray-wrap signal idle", "idle"),
        (r"printf '\033]7501;state=blocked:id=another\007'", "question"),
    ] {
        terminal.run(line);
        terminal.expect_title(title);
    }
}

#[test]
fn the_flags_fill_their_placeholders() {
    let machine = Machine::new();
    machine.config("[title]\nagent-style = 'full'\nmessage-max-length = 6\nmax-length = 99");
    let mut terminal = machine
        .wrapped_shell("--format '{harness}|{agent}|{task}|{message}|{elapsed}{agent_suffix}'");
    terminal.run(
        "ray-wrap signal working --harness h --agent a --effort e --task 'a long task' --message m",
    );
    terminal.expect_title("h|a e|a lon…|m|0s — a e@h");
}

#[test]
fn under_aiboxs_name_it_takes_aiboxs_variables() {
    let machine = Machine::new();
    machine.ok("ln -s ray-wrap ../bin/aibox-agent-signal");
    let mut terminal = machine.wrapped_shell("--format '{state}{agent_suffix}'");
    terminal.run("AIBOX_AGENT_NAME=opus aibox-agent-signal question --harness claude");
    terminal.expect_title("question — opus@claude");
}

#[test]
fn any_message_comes_out_as_harmless_text() {
    let machine = Machine::new();
    let mut terminal = machine.wrapped_shell("--format '<{message}>'");
    terminal.run(
        r#"ray-wrap signal error --message "$(printf -- '-a\033]0;x\007\033[1m{name}\r\n\377b')""#,
    );
    terminal.expect_title("<-a{name} \u{fffd}b>");
}

#[test]
fn with_no_target_a_signal_is_silent() {
    let machine = Machine::new();
    assert_eq!(machine.ok("ray-wrap signal question --message m 2>&1; ls ~/run"), "");
    assert_eq!(machine.sh("ray-wrap signal asleep").code, Some(2));
}

#[test]
fn step_writes_exactly_the_title_sequence() {
    let machine = Machine::new();
    for (file, stem) in
        [("START.md", "START"), ("a/foo.bar.md", "foo.bar"), ("CHECK", "CHECK"), (".env", ".env")]
    {
        assert_eq!(machine.ok(&format!("ray-wrap step {file}")), format!("\x1b]2;ray: {stem}\x07"));
    }
    machine.ok("ray-wrap step A.md >&-");
}

#[test]
fn under_a_wrapper_a_step_takes_the_place_of_the_title() {
    let machine = Machine::new();
    let mut terminal = machine.wrapped_shell("");
    terminal.run(r"printf '\033]0;topic\007'; ray-wrap step A.md; ray-wrap step B.md >out");
    terminal.expect_title("● proj — ray: B");
    assert_eq!(machine.read("out"), "");
}

#[test]
fn a_step_gives_way_to_a_later_title_of_its_own_form_even_a_repeated_one() {
    let machine = Machine::new();
    let mut terminal = machine.wrapped_shell("");
    for _ in 0..2 {
        terminal.run("ray-wrap step FIRST.md");
        terminal.expect_title("● proj — ray: FIRST");
        terminal.run(r"printf '\033]2;ray: LAST\007'");
        terminal.expect_title("● proj — ray: LAST");
    }
}

#[test]
fn the_branch_follows_a_checkout_in_a_linked_worktree() {
    if crate::support::lacks("git") {
        return;
    }
    let machine = Machine::new();
    machine.config("[title]\ndirectory-style = 'abbreviated'\nrepository-style = 'full'");
    machine.ok("git init -q . && git remote add origin git@example.test:owner/name.git
        git -c user.name=a -c user.email=a@example.test commit -q --allow-empty -m first
        git worktree add -q -b side ../linked && mkdir ../linked/sub");
    let mut terminal = machine.terminal(
        "cd ../linked/sub; exec ray-wrap --format '{project} {directory} {repository} {branch}' -- cat",
    );
    terminal.expect_title("linked ~/linked/sub owner/name side");
    machine.ok("git -C ../linked checkout -q -b fix/login");
    if cfg!(target_os = "macos") {
        eventually("activity showed it", || {
            terminal.send("\n");
            terminal.expect("\n");
            terminal.text().contains("fix/login")
        });
    }
    terminal.expect_title("linked ~/linked/sub owner/name fix/login");
}
