//! What the inference concludes, for the title, the entry, the notifications and `resume`.

use std::sync::Arc;

use super::Inference;
use crate::settings::Settings;
use crate::state::{Relay, Summary, Time, Visibility};
use crate::stream::Report;
use crate::supervisor::{Agent, Grounds, LogEntry, Notice, Notifiers};
use crate::text::shorten_to_bytes;
use crate::title::{self, Place, TitleContext};

/// GNU screen prints the rest of a string that outgrows its buffer.
const OUTWARD_MESSAGE_BYTES: usize = 256;
const OUTWARD_NAME_BYTES: usize = 96;
/// The key of the agent's own notifier. Those of far windows are their indexes.
pub const OWN: &str = "";

/// All that the inference has concluded so far.
#[derive(Clone, Default, PartialEq)]
pub struct Findings {
    pub summary: Summary,
    pub place: Place,
    pub settings: Arc<Settings>,
    pub evidence: Vec<LogEntry>,
    pub grounds: Grounds,
    /// The title as it would be outside tmux.
    pub title: String,
    pub told: Told,
    /// Our own status report.
    pub report: Report,
    /// The notifications that have just become due.
    pub notices: Vec<Notice>,

    /// Once the program has ended: the agent, and what is still to be notified of.
    pub ended: Option<Box<(Agent, Notifiers)>>,
}

/// What only the entry for `resume` needs to know. None of it is published.
#[derive(Clone, Default, PartialEq)]
pub struct Told {
    /// The start of the last prompt, by which its transcript can be found.
    pub prompt: String,
    /// The harness's own word on its session, its permission mode and its model.
    pub session: String,
    pub mode: String,
    pub model: String,
}

impl Inference {
    fn due_notices(&mut self, now: Time) -> Vec<Notice> {
        let (agent, settings, place) = (&self.agent, &self.settings, &self.place);
        let (mut own, settings) = (agent.summary().clone(), &settings.notifications);
        // Where tmux or an outer wrapper shows our state, that sends the notifications.
        let is_relayed = self.outlet.in_tmux
            || self.outlet.is_nested
            || own.relay == Some(Relay::Tmux { is_local: true });
        if is_relayed || self.is_hung_up {
            self.notifiers = Notifiers::default();
            self.notifiers.of(OWN).pass_over(&own);
            return Vec::new();
        }
        // A tab that closes with the program leaves nobody to wait for the user.
        if self.has_ended && !self.outlet.has_shell && !agent.presence.is_attending(now) {
            own.visibility = Visibility::Hidden;
        }
        let mut notices = Vec::from_iter(
            self.notifiers
                .of(OWN)
                .due(&own, settings, now)
                .map(|occasion| Notice::of(&own, place, settings, occasion)),
        );
        for (window, far) in own.far_agents() {
            let occasion = self.notifiers.of(&window.index.to_string()).due(&far, settings, now);
            notices.extend(occasion.map(|occasion| Notice {
                window: Some(window.index),
                ..Notice::of(&far, place, settings, occasion)
            }));
        }
        self.notifiers.retain(|key| {
            key == OWN || own.far_agents().any(|(window, _)| window.index.to_string() == key)
        });
        notices
    }

    pub(super) fn conclude(&mut self, now: Time) -> Findings {
        let notices = self.due_notices(now);
        let Self { agent, settings, place, .. } = &*self;
        let summary = agent.summary();
        let place = &place.for_agent(summary);
        let app = self.definition().and_then(|definition| definition.app.clone());
        let report = Report {
            state: Some(summary.state),
            id: String::new(),
            kind: summary.kind,
            progress: agent.job.reported.filter(|it| it.0 == summary.state).and_then(|it| it.1),
            app: app.unwrap_or_else(|| summary.harness.clone()),
            message: shorten_to_bytes(&summary.message, OUTWARD_MESSAGE_BYTES),
            title: shorten_to_bytes(&title::name(summary, place), OUTWARD_NAME_BYTES),
            wrapper: self.outlet.wrapper.clone(),
        };
        Findings {
            summary: summary.clone(),
            place: place.clone(),
            settings: Arc::clone(settings),
            evidence: agent.log(),
            grounds: agent.grounds().clone(),
            title: title::compose(summary, TitleContext { place, tmux: None }, &settings.title),
            told: Told {
                prompt: self.reader.prompt().to_owned(),
                session: agent.job.session.clone(),
                mode: agent.job.mode.clone(),
                model: agent.job.model.clone(),
            },
            report,
            notices,
            ended: self.has_ended.then(|| Box::new((agent.clone(), self.notifiers.clone()))),
        }
    }
}
