//! `resume`, with scripts for harnesses. `tests/lab` has the real ones.

mod background;
mod ending;
mod launch;
mod list;
mod session;

use std::path::PathBuf;

use rustix::process::Signal;
use serde_json::Value;

use crate::support::{Machine, Terminal, eventually};

const STORE: &str = "~/.local/state/ray-wrap/resume";
const AWKWARD: &str = "C#(touch ran) $x 'y';";
const BYPASS: &str = "--dangerously-skip-permissions";

fn entries(machine: &Machine) -> Vec<PathBuf> {
    let paths = std::fs::read_dir(machine.path(STORE)).into_iter().flatten().flatten();
    paths.map(|file| file.path()).filter(|path| path.extension() == Some("json".as_ref())).collect()
}

fn stored(machine: &Machine) -> String {
    entries(machine).into_iter().flat_map(std::fs::read_to_string).collect()
}

#[track_caller]
fn await_saved(machine: &Machine, text: &str) {
    eventually(&format!("{text} was saved"), || stored(machine).contains(text));
}

fn listed(machine: &Machine) -> Vec<Value> {
    serde_json::from_str(&machine.ok("ray-wrap resume --json")).unwrap()
}

/// Ends it as a power cut would, and waits until the leader of its terminal has let go too.
fn kill(machine: &Machine, terminal: &mut Terminal) {
    let before = listed(machine).len();
    terminal.signal(Signal::KILL);
    terminal.wait();
    eventually("it was listed", || listed(machine).len() > before);
    machine.ok("rm -rf ~/run/*");
}

/// A `claude` that has a turn in the session `$SESSION`, and then exits with the code that is typed.
/// It prints its directory, its arguments and the values of two variables.
fn install(machine: &Machine) {
    let turn = ["UserPromptSubmit", "Stop"].map(|event| {
        format!(r#"echo "{{\"session_id\":\"$SESSION\"}}" | ray-wrap hook claude {event}"#)
    });
    let start = r#"echo "<$(pwd -P)|$*|$JAILED|$ANTHROPIC_BASE_URL|$ANTHROPIC_AUTH_TOKEN>""#;
    let script =
        format!("{start}\nif [ $SESSION ]; then {}; fi\nread -r code; exit $code", turn.join(";"));
    machine.program("claude", &script);
}

/// `line` is run by a shell in an awkward directory, with `$WRAP` for the wrapper's call.
fn start_line(machine: &Machine, name: &str, line: &str) -> Terminal {
    install(machine);
    machine.write(&format!("{AWKWARD}/file"), "");
    let wrap = format!("WRAP='ray-wrap --no-hooks --name {name} --'");
    let mut terminal =
        machine.terminal(&format!("cd C*; export SESSION=id-{name}; {wrap}; {line}"));
    terminal.expect_title(&format!("✓ {name}"));
    await_saved(machine, &format!("id-{name}"));
    await_saved(machine, r#""left": "done""#);
    terminal
}

fn start(machine: &Machine, name: &str, arguments: &str) -> Terminal {
    start_line(machine, name, &format!("exec $WRAP claude {arguments}"))
}

pub fn cut_off(machine: &Machine, name: &str) {
    kill(machine, &mut start(machine, name, ""));
}
