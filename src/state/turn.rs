//! The state machine: from each source's latest opinion to the state of the program's turn.
//!
//! ```text
//! Idle ─▶ Active ─▶ Ending ─▶ Over
//!           ▲─────────┴────────┘
//! ```
//!
//! A turn is active while any source says so; a silent source has no opinion. Once all are at
//! rest, it waits a moment for the best account of how it ended.

use std::collections::BTreeMap;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::Activity::{Blocked, Resting, Working};
use super::Outcome::{Failed, Finished, Interrupted};
use super::Source::{Hook, Key, Process, Progress, Report, Screen, Title};
use super::{Activity, Cue, Evidence, Observation, Outcome, Source, State, Time, Wait};

/// The sources that tell of the same moment do so within about this long.
const GRACE: Duration = Duration::from_millis(150);
/// The same where the screen alone is at rest, and a hook is still owed.
const GRACE_FOR_HOOK: Duration = Duration::from_millis(1000);
/// How long Esc explains the end of a turn, and how long after it the screen may still tell why.
const AFTERMATH: Duration = Duration::from_secs(2);
/// The least and the most that a title's claim of work outlasts the end of the turn.
const STALE_AFTER: [Duration; 2] = [Duration::from_millis(300), Duration::from_millis(1500)];
const BRIEFEST_TURN: Duration = Duration::from_secs(1);
const WAIT_LIMIT: usize = 64;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
enum Stage {
    #[default]
    Idle,
    Active(Activity, Source),
    Ending {
        since: Time,
    },
    Over {
        outcome: Outcome,
        source: Source,
        since: Time,
    },
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
struct Opinion {
    activity: Option<Activity>,
    shown: Cue,
    outcome: Option<(Outcome, Cue)>,
    /// Whether the reply asks something, and its question or else its end.
    reply: Option<(bool, Cue)>,
    /// When it last spoke, and how long before that: a spinner speaks with each frame.
    spoke: Time,
    pace: Duration,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Turn {
    stage: Stage,
    opinions: BTreeMap<Source, Opinion>,
    waits: Vec<(Wait, Cue)>,
    /// The best source that has seen this turn at work.
    witness: Option<Source>,
    began: Time,
    last_active: Time,
    /// When a hook or the screen said that it was over.
    ended: Option<Time>,
    /// How it ended, for when the screen no longer shows that.
    last_words: Cue,
    /// The user has gone on since the end, so a new reply or error is not this turn's.
    is_past: bool,
    /// See `Evidence::Lingers`.
    lingers: bool,
    /// Whether a key has come since the last dialog opened; `None` where no keys are seen.
    touched: Option<bool>,
}

/// The turn's state, and the source that gives it.
pub struct Claim {
    pub state: State,
    pub source: Source,
    pub cue: Cue,
    /// The question that a finished turn's reply ended in.
    pub asked: Option<(Source, Cue)>,
}

impl Turn {
    pub fn is_active(&self) -> bool {
        matches!(self.stage, Stage::Active(..) | Stage::Ending { .. })
    }

    pub fn is_ending(&self) -> bool {
        matches!(self.stage, Stage::Ending { .. })
    }

    pub fn observe(&mut self, Observation { source, evidence, cue }: Observation, now: Time) {
        self.advance(now);
        let concludes = match evidence {
            Evidence::Ended(_) => true,
            Evidence::Shows(Some(Resting)) => source == Hook && self.stage != Stage::Idle,
            Evidence::Expects(expected) => source != Key && self.may_revise(expected, now),
            _ => false,
        };
        match evidence {
            // For a harness whose hooks tell only of the ends that are no success.
            Evidence::Shows(Some(Resting)) if source == Hook && self.witness == Some(Hook) => {
                let (outcome, cue) = self.opinion(Hook).outcome.take().unwrap_or((Finished, cue));
                self.end(Hook, outcome, cue, now);
            }
            Evidence::Shows(activity) => self.show(source, activity, cue, now),
            Evidence::Started => {
                self.forget_ending();
                self.show(source, Some(Working), cue, now);
            }
            Evidence::Continued
                if matches!(self.stage, Stage::Active(..)) && !self.is_cancelled(now) =>
            {
                // An untouched dialog is still there: the tool that ended was another's.
                if self.touched != Some(false) {
                    self.close_dialogs();
                }
                self.opinion(source).outcome.take_if(|(outcome, _)| *outcome == Failed);
                self.show(source, Some(Working), cue, now);
            }
            Evidence::Continued => {}
            Evidence::Opened(wait) => self.open(wait, cue),
            Evidence::Closed(wait) => self.close(|open| is_same(open, &wait)),
            Evidence::Ended(outcome) => self.end(source, outcome, cue, now),
            Evidence::Expects(outcome) => {
                let opinion = self.opinion(source);
                (opinion.outcome, opinion.spoke) = (outcome.map(|outcome| (outcome, cue)), now);
            }
            Evidence::Replied { asks } => self.opinion(source).reply = Some((asks, cue)),
            Evidence::Lingers => self.lingers |= self.shows(Report) == Some(Working),
            Evidence::Cleared if self.reported().is_some() => {}
            Evidence::Cleared if self.is_active() && source != Hook => {}
            Evidence::Cleared => {
                self.opinions.remove(&Hook);
                (self.stage, self.waits) = (Stage::Idle, Vec::new());
            }
            Evidence::Pressed { answers } => {
                self.is_past |= answers && !self.is_active();
                self.touched = Some(!answers || self.waits.len() < 2);
                if answers && !self.any_shows(Blocked) {
                    self.close(|open| matches!(open, Wait::Dialog { by_key: true, .. }));
                }
            }
        }
        if concludes && !self.is_active() && self.activity(now).is_none() {
            self.conclude(now);
        }
        self.advance(now);
    }

    /// Whether late news may still change how the turn ended.
    fn may_revise(&self, expected: Option<Outcome>, now: Time) -> bool {
        let Stage::Over { outcome, since, .. } = self.stage else { return false };
        now < since + AFTERMATH
            && match expected {
                Some(Interrupted) => true,
                Some(Failed) => !self.is_past,
                // A failure that goes out of view, as behind a menu, has not become a success.
                Some(Finished) => !self.is_past && outcome != Failed,
                None => outcome != Failed,
            }
    }

    fn show(&mut self, source: Source, activity: Option<Activity>, cue: Cue, now: Time) {
        let opinion = self.opinion(source);
        let before = std::mem::replace(&mut opinion.activity, activity);
        opinion.pace =
            if before == activity { now.saturating_sub(opinion.spoke) } else { Duration::ZERO };
        (opinion.spoke, opinion.shown) = (now, cue);
        if source != Process && matches!(activity, Some(Working | Resting)) {
            self.opinions.remove(&Process);
        }
        if source == Report && activity > Some(Resting) {
            self.opinion(Report).outcome = None;
        }
        if source == Hook || before == activity {
            return;
        }
        // Hooks miss approvals and interrupts, so what they said ends with what others showed.
        let resumes = source == Title && (before, activity) == (Some(Resting), Some(Working));
        if (before == Some(Blocked) || resumes) && !self.any_shows(Blocked) {
            self.waits.retain(|(wait, _)| *wait == Wait::Subagent);
        }
        if before > Some(Resting)
            && activity == Some(Resting)
            && !self.any_shows(Working)
            && !self.any_shows(Blocked)
        {
            self.opinion(Hook).activity = None;
            self.waits.retain(|(wait, _)| *wait != Wait::Subagent);
        }
    }

    fn end(&mut self, source: Source, outcome: Outcome, cue: Cue, now: Time) {
        self.show(source, Some(Resting), Cue::default(), now);
        self.opinion(source).outcome = Some((outcome, cue));
        match source {
            Report => (self.lingers, self.waits) = (false, Vec::new()),
            Key if self.any_shows(Blocked) => return,
            Key => {}
            _ => self.ended = Some(now),
        }
        self.opinion(Hook).activity.take_if(|_| source != Hook);
        self.waits.retain(|(wait, _)| *wait == Wait::Subagent && outcome == Finished);
    }

    fn open(&mut self, wait: Wait, cue: Cue) {
        if wait != Wait::Subagent {
            self.touched = self.touched.map(|_| false);
            // A reminder of an open dialog is no second one. Those that take a key each can queue up.
            let is_queued = matches!(wait, Wait::Dialog { by_key: true, .. });
            if !is_queued && self.waits.iter().any(|(open, _)| is_same(open, &wait)) {
                return;
            }
        }
        if self.waits.len() < WAIT_LIMIT {
            self.waits.push((wait, cue));
        }
    }

    fn close(&mut self, is_it: impl Fn(&Wait) -> bool) {
        if let Some(at) = self.waits.iter().position(|(open, _)| is_it(open)) {
            self.waits.remove(at);
        }
    }

    /// Those with an id of the harness's own have a hook for their answer.
    fn close_dialogs(&mut self) {
        self.waits.retain(
            |(wait, _)| !matches!(wait, Wait::Dialog { id, by_key } if *by_key || id.is_empty()),
        );
    }

    /// What keeps the turn active, and who says so.
    fn activity(&self, now: Time) -> Option<(Activity, Source)> {
        match self.reported() {
            Some(Resting | Working) if self.shows(Screen) == Some(Blocked) => {
                return Some((Blocked, Screen));
            }
            Some(activity) => return (activity != Resting).then_some((activity, Report)),
            None => {}
        }
        let shown = self.opinions.iter().filter(|&(&source, _)| {
            source != Report && self.stale_at(source).is_none_or(|due| now < due)
        });
        let shown = shown.filter_map(|(&source, opinion)| Some((opinion.activity?, source)));
        let opened = self
            .waits
            .iter()
            .map(|(wait, _)| (if *wait == Wait::Subagent { Working } else { Blocked }, Hook));
        let best = shown
            .chain(opened)
            .max_by_key(|&(activity, source)| (activity, std::cmp::Reverse(source)));
        best.filter(|&(activity, _)| activity != Resting)
    }

    /// How the turn ended, by the best source that knows. When none does, never `Finished`.
    fn outcome(&self, now: Time) -> Option<(Outcome, Source)> {
        let says = |source: Source| Some((self.opinions.get(&source)?.outcome.as_ref()?.0, source));
        if self.reported().is_some() {
            return says(Report);
        }
        let cancelled = says(Key).filter(|_| self.is_cancelled(now));
        let is_witnessed = self.witness.is_some_and(|witness| witness != Process);
        let on_screen = says(Screen).filter(|_| is_witnessed);
        // Gemini CLI's hook calls a turn finished that failed half way.
        let failed = on_screen.filter(|&(outcome, _)| {
            outcome == Failed && says(Hook).is_none_or(|(told, _)| told == Finished)
        });
        // Codex's title spins for a moment after `/clear`, with nothing on its screen to show for it.
        let is_credible =
            self.shows(Screen).is_none() || self.began + BRIEFEST_TURN <= self.last_active;
        let by_rest = self
            .witness
            .filter(|witness| matches!(witness, Title | Progress) && is_credible)
            .map(|witness| (Finished, witness));
        cancelled
            .or(failed)
            .or(says(Hook))
            .or(says(Title))
            .or(says(Progress))
            .or(says(Process))
            .or(on_screen)
            .or(by_rest)
    }

    /// Call at the deadline.
    pub fn advance(&mut self, now: Time) {
        for source in [Title, Progress] {
            if self.stale_at(source).is_some_and(|due| due <= now) {
                self.opinion(source).activity = None;
            }
        }
        match (self.activity(now), self.stage) {
            (Some((activity, source)), _) => {
                if !self.is_active() {
                    self.forget_ending();
                    (self.witness, self.began) = (None, now);
                }
                let at_work =
                    self.opinions.iter().filter(|(_, opinion)| opinion.activity == Some(Working));
                // A report that lingers has seen nothing.
                let at_work = at_work.map(|(&source, _)| source).filter(|&source| source != Report);
                self.witness = at_work.chain(self.witness).min();
                (self.stage, self.last_active) = (Stage::Active(activity, source), now);
            }
            (None, Stage::Active(last, _)) => {
                // A dialog that closes with no more work was refused, or came before any prompt.
                if last == Blocked && self.shows(Hook) != Some(Resting) {
                    self.witness = None;
                }
                self.stage = Stage::Ending { since: now };
            }
            (None, _) => {}
        }
        if self.ending_due().is_some_and(|due| due <= now) {
            self.conclude(now);
        }
    }

    fn conclude(&mut self, now: Time) {
        let (outcome, source) =
            self.outcome(now).unwrap_or((Interrupted, self.witness.unwrap_or(Process)));
        let since = if let Stage::Over { since, .. } = self.stage { since } else { now };
        if source == Key {
            // So that the screen's last words, which are still to come, do not overrule it.
            self.opinion(Key).spoke = since;
        }
        self.stage = Stage::Over { outcome, source, since };
        // The claim falls back on the last words, and must not take an earlier ending's.
        self.last_words = Cue::default();
        self.last_words = self.claim().cue;
    }

    pub fn deadline(&self) -> Option<Time> {
        [self.ending_due(), self.stale_at(Title), self.stale_at(Progress)]
            .into_iter()
            .flatten()
            .min()
    }

    fn ending_due(&self) -> Option<Time> {
        let Stage::Ending { since } = self.stage else { return None };
        let knows_reply = self.shows(Screen).is_none()
            || self.opinions.get(&Hook).is_some_and(|hook| hook.reply.is_some());
        Some(
            since
                + match self.outcome(since) {
                    Some((Finished, Report | Hook)) if knows_reply => Duration::ZERO,
                    Some((Failed | Interrupted, Report | Hook | Key | Process)) => Duration::ZERO,
                    Some((Finished, Screen)) | None
                        if self.witness == Some(Hook)
                            && self.shows(Title).or(self.shows(Progress)).is_none() =>
                    {
                        GRACE_FOR_HOOK
                    }
                    _ => GRACE,
                },
        )
    }

    /// A title or a progress bar can be left at "working" by a turn that has ended, as Grok's are.
    fn stale_at(&self, source: Source) -> Option<Time> {
        let opinion = self.opinions.get(&source).filter(|_| matches!(source, Title | Progress))?;
        let ended = self.ended.filter(|_| opinion.activity == Some(Working))?;
        let [least, most] = STALE_AFTER;
        Some((ended + least).max(opinion.spoke + (2 * opinion.pace).clamp(least, most)))
    }

    /// The screen's opinion stays, since it is of whatever is there now.
    fn forget_ending(&mut self) {
        (self.ended, self.is_past) = (None, false);
        for (_, opinion) in
            self.opinions.iter_mut().filter(|&(&source, _)| source != Screen && source != Report)
        {
            (opinion.outcome, opinion.reply) = (None, None);
        }
    }

    pub fn claim(&self) -> Claim {
        let opinions = || self.opinions.iter();
        let (state, source, cues): (_, _, Vec<(Source, &Cue)>) = match self.stage {
            Stage::Idle => (State::Idle, Process, Vec::new()),
            Stage::Active(activity, source) => {
                let shown = opinions().filter(|(_, opinion)| opinion.activity == Some(activity));
                let dialogs = self
                    .waits
                    .iter()
                    .filter(|(wait, _)| activity == Blocked && *wait != Wait::Subagent);
                let cues = shown
                    .map(|(&source, opinion)| (source, &opinion.shown))
                    .chain(dialogs.map(|(_, cue)| (Hook, cue)));
                (
                    if activity == Blocked { State::Question } else { State::Working },
                    source,
                    cues.collect(),
                )
            }
            Stage::Ending { .. } => (State::Working, self.witness.unwrap_or(Process), Vec::new()),
            Stage::Over { outcome, source, .. } => {
                let told = opinions()
                    .filter_map(|(&source, opinion)| Some((source, opinion.outcome.as_ref()?)));
                let cues = told
                    .filter(|(_, (told, _))| *told == outcome)
                    .map(|(source, (_, cue))| (source, cue))
                    .chain([(source, &self.last_words)]);
                let state = match outcome {
                    Finished => State::Done,
                    Failed => State::Error,
                    Interrupted => State::Idle,
                };
                (state, source, cues.collect())
            }
        };
        let reply =
            opinions().find_map(|(&source, opinion)| Some((source, opinion.reply.as_ref()?)));
        let (mut cue, mut asked) = (merge(source, cues), None);
        if let Some((source, (asks, words))) = reply.filter(|_| state == State::Done) {
            cue.detail.clone_from(&words.detail);
            asked = asks.then(|| (source, words.clone()));
        }
        Claim { state, source, cue, asked }
    }

    fn is_cancelled(&self, now: Time) -> bool {
        self.opinions
            .get(&Key)
            .is_some_and(|key| key.outcome.is_some() && now < key.spoke + AFTERMATH)
    }

    /// What the status report shows, if it decides.
    fn reported(&self) -> Option<Activity> {
        self.shows(Report).filter(|&activity| !(self.lingers && activity == Working))
    }

    fn shows(&self, source: Source) -> Option<Activity> {
        self.opinions.get(&source)?.activity
    }

    /// Of the sources that show a state for as long as it lasts.
    fn any_shows(&self, activity: Activity) -> bool {
        [Title, Progress, Screen].into_iter().any(|source| self.shows(source) == Some(activity))
    }

    fn opinion(&mut self, source: Source) -> &mut Opinion {
        self.opinions.entry(source).or_default()
    }
}

fn is_same(one: &Wait, other: &Wait) -> bool {
    match (one, other) {
        (Wait::Dialog { id, .. }, Wait::Dialog { id: other, .. }) => id == other,
        _ => one == other,
    }
}

/// The rule is the decider's. Each text comes from the best source that has it.
fn merge(decider: Source, mut cues: Vec<(Source, &Cue)>) -> Cue {
    cues.sort_by_key(|&(source, _)| source);
    let first = |text: fn(&Cue) -> &String| {
        cues.iter()
            .map(|(_, cue)| text(cue))
            .find(|text| !text.is_empty())
            .cloned()
            .unwrap_or_default()
    };
    let rule = cues.iter().find(|&&(source, _)| source == decider).map(|(_, cue)| cue.rule.clone());
    Cue {
        rule: rule.unwrap_or_default(),
        message: first(|cue| &cue.message),
        detail: first(|cue| &cue.detail),
        kind: cues.iter().find_map(|(_, cue)| cue.kind),
    }
}
