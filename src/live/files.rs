//! A wrapper's files in the runtime directory. All of this can block, so a worker runs it.

use std::fs::File;
use std::io;
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};
use std::process::Child;

use crate::channel::{self, Entry, Inbox, LIFELINE, Runtime};
use crate::os::process::ProcessId;
use crate::settings::Notifications;
use crate::supervisor::Notice;
use crate::{os, tmux};

/// Helpers that hang must not pile up.
const HELPER_LIMIT: usize = 32;

#[derive(Default)]
pub struct Files {
    /// `None` if there is no usable directory.
    runtime: Option<Runtime>,
    /// Paths within the hook directory, and their content.
    hooks: Vec<(String, String)>,
    /// A FIFO that only the wrapper holds, so that tmux learns of its end however it comes.
    pub lifeline: Option<File>,
    published: Option<Box<Entry>>,
    helpers: Vec<Child>,
}

impl Files {
    pub fn new(runtime: Option<Runtime>) -> Self {
        Self { runtime, ..Self::default() }
    }

    pub fn keep_hooks(&mut self, hooks: Vec<(String, String)>) -> io::Result<()> {
        self.hooks = hooks;
        self.write_hooks()
    }

    fn write_hooks(&self) -> io::Result<()> {
        let directory = self.own("hooks").ok_or(io::ErrorKind::NotFound)?;
        self.hooks.iter().try_for_each(|(name, content)| {
            let path = directory.join(name);
            std::fs::create_dir_all(path.parent().unwrap_or(Path::new("/")))?;
            if path.exists() { Ok(()) } else { std::fs::write(path, content) }
        })
    }

    pub fn publish(&mut self, entry: Box<Entry>) {
        let Some(runtime) = self.runtime.clone() else { return };
        if self.published.is_none() {
            self.make_links(&runtime, &entry);
            // What hooks or an earlier program left in this pane is out of date now.
            entry.pane.iter().for_each(|pane| runtime.withdraw_pane(pane));
        }
        let looks_alike = |old: &Entry| {
            (&old.summary, &old.place, &old.settings, old.suspended)
                == (&entry.summary, &entry.place, &entry.settings, entry.suspended)
        };
        if runtime.publish(&entry).is_ok() && !self.published.as_deref().is_some_and(looks_alike) {
            self.refresh_tmux(&entry);
        }
        // Here, where nobody waits for it: with many agents it would slow an exit.
        if self.published.replace(entry).is_none() {
            runtime.sweep();
        }
    }

    fn make_links(&mut self, runtime: &Runtime, entry: &Entry) {
        // Commands of format 1 look for the FIFO under the bare pid.
        let (own, bare) = (ProcessId::own(), ProcessId::bare(ProcessId::own().pid));
        if channel::is_abandoned(&runtime.fifo(bare)) {
            let _ = std::fs::remove_file(runtime.file(bare, "json"));
            let _ = std::fs::remove_file(runtime.fifo(bare));
            let _ = std::os::unix::fs::symlink(format!("{own}.fifo"), runtime.fifo(bare));
        }
        let path = runtime.file(own, LIFELINE);
        if entry.pane.is_some() && os::make_fifo(&path).is_ok() {
            let mut options = File::options();
            self.lifeline =
                options.read(true).write(true).custom_flags(libc::O_NONBLOCK).open(path).ok();
        }
    }

    /// Puts back what someone has cleaned away. Returns the new inbox, if the old one is gone.
    pub fn repair(&mut self) -> Option<Inbox> {
        self.helpers.retain_mut(|helper| matches!(helper.try_wait(), Ok(None)));
        let (fifo, json) = (self.own("fifo")?, self.own("json")?);
        if fifo.exists() && json.exists() {
            return None;
        }
        Runtime::create_at(fifo.parent()?.to_owned()).ok()?;
        let inbox = (!fifo.exists()).then(|| Inbox::create(fifo).ok()).flatten();
        let _ = self.write_hooks();
        if let Some(entry) = self.published.take() {
            self.publish(entry);
        }
        inbox
    }

    pub fn notify(&mut self, notice: &Notice, settings: &Notifications) {
        self.helpers.retain_mut(|helper| matches!(helper.try_wait(), Ok(None)));
        if self.helpers.len() < HELPER_LIMIT {
            let agent = ProcessId::own().pid.to_string();
            self.helpers.extend(os::notify::run_command(notice, &agent, settings));
        }
    }

    /// `left` is what is to stay in the pane.
    pub fn leave(&mut self, last: &Entry, left: Option<&Entry>) {
        let Some(runtime) = self.runtime.clone() else { return };
        if last.ended_at.is_some() {
            let _ = runtime.publish_end(last);
        }
        // A run too short to have been published has put the pane's old state out of date too.
        let is_outdated = left.is_some() || last.ended_at.is_some() && self.published.is_none();
        if let Some(pane) = last.pane.as_ref().filter(|_| is_outdated) {
            runtime.withdraw_pane(pane);
        }
        if let Some(left) = left {
            let _ = runtime.publish(left);
        }
        let own = ProcessId::own();
        let link = runtime.fifo(ProcessId::bare(own.pid));
        if os::is_same_file(&link, &runtime.fifo(own)) {
            let _ = std::fs::remove_file(link);
        }
        let _ = std::fs::remove_file(runtime.fifo(own));
        runtime.withdraw(last);
        if last.pane.is_some() {
            let _ = std::fs::remove_file(runtime.file(own, LIFELINE));
        }
        if !self.hooks.is_empty() {
            let _ = std::fs::remove_dir_all(runtime.file(own, "hooks"));
        }
        self.refresh_tmux(last);
        self.runtime = None;
    }

    fn refresh_tmux(&mut self, entry: &Entry) {
        self.helpers.retain_mut(|helper| matches!(helper.try_wait(), Ok(None)));
        if let (Some(runtime), Some(pane)) = (&self.runtime, &entry.pane) {
            self.helpers.extend(tmux::request_refresh(runtime, &pane.server));
        }
    }

    fn own(&self, kind: &str) -> Option<PathBuf> {
        Some(self.runtime.as_ref()?.file(ProcessId::own(), kind))
    }
}
