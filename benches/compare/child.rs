//! The programs that run under a relay: this same binary, so that they cost the same everywhere.

use std::io::{Read, Write};

use rustix::termios::{self, LocalModes, OptionalActions};

pub const READY: &str = "ready";
pub const FINISHED: &str = "ENDOFOUTPUT";
/// Starts a flood. It is in no answer that a terminal gives to the queries in a recording.
pub const GO: u8 = b'%';

const SPINNER_FRAMES: usize = 100;
const SPINNER_FRAME: std::time::Duration = std::time::Duration::from_millis(80);

/// Another for each key, so that a redraw of an earlier one is not taken for it.
pub fn echo_of(count: usize) -> char {
    char::from_u32(0x4e00 + count as u32).unwrap()
}

pub fn act(role: &[&str]) {
    let mut out = std::fs::File::options().write(true).open("/dev/tty").unwrap();
    let mut modes = termios::tcgetattr(&out).unwrap();
    modes.local_modes.remove(LocalModes::ICANON | LocalModes::ECHO);
    // Output stays cooked, as it is under Node's and most other raw modes.
    termios::tcsetattr(&out, OptionalActions::Now, &modes).unwrap();
    let content = role.get(1).map(|file| std::fs::read(file).unwrap()).unwrap_or_default();
    if let ["worst", _] = role {
        std::fs::write("parent", std::os::unix::process::parent_id().to_string()).unwrap();
    }
    out.write_all(READY.as_bytes()).unwrap();
    let mut echoes = (0..).map(echo_of);

    // `q` ends it.
    let keys = std::io::stdin().lock().bytes().map_while(Result::ok).take_while(|&key| key != b'q');
    for key in keys {
        match role {
            ["echo"] => out.write_all(&[key]).unwrap(),
            ["report"] => {
                let state = if key == b'b' { "blocked" } else { "working" };
                out.write_all(format!("\x1b]7501;state={state}\x1b\\").as_bytes()).unwrap();
            }
            ["flood", ..] if key != GO => {}
            ["flood", _, times] => {
                for _ in 0..times.parse::<u64>().unwrap() {
                    content.chunks(1 << 16).for_each(|chunk| out.write_all(chunk).unwrap());
                }
                out.write_all(format!("\x1b[m\x1b[2J\x1b[H{FINISHED}").as_bytes()).unwrap();
            }
            ["worst", _] if key == GO => {
                out.write_all(&[&content, FINISHED.as_bytes(), b"\n"].concat()).unwrap()
            }
            ["worst", _] => {
                out.write_all(format!("\r{}", echoes.next().unwrap()).as_bytes()).unwrap()
            }
            ["spin"] => {
                for frame in ['⠋', '⠙', '⠹', '⠸'].into_iter().cycle().take(SPINNER_FRAMES) {
                    out.write_all(
                        format!("\x1b[57H{frame} Working (esc to interrupt)\x1b[59;3H").as_bytes(),
                    )
                    .unwrap();
                    std::thread::sleep(SPINNER_FRAME);
                }
                out.write_all(FINISHED.as_bytes()).unwrap();
            }
            ["dialog"] => {
                let rows = if key == b'b' { "Go on?\r\n❯ 1. Yes\r\n  2. No" } else { "" };
                out.write_all(format!("\x1b[H\x1b[J{rows}").as_bytes()).unwrap();
            }
            _ => panic!("no such role: {role:?}"),
        }
    }
}
