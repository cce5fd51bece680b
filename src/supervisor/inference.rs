//! Works out the state from events. It sees none of the bytes that pass, only copies, so it may
//! be slow or fail without harm to the program.

use std::sync::Arc;

use super::interpreter::Interpreter;
use super::{Agent, Event, Grounds, LogEntry, Notice, Outlet, Start};
use crate::harness::Catalog;
use crate::screen::Screen;
use crate::settings::Settings;
use crate::state::{Notifiers, Relay, Summary, Time, Visibility};
use crate::stream::Report;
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

pub struct Inference {
    interpreter: Interpreter,
    screen: Screen,
    outlet: Outlet,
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
        let mut interpreter = Interpreter::new(&identity, settings, place, catalog, now);
        if let Some((left, is_muted)) = resumed {
            interpreter.agent.resume(left, is_muted, now);
        }
        interpreter.settle(now);
        let mut notifiers = Notifiers::default();
        notifiers.of(OWN).pass_over(interpreter.agent.summary());
        let mut inference = Self {
            notifiers,
            interpreter,
            screen: Screen::new(size),
            outlet,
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
        self.interpreter.last_look().into_iter().flat_map(|view| &view.rows).map(|row| &*row.text)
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
        self.interpreter.describe_screen(hides_typing, now)
    }

    /// Takes an event, after acting on all that was due before it. A live run and a replay both go
    /// by this, so they agree however late the live run is. `tell` gets each change of the findings.
    pub fn step(&mut self, event: Event, now: Time, tell: &mut impl FnMut(&Self, Time)) {
        // Events of one instant, such as those of one read, are concluded together.
        if self.now < now {
            self.pass_time(now, tell);
        }
        self.handle(event, self.now);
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

    fn handle(&mut self, event: Event, now: Time) {
        let event = match event {
            Event::Output(bytes, modes) => return self.screen.output(bytes, modes, now),
            Event::Skipped(modes) => return self.screen.skip(modes),
            Event::Resize(size) => {
                self.screen.resize(size);
                event
            }
            Event::Exit(..) => {
                self.has_ended = true;
                self.notifiers.of(OWN).hurry();
                event
            }
            other => other,
        };
        let is_news = self.interpreter.handle(event, now);
        self.note(is_news, now);
    }

    /// Acts on the time and on the events so far. Returns whether the findings have changed.
    fn advance(&mut self, now: Time) -> bool {
        let is_due = |deadline: Option<Time>| deadline.is_some_and(|due| due <= now);
        let is_state_due = is_due(self.state_deadline);
        // The screen may hold the last word on a turn that is about to be concluded.
        let wants_look = is_state_due || is_due(self.interpreter.deadline());
        if !self.has_ended {
            let is_news =
                if is_due(self.screen.deadline()) || wants_look && self.has_unread_output() {
                    self.interpreter.look(self.screen.look(now), now)
                } else {
                    is_due(self.interpreter.deadline()) && self.interpreter.read_screen(now)
                };
            self.note(is_news, now);
        }
        if !(std::mem::take(&mut self.is_stale) || is_state_due) {
            return false;
        }
        self.interpreter.settle(now);
        let findings = self.conclude(now);
        let Interpreter { agent, settings, .. } = &self.interpreter;
        self.state_deadline =
            agent.deadline(&settings.title).into_iter().chain(self.notifiers.deadline()).min();
        std::mem::replace(&mut self.findings, findings) != self.findings
    }

    /// When to call `pass_time` if nothing else happens.
    pub fn deadline(&self) -> Option<Time> {
        let looks = [self.screen.deadline(), self.interpreter.deadline()];
        let looks = looks.into_iter().filter(|_| !self.has_ended);
        looks.chain([self.state_deadline]).flatten().min()
    }

    /// Settles at once, so that a state which lasts only until the next event counts too.
    fn note(&mut self, is_news: bool, now: Time) {
        if is_news {
            self.interpreter.settle(now);
            self.is_stale = true;
        }
    }

    fn due_notices(&mut self, now: Time) -> Vec<Notice> {
        let Interpreter { agent, settings, place, is_hung_up, .. } = &self.interpreter;
        let (mut own, settings) = (agent.summary().clone(), &settings.notifications);
        // Where tmux or an outer wrapper shows our state, that sends the notifications.
        let is_relayed = self.outlet.in_tmux
            || self.outlet.is_nested
            || own.relay == Some(Relay::Tmux { is_local: true });
        if is_relayed || *is_hung_up {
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

    fn conclude(&mut self, now: Time) -> Findings {
        let notices = self.due_notices(now);
        let Interpreter { agent, settings, place, .. } = &self.interpreter;
        let summary = agent.summary();
        let place = &place.for_agent(summary);
        let app = self.interpreter.definition().and_then(|definition| definition.app.clone());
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
                prompt: self.interpreter.prompt().to_owned(),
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
