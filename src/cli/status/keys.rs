//! The keys of the live list, from the bytes that a terminal sends.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Key {
    Text(char),
    Up,
    Down,
    Enter,
    Backspace,
    Escape,
    Quit,
}

/// Any other key is skipped whole, or the `3` of Delete's `ESC [ 3 ~` would jump to a row.
pub fn parse(bytes: &[u8]) -> Vec<Key> {
    let text = String::from_utf8_lossy(bytes);
    let (mut chars, mut keys) = (text.chars(), Vec::new());
    while let Some(first) = chars.next() {
        keys.extend(match first {
            '\x1b' => match chars.next() {
                None | Some('\x1b') => Some(Key::Escape),
                Some('[' | 'O') => match chars.find(|c| ('@'..='~').contains(c)) {
                    Some('A') => Some(Key::Up),
                    Some('B') => Some(Key::Down),
                    _ => None,
                },
                Some(_) => None,
            },
            '\x10' => Some(Key::Up),
            '\x0e' => Some(Key::Down),
            '\r' | '\n' => Some(Key::Enter),
            '\x7f' | '\x08' => Some(Key::Backspace),
            '\x03' | '\x04' => Some(Key::Quit),
            _ => (!first.is_control()).then_some(Key::Text(first)),
        });
    }
    keys
}

#[cfg(test)]
mod tests {
    use super::Key::*;

    #[test]
    fn a_key_that_is_not_known_leaves_no_digit_or_letter_behind() {
        let keys = super::parse("\x1b[3~\x1b[1;5C\x1bd\x1bOB界\x1b[A\x1b".as_bytes());
        assert_eq!(keys, [Down, Text('界'), Up, Escape]);
    }
}
