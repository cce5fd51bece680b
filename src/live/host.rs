//! Hands the relay's events to the supervisor, the recording and the channel.

use std::os::fd::{AsFd, BorrowedFd};
use std::path::Path;
use std::process::Child;
use std::time::Duration;

use super::branch::BranchWatch;
use super::presence::Presence;
use crate::cast::{Marker, Recorder};
use crate::clock::now;
use crate::pty::Host;
use crate::state::{Exit, Key, Time};
use crate::stream::Input;
use crate::supervisor::{Message, Supervisor};
use crate::title::{Place, Placeholder};
use crate::{notify, system};

/// How often, at most, activity makes us look at files. Nothing wakes up for it.
const CHORE_INTERVAL: Duration = Duration::from_millis(500);
/// Helpers that hang must not pile up.
const HELPER_LIMIT: usize = 32;

pub struct Live {
    supervisor: Supervisor,
    presence: Option<Presence>,
    recorder: Option<Recorder>,
    branch: Option<BranchWatch>,
    helpers: Vec<Child>,
    next_chores: Time,
    /// Set when the program has ended: whether its exit state stays on show.
    keeps_exit_state: Option<bool>,
}

impl Live {
    pub fn new(
        supervisor: Supervisor,
        presence: Option<Presence>,
        recorder: Option<Recorder>,
    ) -> Self {
        let shows_branch = supervisor.settings().title.format.uses(Placeholder::Branch);
        let directory = Path::new(&supervisor.place().directory);
        Self {
            branch: shows_branch.then(|| BranchWatch::of(directory)).flatten(),
            supervisor,
            presence,
            recorder,
            helpers: Vec::new(),
            next_chores: now() + CHORE_INTERVAL,
            keeps_exit_state: None,
        }
    }

    /// Returns what went wrong during the run, now that it can be said.
    pub fn close(mut self) -> Vec<String> {
        self.run_notification_command();
        if let Some(presence) = self.presence {
            presence.leave(self.keeps_exit_state.map(|keep| (&self.supervisor, keep)));
        }
        let failure = self.recorder.and_then(|recorder| recorder.failure);
        let recording = failure
            .map(|error| format!("the recording stopped early: {}", system::describe(&error)));
        let bug = "an internal error stopped the title; please report it, with a --record file";
        recording.into_iter().chain(self.supervisor.is_broken().then(|| bug.to_owned())).collect()
    }

    fn record(&mut self, marker: impl FnOnce() -> Marker, now: Time) {
        if let Some(recorder) = &mut self.recorder {
            recorder.marker(&marker(), now);
        }
    }

    fn follow_branch(&mut self, now: Time) {
        let branch = self.branch.as_ref().map(BranchWatch::branch);
        if let Some(branch) = branch.filter(|branch| *branch != self.supervisor.place().branch) {
            self.record(|| Marker::Branch(branch.clone()), now);
            self.supervisor.set_place(Place { branch, ..self.supervisor.place().clone() });
        }
    }

    fn run_notification_command(&mut self) {
        let notice = self.supervisor.take_notice().filter(|_| self.helpers.len() < HELPER_LIMIT);
        let settings = &self.supervisor.settings().notifications;
        self.helpers.extend(notice.and_then(|notice| notify::run_command(&notice, settings)));
    }
}

impl Host for Live {
    fn output(&mut self, bytes: &[u8], out: &mut Vec<u8>) {
        let now = now();
        if let Some(recorder) = &mut self.recorder {
            recorder.output(bytes, now);
        }
        self.supervisor.output(bytes, now, out);
    }

    fn input(&mut self, bytes: &[u8], to_program: &mut Vec<u8>) {
        let now = now();
        self.supervisor.input(bytes, now, to_program, &mut |input| {
            if let Some(recorder) = &mut self.recorder {
                recorder.marker(&Marker::Input(input), now);
            }
        });
    }

    fn interrupted(&mut self) {
        let (input, now) = (Input::Key(Key::Interrupt), now());
        self.supervisor.hear(input, now);
        self.record(|| Marker::Input(input), now);
    }

    fn has_answer(&self) -> bool {
        self.supervisor.has_unanswered_query()
    }

    fn answer(&mut self, listening: bool, to_program: &mut Vec<u8>) {
        self.supervisor.answer_queries(listening, now(), to_program);
    }

    fn descriptors(&self) -> [Option<BorrowedFd<'_>>; 2] {
        let inbox = self.presence.as_ref().and_then(|presence| presence.inbox.as_ref());
        [inbox.map(AsFd::as_fd), self.branch.as_ref().and_then(BranchWatch::descriptor)]
    }

    fn readable(&mut self) {
        let now = now();
        let inbox = self.presence.as_mut().and_then(|presence| presence.inbox.as_mut());
        for message in inbox.map(|inbox| inbox.receive::<Message>()).unwrap_or_default() {
            self.supervisor.message(&message, now);
            self.record(|| Marker::Message(message), now);
        }
        self.follow_branch(now);
    }

    fn settle(&mut self, out: Option<&mut Vec<u8>>) {
        self.supervisor.settle(now(), out);
    }

    fn idle(&mut self) -> Option<Duration> {
        let now = now();
        if self.next_chores <= now {
            self.next_chores = now + CHORE_INTERVAL;
            self.follow_branch(now);
            let _ = self.presence.as_mut().map(Presence::repair);
        }
        if let Some(presence) = self.presence.take_if(|_| self.supervisor.is_broken()) {
            presence.leave(None);
        }
        self.helpers.retain_mut(|helper| matches!(helper.try_wait(), Ok(None)));
        self.run_notification_command();
        let mut publication = None;
        if let Some(presence) = &mut self.presence {
            self.helpers.extend(presence.publish(&self.supervisor, now));
            publication = presence.deadline(&self.supervisor);
        }
        let deadline = publication.into_iter().chain(self.supervisor.deadline()).min();
        deadline.map(|deadline| deadline.saturating_sub(now))
    }

    fn resized(&mut self, columns: u16, rows: u16) {
        if let Some(recorder) = &mut self.recorder {
            recorder.resize(columns, rows, now());
        }
    }

    fn take_terminal(&mut self) {
        self.supervisor.take_terminal(now());
    }

    fn output_discarded(&mut self, out: &mut Vec<u8>) {
        self.supervisor.output_discarded(now(), out);
    }

    fn suspend(&mut self, out: &mut Vec<u8>) {
        self.supervisor.suspend(now(), out);
        self.helpers.extend(self.presence.as_mut().and_then(|presence| presence.suspend(now())));
    }

    fn finish(&mut self, exit: Exit, out: &mut Vec<u8>) {
        // The program's last command may have come in with its end.
        self.readable();
        let now = now();
        self.record(|| Marker::Exit(exit), now);
        self.keeps_exit_state = Some(self.supervisor.finish(exit, now, out));
    }

    fn forked(&mut self) {
        (self.recorder, self.branch) = (None, None);
        if let Some(presence) = &mut self.presence {
            presence.inbox = None;
        }
    }

    fn wrapper_died(&mut self, out: &mut Vec<u8>) {
        self.supervisor.abandon(out);
        if let Some(presence) = self.presence.take() {
            presence.leave(None);
        }
    }
}
