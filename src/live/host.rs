//! Hands the relay's events to the supervisor, the inference, the recording and the channel.
//! Nothing here waits for a disk or a rule: other threads do that, and answer by the mailbox.

use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::time::Duration;

use super::inference_thread::InferenceThread;
use super::mailbox::{Letter, Mailbox};
use super::probing::{Probing, Reload};
use super::refusal::{Refusal, RefusalWatch};
use super::registration::Registration;
use crate::cast::Recorder;
use crate::os::clock::now;
use crate::os::{self, Interest, expendable};
use crate::pty::{ForegroundJob, Host};
use crate::state::{Exit, Time};
use crate::stream::{Input, Key};
use crate::supervisor::{Command, Event, Findings, Message, Supervisor};

/// How long the exit waits for the inference to say how the run ended.
const EXIT_STATE_WAIT: Duration = Duration::from_secs(2);
/// Ctrl-D, in each encoding that a program can ask for.
const END_OF_FILE: [&[u8]; 3] = [b"\x04", b"\x1b[100;5", b"\x1b[27;5;100~"];

pub struct Live {
    pub supervisor: Supervisor,
    pub inference: InferenceThread,
    pub registration: Registration,
    pub recorder: Option<Recorder>,
    pub mailbox: Mailbox,
    pub probing: Probing,
    pub reload: Reload,
    /// For as long as the harness may yet refuse our hooks, and its verdict at the end.
    pub refusal_watch: Option<RefusalWatch>,
    pub refusal: Option<Refusal>,
    /// In a second start, when the refusal is to be remembered.
    pub refusal_proven_at: Option<Time>,
    pub size: (u16, u16),
    pub checkouts: Option<OwnedFd>,
    /// Set when the program has ended: whether its exit state stays on show.
    pub keeps_exit_state: Option<bool>,
    pub exit: Option<Exit>,
}

impl Live {
    /// Returns what went wrong during the run, now that it can be said.
    pub fn close(self) -> Vec<String> {
        self.probing.end(self.exit, now());
        self.registration.leave(&self.supervisor, self.keeps_exit_state, now());
        let failure = self.recorder.and_then(Recorder::close);
        let recording =
            failure.map(|error| format!("the recording stopped early: {}", os::describe(&error)));
        let bug = "an internal error stopped the title; if memory was not short, please report \
                   it, with a --record file";
        let hint = matches!(self.refusal, Some(Refusal::Suspected)).then(|| {
            "if that is about ray-wrap's hooks, `ray-wrap --no-hooks` adds none".to_owned()
        });
        recording
            .into_iter()
            .chain(hint)
            .chain(self.supervisor.is_blind().then(|| bug.to_owned()))
            .collect()
    }

    fn tell(&mut self, events: Vec<Event>, now: Time) {
        for event in &events {
            match event {
                Event::Input(Input::Key(_)) => self.disturbed(),
                // The harness has started, so whatever it says from now on is no refusal.
                Event::Report(_) => {
                    self.refusal_watch = None;
                    self.probing.note_report();
                }
                Event::Message(message)
                    if !matches!(message.command, Command::Visibility { .. }) =>
                {
                    self.refusal_watch = None
                }
                _ => {}
            }
        }
        if let Some(recorder) = &mut self.recorder {
            let summary = &self.supervisor.findings().summary;
            events.iter().for_each(|event| recorder.record(event, summary, now));
        }
        if !self.supervisor.is_blind() {
            self.inference.send(events, now);
        }
    }

    fn receive(&mut self, message: Message, now: Time) {
        match message.command {
            Command::Reload => {
                return self.probing.reload(self.reload.clone(), self.mailbox.postbox.clone());
            }
            Command::Publish => {
                self.woken();
                return self.registration.hurry();
            }
            Command::Visibility { .. } => {}
            _ => self.probing.note_activity(now),
        }
        self.tell(vec![Event::Message(Box::new(message))], now);
    }

    fn read_inbox(&mut self, now: Time) {
        let inbox = self.registration.inbox.as_mut();
        for message in inbox.map(|inbox| inbox.receive::<Message>()).unwrap_or_default() {
            self.receive(message, now);
        }
    }

    fn read_mailbox(&mut self, now: Time) {
        for letter in self.mailbox.collect() {
            match letter {
                Letter::Inbox(inbox) => self.registration.inbox = Some(inbox),
                Letter::Checkouts(events) => self.checkouts = events,
                Letter::Event(event) => self.tell(vec![event], now),
                Letter::Findings(findings) => self.show(*findings, now),
                Letter::Notification(sequence) => self.supervisor.notify(&sequence, now),
                Letter::ProbeAgain => self.probing.note_activity(now),
                Letter::InferenceFailed => self.go_blind(now),
            }
        }
        if expendable::has_failed() {
            self.go_blind(now);
        }
    }

    fn show(&mut self, findings: Findings, now: Time) {
        if !self.supervisor.is_blind() {
            self.probing.note_findings(&findings, now);
            self.registration.describe(&findings);
            self.registration.notify(&findings, &self.mailbox.postbox);
            self.supervisor.show(findings, now);
        }
    }

    fn go_blind(&mut self, now: Time) {
        if !self.supervisor.is_blind() {
            self.supervisor.go_blind(now);
            self.registration.withdraw();
        }
    }

    fn remember_refusal_by(&mut self, time: Time) {
        if self.refusal_proven_at.take_if(|due| *due <= time).is_some() {
            self.registration.remember_refusal(self.supervisor.findings().summary.harness.clone());
        }
    }

    fn takes_messages(&self) -> bool {
        self.inference.has_room_for_messages()
    }

    fn await_exit_state(&mut self) {
        let give_up = now() + EXIT_STATE_WAIT;
        while !self.supervisor.is_blind() && self.supervisor.findings().ended.is_none() {
            match give_up.checked_sub(now()) {
                Some(left) => _ = os::wait([Interest::read(self.mailbox.as_fd())], Some(left)),
                None => self.go_blind(now()),
            }
            self.read_mailbox(now());
        }
    }
}

impl Host for Live {
    fn started(&mut self) {
        self.inference.start();
    }

    fn output(&mut self, bytes: &[u8], out: &mut Vec<u8>) {
        let (now, mut events) = (now(), Vec::new());
        self.refusal_watch.take_if(|watch| !watch.output(bytes, now));
        self.probing.note_activity(now);
        self.supervisor.output(bytes, now, out, &mut events);
        self.tell(events, now);
    }

    fn input(&mut self, bytes: &[u8], to_program: &mut Vec<u8>) {
        let (now, mut events) = (now(), Vec::new());
        self.supervisor.input(bytes, now, to_program, &mut events);
        let is_end_of_file = END_OF_FILE.iter().any(|key| bytes.starts_with(key));
        for event in &events {
            if let Event::Input(Input::Key(key)) = event {
                self.probing.note_key(*key, is_end_of_file, now);
            }
        }
        self.tell(events, now);
    }

    fn interrupted(&mut self) {
        self.probing.note_key(Key::Interrupt, false, now());
        let event = self.supervisor.note_input(Input::Key(Key::Interrupt), now());
        self.tell(vec![event], now());
    }

    fn disturbed(&mut self) {
        if let Some(watch) = &mut self.refusal_watch {
            watch.is_disturbed = true;
        }
        self.refusal.take_if(|refusal| matches!(refusal, Refusal::StartAgain(_)));
    }

    fn terminated(&mut self) {
        self.probing.note_cut_off();
    }

    fn hung_up(&mut self) {
        self.disturbed();
        self.probing.note_cut_off();
        self.tell(vec![Event::HangUp], now());
    }

    fn has_answer(&self) -> bool {
        self.supervisor.has_unanswered_query()
    }

    fn answer(&mut self, listening: bool, to_program: &mut Vec<u8>) {
        self.supervisor.answer_queries(listening, now(), to_program);
    }

    fn descriptors(&self) -> [Option<BorrowedFd<'_>>; 3] {
        let inbox = self.registration.inbox.as_ref().filter(|_| self.takes_messages());
        [
            inbox.map(AsFd::as_fd),
            Some(self.mailbox.as_fd()),
            self.checkouts.as_ref().map(AsFd::as_fd),
        ]
    }

    fn readable(&mut self) {
        let now = now();
        if self.takes_messages() {
            self.read_inbox(now);
        }
        self.read_mailbox(now);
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

    fn idle(&mut self, front: impl FnOnce() -> Option<ForegroundJob>) -> Option<Duration> {
        let now = now();
        self.remember_refusal_by(now);
        let mut deadlines = [self.supervisor.deadline(), self.refusal_proven_at, None, None];
        if !self.supervisor.is_blind() {
            if self.probing.probe(front, now) {
                self.registration.repair(&self.mailbox.postbox);
            }
            self.registration.publish(now);
            deadlines[2..]
                .copy_from_slice(&[self.registration.deadline(), self.probing.deadline()]);
        }
        deadlines.into_iter().flatten().min().map(|deadline| deadline.saturating_sub(now))
    }

    fn woken(&mut self) {
        if expendable::has_failed() {
            self.go_blind(now());
        }
        self.registration.repair(&self.mailbox.postbox);
    }

    fn resized(&mut self, columns: u16, rows: u16) {
        if std::mem::replace(&mut self.size, (columns, rows)) != self.size {
            self.tell(vec![Event::Resize(self.size)], now());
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
        self.registration.suspend(now());
    }

    fn finish(&mut self, exit: Exit, out: &mut Vec<u8>) {
        // The program's last command may have come in with its end.
        self.read_inbox(now());
        self.exit = Some(exit);
        self.refusal = self.refusal_watch.take().and_then(|watch| watch.judge(exit, now()));
        if let Some(Refusal::StartAgain(_)) = self.refusal {
            return self.supervisor.stand_down(now(), out);
        }
        self.remember_refusal_by(if exit == Exit::Code(0) { Time::MAX } else { now() });
        self.tell(vec![Event::Exit(exit, os::describe_exit(exit))], now());
        self.await_exit_state();
        if self.supervisor.findings().settings.notifications.enabled {
            self.registration.await_notifications();
            self.read_mailbox(now());
        }
        self.keeps_exit_state = Some(self.supervisor.finish(exit, now(), out));
    }

    fn forked(&mut self) {
        self.recorder = None;
        self.registration.inbox = None;
    }

    fn wrapper_died(&mut self, out: &mut Vec<u8>) {
        self.supervisor.abandon(out);
        self.registration.withdraw_here();
    }
}
