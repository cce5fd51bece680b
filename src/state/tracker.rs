//! Combines all evidence about one terminal into its state.
//!
//! Call `settle` after each piece of evidence: it notices the start of a turn and lets `done`
//! expire, whichever source brought them about.

use serde::{Deserialize, Serialize};

use super::record::{Lifetimes, Record, Records};
use super::turn::Turn;
use super::{Glyph, Key, KeyHabits, Mark, Sight, Signal, Source, State, Time};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Verdict<'a> {
    pub state: State,
    pub source: Source,
    pub message: &'a str,
    /// A reply that ended in a question mark, as opposed to a dialog.
    pub soft: bool,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
struct Phase {
    word: String,
    wants_attention: bool,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Tracker {
    turn: Turn,
    /// Present once the program has sent a status report, after which `turn` is not asked.
    reports: Option<Records>,
    /// Set by `signal`. Its root stands in for all of the program's records.
    manual: Records,
    /// A dialog that a harness shows before it starts to report.
    startup_dialog: Option<Record>,
    /// The question that this turn's reply ended in.
    asked: Option<String>,
    replies_come_apart: bool,
    turn_is_hooked: bool,
    /// A hook's text for a dialog or an error, in case the report has none.
    detail: Option<(State, String)>,
    phase: Option<Phase>,
    sight: Sight,
    sight_since: Time,
    /// The program's own state and the overall one, unexpired, at the last `settle`.
    settled: (State, State),
    pub work_began: Option<Time>,
}

impl Tracker {
    pub fn new(state: State, now: Time) -> Self {
        Self {
            turn: Turn::new(state, now),
            settled: (state, state),
            work_began: (state == State::Working).then_some(now),
            ..Self::default()
        }
    }

    pub fn verdict(&self) -> Verdict<'_> {
        let verdicts = self.counted().map(|(is_root, record)| self.verdict_of(is_root, record));
        verdicts.max_by_key(|verdict| (verdict.state, !verdict.soft)).unwrap_or(Verdict {
            state: State::Idle,
            source: Source::Report,
            message: "",
            soft: false,
        })
    }

    pub fn phase(&self) -> &str {
        self.phase.as_ref().map_or("", |phase| &phase.word)
    }

    pub fn is_mid_turn(&self) -> bool {
        self.program_state().is_mid_turn()
    }

    /// Whether a turn that hooks have told of is still going on. A report alone does not count:
    /// it can come just ahead of the prompt hook of a new session.
    pub fn hooked_mid_turn(&self) -> bool {
        self.turn_is_hooked && self.is_mid_turn()
    }

    pub fn report(&mut self, id: &str, state: Option<State>, message: &str, now: Time) {
        // One dialog's report is cleared just as the next, which may have none, is drawn.
        self.startup_dialog.take_if(|_| state.is_some());
        let reports = self.reports.get_or_insert_default();
        // Another dialog or error is a change, even if the overall state stays.
        let is_repeat = |old: &Record| Some(old.state) == state && old.message == message;
        if state >= Some(State::Question) && !reports.get(id).is_some_and(is_repeat) {
            self.manual.clear_root();
        }
        match state {
            Some(state) => reports.set(id, state, Source::Report, message, now),
            None => reports.clear(id),
        }
    }

    pub fn terminal_reset(&mut self) {
        self.reports.iter_mut().for_each(|reports| reports.clear(""));
    }

    pub fn shell_prompt(&mut self) {
        if let Some(reports) = &mut self.reports {
            reports.0.retain(|(_, record)| !record.state.is_mid_turn());
        }
    }

    /// Starts over with what a program says of itself, as when another takes its place.
    pub fn restart(&mut self, state: State, message: &str, now: Time) {
        self.turn = Turn::new(state, now);
        self.turn.record.message = message.to_owned();
        (self.reports, self.startup_dialog, self.asked, self.detail) = (None, None, None, None);
    }

    /// Leaves only the exit state.
    pub fn exit(&mut self, state: State, message: &str, now: Time) {
        self.restart(state, message, now);
        self.manual.clear("");
        self.phase.iter_mut().for_each(|phase| phase.wants_attention = false);
    }

    pub fn hear(&mut self, signal: &Signal, now: Time) {
        self.turn.hear(signal, now);
        self.turn_is_hooked |= matches!(signal, Signal::Prompt { .. } | Signal::Busy);
        match signal {
            Signal::Prompt { .. } => self.begin_turn(now),
            Signal::Finished { question } if !self.replies_come_apart => {
                self.asked.clone_from(question);
            }
            Signal::Replied { question } => {
                self.replies_come_apart = true;
                self.asked.clone_from(question);
            }
            Signal::AskedAfterAll { question } => self.asked = Some(question.clone()),
            Signal::Dialog { message, .. } => {
                self.detail = Some((State::Question, message.clone()));
            }
            Signal::Failed { message } => self.detail = Some((State::Error, message.clone())),
            _ => {}
        }
    }

    /// Returns whether the glyph is news.
    pub fn see(&mut self, glyph: Glyph, source: Source, now: Time) -> bool {
        self.reports.is_none() && self.turn.see(glyph, source, now)
    }

    /// Returns whether the mark is news.
    pub fn read(&mut self, mark: Mark, now: Time) -> bool {
        self.reports.is_none() && self.turn.read(mark, now)
    }

    pub fn start_afresh(&mut self, now: Time) {
        self.turn.start_afresh(now);
    }

    pub fn see_startup_dialog(&mut self, message: &str, now: Time) {
        let record = self.startup_dialog.get_or_insert_default();
        record.set(State::Question, Source::Screen, message, now);
    }

    /// Returns whether the key bore on the state, or may yet.
    pub fn press(&mut self, key: Key, habits: KeyHabits, now: Time) -> bool {
        if self.startup_dialog.is_some() {
            let answers = matches!(key, Key::Enter | Key::Digit | Key::Escape);
            return self.startup_dialog.take_if(|_| answers).is_some();
        }
        let ends_soft_question = key != Key::Click && self.verdict().soft;
        if ends_soft_question {
            self.expire(|is_root, _| is_root);
        }
        (self.reports.is_none() && self.turn.press(key, habits, now)) || ends_soft_question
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

    pub fn set_sight(&mut self, sight: Sight, now: Time) {
        if self.sight != sight {
            (self.sight, self.sight_since) = (sight, now);
        }
    }

    pub fn deadline(&self, lifetimes: Lifetimes) -> Option<Time> {
        let expiries =
            self.counted().filter_map(|(is_root, record)| self.expiry(is_root, record, lifetimes));
        expiries.chain(self.turn.deadline()).min()
    }

    pub fn settle(&mut self, lifetimes: Lifetimes, now: Time) {
        self.turn.tick(now);
        let program = self.program_state();
        if program != self.settled.0 {
            self.manual.clear_root();
            self.detail.take_if(|(state, _)| *state == self.settled.0);
            self.turn_is_hooked &= program.is_mid_turn() || !self.settled.0.is_mid_turn();
        }
        let overall = self.manual.get("").map_or(program, |record| record.state);
        if overall == State::Working && !self.settled.1.is_mid_turn() {
            self.begin_turn(now);
        }
        self.settled = (program, overall);

        let sight = self.sight;
        self.records_mut().for_each(|(_, record)| record.show(sight, now));
        if self.deadline(lifetimes).is_some_and(|deadline| deadline <= now) {
            let before = self.clone();
            self.expire(|is_root, record| {
                before.expiry(is_root, record, lifetimes).is_some_and(|expiry| expiry <= now)
            });
        }
    }

    fn begin_turn(&mut self, now: Time) {
        self.work_began = Some(now);
        (self.startup_dialog, self.asked, self.detail) = (None, None, None);
        self.phase.take_if(|phase| phase.wants_attention || phase.word == "done");
    }

    fn program_state(&self) -> State {
        self.program_records().map(|(_, record)| record.state).max().unwrap_or_default()
    }

    /// Each with whether it is a root: the record of the turn itself.
    fn program_records(&self) -> impl Iterator<Item = (bool, &Record)> {
        let inferred = self.reports.is_none().then_some(&self.turn.record);
        let reported = self.reports.iter().flat_map(|reports| &reports.0);
        (inferred.into_iter().chain(&self.startup_dialog).map(|record| (true, record)))
            .chain(reported.map(|(id, record)| (id.is_empty(), record)))
    }

    fn counted(&self) -> impl Iterator<Item = (bool, &Record)> {
        let replaced = self.manual.get("").is_some();
        let manual = self.manual.0.iter().map(|(id, record)| (id.is_empty(), record));
        self.program_records().filter(move |_| !replaced).chain(manual)
    }

    fn records_mut(&mut self) -> impl Iterator<Item = (bool, &mut Record)> {
        let sets = self.reports.iter_mut().chain([&mut self.manual]);
        let named = sets.flat_map(|set| &mut set.0).map(|(id, record)| (id.is_empty(), record));
        named.chain([(true, &mut self.turn.record)])
    }

    fn expire(&mut self, is_due: impl Fn(bool, &Record) -> bool) {
        for (is_root, record) in self.records_mut() {
            record.expired |= record.state == State::Done && is_due(is_root, record);
        }
    }

    fn verdict_of<'a>(&'a self, is_root: bool, record: &'a Record) -> Verdict<'a> {
        let (state, source) = (record.current(), record.source);
        let plain = Verdict { state, source, message: &record.message, soft: false };
        let asked = self.asked.as_deref().filter(|_| source != Source::Signal);
        let question = Verdict { state: State::Question, message: asked.unwrap_or(""), ..plain };
        match state {
            State::Done if is_root && self.phase.as_ref().is_some_and(|p| p.wants_attention) => {
                Verdict { source: Source::Phase, ..question }
            }
            State::Done if is_root && asked.is_some() => {
                Verdict { source: Source::Hook, soft: true, ..question }
            }
            State::Question | State::Error => match &self.detail {
                Some((of, message)) if *of == state && plain.message.is_empty() => {
                    Verdict { message, ..plain }
                }
                _ => plain,
            },
            _ if source == Source::Signal && !record.expired => plain,
            _ => Verdict { message: "", ..plain },
        }
    }

    fn expiry(&self, is_root: bool, record: &Record, lifetimes: Lifetimes) -> Option<Time> {
        match self.verdict_of(is_root, record) {
            Verdict { soft: true, .. } => record.expiry_once_watched(lifetimes),
            Verdict { state: State::Done, .. } => {
                record.expiry(lifetimes, (self.sight == Sight::Unknown).then_some(self.sight_since))
            }
            _ => None,
        }
    }
}
