//! Which conversation an entry is for.

use rustix::process::Signal;
use serde_json::json;

use super::{await_saved, kill, listed, stored};
use crate::harnesses::fake::{Fake, hook_line, quoted};
use crate::support::{Machine, eventually};

const ROLLOUTS: &str = "~/.codex/sessions/2026/01/01";
const FROM_USER: &str = r#"{"payload":{"thread_source":"user"}}"#;

fn rollout(id: &str) -> String {
    format!("{ROLLOUTS}/rollout-2026-01-01T00-00-00-{id}.jsonl")
}

fn write_rollout(machine: &Machine, id: &str, first_line: &str, texts: &[&str]) {
    let lines = texts.iter().map(|text| format!("{}\n", json!({ "payload": { "text": text } })));
    machine.write(&rollout(id), format!("{first_line}\n{}", lines.collect::<String>()));
}

/// Draws a whole screen, with an empty input below those rows.
fn draw(codex: &mut Fake, rows: &[&str]) {
    let screen = format!("\x1b[H\x1b[2J{}\\n\\n› ", rows.join("\\n\\n"));
    codex.run_quietly(&format!("printf {}", quoted(&screen)));
}

/// A turn of a Codex that has no hooks, and whose daemon has the files open.
fn converse(machine: &Machine, codex: &mut Fake, id: &str, [prompt, reply]: [&str; 2]) {
    draw(codex, &[]);
    codex.run_quietly("stty -icanon echo");
    codex.terminal.send(prompt);
    codex.terminal.expect(prompt);
    codex.terminal.send("\r");
    codex.run_quietly("read -r _");
    codex.run_quietly(r"printf '\033]7501;state=working\007'");
    write_rollout(machine, id, FROM_USER, &[prompt, reply]);
    draw(codex, &[&format!("› {prompt}"), &format!("• {reply}")]);
    codex.run_quietly(r"printf '\033]7501;state=done\007'");
}

#[track_caller]
fn await_session(machine: &Machine, id: Option<&str>) {
    await_saved(machine, &format!(r#""session": {}"#, json!(id)));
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
fn a_conversation_that_has_moved_to_another_process_is_followed() {
    let machine = Machine::new();
    let mut claude = Fake::start(&machine, "claude");
    claude.hook("UserPromptSubmit", json!({ "session_id": "first" }));
    claude.run(
        r#"mkdir -p ~/.claude/sessions; echo '{"sessionId":"first"}' >~/.claude/sessions/$$.json"#,
    );
    await_session(&machine, Some("first"));
    machine.write("~/.claude/sessions/7.json", r#"{"sessionId":"strangers","jobId":"b"}"#);
    machine.write("~/.claude/sessions/8.json", r#"{"sessionId":"moved","jobId":"a"}"#);
    claude.run(r#"echo '{"sessionId":"first","parkedJobId":"a"}' >~/.claude/sessions/$$.json"#);
    claude.report("idle");
    await_session(&machine, Some("moved"));
}

#[test]
fn a_subagent_or_a_side_chat_does_not_take_its_parents_place() {
    let machine = Machine::new();
    let mut codex = Fake::start(&machine, "codex");
    write_rollout(&machine, "parent", FROM_USER, &[]);
    write_rollout(&machine, "child", r#"{"payload":{"parent_thread_id":"parent"}}"#, &[]);
    write_rollout(&machine, "side", r#"{"payload":{"forked_from_id":"parent"}}"#, &[]);
    codex.run(&format!("exec 5>>{} 6>>{}", rollout("parent"), rollout("child")));
    codex.report("working");
    await_session(&machine, Some("parent"));
    codex.hook("UserPromptSubmit", json!({ "session_id": "side" }));
    codex.report("done");
    await_saved(&machine, r#""left": "done""#);
    kill(&machine, &mut codex.terminal);
    assert_eq!(listed(&machine)[0]["session_id"], "parent");
}

#[test]
fn a_short_or_a_chinese_turn_is_found_among_many_transcripts() {
    let machine = Machine::new();
    machine.ok("mkdir -p ~/.codex/sessions/2025/01/01; cd ~/.codex/sessions/2025/01/01
        seq -f 'rollout-2025-01-01T00-00-00-%g.jsonl' 21000 | xargs touch -t 202501010000");
    let mut codex = Fake::start(&machine, "codex");
    for (id, turn) in [("short", ["hi", "Hello."]), ("chinese", ["修复测试", "已修复。"])] {
        write_rollout(&machine, "theirs", FROM_USER, &["this is a high tide", "Othello."]);
        converse(&machine, &mut codex, id, turn);
        await_session(&machine, Some(id));
    }
}

#[test]
fn a_switch_in_its_picker_is_followed_or_leaves_no_id() {
    let machine = Machine::new();
    write_rollout(&machine, "older", FROM_USER, &["Rename the billing module", "It is renamed."]);
    let mut codex = Fake::start(&machine, "codex");
    converse(&machine, &mut codex, "first", ["Fix the login test", "The fixture was stale."]);
    await_session(&machine, Some("first"));
    await_saved(&machine, r#""left": "done""#);
    for (rows, id) in [
        (["› Rename the billing module", "• It is renamed."], Some("older")),
        (["› Something of another machine", "• That is so."], None),
        (["› Fix the login test", "• The fixture was stale."], Some("first")),
    ] {
        codex.terminal.send("\r");
        draw(&mut codex, &rows);
        await_session(&machine, id);
    }
}

#[test]
fn a_conversation_that_was_continued_and_only_read_is_listed() {
    let machine = Machine::new();
    write_rollout(&machine, "older", FROM_USER, &["Rename the billing module", "It is renamed."]);
    write_rollout(&machine, "newer", FROM_USER, &["Rename the billing module", "It has no name."]);
    Fake::install(&machine, "codex");
    let mut codex = Fake::start_with(&machine, "codex", "-- codex resume --last");
    draw(&mut codex, &["› Rename the billing module", "• It is renamed."]);
    await_session(&machine, Some("older"));
    assert!(!stored(&machine).contains("billing"));
}

#[test]
fn with_no_id_the_only_session_with_its_title_is_opened() {
    let machine = Machine::new();
    let mut opencode = Fake::start(&machine, "opencode");
    opencode.title("OC | Rename the billing...");
    await_saved(&machine, "billing");
    kill(&machine, &mut opencode.terminal);
    machine.program("opencode", r#"[ "$1" = session ] && exec cat ~/sessions; echo "<$*>""#);
    for (other, arguments) in
        [("Fix the login", "<--session ours>"), ("Rename the billing API", "<>")]
    {
        let ours = json!({ "id": "ours", "title": "Rename the billing module" });
        machine.write("~/sessions", json!([{ "id": "other", "title": other }, ours]).to_string());
        let mut terminal = machine.terminal("exec ray-wrap resume proj");
        terminal.expect(arguments);
        terminal.wait();
    }
}

#[test]
fn a_lock_that_stays_open_after_a_switch_does_not_keep_its_id() {
    let machine = Machine::new();
    let texts = |prompt: &str, reply: &str| {
        format!("{}\n{}\n", json!({ "content": prompt }), json!({ "content": reply }))
    };
    machine.write(
        "~/.copilot/session-state/first/events.jsonl",
        texts("Fix the login test", "It was stale."),
    );
    machine.write(
        "~/.copilot/session-state/older/events.jsonl",
        texts("Rename the billing", "It is renamed."),
    );
    let mut copilot = Fake::start(&machine, "copilot");
    copilot.run("exec 5>~/.copilot/session-state/first/inuse.1.hold");
    await_session(&machine, Some("first"));
    copilot.terminal.send("\r");
    draw(&mut copilot, &["› Rename the billing", "• It is renamed."]);
    await_session(&machine, Some("older"));
    copilot.terminal.signal(Signal::HUP);
    copilot.terminal.wait();
    assert_eq!(listed(&machine)[0]["session_id"], "older");
}
