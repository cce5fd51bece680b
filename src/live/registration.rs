//! The wrapper as other processes see it: its inbox, and when its entry is published.

use std::io;
use std::path::PathBuf;
use std::time::Duration;

use super::files::Files;
use super::mailbox::{Letter, Postbox};
use crate::channel::{Entry, Inbox, Pane, Runtime, Stored};
use crate::os::Worker;
use crate::os::process::ProcessId;
use crate::pty;
use crate::settings::Notifications;
use crate::state::{Source, State, Time};
use crate::supervisor::{Notice, Supervisor};

/// A program that changes state without pause must not keep the disk and tmux busy. The first entry
/// waits as long, so that the program's start has the processor to itself.
const PUBLISH_INTERVAL: Duration = Duration::from_millis(15);
/// How much longer it waits during a flood of output, as when `cat` plays an old session's titles.
const FLOOD_DELAY: Duration = Duration::from_millis(150);

/// How long the exit or a Ctrl-Z waits for the files. What is left is swept later.
const PATIENCE: Duration = Duration::from_millis(400);
/// Past this the disk is stuck, and tasks must not pile up.
const BACKLOG_LIMIT: usize = 8;

pub struct Registration {
    runtime: Option<Runtime>,
    /// The session leader's copy has none, so that the FIFO closes with the wrapper.
    pub inbox: Option<Inbox>,
    files: Worker<Files>,
    entry: Box<Entry>,
    /// The supervisor's revision that the entry shows.
    published: Option<u64>,
    publish_from: Time,
}

impl Registration {
    /// With no runtime directory, it only runs the notification command.
    pub fn open(pane: Option<Pane>, now: Time) -> Self {
        let own = ProcessId::own();
        let runtime = Runtime::create().ok();
        let inbox = runtime.as_ref().and_then(|runtime| Inbox::create(runtime.fifo(own)).ok());
        let runtime = runtime.filter(|_| inbox.is_some());
        let (pid, tty) = (Some(own.pid as u32), pty::terminal_name());
        Self {
            files: Worker::new(Files::new(runtime.clone())),
            runtime,
            inbox,
            entry: Box::new(Entry {
                pid,
                process: Some(own),
                tty,
                pane,
                terminal: crate::focus::variables(),
                ..Entry::default()
            }),
            published: None,
            publish_from: now + PUBLISH_INTERVAL,
        }
    }

    pub fn runtime(&self) -> Option<&Runtime> {
        self.runtime.as_ref()
    }

    pub fn channel(&self) -> Option<PathBuf> {
        Some(self.runtime()?.fifo(ProcessId::own()))
    }

    pub fn keep_hook_files(&mut self, hooks: Vec<(String, String)>) -> io::Result<()> {
        self.files.run_here(|files| files.keep_hooks(hooks))
    }

    pub fn repair(&mut self, postbox: &Postbox) {
        if self.files.backlog() < BACKLOG_LIMIT {
            let postbox = postbox.clone();
            self.files.send(move |files| {
                if let Some(inbox) = files.repair() {
                    postbox.post(Letter::Inbox(inbox));
                }
            });
        }
    }

    /// A reader is waiting for the entry.
    pub fn hurry(&mut self) {
        self.publish_from = Time::ZERO;
    }

    pub fn deadline(&self, supervisor: &Supervisor) -> Option<Time> {
        let is_stale = self.published != Some(supervisor.revision()) || self.entry.suspended;
        let delay = if supervisor.is_flooded() { FLOOD_DELAY } else { Duration::ZERO };
        (is_stale && self.runtime.is_some()).then_some(self.publish_from + delay)
    }

    pub fn publish(&mut self, supervisor: &Supervisor, now: Time) {
        if self.deadline(supervisor).is_none_or(|due| now < due) {
            return;
        }
        self.publish_from = now + PUBLISH_INTERVAL;
        if self.files.backlog() < BACKLOG_LIMIT {
            self.describe(supervisor);
            self.send_entry();
        }
    }

    pub fn notify(&mut self, notice: Notice, settings: Notifications) {
        if settings.command.is_some() && self.files.backlog() < BACKLOG_LIMIT {
            self.files.send(move |files| files.notify(&notice, &settings));
        }
    }

    /// A stopped program is not working, whatever it said last. The next `publish` undoes this.
    pub fn suspend(&mut self, supervisor: &Supervisor, now: Time) {
        self.describe(supervisor);
        self.entry.suspended = true;
        let summary = &mut self.entry.summary;
        (summary.state, summary.source, summary.since) = (State::Idle, Source::Process, now);
        "stopped".clone_into(&mut summary.message);
        self.send_entry();
        self.files.finish(PATIENCE);
    }

    /// `ended` is the supervisor of a program that has ended, and whether its state is to stay.
    pub fn leave(mut self, ended: Option<(&Supervisor, bool)>, now: Time) {
        let mut left = None;
        if let Some((supervisor, keep)) = ended {
            self.describe(supervisor);
            self.entry.ended_at = Some(now);
            left = self.exit_state(supervisor, keep);
        }
        let last = self.entry;
        self.files.finish_with(move |files| files.leave(&last, left.as_ref()), PATIENCE);
    }

    /// Leaves without waiting, while the program goes on.
    pub fn abandon(mut self) {
        let last = self.entry;
        self.files.send(move |files| files.leave(&last, None));
    }

    fn describe(&mut self, supervisor: &Supervisor) {
        self.published = Some(supervisor.revision());
        self.entry.suspended = false;
        self.entry.summary.clone_from(supervisor.summary());
        self.entry.place.clone_from(supervisor.place());
        self.entry.settings = supervisor.settings().published();
        (self.entry.evidence, self.entry.grounds) =
            (supervisor.agent().log(), supervisor.agent().grounds().clone());
    }

    fn send_entry(&mut self) {
        let entry = self.entry.clone();
        self.files.send(move |files| files.publish(entry));
    }

    fn exit_state(&self, supervisor: &Supervisor, keep: bool) -> Option<Entry> {
        let state = supervisor.summary().state;
        let is_wanted =
            state != State::Idle && (keep || self.entry.settings.notifications.wanted_for(state));
        // After a hang-up the pane has closed, or has been respawned for something else.
        let has_pane = || self.entry.pane.is_some() && self.entry.tty == pty::terminal_name();
        (is_wanted && has_pane()).then(|| {
            let agent = supervisor.agent().clone();
            let stored = Stored { agent, exited: true, fleeting: !keep, ..Stored::default() };
            Entry {
                pid: None,
                process: None,
                stored: Some(Box::new(stored)),
                ..Entry::clone(&self.entry)
            }
        })
    }
}
