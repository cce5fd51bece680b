//! A wrapper's files in the runtime directory. All of this can block, so a worker runs it.

use std::fs::File;
use std::io;
use std::path::Path;
use std::process::Child;

use rustix::process::{Pid, Signal, kill_process_group};

use crate::channel::{self, Entry, Inbox, LIFELINE, Runtime, Seat};
use crate::os::log::OrLog;
use crate::os::process::ProcessId;
use crate::settings::Notifications;
use crate::supervisor::Notice;
use crate::terminals::Location;
use crate::{notify, tmux};

/// Notification commands that hang must not pile up.
const COMMAND_LIMIT: usize = 32;
/// The kind of private file that is the directory of a run's hooks.
pub const HOOKS: &str = "hooks";

#[derive(Default)]
pub struct Files {
    /// `None` if there is no usable directory.
    runtime: Option<Runtime>,
    seat: Seat,
    /// The shell in whose terminal we run, outside tmux.
    shell: Option<ProcessId>,
    /// Paths within the hook directory, and their content.
    hooks: Vec<(String, String)>,
    /// A FIFO that only the wrapper holds, so that tmux learns of its end however it comes.
    lifeline: Option<File>,
    published: Option<Box<Entry>>,
    helpers: Vec<Child>,
    /// The user's notification commands that still run, the oldest first.
    commands: Vec<Child>,
}

/// The name of one of this wrapper's files.
pub fn own(kind: &str) -> String {
    format!("{}.{kind}", ProcessId::own())
}

impl Files {
    pub fn new(runtime: Option<Runtime>, seat: Seat, shell: Option<ProcessId>) -> Self {
        Self { runtime, seat, shell, ..Self::default() }
    }

    pub fn keep_hooks(&mut self, hooks: Vec<(String, String)>) -> io::Result<()> {
        self.hooks = hooks;
        self.write_hooks()
    }

    fn write_hooks(&self) -> io::Result<()> {
        let private = self.runtime.as_ref().ok_or(io::ErrorKind::NotFound)?.private()?;
        self.hooks.iter().try_for_each(|(name, content)| {
            let path = private.path().join(own(HOOKS)).join(name);
            std::fs::create_dir_all(path.parent().unwrap_or(Path::new("/")))?;
            if path.exists() { Ok(()) } else { std::fs::write(path, content) }
        })
    }

    pub fn publish(&mut self, entry: Box<Entry>) {
        let Some(runtime) = self.runtime.clone() else { return };
        if self.published.is_none() {
            runtime.keep_seat(&entry, &self.seat);
            if entry.pane.is_some() {
                let hold = |private| channel::hold(&private, &own(LIFELINE));
                self.lifeline =
                    runtime.private().and_then(hold).or_log("let tmux notice the wrapper's end");
            }
            self.supplant(&runtime, &entry);
        }
        let is_shown = self.published.as_ref().is_some_and(|old| old.looks_like(&entry));
        if runtime.publish(&entry).or_log("store an agent's state").is_some() && !is_shown {
            self.refresh_tmux(&entry);
        }
        // The sweep is done here, where nobody waits for it: with many agents it would slow an
        // exit.
        if self.published.replace(entry).is_none() {
            runtime.sweep();
        }
    }

    /// Puts back what someone has cleaned away. Returns the new inbox, if the old one is gone.
    pub fn repair(&mut self) -> Option<Inbox> {
        self.collect_helpers();
        let runtime = self.runtime.as_ref()?;
        let has = |kind| runtime.path().join(own(kind)).exists();
        if has("fifo") && has("json") {
            return None;
        }
        let directory = Runtime::create_at(runtime.path().to_owned()).ok()?.open().ok()?;
        let inbox = (!has("fifo")).then(|| Inbox::create(&directory, &own("fifo")).ok()).flatten();
        self.write_hooks().or_log("write a run's hooks again");
        if let Some(entry) = self.published.take() {
            self.publish(entry);
        }
        inbox
    }

    pub fn notify(
        &mut self,
        notice: &Notice,
        entry: &Entry,
        settings: &Notifications,
        at: &Location,
    ) {
        self.collect_helpers();
        // A command that still waits for an answer gives way to a later one.
        if self.commands.len() >= COMMAND_LIMIT {
            let oldest = self.commands.remove(0);
            kill_process_group(Pid::from_child(&oldest), Signal::KILL).or_log("end a notifier");
            self.helpers.push(oldest);
        }
        self.commands.extend(notify::start(notice, entry, settings, std::slice::from_ref(at)));
    }

    /// `left` is what is to stay on show in the pane or the terminal.
    pub fn leave(&mut self, last: &Entry, left: Option<&Entry>) {
        let Some(runtime) = self.runtime.clone() else { return };
        if last.has_exited() {
            runtime.publish_end(last).or_log("store how a run ended");
        }
        // A run too short to have been published has put the old state out of date too.
        if last.has_exited() && (self.published.is_none() || left.is_some() && last.pane.is_some())
        {
            self.supplant(&runtime, last);
        }
        if let Some(left) = left {
            runtime.keep_seat(left, &self.seat);
            runtime.publish(left).or_log("keep an exited run listed");
        }
        let _ = runtime.open().map(|directory| directory.remove(&own("fifo")));
        runtime.withdraw(last);
        if (last.pane.is_some() || !self.hooks.is_empty())
            && let Ok(private) = runtime.private()
        {
            private.remove(&own(LIFELINE));
            let _ = std::fs::remove_dir_all(private.path().join(own(HOOKS)));
        }
        self.refresh_tmux(last);
        self.runtime = None;
    }

    /// Withdraws what hooks or an earlier program have left in this pane or terminal.
    fn supplant(&self, runtime: &Runtime, entry: &Entry) {
        entry.pane.iter().for_each(|pane| runtime.withdraw_pane(pane));
        self.shell.iter().for_each(|&shell| runtime.withdraw_runs(shell));
    }

    fn refresh_tmux(&mut self, entry: &Entry) {
        self.collect_helpers();
        if let (Some(runtime), Some(pane)) = (&self.runtime, &entry.pane) {
            self.helpers.extend(tmux::request_refresh(runtime, &pane.server));
        }
    }

    fn collect_helpers(&mut self) {
        for children in [&mut self.helpers, &mut self.commands] {
            children.retain_mut(|child| matches!(child.try_wait(), Ok(None)));
        }
    }
}
