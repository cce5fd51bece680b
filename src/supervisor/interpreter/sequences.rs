//! What the program says of itself: titles, progress and status reports, a far wrapper's too.

use super::Interpreter;
use crate::harness::{Definition, Kind, evidence_of};
use crate::state::{Evidence, Observation, Relay, Source, State, Time};
use crate::stream::Report;
use crate::supervisor::agent::words;

use crate::text::clean;
use crate::title::topic;

impl Interpreter {
    /// Returns whether the agent may have changed.
    pub(super) fn title(&mut self, title: Vec<u8>, now: Time) -> bool {
        std::mem::replace(&mut self.title.written, title) != self.title.written
            && self.read_title(now)
    }

    /// Returns whether the agent may have changed.
    pub(super) fn progress(&mut self, digit: u8, now: Time) -> bool {
        let Some(observation) = self.reader.progress(digit) else { return false };
        self.agent.observe(observation, &format!("9;4;{digit}"), &self.settings, now);
        true
    }

    pub(super) fn shell_prompt(&mut self, now: Time) {
        self.agent.tracker().end_running_reports();
        if self.root.state.is_some_and(State::is_mid_turn) {
            self.clear_root(now);
        }
    }

    pub(super) fn reset(&mut self, now: Time) {
        self.agent.tracker().report("", None, "", now);
        self.agent.presence.end_focus_reports();
        if self.root.state.is_some() {
            self.clear_root(now);
        }
    }

    /// Returns whether the agent may have changed.
    pub(super) fn read_title(&mut self, now: Time) -> bool {
        let title = clean(&String::from_utf8_lossy(&self.title.written));
        if self.reader.kind() == Some(Kind::Remote) && self.read_far_title(&title, now) {
            return true;
        }
        let commands = self
            .definition()
            .filter(|definition| definition.is_agent())
            .into_iter()
            .flat_map(|definition| &definition.commands);
        let program = self.agent.program();
        let by_prefix = [program]
            .into_iter()
            .chain(commands.map(String::as_str))
            .find_map(|name| self.settings.harness.get(name));
        let (observation, text) = self.reader.title(&title, by_prefix);
        let text = topic(text, &self.settings.title.states);
        let text = if text.eq_ignore_ascii_case(program) { "" } else { text };
        let topic = &mut self.agent.labels().title;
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
        let by_app =
            |app: &str| self.catalog.find(app, |definition| definition.app.as_deref() == Some(app));
        let is_known = self.launched.named || self.definition().is_some_and(Definition::is_agent);
        if let Some(definition) =
            (!is_known && report.app != self.root.app).then(|| by_app(&report.app)).flatten()
        {
            self.agent.become_program(&definition.name);
            self.follow_agent(now);
        }
        let message = clean(&report.message);
        let text = words([report.state.map_or("clear", State::name), &report.id, &message]);
        self.agent.note(Source::Report, &text, now);
        self.agent.hear(Source::Report);
        if !report.id.is_empty() || report.state.is_none() {
            self.agent.tracker().report(&report.id, report.state, &message, now);
            // That it runs is no longer the best that is known of it.
            self.agent.observe(
                Observation::new(Source::Process, Evidence::Shows(None), ""),
                "",
                &self.settings,
                now,
            );
        }
        match report.state {
            None if report.id.is_empty() => self.clear_root(now),
            Some(state) if report.id.is_empty() => {
                if !report.wrapper.is_empty() {
                    self.borrow_name(&clean(&report.title));
                    if !is_known && !report.app.is_empty() {
                        self.agent.labels().harness.clone_from(&report.app);
                    }
                }
                self.agent.labels().relay =
                    (!report.wrapper.is_empty()).then(|| Relay::Wrapper(report.wrapper.clone()));
                let mut observation =
                    Observation::new(Source::Report, evidence_of(state), "report")
                        .saying(message, String::new());
                observation.cue.kind = report.kind;
                self.agent.observe(observation, "", &self.settings, now);
                self.root = report.clone();
            }
            _ => {}
        }
    }

    /// Forgets all that the job in the foreground has said.
    pub(super) fn end_job(&mut self) {
        self.agent.end_job();
        self.forget_root();
    }

    fn forget_root(&mut self) {
        if !std::mem::take(&mut self.root).wrapper.is_empty()
            | std::mem::take(&mut self.has_far_title)
        {
            self.borrow_name("");
            self.title = Default::default();
            self.agent.labels().title.clear();
            let program = self.agent.program().to_owned();
            let labels = self.agent.labels();
            (labels.harness, labels.relay, labels.far_windows) = (program, None, Vec::new());
        }
    }

    pub(super) fn clear_root(&mut self, now: Time) {
        self.forget_root();
        for evidence in [evidence_of(State::Idle), Evidence::Shows(None)] {
            self.agent.observe(
                Observation::new(Source::Report, evidence, "report"),
                "",
                &self.settings,
                now,
            );
        }
    }

    /// A name that the user has given stays.
    pub(super) fn borrow_name(&mut self, name: &str) {
        let labels = self.agent.labels();
        if labels.name == self.borrowed_name {
            name.clone_into(&mut labels.name);
            name.clone_into(&mut self.borrowed_name);
        }
    }
}
