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

#[cfg(test)]
mod tests {
    use crate::stream::Filter;

    #[test]
    fn only_banners_are_taken_out_wherever_a_read_ends() {
        let image = format!("\x1bPtmux;\x1b\x1b]1337;File={}\x07\x1b\\", "A".repeat(5000));
        let kept = [
            "\x1b]9;4;1;50\x1b\\",
            "\x1b]9;9;/home\x07",
            "\x1b]99;i=1:p=?;\x1b\\",
            "\x1b]777;preexec\x07",
            "\x1b]7;file:///\x07\x1b]77;x\x07\x1b]999;x\x07",
            "\x1bPtmux;\x1b\x1b]9;4;3\x07\x1b\\",
            "\x1bPtmux;\x1b\x1b_Ga=q\x1b\x1b\\\x1b\\",
            "\x1bPtmux;\x1b\\",
            &image,
        ];
        let taken = [
            ("\x1b]9;3 tests fail\x07", ""),
            ("\x1b]99;i=1:d=0;Codex\x1b\\", ""),
            ("\x1b]777;notify;a;b\x07", ""),
            ("\x1bPtmux;\x1b\x1b]9;hi\x07\x1b\\", "\x1bPtmux;\x1b\\"),
            ("\x1bPtmux;\x1b\x1b]99;;hi\x1b\x1b\\\x1b\\", "\x1bPtmux;\x1b\\"),
        ];
        for (sequence, left) in kept.map(|it| (it, it)).into_iter().chain(taken) {
            let bytes = format!("a{sequence}b").into_bytes();
            for size in (1..=40).chain([bytes.len()]) {
                let (mut filter, mut out) = (Filter::default(), Vec::new());
                filter.take_banners(true);
                bytes.chunks(size).for_each(|chunk| filter.feed(chunk, &mut out, &mut |_| {}));
                assert_eq!(String::from_utf8_lossy(&out), format!("a{left}b"), "{size}");
            }
        }
    }
}
