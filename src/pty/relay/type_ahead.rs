//! Gives keys that the program never read back to the terminal, where the shell would have found
//! them.
//!
//! The program can put bytes of its own into its PTY's input, and those must not reach the shell.
//! So what is left there counts only if it is the end of what we have sent.

use std::collections::VecDeque;
use std::path::Path;

use rustix::termios::{self, LocalModes, OptionalActions, SpecialCodeIndex, Termios};

use crate::pty::terminal::{self, Terminal};

/// All that a terminal's input holds on Linux.
const INPUT_LIMIT: usize = 4095;
/// More, since keys that edit a line leave nothing in it.
const MEMORY: usize = 2 * INPUT_LIMIT;

/// The last bytes that were written to the PTY.
#[derive(Default)]
pub struct Sent(VecDeque<u8>);

impl Sent {
    pub fn add(&mut self, bytes: &[u8]) {
        self.0.extend(&bytes[bytes.len().saturating_sub(MEMORY)..]);
        self.0.drain(..self.0.len().saturating_sub(MEMORY));
    }

    /// `unsent` is what still waits for room in the PTY.
    pub fn give_back(&self, unsent: &[u8], slave: &Path, terminal: &mut Terminal) -> Option<()> {
        let (unread, modes) = (!self.0.is_empty()).then(|| take_unread(slave))??;
        let sent: Vec<u8> = self.0.iter().copied().collect();
        let places = places_of(&unread, &sent, &modes)?;
        let all = [&sent, unsent].concat();
        let is_typed = crate::stream::typed_mask(&all);
        let places = places.into_iter().chain(sent.len()..all.len()).filter(|&at| is_typed[at]);
        let keys: Vec<u8> = places.map(|at| all[at]).collect();
        (!keys.is_empty()).then(|| terminal.push_back(keys, INPUT_LIMIT))
    }
}

/// With the modes that the program has left.
fn take_unread(slave: &Path) -> Option<(Vec<u8>, Termios)> {
    let slave = terminal::open(slave).ok()?;
    let modes = termios::tcgetattr(&slave).ok()?;
    // Or an unfinished line could not be read.
    let mut keywise = modes.clone();
    keywise.local_modes.remove(LocalModes::ICANON);
    termios::tcsetattr(&slave, OptionalActions::Now, &keywise).ok()?;
    let (mut unread, mut buffer) = (Vec::new(), [0; 1024]);
    while unread.len() < MEMORY
        && let Ok(length @ 1..) = rustix::io::read(&slave, &mut buffer)
    {
        unread.extend_from_slice(&buffer[..length]);
    }
    Some((unread, modes))
}

/// Where in `sent` each unread byte is. `None` unless they are its end, less what the keys that
/// edit a line have taken out.
fn places_of(unread: &[u8], sent: &[u8], modes: &Termios) -> Option<Vec<usize>> {
    use SpecialCodeIndex as Code;
    let code = |index| modes.special_codes[index];
    let is_newline = |byte| matches!(byte, b'\r' | b'\n');
    let (mut places, mut earlier, mut is_edited) =
        (Vec::new(), sent.iter().enumerate().rev(), false);
    for &byte in unread.iter().rev() {
        loop {
            let (at, &key) = earlier.next()?;
            // Linux keeps an end of file as a NUL.
            if key == byte
                || is_newline(key) && is_newline(byte)
                || byte == 0 && key == code(Code::VEOF)
            {
                is_edited &= !is_newline(byte);
                places.push(at);
                break;
            }
            is_edited |= [Code::VERASE, Code::VWERASE, Code::VKILL].map(code).contains(&key);
            if !is_edited || is_newline(key) {
                return None;
            }
        }
    }
    places.reverse();
    Some(places)
}
