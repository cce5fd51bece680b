//! `--record` and `replay`.

use serde_json::Value;

use crate::support::Machine;

const HEADER: &str = r#"{"version":2,"width":80,"height":24,"command":"gemini"}"#;

fn changes(machine: &Machine, arguments: &str) -> Vec<Value> {
    let lines = machine.ok(&format!("ray-wrap replay --json {arguments}"));
    lines.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[test]
fn a_replay_gives_the_titles_of_the_run_and_holds_no_keystrokes() {
    let machine = Machine::new();
    let mut terminal = machine.wrapped_shell("--name job --record run.cast --on-exit keep");
    for (line, title) in [
        (r"printf '\033]0;Tidy\007' # secret", "● job — Tidy"),
        ("ray-wrap phase fixing", "● job - fixing — Tidy"),
        ("ray-wrap signal question", "❓ job - fixing — Tidy"),
        ("exit 3", "! job - fixing — Tidy"),
    ] {
        terminal.send(format!("{line}\n"));
        terminal.expect_title(title);
    }
    terminal.wait();
    let mut live = terminal.titles();
    live.dedup();
    let replayed: Vec<Value> =
        changes(&machine, "run.cast").iter().map(|c| c["title"].clone()).collect();
    assert_eq!(replayed, live);
    assert!(!machine.read("run.cast").contains("secret"));
    assert!(machine.ok("ls -l run.cast").starts_with("-rw-------"));
}

#[test]
fn version_3_counts_intervals_and_check_compares_the_truth() {
    let machine = Machine::new();
    let events = r#"[1.5,"o","\u001b]0;✦  Working…\u0007"]
        # a comment
        [1.0,"m","hook Notification {\"notification_type\":\"ToolPermission\"}"]
        [0.5,"m","truth question|error"]"#;
    let header = r#"{"version":3,"term":{"cols":80,"rows":24},"command":"gemini"}"#;
    machine.write("a.cast", format!("\u{feff}{header}\n\n{events}\n").replace('\n', "\r\n"));
    let last = changes(&machine, "--check a.cast").pop().unwrap();
    assert_eq!(
        last,
        serde_json::json!({ "time": 2.5, "state": "question", "source": "hook", "title": "❓ proj", "rule": "hook.permission" })
    );

    let unhooked = machine.sh("ray-wrap replay --check --no-hooks a.cast");
    assert_eq!(unhooked.code, Some(1));
    assert!(
        unhooked.stderr.contains("line 6: working") && unhooked.stdout.ends_with("0/1 right\n")
    );
}

#[test]
fn a_bad_recording_is_refused_with_its_line() {
    let machine = Machine::new();
    for (content, error) in [
        (String::new(), "line 1: the file is empty"),
        ("hello\n".to_owned(), "line 1: not an asciicast header"),
        (r#"{"version":1}"#.to_owned(), "line 1: asciicast version 1"),
        (format!("{HEADER}\n[0,\"o\",\"a\"]\n[1,\"o\",\"b"), "line 3: cut short"),
        (format!("{HEADER}\n[1e30,\"o\",\"a\"]"), "line 2: the time is out of range"),
        (format!("{HEADER}\n[1,\"m\",\"truth asleep\"]"), "line 2: \"asleep\" is not a state"),
    ] {
        machine.write("bad.cast", content);
        let output = machine.sh("ray-wrap replay bad.cast");
        assert!(output.code == Some(1) && output.stderr.contains(error), "{output:?}");
    }
    assert!(
        machine
            .sh("ray-wrap replay /dev/zero")
            .stderr
            .contains("line 1: longer than the limit of 64 MiB")
    );
}

#[test]
fn an_unwritable_file_is_refused_before_the_program_starts() {
    let output = Machine::new().sh("ray-wrap --record no/such/dir.cast -- echo ran");
    assert_eq!(
        (output.code, output.stdout.as_str(), output.stderr.lines().count()),
        (Some(125), "", 1)
    );
}

#[test]
fn a_full_disk_stops_only_the_recording() {
    let machine = Machine::new();
    let mut terminal =
        machine.terminal("ulimit -f 16; exec ray-wrap --record run.cast -- seq 20000");
    assert_eq!(terminal.wait().exit_status(), Some(0));
    assert!(
        terminal.text().contains("20000\r\n")
            && terminal.text().contains("the recording stopped early")
    );
    assert!(!changes(&machine, "run.cast").is_empty());
}

#[test]
fn a_name_in_the_header_is_cleaned_like_any_other() {
    let machine = Machine::new();
    machine.write("a.cast", r#"{"version":2,"ray_wrap":{"identity":{"name":"a\u001b[2Jb"}}}"#);
    assert_eq!(changes(&machine, "a.cast")[0]["title"], "● ab");
}

#[test]
fn no_argument_and_no_command_of_the_users_is_recorded() {
    let machine = Machine::new();
    machine.config("notifications.command = ['curl', 'secret']\nfocus.command = ['secret']");
    machine.program(
        "job",
        "ray-wrap config --apply; until grep -q '\"settings ' a.cast; do sleep 0.01; done",
    );
    machine.ok("ray-wrap --record a.cast -- env TOKEN=secret job --key secret");
    assert!(!machine.read("a.cast").contains("secret"));
}

#[test]
fn a_hidden_answer_leaves_one_marker_whatever_its_shape() {
    for prompt in ["Password: ", "Kennwort eingeben?"] {
        let machine = Machine::new();
        machine.program(
            "job",
            &format!("stty -echo; printf '{prompt}'; read -r _; ray-wrap explain >why"),
        );
        let mut terminal = machine.terminal("exec ray-wrap --record a.cast -- job");
        terminal.expect_title("❓ proj");
        terminal.send("1a/22b3\r");
        terminal.wait();
        let recording = machine.read("a.cast");
        let keys: Vec<&str> = recording
            .lines()
            .filter_map(|line| line.split_once("\"key "))
            .map(|(_, key)| key)
            .collect();
        assert_eq!(keys, ["other\"]", "enter\"]"]);
        assert!(!machine.read("why").contains("digit"));
    }
}
