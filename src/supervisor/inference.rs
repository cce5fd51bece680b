//! All that may fail without harm to the program, and the guard around it.

use std::panic::{AssertUnwindSafe, catch_unwind};

use super::announcer::Announcer;
use super::interpreter::Interpreter;
use super::{Circumstances, Event, LogEntry, Outlet};
use crate::harness::Catalog;
use crate::screen::Screen;
use crate::state::{Summary, Time};
use crate::stream::{Input, Report};

/// Lets a test see a debug build survive a panic.
#[cfg(debug_assertions)]
const PANIC_TITLE: &str = "ray-wrap: panic on purpose";

pub struct Inference {
    pub interpreter: Interpreter,
    pub announcer: Announcer,
    screen: Screen,
    pub revision: u64,
    pub broken: bool,
    has_ended: bool,
    /// Something has happened since the last `settle`.
    stale: bool,
    /// What was last announced, with the newest evidence then; `None` to announce anew.
    announced: Option<(Summary, Option<LogEntry>, Option<u8>)>,
    deadline: Option<Time>,
}

impl Inference {
    pub fn new(
        Circumstances { identity, settings, place, size }: Circumstances,
        catalog: &'static Catalog,
        to: Outlet,
        now: Time,
    ) -> Self {
        let mut interpreter = Interpreter::new(&identity, settings, place, catalog, now);
        interpreter.agent.settle(&interpreter.settings, now);
        let mut inference = Self {
            announcer: Announcer::new(to, &interpreter.settings, interpreter.agent.summary().state),
            interpreter,
            screen: Screen::new(size),
            revision: 0,
            broken: false,
            has_ended: false,
            stale: true,
            announced: None,
            deadline: None,
        };
        inference.settle(false, now);
        inference
    }

    fn guard(&mut self, work: impl FnOnce(&mut Self)) {
        if !self.broken && catch_unwind(AssertUnwindSafe(|| work(self))).is_err() {
            self.broken = true;
            // A title that can no longer follow the program must not go on claiming a state.
            self.announcer.writer.show("", &Report::default(), Time::ZERO);
        }
    }

    pub fn handle(&mut self, event: Event, now: Time) {
        self.guard(|this| {
            match &event {
                Event::Sequence(sequence) => this.announcer.writer.note_sequence(*sequence, now),
                Event::Input(_) => this.announcer.writer.note_user(now),
                Event::Config(settings, _) => this.announcer.writer.configure(&settings.title),
                Event::Exit(..) => this.has_ended = true,
                _ => {}
            }
            if matches!(event, Event::Place(_) | Event::Config(..)) {
                this.announced = None;
            }
            let is_news = this.interpreter.handle(event, now);
            this.note(is_news, now);
        });
    }

    /// At once, so that a state which lasts only until the next sequence counts too.
    fn note(&mut self, is_news: bool, now: Time) {
        if is_news {
            self.interpreter.agent.settle(&self.interpreter.settings, now);
            self.stale = true;
        }
    }

    pub fn draw(&mut self, bytes: &[u8], now: Time) {
        if !self.broken {
            self.screen.output(bytes, now);
        }
    }

    pub fn is_flooded(&self) -> bool {
        self.screen.is_flooded()
    }

    pub fn resize(&mut self, size: (u16, u16), now: Time) {
        self.guard(|this| this.screen.resize(size));
        self.handle(Event::Input(Input::Scroll), now);
    }

    pub fn look(&mut self, expects_keys: bool, now: Time) {
        let is_due = |deadline: Option<Time>| deadline.is_some_and(|due| due <= now);
        if self.has_ended
            || !(is_due(self.screen.deadline()) || is_due(self.interpreter.deadline()))
        {
            return;
        }
        self.read(expects_keys, now);
    }

    fn read(&mut self, expects_keys: bool, now: Time) {
        self.guard(|this| {
            let is_news = match this.screen.deadline() {
                Some(_) => {
                    this.interpreter.handle(Event::Screen(this.screen.look(now), expects_keys), now)
                }
                None => this.interpreter.read_screen(now),
            };
            this.note(is_news, now);
        });
    }

    pub fn settle(&mut self, expects_keys: bool, now: Time) {
        let is_due = self.deadline.is_some_and(|due| due <= now);
        // The screen may hold the last word on a turn that is about to be concluded.
        if is_due && self.screen.deadline().is_some() && !self.has_ended {
            self.read(expects_keys, now);
        }
        if !(std::mem::take(&mut self.stale) || is_due) {
            return;
        }
        self.guard(|this| {
            let Interpreter { agent, settings, root, .. } = &mut this.interpreter;
            agent.settle(settings, now);
            #[cfg(debug_assertions)]
            assert_ne!(agent.summary().title, PANIC_TITLE);
            let (current, deadline) = (
                (agent.summary().clone(), agent.newest_evidence().cloned(), root.progress),
                agent.deadline(settings),
            );
            if this.announced.as_ref() != Some(&current) || is_due {
                this.revision += 1;
                this.announcer.announce(&this.interpreter, now);
                this.announced = Some(current);
            }
            this.deadline = deadline.into_iter().chain(this.announcer.notifier.deadline()).min();
        });
    }

    pub fn deadline(&self) -> Option<Time> {
        let looks = [self.screen.deadline(), self.interpreter.deadline()]
            .into_iter()
            .filter(|_| !self.has_ended);
        let deadlines = looks.chain([self.stale.then_some(Time::ZERO), self.deadline]);
        deadlines.flatten().min().filter(|_| !self.broken)
    }
}
