//! How long a wrapper takes to hear something, and to show it.

use std::process::Stdio;
use std::time::Duration;

use crate::child::READY;
use crate::rig::{Rig, milliseconds, print_spread};

const PAYLOAD: &str =
    r#"{"session_id":"1","hook_event_name":"Stop","last_assistant_message":"Done."}"#;

pub fn latency(rig: &Rig) {
    println!("\nUnder a wrapper");
    let mut session = rig.wrap("bench --child report");
    session.read_until(READY);
    let report = |n: usize| {
        std::thread::sleep(Duration::from_millis(5));
        let (key, title) = [(b"b", "❓ proj\x07"), (b"w", "● proj\x07")][n % 2];
        milliseconds(|| {
            session.send(key);
            session.read_until(title);
        })
    };
    print_spread("a status report to the title", (0..200).map(report).collect());

    let channel = rig.channel(session.terminal.pid.as_raw_nonzero());
    rig.machine.write("payload", PAYLOAD);
    let binary = rig.machine.path("~/bin/ray-wrap").display().to_string();
    for (name, program, arguments) in [
        ("`signal`", binary.as_str(), &["signal", "working"][..]),
        ("`hook`", binary.as_str(), &["hook", "claude"]),
        ("`true`, for scale", "/bin/true", &[]),
    ] {
        let call = |_| {
            let mut command = rig.machine.command(program);
            command.args(arguments).env("RAY_WRAP_CHANNEL", &channel).stdout(Stdio::null());
            command.stdin(std::fs::File::open(rig.machine.path("payload")).unwrap());
            milliseconds(|| assert!(command.status().unwrap().success()))
        };
        print_spread(name, (0..500).map(call).collect());
    }
}
