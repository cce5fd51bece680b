//! Gives keys that the program never read back to the terminal, where the shell would have found
//! them.
//!
//! The program can put bytes of its own into its PTY's input, and those must not reach the shell.
//! So what is left there counts only if it is the end of what we have sent.

use std::collections::VecDeque;
use std::path::Path;
use std::time::Duration;

use rustix::termios::{self, InputModes, LocalModes, OptionalActions, SpecialCodeIndex, Termios};

use crate::os::{self, clock};
use crate::pty::terminal::{self, Standing, Terminal};
use crate::state::Time;

/// All that a terminal's input holds on Linux, and on macOS, which drops the rest with no error.
const INPUT_LIMIT: usize = 4095;
const MACOS_INPUT_LIMIT: usize = 1023;
/// The memory is longer than the input, since keys that edit a line leave nothing in that.
const MEMORY: usize = 2 * INPUT_LIMIT;
/// No escape sequence has a pause this long in it.
const PAUSE: Duration = Duration::from_millis(100);
/// A paste has ended after this long with no byte, and is waited for this long at most.
const PASTE_GAP: Duration = Duration::from_millis(50);
const PASTE_WAIT: Duration = Duration::from_secs(1);

/// The last bytes that were written to the PTY.
#[derive(Default)]
pub struct Sent {
    bytes: VecDeque<u8>,
    /// For each byte, whether it is sure to begin a key. An Esc and a later P are two keys, while
    /// the same bytes in one write begin a terminal's reply.
    begins_key: VecDeque<bool>,
    last_write: Time,
}

impl Sent {
    pub fn add(&mut self, bytes: &[u8]) {
        let (now, kept) = (clock::now(), &bytes[bytes.len().saturating_sub(MEMORY)..]);
        let is_apart = self.last_write + PAUSE <= now || self.bytes.back() == Some(&0x1b);
        self.last_write = now;
        self.bytes.extend(kept);
        self.begins_key.extend((0..kept.len()).map(|at| at == 0 && is_apart));
        let excess = self.bytes.len().saturating_sub(MEMORY);
        self.bytes.drain(..excess);
        self.begins_key.drain(..excess);
    }

    /// `unsent` is what still waits for room in the PTY. A loss of text is announced, since the
    /// user would otherwise finish a command whose first half has gone.
    pub fn give_back(&self, unsent: &[u8], slave: &Path, terminal: &mut Terminal) {
        let Some((unread, modes)) = (!self.bytes.is_empty()).then(|| take_unread(slave)).flatten()
        else {
            return;
        };
        let typed = self.typed_part(&unread, unsent, &modes);
        // What cannot be traced to the user, such as a paste beyond our memory, does not go back.
        let can_push = typed.is_some() && terminal.can_push_back();
        let mut keys = typed.unwrap_or(unread);
        if keys.is_empty()
            || terminal.standing() != Standing::Foreground
            || !can_push && !has_text(&keys)
        {
            return;
        }
        // Later keys go back after the earlier ones, or are lost with them.
        keys.extend(terminal.take_waiting(Duration::ZERO));
        if !can_push || whole_lines_that_fit(&keys).len() < keys.len() {
            discard_rest_of_paste(terminal);
        }
        let taken = if can_push { terminal.push_back(whole_lines_that_fit(&keys)) } else { 0 };
        if has_text(&keys[taken..]) {
            terminal.leave_raw_mode();
            let part = if taken == 0 { "what" } else { "the end of what" };
            // The keys are not shown: they may be a password.
            let line = format!("\r\nray-wrap: {part} you typed ahead is lost; type it again\r\n");
            let _ = rustix::io::write(&terminal.device, line.as_bytes());
        }
    }

    /// The keys among the unread and unsent bytes. `None` if we did not send those bytes.
    fn typed_part(&self, unread: &[u8], unsent: &[u8], modes: &Termios) -> Option<Vec<u8>> {
        let sent: Vec<u8> = self.bytes.iter().copied().collect();
        let places = places_of(unread, &sent, modes)?;
        let all = [&sent, unsent].concat();
        let starts = (1..sent.len()).filter(|&at| self.begins_key[at]);
        let bounds: Vec<usize> = [0].into_iter().chain(starts).chain([all.len()]).collect();
        let masks = bounds.windows(2).map(|part| crate::stream::typed_mask(&all[part[0]..part[1]]));
        let is_typed: Vec<bool> = masks.flatten().collect();
        let places = places.into_iter().chain(sent.len()..all.len()).filter(|&at| is_typed[at]);
        Some(places.map(|at| all[at]).collect())
    }
}

/// The rest of a long paste is still on its way, and would begin in the middle of a command.
fn discard_rest_of_paste(terminal: &Terminal) {
    let give_up = clock::now() + PASTE_WAIT;
    while !terminal.take_waiting(PASTE_GAP).is_empty() && clock::now() < give_up {}
}

/// Whether there is more than keys such as Enter, Ctrl-C or an arrow, which nobody misses.
fn has_text(keys: &[u8]) -> bool {
    !crate::text::clean(&String::from_utf8_lossy(keys)).is_empty()
}

/// Half a command is worse than none.
fn whole_lines_that_fit(keys: &[u8]) -> &[u8] {
    let limit = if os::is_like_macos() { MACOS_INPUT_LIMIT } else { INPUT_LIMIT };
    let Some(fitting) = keys.get(..limit).filter(|_| keys.len() > limit) else { return keys };
    &keys[..fitting.iter().rposition(|key| b"\r\n".contains(key)).map_or(0, |at| at + 1)]
}

/// Returns the PTY's unread input, and the modes that the program has left.
fn take_unread(slave: &Path) -> Option<(Vec<u8>, Termios)> {
    let slave = terminal::open(slave).ok()?;
    let modes = termios::tcgetattr(&slave).ok()?;
    // An unfinished line can be read only key by key.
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
            // The PTY itself has taken Ctrl-S and Ctrl-Q.
            if modes.input_modes.contains(InputModes::IXON)
                && [Code::VSTOP, Code::VSTART].map(code).contains(&key)
            {
                continue;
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
