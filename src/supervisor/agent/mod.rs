//! One terminal's agent: who it is, what it is doing, and why we think so.
//!
//! An `Agent` has one `Job` at a time, which holds what the program has said, and the labels that
//! the user has `Given`. Its `Summary` is derived from those and from the `Tracker`'s state.
//!
//! A wrapper keeps it in memory. For a tmux pane with no wrapper it is stored between calls.

mod identity;
mod job;
mod log;
mod messages;
mod ownership;

use serde::{Deserialize, Serialize};

use super::Identity;
use crate::harness::Kind;
use crate::settings::{Settings, TitleSettings};
use crate::state::{
    Evidence, Left, Observation, Outcome, Presence, Source, State, Summary, Time, Tracker, Verdict,
};
pub use job::{Far, Job, KnownProgram};
use log::Log;
pub use log::{Grounds, LogEntry};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Agent {
    /// The command's name, which stands for any job that is no harness.
    command: String,
    /// The command line names a harness. A shell or a script can run one after another.
    is_pinned: bool,
    pub(super) job: Job,
    given: Given,
    pub(super) tracker: Tracker,
    pub presence: Presence,
    log: Log,
    /// The summary as of the last `settle`.
    summary: Summary,
}

/// What the user's commands have set, which outranks what the job says.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
struct Given {
    name: String,
    step: String,
    is_muted: bool,
    harness: String,
    model: String,
    effort: String,
    task: String,
}

impl Agent {
    /// `kind` is `None` for a program with no definition.
    pub fn new(who: &Identity, kind: Option<Kind>, now: Time) -> Self {
        let mut agent = Self::waiting(now);
        agent.command.clone_from(&who.program);
        agent.given.name.clone_from(&who.name);
        agent.is_pinned = who.named || kind == Some(Kind::Agent);
        agent.begin_process(
            who,
            kind.map(|kind| KnownProgram { name: who.program.clone(), kind }),
            now,
        );
        agent
    }

    /// An agent of which nothing is known yet.
    pub fn waiting(now: Time) -> Self {
        let mut agent = Self::default();
        agent.summary.since = now;
        agent.log.add(Source::Process, "started", now);
        agent
    }

    /// Begins as the agent that this run takes up was left.
    pub fn resume(&mut self, left: Left, is_muted: bool, now: Time) {
        self.tracker.resume(left, now);
        self.given.is_muted = is_muted;
    }

    /// The harness, or else the command.
    pub fn program_name(&self) -> &str {
        let harness = self.job.program().filter(|program| program.kind == Kind::Agent);
        harness.map_or(&self.command, |harness| &harness.name)
    }

    pub fn summary(&self) -> &Summary {
        &self.summary
    }

    pub fn log(&self) -> Vec<LogEntry> {
        self.log.0.iter().cloned().collect()
    }

    pub fn grounds(&self) -> &Grounds {
        &self.job.grounds
    }

    /// Whether nothing is left to show of an agent that only commands told of.
    pub fn is_blank(&self) -> bool {
        self.program_name().is_empty()
            && !self.tracker.has_manual_records()
            && self.given.name.is_empty()
            && self.tracker.phase().is_empty()
    }

    pub fn deadline(&self, settings: &TitleSettings) -> Option<Time> {
        let tracked = self.tracker.deadline(settings.lifetimes());
        tracked.into_iter().chain(self.presence.deadline()).min()
    }

    /// Call after each change, and at the deadline.
    pub fn settle(&mut self, settings: &TitleSettings, now: Time) {
        self.presence.advance(now);
        self.tracker.settle(settings.lifetimes(), &self.presence, now);
        let verdict = self.tracker.verdict();
        if !self.tracker.is_unread() {
            self.presence.end_unseeing();
        }
        if verdict.state != self.summary.state || self.log.is_undecided() {
            self.job.grounds.has_had_turn |= verdict.state == State::Done;
            self.log.credit(verdict.state, verdict.source, now);
        }
        self.summary = self.summarise(&verdict, now);
        self.job.grounds.rule = verdict.cue.rule;
        self.job.grounds.rows = verdict.cue.detail;
        self.job.is_turn_hooked &= self.summary.in_turn;
    }

    fn summarise(&self, Verdict { state, source, cue }: &Verdict, now: Time) -> Summary {
        let Self { job, given, tracker, presence, summary: last, .. } = self;
        let (since, elapsed) = if *state == last.state {
            (last.since, last.elapsed)
        } else {
            (now, tracker.work_began.map(|began| now.saturating_sub(began).as_secs()))
        };
        let first = |texts: &[&str]| {
            texts.iter().copied().find(|text| !text.is_empty()).unwrap_or_default().to_owned()
        };
        let far = job.far.as_ref();
        let (far_name, far_harness) = far.map_or(("", ""), |far| (&far.name, &far.harness));
        let has_detail = matches!(state, State::Done | State::Question | State::Error);
        Summary {
            state: *state,
            source: *source,
            since,
            elapsed,
            visibility: presence.visibility(),
            unseen: !presence.has_seen(since),
            follows_look: presence.is_attending(since),
            is_muted: given.is_muted,
            turn_began: tracker.work_began,
            name: first(&[&given.name, far_name, &job.name]),
            phase: tracker.phase().to_owned(),
            step: given.step.clone(),
            title: job.topic.clone(),
            harness: first(&[&given.harness, far_harness, self.program_name()]),
            model: first(&[&given.model, &job.model]),
            effort: first(&[&given.effort, &job.effort]),
            task: first(&[&given.task, &job.task]),
            message: cue.message.clone(),
            kind: cue.kind.filter(|_| *state == State::Question),
            detail: if has_detail { cue.detail.clone() } else { String::new() },
            last_result: tracker.last_result().cloned(),
            session: job.chosen_session.clone().unwrap_or_else(|| job.session.clone()),
            in_turn: tracker.is_mid_turn(),
            relay: far.map(|far| far.relay.clone()),
            is_harness: job.is(Kind::Agent),
            is_shell: job.is(Kind::Shell),
            is_remote: job.is(Kind::Remote),
            host: job.host.clone(),
            far_windows: far.map(|far| far.windows.clone()).unwrap_or_default(),
        }
    }

    /// `text` is for the log, and empty for what would only crowd it.
    pub(super) fn observe(
        &mut self,
        mut observation: Observation,
        text: &str,
        settings: &Settings,
        now: Time,
    ) {
        let has_opinion = !matches!(
            observation.evidence,
            Evidence::Shows(None) | Evidence::Expects(None) | Evidence::Replied { .. }
        );
        if has_opinion {
            self.job.hear(observation.source);
        }
        self.note(observation.source, text, now);
        if let Evidence::Replied { asks } = &mut observation.evidence {
            *asks &= settings.title.question_mark;
        }
        self.tracker.observe(observation, now);
    }

    pub(super) fn note(&mut self, source: Source, text: &str, now: Time) {
        if !text.is_empty() {
            self.log.add(source, text, now);
        }
    }

    /// The user has used the mouse, or has pressed a key.
    pub(super) fn touch(&mut self, is_key: bool, now: Time) {
        self.presence.touch(now);
        self.tracker.touch(is_key && !self.presence.is_unseeing());
    }

    pub(super) fn exit(&mut self, outcome: Outcome, text: &str, now: Time) {
        let message = if outcome == Outcome::Failed { text } else { "" };
        // A run of one turn ends just after its reply.
        let has_replied = self.summary.state == State::Done && outcome == Outcome::Finished;
        let reply = if has_replied { self.summary.detail.clone() } else { String::new() };
        self.job.reported = None;
        self.job.far.iter_mut().for_each(|far| far.windows.clear());
        self.tracker.exit(outcome, message.to_owned(), reply, now);
        self.log.add(Source::Process, text, now);
    }

    /// The harness whose hooks told of a pane with no wrapper has gone.
    pub fn forget_harness(&mut self) {
        self.replace_job();
        self.tracker.set_phase("", false);
        (self.command, self.is_pinned, self.given) = Default::default();
    }
}

pub(super) fn words(parts: [&str; 3]) -> String {
    parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(" ")
}
