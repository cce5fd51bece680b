//! One terminal's agent: who it is, what it is doing, and why we think so.
//!
//! A wrapper keeps it in memory. For a tmux pane with no wrapper it is stored between calls.

mod log;
mod ownership;

use serde::{Deserialize, Serialize};

use super::{Command, Hook, Identity, Manual, Message};
use crate::harness::{self, Catalog, Definition, HookReading, Meaning, read_hook};
use crate::settings::{Settings, TitleSettings};
use crate::state::{
    Activity, Evidence, Observation, Outcome, Presence, Source, State, Summary, Time, Tracker,
};
use crate::text::clean;
use log::Log;
pub use log::{Grounds, LogEntry};
use ownership::Ownership;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Agent {
    /// The harness whose rules are used, or else the command's name.
    program: String,
    /// A shell or script can run one harness after another; a harness stays what it is.
    launched_as_harness: bool,
    /// The labels, and the state as of the last `settle`.
    summary: Summary,
    /// `--agent` and the like outrank what hooks say.
    model_is_manual: bool,
    tracker: Tracker,
    ownership: Ownership,
    /// The program was at work when a hook of its own told of a prompt.
    is_turn_hooked: bool,
    pub presence: Presence,
    log: Log,
    grounds: Grounds,
}

impl Agent {
    pub fn new(who: &Identity, is_harness: bool, now: Time) -> Self {
        let summary = Summary { since: now, name: who.name.clone(), ..Summary::default() };
        let mut agent = Self { launched_as_harness: is_harness, summary, ..Self::default() };
        agent.become_program(&who.program);
        agent.log.add(Source::Process, "started", now);
        if who.interactive {
            agent.log.credit(State::Idle, Source::Process, now);
        } else {
            agent.start_job(now);
        }
        agent
    }

    pub fn program(&self) -> &str {
        &self.program
    }

    pub fn summary(&self) -> &Summary {
        &self.summary
    }

    pub fn log(&self) -> Vec<LogEntry> {
        self.log.0.iter().cloned().collect()
    }

    pub fn grounds(&self) -> &Grounds {
        &self.grounds
    }

    pub(super) fn labels(&mut self) -> &mut Summary {
        &mut self.summary
    }

    pub(super) fn tracker(&mut self) -> &mut Tracker {
        &mut self.tracker
    }

    pub fn has_heard(&self, source: Source) -> bool {
        self.grounds.heard.contains(&source)
    }

    /// Whether nothing is left to show of an agent that only commands told of.
    pub fn is_blank(&self) -> bool {
        let Summary { name, phase, .. } = &self.summary;
        self.program.is_empty()
            && !self.tracker.has_manual_records()
            && name.is_empty()
            && phase.is_empty()
    }

    pub fn deadline(&self, settings: &TitleSettings) -> Option<Time> {
        self.tracker
            .deadline(settings.lifetimes())
            .into_iter()
            .chain(self.presence.deadline())
            .min()
    }

    /// Call after each change, and at the deadline.
    pub fn settle(&mut self, settings: &TitleSettings, now: Time) {
        self.presence.advance(now);
        self.tracker.settle(settings.lifetimes(), &self.presence, now);
        let (verdict, summary) = (self.tracker.verdict(), &mut self.summary);
        if verdict.state != summary.state {
            summary.elapsed =
                self.tracker.work_began.map(|began| now.saturating_sub(began).as_secs());
            summary.since = now;
            self.grounds.has_had_turn |= verdict.state == State::Done;
            self.log.credit(verdict.state, verdict.source, now);
        }
        let is_question = verdict.state == State::Question;
        (summary.state, summary.source) = (verdict.state, verdict.source);
        (summary.visibility, summary.unseen) =
            (self.presence.visibility(), !self.presence.has_seen(summary.since));
        summary.turn_began = self.tracker.work_began;
        summary.kind = verdict.cue.kind.filter(|_| is_question);
        summary.detail = if verdict.state >= State::Question || verdict.state == State::Done {
            verdict.cue.detail.clone()
        } else {
            String::new()
        };
        summary.message = verdict.cue.message;
        summary.in_turn = self.tracker.is_mid_turn();

        self.tracker.phase().clone_into(&mut summary.phase);
        (self.grounds.rule, self.grounds.rows) = (verdict.cue.rule, verdict.cue.detail);
        self.is_turn_hooked &= summary.in_turn;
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
            self.hear(observation.source);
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

    pub(super) fn hear(&mut self, source: Source) {
        if !self.has_heard(source) {
            self.grounds.heard.push(source);
        }
    }

    pub(super) fn become_program(&mut self, name: &str) {
        name.clone_into(&mut self.program);
        name.clone_into(&mut self.summary.harness);
    }

    /// It is at work until a better source speaks.
    pub(super) fn start_job(&mut self, now: Time) {
        let working = Evidence::Shows(Some(Activity::Working));
        self.tracker.observe(Observation::new(Source::Process, working, "process"), now);
    }

    /// The program that has told of this agent has gone. What `signal` said stays.
    pub(super) fn end_job(&mut self) {
        self.tracker.restart();
        (self.ownership, self.grounds, self.summary.session) = Default::default();
    }

    /// Returns whether the message was about this agent.
    pub fn receive(
        &mut self,
        message: &Message,
        settings: &Settings,
        catalog: &Catalog,
        now: Time,
    ) -> bool {
        match &message.command {
            Command::Hook(hook) => {
                return self.receive_hook(hook, message.shared.as_deref(), settings, catalog, now);
            }
            Command::Signal(manual) => self.receive_manual(manual, now),
            Command::Phase { word, name } => {
                self.tracker.set_phase(&clean(word), settings.phases.attention.contains(word));
                set_label(&mut self.summary.name, name.as_deref());
                self.log.add(Source::Phase, &clean(word), now);
            }
            Command::Rename { name } => self.summary.name = clean(name),
            Command::Step { stem } => self.summary.step = clean(stem),
            Command::Visibility { visibility } => self.presence.show_in_tmux(*visibility, now),
            Command::Touch => self.touch(true, now),
            Command::Mute { on } => self.summary.is_muted = *on,
            Command::Dismiss { window: None } => {
                self.tracker.dismiss();
                self.log.add(Source::Signal, "dismissed", now);
            }
            Command::Dismiss { window: Some(index) } => {
                let windows = self.summary.far_windows.iter_mut();
                windows.for_each(|window| window.is_dismissed |= window.index == *index);
            }
            Command::Publish | Command::Reload => {}
        }
        true
    }

    /// The user has used the mouse, or has pressed a key.
    pub(super) fn touch(&mut self, is_key: bool, now: Time) {
        self.presence.touch(now);
        self.tracker.touch(is_key);
    }

    fn receive_manual(&mut self, manual: &Manual, now: Time) {
        let (id, message) = (clean(&manual.id), clean(manual.message.as_deref().unwrap_or("")));
        self.tracker.signal(&id, manual.state, &message, now);
        set_label(&mut self.summary.harness, manual.harness.as_deref());
        set_label(&mut self.summary.model, manual.agent.as_deref());
        set_label(&mut self.summary.effort, manual.effort.as_deref());
        set_label(&mut self.summary.task, manual.task.as_deref());
        self.model_is_manual |= manual.agent.is_some();
        self.log.add(
            Source::Signal,
            &words([manual.state.map_or("clear", State::name), &id, &message]),
            now,
        );
    }

    fn receive_hook(
        &mut self,
        hook: &Hook,
        shared: Option<&str>,
        settings: &Settings,
        catalog: &Catalog,
        now: Time,
    ) -> bool {
        let Some(definition) = catalog.named(&hook.harness) else { return false };
        if !self.adopt(hook, definition, shared.is_some(), catalog, now) {
            return false;
        }
        let is_watched = self.has_heard(Source::Screen) || self.has_heard(Source::Progress);
        let HookReading { meaning, mut observations, task } =
            read_hook(definition, &hook.event, &hook.payload, is_watched);
        let (payload, fields) = (&hook.payload, &definition.payload);
        let session = payload.any(&fields.session);
        let before = self.ownership.session().to_owned();
        let is_ours = match shared {
            Some(_) => {
                let began = self.tracker.work_began.filter(|_| self.tracker.is_mid_turn());
                self.ownership.admits_shared(session, meaning, began, now)
            }
            None if self.ownership.is_duplicate(hook.one_run) => return false,
            None => self.ownership.admits(session, meaning, self.is_turn_hooked),
        };
        if self.ownership.session() != before {
            self.summary.session = clean(self.ownership.session());
        }
        if !is_ours {
            // Two prompts came at once, and the first may not have been ours either.
            let disowned = self.ownership.session().is_empty() && !before.is_empty();
            if disowned {
                self.summary.task.clear();
            }
            return disowned;
        }
        if !self.model_is_manual && payload.any(&fields.subagent).is_empty() {
            let known = |text| Some(text).filter(|text: &&str| !text.is_empty());
            set_label(&mut self.summary.model, known(payload.any(&fields.model)));
            set_label(&mut self.summary.effort, known(payload.any(&fields.effort)));
        }
        set_label(&mut self.summary.task, task.as_deref());
        self.is_turn_hooked |= matches!(meaning, Meaning::Prompt | Meaning::Working);
        // A daemon's prompt is known to be ours only because the turn has begun already.
        if shared.is_some() && meaning == Meaning::Prompt {
            observations.clear();
        }
        self.hear(Source::Hook);
        if meaning != Meaning::Nothing {
            self.note(Source::Hook, &clean(&hook.event), now);
        }
        for observation in observations {
            self.observe(observation, "", settings, now);
        }
        true
    }

    /// Returns whether this harness's hooks count here. An agent that only borrows them, as
    /// several do Claude Code's, keeps its own name.
    fn adopt(
        &mut self,
        hook: &Hook,
        definition: &Definition,
        is_shared: bool,
        catalog: &Catalog,
        now: Time,
    ) -> bool {
        let caller = hook.caller.as_deref().unwrap_or(&definition.name);
        if caller == self.program {
            return true;
        }
        let is_harness = catalog.named(&self.program).is_some_and(Definition::is_agent);
        if self.launched_as_harness || is_harness && self.tracker.is_mid_turn() || is_shared {
            return false;
        }
        if hook.caller.is_some()
            || is_harness
            || self.program.is_empty()
            || harness::is_shell(&self.program)
        {
            if is_harness {
                self.end_job();
            }
            self.become_program(&clean(caller));
        }
        if self.program == caller {
            self.tracker.observe(Observation::new(Source::Process, Evidence::Shows(None), ""), now);
        }
        true
    }

    pub(super) fn exit(&mut self, outcome: Outcome, text: &str, now: Time) {
        let message = if outcome == Outcome::Failed { text } else { "" };
        // A run of one turn ends just after its reply.
        let has_replied = self.summary.state == State::Done && outcome == Outcome::Finished;
        let reply = if has_replied { self.summary.detail.clone() } else { String::new() };
        self.summary.far_windows.clear();
        self.tracker.exit(outcome, message.to_owned(), reply, now);
        self.log.add(Source::Process, text, now);
    }

    /// The harness whose hooks told of a pane with no wrapper has gone.
    pub fn forget_harness(&mut self) {
        self.end_job();
        self.tracker.set_phase("", false);
        self.program.clear();
        self.summary = Summary { state: self.summary.state, ..Summary::default() };
    }
}

fn set_label(label: &mut String, text: Option<&str>) {
    if let Some(text) = text {
        *label = clean(text);
    }
}

pub(super) fn words(parts: [&str; 3]) -> String {
    parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(" ")
}
