//! Turns the agent's state into what the user gets: a title, a status report, a notification.

use super::interpreter::Interpreter;
use super::writer::Writer;
use super::{Notice, Outlet};
use crate::settings::Settings;
use crate::state::{Notifier, State, Time, Visibility};
use crate::stream::Report;
use crate::text::truncate_bytes;
use crate::title::{self, Surroundings};

/// GNU screen prints the rest of a string that outgrows its buffer.
const OUTWARD_MESSAGE_BYTES: usize = 256;
const OUTWARD_NAME_BYTES: usize = 96;

pub struct Announcer {
    pub writer: Writer,
    pub notifier: Notifier,
    /// As it would be outside tmux.
    pub title: String,
    /// A notification whose command is due.
    pub notice: Option<Notice>,
}

impl Announcer {
    pub fn new(to: Outlet, settings: &Settings, state: State) -> Self {
        Self {
            writer: Writer::new(to, &settings.title),
            notifier: Notifier::starting_in(state),
            title: String::new(),
            notice: None,
        }
    }

    pub fn announce(&mut self, interpreter: &Interpreter, now: Time) {
        let Interpreter { agent, settings, place, root, .. } = interpreter;
        let (summary, outlet) = (agent.summary(), self.writer.outlet().clone());
        self.title = title::compose(summary, Surroundings { place, tmux: None }, &settings.title);
        let report = Report {
            state: Some(summary.state),
            id: String::new(),
            kind: summary.kind,
            progress: root.progress.filter(|_| root.state == Some(summary.state)),
            app: interpreter
                .definition()
                .and_then(|definition| definition.app.clone())
                .unwrap_or_else(|| summary.harness.clone()),
            message: truncate_bytes(&summary.message, OUTWARD_MESSAGE_BYTES).to_owned(),
            title: truncate_bytes(&title::name(summary, place), OUTWARD_NAME_BYTES).to_owned(),
            wrapper: outlet.wrapper,
        };
        self.writer.show(&self.title, &report, now);

        let settings = &settings.notifications;
        let wanted = settings.wanted_for(summary.state)
            && summary.visibility != Visibility::Watched
            && !outlet.in_tmux
            && !outlet.is_nested;
        if self.notifier.is_due(summary.state, wanted, now) {
            let notice = Notice::of(summary, place, settings);
            self.writer.notify(notice.sequence(settings.protocol, outlet.protocol), now);
            self.notice = Some(notice);
        }
    }
}
