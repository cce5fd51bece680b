//! Strangers with none of the known shapes, and the programs that are not to be taken for them.

use crate::support::Machine;

const READ: &str = r#"@foreground {"identity":{},"keyboard":"read"}"#;
const UNREAD: &str = r#"@foreground {"identity":{},"keyboard":"unread"}"#;
const PASTE_MODE: &str = "\x1b[?2004h";

/// The whole screen, with the cursor hidden below it.
fn draw(rows: &str) -> String {
    format!("\x1b[?25l\x1b[H\x1b[J{rows}\n")
}

#[test]
fn an_input_is_where_typing_lands_and_its_heading_is_no_reply() {
    let screen = |said: &str, draft: &str| draw(&format!("{said}\nWhat next?\n:: {draft}\nzebra"));
    let spin = |glyph| screen(&format!("you: tidy up\n\n{glyph} Pondering\n"), "");
    let steps = [
        PASTE_MODE,
        &screen("Welcome\n", ""),
        "@key other",
        &format!("+{}", screen("Welcome\n", "tidy up")),
        "@key enter",
        &spin('◐'),
        &spin('◓'),
        &spin('◑'),
        &screen("you: tidy up\n\nIt is tidy.\n", ""),
        "",
    ];
    assert_eq!(Machine::new().states("zebra", &steps), ["working", "idle", "working", "done"]);
}

#[test]
fn a_line_program_is_an_agent_only_if_it_answers_words_with_words() {
    for (prompt, reply, end) in [
        ("tidy the parser", "It is tidy.", "done"),
        ("tidy the parser", "Which one?", "question"),
        ("tidy the parser", "(nil)", "idle"),
        ("print(slow())", "It is tidy.", "idle"),
    ] {
        let reply = format!("{reply}\n> ");
        let steps = [READ, "> ", "@key other", prompt, "@key enter", "\n", "", &reply, ""];
        let states = Machine::new().states("zebra", &steps);
        assert_eq!(states, ["working", "idle", "working", end], "{prompt}: {reply}");
    }
}

#[test]
fn a_script_that_asks_again_is_no_chat_and_never_done_in_between() {
    let ask = [READ, "Answer: ", "", "@key other", "no thank you", "@key enter", "\n", UNREAD];
    let steps = [&ask[..], &["", "Error: say more.\n"], &ask[..3]].concat();
    let states = Machine::new().states("survey today", &steps);
    assert_eq!(states, ["working", "question", "working", "question"]);
}

#[test]
fn a_box_that_is_sent_code_is_a_repl_and_one_that_never_answers_comes_to_rest() {
    let screen =
        |said: &str, draft: &str| draw(&format!("{said}\n──────────\n> {draft}\n──────────"));
    for (prompt, reply, states) in [
        ("1+1", "\n2", &["idle"][..]),
        ("pass", "", &["idle"]),
        ("buy some milk", "", &["idle", "working", "idle"]),
        ("what is that", "\n42", &["idle", "working", "done"]),
    ] {
        let said = screen(&format!("> {prompt}{reply}"), "");
        let steps = [&screen("", ""), "@key other", &screen("", prompt), "@key enter", &said];
        let steps = [&steps[..], &[""; 25]].concat();
        assert_eq!(Machine::new().states("zebra", &steps)[1..], *states, "{prompt}");
    }
}

#[test]
fn a_report_that_only_says_idle_leaves_the_outcome_to_the_screen() {
    let report = |state: &str| format!("\x1b]7501;state={state}\x1b\\");
    let screen = |said: &str| draw(&format!("{said}\n\n──────────\n> \n──────────"));
    let (working, idle) = (report("working") + &screen("> tidy up"), report("idle"));
    for (earlier, key, reply, end) in [
        ("idle", "", "It is tidy.", "done"),
        ("idle", "", "Which one?", "question"),
        ("idle", "", "\x1b[31mError: refused\x1b[m", "error"),
        ("idle", "", "", "idle"),
        ("idle", "@key escape", "It is half\n\nInterrupted", "idle"),
        ("done", "", "It is half", "idle"),
    ] {
        let (start, end_of_turn) = (
            report(earlier) + &screen("Welcome"),
            screen(&format!("> tidy up\n\n{reply}")) + &idle,
        );
        let steps =
            [&start, "@key other", "@key enter", &working, key, &end_of_turn, "", &idle, ""];
        let states = Machine::new().states("kilo", &steps);
        assert_eq!(states[states.len() - 2..], ["working", end], "{reply}: {states:?}");
    }
}
