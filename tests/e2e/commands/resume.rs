//! `resume`, with scripts for harnesses. `tests/lab` has the real ones.

use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;

use rustix::process::Signal;
use serde_json::{Value, json};

use crate::harnesses::fake::{Fake, hook_line};
use crate::support::{Machine, Terminal, eventually};
use crate::tmux::Tmux;

const STORE: &str = "~/.local/state/ray-wrap/resume";
const AWKWARD: &str = "C#(touch ran) $x 'y';";

fn entries(machine: &Machine) -> Vec<PathBuf> {
    let paths = std::fs::read_dir(machine.path(STORE)).into_iter().flatten().flatten();
    paths.map(|file| file.path()).filter(|path| path.extension() == Some("json".as_ref())).collect()
}

#[track_caller]
fn await_saved(machine: &Machine, session: &str) {
    let has_it = |path| std::fs::read_to_string(path).is_ok_and(|text| text.contains(session));
    eventually(&format!("{session} was saved"), || entries(machine).into_iter().any(has_it));
}

fn listed(machine: &Machine) -> Vec<Value> {
    serde_json::from_str(&machine.ok("ray-wrap resume --json")).unwrap()
}

fn kill(machine: &Machine, terminal: &mut Terminal) {
    terminal.signal(Signal::KILL);
    terminal.wait();
    machine.ok("rm -rf ~/run/*");
}

/// A `claude` that has a turn in the session `$SESSION`, and then exits with the code that is typed.
fn install(machine: &Machine) {
    let turn = ["UserPromptSubmit", "Stop"].map(|event| {
        format!(r#"echo "{{\"session_id\":\"$SESSION\"}}" | ray-wrap hook claude {event}"#)
    });
    let start = r#"echo "<$(pwd -P)|$*>" | tee -a ~/starts"#;
    let script =
        format!("{start}\nif [ $SESSION ]; then {}; fi\nread -r code; exit $code", turn.join(";"));
    machine.program("claude", &script);
}

fn start(machine: &Machine, name: &str, arguments: &str) -> Terminal {
    install(machine);
    machine.write(&format!("{AWKWARD}/file"), "");
    let call = format!("ray-wrap --no-hooks --name {name} -- claude {arguments}");
    let mut terminal = machine.terminal(&format!("cd C*; exec env SESSION=id-{name} {call}"));
    terminal.expect_title(&format!("✓ {name}"));
    await_saved(machine, &format!("id-{name}"));
    terminal
}

pub fn cut_off(machine: &Machine, name: &str) {
    kill(machine, &mut start(machine, name, ""));
}

#[test]
fn it_comes_back_in_its_directory_with_its_name_and_flags_and_runs_once() {
    let machine = Machine::new();
    let mut agent = start(&machine, "api", "--model opus --api-key hush 'Fix the login'");
    assert_eq!(listed(&machine), [] as [Value; 0]);
    kill(&machine, &mut agent);
    let entry = &entries(&machine)[0];
    assert_eq!(entry.metadata().unwrap().permissions().mode() & 0o777, 0o600);
    let stored = std::fs::read_to_string(entry).unwrap();
    assert!(!stored.contains("hush") && !stored.contains("login"), "{stored}");

    let mut resumed = machine.terminal("exec ray-wrap resume api");
    resumed.expect("not carried over: --api-key");
    resumed.expect(format!("<{}|--resume id-api --model opus>", machine.path(AWKWARD).display()));
    machine.ok("ray-wrap wait api --start --for idle,working --timeout 20");
    assert_eq!(machine.sh("ray-wrap resume api").code, Some(1));
    kill(&machine, &mut resumed);
    assert_eq!(listed(&machine)[0]["session_id"], "id-api");
    assert_eq!(entries(&machine).len(), 1);
}

#[test]
fn only_one_that_was_quit_leaves_the_list() {
    let machine = Machine::new();
    for (name, signal) in [("shutdown", Signal::TERM), ("closed", Signal::HUP)] {
        let mut agent = start(&machine, name, "");
        agent.signal(signal);
        agent.wait();
    }
    for (name, code) in [("crashed", "1\r"), ("quit", "0\r")] {
        let mut agent = start(&machine, name, "");
        agent.send(code);
        agent.wait();
    }
    let mut names: Vec<_> = listed(&machine).iter().map(|it| it["name"].to_string()).collect();
    names.sort();
    assert_eq!(names.join(" "), r#""closed" "crashed" "shutdown""#);
    machine.ok("ray-wrap resume --forget closed");
    assert_eq!(listed(&machine).len(), 2);
    machine.ok("ray-wrap resume --forget");
    assert_eq!(machine.ok(&format!("ls {STORE}")), "");
}

#[test]
fn a_harness_that_ends_well_at_a_shutdown_is_kept() {
    let machine = Machine::new();
    let mut claude = Fake::start(&machine, "claude");
    claude.run("trap 'exit 0' TERM");
    claude.hook("UserPromptSubmit", json!({ "session_id": "graceful" }));
    await_saved(&machine, "graceful");
    claude.terminal.signal(Signal::TERM);
    assert_eq!(claude.terminal.wait().exit_status(), Some(0));
    assert_eq!(listed(&machine).len(), 1);
}

#[test]
fn a_resume_that_fails_keeps_its_entry() {
    let machine = Machine::new();
    cut_off(&machine, "api");
    for breakage in ["echo 'exit 1' >~/bin/claude", "rm ~/bin/claude", "rm -r C*"] {
        machine.ok(breakage);
        assert_ne!(machine.terminal("exec ray-wrap resume api").wait().exit_status(), Some(0));
        assert_eq!(listed(&machine)[0]["session_id"], "id-api", "{breakage}");
    }
}

#[test]
fn an_entry_that_cannot_be_read_is_named_and_costs_no_other() {
    let machine = Machine::new();
    cut_off(&machine, "api");
    let good = std::fs::read_to_string(&entries(&machine)[0]).unwrap();
    machine.write(&format!("{STORE}/half.json"), &good[..good.len() / 2]);
    machine
        .write(&format!("{STORE}/later.json"), good.replace(r#""version": 1"#, r#""version": 9"#));
    let output = machine.sh("ray-wrap resume");
    assert!(output.code == Some(0) && output.stdout.contains("--resume id-api"), "{output:?}");
    for cause in ["half.json: it is cut short", "later.json: it is of version 9"] {
        assert!(output.stderr.contains(cause), "{output:?}");
    }
    assert_eq!(entries(&machine).len(), 3);
    machine.ok(&format!("touch -t 202001010000 {STORE}/*"));
    assert!(listed(&machine).is_empty() && entries(&machine).is_empty());
}

#[test]
fn the_id_follows_a_pid_file_through_clear_in_a_wrapped_shell() {
    let machine = Machine::new();
    Fake::install(&machine, "claude");
    machine.write("~/.claude/sessions/1.json", r#"{"sessionId":"another"}"#);
    let mut claude = Fake::start_with(&machine, "claude", "-- sh -c 'claude --model opus; :'");
    for session in ["before", "after"] {
        claude.run(&format!(r#"echo '{{"sessionId":"{session}"}}' >~/.claude/sessions/$$.json"#));
        machine.write(&format!("~/.claude/projects/p/{session}.jsonl"), "");
        claude.enter("go on");
        claude.run("ray-wrap signal working");
        await_saved(&machine, session);
        eventually("status had the id", || machine.status()[0]["session_id"] == session);
    }
    kill(&machine, &mut claude.terminal);
    assert_eq!(
        listed(&machine)[0]["command"],
        json!(["claude", "--resume", "after", "--model", "opus"])
    );
}

#[test]
fn the_newest_file_is_no_id_and_the_picker_is_offered() {
    let machine = Machine::new();
    let mut codex = Fake::start(&machine, "codex");
    codex.run(&hook_line("codex", "UserPromptSubmit", &json!({ "prompt": "Fix the login test" })));
    let rollout = "~/.codex/sessions/2026/01/01/rollout-2026-01-01T00-00-00-theirs.jsonl";
    machine.write(rollout, "Rename the billing module");
    codex.hook("Stop", json!({ "last_assistant_message": "The login test passes." }));
    codex.shows("done");
    await_saved(&machine, "codex");
    codex.terminal.signal(Signal::HUP);
    codex.terminal.wait();
    assert_eq!(listed(&machine)[0]["command"], json!(["codex", "resume"]));
    assert!(machine.ok("ray-wrap resume").contains("not known for sure"));
}

#[test]
fn all_opens_a_tmux_window_for_each_and_runs_no_name() {
    let Some(tmux) = Tmux::start("", "") else { return };
    ["api", "web"].into_iter().for_each(|name| cut_off(&tmux.machine, name));
    tmux.type_in("%0", "ray-wrap resume --all");
    eventually("both ran", || tmux.machine.status().len() == 2);
    let agents = tmux.machine.status();
    assert_ne!(agents[0]["pane"], agents[1]["pane"]);
    assert!(agents.iter().all(|it| it["directory"].as_str().unwrap().ends_with(AWKWARD)));
    assert_eq!(tmux.machine.ok("find ~ -name ran"), "");
}

#[test]
fn all_asks_wezterm_and_says_where_it_cannot() {
    let machine = Machine::new();
    cut_off(&machine, "api");
    let output = machine.sh("ray-wrap resume --all");
    assert!(output.code == Some(1) && output.stderr.contains("resume ID"), "{output:?}");
    machine.program("wezterm", r#"printf '<%s>' "$@" >~/call"#);
    machine.ok("WEZTERM_PANE=1 ray-wrap resume --all");
    let start = format!("<cli><spawn><--cwd><{}><-->", machine.path(AWKWARD).display());
    assert!(machine.read("~/call").starts_with(&start));
}
