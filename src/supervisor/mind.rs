//! All that interprets: the part that may fail without harm to the program.

use std::panic::{AssertUnwindSafe, catch_unwind};

use super::writer::Writer;
use super::{Agent, Notice, Outlet};
use crate::settings::Settings;
use crate::state::{Notifier, Sight, Summary, Time};
use crate::stream::{Report, Sighting};
use crate::title::{self, Place, Surroundings};

/// GNU screen prints the rest of a string that outgrows its buffer.
const OUTWARD_MESSAGE_BYTES: usize = 256;

/// Lets a test see a debug build survive a panic.
#[cfg(debug_assertions)]
const PANIC_TITLE: &str = "ray-wrap: panic on purpose";

pub struct Mind {
    pub settings: Settings,
    pub place: Place,
    pub agent: Agent,
    pub writer: Writer,
    pub notifier: Notifier,
    pub summary: Summary,
    pub title: String,
    /// The kind and progress of the program's root report, which go outward with our state.
    pub root: Report,
    /// The program's last title, so that repeating it costs nothing.
    last_title: Vec<u8>,
    pub notice: Option<Notice>,
    pub deadline: Option<Time>,
    pub stale: bool,
    pub revision: u64,
    pub broken: bool,
}

impl Mind {
    pub fn new(agent: Agent, settings: Settings, place: Place, to: Outlet, now: Time) -> Self {
        let mut mind = Self {
            writer: Writer::new(to, &settings.title),
            notifier: Notifier::starting_in(agent.verdict().state),
            settings,
            place,
            agent,
            summary: Summary::default(),
            title: String::new(),
            root: Report::default(),
            last_title: Vec::new(),
            notice: None,
            deadline: None,
            stale: true,
            revision: 0,
            broken: false,
        };
        mind.guard(|mind| mind.conclude(now));
        mind
    }

    pub fn guard(&mut self, work: impl FnOnce(&mut Self)) {
        if !self.broken && catch_unwind(AssertUnwindSafe(|| work(self))).is_err() {
            (self.broken, self.deadline) = (true, None);
            // A title that can no longer follow the program must not go on claiming a state.
            self.writer.show("", &Report::default(), Time::ZERO);
        }
    }

    /// `change` returns whether it was news.
    pub fn think(&mut self, now: Time, change: impl FnOnce(&mut Agent, &Settings) -> bool) {
        if change(&mut self.agent, &self.settings) {
            self.agent.settle(&self.settings, now);
            self.stale = true;
        }
    }

    pub fn see(&mut self, sighting: Sighting, now: Time) {
        self.writer.note_sighting(sighting, now);
        match sighting {
            Sighting::Title(title) if title == self.last_title => return,
            Sighting::Title(title) => title.clone_into(&mut self.last_title),
            Sighting::Report(report) if report.id.is_empty() => self.root = report.clone(),
            _ => {}
        }
        self.think(now, |agent, settings| agent.see(sighting, settings, now));
    }

    pub fn conclude(&mut self, now: Time) {
        if !std::mem::take(&mut self.stale) && self.deadline.is_none_or(|due| now < due) {
            return;
        }
        self.agent.settle(&self.settings, now);
        self.summary = self.agent.summary();
        #[cfg(debug_assertions)]
        assert_ne!(self.summary.title, PANIC_TITLE);
        self.revision += 1;
        let around = Surroundings { place: &self.place, tmux: None };
        self.title = title::compose(&self.summary, around, &self.settings.title);
        self.writer.show(&self.title, &self.outward_report(), now);
        self.notify(now);
        let deadlines = [self.agent.deadline(&self.settings), self.notifier.deadline()];
        self.deadline = deadlines.into_iter().flatten().min();
    }

    fn outward_report(&self) -> Report {
        let state = Some(self.summary.state);
        let root = Some(&self.root).filter(|root| root.state == state);
        let app = self.agent.harness().and_then(|harness| harness.app);
        Report {
            state,
            id: String::new(),
            kind: root.and_then(|root| root.kind).or(self.summary.soft.then_some("question")),
            progress: root.and_then(|root| root.progress),
            app: app.unwrap_or(&self.summary.harness).to_owned(),
            message: title::truncate_bytes(&self.summary.message, OUTWARD_MESSAGE_BYTES).into(),
        }
    }

    fn notify(&mut self, now: Time) {
        let (state, settings) = (self.summary.state, &self.settings.notifications);
        let wanted = settings.wanted_for(state)
            && self.summary.sight != Sight::Watched
            && !self.writer.outlet().in_tmux;
        if self.notifier.is_due(state, wanted, now) {
            let notice = Notice::of(&self.summary, &self.place, settings);
            let sequence = notice.sequence(settings.protocol, self.writer.outlet().protocol);
            self.writer.notify(sequence, now);
            self.notice = Some(notice);
        }
    }
}
