//! The two halves of a wrapper. Neither does I/O or reads a clock, so that a live run, `replay`
//! and the tests drive the same code.
//!
//! - `Supervisor` sits in the byte streams. It takes the program's titles out, puts ours in, and
//!   makes an `Event` of whatever may bear on the state. Its work for each byte is small and fixed.
//! - `Inference` takes those events and gives `Findings`, which go back to the supervisor to be
//!   shown. A live run has it on a thread of its own.

mod agent;
mod event;

mod inference;
mod message;
mod notice;
mod notifier;
mod writer;

use std::sync::Arc;

pub use agent::{Agent, Grounds, LogEntry};
pub use event::{Event, Foreground, Identity, Start};
pub use inference::{Findings, Inference, OWN, Told};
pub use message::{Command, Hook, Manual, Message};
pub use notice::Notice;
pub use notifier::{Notifiers, Occasion};
pub use writer::{Charset, Outlet};

use crate::settings::OnExit;
use crate::state::{ATTENTION_SPAN, Exit, Time, Visibility};
use crate::stream::{Filter, Gap, Input, InputWatcher, QUERY, Report, Sequence};
use writer::Writer;

/// No program asks this often; it bounds what a flood of queries can queue.
const QUERY_LIMIT: usize = 64;
/// The most output in one event, which is all that a PTY hands over at once.
const PIECE_LIMIT: usize = 4096;

pub struct Supervisor {
    filter: Filter,
    input: InputWatcher,
    writer: Writer,
    findings: Findings,
    unanswered_queries: usize,
    last_key: Option<Time>,
    congested: bool,
    /// The inference has failed, so that no state is known any more.
    is_blind: bool,
}

impl Supervisor {
    pub fn new(findings: Findings, outlet: Outlet, now: Time) -> Self {
        let mut supervisor = Self {
            filter: Filter::default(),
            input: InputWatcher::default(),
            writer: Writer::new(outlet),
            findings: Findings::default(),
            unanswered_queries: 0,
            last_key: None,
            congested: false,
            is_blind: false,
        };
        supervisor.show(findings, now);
        supervisor
    }

    /// The latest that were shown.
    pub fn findings(&self) -> &Findings {
        &self.findings
    }

    pub fn show(&mut self, findings: Findings, now: Time) {
        let settings = &findings.settings;
        if !Arc::ptr_eq(settings, &self.findings.settings) {
            self.filter.pass_titles(!settings.title.enabled);
            self.writer.configure(&settings.title, now);
        }
        let is_only_voice = findings.summary.is_harness && settings.notifications.is_only_voice();
        self.filter.take_banners(is_only_voice);
        self.writer.show(&findings.title, &findings.report, now);
        self.findings = findings;
    }

    /// Writes a notification's sequence at the next safe place in the output.
    pub fn notify(&mut self, sequence: &str, now: Time) {
        self.writer.notify(sequence, now);
    }

    pub fn outlet(&self) -> &Outlet {
        self.writer.outlet()
    }

    /// The sequence that sets our title, if that is wanted here.
    pub fn title_sequence(&self) -> &str {
        self.writer.title_sequence()
    }

    /// A title that can no longer follow the program must not go on claiming a state.
    pub fn go_blind(&mut self, now: Time) {
        self.is_blind = true;
        self.filter.take_banners(false);
        self.writer.show("", &Report::default(), now);
    }

    pub fn is_blind(&self) -> bool {
        self.is_blind
    }

    /// Takes the program's output, and appends to `out` what the terminal should get.
    pub fn output(&mut self, bytes: &[u8], now: Time, out: &mut Vec<u8>, events: &mut Vec<Event>) {
        for piece in bytes.chunks(PIECE_LIMIT) {
            let mut rest = piece;
            // A program that never pauses may never end a read at a safe place, so look for one.
            while self.writer.is_due(now) && !rest.is_empty() {
                if self.writer.fits_before(self.filter.gap(), rest[0], now) {
                    self.writer.write(now, out);
                } else {
                    self.pass(&rest[..1], now, out, events);
                    rest = &rest[1..];
                }
            }
            self.pass(rest, now, out, events);
            events.push(Event::Output(piece.to_owned(), self.filter.screen_modes()));
        }
    }

    fn pass(&mut self, bytes: &[u8], now: Time, out: &mut Vec<u8>, events: &mut Vec<Event>) {
        let before = out.len();
        self.filter.feed(bytes, out, &mut |sequence| {
            if sequence == Sequence::Query {
                self.unanswered_queries = QUERY_LIMIT.min(self.unanswered_queries + 1);
            }
            self.writer.note_sequence(sequence, now);
            events.extend(Event::of(sequence));
        });
        if out.len() > before {
            self.writer.note_output(now);
        }
    }

    /// Takes what the terminal sent, and appends to `to_program` what the program should get.
    pub fn input(
        &mut self,
        bytes: &[u8],
        now: Time,
        to_program: &mut Vec<u8>,
        events: &mut Vec<Event>,
    ) {
        let mut inputs = Vec::new();
        let gap = self.input.feed(bytes, now, &mut |input| inputs.push(input));
        // Text that is pasted without brackets is one event, however long.
        inputs.dedup();
        events.extend(inputs.into_iter().map(|input| self.note_input(input, now)));
        let (before, after) = bytes.split_at(gap.unwrap_or(bytes.len()));
        to_program.extend_from_slice(before);
        if gap.is_some() {
            self.answer(to_program);
        }
        to_program.extend_from_slice(after);
    }

    pub fn note_input(&mut self, input: Input, now: Time) -> Event {
        if let Input::Key(_) = input {
            self.last_key = Some(now);
        }
        self.writer.note_user(now);
        Event::Input(input)
    }

    pub fn has_unanswered_query(&self) -> bool {
        self.unanswered_queries > 0
    }

    /// `listening` is false while the program's terminal is in canonical mode: the query then
    /// came from something like `cat`, and an answer would be typed into the shell.
    pub fn answer_queries(&mut self, listening: bool, now: Time, to_program: &mut Vec<u8>) {
        if !listening {
            self.unanswered_queries = 0;
        } else if self.input.free_from() <= now {
            self.answer(to_program);
        }
    }

    fn answer(&mut self, to_program: &mut Vec<u8>) {
        for _ in 0..std::mem::take(&mut self.unanswered_queries) {
            to_program.extend_from_slice(QUERY);
        }
    }

    /// Writes what is due. `out` is `None` while the terminal takes nothing, so that titles do not
    /// pile up.
    pub fn settle(&mut self, now: Time, out: Option<&mut Vec<u8>>) {
        self.congested = out.is_none();
        if let Some(out) = out.filter(|_| self.writer.fits_at_end(self.filter.gap(), now)) {
            self.writer.write(now, out);
        }
    }

    /// When to call `settle` if nothing else happens.
    pub fn deadline(&self) -> Option<Time> {
        let answer = self.has_unanswered_query().then(|| self.input.free_from());
        let write = self.writer.deadline(self.filter.gap()).filter(|_| !self.congested);
        answer.into_iter().chain(write).min()
    }

    /// The terminal is ours: at the start, and after `fg`.
    pub fn take_terminal(&mut self, now: Time) {
        self.writer.take(now);
    }

    /// Output was thrown away, possibly in the middle of a sequence, and ours with it.
    pub fn output_discarded(&mut self, now: Time, out: &mut Vec<u8>) {
        out.extend_from_slice(crate::stream::ST);
        self.writer.lose(now);
    }

    /// Gives the title back for as long as the program is stopped.
    pub fn suspend(&mut self, now: Time, out: &mut Vec<u8>) {
        self.release(self.keeps(now), now, out);
    }

    /// Call it once the findings of the exit are shown. Returns whether those are to stay.
    pub fn finish(&mut self, exit: Exit, now: Time, out: &mut Vec<u8>) -> bool {
        self.filter.finish(out);
        if matches!(exit, Exit::Signal(_)) && self.writer.may_write() {
            let undo = self.filter.undo_modes();
            if !undo.is_empty() {
                self.filter.close_sequence(out);
                out.extend_from_slice(undo.as_bytes());
            }
        }
        let keep = self.keeps(now) && !self.is_blind;
        self.writer.pop_programs_titles();
        self.release(keep, now, out);
        keep
    }

    /// Gives the title back with no exit state, for a program that will be started again.
    pub fn stand_down(&mut self, now: Time, out: &mut Vec<u8>) {
        self.filter.finish(out);
        self.release(false, now, out);
    }

    /// Cleans up in the copy that outlives a killed wrapper, which knows nothing of the run.
    pub fn abandon(&self, out: &mut Vec<u8>) {
        self.writer.abandon(out);
    }

    fn release(&mut self, keep: bool, now: Time, out: &mut Vec<u8>) {
        let mut farewell = Vec::new();
        self.writer.release(keep, now, &mut farewell);
        if !farewell.is_empty() && self.filter.gap() == Gap::None {
            self.filter.close_sequence(out);
        }
        out.append(&mut farewell);
    }

    fn keeps(&self, now: Time) -> bool {
        match self.findings.settings.title.on_exit {
            OnExit::Auto if self.findings.summary.visibility == Visibility::Hidden => true,
            OnExit::Auto => self.last_key.is_none_or(|key| key + ATTENTION_SPAN < now),
            choice => choice == OnExit::Keep,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// With a clock that stands still, so that the rewrite after any output cannot be what does it.
    #[test]
    fn the_title_is_written_at_once_after_a_reset_or_a_pop() {
        for (output, is_rewritten) in
            [("\x1bc", true), ("\x1b[22;0t\x1b[23;0t", true), ("text\n", false)]
        {
            let findings = Findings { title: "ours".to_owned(), ..Findings::default() };
            let mut supervisor = Supervisor::new(findings, Outlet::default(), Time::ZERO);
            supervisor.take_terminal(Time::ZERO);
            supervisor.settle(Time::ZERO, Some(&mut Vec::new()));
            let mut out = Vec::new();
            supervisor.output(output.as_bytes(), Time::ZERO, &mut out, &mut Vec::new());
            supervisor.settle(Time::ZERO, Some(&mut out));
            assert_eq!(
                String::from_utf8_lossy(&out).contains("\x1b]0;ours"),
                is_rewritten,
                "{output:?}"
            );
        }
    }
}
