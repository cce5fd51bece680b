//! Joins the stream, the harness, the state and the title: bytes, messages and a time go in;
//! bytes and the next deadline come out.
//!
//! It does no I/O and reads no clock, so that a live run, `replay` and the tests drive the same
//! code. A panic in anything but the filter only stops the title: the relay goes on.

mod agent;
mod evidence;
mod message;
mod mind;
mod notice;
mod ownership;
mod writer;

use std::time::Duration;

pub use agent::{Agent, Identity};
pub use evidence::Evidence;
pub use message::{Command, Hook, Manual, Message};
pub use notice::{Notice, protocol_of};
pub use writer::{Charset, Outlet};

use crate::harness::{MarkReader, StartupScreen};
use crate::settings::{OnExit, Settings};
use crate::state::{Exit, Key, Sight, State, Summary, Time};
use crate::stream::{Filter, Gap, Input, InputWatcher, QUERY, Report, Sighting};
use crate::title::Place;
use mind::Mind;

/// A key this shortly before the end means that the user saw it.
const WITNESS: Duration = Duration::from_secs(2);
/// No program asks this often; it bounds what a flood of queries can queue.
const QUERY_LIMIT: usize = 64;

pub struct Supervisor {
    filter: Filter,
    input: InputWatcher,
    startup: Option<StartupScreen>,
    marks: MarkReader,
    unanswered_queries: usize,
    last_key: Option<Time>,
    congested: bool,
    mind: Mind,
}

impl Supervisor {
    pub fn new(who: &Identity, settings: Settings, place: Place, to: Outlet, now: Time) -> Self {
        let agent = Agent::new(who, now);
        let startup = agent.harness().filter(|_| who.interactive).and_then(StartupScreen::of);
        let filter =
            if settings.title.enabled { Filter::default() } else { Filter::passing_titles() };
        let mind = Mind::new(agent, settings, place, to, now);
        let input = InputWatcher::default();
        Self {
            filter,
            input,
            startup,
            marks: MarkReader::default(),
            unanswered_queries: 0,
            last_key: None,
            congested: false,
            mind,
        }
    }

    pub fn summary(&self) -> &Summary {
        &self.mind.summary
    }

    /// The title as it would be outside tmux.
    pub fn title(&self) -> &str {
        &self.mind.title
    }

    pub fn agent(&self) -> &Agent {
        &self.mind.agent
    }

    pub fn settings(&self) -> &Settings {
        &self.mind.settings
    }

    pub fn place(&self) -> &Place {
        &self.mind.place
    }

    /// Grows whenever the summary, the place or the evidence changes.
    pub fn revision(&self) -> u64 {
        self.mind.revision
    }

    pub fn is_broken(&self) -> bool {
        self.mind.broken
    }

    /// A notification whose command is due.
    pub fn take_notice(&mut self) -> Option<Notice> {
        self.mind.notice.take()
    }

    /// Takes the program's output, and appends to `out` what the terminal should get.
    pub fn output(&mut self, mut bytes: &[u8], now: Time, out: &mut Vec<u8>) {
        if let Some(screen) = &mut self.startup {
            self.mind.guard(|mind| {
                if let Some(message) = screen.feed(bytes) {
                    mind.think(now, |agent, _| agent.see_startup_dialog(message, now));
                }
            });
        }
        self.mind.guard(|mind| {
            let marks = mind.agent.harness().map_or(&[][..], |harness| harness.marks);
            self.marks.feed(marks, bytes, |text, mark| {
                mind.think(now, |agent, _| agent.see_mark(mark, text, now));
            });
        });
        // A program that never pauses may never end a read at a safe place, so look for one.
        while self.mind.writer.is_due(now) && !bytes.is_empty() {
            let gap = self.filter.gap();
            if self.mind.writer.fits_before(gap, bytes[0], now) {
                self.mind.writer.write(now, out);
            } else {
                let (first, rest) = bytes.split_at(1);
                self.pass(first, now, out);
                bytes = rest;
            }
        }
        self.pass(bytes, now, out);
        self.startup.take_if(|screen| screen.is_over() || self.mind.agent.is_past_startup());
    }

    fn pass(&mut self, bytes: &[u8], now: Time, out: &mut Vec<u8>) {
        let before = out.len();
        self.filter.feed(bytes, out, &mut |sighting| match sighting {
            Sighting::Query => {
                self.unanswered_queries = QUERY_LIMIT.min(self.unanswered_queries + 1);
            }
            _ => self.mind.guard(|mind| mind.see(sighting, now)),
        });
        if out.len() > before {
            self.mind.writer.note_output(now);
        }
    }

    /// Takes what the terminal sent, and appends to `to_program` what the program should get.
    /// `heard` is told of each key and focus report that bore on the state.
    pub fn input(
        &mut self,
        bytes: &[u8],
        now: Time,
        to_program: &mut Vec<u8>,
        heard: &mut impl FnMut(Input),
    ) {
        let mut input = std::mem::take(&mut self.input);
        let gap = input.feed(bytes, now, &mut |event| {
            if self.hear(event, now) {
                heard(event);
            }
        });
        self.input = input;
        let (before, after) = bytes.split_at(gap.unwrap_or(bytes.len()));
        to_program.extend_from_slice(before);
        if gap.is_some() {
            self.answer(to_program);
        }
        to_program.extend_from_slice(after);
    }

    /// Returns whether the event bore on the state.
    pub fn hear(&mut self, event: Input, now: Time) -> bool {
        if let Input::Key(key) = event {
            self.last_key = Some(now);
            // The user's own words, echoed, are no dialog.
            self.startup.take_if(|_| key == Key::Other && self.mind.summary.state == State::Idle);
        }
        let mut mattered = false;
        self.mind.guard(|mind| {
            mind.writer.note_user(now);
            mind.think(now, |agent, _| {
                mattered = agent.hear_input(event, now);
                mattered
            });
        });
        mattered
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

    pub fn message(&mut self, message: &Message, now: Time) {
        self.mind.guard(|mind| {
            mind.think(now, |agent, settings| agent.receive(message, settings, now));
        });
    }

    pub fn set_place(&mut self, place: Place) {
        self.mind.stale |= self.mind.place != place;
        self.mind.place = place;
    }

    /// Acts on the time and on all that came since the last call, and writes what is due.
    /// `out` is `None` while the terminal takes nothing, so that titles do not pile up.
    pub fn settle(&mut self, now: Time, out: Option<&mut Vec<u8>>) {
        self.mind.guard(|mind| mind.conclude(now));
        self.congested = out.is_none();
        if let Some(out) = out.filter(|_| self.mind.writer.fits_at_end(self.filter.gap(), now)) {
            self.mind.writer.write(now, out);
        }
    }

    /// When to call `settle` if nothing else happens.
    pub fn deadline(&self) -> Option<Time> {
        let answer = self.has_unanswered_query().then(|| self.input.free_from());
        let write = self.mind.writer.deadline(self.filter.gap()).filter(|_| !self.congested);
        let rethink = (self.mind.stale && !self.mind.broken).then_some(Time::ZERO);
        [answer, write, rethink, self.mind.deadline].into_iter().flatten().min()
    }

    /// The terminal is ours: at the start, and after `fg`.
    pub fn take_terminal(&mut self, now: Time) {
        self.mind.writer.take(now);
    }

    /// Output was thrown away, possibly in the middle of a sequence, and ours with it.
    pub fn output_discarded(&mut self, now: Time, out: &mut Vec<u8>) {
        out.extend_from_slice(crate::stream::ST);
        self.mind.writer.lose(now);
    }

    /// Gives the title back for as long as the program is stopped.
    pub fn suspend(&mut self, now: Time, out: &mut Vec<u8>) {
        self.release(self.keeps(now), now, out);
    }

    /// Returns whether the exit state is to stay on show.
    pub fn finish(&mut self, exit: Exit, now: Time, out: &mut Vec<u8>) -> bool {
        self.filter.finish(out);
        self.mind.guard(|mind| {
            mind.root = Report::default();
            mind.notifier.allow_from(now);
            mind.think(now, |agent, _| agent.exit(exit, now));
            mind.conclude(now);
        });
        if matches!(exit, Exit::Signal(_)) && self.mind.writer.may_write() {
            let undo = self.filter.undo_modes();
            if !undo.is_empty() {
                self.filter.close_sequence(out);
                out.extend_from_slice(undo.as_bytes());
            }
        }
        let keep = self.keeps(now) && !self.mind.broken;
        self.mind.writer.pop_programs_titles();
        self.release(keep, now, out);
        keep
    }

    /// For the copy that outlives a killed wrapper, which knows nothing of the run.
    pub fn abandon(&self, out: &mut Vec<u8>) {
        self.mind.writer.abandon(out);
    }

    fn release(&mut self, keep: bool, now: Time, out: &mut Vec<u8>) {
        let mut farewell = Vec::new();
        self.mind.writer.release(keep, now, &mut farewell);
        if !farewell.is_empty() && self.filter.gap() == Gap::None {
            self.filter.close_sequence(out);
        }
        out.append(&mut farewell);
    }

    fn keeps(&self, now: Time) -> bool {
        match self.mind.settings.title.on_exit {
            OnExit::Auto if self.mind.summary.sight == Sight::Hidden => true,
            OnExit::Auto => self.last_key.is_none_or(|key| key + WITNESS < now),
            choice => choice == OnExit::Keep,
        }
    }
}
