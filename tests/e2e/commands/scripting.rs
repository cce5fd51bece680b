//! What scripts and status bars call.

use rustix::process::Signal;
use serde_json::{Value, json};

use super::status::{agent, waiting};
use crate::support::{Machine, eventually};

#[test]
fn wait_next_counts_only_a_state_that_begins_later() {
    let machine = Machine::new();
    let mut api = agent(&machine, "api", "question --message First?");
    assert_eq!(machine.sh("ray-wrap wait api --next --for question --timeout 0.1").code, Some(124));
    let mut wait = waiting(&machine, "api --next --for needs-user --json");
    api.run("ray-wrap signal working");
    api.expect_title("● api");
    api.run("ray-wrap signal question --message Second?");
    wait.expect(r#""message":"Second?""#);
    assert_eq!(wait.wait().exit_status(), Some(0));
}

#[test]
fn wait_start_waits_for_the_agent_and_a_job_that_has_ended_still_answers() {
    let machine = Machine::new();
    let mut wait = waiting(&machine, "job --start --for error");
    machine.sh("ray-wrap --name job -- sh -c 'exit 3'");
    assert_eq!(wait.wait().exit_status(), Some(0));
    let job: Value =
        serde_json::from_str(&machine.ok("ray-wrap wait job --for error --json")).unwrap();
    assert_eq!((&job["exited"], &job["message"]), (&json!(true), &json!("exit 3")));
    assert_eq!(machine.sh("ray-wrap wait job --for done").code, Some(1));
    assert_eq!(
        machine.sh("ray-wrap wait job --start --next --for error --timeout 0.5").code,
        Some(124)
    );
    for (arguments, code) in
        [("job --for error", 0), ("other --for error", 1), ("--start --for done", 124)]
    {
        assert_eq!(machine.sh(&format!("ray-wrap wait {arguments} --timeout 0")).code, Some(code));
    }
    assert!(machine.status().is_empty());
}

#[test]
fn the_summary_counts_and_the_table_shows_only_what_there_is() {
    let machine = Machine::new();
    assert_eq!(machine.ok("ray-wrap status --summary"), "\n");
    machine.write(".git/HEAD", "ref: refs/heads/topic\n");
    let _agents = ["working", "error", "working --task Tidy", "idle"]
        .map(|signal| agent(&machine, "a", signal));
    assert_eq!(machine.ok("ray-wrap status --summary"), "!1 ●2\n");
    let table = machine.ok("ray-wrap status");
    assert!(
        table.contains("BRANCH") && table.contains("Tidy") && !table.contains("PHASE"),
        "{table}"
    );
}

#[test]
fn an_agent_is_renamed_from_inside_or_by_its_terminal() {
    let machine = Machine::new();
    let mut api = agent(&machine, "api", "working");
    api.run("ray-wrap rename web");
    api.expect_title("● web");
    let tty = machine.status()[0]["tty"].as_str().unwrap().replace("/dev/", "");
    machine.ok(&format!("ray-wrap rename {tty} db"));
    api.expect_title("● db");
    assert_eq!(machine.sh("ray-wrap rename x").code, Some(1));
}

#[test]
fn apply_turns_notifications_on_for_an_agent_that_runs() {
    let machine = Machine::new();
    let mut api = agent(&machine, "api", "working");
    machine.config("title.format = 'new'\n[notifications]\nenabled = true\nprotocol = 'none'\ncommand = ['sh', '-c', 'ray-wrap explain $RAY_WRAP_AGENT >told']");
    assert_eq!(machine.ok("ray-wrap config --apply"), "applied to 1 agent\n");
    api.expect_title("new");
    api.run("ray-wrap signal question");
    eventually("the command found the agent", || {
        machine.peek("told").unwrap_or_default().starts_with("api: ")
    });
}

#[test]
fn the_live_screen_shows_the_whole_dialog() {
    let machine = Machine::new();
    machine.program(
        "claude",
        r"stty raw -echo; printf 'Run it?\r\n❯ 1. Yes\r\n  2. Never again\r\n'; cat",
    );
    let _claude = machine.terminal("exec ray-wrap -- claude");
    let mut watch = machine.terminal("exec ray-wrap status --watch");
    watch.until("the choices were there", |watch| watch.screen().contains("2. Never again"));
}

#[test]
fn watchers_miss_no_state_that_the_title_showed() {
    let machine = Machine::new();
    let mut api = agent(&machine, "api", "working");
    let mut wait = waiting(&machine, "api --next --for done");
    let mut watch = machine.terminal("exec ray-wrap status --summary --watch");
    watch.expect("●1");
    // Stopped, so that they look only once both changes are past.
    [&wait, &watch].iter().for_each(|watcher| watcher.signal(Signal::STOP));
    for (state, title) in [("done", "✓ api"), ("error", "! api")] {
        api.run(&format!("ray-wrap signal {state}"));
        api.expect_title(title);
    }
    machine.ok("ray-wrap wait api --for error");
    [&wait, &watch].iter().for_each(|watcher| watcher.signal(Signal::CONT));
    assert_eq!((wait.wait().exit_status(), wait.text().as_str()), (Some(0), "done\r\n"));
    watch.expect("✓1\r\n!1");
}

#[test]
fn watchers_outlive_the_runtime_directory() {
    let machine = Machine::new();
    let mut api = agent(&machine, "api", "working");
    let mut wait = waiting(&machine, "api --for error");
    let mut watch = machine.terminal("exec ray-wrap status --summary --watch");
    watch.expect("●1");
    machine.ok("mv ~/run/ray-wrap ~/run/old; rm -r ~/run/old");
    api.run("ray-wrap signal error");
    assert_eq!(wait.wait().exit_status(), Some(0));
    watch.expect("!1");
}

#[test]
fn the_recipe_for_several_agents_handles_each_result_once() {
    if crate::support::lacks("jq") {
        return;
    }
    let machine = Machine::new();
    let mut agents = [("a", "done --message One"), ("b", "error --message Two"), ("c", "working")]
        .map(|(name, signal)| agent(&machine, name, signal));
    machine.program("recipe", super::notifications::recipe("## Each result, once"));
    let mut recipe = machine.terminal("exec recipe");
    recipe.expect("b: error: Two\r\na: done: One\r\n");
    agents[2].run("ray-wrap signal done --message Three");
    recipe.expect("c: done: Three\r\n");
    assert_eq!(recipe.text().lines().count(), 3);
}

#[test]
fn a_dialog_ends_no_turn_and_nor_does_the_closing_of_one_that_no_work_led_to() {
    let machine = Machine::new();
    let mut api = agent(&machine, "api", "done");
    let answer = |words: &str| machine.sh(&format!("ray-wrap wait api --for {words} --timeout 0"));
    for (state, at_turn_end, with_question) in [
        ("question", "", "question\n"),
        ("idle", "", ""),
        ("working", "", ""),
        ("question", "", "question\n"),
        ("idle", "idle\n", "idle\n"),
    ] {
        api.run(&format!("ray-wrap signal {state}"));
        machine.ok(&format!("ray-wrap wait api --for {state}"));
        assert_eq!(answer("turn-end").stdout, at_turn_end, "{state}");
        assert_eq!(answer("turn-end,question").stdout, with_question, "{state}");
    }
}

/// The stand-in opens one dialog within its first turn, and another when the next prompt is pasted.
#[test]
fn the_recipe_for_a_script_answers_no_dialog() {
    if crate::support::lacks("jq") {
        return;
    }
    let Some(tmux) = crate::tmux::Tmux::start("", "") else { return };
    let machine = &tmux.machine;
    machine.program(
        "claude",
        r#"stty raw -echo; printf '\033[?2004h'
        dialog() {
            ray-wrap signal question; touch "$1"
            until [ -e "answered-$1" ]; do sleep 0.05; done
            stty min 0; cat >>keys; stty min 1
        }
        ray-wrap signal working; dialog approval; ray-wrap signal done
        dd bs=1 count=30 of=prompt 2>/dev/null
        dialog plan; ray-wrap signal idle
        dd bs=1 count=1 >>prompt 2>/dev/null
        ray-wrap signal working; sleep 2; ray-wrap signal done --message Fixed; cat"#,
    );
    let recipe = super::notifications::recipe("## A script that drives an agent");
    // Each `wait` leaves a line, which tells how far the script has come.
    machine.write("recipe", recipe.replace("ray-wrap wait", "echo >>waits; ray-wrap wait"));
    let mut script = machine.terminal("TMUX=~/socket,0,0 exec sh recipe");
    for (dialog, waits) in [("approval", "\n"), ("plan", "\n\n")] {
        eventually("the script waited at the dialog", || {
            machine.path(dialog).exists() && machine.peek("waits").as_deref() == Some(waits)
        });
        assert_eq!(machine.sh("ray-wrap wait api --for turn-end --timeout 0.5").code, Some(124));
        machine.write(&format!("answered-{dialog}"), "");
    }
    script.expect("done\r\nFixed");
    assert_eq!(machine.read("prompt"), "\x1b[200~Fix the login test\x1b[201~\r");
    assert_eq!(machine.read("keys"), "");
}

#[test]
fn the_flicker_after_a_dialog_at_the_start_ends_no_turn() {
    let machine = Machine::new();
    machine
        .program("claude", r#"stty -echo; while read -r state; do ray-wrap signal "$state"; done"#);
    let mut api = machine.terminal("exec ray-wrap --name api -- claude");
    let mut wait = waiting(&machine, "api --start --next --for turn-end");
    for (state, title, answer) in [
        ("question", "❓ api", ""),
        ("working", "● api", ""),
        ("done", "✓ api", ""),
        ("working", "● api", ""),
        ("error", "! api", "error\n"),
    ] {
        api.send(format!("{state}\n"));
        api.expect_title(title);
        machine.ok(&format!("ray-wrap wait api --start --for {state}"));
        assert_eq!(machine.sh("ray-wrap wait api --for turn-end --timeout 0").stdout, answer);
    }
    assert_eq!((wait.wait().exit_status(), wait.text().as_str()), (Some(0), "error\r\n"));
}

#[test]
fn a_first_turn_that_began_at_a_dialog_ends_though_its_result_is_dismissed() {
    let machine = Machine::new();
    machine
        .program("claude", r#"stty -echo; while read -r state; do ray-wrap signal "$state"; done"#);
    let mut api = machine.terminal("exec ray-wrap --name api -- claude");
    let mut wait = waiting(&machine, "api --start --next --for turn-end");
    for (state, title) in
        [("question", "❓ api"), ("working", "● api"), ("done", "✓ api"), ("idle", "api")]
    {
        api.send(format!("{state}\n"));
        api.expect_title(title);
    }
    assert_eq!((wait.wait().exit_status(), wait.text().as_str()), (Some(0), "done\r\n"));
}
