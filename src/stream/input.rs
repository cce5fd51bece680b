//! Watches what the terminal sends, to tell the user's keys from replies, focus and mouse
//! reports. The bytes themselves always go to the program at once.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::{BEL, ESC};
use crate::state::Time;

/// After this long, an unfinished sequence was a key such as Esc or Alt-].
const SEQUENCE_TIMEOUT: Duration = Duration::from_millis(100);
const PASTE_TIMEOUT: Duration = Duration::from_secs(2);
const PASTE_END: &[u8] = b"\x1b[201~";
const PARAMETER_LIMIT: usize = 32;
const CTRL_C: u8 = 0x03;

/// The keys that can bear on the state. Which other key it was is never kept.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Key {
    Enter,
    Escape,
    /// Ctrl-C.
    Interrupt,
    Digit,
    /// A slash begins a harness's commands.
    Slash,
    Click,
    /// An arrow, Tab or a key such as Ctrl-R, which types no text.
    Move,
    #[serde(other)]
    Other,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Input {
    /// The wheel or a drag, which move things on the screen.
    Scroll,
    Key(Key),
    Focus(bool),
}

#[derive(Clone, Copy, Default, PartialEq)]
enum State {
    #[default]
    Ground,
    Escape,
    Csi,
    /// Bytes still to come of a character, an SS3 key or an X10 mouse report.
    Rest(u8),
    String,
    StringEscape,
    Paste {
        matched: usize,
    },
}

#[derive(Default)]
pub struct InputWatcher {
    state: State,
    parameters: String,
    last_byte: Time,
}

impl InputWatcher {
    /// From when something can be put into the input without splitting a key or a paste.
    pub fn free_from(&self) -> Time {
        match self.state {
            State::Ground => Time::ZERO,
            State::Paste { .. } => self.last_byte + PASTE_TIMEOUT,
            _ => self.last_byte + SEQUENCE_TIMEOUT,
        }
    }

    /// Returns the first offset in `bytes` at which nothing was unfinished.
    pub fn feed(&mut self, bytes: &[u8], now: Time, see: &mut impl FnMut(Input)) -> Option<usize> {
        if self.free_from() <= now {
            self.state = State::Ground;
        }
        self.last_byte = now;
        let mut gap = None;
        for (at, &byte) in bytes.iter().enumerate() {
            if self.state == State::Ground {
                gap.get_or_insert(at);
            }
            if let Some(input) = self.step(byte) {
                see(input);
            }
        }
        // Terminals write a sequence whole, so an ESC that ends a read is the key.
        if self.state == State::Escape {
            see(Input::Key(Key::Escape));
        }
        gap.or((self.state == State::Ground).then_some(bytes.len()))
    }

    fn step(&mut self, byte: u8) -> Option<Input> {
        let (state, key) = match (self.state, byte) {
            (State::Paste { matched }, _) => {
                let matches = PASTE_END.get(matched) == Some(&byte);
                match if matches { matched + 1 } else { usize::from(byte == ESC) } {
                    matched if matched == PASTE_END.len() => (State::Ground, Some(Key::Other)),
                    matched => (State::Paste { matched }, None),
                }
            }
            (State::String, BEL) | (State::StringEscape, _) => (State::Ground, None),
            (State::String, ESC) => (State::StringEscape, None),
            (State::String, _) => (State::String, None),
            (_, ESC) => (State::Escape, None),
            (State::Rest(missing @ 2..), _) => (State::Rest(missing - 1), None),
            (State::Rest(_), _) => (State::Ground, None),
            (State::Escape, b'[') => {
                self.parameters.clear();
                (State::Csi, None)
            }
            (State::Escape, b']' | b'P' | b'_' | b'^' | b'X') => (State::String, None),
            (State::Escape, b'O') => (State::Rest(1), Some(Key::Move)),
            (State::Escape, _) => (State::Ground, Some(Key::Other)),
            (State::Csi, 0x20..=0x3f) => {
                if self.parameters.len() < PARAMETER_LIMIT {
                    self.parameters.push(char::from(byte));
                }
                (State::Csi, None)
            }
            (State::Csi, _) => return self.end_csi(byte),
            (State::Ground, 0xc2..=0xf4) => {
                (State::Rest(byte.leading_ones() as u8 - 1), Some(Key::Other))
            }
            (State::Ground, _) => (State::Ground, Some(plain_key(byte.into()))),
        };
        self.state = state;
        key.map(Input::Key)
    }

    fn end_csi(&mut self, action: u8) -> Option<Input> {
        self.state = State::Ground;
        let number = |field: usize, part: usize| {
            self.parameters.split(';').nth(field)?.split(':').nth(part)?.parse::<u32>().ok()
        };
        let key = match (self.parameters.as_str(), action) {
            ("", b'I' | b'O') => return Some(Input::Focus(action == b'I')),
            ("", b'M') => {
                self.state = State::Rest(3);
                return None;
            }
            ("200", b'~') => {
                self.state = State::Paste { matched: 0 };
                return None;
            }
            (mouse, b'M') if mouse.starts_with("<0;") => Key::Click,
            (mouse, b'M')
                if ["<32;", "<64;", "<65;"].iter().any(|start| mouse.starts_with(start)) =>
            {
                return Some(Input::Scroll);
            }
            (reply, _) if reply.starts_with(['<', '=', '>', '?']) => return None,
            // The kitty protocol reports a key's release too.
            _ if number(1, 1) == Some(3) => return None,
            (_, b'u') => modified_key(number(0, 0)?, number(1, 0)),
            (_, b'~') if number(0, 0) == Some(27) => modified_key(number(2, 0)?, number(1, 0)),
            (_, b'A'..=b'F' | b'H' | b'Z') => Key::Move,
            (_, b'~' | b'P' | b'Q' | b'S') => Key::Other,
            _ => return None,
        };
        Some(Input::Key(key))
    }
}

/// For each byte, whether it is part of a key or a paste, and not of a reply or a report.
pub fn typed_mask(bytes: &[u8]) -> Vec<bool> {
    let (mut watcher, mut mask, mut is_key) = (InputWatcher::default(), Vec::new(), false);
    for (at, &byte) in bytes.iter().enumerate() {
        is_key |= matches!(watcher.step(byte), Some(Input::Key(key)) if key != Key::Click);
        if watcher.state == State::Ground {
            mask.resize(at + 1, std::mem::take(&mut is_key));
        }
    }
    mask.resize(
        bytes.len(),
        is_key || matches!(watcher.state, State::Escape | State::Paste { .. }),
    );
    mask
}

fn plain_key(code: u32) -> Key {
    const KEYPAD_ENTER: u32 = 57414;
    match u8::try_from(code) {
        Ok(b'\r' | b'\n') => Key::Enter,
        Ok(ESC) => Key::Escape,
        Ok(CTRL_C) => Key::Interrupt,
        Ok(b'1'..=b'9') => Key::Digit,
        Ok(b'/') => Key::Slash,
        // Tab, and the control keys that open a view or a menu but edit nothing.
        Ok(b'\t' | 0x07 | 0x0c | 0x0f | 0x10 | 0x12 | 0x13 | 0x14 | 0x18) => Key::Move,
        _ if code == KEYPAD_ENTER => Key::Enter,
        _ => Key::Other,
    }
}

fn modified_key(code: u32, modifiers: Option<u32>) -> Key {
    const CTRL: u32 = 4;
    const LOCKS: u32 = 64 | 128;
    match modifiers.unwrap_or(1).saturating_sub(1) & !LOCKS {
        0 => plain_key(code),
        CTRL if (u32::from(b'a')..=u32::from(b'z')).contains(&code) && code != u32::from(b'j') => {
            plain_key(code & 0x1f)
        }
        _ => Key::Other,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn inputs(bytes: &[u8]) -> Vec<Input> {
        let mut seen = Vec::new();
        InputWatcher::default().feed(bytes, Time::ZERO, &mut |input| seen.push(input));
        seen
    }

    #[test]
    fn keys_are_known_in_each_encoding() {
        for (bytes, key) in [
            (&b"\x1b"[..], Key::Escape),
            (b"\x1b[27u", Key::Escape),
            (b"\x1b[13;129u", Key::Enter),
            (b"\x1b[13;2u", Key::Other),
            (b"\x1b[99;5u", Key::Interrupt),
            (b"\x1b[27;5;99~", Key::Interrupt),
            (b"\x1bOA", Key::Move),
            ("é".as_bytes(), Key::Other),
            (b"\x1b[200~1\r\x03\x1b\x1b[201~", Key::Other),
        ] {
            assert_eq!(inputs(bytes), [Input::Key(key)], "{}", bytes.escape_ascii());
        }
    }

    #[test]
    fn replies_releases_and_mouse_movement_are_not_keys() {
        let bytes = b"\x1b[?62;22c\x1b[3;1R\x1b]11;rgb:0/0/0\x1b\\\x1bP>|x\x1b\\\x1b[?1u\
            \x1b[27;1:3u\x1b[<35;1;1M\x1b[M#11\x1b[4;1;1t";
        assert_eq!(inputs(bytes), []);
    }
}
