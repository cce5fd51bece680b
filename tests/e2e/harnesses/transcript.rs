//! Copilot's reply, which reaches its transcript only after the hook that ends the turn.

use serde_json::{Value, json};

use super::fake::{Fake, hook_line, quoted};
use crate::support::{Machine, eventually};
use crate::tmux::Tmux;

fn said(text: &str) -> Value {
    json!({ "type": "assistant.message", "data": { "content": text, "toolRequests": [] } })
}

/// A whole turn as a line for the shell. Only `events` tell one from another.
fn turn(machine: &Machine, timestamp: u64, events: &[Value]) -> String {
    let path = machine.path("events.jsonl");
    let stop = json!({ "sessionId": "s", "timestamp": timestamp, "transcriptPath": path });
    let prompted = json!({ "type": "user.message" });
    let stopped =
        json!({ "type": "hook.start", "data": { "hookType": "agentStop", "input": stop } });
    let all = [&prompted].into_iter().chain(events).chain([&stopped]);
    let lines: Vec<String> = all.map(|event| quoted(&event.to_string())).collect();
    [
        hook_line("copilot", "userPromptSubmitted", &json!({ "sessionId": "s", "prompt": "go" })),
        hook_line("copilot", "agentStop", &stop),
        format!(r"sleep 0.1; printf '%s\n' {} >>events.jsonl", lines.join(" ")),
    ]
    .join("; ")
}

#[track_caller]
fn finish_turn(machine: &Machine, copilot: &mut Fake, timestamp: u64, events: &[Value]) {
    copilot.run(&turn(machine, timestamp, events));
    let path = machine.path("events.jsonl").display().to_string();
    eventually("the transcript was read", || !machine.ok("ps -A -ww -o args=").contains(&path));
}

#[test]
fn only_this_turns_own_last_words_can_ask() {
    let machine = Machine::new();
    machine.config("[title]\ndone-ttl-seconds = 3600");
    let mut copilot = Fake::start(&machine, "copilot");
    let (mut of_subagent, mut before_tool) = (said("Mine?"), said("Which file?"));
    of_subagent["agentId"] = "aide".into();
    before_tool["data"]["toolRequests"] = json!([{ "name": "bash" }]);
    let turns = [
        (vec![said("Two ways.\n\nWhich one?")], "question: Which one?"),
        (vec![], "done"),
        (vec![said("Why?"), "cut sho".into(), said("Fixed."), of_subagent], "done"),
        (vec![before_tool], "done"),
        (vec![said(&format!("{}\nShip it?", "é".repeat(9000)))], "question: Ship it?"),
        (vec![said("Shipped.")], "done"),
    ];
    for (timestamp, (events, state)) in (1..).zip(turns) {
        finish_turn(&machine, &mut copilot, timestamp, &events);
        copilot.shows(state);
    }
}

#[test]
fn the_rule_can_be_turned_off() {
    let machine = Machine::new();
    machine.config("[title]\ndone-ttl-seconds = 3600\nquestion-mark = false");
    let mut copilot = Fake::start(&machine, "copilot");
    finish_turn(&machine, &mut copilot, 1, &[said("Which one?")]);
    copilot.shows("done");
}

#[test]
fn it_reaches_a_pane_with_no_wrapper_and_goes_with_the_harness() {
    let Some(mut tmux) = Tmux::start("", "") else { return };
    let turn = turn(&tmux.machine, 1, &[said("Which one?")]);
    tmux.machine.program("copilot", &format!("{turn}; read -r line"));
    tmux.type_in("%0", "copilot; tmux rename-window gone");
    tmux.client.expect_title("❓ proj");
    tmux.type_in("%0", "");
    tmux.client.expect_title("gone");
}
