//! `hook` runs inside a harness's turn, so nothing that it is given may show.

use serde_json::json;

use super::fake::Fake;
use crate::support::Machine;

const LIMIT: usize = 64 << 20;

/// A prompt hook's payload of exactly this size.
fn prompt_of(size: usize) -> String {
    let (head, tail) = (r#"{"prompt":"Tidy","padding":""#, r#""}"#);
    format!("{head}{}{tail}", "x".repeat(size - head.len() - tail.len()))
}

#[test]
fn any_call_succeeds_in_silence_and_changes_nothing() {
    let machine = Machine::new();
    let mut claude = Fake::start(&machine, "claude");
    let nested = format!(r#"{{"error":{}"#, "[".repeat(100_000));
    let payloads: [&[u8]; 6] =
        [b"garbage", b"[1]", b"null", b"{\"prompt\":", b"\xff\xfe\0", nested.as_bytes()];
    let mut calls = Vec::new();
    for (number, payload) in payloads.into_iter().enumerate() {
        machine.write(&format!("payload{number}"), payload);
        calls.push(format!("claude UserPromptSubmit <payload{number}"));
    }
    machine.write("empty", "");
    let unknown = ["", "claude", "nobody Stop", "claude Nothing", "--what claude -x Nothing more"];
    calls.extend(unknown.map(|words| format!("{words} <empty")));
    calls.push("claude Nothing <&-".to_owned());
    for call in &calls {
        let line = format!("ray-wrap hook {call} >>said 2>&1; echo $? >>codes");
        machine.ok(&line);
        claude.run(&line);
    }
    claude.shows("idle");
    assert_eq!(machine.read("said"), "");
    assert_eq!(machine.read("codes"), "0\n".repeat(2 * calls.len()));
}

#[test]
fn an_empty_or_untidy_payload_still_tells_its_event() {
    let machine = Machine::new();
    let mut claude = Fake::start(&machine, "claude");
    claude.run("ray-wrap hook claude UserPromptSubmit </dev/null");
    claude.shows("working");
    let stop =
        b"\xef\xbb\xbf{\"hook_event_name\":\"Stop\",\r\n\"last_assistant_message\":\"\xff?\"}\r\n";
    machine.write("payload", stop);
    claude.run("ray-wrap hook claude <payload");
    claude.shows("question: \u{fffd}?");
}

#[test]
fn a_payload_counts_up_to_the_limit_and_is_drained_past_it() {
    let machine = Machine::new();
    let mut claude = Fake::start(&machine, "claude");
    machine.write("fits", prompt_of(LIMIT));
    for (writer, state) in
        [("cat fits fits fits", "idle"), ("cat fits; echo", "idle"), ("cat fits", "working")]
    {
        let hook = "ray-wrap hook claude UserPromptSubmit";
        claude.run(&format!("{{ {writer}; echo $? >said; }} | {hook} >>hook 2>&1; echo $? >>said"));
        claude.shows(state);
        assert_eq!(machine.read("said") + &machine.read("hook"), "0\n0\n", "{writer}");
    }
}

#[test]
fn a_pipe_left_open_does_not_hold_the_hook() {
    let machine = Machine::new();
    let mut claude = Fake::start(&machine, "claude");
    claude.run("mkfifo pipe; exec 7<>pipe; echo {} >&7");
    claude.run("ray-wrap hook claude UserPromptSubmit <pipe");
    claude.shows("working");
}

#[test]
fn a_payloads_words_stay_text() {
    let machine = Machine::new();
    let mut claude = Fake::start(&machine, "claude");
    let command = "a\u{1b}]0;x\u{7}\n{state} $(touch b)";
    claude.hook("PermissionRequest", json!({ "tool_input": { "command": command } }));
    claude.shows("question: a {state} $(touch b)");
    assert!(!machine.path("b").exists());
}
