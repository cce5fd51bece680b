//! What one refresh leaves for the next. They take turns under a lock.

use std::fs::File;
use std::io;
use std::os::unix::fs::MetadataExt;

use rustix::fs::OFlags;
use serde::{Deserialize, Serialize};

use crate::channel::{Runtime, Server};
use crate::os::Directory;
use crate::os::process::ProcessId;
use crate::state::Time;
use crate::supervisor::Notifiers;

const SIZE_LIMIT: u64 = 4 << 20;

#[derive(Default, Serialize, Deserialize)]

pub struct Ledger {
    /// The notifiers by agent, or by window id under aibox.
    pub notifiers: Notifiers,
    /// The agents with no wrapper for which a helper awaits a key.
    pub awaited: Vec<(String, Time)>,
    /// The terminals that show a title of ours.
    pub titled_clients: Vec<String>,
    /// When tmux is to start the next refresh.
    pub timer: Option<Time>,
    /// What the hooks run.
    pub shell_command: String,
    /// The wrappers whose end tmux is waiting for.
    pub watched: Vec<String>,
    /// When the last refresh began, and how many in a row have changed nothing.
    pub last: Time,
    pub fruitless: u32,
}

pub struct Lease {
    directory: Directory,
    server: ProcessId,
    _lock: File,
}

impl Lease {
    /// `None` if another refresh is waiting already: that one will see our change too. So a
    /// stopped server has two processes waiting, however much happens.
    pub fn wait(runtime: &Runtime, server: &Server) -> io::Result<Option<(Self, Ledger)>> {
        let (directory, server) = (runtime.open()?, server.id());
        let open = |kind| {
            let name = format!("{server}.{kind}");
            let open = || directory.file(&name, OFlags::RDWR | OFlags::CREATE);
            // Opening fails on a link, which is then removed.
            open().or_else(|error| if directory.remove(&name) { open() } else { Err(error) })
        };
        let queue = open("queue")?;
        if queue.try_lock().is_err() {
            return Ok(None);
        }
        loop {
            let lock = open("lock")?;
            lock.lock()?;
            // The last holder may have removed it.
            if lock.metadata()?.nlink() > 0 {
                directory.remove(&format!("{server}.queue"));
                let json = directory.read(&format!("{server}.ledger"), SIZE_LIMIT);
                let ledger = serde_json::from_slice(&json.unwrap_or_default()).unwrap_or_default();
                return Ok(Some((Self { directory, server, _lock: lock }, ledger)));
            }
        }
    }

    pub fn leave(self, ledger: Option<&Ledger>) -> io::Result<()> {
        let name = format!("{}.ledger", self.server);
        let Some(ledger) = ledger else {
            self.directory.remove(&name);
            self.directory.remove(&format!("{}.lock", self.server));
            return Ok(());
        };
        self.directory.write(&name, &serde_json::to_vec(ledger)?)
    }
}
