//! Works out the state from events. It sees none of the bytes that pass, only copies, so it may
//! be slow or fail without harm to the program.
//!
//! This file keeps the time: when to look at the screen, and when to conclude. `events` and
//! `sequences` give each event to the `Reader` of the program in the foreground, and the evidence
//! that comes of it to the `Agent`. `findings` puts the result together.

mod events;
mod far;
mod findings;
mod sequences;
mod sessions;

use std::sync::Arc;

use super::agent::words;
use super::{Agent, Event, Notifiers, Outlet, Start};
use crate::harness::{Catalog, Definition, Keyboard, Kind, Reader};
use crate::screen::{Screen, View};
use crate::settings::Settings;
use crate::state::{Evidence, Time};
use crate::title::Place;
use events::is_used;
pub use findings::{Findings, OWN, Told};
use sequences::Title;
use sessions::Sessions;

pub struct Inference {
    agent: Agent,
    settings: Arc<Settings>,
    place: Place,
    catalog: &'static Catalog,
    outlet: Outlet,
    /// The reader follows the agent's job.
    reader: Reader,
    screen: Screen,
    last_look: Option<Arc<View>>,
    keyboard: Keyboard,
    title: Title,
    sessions: Sessions,
    /// When the user pressed Ctrl-C, if that was their last key.
    interrupted_at: Option<Time>,
    /// When Enter was pressed while a harness was at work, if that was the last key.
    left_work_at: Option<Time>,
    is_hung_up: bool,
    notifiers: Notifiers,
    findings: Findings,
    has_ended: bool,
    /// The time up to which all has been acted on. An event that is older counts as coming then.
    now: Time,
    /// Something has happened since the last `advance`.
    is_stale: bool,
    /// When the state changes by itself.
    state_deadline: Option<Time>,
}

impl Inference {
    pub fn new(
        Start { identity, settings, place, resumed, size }: Start,
        catalog: &'static Catalog,
        outlet: Outlet,
        now: Time,
    ) -> Self {
        // A shell that runs a script is no shell to us.
        let is_as_defined = |definition: &&Definition| {
            identity.interactive || !matches!(definition.kind, Kind::Shell | Kind::Viewer)
        };
        let definition = catalog
            .named(&identity.program)
            .filter(is_as_defined)
            .filter(|definition| is_used(definition, &settings));
        let mut agent = Agent::new(&identity, definition.map(|definition| definition.kind), now);
        if let Some((left, is_muted)) = resumed {
            agent.resume(left, is_muted, now);
        }
        agent.settle(&settings.title, now);
        let mut notifiers = Notifiers::default();
        notifiers.of(OWN).pass_over(agent.summary());
        let mut inference = Self {
            reader: Reader::new(definition, catalog, agent.job.manner),
            agent,
            settings: Arc::new(settings),
            place,
            catalog,
            outlet,
            screen: Screen::new(size),
            last_look: None,
            keyboard: Keyboard::Unknown,
            title: Title::default(),
            sessions: Sessions::default(),
            interrupted_at: None,
            left_work_at: None,
            is_hung_up: false,
            notifiers,
            findings: Findings::default(),
            has_ended: false,
            now,
            is_stale: true,
            state_deadline: None,
        };
        inference.advance(now);
        inference
    }

    pub fn findings(&self) -> &Findings {
        &self.findings
    }

    /// The text of each row at the last look.
    pub fn rows(&self) -> impl Iterator<Item = &str> {
        self.last_look.iter().flat_map(|view| &view.rows).map(|row| &*row.text)
    }

    /// Whether more output has come than is read.
    pub fn is_flooded(&self) -> bool {
        self.screen.is_flooded()
    }

    /// Whether a look is due soon whatever comes, so that more output changes no deadline.
    pub fn has_unread_output(&self) -> bool {
        self.screen.deadline().is_some() && !self.screen.modes().is_mid_frame
    }

    /// The screen as the rules see it. `hides_typing` leaves out what the user has typed.
    pub fn describe_screen(&self, hides_typing: bool, now: Time) -> String {
        self.reader.describe(hides_typing, now)
    }

    /// Takes an event, after acting on all that was due before it. A live run and a replay both go
    /// by this, so they agree however late the live run is. `tell` gets each change of the findings.
    pub fn step(&mut self, event: Event, now: Time, tell: &mut impl FnMut(&Self, Time)) {
        // Events of one instant, such as those of one read, are concluded together.
        if self.now < now {
            self.pass_time(now, tell);
        }
        let is_news = self.handle(event, self.now);
        self.note(is_news, self.now);
    }

    /// Concludes the events so far, and then acts on each deadline up to `until` at its own time.
    pub fn pass_time(&mut self, until: Time, tell: &mut impl FnMut(&Self, Time)) {
        loop {
            if self.advance(self.now) {
                tell(self, self.now);
            }
            match self.deadline().filter(|&due| due <= until) {
                Some(due) => self.now = self.now.max(due),
                None => break,
            }
        }
        self.now = self.now.max(until);
    }

    /// Acts on the time and on the events so far. Returns whether the findings have changed.
    fn advance(&mut self, now: Time) -> bool {
        let is_due = |deadline: Option<Time>| deadline.is_some_and(|due| due <= now);
        let is_state_due = is_due(self.state_deadline);
        // The screen may hold the last word on a turn that is about to be concluded.
        let wants_look = is_state_due || is_due(self.reading_deadline());
        if !self.has_ended {
            let is_news =
                if is_due(self.screen.deadline()) || wants_look && self.has_unread_output() {
                    self.look(now)
                } else {
                    is_due(self.reading_deadline()) && self.read_screen(now)
                };
            self.note(is_news, now);
        }
        if !(std::mem::take(&mut self.is_stale) || is_state_due) {
            return false;
        }
        self.agent.settle(&self.settings.title, now);
        let findings = self.conclude(now);
        self.state_deadline = self
            .agent
            .deadline(&self.settings.title)
            .into_iter()
            .chain(self.notifiers.deadline())
            .min();
        std::mem::replace(&mut self.findings, findings) != self.findings
    }

    /// When to call `pass_time` if nothing else happens.
    pub fn deadline(&self) -> Option<Time> {
        let looks = [self.screen.deadline(), self.reading_deadline()];
        let looks = looks.into_iter().filter(|_| !self.has_ended);
        looks.chain([self.state_deadline]).flatten().min()
    }

    /// Settles at once, so that a state which lasts only until the next event counts too.
    fn note(&mut self, is_news: bool, now: Time) {
        if is_news {
            self.agent.settle(&self.settings.title, now);
            self.is_stale = true;
        }
    }

    fn definition(&self) -> Option<&'static Definition> {
        self.reader.definition
    }

    /// Returns whether the agent may have changed.
    fn look(&mut self, now: Time) -> bool {
        let view = self.screen.look(now);
        let has_gone = self.notice_far_tmux_gone(view.is_alternate, now);
        self.last_look = Some(Arc::new(view));
        self.read_screen(now) || has_gone
    }

    /// When the last look has to be read again.
    fn reading_deadline(&self) -> Option<Time> {
        self.reader.deadline().filter(|_| self.last_look.is_some() && self.reads_screen())
    }

    fn reads_screen(&self) -> bool {
        !self.agent.job.shows_far_tmux()
            && (self.settings.title.guess || self.agent.job.is(Kind::Agent))
    }

    /// Reads the last look. Returns whether the agent may have changed.
    fn read_screen(&mut self, now: Time) -> bool {
        let Some(view) = self.last_look.as_ref().filter(|_| self.reads_screen()) else {
            return false;
        };
        let observations = self.reader.screen(view, self.keyboard, now);
        let is_news = !observations.is_empty();
        for mut observation in observations {
            if self.agent.job.far.is_some() {
                observation.evidence = without_claim(observation.evidence);
            }
            let text = match observation.evidence {
                Evidence::Shows(Some(_)) | Evidence::SeemsAtWork | Evidence::Ended(_) => {
                    words([&observation.cue.rule, &observation.cue.message, ""])
                }
                _ => String::new(),
            };
            self.agent.observe(observation, &text, &self.settings, now);
        }
        is_news
    }
}

/// A far wrapper has read the same screen by its own definitions, so its word on the state stands.
/// Only the reply's text is taken from the screen here.
fn without_claim(evidence: Evidence) -> Evidence {
    match evidence {
        Evidence::Replied { .. } => Evidence::Replied { asks: false },
        Evidence::Expects(_) | Evidence::Ended(_) => Evidence::Expects(None),
        Evidence::Shows(_) | Evidence::SeemsAtWork => Evidence::Shows(None),
        other => other,
    }
}
