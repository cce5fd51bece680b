//! Joins the stream, the screen, the harness, the state and the title: bytes, events and a time
//! go in; bytes and the next deadline come out.
//!
//! It does no I/O and reads no clock, so that a live run, `replay` and the tests drive the same
//! code. A panic in anything but the filter only stops the title: the relay goes on.

mod agent;
mod announcer;
mod event;
mod far;
mod inference;
mod interpreter;
mod log;
mod message;
mod notice;
mod ownership;
mod writer;

use std::time::Duration;

pub use agent::Agent;
pub use event::{Event, Foreground, Identity};
pub use log::{Grounds, LogEntry};
pub use message::{Command, Hook, Manual, Message};
pub use notice::{Notice, protocol_of};
use serde::{Deserialize, Serialize};
pub use writer::{Charset, Outlet};

use crate::harness::Catalog;
use crate::settings::{OnExit, Settings};
use crate::state::{Exit, Summary, Time, Visibility};
use crate::stream::{Filter, Gap, Input, InputWatcher, QUERY, Sequence};
use crate::title::Place;
use inference::Inference;

/// A key this shortly before the end means that the user saw it.
const WITNESS: Duration = Duration::from_secs(2);
/// No program asks this often; it bounds what a flood of queries can queue.
const QUERY_LIMIT: usize = 64;

/// What a run starts with. A recording keeps it, so that a replay gives the same titles.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Circumstances {
    pub identity: Identity,
    pub settings: Settings,
    pub place: Place,
    /// Columns and rows.
    #[serde(skip)]
    pub size: (u16, u16),
}

pub struct Supervisor {
    filter: Filter,
    input: InputWatcher,
    unanswered_queries: usize,
    last_key: Option<Time>,
    congested: bool,
    inference: Inference,
}

impl Supervisor {
    pub fn new(
        circumstances: Circumstances,
        catalog: &'static Catalog,
        to: Outlet,
        now: Time,
    ) -> Self {
        let mut filter = Filter::default();
        filter.pass_titles(!circumstances.settings.title.enabled);
        let inference = Inference::new(circumstances, catalog, to, now);
        Self {
            filter,
            input: InputWatcher::default(),
            unanswered_queries: 0,
            last_key: None,
            congested: false,
            inference,
        }
    }

    pub fn summary(&self) -> &Summary {
        self.agent().summary()
    }

    /// The title as it would be outside tmux.
    pub fn title(&self) -> &str {
        &self.inference.announcer.title
    }

    pub fn agent(&self) -> &Agent {
        &self.inference.interpreter.agent
    }

    pub fn settings(&self) -> &Settings {
        &self.inference.interpreter.settings
    }

    pub fn place(&self) -> &Place {
        &self.inference.interpreter.place
    }

    /// Grows whenever the summary, the place, the settings or the evidence change.
    pub fn revision(&self) -> u64 {
        self.inference.revision
    }

    pub fn is_broken(&self) -> bool {
        self.inference.broken
    }

    /// Whether output comes faster than the screen is read.
    pub fn is_flooded(&self) -> bool {
        self.inference.is_flooded()
    }

    /// A notification whose command is due.
    pub fn take_notice(&mut self) -> Option<Notice> {
        self.inference.announcer.notice.take()
    }

    pub fn handle(&mut self, event: Event, now: Time) {
        match &event {
            Event::Input(Input::Key(_)) => self.last_key = Some(now),
            Event::Config(settings, _) => self.filter.pass_titles(!settings.title.enabled),
            _ => {}
        }
        self.inference.handle(event, now);
    }

    /// Takes the program's output, and appends to `out` what the terminal should get.
    pub fn output(&mut self, mut bytes: &[u8], now: Time, out: &mut Vec<u8>) {
        self.inference.draw(bytes, now);
        // A program that never pauses may never end a read at a safe place, so look for one.
        while self.writer().is_due(now) && !bytes.is_empty() {
            let gap = self.filter.gap();
            if self.writer().fits_before(gap, bytes[0], now) {
                self.writer().write(now, out);
            } else {
                let (first, rest) = bytes.split_at(1);
                self.pass(first, now, out);
                bytes = rest;
            }
        }
        self.pass(bytes, now, out);
    }

    fn pass(&mut self, bytes: &[u8], now: Time, out: &mut Vec<u8>) {
        let before = out.len();
        self.filter.feed(bytes, out, &mut |sequence| match sequence {
            Sequence::Query => {
                self.unanswered_queries = QUERY_LIMIT.min(self.unanswered_queries + 1)
            }
            _ => self.inference.handle(Event::Sequence(sequence), now),
        });
        if out.len() > before {
            self.writer().note_output(now);
        }
    }

    /// Takes what the terminal sent, and appends to `to_program` what the program should get.
    /// `heard` is told of each key and focus report.
    pub fn input(
        &mut self,
        bytes: &[u8],
        now: Time,
        to_program: &mut Vec<u8>,
        heard: &mut impl FnMut(Input),
    ) {
        let (mut watcher, mut last) = (std::mem::take(&mut self.input), None);
        let gap = watcher.feed(bytes, now, &mut |input| {
            // Text that is pasted without brackets is one event, however long.
            if last.replace(input) != Some(input) {
                self.handle(Event::Input(input), now);
                heard(input);
            }
        });
        self.input = watcher;
        let (before, after) = bytes.split_at(gap.unwrap_or(bytes.len()));
        to_program.extend_from_slice(before);
        if gap.is_some() {
            self.answer(to_program);
        }
        to_program.extend_from_slice(after);
    }

    pub fn resize(&mut self, size: (u16, u16), now: Time) {
        self.inference.resize(size, now);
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

    /// Reads the screen if a frame has ended. Call it once the output has been passed on.
    pub fn look(&mut self, now: Time) {
        self.inference.look(self.filter.expects_keys(), now);
    }

    /// Acts on the time and on all that came since the last call, and writes what is due.
    /// `out` is `None` while the terminal takes nothing, so that titles do not pile up.
    pub fn settle(&mut self, now: Time, out: Option<&mut Vec<u8>>) {
        self.inference.settle(self.filter.expects_keys(), now);
        self.congested = out.is_none();
        let gap = self.filter.gap();
        if let Some(out) = out.filter(|_| self.writer().fits_at_end(gap, now)) {
            self.writer().write(now, out);
        }
    }

    /// When to call `look` and `settle` if nothing else happens.
    pub fn deadline(&self) -> Option<Time> {
        let answer = self.has_unanswered_query().then(|| self.input.free_from());
        let write =
            self.inference.announcer.writer.deadline(self.filter.gap()).filter(|_| !self.congested);
        [answer, write, self.inference.deadline()].into_iter().flatten().min()
    }

    /// The terminal is ours: at the start, and after `fg`.
    pub fn take_terminal(&mut self, now: Time) {
        self.writer().take(now);
    }

    /// Output was thrown away, possibly in the middle of a sequence, and ours with it.
    pub fn output_discarded(&mut self, now: Time, out: &mut Vec<u8>) {
        out.extend_from_slice(crate::stream::ST);
        self.writer().lose(now);
    }

    /// Gives the title back for as long as the program is stopped.
    pub fn suspend(&mut self, now: Time, out: &mut Vec<u8>) {
        self.release(self.keeps(now), now, out);
    }

    /// `text` is the exit in words. Returns whether the exit state is to stay on show.
    pub fn finish(&mut self, exit: Exit, text: &str, now: Time, out: &mut Vec<u8>) -> bool {
        self.filter.finish(out);
        self.inference.announcer.notifier.allow_from(now);
        self.inference.handle(Event::Exit(exit, text), now);
        self.inference.settle(false, now);
        if matches!(exit, Exit::Signal(_)) && self.writer().may_write() {
            let undo = self.filter.undo_modes();
            if !undo.is_empty() {
                self.filter.close_sequence(out);
                out.extend_from_slice(undo.as_bytes());
            }
        }
        let keep = self.keeps(now) && !self.is_broken();
        self.writer().pop_programs_titles();
        self.release(keep, now, out);
        keep
    }

    /// Gives the title back with no exit state, for a program that will be started again.
    pub fn stand_down(&mut self, now: Time, out: &mut Vec<u8>) {
        self.filter.finish(out);
        self.release(false, now, out);
    }

    /// For the copy that outlives a killed wrapper, which knows nothing of the run.
    pub fn abandon(&self, out: &mut Vec<u8>) {
        self.inference.announcer.writer.abandon(out);
    }

    fn release(&mut self, keep: bool, now: Time, out: &mut Vec<u8>) {
        let mut farewell = Vec::new();
        self.writer().release(keep, now, &mut farewell);
        if !farewell.is_empty() && self.filter.gap() == Gap::None {
            self.filter.close_sequence(out);
        }
        out.append(&mut farewell);
    }

    fn keeps(&self, now: Time) -> bool {
        match self.settings().title.on_exit {
            OnExit::Auto if self.summary().visibility == Visibility::Hidden => true,
            OnExit::Auto => self.last_key.is_none_or(|key| key + WITNESS < now),
            choice => choice == OnExit::Keep,
        }
    }

    fn writer(&mut self) -> &mut writer::Writer {
        &mut self.inference.announcer.writer
    }
}
