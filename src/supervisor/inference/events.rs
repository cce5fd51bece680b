//! Gives each event to the reader of the program that is in the foreground, and the evidence
//! that comes of it to the agent.

use std::time::Duration;

use super::sessions::Sessions;
use super::{Inference, OWN};
use crate::harness::{Definition, Keyboard, Kind, Manner, Reader};
use crate::settings::Settings;
use crate::state::{Exit, Outcome, Source, State, Time};
use crate::stream::{Input, Key};
use crate::supervisor::{Event, Foreground};

/// An end this soon after Ctrl-C is the user's doing, whatever the exit code.
const INTERRUPT_MEMORY: Duration = Duration::from_secs(2);
/// A harness that ends this soon after a command in mid-turn, such as `/bg`, has finished nothing.
const LEAVING_TIME: Duration = Duration::from_secs(10);
const SIGINT: i32 = 2;

impl Inference {
    /// Returns whether the agent may have changed.
    pub(super) fn handle(&mut self, event: Event, now: Time) -> bool {
        match event {
            Event::Output(bytes, modes) => {
                self.screen.output(bytes, modes, now);
                return false;
            }
            Event::Skipped(modes) => {
                self.screen.skip(modes);
                return false;
            }
            Event::Resize(size) => {
                self.screen.resize(size);
                self.reader.input(Input::Scroll, State::Idle, now);
                return false;
            }
            Event::HangUp => self.is_hung_up = true,
            Event::Title(title) => return self.title(title, now),
            Event::Report(report) => self.report(&report, now),
            Event::Progress(digit) => return self.progress(digit, now),
            Event::ShellPrompt => self.shell_prompt(now),
            Event::Reset => self.reset(now),
            Event::FocusReportsOff => self.agent.presence.end_focus_reports(),
            Event::Input(input) => return self.input(input, now),
            Event::Message(message) => {
                let is_ours = self.agent.receive(&message, &self.settings, self.catalog, now);
                self.follow_job(now);
                return is_ours;
            }
            Event::Foreground(foreground) => self.foreground(&foreground, now),
            Event::Place(place) => self.place = place,
            Event::Session(id) => self.agent.job.chosen_session = Some(crate::text::clean(&id)),
            Event::Definitions(catalog) => self.catalog = catalog,
            Event::Settings(settings) => {
                self.settings = settings.into();
                self.agent.redefine(self.catalog);
                self.reader.redefine(self.definition_of_job(), self.catalog, self.manner());
                self.read_screen(now);
            }
            Event::Exit(exit, text) => self.exit(exit, &text, now),
        }
        true
    }

    fn foreground(&mut self, Foreground { identity, keyboard }: &Foreground, now: Time) {
        self.keyboard = *keyboard;
        let definition = self.catalog.named(&identity.program);
        let kind = definition.filter(|it| is_used(it, &self.settings)).map(|it| it.kind);
        self.agent.see(identity, kind, now);
        // What a program has reported speaks for it only while it runs, however short that was.
        // Its `done` or `error` stays until the next command.
        if self.agent.job.is_at_shell() && *keyboard != Keyboard::Unread {
            self.shell_prompt(now);
            self.agent.job.forget_report();
        }
        self.follow_job(now);
        self.read_screen(now);
    }

    fn definition_of_job(&self) -> Option<&'static Definition> {
        self.catalog.named(&self.agent.job.program()?.name)
    }

    /// How the job runs. A harness that has told its name is taken to be holding a conversation.
    fn manner(&self) -> Manner {
        let job = &self.agent.job;
        let is_prompted = self.agent.tracker.is_mid_turn() && job.has_heard(Source::Hook);
        let as_told = Manner { is_interactive: true, is_prompted, may_be_namesake: false };
        if job.told.is_some() { as_told } else { job.manner }
    }

    /// Begins to read anew if the job has become another program.
    pub(super) fn follow_job(&mut self, now: Time) {
        let (definition, job) = (self.definition_of_job(), &self.agent.job);
        if definition.map(|it| &it.name) == self.definition().map(|it| &it.name) {
            return;
        }
        self.reader = Reader::new(definition, self.catalog, self.manner());
        self.title.evidence = None;
        self.sessions = Sessions::default();
        // The title may have come before the program was noticed.
        self.title.is_shells &= job.is(Kind::Shell) || definition.is_none();
        if job.is(Kind::Shell) && !self.title.is_shells {
            self.agent.job.topic.clear();
        } else if !self.title.written.is_empty() {
            self.read_title(now);
        }
    }

    fn input(&mut self, input: Input, now: Time) -> bool {
        let summary = self.agent.summary();
        let state = if summary.is_soft() || !summary.in_turn { State::Idle } else { summary.state };
        let observation = self.reader.input(input, state, now);
        let key = match input {
            Input::Focus(has_focus) => {
                self.agent.presence.focus(has_focus, now);
                return true;
            }
            Input::Scroll => {
                self.agent.presence.touch(now);
                return true;
            }
            Input::Key(key) => key,
        };
        self.interrupted_at = (key == Key::Interrupt).then_some(now);
        let is_at_work = state == State::Working && self.agent.job.manner.is_interactive;
        let may_leave = key == Key::Enter && is_at_work && self.agent.job.is(Kind::Agent);
        self.left_work_at = may_leave.then_some(now);
        self.agent.touch(key != Key::Click, now);
        if key == Key::Enter {
            self.sessions.expect_one(now);
        }
        // What the last job left behind is old news once the next is typed.
        if key == Key::Enter && self.agent.job.is_at_shell() && state == State::Idle {
            self.agent.restart_job();
            self.follow_job(now);
        }
        // Digits are not logged, since the log would give away where a hidden answer has them.
        let bears =
            state != State::Idle && matches!(key, Key::Enter | Key::Escape | Key::Interrupt);
        if let Some(observation) = observation {
            let text = if bears { format!("{key:?}").to_lowercase() } else { String::new() };
            self.agent.observe(observation, &text, &self.settings, now);
        }
        true
    }

    fn exit(&mut self, exit: Exit, text: &str, now: Time) {
        let interrupted = self.interrupted_at.is_some_and(|at| match exit {
            Exit::Signal(signal) => signal == SIGINT,
            Exit::Code(code) => code == 128 + SIGINT || now < at + INTERRUPT_MEMORY,
        });
        let has_left_work = self.left_work_at.is_some_and(|at| now < at + LEAVING_TIME);
        let outcome = match exit {
            _ if interrupted || self.is_hung_up => Outcome::Interrupted,
            Exit::Code(0) if has_left_work => Outcome::Interrupted,
            Exit::Code(0) => Outcome::Finished,
            _ => Outcome::Failed,
        };
        self.has_ended = true;
        self.last_look = None;
        self.notifiers.of(OWN).hurry();
        self.agent.exit(outcome, text, now);
    }
}

pub(super) fn is_used(definition: &Definition, settings: &Settings) -> bool {
    settings.title.guess || matches!(definition.kind, Kind::Agent | Kind::Remote)
}
