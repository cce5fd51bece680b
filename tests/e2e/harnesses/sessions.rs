//! A harness that reports the sessions of its other terminals too, as OpenCode 2 does.

use serde_json::json;

use super::fake::Fake;
use crate::support::{Machine, eventually};

/// The root record comes first, and repeats the session's.
fn report(opencode: &mut Fake, session: &str, state: &str) {
    opencode.report(&format!("{state}:app=opencode"));
    opencode.report(&format!("{state}:id={session}:app=opencode"));
}

/// The entry that `status` reads is written a little after the title.
#[track_caller]
fn expect_session(machine: &Machine, opencode: &Fake, id: Option<&str>) {
    let step = opencode.last_step();
    eventually("status had the last step", || machine.status()[0]["step"] == step.as_str());
    assert_eq!(machine.status()[0]["session_id"], json!(id));
}

#[test]
fn only_a_session_that_was_prompted_here_gives_the_state_and_the_id() {
    let machine = Machine::new();
    let mut opencode = Fake::start(&machine, "opencode");
    opencode.report("idle:app=opencode");
    report(&mut opencode, "ses_theirs", "working");
    opencode.shows("idle");
    expect_session(&machine, &opencode, None);

    opencode.terminal.send("\r");
    opencode.run(
        r"read -r _; printf '\033]7501;state=%s\033\\' blocked:id=ses_theirs working:id=ses_ours",
    );
    opencode.shows("working");
    expect_session(&machine, &opencode, Some("ses_ours"));
    report(&mut opencode, "ses_ours", "blocked");
    opencode.shows("question");

    opencode.report("clear:id=ses_ours");
    report(&mut opencode, "ses_theirs", "working");
    opencode.shows("idle");
    // A subagent's end can start a turn with no key.
    report(&mut opencode, "ses_ours", "working");
    opencode.shows("working");
    expect_session(&machine, &opencode, Some("ses_ours"));
}

#[test]
fn two_sessions_that_begin_with_one_prompt_leave_no_id() {
    let machine = Machine::new();
    let mut opencode = Fake::start(&machine, "opencode");
    opencode.terminal.send("\r");
    opencode.run(r"read -r _; printf '\033]7501;state=working:id=%s\033\\' ses_one ses_two");
    opencode.shows("working");
    expect_session(&machine, &opencode, None);
}

#[test]
fn a_prompt_on_the_command_line_needs_no_key() {
    let machine = Machine::new();
    Fake::install(&machine, "opencode");
    let mut opencode = Fake::start_with(&machine, "opencode", "-- opencode --prompt tidy");
    opencode.report("idle:app=opencode");
    report(&mut opencode, "ses_ours", "working");
    opencode.shows("working");
    expect_session(&machine, &opencode, Some("ses_ours"));
}
