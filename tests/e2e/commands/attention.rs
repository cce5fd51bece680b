//! A result waits until its user has seen it.

use serde_json::json;

use super::status::{agent, waiting};
use crate::harnesses::fake::Fake;
use crate::pty::shell::Shell;
use crate::support::{Machine, eventually, lacks};
use crate::tmux::Tmux;

/// Has the notifier append a line to `~/told`.
pub const LOGGED: &str = "[notifications]\nenabled = true\nprotocol = 'none'\n\
    command = ['sh', '-c', 'echo $RAY_WRAP_NAME $RAY_WRAP_STATE $RAY_WRAP_REMINDER >>~/told']\n";
const FAILS: &str = "ray-wrap --name build -- sh -c 'exit 3'\n";

#[track_caller]
pub fn expect_told(machine: &Machine, lines: &str) {
    eventually(&format!("{lines:?} was told"), || machine.peek("~/told").as_deref() == Some(lines));
}

/// Until the helper that outlasts the prompt has noted that the terminal is quiet.
fn await_quiet(machine: &Machine) {
    eventually("the prompt was over", || {
        machine.sh(r#"grep '"quiet":{' ~/run/ray-wrap/*.json"#).code == Some(0)
    });
}

#[test]
fn only_a_key_the_mouse_or_a_stay_counts_as_seeing() {
    let machine = Machine::new();
    machine.config("title.done-ttl-seconds = 0.5");
    let done = "\x1b]7501;state=done\x07";
    for (before, after, is_seen) in [
        (&[][..], &["", ""][..], false),
        (&["@focus in", "@key enter"], &["", ""], false),
        (&["@focus in"], &["\x1b[?1004l\x1b[?1004h", "@focus in", "", ""], false),
        (&["@focus out"], &["@focus in", "", ""], true),
        (&[], &["@key other", ""], true),
        (&[], &["@scroll", ""], true),
    ] {
        let states = machine.states("job", &[before, &[done], after].concat());
        assert_eq!(
            states.last().unwrap(),
            if is_seen { "idle" } else { "done" },
            "{before:?} {after:?}"
        );
    }
    let glance = [
        json!({ "version": 2, "command": "job" }),
        json!([0, "m", "focus out"]),
        json!([1, "o", done]),
        json!([2, "m", "focus in"]),
        json!([2.9, "m", "focus out"]),
        json!([3, "r", "90x30"]),
        json!([99, "m", "truth done"]),
    ];
    machine.write("glance.cast", glance.map(|line| format!("{line}\n")).concat());
    machine.ok("ray-wrap replay glance.cast --check");
}

#[test]
fn an_exited_run_is_listed_until_it_is_typed_over_dismissed_replaced_or_closed() {
    for ending in ["key", "dismiss", "run", "close"] {
        let machine = Machine::new();
        let mut shell = Shell::bash(&machine);
        machine.ok("mkfifo gate");
        let next =
            if ending == "run" { "; cat gate; ray-wrap --on-exit restore -- true" } else { "" };
        shell.send(format!("{}{next}\n", FAILS.trim_end()));
        let mut watch = machine.terminal("exec ray-wrap status --summary --watch");
        watch.expect("!1\r\n");
        if ending != "run" {
            await_quiet(&machine);
        }
        eventually("it had exited", || {
            machine.ok("ray-wrap status").contains("error (exited)  build")
        });
        assert_eq!(machine.status()[0]["needs_user"], true);
        match ending {
            "key" => shell.send("x"),
            "dismiss" => _ = machine.ok("ray-wrap dismiss build"),
            "run" => machine.write("gate", ""),
            _ => shell.master = None,
        }
        watch.until("it had gone", |watch| watch.text().ends_with("\n\r\n"));
    }
}

#[test]
fn the_exit_state_outlasts_one_prompt_that_sets_titles() {
    let slow_prompt = r#"env PS1='$(sleep 0.3)\[\e]0;shell\a\]prompt> ' bash --norc"#;
    let fish = "fish --no-config -C 'function fish_title; echo shell; end; function fish_prompt; echo -n \"prompt> \"; end'";
    for command in [slow_prompt, fish].into_iter().take(if lacks("fish") { 1 } else { 2 }) {
        let machine = Machine::new();
        let mut shell = Shell::start(&machine, command);
        shell.send(FAILS);
        shell.expect("\x1b]0;! build\x07");
        shell.expect("\x1b]0;shell\x07");
        await_quiet(&machine);
        shell.expect_title("! build");
        shell.send("true\n");
        shell.expect_title("shell");
    }
}

#[test]
fn closing_a_terminal_is_no_error() {
    let machine = Machine::new();
    machine.config(LOGGED);
    let mut terminal = machine.terminal(
        r#"exec ray-wrap -- sh -c 'trap "exit 1" HUP; echo ready; while :; do sleep 0.01; done'"#,
    );
    terminal.expect("ready");
    terminal.master = None;
    assert_eq!(terminal.wait().exit_status(), Some(1));
    machine.ok("ray-wrap wait proj --for idle");
    let _later = agent(&machine, "later", "error");
    expect_told(&machine, "later error\n");
}

#[test]
fn dismiss_ends_an_error_but_no_dialog() {
    let machine = Machine::new();
    let mut claude = Fake::start(&machine, "claude");
    claude.report("error");
    machine.ok("ray-wrap wait --for error --timeout 20; ray-wrap dismiss");
    assert_eq!(machine.status()[0]["state"], "idle");
    claude.report("blocked");
    claude.shows("question");
    let refused = machine.sh("ray-wrap wait --for question --timeout 20; ray-wrap dismiss");
    assert!(refused.code == Some(1) && refused.stderr.contains("dialog"), "{refused:?}");
}

#[test]
fn a_muted_agent_stays_true_and_asks_for_nobody() {
    let machine = Machine::new();
    machine.config(LOGGED);
    let mut api = agent(&machine, "api", "working");
    machine.ok("ray-wrap mute api");
    api.run("ray-wrap signal question");
    api.expect_title("❓ api");
    machine.ok("ray-wrap wait api --for question");
    assert!(machine.ok("ray-wrap status").contains("question (muted)"));
    assert!(machine.sh("ray-wrap next").stderr.contains("nothing is waiting"));
    machine.ok("ray-wrap mute api --off");
    api.run("ray-wrap signal error");
    expect_told(&machine, "api error\n");
}

#[test]
fn the_live_screen_shows_the_reply_and_has_keys_to_mute_and_dismiss() {
    let machine = Machine::new();
    let mut claude = Fake::start(&machine, "claude");
    claude.hook("UserPromptSubmit", json!({}));
    claude.hook(
        "Stop",
        json!({ "last_assistant_message": "It was the path.\n\nAll 12 tests pass." }),
    );
    let _shell = machine.terminal("exec ray-wrap --name spare -- sh");
    let mut watch = machine.terminal("exec ray-wrap status --watch");
    for (key, text) in [
        ("", "It was the path."),
        ("", "1 idle shell"),
        ("m", "done (muted)"),
        ("d", "idle (muted)"),
    ] {
        watch.send(key);
        watch.until(text, |watch| watch.screen().contains(text));
    }
    assert!(!watch.screen().contains("spare"));
}

#[test]
fn a_dialog_gives_its_whole_command_or_says_that_it_does_not() {
    let machine = Machine::new();
    let mut opencode = Fake::start(&machine, "opencode");
    let long = format!("a{}z", " && b".repeat(1000));
    for (id, (properties, holds)) in [
        (json!({ "patterns": ["a", "b"], "metadata": { "command": "a && b" } }), "a && b"),
        (json!({ "patterns": ["src/a", "src/b"] }), "src/a\nsrc/b"),
        (json!({ "metadata": { "command": long } }), "…"),
    ]
    .into_iter()
    .enumerate()
    {
        let mut properties = properties;
        properties["id"] = id.to_string().into();
        opencode.hook("permission.asked", json!({ "properties": properties }));
        eventually(holds, || {
            machine.status()[0]["detail"].as_str().is_some_and(|text| text.starts_with(holds))
        });
        opencode
            .hook("permission.replied", json!({ "properties": { "requestID": id.to_string() } }));
    }
}

#[test]
fn a_reminder_comes_once_for_a_run_that_goes_on_or_has_exited() {
    let config = format!("{LOGGED}remind-seconds = 0.1");
    let machine = Machine::new();
    machine.config(&config);
    let _api = agent(&machine, "api", "question");
    expect_told(&machine, "api question\napi question 1\n");
    let mut shell = Shell::bash(&machine);
    shell.send(FAILS);
    expect_told(&machine, "api question\napi question 1\nbuild error\nbuild error 1\n");
    let Some(tmux) = Tmux::start("", &config) else { return };
    tmux.signal(&tmux.window("one"), "question");
    expect_told(&tmux.machine, "proj question\nproj question 1\n");
}

#[test]
fn an_old_error_is_not_told_again_after_fg() {
    let Some(mut tmux) = Tmux::start("", LOGGED) else { return };
    tmux.type_in("%0", "ray-wrap -- sh -c 'ray-wrap signal error; cat'");
    expect_told(&tmux.machine, "proj error\n");
    tmux.client.send("\x1a");
    tmux.client.expect_title("zero");
    tmux.type_in("%0", "fg");
    tmux.client.expect_title("! proj");
    tmux.signal(&tmux.window("one"), "question");
    expect_told(&tmux.machine, "proj error\nproj question\n");
}

#[test]
fn the_end_of_a_turn_can_be_waited_for_however_it_ends() {
    let machine = Machine::new();
    let mut api = agent(&machine, "api", "done");
    let mut wait = waiting(&machine, "api --next --for turn-end");
    // The old result goes first, which ends no turn.
    for (state, title) in [("idle", "api"), ("working", "● api")] {
        api.run(&format!("ray-wrap signal {state}"));
        api.expect_title(title);
    }
    api.run("ray-wrap signal error");
    assert_eq!((wait.wait().exit_status(), wait.text().as_str()), (Some(0), "error\r\n"));
    let mut wait = waiting(&machine, "api --next --for turn-end");
    api.run("ray-wrap signal working");
    api.expect_title("● api");
    api.run("ray-wrap signal idle");
    assert_eq!((wait.wait().exit_status(), wait.text().as_str()), (Some(0), "idle\r\n"));
}
