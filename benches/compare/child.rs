//! The programs that run under a relay: this same binary, so that they cost the same everywhere.

use std::io::{Read, Write};

use rustix::termios::{self, LocalModes, OptionalActions};

pub const READY: &str = "ready";
pub const FINISHED: &str = "finished";

pub fn act(role: &[&str]) {
    let mut out = std::fs::File::options().write(true).open("/dev/tty").unwrap();
    let mut modes = termios::tcgetattr(&out).unwrap();
    modes.local_modes.remove(LocalModes::ICANON | LocalModes::ECHO);
    // Output stays cooked, as it is under Node's and most other raw modes.
    termios::tcsetattr(&out, OptionalActions::Now, &modes).unwrap();
    let content = role.get(1).map(|file| std::fs::read(file).unwrap()).unwrap_or_default();
    out.write_all(READY.as_bytes()).unwrap();

    // `q` ends it.
    let keys = std::io::stdin().lock().bytes().map_while(Result::ok).take_while(|&key| key != b'q');
    for key in keys {
        match role {
            ["echo"] => out.write_all(&[key]).unwrap(),
            ["report"] => {
                let state = if key == b'b' { "blocked" } else { "working" };
                out.write_all(format!("\x1b]7501;state={state}\x1b\\").as_bytes()).unwrap();
            }
            ["flood", _, times] => {
                for _ in 0..times.parse::<u64>().unwrap() {
                    content.chunks(1 << 16).for_each(|chunk| out.write_all(chunk).unwrap());
                }
                out.write_all(format!("\x1b[m\x1b[2J\x1b[H{FINISHED}").as_bytes()).unwrap();
            }
            _ => panic!("no such role: {role:?}"),
        }
    }
}
