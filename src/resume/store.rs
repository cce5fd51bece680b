//! The conversations that may have to be resumed: a file each, under `$XDG_STATE_HOME`. This is
//! stored data, so every later release has to read each version of it.
//!
//! A running wrapper holds a lock beside its file. Unlike a pid, that cannot outlive a restart.

use std::fs::{DirBuilder, File};
use std::io;
use std::os::unix::fs::DirBuilderExt;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use rustix::fs::OFlags;
use serde::{Deserialize, Serialize};

use super::session;
use crate::harness::Catalog;
use crate::os::{self, Directory};

const VERSION: u32 = 1;
const LIFETIME: Duration = Duration::from_secs(14 * 24 * 3600);
const SIZE_LIMIT: u64 = 1 << 20;
/// A listing holds a lock for a moment, to see whether it is free.
const CLAIM_WAIT: Duration = Duration::from_millis(100);

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Conversation {
    pub version: u32,
    /// Its file's name, less the ending.
    #[serde(skip)]
    pub id: String,
    pub harness: String,
    /// What `status` called it, and whether that name was given to it.
    pub name: String,
    pub is_named: bool,
    pub topic: String,
    pub directory: PathBuf,
    /// When it was last at work, in Unix seconds.
    pub time: u64,
    pub session: Option<String>,
    /// False for a session that has had no prompt since it began, as after `/clear`.
    pub is_prompted: bool,
    pub wrapper_flags: Vec<String>,
    /// The harness's command, with any launcher before it.
    pub program: Vec<String>,
    pub flags: Vec<String>,
    pub dropped_flags: Vec<String>,
}

pub struct Store(Directory);

/// The right to run a conversation and to write its file, for as long as this is held.
pub struct Lease {
    pub id: String,
    _lock: File,
}

impl Conversation {
    /// The harness's whole command line. `None` if its definition does not say how to resume.
    pub fn command(&self, catalog: &Catalog) -> Option<Vec<String>> {
        let definition = catalog.named(&self.harness)?;
        let resume = definition.resume.as_ref()?;
        let selector = match &self.session {
            Some(id) if !self.is_prompted && session::is_unsaved(&definition.session, id) => {
                Vec::new()
            }
            Some(id) => resume.arguments.iter().map(|word| word.replace("{id}", id)).collect(),
            None => resume.picker.clone(),
        };
        // A subcommand goes first. A flag whose value is optional does no harm before other flags.
        Some([&self.program, &selector, &self.flags].into_iter().flatten().cloned().collect())
    }
}

impl Store {
    pub fn create() -> io::Result<Self> {
        DirBuilder::new().mode(0o700).recursive(true).create(path()?)?;
        Self::open()
    }

    pub fn open() -> io::Result<Self> {
        Directory::open(&path()?.canonicalize()?).map(Self)
    }

    /// `None` if it is running.
    pub fn claim(&self, id: &str) -> Option<Lease> {
        let lock = self.0.file(&format!("{id}.lock"), OFlags::RDWR | OFlags::CREATE).ok()?;
        os::eventually(CLAIM_WAIT, || lock.try_lock().is_ok())
            .then(|| Lease { id: id.to_owned(), _lock: lock })
    }

    pub fn save(&self, claim: &Lease, conversation: &Conversation) -> io::Result<()> {
        let json =
            serde_json::to_vec_pretty(&Conversation { version: VERSION, ..conversation.clone() })?;
        self.0.write_durably(&format!("{}.json", claim.id), &json)
    }

    pub fn forget(&self, id: &str) {
        self.0.remove(&format!("{id}.json"));
        self.0.remove(&format!("{id}.lock"));
    }

    pub fn read(&self, id: &str) -> Result<Conversation> {
        let bytes = self.0.read(&format!("{id}.json"), SIZE_LIMIT).context("it cannot be read")?;
        let text = String::from_utf8_lossy(&bytes);
        let json: serde_json::Value = serde_json::from_str(crate::text::without_bom(&text))
            .context("it is cut short or garbled")?;
        ensure!(
            json["version"] == VERSION,
            "it is of version {}, and this ray-wrap reads {VERSION}",
            json["version"]
        );
        let conversation: Conversation = serde_json::from_value(json)?;
        ensure!(!conversation.program.is_empty(), "it names no program");
        let session = conversation.session.filter(|id| session::is_id(id));
        Ok(Conversation { id: id.to_owned(), session, ..conversation })
    }

    /// Those that nobody runs, the latest first, and a line for each file that cannot be used.
    /// It removes what has expired.
    pub fn cut_off(&self) -> (Vec<Conversation>, Vec<String>) {
        let (mut running, mut idle, mut problems) = (Vec::new(), Vec::new(), Vec::new());
        for id in self.ids() {
            match self.read(&id) {
                Ok(conversation) if self.is_running(&id) => running.push(conversation),
                Ok(conversation) => idle.push(conversation),
                Err(error) => problems.push(format!(
                    "skipped {}: {error}",
                    self.0.path().join(format!("{id}.json")).display()
                )),
            }
        }
        idle.sort_by_key(|conversation| {
            (std::cmp::Reverse(conversation.time), conversation.id.clone())
        });
        // Of several entries for one session, only the latest counts, and none if it is running.
        let mut sessions: Vec<_> = running.into_iter().filter_map(|it| it.session).collect();
        idle.retain(|conversation| match &conversation.session {
            Some(id) if sessions.contains(id) => false,
            id => {
                sessions.extend(id.clone());
                true
            }
        });
        (idle, problems)
    }

    /// Forgets the other entries of a session that now runs here.
    pub fn supersede(&self, claim: &Lease, session: &str) {
        let is_same =
            |id: &String| self.read(id).is_ok_and(|old| old.session.as_deref() == Some(session));
        let others = self
            .ids()
            .into_iter()
            .filter(|id| *id != claim.id && is_same(id) && !self.is_running(id));
        others.for_each(|id| self.forget(&id));
    }

    /// Of all entries, whether or not they can be read. It removes what has expired.
    pub fn ids(&self) -> Vec<String> {
        let mut ids = Vec::new();
        for name in self.0.names() {
            let (id, kind) = name.rsplit_once('.').unwrap_or_default();
            let entry = format!("{id}.json");
            let age = self.0.age(&entry).or_else(|| self.0.age(&name));
            if age > Some(LIFETIME) && !self.is_running(id) {
                self.0.remove(&name);
            } else if kind == "json" {
                ids.push(id.to_owned());
            }
        }
        ids
    }

    pub fn is_running(&self, id: &str) -> bool {
        let lock = self.0.file(&format!("{id}.lock"), OFlags::RDONLY);
        lock.is_ok_and(|lock| {
            matches!(lock.try_lock_shared(), Err(std::fs::TryLockError::WouldBlock))
        })
    }
}

fn path() -> io::Result<PathBuf> {
    let named = std::env::var_os("XDG_STATE_HOME").map(PathBuf::from);
    let home =
        named.filter(|path| path.is_absolute()).or_else(|| Some(os::home()?.join(".local/state")));
    Ok(home.ok_or(io::ErrorKind::NotFound)?.join("ray-wrap/resume"))
}
