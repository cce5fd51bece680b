//! The worst that output, resizes and rules can do to memory and to the echo of a key.

use std::time::Duration;

use rustix::termios::{Winsize, tcsetwinsize};

use crate::child::{FINISHED, GO, READY, echo_of};
use crate::footprint::{SETTLING, sum};
use crate::rig::{Rig, Session, milliseconds, percentile};

const ROUNDS: usize = 12;
/// Enough, at their pace, to be typed during the looks that follow the output.
const KEYS: usize = 50;
const KEY_INTERVAL: Duration = Duration::from_millis(5);
const RULE: &str = "region = 'bottom'\nmatch = '(?i)(\\w+\\W*){1,20}zzz'\nmeans = 'error'";
const DEFINITIONS: &str = "~/.config/ray-wrap/harnesses";

struct Case {
    name: &'static str,
    /// Columns and rows.
    size: (u16, u16),
    output: String,
    resizes: bool,
    has_rules: bool,
}

pub fn cases(rig: &Rig) {
    let full = |(columns, rows): (u16, u16)| {
        ("lorem ipsum ".repeat(usize::from(columns) / 12) + "\n").repeat(rows.into())
    };
    let (usual, limit) = ((200, 60), (1000, 500));
    let case = |name, size, output| Case { name, size, output, resizes: false, has_rules: false };
    for case in [
        case("30,000 short lines", usual, "12345\n".repeat(30_000)),
        Case { resizes: true, ..case("a resize before each key", usual, full(usual)) },
        case("a full screen of 1000 × 500", limit, full(limit)),
        Case { has_rules: true, ..case("the heaviest rules", usual, full(usual)) },
    ] {
        println!("\nWorst case: {}", case.name);
        println!("{:10}{:>12}{:>12}{:>12}{:>12}", "", "p50 µs", "p99 µs", "peak KB", "after KB");
        rig.machine.write("output", &case.output);
        rig.machine.ok(&format!("rm -rf {DEFINITIONS}"));
        // The two whose screen rules count for the benchmark's harness, each with as many as it may.
        for (name, count) in [("gemini", 30), ("any", 25)].iter().filter(|_| case.has_rules) {
            let rule = |n| {
                format!("[screen.{name}{n}]\n{}\n", RULE.replace("zzz", &format!("z{name}{n}")))
            };
            rig.machine.write(
                &format!("{DEFINITIONS}/{name}.toml"),
                (0..*count).map(rule).collect::<String>(),
            );
        }
        rig.machine.ok("ray-wrap config --check");
        for (name, relay) in rig.relays(&["ray-wrap", "dtach", "tmux"]) {
            let [median, high, peak, after] = measure(rig, relay, &case);
            println!("{name:10}{median:12.0}{high:12.0}{peak:12}{after:12}");
        }
    }
    rig.machine.ok(&format!("rm -rf {DEFINITIONS}"));
}

fn measure(rig: &Rig, relay: &str, case: &Case) -> [f64; 4] {
    let (columns, rows) = case.size;
    let call = relay.replace("PROGRAM", "bench --child worst output");
    let mut session =
        Session::of(rig.machine.terminal(&format!("stty cols {columns} rows {rows}; exec {call}")));
    session.read_until(READY);
    let mut samples = Vec::new();
    for key in 0..ROUNDS * KEYS {
        if key % KEYS == 0 {
            session.send(&[GO]);
            session.read_until(FINISHED);
        }
        if case.resizes {
            let ws_col = columns - (key % 7) as u16 * 20;
            let size = Winsize { ws_col, ws_row: rows, ws_xpixel: 0, ws_ypixel: 0 };
            tcsetwinsize(session.terminal.master.as_ref().unwrap(), size).unwrap();
        }
        std::thread::sleep(KEY_INTERVAL);
        samples.push(
            1e3 * milliseconds(|| {
                session.send(b"~");
                session.read_until(&echo_of(key).to_string());
            }),
        );
    }
    std::thread::sleep(SETTLING);
    // The relay's two processes: the one on the terminal, and the program's parent.
    let pids = [
        session.terminal.pid.as_raw_nonzero().get().into(),
        rig.machine.read("parent").parse().unwrap(),
    ];
    let (peak, after) = (sum(&pids, "status", "VmHWM:"), sum(&pids, "smaps_rollup", "Pss_Anon:"));
    session.send(b"q");
    session.read_to_end();
    [percentile(&mut samples, 50), percentile(&mut samples, 99), peak as f64, after as f64]
}
