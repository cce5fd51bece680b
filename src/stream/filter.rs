//! Takes titles and root status reports out of a program's output, and on request its banners.
//!
//! Text and ordinary sequences are copied in bulk. Only a candidate (see `scan`) is walked byte
//! by byte, along the same transitions as vte's parser, and only what may yet prove to be a
//! title or a report is held back.

use super::boundary::{Boundary, Gap};
use super::modes::{Modes, ScreenModes};
use super::{BEL, CAN, ESC, Report, ST, SUB, banner, scan};

/// The bytes kept of a title, and the most that a status report may have.
pub const LIMIT: usize = 4096;
const TMUX_PASSTHROUGH: &[u8] = b"tmux;";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sequence<'a> {
    Title(&'a [u8]),
    Report(&'a Report),
    /// The program asks whether status reports are understood.
    Query,
    /// OSC 9;4 with its state digit.
    Progress(u8),
    /// OSC 133;A.
    ShellPrompt,
    Reset,
    TitlePushed,
    TitlePopped,
    FocusReportsOff,
}

#[derive(Clone, Copy, Default)]
enum State {
    #[default]
    Text,
    /// `ends_removed` is set if this ESC ended a removed string, whose ST then goes with it.
    Escape {
        ends_removed: bool,
    },
    Csi,
    Dcs {
        matched: usize,
    },
    Passthrough,
    PassthroughEscape,
    /// The content of a passthrough is held for as long as it may be a banner.
    PassthroughHeld,
    OscNumber {
        number: Option<u32>,
        held: bool,
    },
    OscBody {
        number: u32,
        fate: Fate,
    },
}

#[derive(Clone, Copy, PartialEq)]
enum Fate {
    Passed,
    Removed,
    /// Only its end shows whether it passes: a status report with an `id`, or what is no banner.
    Held,
    Discarded,
}

#[derive(Default)]
pub struct Filter {
    pass_titles: bool,
    takes_banners: bool,
    state: State,
    held: Vec<u8>,
    body: Vec<u8>,
    boundary: Boundary,
    /// How much of the output `boundary` has seen.
    measured: usize,
    parser: vte::Parser<0>,
    modes: Modes,
}

impl Filter {
    /// Titles are then still told of, but left in.
    pub fn pass_titles(&mut self, pass: bool) {
        self.pass_titles = pass;
    }

    pub fn take_banners(&mut self, take: bool) {
        self.takes_banners = take;
    }

    pub fn gap(&self) -> Gap {
        match self.state {
            State::Passthrough | State::PassthroughEscape | State::PassthroughHeld => Gap::None,
            _ => self.boundary.gap(),
        }
    }

    /// The sequences that turn off the modes which the program has on.
    pub fn undo_modes(&self) -> String {
        self.modes.undo()
    }

    pub fn screen_modes(&self) -> ScreenModes {
        self.modes.of_screen()
    }

    /// Appends to `out` what the terminal should get of `bytes`.
    pub fn feed(&mut self, mut bytes: &[u8], out: &mut Vec<u8>, see: &mut impl FnMut(Sequence)) {
        self.measured = out.len();
        while let Some(&byte) = bytes.first() {
            let used = match self.state {
                State::Text => self.text(bytes, out, see),
                State::Escape { ends_removed } => self.escape(byte, ends_removed, out, see),
                State::Csi => self.csi(bytes, out, see),
                State::Dcs { matched } => self.dcs(byte, matched, out),
                State::Passthrough => self.passthrough(bytes, out),
                State::PassthroughEscape => self.passthrough_escape(byte, out),
                State::PassthroughHeld => self.passthrough_held(byte, out),
                State::OscNumber { number, held } => self.osc_number(byte, number, held, out),
                State::OscBody { number, fate } => self.osc_body(bytes, number, fate, out, see),
            };
            bytes = &bytes[used..];
        }
        self.measure(out);
    }

    /// The stream has ended: lets go of a start that came to nothing.
    pub fn finish(&mut self, out: &mut Vec<u8>) {
        self.measured = out.len();
        if !matches!(self.state, State::OscBody { .. } | State::Escape { ends_removed: true }) {
            out.append(&mut self.held);
        }
        self.held.clear();
        self.measure(out);
        if self.gap() == Gap::None {
            self.boundary = Boundary::String;
        }
        self.state = State::Text;
    }

    /// Ends whatever the terminal is in the middle of.
    pub fn close_sequence(&mut self, out: &mut Vec<u8>) {
        if self.boundary.gap() == Gap::None {
            out.extend_from_slice(ST);
            self.boundary = Boundary::Clean;
        }
    }

    fn measure(&mut self, out: &[u8]) {
        self.boundary.advance(&out[self.measured..]);
        self.measured = out.len();
    }

    fn text(&mut self, bytes: &[u8], out: &mut Vec<u8>, see: &mut impl FnMut(Sequence)) -> usize {
        let mut found = scan::next_candidate(bytes);
        while let Some(at) = found
            && let Some((mode, on, length)) = scan::mode_switch(&bytes[at..])
        {
            self.modes.set(mode, on);
            self.modes.sequence.take().into_iter().for_each(&mut *see);
            found = scan::next_candidate(&bytes[at + length..]).map(|next| at + length + next);
        }
        self.pass_until_escape(bytes, found, State::Escape { ends_removed: false }, out)
    }

    fn passthrough(&mut self, bytes: &[u8], out: &mut Vec<u8>) -> usize {
        self.pass_until_escape(bytes, memchr::memchr(ESC, bytes), State::PassthroughEscape, out)
    }

    fn pass_until_escape(
        &mut self,
        bytes: &[u8],
        escape: Option<usize>,
        next: State,
        out: &mut Vec<u8>,
    ) -> usize {
        out.extend_from_slice(&bytes[..escape.unwrap_or(bytes.len())]);
        let Some(at) = escape else { return bytes.len() };
        self.held.push(ESC);
        self.state = next;
        at + 1
    }

    /// tmux doubles each ESC that it is to pass on, so a single one ends the passthrough.
    fn passthrough_escape(&mut self, byte: u8, out: &mut Vec<u8>) -> usize {
        if byte != ESC {
            self.state = State::Escape { ends_removed: false };
            return 0;
        }
        out.append(&mut self.held);
        out.push(ESC);
        self.state = State::Passthrough;
        1
    }

    /// A banner is taken out of its passthrough, which is left empty.
    fn passthrough_held(&mut self, byte: u8, out: &mut Vec<u8>) -> usize {
        let escapes = self.held.iter().rev().take_while(|&&held| held == ESC).count();
        let has_ended = escapes % 2 == 1 && byte != ESC;
        let may_be_banner = self.held.len() < LIMIT
            && banner::PASSED_OSC.get(self.held.len()).is_none_or(|&expected| byte == expected);
        if may_be_banner && !has_ended {
            self.held.push(byte);
            return 1;
        }
        // An ESC that is not yet doubled stays held.
        let content = self.held.len() - escapes % 2;
        let is_banner = has_ended && banner::is_passed_banner(&self.held[..content]);
        out.extend(self.held.drain(..content).filter(|_| !is_banner));
        self.state = if escapes % 2 == 1 { State::PassthroughEscape } else { State::Passthrough };
        0
    }

    fn escape(
        &mut self,
        byte: u8,
        ends_removed: bool,
        out: &mut Vec<u8>,
        see: &mut impl FnMut(Sequence),
    ) -> usize {
        self.state = State::Text;
        match byte {
            b'\\' if ends_removed => {
                self.held.clear();
                return 1;
            }
            b']' => {
                self.held.push(byte);
                self.state = State::OscNumber { number: None, held: true };
                return 1;
            }
            ESC | CAN | SUB => {}
            0x00..=0x1f | 0x7f.. if self.held.len() < LIMIT => {
                self.held.push(byte);
                self.state = State::Escape { ends_removed: false };
                return 1;
            }
            b'[' => {
                self.parser.advance(&mut self.modes, b"\x1b[");
                self.state = State::Csi;
            }
            b'P' => self.state = State::Dcs { matched: 0 },
            b'=' | b'>' => self.modes.application_keypad = byte == b'=',
            b'c' => {
                self.modes = Modes::default();
                see(Sequence::Reset);
            }
            _ => {}
        }
        out.append(&mut self.held);
        if byte == ESC {
            return 0;
        }
        out.push(byte);
        1
    }

    fn csi(&mut self, bytes: &[u8], out: &mut Vec<u8>, see: &mut impl FnMut(Sequence)) -> usize {
        let end = bytes.iter().position(|byte| matches!(*byte, 0x40..=0x7e | ESC | CAN | SUB));
        let used = end.map_or(bytes.len(), |at| at + usize::from(bytes[at] != ESC));
        out.extend_from_slice(&bytes[..used]);
        self.parser.advance(&mut self.modes, &bytes[..used]);
        if end.is_some() {
            self.state = State::Text;
        }
        if let Some(sequence) = self.modes.sequence.take() {
            see(sequence);
        }
        used
    }

    fn dcs(&mut self, byte: u8, matched: usize, out: &mut Vec<u8>) -> usize {
        if TMUX_PASSTHROUGH.get(matched) != Some(&byte) {
            self.state = State::Text;
            return 0;
        }
        out.push(byte);
        let matched = matched + 1;
        self.state = match matched == TMUX_PASSTHROUGH.len() {
            true if self.takes_banners => State::PassthroughHeld,
            true => State::Passthrough,
            false => State::Dcs { matched },
        };
        1
    }

    fn osc_number(
        &mut self,
        byte: u8,
        mut number: Option<u32>,
        held: bool,
        out: &mut Vec<u8>,
    ) -> usize {
        match (byte, number) {
            (b'0'..=b'9', _) => {
                let digit = u32::from(byte - b'0');
                number = Some(number.unwrap_or(0).saturating_mul(10).saturating_add(digit));
            }
            (b';' | BEL | ESC | CAN | SUB, Some(number)) => {
                return self.begin_body(byte, number, held, out);
            }
            (BEL | ESC | CAN | SUB | 0x20.., _) => {
                out.append(&mut self.held);
                self.state = State::Text;
                return 0;
            }
            _ => {}
        }
        self.held.push(byte);
        let may_be_ours = matches!(number, None | Some(0 | 1 | 2 | 7 | 75 | 750 | 7501))
            || self.takes_banners && matches!(number, Some(9 | 99 | 77 | 777));
        let held = held && may_be_ours && self.held.len() < LIMIT;
        if !held {
            out.append(&mut self.held);
        }
        self.state = State::OscNumber { number, held };
        1
    }

    fn begin_body(&mut self, byte: u8, number: u32, held: bool, out: &mut Vec<u8>) -> usize {
        let used = usize::from(byte == b';');
        self.held.extend_from_slice(&b";"[..used]);
        self.body.clear();
        let fate = match number {
            0..=2 if held && !self.pass_titles => Fate::Removed,
            7501 if held => Fate::Held,
            9 | 99 | 777 if held && self.takes_banners => Fate::Held,
            _ => Fate::Passed,
        };
        match fate {
            Fate::Removed => self.remove_held(out),
            Fate::Passed => out.append(&mut self.held),
            Fate::Held | Fate::Discarded => {}
        }
        let watched = matches!(number, 0..=2 | 9 | 133 | 7501) || fate == Fate::Held;
        self.state = if watched { State::OscBody { number, fate } } else { State::Text };
        used
    }

    /// Drops the held start of a sequence, keeping what it would have done on the way.
    fn remove_held(&mut self, out: &mut Vec<u8>) {
        self.measure(out);
        self.close_sequence(out);
        let before_bracket = self.held.iter().skip(1).take_while(|&&byte| byte != b']');
        out.extend(before_bracket.filter(|&&byte| byte < 0x20));
        self.held.clear();
    }

    fn osc_body(
        &mut self,
        bytes: &[u8],
        number: u32,
        mut fate: Fate,
        out: &mut Vec<u8>,
        see: &mut impl FnMut(Sequence),
    ) -> usize {
        let end = bytes.iter().position(|byte| matches!(*byte, BEL | ESC | CAN | SUB));
        let text = &bytes[..end.unwrap_or(bytes.len())];
        let room = LIMIT - self.body.len();
        self.body.extend_from_slice(&text[..text.len().min(room)]);
        match fate {
            Fate::Passed => out.extend_from_slice(text),
            Fate::Held if self.held.len() + text.len() > LIMIT => {
                self.remove_held(out);
                fate = Fate::Discarded;
            }
            Fate::Held => self.held.extend_from_slice(text),
            Fate::Removed | Fate::Discarded => {}
        }
        let Some(at) = end else {
            self.state = State::OscBody { number, fate };
            return bytes.len();
        };

        let terminator = bytes[at];
        // The limit is on the whole sequence, its terminator included.
        if fate == Fate::Held && self.held.len() + 1 + usize::from(terminator == ESC) > LIMIT {
            self.remove_held(out);
            fate = Fate::Discarded;
        }
        let passes = || match number {
            7501 => Report::names_a_record(&self.body),
            _ => !banner::is_banner(number, &self.body),
        };
        if fate == Fate::Held && passes() {
            out.append(&mut self.held);
            fate = Fate::Passed;
        } else if fate == Fate::Held {
            self.remove_held(out);
        }
        if matches!(terminator, BEL | ESC) && fate != Fate::Discarded {
            recognise(number, &self.body, see);
        }
        self.state = State::Text;
        match terminator {
            ESC => {
                self.held.push(ESC);
                self.state = State::Escape { ends_removed: fate != Fate::Passed };
            }
            BEL if fate != Fate::Passed => {}
            _ => out.push(terminator),
        }
        at + 1
    }
}

pub(super) fn recognise(number: u32, body: &[u8], see: &mut impl FnMut(Sequence)) {
    match (number, body) {
        (0 | 2, _) => see(Sequence::Title(body)),
        (9, [b'4', b';', state @ b'0'..=b'4'] | [b'4', b';', state @ b'0'..=b'4', b';', ..]) => {
            see(Sequence::Progress(state - b'0'));
        }
        (133, [b'A'] | [b'A', b';', ..]) => see(Sequence::ShellPrompt),
        (7501, _) if body.trim_ascii() == b"?" => see(Sequence::Query),
        (7501, _) => {
            if let Some(report) = Report::parse(body) {
                see(Sequence::Report(&report));
            }
        }
        _ => {}
    }
}
