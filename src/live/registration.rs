//! The wrapper as other processes see it: its inbox, and when its entry is published.

use std::io;
use std::path::PathBuf;
use std::time::Duration;

use super::files::{self, Files};
use super::mailbox::{Letter, Postbox};
use super::{Request, aftermath};
use crate::channel::{Entry, Inbox, Pane, Runtime, Seat, Stored, Target};
use crate::os::log::OrLog;
use crate::os::process::ProcessId;
use crate::os::{self, Worker};
use crate::settings::Notifications;
use crate::state::{Source, State, Time};
use crate::supervisor::{Agent, Findings, Outlet, Supervisor};
use crate::terminals::Location;
use crate::{notify, pty};

/// A program that changes state without pause must not keep the disk and tmux busy. The first entry
/// waits as long, so that the program's start has the processor to itself.
const PUBLISH_INTERVAL: Duration = Duration::from_millis(15);
/// How long the exit or a Ctrl-Z waits for the files. What is left is swept later.
const FILES_WAIT: Duration = Duration::from_millis(400);
/// Past this the disk is stuck, and tasks must not pile up.
const BACKLOG_LIMIT: usize = 8;
/// A notification is not repeated as an entry is, and so is given up much later.
const NOTICE_BACKLOG_LIMIT: usize = 64;

pub struct Registration {
    runtime: Option<Runtime>,
    /// The session leader's copy has none, so that the FIFO closes with the wrapper.
    pub inbox: Option<Inbox>,
    files: Worker<Files>,
    entry: Box<Entry>,
    shell: Option<ProcessId>,
    /// The file lags behind `entry`.
    is_stale: bool,
    publish_from: Time,
}

impl Registration {
    /// With no runtime directory, it only runs the notification command.
    pub fn open(pane: Option<Pane>, outlet: &Outlet, request: &Request, now: Time) -> Self {
        let runtime = Runtime::create().or_log("make the runtime directory");
        let listen = |runtime: &Runtime| {
            let inbox = runtime.open().and_then(|it| Inbox::create(&it, &files::own("fifo")));
            inbox.or_log("make the wrapper's inbox")
        };
        let inbox = runtime.as_ref().and_then(listen);
        let (runtime, tty) = (runtime.filter(|_| inbox.is_some()), pty::terminal_name());
        let seat = Seat {
            tty: tty.clone(),
            variables: Location::own_variables(),
            config_file: request.config.users_file(),
            directory: Some(request.directory.clone()),
        };
        let outer = Target::named_wrapper().and_then(|fifo| Runtime::owner_of(&fifo));
        let wrapper = Some(ProcessId::own());
        // Under another wrapper, it is that one's title which holds the exit state.
        let shell = super::surroundings::shell()
            .filter(|_| pane.is_none() && !outlet.is_nested && tty.is_some());
        Self {
            files: Worker::new(Files::new(runtime.clone(), seat, shell)),
            shell,
            runtime,
            inbox,
            entry: Box::new(Entry { wrapper, outer, tty, pane, ..Entry::default() }),
            is_stale: true,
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

    pub fn remember_refusal(&mut self, harness: String) {
        if let Some(runtime) = self.runtime.clone() {
            self.files.send(move |_| super::refusal::remember(&runtime, &harness));
        }
    }

    /// A reader is waiting for the entry.
    pub fn hurry(&mut self) {
        self.publish_from = Time::ZERO;
    }

    pub fn deadline(&self) -> Option<Time> {
        (self.is_stale && self.runtime.is_some()).then_some(self.publish_from)
    }

    pub fn describe(&mut self, findings: &Findings) {
        self.is_stale = true;
        self.entry.show(&findings.summary, findings.evidence.clone(), &findings.grounds);
        self.entry.place.clone_from(&findings.place);
        self.entry.look.clone_from(&findings.settings.title);
        self.entry.notifies_by_window = findings.settings.notifications.by_window;
    }

    /// Sends the notices that have become due. A terminal's sequence comes back by the mailbox.
    pub fn notify(&mut self, findings: &Findings, postbox: &Postbox) {
        if findings.notices.is_empty() || self.files.backlog() >= NOTICE_BACKLOG_LIMIT {
            return;
        }
        let (entry, findings, postbox) = (self.entry.clone(), findings.clone(), postbox.clone());
        self.files.send(move |files| {
            // The entry comes first, since it gives the id, and a notifier may ask about it.
            files.publish(entry.clone());
            let (settings, location) = (&findings.settings.notifications, Location::own());
            for notice in findings.notices.iter().map(|it| notify::identified(it, &entry)) {
                let sequence = notify::sequence(&notice, &location, settings);
                if !sequence.is_empty() {
                    postbox.post(Letter::Notification(sequence));
                }
                // The exit's notice is about the entry that `leave` is yet to publish.
                if findings.ended.is_none() {
                    files.notify(&notice, &entry, settings, &location);
                }
            }
        });
    }

    /// Waits until the notifications so far are in the mailbox.
    pub fn await_notifications(&mut self) {
        self.files.finish(FILES_WAIT);
    }

    pub fn publish(&mut self, now: Time) {
        if self.deadline().is_none_or(|due| now < due) {
            return;
        }
        self.publish_from = now + PUBLISH_INTERVAL;
        if self.files.backlog() < BACKLOG_LIMIT {
            self.is_stale = false;
            let entry = self.entry.clone();
            self.files.send(move |files| files.publish(entry));
        }
    }

    /// A stopped program is not working, whatever it said last. The next `publish` undoes this.
    pub fn suspend(&mut self, now: Time) {
        let mut entry = self.entry.clone();
        entry.suspended = true;
        self.is_stale = true;
        let summary = &mut entry.summary;
        summary.state = State::Idle;
        summary.source = Source::Process;
        summary.since = now;
        "stopped".clone_into(&mut summary.message);
        self.files.send(move |files| files.publish(entry));
        self.files.finish(FILES_WAIT);
    }

    /// `keep` is set if the program has ended, and says whether its state is to stay on show.
    pub fn leave(mut self, supervisor: &Supervisor, keep: Option<bool>, now: Time) {
        let Findings { ended, settings, notices, .. } = supervisor.findings().clone();
        let (mut left, mut job) = (None, None);
        if let Some(((agent, notifiers), keep)) = ended.map(|ended| *ended).zip(keep) {
            self.entry.ended_at = Some(now);
            left = self.exit_state(&agent, &settings.notifications, keep);
            job =
                left.as_ref().filter(|_| keep && supervisor.outlet().has_shell).and_then(|left| {
                    let title = if left.pane.is_some() { "" } else { supervisor.title_sequence() };
                    Some(aftermath::Request {
                        key: left.key(),
                        tty: left.tty.clone()?,
                        title: title.to_owned(),
                        notifiers,
                        location: Location::own(),
                    })
                });
        }
        let last = self.entry;
        let leave = move |files: &mut Files| {
            files.leave(&last, left.as_ref());
            let (entry, settings) = (left.as_ref().unwrap_or(&last), &settings.notifications);
            for notice in notices.iter().filter(|_| last.has_exited()) {
                files.notify(&notify::identified(notice, entry), entry, settings, &Location::own());
            }
            job.and_then(|job| os::spawn_own(aftermath::COMMAND, &job));
        };
        self.files.finish_with(leave, FILES_WAIT);
    }

    /// Leaves without waiting, while the program goes on.
    pub fn withdraw(&mut self) {
        let last = self.entry.clone();
        self.runtime = None;
        self.inbox = None;
        self.files.send(move |files| files.leave(&last, None));
    }

    /// For the session leader's copy, which has no threads.
    pub fn withdraw_here(&self) {
        self.files.run_here(|files| files.leave(&self.entry, None));
    }

    fn exit_state(&self, agent: &Agent, settings: &Notifications, keep: bool) -> Option<Entry> {
        let (state, entry) = (agent.summary().state, Entry::clone(&self.entry));
        // After a hang-up the terminal has closed, or its pane has been respawned for something
        // else.
        if state == State::Idle || entry.tty != pty::terminal_name() {
            return None;
        }
        if entry.pane.is_none() {
            return Some(Entry { shell: Some(self.shell.filter(|_| keep)?), ..entry });
        }
        let stored = Stored { agent: agent.clone(), fleeting: !keep, ..Stored::default() };
        (keep || settings.wanted_for(state)).then(|| Entry {
            wrapper: None,
            stored: Some(Box::new(stored)),
            ..entry
        })
    }
}
