//! Programs with no definition, and finding the one that really runs.

use super::fake::Fake;
use crate::support::{Machine, Terminal, eventually, lacks};

/// An agent of a kind that no recording has. A prompt says how its turn is to end, and the turn
/// goes on until the file `go` is there.
pub const AGENT: &str = r#"exec perl -CO -Mutf8 -e '
    $| = 1; system "stty raw -echo"; print "\e[?2004h";
    sub draw { print "\e[H\e[J", join("\r\n", @said, "", @_) }
    sub rest { draw @_, "═" x 40, "» ", "═" x 40, "zebra 1.0"; print "\e[2A\e[3G" }
    sub work { rest(qw(◐ ◓ ◑ ◒)[$n++ % 4] . " Pondering"), select undef, undef, undef, 0.08 until unlink "go" }
    sub line { my $line; $line .= $key while sysread STDIN, $key, 1 and $key ne "\r"; $line }
    rest;
    while ($prompt = line) {
        if ($prompt eq "/clear") {
            @said = (); rest("Loading $_ skills"), select undef, undef, undef, 0.15 for 1 .. 6;
            rest "A fresh session"; next;
        }
        push @said, "» $prompt", ""; work;
        if ($prompt eq "delete") { draw "Remove build?", "▸ 1. Approve", "  2. Refuse"; line; work }
        push @said, $prompt eq "ask" ? ("Which one?", "", "1. Red", "2. Blue") : ("It asked:", "❯ 1. Yes", "  2. No", "", "It said: no more."), "";
        rest;
    }'"#;

fn start(machine: &Machine, command: &str) -> Terminal {
    machine
        .terminal(&format!("PS1='$ ' exec ray-wrap --format '{{state}} {{harness}}' -- {command}"))
}

pub fn turn(machine: &Machine, terminal: &mut Terminal, prompt: &str, titles: [&str; 2]) {
    terminal.send(format!("{prompt}\r"));
    terminal.expect_title(titles[0]);
    machine.write("go", "");
    terminal.expect_title(titles[1]);
}

#[test]
fn an_unknown_agent_has_every_state_by_its_shape() {
    let machine = Machine::new();
    machine.program("zebra", AGENT);
    let mut zebra = start(&machine, "zebra");
    zebra.expect_title("idle zebra");
    turn(&machine, &mut zebra, "hello", ["working zebra", "done zebra"]);
    turn(&machine, &mut zebra, "ask", ["working zebra", "question zebra"]);
    machine.ok("ray-wrap wait --for question");
    assert_eq!(machine.status()[0]["kind"], "reply");
    turn(&machine, &mut zebra, "delete", ["working zebra", "question zebra"]);
    eventually("the dialog was listed", || {
        machine.status()[0]["detail"].as_str().is_some_and(|detail| detail.contains("2. Refuse"))
    });
    let explained = machine.ok("ray-wrap explain");
    for part in ["rule: shape.dialog", "| Remove build?", "silent so far: report, hook"] {
        assert!(explained.contains(part), "{explained}");
    }
    turn(&machine, &mut zebra, "", ["working zebra", "done zebra"]);
}

#[test]
fn a_command_is_no_turn_even_if_it_is_sent_before_it_is_drawn() {
    let machine = Machine::new();
    machine.program("zebra", AGENT);
    let mut zebra = start(&machine, "zebra");
    zebra.expect_title("idle zebra");
    zebra.send("/clear\r");
    zebra.expect("A fresh session");
    assert_eq!(zebra.titles().last().unwrap(), "idle zebra");
    turn(&machine, &mut zebra, "read a/b", ["working zebra", "done zebra"]);
}

#[test]
fn guessing_can_be_turned_off() {
    let machine = Machine::new();
    assert_eq!(machine.states("script", &["Go on? [y/N] "]), ["working", "question"]);
    machine.config("title.guess = false");
    assert_eq!(machine.states("script", &["Go on? [y/N] "]), ["working"]);
}

#[test]
fn a_script_that_stops_at_a_prompt_asks() {
    let machine = Machine::new();
    for (prompt, kind) in [
        ("Go on? [y/N] ", "permission"),
        (r"Sure? (y/n)\n", "permission"),
        ("  Enter a value: ", "question"),
        ("[sudo] password for me: ", "auth"),
    ] {
        machine.program(
            "job",
            &format!("printf '{prompt}'; read -r _; echo on; until [ -e end ]; do sleep 0.1; done"),
        );
        let mut job = start(&machine, "job");
        job.expect_title("question job");
        let agent = machine
            .ok(&format!("ray-wrap wait {} --for question --json", job.pid.as_raw_nonzero()));
        assert!(agent.contains(&format!(r#""kind":"{kind}""#)), "{agent}");
        job.send("y\r");
        job.expect_title("working job");
    }
}

#[test]
fn a_harness_is_found_behind_a_launcher_or_a_script() {
    let machine = Machine::new();
    Fake::install(&machine, "gemini");
    machine.program("my-agent", "gemini; :");
    let mut gemini = Fake::start_as(&machine, "gemini", "{state} {harness}", "-- my-agent");
    gemini.shows("idle gemini");
    gemini.title("✋  Action Required (proj)");
    gemini.shows("question gemini");
}

#[test]
fn a_wrapped_shell_follows_each_job_and_its_directory() {
    if lacks("less") {
        return;
    }
    let machine = Machine::new();
    machine.write("tree/text", "Proceed?\n> 1. Yes\n  2. No\nPassword:");
    let mut shell = start(&machine, "sh");
    shell.expect_title("idle sh");
    shell.send("cd tree; sleep 100\r");
    shell.until("it worked", |shell| shell.titles().last().unwrap().starts_with("working"));
    eventually("it had moved", || {
        machine.status()[0]["directory"].as_str().unwrap().ends_with("/tree")
    });
    shell.send("\x03");
    shell.expect_title("idle sh");
    shell.send("while [ ! -e end ]; do sleep 0.15; done\r");
    shell.expect_title("working sh");
    machine.write("tree/end", "");
    shell.expect_title("idle sh");
    shell.send("less text\r");
    shell.expect("Password:");
    eventually("the pager was noticed", || machine.ok("ray-wrap explain").contains("less"));
    assert!(!shell.titles().iter().any(|title| title.starts_with("question")));
    assert_eq!(machine.states("less text", &["Password:"]), ["idle"]);
}
