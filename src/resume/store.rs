//! The conversations that may have to be resumed: a file each, under `$XDG_STATE_HOME`.
//!
//! A running wrapper holds a lock beside its file. Unlike a pid, that cannot outlive a restart.

use std::cmp::Reverse;
use std::fs::{DirBuilder, File};
use std::hash::{BuildHasher, RandomState};
use std::io;
use std::os::unix::fs::DirBuilderExt;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result};
use rustix::fs::OFlags;

use super::Conversation;
use crate::os::log::OrLog;
use crate::os::{self, Directory, clock};

const LIFETIME: Duration = Duration::from_secs(14 * 24 * 3600);
const SIZE_LIMIT: u64 = 1 << 20;
/// A listing holds a lock for a moment, to see whether it is free.
const CLAIM_WAIT: Duration = Duration::from_secs(1);

pub struct Store(Directory);

/// The right to run a conversation and to write its file, for as long as this is held.
pub struct Lease {
    pub id: String,
    lock: File,
}

impl Lease {
    /// Dropping it is not enough, since the session leader has a copy of the lock.
    pub fn release(self) {
        self.lock.unlock().or_log("give up a conversation that was not resumed");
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

    /// Says why no conversation can be saved, if none can.
    pub fn check() -> Result<(), String> {
        let name = format!(".{}.trial", std::process::id());
        let trial = |store: Self| store.0.write(&name, b"{}").map(|()| _ = store.0.remove(&name));
        Self::create().and_then(trial).map_err(|error| {
            let path = path().unwrap_or_else(|_| "~/.local/state".into());
            let cause = os::describe(&error);
            format!("no conversation can be saved in {}: {cause}", path.display())
        })
    }

    /// Fails with `WouldBlock` if it is running.
    pub fn claim(&self, id: &str) -> io::Result<Lease> {
        let lock = self.0.file(&format!("{id}.lock"), OFlags::RDWR | OFlags::CREATE)?;
        if !os::eventually(CLAIM_WAIT, || lock.try_lock().is_ok()) {
            lock.try_lock()?;
        }
        Ok(Lease { id: id.to_owned(), lock })
    }

    pub fn claim_new(&self) -> io::Result<Lease> {
        self.claim(&format!("{:08x}", RandomState::new().hash_one(()) as u32))
    }

    pub fn save(&self, lease: &Lease, conversation: &Conversation) -> io::Result<()> {
        self.0.write_durably(&format!("{}.json", lease.id), &conversation.to_json()?)
    }

    pub fn forget(&self, id: &str) {
        self.0.remove(&format!("{id}.json"));
        self.0.remove(&format!("{id}.lock"));
    }

    pub fn read(&self, id: &str) -> Result<Conversation> {
        let bytes = self.0.read(&format!("{id}.json"), SIZE_LIMIT).context("it cannot be read")?;
        Conversation::parse(id, &bytes)
    }

    /// Returns the entries that nobody runs, the last to be cut off first, and a line for each file
    /// that cannot be used. It dates each cut that had no time to date itself, and removes what has
    /// expired.
    pub fn cut_off(&self) -> (Vec<Conversation>, Vec<String>) {
        let (mut conversations, mut problems) = (Vec::new(), Vec::new());
        let now = clock::unix_seconds(clock::now());
        for id in self.ids().into_iter().filter(|id| !self.is_running(id)) {
            let name = format!("{id}.json");
            match self.read(&id) {
                Ok(conversation) if conversation.cut_off.is_none() => {
                    conversations.extend(self.date(&id, now));
                }
                _ if self.0.age(&name) > Some(LIFETIME) => self.forget(&id),
                Ok(conversation) => conversations.push(conversation),
                Err(error) => {
                    let path = self.0.path().join(name);
                    problems.push(format!("skipped {}: {error}", path.display()));
                }
            }
        }
        conversations.sort_by_key(|it| (Reverse((it.cut_off, it.time)), it.id.clone()));
        // Of several entries for one session, only the latest counts.
        let mut sessions = std::collections::HashSet::new();
        conversations.retain(|it| it.session.clone().is_none_or(|id| sessions.insert(id)));
        (conversations, problems)
    }

    /// The entry is read again under its lock, since it may have been resumed meanwhile.
    fn date(&self, id: &str, now: u64) -> Option<Conversation> {
        let lease = self.claim(id);
        if lease.as_ref().is_err_and(|error| error.kind() == io::ErrorKind::WouldBlock) {
            return None;
        }
        let mut conversation = self.read(id).ok()?;
        conversation.cut_off.get_or_insert(now);
        lease.and_then(|lease| self.save(&lease, &conversation)).or_log("date a cut for `resume`");
        Some(conversation)
    }

    /// Forgets the entries of a session that now runs here.
    pub fn supersede(&self, session: &str) {
        let (others, _) = self.cut_off();
        let same = others.iter().filter(|other| other.session.as_deref() == Some(session));
        same.for_each(|other| self.forget(&other.id));
    }

    /// The ids of all entries, whether or not they can be read. It removes old drafts and locks.
    pub fn ids(&self) -> Vec<String> {
        let mut ids = Vec::new();
        let names = self.0.names();
        for name in &names {
            let (id, kind) = name.rsplit_once('.').unwrap_or_default();
            if kind == "json" {
                ids.push(id.to_owned());
            } else if !names.contains(&format!("{id}.json"))
                && self.0.age(name) > Some(LIFETIME)
                && !self.is_running(id)
            {
                self.0.remove(name);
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
    Ok(os::state_directory().ok_or(io::ErrorKind::NotFound)?.join("resume"))
}
