//! What the user types into a field is never published.

use crate::support::{Machine, eventually};

/// Draws `screen` with each line that it reads in place of FIELD, and echoes no key itself.
const AGENT: &str = r#"stty -echo -icanon; text=$1
while :; do
    printf '\033[?25l\033[H\033[J'; sed "s/FIELD/$text/" screen
    text=$(dd bs=99 count=1 2>/dev/null | tr -d '\n')
done"#;

#[test]
fn text_in_a_dialogs_field_is_in_no_file() {
    let frame = "─".repeat(30);
    let form = format!(
        "Enter your API key\n│ ╭{frame}╮\n│ │ FIELD\n│ ╰{frame}╯\n(Enter to submit, Esc to cancel)\n"
    );
    let bare_form = "Enter your API key\nKey: FIELD\n(Enter to submit, Esc to cancel)\n";
    let menu = "Which key?\n  1. The old one\n  2. A new one\n❯ 3. FIELD\n";
    for (screen, at_first, keys) in [
        (form.as_str(), "hunter2-stored", "hunter2"),
        (bare_form, "", "hunter2\r"),
        (menu, "Type something", "hunter2? yes"),
    ] {
        let machine = Machine::new();
        machine.program("zebra", AGENT);
        machine.write("screen", screen.replacen('\n', "\n(old)\n", 1));
        let call = format!("exec ray-wrap --harness gemini -- zebra '{at_first}'");
        let mut zebra = machine.terminal(&call);
        zebra.expect_title("❓ proj");
        let detail = || machine.status()[0]["detail"].to_string();
        eventually("the dialog was published", || detail().contains("(old)"));
        assert!(!detail().contains("hunter2"), "{}", detail());
        // This row goes in the frame that has the echo, and so shows that the frame has been read.
        machine.write("screen", screen);
        zebra.send(keys);
        eventually("the echo was read", || !detail().contains("(old)"));
        assert_eq!(machine.sh("grep -rl hunter2 ~/run --include='*.json'").stdout, "", "{screen}");
        assert_eq!(machine.status()[0]["message"], screen.lines().next().unwrap());
    }
}

#[test]
fn an_ended_agents_prompt_goes_at_the_next_run_once_its_minute_is_over() {
    let machine = Machine::new();
    machine.ok("ray-wrap -- ray-wrap signal working --task hunter2");
    let search = "grep -rl hunter2 ~/run/ray-wrap/ended";
    machine.ok(&format!(
        "{search}; find ~/run/ray-wrap/ended -type f -exec touch -t 200001010000 {{}} +"
    ));
    machine.ok("ray-wrap -- true");
    eventually("it was gone", || machine.sh(search).stdout.is_empty());
}
