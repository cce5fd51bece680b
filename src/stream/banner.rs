//! Tells the sequences by which a program has its terminal show a notification.

use super::{BEL, ESC, ST};

/// How a sequence begins in tmux's passthrough, where each ESC is doubled.
pub const PASSED_OSC: &[u8] = b"\x1b\x1b]";

/// `body` is what follows the OSC's number and its `;`.
pub fn is_banner(number: u32, body: &[u8]) -> bool {
    let first_field = body.split(|&byte| byte == b';').next().unwrap_or_default();
    match number {
        // A number there makes it one of ConEmu's commands, such as 4 for progress.
        9 => !first_field.iter().all(u8::is_ascii_digit),
        // kitty answers these two, and the program may wait for that.
        99 => {
            !first_field.split(|&byte| byte == b':').any(|key| key == b"p=?" || key == b"p=alive")
        }
        777 => first_field == b"notify",
        _ => false,
    }
}

/// Whether all that a passthrough holds is one such sequence.
pub fn is_passed_banner(passed: &[u8]) -> bool {
    let banner = || {
        let osc = passed.strip_prefix(PASSED_OSC)?;
        let osc =
            osc.strip_suffix(&[BEL]).or_else(|| osc.strip_suffix(ST)?.strip_suffix(&[ESC]))?;
        let (number, body) = osc.split_at(osc.iter().position(|&byte| byte == b';')?);
        let number = str::from_utf8(number).ok()?.parse().ok()?;
        Some(is_banner(number, &body[1..]) && !body.contains(&ESC) && !body.contains(&BEL))
    };
    banner().unwrap_or(false)
}
