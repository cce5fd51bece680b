//! All that the wrapper itself writes to the terminal: what, and when.

use std::time::Duration;

use crate::settings::TitleSettings;
use crate::state::{RECORD_LIMIT, State, Time};
use crate::stream::{Gap, Report, Sequence};
use crate::title;

const PUSH_TITLE: &[u8] = b"\x1b[22;0t";
const POP_TITLE: &[u8] = b"\x1b[23;0t";

/// After this long without output, no repeat or combining mark is on its way.
const PAUSE: Duration = Duration::from_millis(8);
/// How long a write waits for a better place than between two characters.
const BOUNDARY_TIMEOUT: Duration = Duration::from_millis(15);
/// How long after output begins the title is written again, in case it was overwritten.
const AFTER_OUTPUT: Duration = Duration::from_millis(200);
const REASSERT_INTERVAL: Duration = Duration::from_secs(1);
/// The bytes of notifications that may wait for a terminal which takes nothing.
const NOTIFICATION_LIMIT: usize = 4096;
/// Terminals keep about ten titles.
const STACK_LIMIT: usize = 16;

/// What kind of terminal is written to.
#[derive(Clone, Debug, Default)]
pub struct Outlet {
    /// Who we are, for a wrapper around us.
    pub wrapper: String,
    /// The terminal is another wrapper, which sends the notifications.
    pub is_nested: bool,
    /// The terminal stays open after the wrapper, since a shell leads its session.
    pub has_shell: bool,
    pub charset: Charset,
    /// Then tmux sends the notifications, and shows the exit state for as long as it is true.
    pub in_tmux: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Charset {
    #[default]
    Unicode,
    Ascii,
    /// The terminal would print our sequences, so nothing is written.
    Mute,
}

#[derive(Default)]
pub struct Writer {
    outlet: Outlet,
    titles: bool,
    reports: bool,
    period: Option<Duration>,
    /// False in the background and while stopped.
    has_terminal: bool,
    title: Shown,
    report: Shown,
    notification: String,
    /// Takes back a title or a report that the settings no longer want.
    retraction: Vec<u8>,
    /// The user's title is on the terminal's stack, under `programs_pushes` others.
    pushed: bool,
    programs_pushes: usize,
    surplus_pops: usize,
    /// Whether records with an id have gone through, and whether they are now to be cleared.
    records_passed: bool,
    clear_records: bool,
    /// The records with an id that are `done` or `error`, and so outlive the program.
    lasting_records: Vec<Report>,
    due: Option<Time>,
    last_output: Time,
    last_title: Time,
}

/// A sequence that should be in force, and whether the terminal is known to have it.
#[derive(Default)]
struct Shown {
    sequence: String,
    written: bool,
}

impl Shown {
    fn set(&mut self, sequence: String) {
        self.written &= self.sequence == sequence;
        self.sequence = sequence;
    }

    fn write(&mut self, out: &mut Vec<u8>) {
        if !std::mem::replace(&mut self.written, true) {
            out.extend_from_slice(self.sequence.as_bytes());
        }
    }
}

impl Writer {
    pub fn new(outlet: Outlet) -> Self {
        Self { outlet, ..Self::default() }
    }

    pub fn configure(&mut self, settings: &TitleSettings, now: Time) {
        // What is turned off must not stay on show as it last was.
        if !settings.enabled && std::mem::take(&mut self.pushed) {
            self.retraction.extend([title::sequence("").as_bytes(), POP_TITLE].concat());
        }
        if !settings.status_reports && self.reports && self.may_write() {
            self.retraction.extend(Report::default().encode().into_bytes());
        }
        self.schedule(now);
        let period = settings.reassert_seconds.0;
        self.titles = settings.enabled;
        self.reports = settings.status_reports;
        self.period = (!period.is_zero()).then_some(period.max(AFTER_OUTPUT));
        (self.title, self.report) = Default::default();
    }

    pub fn outlet(&self) -> &Outlet {
        &self.outlet
    }

    pub fn may_write(&self) -> bool {
        self.has_terminal && self.outlet.charset != Charset::Mute
    }

    pub fn take(&mut self, now: Time) {
        self.has_terminal = true;
        self.lose(now);
    }

    pub fn lose(&mut self, now: Time) {
        self.title.written = false;
        self.report.written = false;
        self.schedule(now);
    }

    pub fn show(&mut self, title: &str, report: &Report, now: Time) {
        if self.titles {
            self.title.set(match self.outlet.charset {
                Charset::Ascii => title::sequence(&crate::text::to_ascii(title)),
                _ => title::sequence(title),
            });
        }
        if self.reports {
            self.report.set(report.encode());
        }
        if !(self.title.written && self.report.written) {
            self.schedule(now);
        }
    }

    pub fn title_sequence(&self) -> &str {
        if self.outlet.charset == Charset::Mute { "" } else { &self.title.sequence }
    }

    pub fn notify(&mut self, sequence: &str, now: Time) {
        if self.may_write() && self.notification.len() < NOTIFICATION_LIMIT {
            self.notification += &match self.outlet.charset {
                Charset::Ascii => crate::text::to_ascii(sequence),
                _ => sequence.to_owned(),
            };
            self.schedule(now);
        }
    }

    pub fn note_output(&mut self, now: Time) {
        self.last_output = now;
        self.reassert((now + AFTER_OUTPUT).max(self.last_title + REASSERT_INTERVAL));
    }

    pub fn note_user(&mut self, now: Time) {
        if self.last_title + REASSERT_INTERVAL <= now {
            // The title waits for the key's echo.
            self.reassert(now + PAUSE);
        }
    }

    pub fn note_sequence(&mut self, sequence: Sequence, now: Time) {
        match sequence {
            Sequence::Reset => {
                self.lasting_records.clear();
                self.lose(now);
            }
            Sequence::TitlePushed => self.programs_pushes += 1,
            Sequence::TitlePopped => {
                // One pop too many takes the user's title off the stack and shows it.
                self.pushed &= self.programs_pushes > 0;
                self.programs_pushes = self.programs_pushes.saturating_sub(1);
                self.title.written = false;
                self.schedule(now);
            }
            // A terminal ends `working` and `blocked` at a prompt, ours among them.
            Sequence::ShellPrompt => self.lose(now),
            Sequence::Report(report) if !report.id.is_empty() => self.note_record(report),
            Sequence::Report(Report { state: None, .. }) if self.records_passed => {
                self.clear_records = true;
                self.records_passed = false;
                self.lasting_records.clear();
                self.lose(now);
            }
            _ => {}
        }
    }

    fn note_record(&mut self, report: &Report) {
        self.records_passed = true;
        let is_below = |id: &str| {
            report.state.is_none()
                && id.strip_prefix(&report.id).is_some_and(|rest| rest.starts_with('/'))
        };
        self.lasting_records.retain(|old| old.id != report.id && !is_below(&old.id));
        if matches!(report.state, Some(State::Done | State::Error)) {
            if self.lasting_records.len() == RECORD_LIMIT {
                self.lasting_records.remove(0);
            }
            self.lasting_records.push(report.clone());
        }
    }

    fn reassert(&mut self, at: Time) {
        if self.titles {
            self.schedule(at);
        }
    }

    fn schedule(&mut self, at: Time) {
        if self.may_write() && self.due.is_none_or(|due| at < due) {
            self.due = Some(at);
        }
    }

    pub fn is_due(&self, now: Time) -> bool {
        self.due.is_some_and(|due| due <= now)
    }

    /// Whether to write at a place in the output where `next` follows.
    pub fn fits_before(&self, gap: Gap, next: u8, now: Time) -> bool {
        let overdue = self.due.is_some_and(|due| due + BOUNDARY_TIMEOUT <= now);
        match gap {
            Gap::Clean => true,
            Gap::AfterText => next != 0x1b && (next.is_ascii() || overdue),
            Gap::None => false,
        }
    }

    /// Whether to write after all output so far.
    pub fn fits_at_end(&self, gap: Gap, now: Time) -> bool {
        self.deadline(gap).is_some_and(|deadline| deadline <= now)
    }

    /// With no gap there is no deadline: only more output can bring one.
    pub fn deadline(&self, gap: Gap) -> Option<Time> {
        match gap {
            Gap::Clean => self.due,
            Gap::AfterText => self.due.map(|due| due.max(self.last_output + PAUSE)),
            Gap::None => None,
        }
    }

    pub fn write(&mut self, now: Time, out: &mut Vec<u8>) {
        out.append(&mut self.retraction);
        let only_reasserting = self.report.written && self.notification.is_empty();
        let output_since = self.last_output > self.last_title;
        if self.titles && !std::mem::replace(&mut self.pushed, true) {
            out.extend_from_slice(PUSH_TITLE);
        }
        self.title.written &= !only_reasserting;
        let writes_title = !self.title.written;
        self.title.write(out);
        if std::mem::take(&mut self.clear_records) {
            out.extend_from_slice(Report::default().encode().as_bytes());
        }
        self.report.write(out);
        out.extend_from_slice(std::mem::take(&mut self.notification).as_bytes());

        self.due = None;
        if writes_title {
            self.last_title = now;
        } else if output_since {
            self.note_output(self.last_output);
        }
        if let Some(period) = self.period {
            self.reassert(self.last_title + period);
        }
    }

    /// The program has ended with titles of its own still on the stack, above the user's.
    pub fn pop_programs_titles(&mut self) {
        self.surplus_pops = std::mem::take(&mut self.programs_pushes).min(STACK_LIMIT);
    }

    /// Takes away whatever a killed wrapper may have been showing.
    pub fn abandon(&self, out: &mut Vec<u8>) {
        if self.outlet.charset == Charset::Mute {
            return;
        }
        if self.titles {
            out.extend([title::sequence("").as_bytes(), POP_TITLE].concat());
        }
        if self.reports {
            out.extend_from_slice(Report::default().encode().as_bytes());
        }
    }

    /// Leaves the terminal to the shell, with the user's title or, if `keep`, with ours.
    pub fn release(&mut self, keep: bool, now: Time, out: &mut Vec<u8>) {
        if !self.may_write() {
            return;
        }
        out.append(&mut self.retraction);
        let keep = keep && !self.outlet.in_tmux;
        if std::mem::take(&mut self.pushed) {
            // A terminal with no title stack goes back to its default on an empty title.
            if !keep {
                out.extend_from_slice(title::sequence("").as_bytes());
            }
            out.extend(POP_TITLE.repeat(1 + std::mem::take(&mut self.surplus_pops)));
        }
        let clear = Report::default().encode();
        if std::mem::take(&mut self.records_passed) || self.clear_records || self.reports && !keep {
            // The root cannot be cleared alone.
            out.extend_from_slice(clear.as_bytes());
            out.extend(self.lasting_records.iter().flat_map(|record| record.encode().into_bytes()));
        }
        if keep {
            self.lose(now);
            self.title.write(out);
            self.report.write(out);
        }
        out.extend_from_slice(std::mem::take(&mut self.notification).as_bytes());
        self.has_terminal = false;
        self.clear_records = false;
        self.due = None;
    }
}
