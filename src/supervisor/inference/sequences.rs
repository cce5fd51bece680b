//! What the program says of itself: titles, progress and status reports, a far wrapper's too.

use super::Inference;
use super::sessions::Sessions;
use crate::harness::{Kind, evidence_of};
use crate::state::{Activity, Evidence, Observation, Relay, Source, State, Time};
use crate::stream::Report;
use crate::supervisor::agent::{Far, words};
use crate::text::clean;
use crate::title::topic;

/// The program's last title, and what that was taken for.
#[derive(Default)]
pub(super) struct Title {
    pub written: Vec<u8>,
    pub evidence: Option<Evidence>,
    /// A shell wrote it, so it outlasts that shell's jobs.
    pub is_shells: bool,
}

impl Inference {
    /// Returns whether the agent may have changed.
    pub(super) fn title(&mut self, title: Vec<u8>, now: Time) -> bool {
        self.title.is_shells = self.agent.job.is(Kind::Shell);
        // A step gives way to a later title of this form, even to a repeated one.
        let ends_step = title.starts_with(b"ray: ") && self.agent.end_step();
        let is_new = std::mem::replace(&mut self.title.written, title) != self.title.written;
        is_new && self.read_title(now) || ends_step
    }

    /// Returns whether the agent may have changed.
    pub(super) fn progress(&mut self, digit: u8, now: Time) -> bool {
        let Some(observation) = self.reader.progress(digit) else { return false };
        self.agent.observe(observation, &format!("9;4;{digit}"), &self.settings, now);
        true
    }

    pub(super) fn shell_prompt(&mut self, now: Time) {
        self.agent.tracker.end_running_reports();
        if self.agent.job.reported.is_some_and(|(state, _)| state.is_mid_turn()) {
            self.clear_report(now);
        }
    }

    pub(super) fn reset(&mut self, now: Time) {
        self.agent.tracker.report("", None, "", now);
        self.agent.presence.end_focus_reports();
        if self.agent.job.reported.is_some() {
            self.clear_report(now);
        }
    }

    /// Returns whether the agent may have changed.
    pub(super) fn read_title(&mut self, now: Time) -> bool {
        let title = clean(&String::from_utf8_lossy(&self.title.written));
        if self.agent.job.is(Kind::Remote) && self.read_far_title(&title, now) {
            return true;
        }
        let commands = self
            .definition()
            .filter(|definition| definition.is_agent())
            .into_iter()
            .flat_map(|definition| &definition.commands);
        let program = self.agent.program_name();
        let by_prefix = [program]
            .into_iter()
            .chain(commands.map(String::as_str))
            .find_map(|name| self.settings.harness.get(name));
        let (observation, text) = self.reader.title(&title, by_prefix);
        let text = topic(text, &self.settings.title.states);
        let text = if text.eq_ignore_ascii_case(program) { "" } else { text };
        let topic = &mut self.agent.job.topic;
        let (had_topic, is_new_topic) = (!topic.is_empty(), topic != text);
        text.clone_into(topic);
        // A title with no topic means a new conversation only if there was one before.
        let Some(observation) =
            observation.filter(|seen| had_topic || seen.evidence != Evidence::Cleared)
        else {
            return is_new_topic;
        };
        let is_news = self.title.evidence.replace(observation.evidence.clone()).as_ref()
            != Some(&observation.evidence);
        if is_news || matches!(observation.evidence, Evidence::Shows(_) | Evidence::Cleared) {
            self.agent.observe(observation, if is_news { &title } else { "" }, &self.settings, now);
        }
        true
    }

    pub(super) fn report(&mut self, report: &Report, now: Time) {
        if let Some(definition) = self.catalog.by_app(&report.app) {
            self.agent.tell(&definition.name, Source::Report, now);
            self.follow_job(now);
        }
        let is_shared = self.definition().is_some_and(|it| it.daemon.reports_sessions);
        let is_withdrawal = report.id.is_empty() && report.state.is_none();
        if is_withdrawal {
            self.sessions = Sessions::default();
        }
        if !is_shared || is_withdrawal || !report.wrapper.is_empty() {
            self.apply_report(report, now);
        } else if self.agent.job.far.is_none() {
            self.session_report(report, now);
        }
    }

    fn session_report(&mut self, report: &Report, now: Time) {
        let job = &mut self.agent.job;
        let change = self.sessions.note(report, &job.session, job.manner.is_prompted, now);
        if let Some(session) = change.session {
            job.session = session;
            job.chosen_session = None;
        }
        let Some(summary) = change.summary else { return };
        self.apply_report(&summary, now);
        // The screen may show another terminal's session, and then has to tell its state.
        if summary.state == Some(State::Idle) {
            let silence = Observation::new(Source::Report, Evidence::Shows(None), "report");
            self.agent.observe(silence, "", &self.settings, now);
        }
    }

    fn apply_report(&mut self, report: &Report, now: Time) {
        let message = clean(&report.message);
        let text = words([report.state.map_or("clear", State::name), &report.id, &message]);
        self.agent.note(Source::Report, &text, now);
        self.agent.job.hear(Source::Report);
        if !report.id.is_empty() || report.state.is_none() {
            self.agent.tracker.report(&report.id, report.state, &message, now);
            self.agent.presume(None, now);
        }
        match report.state {
            _ if !report.id.is_empty() => {}
            // A harness may withdraw its report in mid-turn, as it hands the terminal to an editor.
            None if self.is_watched_at_work() => {
                self.agent.job.reported = None;
                let silence = Observation::new(Source::Report, Evidence::Shows(None), "report");
                self.agent.observe(silence, "", &self.settings, now);
            }
            None => self.clear_report(now),
            Some(state) => {
                let is_known_to = self.definition().is_some_and(|it| it.reports_outcomes);
                let job = &mut self.agent.job;
                job.reported = Some((state, report.progress));
                job.far = (!report.wrapper.is_empty()).then(|| Far {
                    relay: Relay::Wrapper(report.wrapper.clone()),
                    name: clean(&report.title),
                    harness: if job.is(Kind::Agent) { String::new() } else { report.app.clone() },
                    windows: Vec::new(),
                });
                job.reports_outcomes |=
                    is_known_to || matches!(state, State::Done | State::Error) || job.far.is_some();
                let evidence = match state {
                    // A program that only ever says `idle` leaves it to the other sources to tell
                    // how its turn has ended.
                    State::Idle if !job.reports_outcomes => {
                        Evidence::Shows(Some(Activity::Resting))
                    }
                    _ => evidence_of(state),
                };
                let mut observation = Observation::new(Source::Report, evidence, "report")
                    .saying(message, String::new());
                observation.cue.kind = report.kind;
                self.agent.observe(observation, "", &self.settings, now);
            }
        }
    }

    /// Whether a local harness has reported work, which its screen can go on to tell of.
    fn is_watched_at_work(&self) -> bool {
        let job = &self.agent.job;
        job.is(Kind::Agent)
            && job.far.is_none()
            && job.has_heard(Source::Screen)
            && matches!(job.reported, Some((State::Working, _)))
    }

    /// Ends the status report with no id, or the far title that stands for it.
    pub(super) fn clear_report(&mut self, now: Time) {
        if self.agent.job.far.is_some() {
            self.title = Default::default();
        }
        self.agent.job.forget_report();
        self.follow_job(now);
        for evidence in [evidence_of(State::Idle), Evidence::Shows(None)] {
            let cleared = Observation::new(Source::Report, evidence, "report");
            self.agent.observe(cleared, "", &self.settings, now);
        }
    }
}
