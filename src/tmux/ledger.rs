//! What one refresh leaves for the next. Its file is also the lock that makes them take turns.

use std::collections::BTreeMap;
use std::fs::File;
use std::io;
use std::os::unix::fs::{FileExt, MetadataExt};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::channel::{Runtime, Server};
use crate::state::{Notifier, Time};

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Ledger {
    /// By pane id, or by window id under aibox.
    pub notifiers: BTreeMap<String, Notifier>,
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
    file: File,
    path: PathBuf,
}

impl Lease {
    /// `None` if another refresh is waiting already: that one will see our change too. So a
    /// stopped server has two processes waiting, however much happens.
    pub fn wait(runtime: &Runtime, server: &Server) -> io::Result<Option<(Self, Ledger)>> {
        let queue_path = runtime.file(server.id(), "queue");
        let queue = open(&queue_path)?;
        if queue.try_lock().is_err() {
            return Ok(None);
        }
        let path = runtime.file(server.id(), "memo");
        loop {
            let file = open(&path)?;
            file.lock()?;
            // The last holder may have removed it.
            if file.metadata()?.nlink() > 0 {
                let _ = std::fs::remove_file(queue_path);
                let ledger = serde_json::from_reader(io::BufReader::new(&file)).unwrap_or_default();
                return Ok(Some((Self { file, path }, ledger)));
            }
        }
    }

    pub fn leave(self, ledger: Option<&Ledger>) -> io::Result<()> {
        let Some(ledger) = ledger else { return std::fs::remove_file(self.path) };
        let json = serde_json::to_vec(ledger)?;
        self.file.write_all_at(&json, 0)?;
        self.file.set_len(json.len() as u64)
    }
}

fn open(path: &Path) -> io::Result<File> {
    File::options().read(true).write(true).create(true).truncate(false).open(path)
}
