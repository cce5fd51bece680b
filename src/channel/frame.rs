//! Cuts a message into writes that a FIFO keeps whole, and puts them together again.
//!
//! A frame is a line: the sender's nonce, a space, `^` for the first of a message or `-`, `$`
//! for the last or `-`, then bytes of JSON, which holds no newline. Each also begins with a
//! newline, so that it survives whatever was written before it.

/// The least `PIPE_BUF` that POSIX allows, and macOS's.
const ATOMIC_WRITE: usize = 512;
pub const MESSAGE_LIMIT: usize = 64 * 1024;
/// Senders that may be in mid-message at once, and the bytes that they may have sent together.
const SENDER_LIMIT: usize = 256;
const UNFINISHED_LIMIT: usize = 1 << 20;

pub fn frames<'a>(nonce: &'a str, message: &'a [u8]) -> impl Iterator<Item = Vec<u8>> + 'a {
    let pieces = message.chunks(ATOMIC_WRITE - nonce.len() - "\n ^$\n".len());
    let count = pieces.len();
    pieces.enumerate().map(move |(index, piece)| {
        let first = if index == 0 { '^' } else { '-' };
        let last = if index + 1 == count { '$' } else { '-' };
        [format!("\n{nonce} {first}{last}").as_bytes(), piece, b"\n"].concat()
    })
}

#[derive(Default)]
pub struct Assembler {
    line: Vec<u8>,
    unfinished: Vec<(Vec<u8>, Vec<u8>)>,
}

impl Assembler {
    pub fn feed(&mut self, bytes: &[u8], deliver: &mut impl FnMut(&[u8])) {
        for part in bytes.split_inclusive(|&byte| byte == b'\n') {
            self.line.extend(part.iter().take(ATOMIC_WRITE - self.line.len()));
            if part.ends_with(b"\n") {
                let line = std::mem::take(&mut self.line);
                self.frame(&line, deliver);
            }
        }
    }

    fn frame(&mut self, line: &[u8], deliver: &mut impl FnMut(&[u8])) -> Option<()> {
        let (nonce, rest) = line.split_at(memchr::memchr(b' ', line)?);
        let [b' ', first, last, piece @ .., b'\n'] = rest else { return None };
        let known = self.unfinished.iter().position(|(sender, _)| sender == nonce);
        let earlier = known.map(|at| self.unfinished.remove(at).1);
        let mut message = if *first == b'^' { Vec::new() } else { earlier? };
        message.extend_from_slice(piece);
        if *last == b'$' {
            deliver(&message);
        } else if message.len() < MESSAGE_LIMIT {
            let bytes =
                |all: &[(_, Vec<u8>)]| all.iter().map(|(_, part)| part.len()).sum::<usize>();
            while self.unfinished.len() == SENDER_LIMIT
                || bytes(&self.unfinished) > UNFINISHED_LIMIT
            {
                self.unfinished.remove(0);
            }
            self.unfinished.push((nonce.to_owned(), message));
        }
        Some(())
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::testing::seeded(200))]

        #[test]
        fn interleaved_senders_are_not_mixed(
            a in "[^\n]{1,900}", b in "[^\n]{1,900}", junk in "[a-z ]{0,700}", cut in 1..600usize,
        ) {
            let (mut from_a, mut from_b) = (frames("a", a.as_bytes()), frames("b", b.as_bytes()));
            let mut stream = junk.into_bytes();
            for _ in 0..10 {
                for frame in from_a.next().into_iter().chain(from_b.next()) {
                    prop_assert!(frame.len() <= 512);
                    stream.extend(frame);
                }
            }
            let (mut assembler, mut received) = (Assembler::default(), Vec::new());
            for chunk in stream.chunks(cut) {
                assembler.feed(chunk, &mut |message| received.push(message.to_vec()));
            }
            let mut sent = [a.as_bytes(), b.as_bytes()];
            sent.sort();
            received.sort();
            prop_assert_eq!(received, sent);
        }
    }
}
