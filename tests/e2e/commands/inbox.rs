//! Working through the list: ids, last replies, `unread`, `dismiss --all` and the picker.

use serde_json::json;

use super::attention::{LOGGED, expect_told};
use super::status::agent;
use crate::harnesses::fake::Fake;
use crate::support::{Machine, eventually};

const FOCUS_IN: &str = "\x1b[I";
const FOCUS_OUT: &str = "\x1b[O";

fn ids(machine: &Machine) -> Vec<String> {
    let id = |agent: &serde_json::Value| agent["id"].as_str().unwrap().to_owned();
    let mut ids: Vec<String> = machine.status().iter().map(id).collect();
    ids.sort();
    ids
}

fn reply(claude: &mut Fake, text: &str) {
    claude.hook("UserPromptSubmit", json!({ "prompt": "Mend the login" }));
    claude.hook("Stop", json!({ "last_assistant_message": text }));
}

#[test]
fn a_number_stays_while_its_agent_runs_and_names_it_everywhere() {
    let machine = Machine::new();
    machine.config(
        "notifications = { enabled = true, protocol = 'osc-9' }\n\
         focus.command = ['sh', '-c', 'printf %s $RAY_WRAP_ID >went']",
    );
    let mut first = agent(&machine, "api", "working");
    assert_eq!(ids(&machine), ["api"]);
    let [mut second, _third] = [(); 2].map(|()| agent(&machine, "api", "working"));
    assert_eq!(ids(&machine), ["api.1", "api.2", "api.3"]);
    first.send("exit\n");
    first.wait();
    let _fourth = agent(&machine, "api", "working");
    assert_eq!(ids(&machine), ["api.2", "api.3", "api.4"]);
    second.send("ray-wrap signal question --message Why\n");
    second.expect("\x1b]9;api.2: question — Why\x07");
    let waited = machine.ok("ray-wrap wait api.2 --for question --json; ray-wrap next api");
    assert!(waited.contains(r#""id":"api.2""#), "{waited}");
    assert_eq!(machine.read("went"), "api.2");
    let refused = machine.sh("ray-wrap mute api");
    assert!(refused.code == Some(2) && refused.stderr.contains("api.4"), "{refused:?}");
}

#[test]
fn a_number_is_never_another_agents_name() {
    let machine = Machine::new();
    let _agents = ["api.2", "api", "api"].map(|name| agent(&machine, name, "working"));
    assert_eq!(ids(&machine), ["api.1", "api.2", "api.3"]);
    machine.ok("ray-wrap rename api.2 api.3");
    eventually("it had a number too", || ids(&machine) == ["api.1", "api.3", "api.3.1"]);
}

#[test]
fn a_long_id_leaves_the_message_its_room_and_can_be_given_as_it_is_shown() {
    let machine = Machine::new();
    let signal = "error --message 'API Error: 529, the service is overloaded'";
    let _agents =
        [(); 2].map(|()| agent(&machine, "customer-portal-frontend-redesign-2026", signal));
    let table = machine.ok("COLUMNS=80 ray-wrap status");
    assert!(table.contains("the service is overloaded"), "{table}");
    let id = table.split_whitespace().find(|word| word.ends_with(".2")).unwrap();
    machine.ok(&format!("ray-wrap mute {id}"));
    assert!(id.contains('…') && machine.status()[1]["muted"] == true, "{table}");
}

#[test]
fn a_seen_reply_stays_in_its_row_and_unread_brings_it_back_until_the_next_prompt() {
    let machine = Machine::new();
    machine.config(&format!("title.done-ttl-seconds = 0.1\ntitle.states.reply = '? '\n{LOGGED}"));
    Fake::install(&machine, "claude");
    let mut claude = Fake::start_as(&machine, "claude", "{state_symbol}{name}", "-- claude");
    assert!(machine.sh("ray-wrap unread").stderr.contains("no result"));
    reply(&mut claude, "It was the path.\n\nShall I commit it?");
    claude.terminal.expect_title("? proj #");
    expect_told(&machine, "proj question\n");
    assert_eq!(machine.ok("ray-wrap status --summary"), "?1\n");
    assert_eq!(machine.status()[0]["last_reply"], "Shall I commit it?");
    machine.ok("ray-wrap dismiss");
    let table = machine.ok("COLUMNS=80 ray-wrap status");
    assert!(table.contains("\nidle ") && table.contains("Shall I commit it?"), "{table}");
    assert!(table.contains("Mend the login"), "{table}");
    machine.ok("ray-wrap unread");
    claude.terminal.expect_title("? proj #");
    assert!(machine.ok("ray-wrap status").contains("\nreply "));
    claude.hook("UserPromptSubmit", json!({}));
    eventually("it worked", || machine.status()[0]["state"] == "working");
    assert_eq!(machine.status()[0]["last_reply"], json!(null));
    assert_eq!(machine.read("~/told"), "proj question\n");
}

#[test]
fn unread_outlasts_the_visit_in_which_it_was_asked_for() {
    let machine = Machine::new();
    machine.config("title.done-ttl-seconds = 0.1");
    let script = r"stty raw -echo; printf '\033[?1004h'; ray-wrap signal done
        while key=$(head -c 1); do [ $key = x ] && ray-wrap rename api$((n += 1)); done";
    machine.program("job", script);
    let mut job = machine.terminal("exec ray-wrap --name api -- job");
    job.expect_title("✓ api");
    job.send(format!("{FOCUS_IN}x"));
    job.expect_title("api1");
    machine.ok("ray-wrap wait --for idle --timeout 20; ray-wrap unread");
    job.send("x");
    job.expect_title("✓ api2");
    assert_eq!(machine.sh("ray-wrap wait --for idle --timeout 0.5").code, Some(124));
    assert_eq!(machine.status()[0]["needs_user"], true);
    job.send(format!("{FOCUS_OUT}{FOCUS_IN}"));
    job.expect_title("api2");
}

#[test]
fn dismiss_all_leaves_the_dialogs() {
    let machine = Machine::new();
    let _agents = ["done", "error", "question", "working"].map(|it| agent(&machine, it, it));
    machine.ok("ray-wrap dismiss --all");
    let waiting = machine.status().into_iter().filter(|it| it["needs_user"] == true);
    assert_eq!(waiting.map(|it| it["id"].clone()).collect::<Vec<_>>(), ["question"]);
}

#[test]
fn at_80_columns_the_message_comes_before_all_but_state_id_and_age() {
    let machine = Machine::new();
    let message = "Should the migration also drop the old sessions table?";
    let task = "--task 'Move the sessions from Postgres to Redis, and keep the tests green'";
    let _agents = [
        agent(&machine, "api", &format!("question --message '{message}' {task}")),
        agent(&machine, "web", &format!("working {task}")),
    ];
    let table = machine.ok("COLUMNS=80 ray-wrap status");
    assert!(table.contains(message) && table.contains("Move the sessions from"), "{table}");
    assert!(table.lines().all(|line| line.chars().count() <= 80), "{table}");
    assert!(!table.contains("pts/") && !table.contains("HARNESS"), "{table}");
    assert!(machine.ok("COLUMNS=200 ray-wrap status").contains("HARNESS"));
}

#[test]
fn the_picker_jumps_by_a_digit_or_a_filter_and_closes() {
    let machine = Machine::new();
    machine.config("focus.command = ['sh', '-c', 'printf %s, $RAY_WRAP_ID >>went']");
    let _agents = [("api", "error"), ("web", "question --message Deploy"), ("queue", "working")]
        .map(|(name, signal)| agent(&machine, name, signal));
    for keys in ["\x1b[3~2", "/que work\r", "/DEPLOYx\x7f\r", "7/none\r\x03", "\x1b"] {
        let mut picker = machine.terminal("exec ray-wrap next --pick");
        picker.until("it was drawn", |picker| picker.screen().contains("3   working"));
        picker.send(keys);
        assert_eq!(picker.wait().exit_status(), Some(0));
    }
    assert_eq!(machine.read("went"), "web,queue,web,");
    let _more = [(); 10].map(|()| agent(&machine, "more", "working"));
    let mut short = machine.terminal("stty rows 14; exec ray-wrap next --pick");
    short.until("it told of the rest", |picker| picker.screen().contains("↓ 4 more"));
    assert!(machine.sh("ray-wrap next --pick").stderr.contains("needs a terminal"));
}
