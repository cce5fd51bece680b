//! Harnesses that the user defines.

use serde_json::json;

use super::fake::Fake;
use super::strangers::{AGENT, turn};
use crate::support::{Machine, eventually};

const FILE: &str = "~/.config/ray-wrap/harnesses/zebra.toml";

/// The first example in the manual.
fn example() -> &'static str {
    include_str!("../../../docs/definitions.md")
        .split("```toml\n")
        .nth(1)
        .unwrap()
        .split("```")
        .next()
        .unwrap()
}

#[test]
fn a_harness_is_added_with_no_rust() {
    let machine = Machine::new();
    machine.write(FILE, format!("\u{feff}{}", example().replace('\n', "\r\n")));
    assert!(machine.ok("ray-wrap harnesses").contains("zebra.toml"));
    let mut zebra = Fake::start(&machine, "zebra");
    zebra.shows("idle");
    zebra.title("⏳ Tidy up");
    zebra.shows("working");
    zebra.hook("finished", json!({}));
    zebra.title("Tidy up");
    zebra.shows("done");
}

#[test]
fn a_definition_is_tried_on_a_recording() {
    let machine = Machine::new();
    machine.program("zebra", &AGENT.replace("It said:", "Oops:"));
    let mut zebra = machine.terminal("exec ray-wrap --format {state} --record a.cast -- zebra");
    zebra.expect_title("idle");
    turn(&machine, &mut zebra, "hello", ["working", "done"]);
    zebra.send("\r");
    zebra.wait();
    machine.write("zebra.toml", example());
    assert!(!machine.ok("ray-wrap replay a.cast").contains("error"));
    assert!(machine.ok("ray-wrap replay a.cast --definition zebra.toml").contains("error"));
}

#[test]
fn a_draft_of_any_name_adds_to_the_built_in_harness() {
    let machine = Machine::new();
    machine.write("draft.toml", "[title.broken]\nmatch = '^Broken'\nmeans = 'error'\n");
    let titles = ["✦  Working… (proj)", "Broken", "✋  Action Required (proj)"];
    let lines =
        (1..).zip(titles).map(|(at, title)| json!([at, "o", format!("\x1b]0;{title}\x07")]));
    let lines: String = lines.map(|line| format!("{line}\n")).collect();
    for (program, option) in [("gemini", ""), ("script", "--harness gemini")] {
        let identity = json!({ "program": program, "interactive": true });
        let header =
            json!({ "version": 2, "command": program, "ray_wrap": { "identity": identity } });
        machine.write("a.cast", format!("{header}\n{lines}"));
        let told = machine.ok(&format!("ray-wrap replay a.cast --definition draft.toml {option}"));
        let states: Vec<_> =
            told.lines().filter_map(|line| line.split_whitespace().nth(1)).collect();
        assert_eq!(states, ["idle", "working", "error", "question"], "{program}");
    }
}

#[test]
fn a_script_is_known_by_the_users_file_but_not_by_a_built_in_one() {
    let machine = Machine::new();
    machine.write(FILE, example());
    for (script, harness) in [("zebra.sh", "zebra"), ("claude.sh", "sh")] {
        machine.write(script, "true");
        let mut run =
            machine.terminal(&format!("exec ray-wrap --format {{harness}} -- sh {script}"));
        run.expect_title(harness);
    }
}

#[test]
fn a_rule_with_no_meaning_is_named() {
    let machine = Machine::new();
    machine.write(FILE, "\n[screen.busy]\nmatch = 'brewing'\n");
    let told = machine.ok("ray-wrap config --check 2>&1 || echo refused");
    assert!(told.contains("`screen.busy` needs `means`") && told.contains("refused"), "{told}");
}

#[test]
fn one_rule_of_a_built_in_harness_is_changed_and_the_rest_stay() {
    let machine = Machine::new();
    machine.write("~/.config/ray-wrap/harnesses/gemini.toml", "[title.working]\nmatch = '^Busy'\n");
    let mut gemini = Fake::start(&machine, "gemini");
    gemini.title("Busy");
    gemini.shows("working");
    gemini.title("✋  Action Required (proj)");
    gemini.shows("question");
}

#[test]
fn a_broken_definition_gets_one_line_and_the_program_runs() {
    let machine = Machine::new();
    machine.program("zebra", "echo runs");
    for rule in ["match = '('", "match = '(a{999}){999}'", "mach = 'a'", "means = 7", "match ="] {
        machine.write(FILE, format!("\n[screen.x]\n{rule}\n"));
        let output = machine.sh("ray-wrap -- zebra");
        assert_eq!((output.code, output.stdout.as_str()), (Some(0), "runs\n"));
        assert!(
            output.stderr.contains("zebra.toml:3: ") && output.stderr.lines().count() == 1,
            "{output:?}"
        );
        assert_eq!(machine.sh("ray-wrap config --check").code, Some(2));
    }
}

#[test]
fn every_built_in_definition_is_valid_as_a_users_file() {
    let machine = Machine::new();
    let names = machine.ok("ray-wrap harnesses | sed '1d; /^$/,$d' | cut -d' ' -f1");
    assert!(names.lines().count() >= 24);
    for name in names.lines() {
        machine.write(
            &FILE.replace("zebra", &format!("my-{name}")),
            machine.ok(&format!("ray-wrap harnesses {name}")),
        );
    }
    machine.ok("ray-wrap config --check");
}

#[test]
fn a_new_definition_is_applied_to_an_agent_that_runs() {
    let machine = Machine::new();
    machine.program("zebra", &AGENT.replace("It said:", "Oops:"));
    let mut zebra = machine.terminal("exec ray-wrap --format {state} -- zebra");
    zebra.expect_title("idle");
    machine.write(FILE, example());
    machine.ok("ray-wrap config --apply");
    turn(&machine, &mut zebra, "hello", ["working", "error"]);
}

#[test]
fn a_title_that_was_seen_before_is_read_by_the_new_rule() {
    let machine = Machine::new();
    machine.write(FILE, example());
    let mut zebra = machine.wrapped_shell("--harness zebra");
    zebra.run(r"printf '\033]0;%s\007' 'Busy: Tidy' Resting");
    zebra.expect_title("proj — Resting");
    machine.write(FILE, example().replace('⏳', "Busy:"));
    machine.config("title.format = '{state} {title}'");
    machine.ok("ray-wrap config --apply");
    zebra.expect_title("idle Resting");
    zebra.run(r"printf '\033]0;Busy: Tidy\007'");
    zebra.expect_title("working Tidy");
}

#[test]
fn each_definition_past_the_limits_is_named() {
    let comment = format!("#{}", "x".repeat(100 << 10));
    for (count, content, cause) in [(257, "", "256 files"), (3, comment.as_str(), "256 KiB")] {
        let machine = Machine::new();
        (1..=count)
            .for_each(|n| machine.write(&FILE.replace("zebra", &format!("z{n:03}")), content));
        let output = machine.sh("ray-wrap config --check");
        assert_eq!((output.code, output.stderr.lines().count()), (Some(2), 1), "{output:?}");
        assert!(
            output.stderr.contains(&format!("z{count:03}.toml")) && output.stderr.contains(cause)
        );
    }
}

#[test]
fn the_screen_is_shown_as_rules_see_it_but_without_a_draft() {
    let machine = Machine::new();
    machine.write(FILE, "[screen.version]\nmatch = 'zebra 1'\nmeans = 'background'\n");
    let rows = r"Hello\n\n──────────\n│ > \0337\n──────────\nzebra 1.0\0338";
    machine.program("zebra", &format!("printf '{rows}'; read -r _"));
    let mut zebra = machine.terminal("exec ray-wrap --format {state} --record a.cast -- zebra");
    zebra.expect_title("idle");
    let footer = "  6  status bottom        |zebra 1.0|  ← screen.version";
    let live = machine.ok("ray-wrap explain --screen");
    assert!(live.contains(footer) && live.contains("  4  input status bottom  |  >|"), "{live}");

    zebra.send("hunter2");
    zebra.expect("hunter2");
    eventually("the draft is hidden", || {
        machine.ok("ray-wrap explain --screen").contains("(typed by you)")
    });
    assert!(!machine.ok("ray-wrap explain --screen").contains("hunter2"));
    assert_eq!(machine.ok("find \"$XDG_RUNTIME_DIR\" ~ -name '*.screen'"), "");
    zebra.send("\r");
    zebra.wait();
    assert!(machine.ok("ray-wrap replay a.cast --screen").contains(footer));
    assert!(machine.ok("ray-wrap replay a.cast --at 0").contains("The screen at 0.000 s:\n\n"));
}

#[test]
fn a_file_with_one_rule_changes_nothing_else() {
    let machine = Machine::new();
    let repl =
        ["> ", "@key other", "1+1", "@key enter", "\n2\n> ", "\x1b]9;4;3\x07", "\x1b]9;4;0\x07"];
    let before = machine.states("zebra", &repl);
    machine.write(FILE, "[screen.error]\nmatch = 'Oops'\nmeans = 'error'\n");
    assert_eq!(machine.states("zebra", &repl), before);
    machine.write(FILE, "kind = 'agent'");
    assert_ne!(machine.states("zebra", &repl), before);
}

#[test]
fn a_rule_that_the_table_lacks_cannot_be_turned_off() {
    let machine = Machine::new();
    machine.write(FILE, "[shape]\nspinner = false\nspiner = false\n");
    assert!(machine.sh("ray-wrap config --check").stderr.contains("zebra.toml:3: `shape.spiner`"));
}
