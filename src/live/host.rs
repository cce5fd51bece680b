//! Hands the relay's events to the supervisor, the recording and the channel. Nothing here waits
//! for a disk: workers do that, and answer by the mailbox.

use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::time::Duration;

use super::mailbox::{Letter, Mailbox};
use super::probing::{Probing, Reload};
use super::refusal::RefusalWatch;
use super::registration::Registration;
use crate::cast::{Marker, Recorder};
use crate::os;
use crate::os::clock::now;
use crate::pty::{Front, Host};
use crate::state::{Exit, Source, Time};
use crate::stream::{Input, Key};
use crate::supervisor::{Command, Event, Message, Supervisor};

pub struct Live {
    /// Boxed, as each move of its kilobytes would touch new pages of the stack.
    pub supervisor: Box<Supervisor>,
    pub registration: Option<Registration>,
    pub recorder: Option<Recorder>,
    pub mailbox: Mailbox,
    pub probing: Probing,
    pub reload: Reload,
    pub refusal: Option<RefusalWatch>,
    pub checkouts: Option<OwnedFd>,
    /// Set when the program has ended: whether its exit state stays on show.
    pub keeps_exit_state: Option<bool>,
}

impl Live {
    /// Returns what went wrong during the run, now that it can be said.
    pub fn close(mut self) -> Vec<String> {
        self.run_notification_command();
        if let Some(registration) = self.registration {
            registration.leave(self.keeps_exit_state.map(|keep| (&*self.supervisor, keep)), now());
        }
        let failure = self.recorder.and_then(Recorder::close);
        let recording =
            failure.map(|error| format!("the recording stopped early: {}", os::describe(&error)));
        let bug = "an internal error stopped the title; please report it, with a --record file";
        recording.into_iter().chain(self.supervisor.is_broken().then(|| bug.to_owned())).collect()
    }

    fn record(&mut self, marker: impl FnOnce() -> Marker, now: Time) {
        if let Some(recorder) = &mut self.recorder {
            recorder.marker(&marker(), now);
        }
    }

    fn run_notification_command(&mut self) {
        if let (Some(notice), Some(registration)) =
            (self.supervisor.take_notice(), &mut self.registration)
        {
            registration.notify(notice, self.supervisor.settings().notifications.clone());
        }
    }

    fn receive(&mut self, message: Message, now: Time) {
        match message.command {
            Command::Reload => {
                self.probing.reload(self.reload.clone(), self.mailbox.postbox.clone())
            }
            Command::Publish => {
                self.woken();
                if let Some(registration) = &mut self.registration {
                    registration.hurry();
                }
            }
            Command::Visibility { .. } => {}
            _ => self.probing.note_activity(now),
        }
        self.supervisor.handle(Event::Message(&message), now);
        self.record(|| Marker::Message(message), now);
    }

    fn open(&mut self, letter: Letter, now: Time) {
        match letter {
            Letter::Inbox(inbox) => {
                if let Some(registration) = &mut self.registration {
                    registration.inbox = Some(inbox);
                }
            }
            Letter::Checkouts(events) => self.checkouts = events,
            Letter::Place(place) => {
                self.record(|| Marker::Place(place.clone()), now);
                self.supervisor.handle(Event::Place(place), now);
            }
            Letter::Foreground(foreground) => {
                self.supervisor.handle(Event::Foreground(&foreground), now);
                self.record(|| Marker::Foreground(foreground), now);
            }
            Letter::Config(settings, catalog) => {
                self.record(|| Marker::Settings(settings.clone()), now);
                self.supervisor.handle(Event::Config(settings, catalog), now);
            }
        }
    }
}

impl Host for Live {
    fn output(&mut self, bytes: &[u8], out: &mut Vec<u8>) {
        let now = now();
        if let Some(recorder) = &mut self.recorder {
            recorder.output(bytes, now);
        }
        self.refusal.take_if(|refusal| !refusal.output(bytes));
        self.probing.note_activity(now);
        self.supervisor.output(bytes, now, out);
    }

    fn input(&mut self, bytes: &[u8], to_program: &mut Vec<u8>) {
        let (now, summary) = (now(), self.supervisor.summary());
        let is_at_menu = summary.state == crate::state::State::Question
            && summary.kind != Some(crate::state::QuestionKind::Auth);
        self.supervisor.input(bytes, now, to_program, &mut |input| {
            if input == Input::Key(Key::Enter) {
                self.probing.note_activity(now);
            }
            if let Some(recorder) = &mut self.recorder {
                recorder.input(input, is_at_menu, now);
            }
        });
    }

    fn interrupted(&mut self) {
        let (input, now) = (Input::Key(Key::Interrupt), now());
        self.supervisor.handle(Event::Input(input), now);
        self.record(|| Marker::Input(input), now);
    }

    fn has_answer(&self) -> bool {
        self.supervisor.has_unanswered_query()
    }

    fn answer(&mut self, listening: bool, to_program: &mut Vec<u8>) {
        self.supervisor.answer_queries(listening, now(), to_program);
    }

    fn descriptors(&self) -> [Option<BorrowedFd<'_>>; 3] {
        let inbox = self.registration.as_ref().and_then(|registration| registration.inbox.as_ref());
        [
            inbox.map(AsFd::as_fd),
            Some(self.mailbox.as_fd()),
            self.checkouts.as_ref().map(AsFd::as_fd),
        ]
    }

    fn readable(&mut self) {
        let now = now();
        let inbox = self.registration.as_mut().and_then(|registration| registration.inbox.as_mut());
        for message in inbox.map(|inbox| inbox.receive::<Message>()).unwrap_or_default() {
            self.receive(message, now);
        }
        for letter in self.mailbox.collect() {
            self.open(letter, now);
        }
        if self
            .checkouts
            .as_ref()
            .is_some_and(|events| rustix::io::read(events, &mut [0; 4096]).is_ok())
        {
            self.probing.note_activity(now);
        }
    }

    fn settle(&mut self, out: Option<&mut Vec<u8>>) {
        self.supervisor.settle(now(), out);
    }

    fn idle(&mut self, front: impl FnOnce() -> Option<Front>) -> Option<Duration> {
        let now = now();
        self.supervisor.look(now);
        if let Some(registration) = self.registration.take_if(|_| self.supervisor.is_broken()) {
            registration.abandon();
        }
        let was_probed = self.probing.probe(front, now);
        self.run_notification_command();
        let mut publication = None;
        if let Some(registration) = &mut self.registration {
            if was_probed {
                registration.repair(&self.mailbox.postbox);
            }
            registration.publish(&self.supervisor, now);
            publication = registration.deadline(&self.supervisor);
        }
        let deadline = [publication, self.probing.deadline(), self.supervisor.deadline()]
            .into_iter()
            .flatten()
            .min();
        deadline.map(|deadline| deadline.saturating_sub(now))
    }

    fn woken(&mut self) {
        if let Some(registration) = &mut self.registration {
            registration.repair(&self.mailbox.postbox);
        }
    }

    fn resized(&mut self, columns: u16, rows: u16) {
        if let Some(recorder) = &mut self.recorder {
            recorder.resize(columns, rows, now());
        }
        self.supervisor.resize((columns, rows), now());
    }

    fn take_terminal(&mut self) {
        self.supervisor.take_terminal(now());
    }

    fn output_discarded(&mut self, out: &mut Vec<u8>) {
        self.supervisor.output_discarded(now(), out);
    }

    fn suspend(&mut self, out: &mut Vec<u8>) {
        self.supervisor.suspend(now(), out);
        if let Some(registration) = &mut self.registration {
            registration.suspend(&self.supervisor, now());
        }
    }

    fn finish(&mut self, exit: Exit, out: &mut Vec<u8>) {
        // The program's last command may have come in with its end.
        self.readable();
        let now = now();
        // Once a hook or a report has come, a prompt may have run.
        let has_begun = [Source::Hook, Source::Report]
            .into_iter()
            .any(|source| self.supervisor.agent().has_heard(source));
        self.refusal.take_if(|refusal| has_begun || !refusal.explains(exit));
        if self.refusal.is_some() {
            return self.supervisor.stand_down(now, out);
        }
        self.record(|| Marker::Exit(exit), now);
        self.keeps_exit_state =
            Some(self.supervisor.finish(exit, &os::describe_exit(exit), now, out));
    }

    fn forked(&mut self) {
        self.recorder = None;
        if let Some(registration) = &mut self.registration {
            registration.inbox = None;
        }
    }

    fn wrapper_died(&mut self, out: &mut Vec<u8>) {
        self.supervisor.abandon(out);
        if let Some(registration) = self.registration.take() {
            registration.leave(None, now());
        }
    }
}
