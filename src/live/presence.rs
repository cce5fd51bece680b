//! The wrapper as other processes see it: its FIFO, its entry, and its part in tmux's title.

use std::io;
use std::path::{Path, PathBuf};
use std::process::Child;
use std::time::Duration;

use crate::channel::{Entry, Inbox, Pane, Runtime, Stored};
use crate::settings::Settings;
use crate::state::{Source, State, Time};
use crate::supervisor::Supervisor;
use crate::{pty, tmux};

/// A program that changes state without pause must not keep the disk and tmux busy.
const PUBLISH_INTERVAL: Duration = Duration::from_millis(15);

pub struct Presence {
    runtime: Runtime,
    pid: u32,
    /// The session leader's copy has none, so that the FIFO closes with the wrapper.
    pub inbox: Option<Inbox>,
    entry: Entry,
    hook_files: Vec<(&'static str, String)>,
    /// The supervisor's revision that the entry shows.
    published: Option<u64>,
    not_before: Time,
}

impl Presence {
    pub fn open(pane: Option<Pane>, settings: &Settings) -> io::Result<Self> {
        let (runtime, pid) = (Runtime::create()?, std::process::id());
        let inbox = Some(Inbox::create(runtime.fifo(pid))?);
        let (tty, settings) = (pty::terminal_name(), settings.clone());
        let entry = Entry { pid: Some(pid), tty, pane, settings, ..Entry::default() };
        let hook_files = Vec::new();
        Ok(Self { runtime, pid, inbox, entry, hook_files, published: None, not_before: Time::ZERO })
    }

    pub fn channel(&self) -> PathBuf {
        self.runtime.fifo(self.pid)
    }

    pub fn hook_directory(&self) -> PathBuf {
        self.runtime.hooks(self.pid)
    }

    pub fn keep_hook_files(&mut self, files: Vec<(&'static str, String)>) -> io::Result<()> {
        self.hook_files = files;
        self.write_hook_files()
    }

    fn write_hook_files(&self) -> io::Result<()> {
        self.hook_files.iter().try_for_each(|(name, content)| {
            let path = self.hook_directory().join(name);
            std::fs::create_dir_all(path.parent().unwrap_or(Path::new("/")))?;
            std::fs::write(path, content)
        })
    }

    /// Puts the files back if someone has cleaned up the runtime directory.
    pub fn repair(&mut self) -> io::Result<()> {
        if self.inbox.as_ref().is_some_and(|inbox| !inbox.is_in_place()) {
            Runtime::create_at(self.runtime.path().to_owned())?;
            self.inbox = Some(Inbox::create(self.channel())?);
            self.published = None;
            self.write_hook_files()?;
        }
        Ok(())
    }

    pub fn deadline(&self, supervisor: &Supervisor) -> Option<Time> {
        let is_stale = self.published != Some(supervisor.revision()) || self.entry.suspended;
        is_stale.then_some(self.not_before)
    }

    /// Returns the helper that refreshes tmux, if one was started.
    pub fn publish(&mut self, supervisor: &Supervisor, now: Time) -> Option<Child> {
        self.deadline(supervisor).filter(|&due| due <= now)?;
        let first = self.published.replace(supervisor.revision()).is_none();
        self.not_before = now + PUBLISH_INTERVAL;
        if first {
            self.replace_stored_agent();
        }
        let (summary, place) = (supervisor.summary(), supervisor.place());
        let shows = std::mem::take(&mut self.entry.suspended)
            || first
            || self.entry.summary != *summary
            || self.entry.place != *place;
        self.entry.summary.clone_from(summary);
        self.entry.place.clone_from(place);
        self.entry.evidence = supervisor.agent().evidence();
        self.runtime.publish(&self.entry).ok()?;
        shows.then(|| self.refresh_tmux())?
    }

    /// A stopped program is not working, whatever it said last. The next `publish` undoes this.
    pub fn suspend(&mut self, now: Time) -> Option<Child> {
        self.entry.suspended = true;
        let summary = &mut self.entry.summary;
        (summary.state, summary.source, summary.since) = (State::Idle, Source::Process, now);
        "stopped".clone_into(&mut summary.message);
        self.runtime.publish(&self.entry).ok()?;
        self.refresh_tmux()
    }

    /// `ended` is the supervisor of a program that has ended, and whether its state is to stay.
    pub fn leave(self, ended: Option<(&Supervisor, bool)>) {
        // After a hang-up the pane has closed, or has been respawned for something else.
        let has_pane = || self.entry.pane.is_some() && self.entry.tty == pty::terminal_name();
        if let Some((supervisor, keep)) = ended.filter(|_| has_pane()) {
            self.replace_stored_agent();
            self.store_exit_state(supervisor, keep);
        }
        self.runtime.withdraw(&self.entry, ended.map(|(supervisor, _)| supervisor.summary().state));
        self.runtime.sweep();
        self.refresh_tmux();
    }

    fn store_exit_state(&self, supervisor: &Supervisor, keep: bool) {
        let state = supervisor.summary().state;
        if state == State::Idle || !(keep || self.entry.settings.notifications.wanted_for(state)) {
            return;
        }
        let (agent, place) = (supervisor.agent().clone(), supervisor.place().clone());
        let stored = Some(Stored { agent, exited: true, fleeting: !keep, ..Stored::default() });
        let mut entry = Entry { pid: None, suspended: false, stored, place, ..self.entry.clone() };
        entry.summarise();
        let _ = self.runtime.lock().and_then(|_lock| self.runtime.publish(&entry));
    }

    /// What hooks or an earlier program left in this pane is out of date now.
    fn replace_stored_agent(&self) {
        if let Some(pane) = self.entry.pane.clone() {
            self.runtime.withdraw(&Entry { pane: Some(pane), ..Entry::default() }, None);
        }
    }

    fn refresh_tmux(&self) -> Option<Child> {
        tmux::request_refresh(&self.runtime, &self.entry.pane.as_ref()?.server)
    }
}
