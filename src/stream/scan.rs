//! Finds the next escape sequence that the filter has to look at.
//!
//! Colour and cursor movement are nearly all of a TUI's sequences and mean nothing to us. They
//! are told apart by their first five bytes, in blocks that the compiler turns into vector code.

use super::ESC;

const BLOCK: usize = 32;
const WINDOW: usize = 5;

/// The offset of the first ESC that may start an OSC, a DCS, a reset, a private mode or a
/// title-stack operation. It errs towards yes, as for any ESC too near the end to tell.
pub fn next_candidate(bytes: &[u8]) -> Option<usize> {
    // Mode switches come in runs.
    if bytes.starts_with(b"\x1b[?") {
        return Some(0);
    }
    let mut at = 0;
    while let Some(block) = bytes[at..].first_chunk::<{ BLOCK + WINDOW - 1 }>() {
        let (mut escapes, mut candidates) = (false, [0; BLOCK]);
        for i in 0..BLOCK {
            escapes |= block[i] == ESC;
            let window = [block[i], block[i + 1], block[i + 2], block[i + 3], block[i + 4]];
            candidates[i] = u8::from(is_candidate(window));
        }
        for (half, flags) in candidates.as_chunks().0.iter().enumerate() {
            let flags = u128::from_le_bytes(*flags);
            if flags != 0 {
                return Some(at + half * BLOCK / 2 + flags.trailing_zeros() as usize / 8);
            }
        }
        at += BLOCK;
        if !escapes {
            at += memchr::memchr(ESC, &bytes[at..])?;
        }
    }
    first_candidate(&bytes[at..]).map(|offset| at + offset)
}

/// The mode, whether it is turned on, and the length of a plain `CSI ? N h` or `l` at the start.
/// TUIs switch two modes around every frame, which is most of what vte would have to read.
pub fn mode_switch(bytes: &[u8]) -> Option<(u16, bool, usize)> {
    const START: &[u8] = b"\x1b[?";
    let mut mode = 0;
    for (digits, &byte) in bytes.strip_prefix(START)?.iter().enumerate() {
        match byte {
            b'0'..=b'9' if digits < 4 => mode = mode * 10 + u16::from(byte - b'0'),
            b'h' | b'l' => return Some((mode, byte == b'h', START.len() + digits + 1)),
            _ => break,
        }
    }
    None
}

fn first_candidate(bytes: &[u8]) -> Option<usize> {
    (0..bytes.len()).find(|&at| {
        bytes[at] == ESC && bytes[at..].first_chunk().is_none_or(|window| is_candidate(*window))
    })
}

/// Written with `&` and `|`, because a branch would stop the vectoriser.
#[inline(always)]
fn is_candidate([escape, kind, first, second, third]: [u8; WINDOW]) -> bool {
    // Terminals skip controls, DEL and high bytes inside a sequence, so those may hide anything.
    let at_most_or_skipped = |byte: u8, limit: u8| byte.wrapping_add(1) as i8 <= (limit + 1) as i8;
    let private = first & 0xfc == b'<';
    let like_22_or_23 = (first | 2 == b'2') & at_most_or_skipped(second, b'3') & (third != b'm');
    (escape == ESC) & ((kind != b'[') | private | at_most_or_skipped(first, 0x1f) | like_22_or_23)
}
