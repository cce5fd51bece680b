//! What can be measured of every relay.

use std::time::Duration;

use crate::child::{FINISHED, GO, READY};
use crate::rig::{Better, Rig, milliseconds};
use crate::workloads;

pub fn throughput(rig: &Rig) {
    let all = [
        ("plain text", workloads::plain()),
        ("TUI frames", workloads::frames()),
        ("recorded harnesses", workloads::recordings()),
    ];
    for (name, content) in all {
        rig.machine.write("output", &content);
        rig.compare(&format!("Throughput, {name} (MB/s)"), 120, Better::Higher, |relay| {
            let mut session = rig.start(relay, "bench --child flood output 1");
            session.read_until(READY);
            let time = milliseconds(|| {
                session.send(&[GO]);
                session.read_until(FINISHED);
            });
            session.send(b"q");
            session.read_to_end();
            vec![content.len() as f64 / 1e3 / time]
        });
    }
}

pub fn echo(rig: &Rig) {
    rig.compare("Key to echo (µs)", 24, Better::Lower, |relay| {
        let mut session = rig.start(relay, "bench --child echo");
        session.read_until(READY);
        let mut press = |_| {
            // A typist's keys find everything asleep.
            std::thread::sleep(Duration::from_millis(2));
            1e3 * milliseconds(|| {
                session.send(b"~");
                session.read_until("~");
            })
        };
        let samples = (0..60).map(&mut press).collect();
        session.send(b"q");
        session.read_to_end();
        samples
    });
}

/// Until the terminal has read the last byte, at the pace of a fast and of a slow emulator.
pub fn interrupt(rig: &Rig) {
    rig.machine.write("output", workloads::plain());
    for (name, pause) in [("reads at once", 0), ("takes 1 ms a read", 1)] {
        rig.compare(
            &format!("Ctrl-C under a flood, in a terminal that {name} (ms)"),
            15,
            Better::Lower,
            |relay| {
                let mut session = rig.start(relay, "bench --child flood output 1000000");
                session.read_until(READY);
                session.send(&[GO]);
                let read = |session: &mut crate::rig::Session| {
                    std::thread::sleep(Duration::from_millis(pause));
                    !session.read().is_empty()
                };
                let start = std::time::Instant::now();
                while start.elapsed() < Duration::from_millis(100) && read(&mut session) {}
                vec![milliseconds(|| {
                    session.send(b"\x03");
                    while read(&mut session) {}
                })]
            },
        );
    }
}

pub fn start(rig: &Rig) {
    rig.compare("Running `true` (ms)", 200, Better::Lower, |relay| {
        let relay = relay.replace("--harness gemini ", "");
        vec![milliseconds(|| rig.start(&relay, "/bin/true").read_to_end())]
    });
}
