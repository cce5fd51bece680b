//! A directory that others may write to. Nothing here follows a link in it, or writes to a file
//! that was there before, so what they plant cannot lead a read, a write or a removal elsewhere.

use std::fs::File;
use std::io::{self, Read, Write};
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use rustix::fs::{AtFlags, Mode, OFlags};

use super::process::ProcessId;

const SAFELY: OFlags =
    OFlags::NOFOLLOW.union(OFlags::CLOEXEC).union(OFlags::NONBLOCK).union(OFlags::NOCTTY);
const OWNER_ONLY: Mode = Mode::RUSR.union(Mode::WUSR);

pub struct Directory {
    fd: OwnedFd,
    path: PathBuf,
}

impl Directory {
    pub fn open(path: &Path) -> io::Result<Self> {
        let fd = rustix::fs::open(path, SAFELY | OFlags::DIRECTORY, Mode::empty())?;
        Ok(Self { fd, path: path.to_owned() })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn child(&self, name: &str) -> io::Result<Self> {
        Ok(Self { fd: self.file(name, OFlags::DIRECTORY)?.into(), path: self.path.join(name) })
    }

    /// Makes it, in place of anything else of that name, if need be.
    pub fn make_child(&self, name: &str) -> io::Result<Self> {
        self.child(name).or_else(|_| {
            let _ = rustix::fs::unlinkat(self, name, AtFlags::empty());
            let _ = rustix::fs::mkdirat(self, name, Mode::RWXU);
            self.child(name)
        })
    }

    pub fn names(&self) -> Vec<String> {
        let entries = rustix::fs::Dir::read_from(self).into_iter().flatten().map_while(Result::ok);
        let names = entries.filter_map(|entry| Some(entry.file_name().to_str().ok()?.to_owned()));
        names.filter(|name| !name.starts_with('.')).collect()
    }

    pub fn has(&self, name: &str) -> bool {
        self.age(name).is_some()
    }

    /// The time since it was last written.
    pub fn age(&self, name: &str) -> Option<Duration> {
        let file = rustix::fs::statat(self, name, AtFlags::SYMLINK_NOFOLLOW).ok()?;
        let written = Duration::from_secs(file.st_mtime.try_into().unwrap_or(0));
        Some(SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().saturating_sub(written))
    }

    /// Never for writing to a plain file, which may be a hard link to another.
    pub fn file(&self, name: &str, flags: OFlags) -> io::Result<File> {
        Ok(rustix::fs::openat(self, name, SAFELY | flags, OWNER_ONLY)?.into())
    }

    /// `None` for what is no plain file, or is larger than `limit`.
    pub fn read(&self, name: &str, limit: u64) -> Option<Vec<u8>> {
        let file = self.file(name, OFlags::RDONLY).ok()?;
        let size = file.metadata().ok().filter(|file| file.is_file() && file.len() <= limit)?.len();
        let mut bytes = Vec::with_capacity(size as usize);
        file.take(size).read_to_end(&mut bytes).ok().map(|_| bytes)
    }

    /// Replaces a file whole, so that a reader never sees half of it.
    pub fn write(&self, name: &str, content: &[u8]) -> io::Result<()> {
        self.replace(name, |file| file.write_all(content))
    }

    /// Replaces a file whole, in a way that outlives a loss of power.
    pub fn write_durably(&self, name: &str, content: &[u8]) -> io::Result<()> {
        self.replace(name, |file| file.write_all(content).and_then(|()| file.sync_data()))
    }

    fn replace(
        &self,
        name: &str,
        fill: impl FnOnce(&mut File) -> io::Result<()>,
    ) -> io::Result<()> {
        let draft = format!("{}.new", ProcessId::own());
        let create = || self.file(&draft, OFlags::WRONLY | OFlags::CREATE | OFlags::EXCL);
        let mut file =
            create().or_else(|error| if self.remove(&draft) { create() } else { Err(error) })?;
        let written = fill(&mut file).and_then(|()| self.rename(&draft, name));
        written.inspect_err(|_| _ = self.remove(&draft))
    }

    pub fn rename(&self, old: &str, new: &str) -> io::Result<()> {
        Ok(rustix::fs::renameat(self, old, self, new)?)
    }

    /// Returns whether it was there. It removes no directory.
    pub fn remove(&self, name: &str) -> bool {
        rustix::fs::unlinkat(self, name, AtFlags::empty()).is_ok()
    }
}

impl AsFd for Directory {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.fd.as_fd()
    }
}
