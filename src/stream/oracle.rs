//! The filter as plainly as it can be written, with every byte going through vte, and the check
//! that the fast one agrees with it. Property tests and the fuzzer both use it.

use super::filter::{LIMIT, recognise};
use super::modes::Modes;
use super::{BEL, CAN, ESC, Filter, Gap, Report, ST, Sequence};

type Parser = vte::Parser<LIMIT>;

#[derive(Debug, Default, PartialEq)]
struct Outcome {
    output: Vec<u8>,
    sequences: Vec<String>,
    undo_modes: String,
}

/// All that a terminal would do, apart from what OSCs tell it.
#[derive(Default)]
struct Actions {
    done: Vec<String>,
    modes: Modes,
    /// The first field of an OSC that has just ended.
    osc: Option<Vec<u8>>,
}

impl vte::Perform for Actions {
    fn print(&mut self, c: char) {
        self.done.push(c.to_string());
    }

    fn execute(&mut self, byte: u8) {
        self.done.push(format!("control {byte}"));
    }

    fn put(&mut self, byte: u8) {
        self.done.push(format!("put {byte}"));
    }

    fn osc_dispatch(&mut self, fields: &[&[u8]], _: bool) {
        self.osc = fields.first().map(|field| field.to_vec());
    }

    fn csi_dispatch(&mut self, params: &vte::Params, marker: &[u8], ignore: bool, action: char) {
        self.done.push(format!("CSI {marker:?} {params:?} {action}"));
        self.modes.csi_dispatch(params, marker, ignore, action);
    }

    fn esc_dispatch(&mut self, intermediates: &[u8], _: bool, byte: u8) {
        match (intermediates, byte) {
            ([], b'\\') => return,
            ([], b'=' | b'>') => self.modes.application_keypad = byte == b'=',
            ([], b'c') => {
                self.modes = Modes::default();
                self.modes.sequence = Some(Sequence::Reset);
            }
            _ => {}
        }
        self.done.push(format!("ESC {intermediates:?} {byte}"));
    }
}

fn plain(input: &[u8]) -> Outcome {
    let (mut parser, mut actions) = (Parser::new_with_size(), Actions::default());
    let mut outcome = Outcome::default();
    let Outcome { output, sequences, .. } = &mut outcome;
    let mut see = |sequence: Sequence| sequences.push(format!("{sequence:?}"));
    let mut last_escape = 0;
    for &byte in input {
        parser.advance(&mut actions, &[byte]);
        actions.modes.sequence.take().into_iter().for_each(&mut see);
        let digits = actions.osc.take().filter(|field| field.iter().all(u8::is_ascii_digit));
        if let Some(number) = digits.and_then(|field| String::from_utf8(field).ok()?.parse().ok()) {
            let sequence = output[last_escape..].to_vec();
            let body = sequence.splitn(2, |&byte| byte == b';').nth(1).unwrap_or_default();
            if matches!(byte, BEL | ESC) {
                recognise(number, body, &mut see);
            }
            if number <= 2 || number == 7501 && !Report::names_a_record(body) {
                output.truncate(last_escape);
                output.extend_from_slice(ST);
                let before_bracket = sequence[1..].iter().take_while(|&&byte| byte != b']');
                output.extend(before_bracket.filter(|&&byte| byte < b' '));
                if byte == BEL {
                    continue;
                }
            }
        }
        if byte == ESC {
            last_escape = output.len();
        }
        output.push(byte);
    }
    outcome.undo_modes = actions.modes.undo();
    outcome
}

fn fast(input: &[u8], chunk: usize) -> Outcome {
    let (mut filter, mut outcome) = (Filter::default(), Outcome::default());
    let Outcome { output, sequences, .. } = &mut outcome;
    let mut gaps = Vec::new();
    for bytes in input.chunks(chunk) {
        filter.feed(bytes, output, &mut |sequence| sequences.push(format!("{sequence:?}")));
        gaps.extend((filter.gap() != Gap::None).then_some(output.len()));
    }
    if let Some(&gap) = gaps.get(gaps.len() / 2) {
        let interrupted = [&output[..gap], b"\x1b]0;ours\x07", &output[gap..]].concat();
        assert_eq!(actions(&interrupted), actions(output), "not a gap after {gap} bytes");
    }
    outcome.undo_modes = filter.undo_modes();
    outcome
}

fn actions(bytes: &[u8]) -> Vec<String> {
    let (mut parser, mut actions) = (Parser::new_with_size(), Actions::default());
    bytes.iter().for_each(|&byte| parser.advance(&mut actions, &[byte]));
    actions.done
}

/// The plain filter puts an ST wherever it cuts, and the fast one only where one is needed.
fn without_terminators(bytes: &[u8]) -> Vec<u8> {
    let mut rest = Vec::new();
    for &byte in bytes {
        rest.push(byte);
        if rest.ends_with(ST) {
            rest.truncate(rest.len() - ST.len());
        }
    }
    rest
}

/// Panics if the two filters differ. vte knows neither our limits nor tmux's passthrough, so
/// input that meets those is only checked against its chunking.
pub fn check(input: &[u8], chunk: usize) {
    let input = &[input, &[CAN]].concat();
    let mut outcome = fast(input, chunk.max(1));
    assert_eq!(outcome, fast(input, input.len()), "the chunks made a difference");
    if input.len() >= LIMIT || memchr::memmem::find(input, b"Ptmux;").is_some() {
        return;
    }
    let mut expected = plain(input);
    assert_eq!(actions(&outcome.output), actions(&expected.output));
    for output in [&mut outcome.output, &mut expected.output] {
        *output = without_terminators(output);
    }
    assert_eq!(outcome, expected);
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[rustfmt::skip]
    const PIECES: &[&[u8]] = &[
        b"\x1b", b"\x1b]", b"\x1b]0;", b"\x1b]2;", b"\x1b]7501;", b"\x1b]9;4;3", b"\x1b]133;A",
        b"\x1b[", b"\x1b[?", b"\x1b\\", b"\x1bP", b"\x1b_", b"\x1bc", b"\x1b=", b"\x1b(", b"\x07",
        b"\x18", b"\n", b"\x7f", b"\x9c", b"\xe2", "✓".as_bytes(), b"0", b"1", b"2", b"22", b"23",
        b"25", b"1049", b"1004", b";", b":", b"?", b">", b"]", b"\\", b"h", b"l", b"t", b"u", b"m",
        b"q", b"state=done", b":id=a", b"\x1b[38;5;200mplain text that fills a whole block\x1b[0m",
    ];

    fn stream() -> impl Strategy<Value = Vec<u8>> {
        let piece = prop_oneof![
            20 => proptest::sample::select(PIECES).prop_map(<[u8]>::to_vec),
            1 => proptest::collection::vec(any::<u8>(), 1..4),
        ];
        proptest::collection::vec(piece, 0..40).prop_map(|pieces| pieces.concat())
    }

    proptest! {
        #![proptest_config(crate::testing::seeded(3000))]

        #[test]
        fn the_fast_filter_agrees_on_any_bytes_in_any_chunks(input in stream(), chunk in 1..80usize) {
            check(&input, chunk);
        }
    }

    #[test]
    fn a_title_inside_tmux_passthrough_stays() {
        let passthrough = b"\x1bPtmux;\x1b\x1b]0;inner\x07\x1b\\";
        let outcome = fast(&[passthrough, &b"\x1b]0;outer\x07"[..]].concat(), 1);
        assert_eq!((outcome.output.as_slice(), outcome.sequences.len()), (&passthrough[..], 1));
    }

    #[test]
    fn only_the_start_of_a_title_or_report_is_held_back() {
        for passed in ["\x1b[3", "\x1b]5", "\x1b]52;c;AAAA", "\x1b]10", "\x1b_Ga=T", "\x1bPq#0"] {
            assert_eq!(fast(passed.as_bytes(), 1).output, passed.as_bytes());
        }
    }

    #[test]
    fn past_the_limit_a_title_is_cut_and_a_report_is_dropped() {
        let long = "x".repeat(100 * LIMIT);
        let input = format!("a\x1b]0;{long}\x07b\x1b]7501;state=done:id=a:k={long}\x1b\\c");
        let outcome = fast(input.as_bytes(), 1000);
        assert_eq!(outcome.output, b"abc");
        assert_eq!(
            outcome.sequences,
            [format!("{:?}", Sequence::Title(&long.as_bytes()[..LIMIT]))]
        );
    }
}
