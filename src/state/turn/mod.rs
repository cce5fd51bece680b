//! The state machine: from what the sources say to the state of the program's turn.
//!
//! ```text
//! Over ─▶ Active ─▶ Ending ─▶ Over
//!           ▲─────────┘
//! ```
//!
//! 1. A source gives a *level*, which holds until it is withdrawn, or an *edge*, which happened.
//!    A silent source has no opinion.
//! 2. The turn is active while a level or an open wait says so, and a dialog outranks work. A
//!    status report decides alone, but for a dialog on the screen and the user's own rules.
//! 3. An end voids what is not renewed: a title, a progress bar, a guess, and what hooks opened.
//! 4. The outcome is the best source's, but any failure outranks a success. With no account of
//!    it, the turn was interrupted.
//! 5. The end is told once, when the sources have been quiet for `SETTLE`. A dialog that a
//!    hook or a report tells of, and that the screen lacks, waits as long.

mod accounts;
mod levels;
#[cfg(test)]
mod properties;
mod waits;

use std::cmp::Reverse;
use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::Activity::{Blocked, Resting, Working};
use super::Outcome::{Failed, Finished, Interrupted};
use super::Source::{Hook, Key, Process, Report, Screen};
use super::timing::{LAG, RESPONSE, SETTLE};
use super::{Activity, Cue, Evidence, Observation, Outcome, QuestionKind, Source, State, Time};
use accounts::Accounts;
use levels::{Level, Levels};
use waits::Waits;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
enum Stage {
    Active(Activity, Source),
    Ending { due: Time },
    Over(Box<Claim>),
}

impl Default for Stage {
    fn default() -> Self {
        Self::Over(Box::default())
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Turn {
    stage: Stage,
    levels: Levels,
    waits: Waits,
    accounts: Accounts,
    /// The sources that have seen this turn at work.
    workers: BTreeSet<Source>,
    /// The time until which the screen may still tell how the turn ended.
    late_words_until: Option<Time>,
    /// The last Esc or Ctrl-C of this turn.
    cancelled: Option<Time>,
}

/// The turn's state, and the source that gives it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Claim {
    pub state: State,
    pub source: Source,
    pub cue: Cue,
    /// The question that a finished turn's reply ended in.
    pub asked: Option<(Source, Cue)>,
}

impl Turn {
    pub fn is_active(&self) -> bool {
        !matches!(self.stage, Stage::Over(_))
    }

    pub fn is_ending(&self) -> bool {
        matches!(self.stage, Stage::Ending { .. })
    }

    pub fn observe(&mut self, Observation { source, evidence, cue }: Observation, now: Time) {
        self.advance(now);
        let bears_on_end = self.bears_on_end(source, &evidence, now);
        self.note(source, evidence, cue, now);
        match self.stage {
            Stage::Ending { .. } if bears_on_end => {
                self.stage = Stage::Ending { due: now + SETTLE }
            }
            Stage::Over(_) if bears_on_end => self.conclude(),
            _ => {}
        }
        self.advance(now);
    }

    /// Whether the evidence can change how a turn has ended that is over, or nearly so.
    fn bears_on_end(&self, source: Source, evidence: &Evidence, now: Time) -> bool {
        match evidence {
            Evidence::Ended(_) => true,
            // A hook may bring the reply from a transcript, long after the end.
            Evidence::Replied { .. } if source == Hook => self.claim().state == State::Done,
            // A failure that goes out of view has not become a success.
            Evidence::Expects(Some(_)) | Evidence::Replied { .. } => {
                Some(now) < self.late_words_until && self.claim().state != State::Error
            }
            _ => false,
        }
    }

    fn note(&mut self, source: Source, evidence: Evidence, cue: Cue, now: Time) {
        let level = |activity, cue| Level::new(activity, cue, now);
        match evidence {
            // A hook's `idle` ends the turn as hooks have said that it would, or else as finished.
            Evidence::Shows(Some(Resting)) if source == Hook => {
                let (outcome, cue) =
                    self.accounts.outcomes.remove(&Hook).unwrap_or((Finished, cue));
                self.end(Hook, outcome, cue, now);
            }
            Evidence::Shows(Some(Resting)) if source == Report => {
                self.accounts.outcomes.remove(&Report);
                self.stop(Report, now);
                self.waits.close_all();
            }
            Evidence::Shows(Some(Blocked)) if source == Report => {
                let is_guess =
                    [Report, Screen].iter().all(|&it| self.levels.of(it) == Some(Working));
                self.show(Report, Some(Level { is_guess, ..level(Blocked, cue) }));
            }
            Evidence::Shows(activity) => self.show(source, activity.map(|it| level(it, cue))),
            Evidence::SeemsAtWork => {
                self.show(source, Some(Level { is_guess: true, ..level(Working, cue) }));
            }
            Evidence::Started => {
                self.begin();
                self.show(source, Some(level(Working, cue)));
            }
            Evidence::Continued if matches!(self.stage, Stage::Active(..)) => {
                self.waits.tool_ended();
                self.show(source, Some(level(Working, cue)));
            }
            Evidence::Continued => {}
            Evidence::Opened(wait) => self.waits.open(wait, cue, now),
            Evidence::Closed(wait) => self.waits.close(&wait),
            // An aborted request may be told as an error after the interrupt that caused it.
            Evidence::Ended(Failed) if source == Hook && self.is_interrupted_by_hook() => {}
            Evidence::Ended(outcome) => self.end(source, outcome, cue, now),
            Evidence::Expects(Some(outcome)) => self.account(source, outcome, cue, now),
            Evidence::Expects(None) => _ = self.accounts.outcomes.remove(&source),
            Evidence::Replied { asks } => _ = self.accounts.replies.insert(source, (asks, cue)),
            Evidence::Lingers => {
                self.levels.report_lingers |= self.levels.of(Report) == Some(Working)
            }
            Evidence::Delegated => self.accounts.is_delegated = true,
            Evidence::Cleared if self.is_up_to_report() => {}
            Evidence::Cleared => {
                self.levels.withdraw(Hook);
                self.waits.close_all();
                self.stage = Stage::default();
                self.late_words_until = None;
            }
            Evidence::Pressed { answers } => {
                if answers {
                    self.levels.stopped = None;
                }
                // What a key brings up, such as a menu of commands, is no late word on the turn.
                self.late_words_until = self.late_words_until.min(Some(now));
                self.waits.key(answers, self.levels.is_shown(Blocked));
            }
        }
    }

    fn show(&mut self, source: Source, level: Option<Level>) {
        let (before, after) = (self.levels.of(source), level.as_ref().map(|level| level.activity));
        self.levels.set(source, level);
        // What a hook said beside a report goes with it (claude-auth-error).
        if source == Report && before.is_some() && after.is_none() {
            self.accounts.outcomes.remove(&Hook);
        }
        self.levels.report_lingers &= source != Report || after > Some(Resting);
        if source == Hook {
            return;
        }
        // Hooks miss approvals and interrupts, so what they said ends with what others showed.
        if before == Some(Blocked) && !self.levels.is_shown(Blocked) {
            self.waits.close_dialogs();
        }
        // A screen may only seem to rest, unless a key has come to stop the work.
        let is_sure = source != Screen || self.cancelled.is_some();
        if before > Some(Resting) && after == Some(Resting) && is_sure {
            self.levels.withdraw(Hook);
            self.waits.close_subagents();
        }
    }

    fn end(&mut self, source: Source, outcome: Outcome, cue: Cue, now: Time) {
        self.account(source, outcome, cue, now);
        self.stop(source, now);
        // A subagent works on after its parent's reply, unless a report says that all is over.
        if outcome == Finished && source != Report {
            self.waits.close_dialogs()
        } else {
            self.waits.close_all()
        }
    }

    /// The source has said that the turn is over.
    fn stop(&mut self, source: Source, now: Time) {
        if !matches!(source, Key | Report) {
            self.levels.ended = Some(now);
        }
        self.show(source, Some(Level::new(Resting, Cue::default(), now)));
        if source != Hook {
            self.levels.withdraw(Hook);
        }
    }

    /// The user has dealt with the question of a reply that came while others work on.
    pub fn drop_question(&mut self) {
        if self.accounts.is_delegated {
            self.accounts.replies.values_mut().for_each(|(asks, _)| *asks = false);
        }
    }

    fn account(&mut self, source: Source, outcome: Outcome, cue: Cue, now: Time) {
        self.cancelled = (source == Key).then_some(now).or(self.cancelled);
        self.accounts.outcomes.insert(source, (outcome, cue));
    }

    /// What keeps the turn active, and who says so.
    fn activity(&self) -> Option<(Activity, Source)> {
        if self.is_over_by_users_rule() {
            return None;
        }
        let is_reported = self.levels.reported().is_some();
        let counts = |&(activity, source, cue): &(Activity, Source, &Cue)| {
            (source == Report) == is_reported
                || (activity, source) == (Blocked, Screen)
                || cue.is_users
        };
        let all = self.cues().filter(counts).map(|(activity, source, _)| (activity, source));
        all.filter(|&(activity, _)| activity != Resting)
            .max_by_key(|&(activity, source)| (activity, Reverse(source)))
    }

    /// Whether the screen is at rest, and one of the user's own rules says so or says how the turn
    /// has ended.
    fn is_over_by_users_rule(&self) -> bool {
        let has_ended = self.accounts.outcomes.get(&Screen).is_some_and(|(_, cue)| cue.is_users);
        self.cues().any(|(activity, source, cue)| {
            (activity, source) == (Resting, Screen) && (cue.is_users || has_ended)
        })
    }

    /// What each source shows, and what hooks have opened.
    fn cues(&self) -> impl Iterator<Item = (Activity, Source, &Cue)> {
        let shown = self.levels.all().map(|(source, level)| {
            (if level.is_guess { Working } else { level.activity }, source, &level.cue)
        });
        shown.chain(self.waits.all().map(|(activity, cue)| (activity, Hook, cue)))
    }

    /// Acts on the time. Call it at the deadline.
    pub fn advance(&mut self, now: Time) {
        for source in self.levels.stale(now) {
            self.show(source, (source == Screen).then(|| Level::new(Resting, Cue::default(), now)));
        }
        // A harness may answer its own dialog before it draws it (opencode-approve-all).
        let is_undrawn = self.levels.of(Screen).is_some() && !self.levels.is_shown(Blocked);
        self.waits.unconfirmed.take_if(|since| !is_undrawn || *since + SETTLE <= now);
        if !is_undrawn || self.reported_dialog_due().is_some_and(|due| due <= now) {
            self.levels.confirm(Report);
        }
        match (self.activity(), &self.stage) {
            (Some((activity, source)), _) => {
                if !self.is_active() {
                    self.begin();
                    self.workers.clear();
                }
                let at_work = self.levels.all().filter(|(_, level)| level.activity == Working);
                self.workers.extend(at_work.map(|(source, _)| source));
                self.stage = Stage::Active(activity, source);
            }
            (None, &Stage::Active(last, _)) => {
                // A dialog that closes with no more work was refused, or came before any prompt.
                if last == Blocked {
                    self.workers.clear();
                }
                let stopped = self.levels.stopped.unwrap_or(now);
                if !self.is_cancelled(stopped) {
                    self.accounts.outcomes.remove(&Key);
                }
                self.stage = Stage::Ending { due: (stopped + SETTLE).max(now + SETTLE / 4) };
                self.late_words_until = Some(now + LAG);
            }
            (None, _) => {}
        }
        if self.ending_due().is_some_and(|due| due <= now) {
            self.conclude();
        }
    }

    fn begin(&mut self) {
        self.levels.ended = None;
        self.cancelled = None;
        self.accounts.begin_turn();
    }

    fn conclude(&mut self) {
        self.stage = Stage::Over(Box::new(self.accounts.claim(self.outcome())));
    }

    fn outcome(&self) -> (Outcome, Source) {
        self.accounts.outcome(self.levels.reported().is_some(), &self.workers)
    }

    /// Whether a status report says that the turn goes on, or how it has ended.
    fn is_up_to_report(&self) -> bool {
        self.levels.reported().is_some_and(|activity| {
            activity != Resting || self.accounts.outcomes.contains_key(&Report)
        })
    }

    fn is_interrupted_by_hook(&self) -> bool {
        matches!(self.accounts.outcomes.get(&Hook), Some((Interrupted, _)))
            && self.levels.of(Hook) == Some(Resting)
    }

    /// Whether a key has stopped the work. Work that goes on after Esc was not interrupted by it
    /// (claude-vim-escape).
    fn is_cancelled(&self, now: Time) -> bool {
        self.cancelled.is_some_and(|key| now < key + RESPONSE)
    }

    pub fn deadline(&self) -> Option<Time> {
        [self.ending_due(), self.levels.deadline(), self.dialog_due(), self.reported_dialog_due()]
            .into_iter()
            .flatten()
            .min()
    }

    fn dialog_due(&self) -> Option<Time> {
        self.waits.unconfirmed.map(|since| since + SETTLE)
    }

    fn reported_dialog_due(&self) -> Option<Time> {
        let (_, level) =
            self.levels.all().find(|(source, level)| *source == Report && level.is_guess)?;
        Some(level.renewed + SETTLE)
    }

    fn ending_due(&self) -> Option<Time> {
        let Stage::Ending { due } = self.stage else { return None };
        let outcome @ (_, source) = self.outcome();
        // With no screen, nothing can add to the harness's own word.
        let is_final =
            matches!(outcome, (_, Report | Hook | Key) | (Failed | Interrupted, Process))
                && self.levels.of(Screen).is_none()
                && self.accounts.outcomes.contains_key(&source);
        Some(if is_final {
            Time::ZERO
        } else {
            self.dialog_due().map_or(due, |other| other.max(due))
        })
    }

    pub fn claim(&self) -> Claim {
        let (activity, source) = match &self.stage {
            Stage::Over(claim) => return (**claim).clone(),
            Stage::Ending { .. } => (Working, self.workers.first().copied().unwrap_or(Process)),
            &Stage::Active(activity, source) => (activity, source),
        };
        if let Some((source, cue)) = self.accounts.open_question().filter(|_| activity == Working) {
            let cue = Cue { kind: Some(QuestionKind::Reply), ..cue.clone() };
            return Claim { state: State::Question, source, cue, asked: None };
        }
        let cues = self.cues().filter(|&(it, ..)| it == activity);
        let cue = merge(source, cues.map(|(_, source, cue)| (source, cue)).collect());
        let state = if activity == Blocked { State::Question } else { State::Working };
        Claim { state, source, cue, asked: None }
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
        is_users: false,
    }
}
