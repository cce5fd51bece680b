//! A terminal's state: the highest among the turn's own record, those that status reports keep
//! under an id, and those set by hand.
//!
//! Call `settle` after each change, and at the deadline.

use serde::{Deserialize, Serialize};

use super::record::{Lifetimes, Record, Records};
use super::turn::Turn;
use super::{
    Activity, Cue, Evidence, LastResult, Left, Observation, Outcome, Presence, QuestionKind,
    Source, State, Time,
};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Verdict {
    pub state: State,
    pub source: Source,
    pub cue: Cue,
}

impl Verdict {
    /// A reply that asks, as opposed to a dialog.
    pub fn is_soft(&self) -> bool {
        self.cue.kind == Some(QuestionKind::Reply)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
struct Phase {
    word: String,
    wants_attention: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Tracker {
    turn: Turn,
    /// The turn's state, with its age.
    root: Record,
    /// The status reports that have an id.
    reports: Records,
    /// Set by `signal`. Its root stands in for all of the program's records.
    manual: Records,
    /// How a resumed agent was left, until it has another turn.
    left: Option<Record>,
    /// How the last turn ended, until the next one begins.
    last_result: Option<LastResult>,
    /// Shows `last_result` again, and lasts as a `done` does.
    unread: Option<Record>,
    phase: Option<Phase>,
    /// The program's own state and the overall one, unexpired, at the last `settle`.
    settled: (State, State),
    pub work_began: Option<Time>,
}

impl Tracker {
    pub fn verdict(&self) -> Verdict {
        let verdicts = self.counted().map(|(is_root, record)| self.verdict_of(is_root, record));
        verdicts.max_by_key(|verdict| (verdict.state, !verdict.is_soft())).unwrap_or_default()
    }

    pub fn phase(&self) -> &str {
        self.phase.as_ref().map_or("", |phase| &phase.word)
    }

    pub fn last_result(&self) -> Option<&LastResult> {
        self.last_result.as_ref()
    }

    pub fn is_unread(&self) -> bool {
        self.unread.as_ref().is_some_and(|record| !record.expired)
    }

    pub fn is_mid_turn(&self) -> bool {
        self.turn.is_active()
    }

    pub fn observe(&mut self, observation: Observation, now: Time) {
        match observation.evidence {
            Evidence::Started => self.begin_turn(now),
            Evidence::Cleared => self.forget_result(),
            // Each such shell has a record of its own too.
            Evidence::Lingers => {
                for (_, record) in &mut self.reports.0 {
                    record.expired |= record.state == State::Working;
                }
            }
            // Another dialog or error is a change, even if the overall state stays.
            Evidence::Shows(Some(Activity::Blocked)) | Evidence::Ended(Outcome::Failed)
                if observation.source == Source::Report
                    && observation.cue.message != self.root.message =>
            {
                self.manual.clear_root()
            }
            _ => {}
        }
        self.turn.observe(observation, now);
    }

    /// A status report with an id. `None` clears that record, or all of them if `id` is empty.
    pub fn report(&mut self, id: &str, state: Option<State>, message: &str, now: Time) {
        let is_repeat = |old: &Record| Some(old.state) == state && old.message == message;
        if state >= Some(State::Question) && !self.reports.get(id).is_some_and(is_repeat) {
            self.manual.clear_root();
        }
        match state {
            Some(state) => self.reports.set(id, state, Source::Report, message, now),
            None => self.reports.clear(id),
        }
    }

    /// At a shell's prompt, nothing that reported is running any more.
    pub fn end_running_reports(&mut self) {
        self.reports.0.retain(|(_, record)| !record.state.is_mid_turn());
    }

    pub fn resume(&mut self, left: Left, now: Time) {
        self.left = left.record(now);
    }

    /// Forgets what the program has said, as when another takes its place.
    pub fn restart(&mut self) {
        self.turn = Turn::default();
        self.reports = Records::default();
        self.forget_result();
    }

    /// Leaves only the exit state.
    pub fn exit(&mut self, outcome: Outcome, message: String, detail: String, now: Time) {
        self.restart();
        self.root = Record::default();
        self.left = None;
        self.manual.clear("");
        if let Some(phase) = &mut self.phase {
            phase.wants_attention = false;
        }
        let ended = Observation::new(Source::Process, Evidence::Ended(outcome), "exit");
        self.turn.observe(ended.saying(message, detail), now);
    }

    /// The user has clicked, or has pressed a key, which ends a soft question.
    pub fn touch(&mut self, is_key: bool) {
        if is_key && self.verdict().is_soft() {
            self.root.expired = true;
            self.turn.drop_question();
            self.left = None;
            self.unread = None;
        }
        self.records_mut().for_each(|record| record.touched = true);
    }

    /// `None` clears that record, or all manual ones if `id` is empty.
    pub fn signal(&mut self, id: &str, state: Option<State>, message: &str, now: Time) {
        // Unlike a program's repeated report, a new signal is news once the old one has gone.
        self.manual.0.retain(|(known, record)| known != id || !record.expired);
        match state {
            Some(state) => self.manual.set(id, state, Source::Signal, message, now),
            None => self.manual.clear(id),
        }
    }

    pub fn has_manual_records(&self) -> bool {
        !self.manual.0.is_empty()
    }

    pub fn set_phase(&mut self, word: &str, wants_attention: bool) {
        self.phase = (!word.is_empty()).then(|| Phase { word: word.to_owned(), wants_attention });
    }

    /// Counts each error and result as dealt with.
    pub fn dismiss(&mut self) {
        self.turn.drop_question();
        let is_result = |record: &Record| matches!(record.state, State::Done | State::Error);
        self.manual.0.retain(|(_, record)| !is_result(record));
        self.records_mut().for_each(|record| record.expired |= is_result(record));
    }

    /// Shows the last result as if it had just come. What waits by itself, as an error does, stays
    /// as it is.
    pub fn unread(&mut self, now: Time) {
        let verdict = self.verdict();
        let fades = matches!(verdict.state, State::Idle | State::Done) || verdict.is_soft();
        if fades && self.last_result.is_some() {
            self.records_mut().for_each(|record| record.expired |= record.state == State::Done);
            self.unread = Some(Record::new(State::Done, Source::Unread, now));
        }
    }

    pub fn deadline(&self, lifetimes: Lifetimes) -> Option<Time> {
        let expiries =
            self.counted().filter_map(|(is_root, record)| self.expiry(is_root, record, lifetimes));
        expiries.chain(self.turn.deadline()).min()
    }

    pub fn settle(&mut self, lifetimes: Lifetimes, presence: &Presence, now: Time) {
        self.turn.advance(now);
        let claim = self.turn.claim();
        // While it is not known how a dialog ended, it is not known that work goes on.
        if !(self.turn.is_ending() && self.root.state == State::Question) {
            self.root.set(claim.state, claim.source, &claim.cue.message, now);
        }
        let reported = self
            .reports
            .0
            .iter()
            .map(|(_, record)| record)
            .filter(|record| !(record.expired && record.state == State::Working))
            .map(|record| record.state);
        let program = reported.fold(self.root.state, State::max);
        // The job that has sent a signal must not undo it by ending.
        let is_guess = |record: &Record| {
            !record.touched
                && matches!(claim.source, Source::Process | Source::Screen)
                && program <= State::Working
        };
        if program != self.settled.0 && !self.manual.get("").is_some_and(is_guess) {
            self.manual.clear_root();
        }
        let overall = self.manual.get("").map_or(program, |record| record.state);
        if overall == State::Working && !self.settled.1.is_mid_turn() {
            self.begin_turn(now);
        }
        self.settled = (program, overall);
        // A harness may seem to work as it starts, so only the user's turn or an outcome counts.
        self.left.take_if(|left| match overall {
            State::Working => left.touched && claim.source != Source::Process,
            State::Done | State::Error => true,
            State::Idle | State::Question => false,
        });

        self.keep_result();

        self.records_mut().for_each(|record| record.note(presence));
        if self.deadline(lifetimes).is_some_and(|deadline| deadline <= now) {
            let is_due = |(is_root, record): (bool, &Record)| {
                self.expiry(is_root, record, lifetimes).is_some_and(|expiry| expiry <= now)
            };
            let due: Vec<bool> =
                self.program_records().chain(self.manual_records()).map(is_due).collect();
            self.records_mut().zip(due).for_each(|(record, due)| record.expired |= due);
        }
    }

    fn keep_result(&mut self) {
        let is_news = |(_, record): (bool, &Record)| {
            record.source != Source::Unread && record.current() != State::Idle
        };
        if !self.counted().any(is_news) {
            return;
        }
        self.unread = None;
        let verdict = self.verdict();
        let is_result = matches!(verdict.state, State::Done | State::Error) || verdict.is_soft();
        let Verdict { state, cue: Cue { message, detail, .. }, .. } = verdict;
        if is_result {
            self.last_result = Some(LastResult { state, message, detail });
        }
    }

    fn forget_result(&mut self) {
        self.last_result = None;
        self.unread = None;
    }

    fn begin_turn(&mut self, now: Time) {
        self.forget_result();
        self.work_began = Some(now);
        self.phase.take_if(|phase| phase.wants_attention || phase.word == "done");
    }

    /// The program's records, each with whether it is a root: the record of the turn itself.
    fn program_records(&self) -> impl Iterator<Item = (bool, &Record)> {
        let named = self.reports.0.iter().map(|(_, record)| record).chain(&self.left);
        [(true, &self.root)].into_iter().chain(named.map(|record| (false, record)))
    }

    fn manual_records(&self) -> impl Iterator<Item = (bool, &Record)> {
        let signals = self.manual.0.iter().map(|(id, record)| (id.is_empty(), record));
        signals.chain(self.unread.iter().map(|record| (false, record)))
    }

    fn counted(&self) -> impl Iterator<Item = (bool, &Record)> {
        let replaced = self.manual.get("").is_some();
        let is_outranked =
            |record: &Record| record.source == Source::Resume && self.root.state.is_mid_turn();
        self.program_records()
            .filter(move |(_, record)| !replaced && !is_outranked(record))
            .chain(self.manual_records())
    }

    /// All records, in the order of `program_records`, then `manual_records`.
    fn records_mut(&mut self) -> impl Iterator<Item = &mut Record> {
        let reports = self.reports.0.iter_mut().map(|(_, record)| record);
        let manual = self.manual.0.iter_mut().map(|(_, record)| record);
        [&mut self.root]
            .into_iter()
            .chain(reports)
            .chain(&mut self.left)
            .chain(manual)
            .chain(&mut self.unread)
    }

    fn verdict_of(&self, is_root: bool, record: &Record) -> Verdict {
        let (state, source) = (record.current(), record.source);
        if let (State::Done, Source::Unread, Some(last)) = (state, source, &self.last_result) {
            let LastResult { state, message, detail } = last.clone();
            let kind = (state == State::Question).then_some(QuestionKind::Reply);
            return Verdict { state, source, cue: Cue { message, detail, kind, ..Cue::default() } };
        }
        let claim = (is_root && source != Source::Signal).then(|| self.turn.claim());
        let (mut cue, asked) = claim.map(|claim| (claim.cue, claim.asked)).unwrap_or_default();
        let keeps_message = state >= State::Question || source == Source::Signal && !record.expired;
        cue.message = if keeps_message { record.message.clone() } else { String::new() };
        let plain = Verdict { state, source, cue };
        let wants_attention = self.phase.as_ref().is_some_and(|phase| phase.wants_attention);
        match (state, asked) {
            (State::Done, asked) if is_root && wants_attention => {
                let cue = asked.map(|(_, cue)| cue).unwrap_or_default();
                Verdict { state: State::Question, source: Source::Phase, cue }
            }
            (State::Done, Some((source, cue))) => {
                let cue = Cue { kind: Some(QuestionKind::Reply), ..cue };
                Verdict { state: State::Question, source, cue }
            }
            (State::Done, None) if source == Source::Resume && !record.message.is_empty() => {
                let (message, kind) = (record.message.clone(), Some(QuestionKind::Reply));
                Verdict { state: State::Question, source, cue: Cue { message, kind, ..plain.cue } }
            }
            _ => plain,
        }
    }

    fn expiry(&self, is_root: bool, record: &Record, lifetimes: Lifetimes) -> Option<Time> {
        let verdict =
            (record.current() == State::Done).then(|| self.verdict_of(is_root, record))?;
        let waits_to_be_seen = verdict.is_soft() || record.source == Source::Unread;
        // A phase that wants attention makes a question that waits for the next prompt.
        (verdict.state == State::Done || waits_to_be_seen)
            .then(|| record.expiry(lifetimes, waits_to_be_seen))?
    }
}
