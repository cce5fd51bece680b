//! The runtime directory.

use std::fs::{DirBuilder, File, Permissions};
use std::io;
use std::os::unix::fs::{DirBuilderExt, MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};

use rustix::fs::Access;

use crate::os;
use crate::os::process::ProcessId;

const LOCK_PATIENCE: std::time::Duration = std::time::Duration::from_millis(500);

#[derive(Clone, Debug)]
pub struct Runtime(PathBuf);

impl Runtime {
    /// The first usable place, made if need be.
    pub fn create() -> io::Result<Self> {
        let mut attempts = candidates().map(Self::create_at);
        let first = attempts.next().unwrap_or(Err(io::ErrorKind::NotFound.into()));
        first.or_else(|error| attempts.find_map(Result::ok).ok_or(error))
    }

    /// For callers that only look: `None` if nothing has been stored yet.
    pub fn existing() -> Option<Self> {
        for path in candidates() {
            let could_be_made = path.parent().is_some_and(is_writable);
            match check(&path) {
                Ok(()) => return Some(Self(path)),
                Err(error) if error.kind() == io::ErrorKind::NotFound && could_be_made => break,
                Err(_) => {}
            }
        }
        None
    }

    pub fn create_at(path: PathBuf) -> io::Result<Self> {
        let made = match DirBuilder::new().mode(0o700).create(&path) {
            Err(error) if error.kind() != io::ErrorKind::AlreadyExists => Err(error),
            _ => check(&path),
        };
        let cause = |error| format!("{}: {}", path.display(), crate::os::describe(&error));
        made.map_err(|error| io::Error::other(cause(error)))?;
        Ok(Self(path))
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    /// One of a wrapper's or a tmux server's files.
    pub fn file(&self, owner: ProcessId, kind: &str) -> PathBuf {
        self.0.join(format!("{owner}.{kind}"))
    }

    pub fn fifo(&self, wrapper: ProcessId) -> PathBuf {
        self.file(wrapper, "fifo")
    }

    pub fn owner_of(file: &Path) -> Option<ProcessId> {
        ProcessId::parse(file.file_name()?.to_str()?.split('.').next()?)
    }

    /// Held, briefly, around each change to a pane's entry. A holder that has been stopped is not
    /// waited for: the worst that can follow is the loss of its own change.
    pub fn lock(&self) -> Option<File> {
        let directory = File::open(&self.0).ok()?;
        os::eventually(LOCK_PATIENCE, || directory.try_lock().is_ok()).then_some(directory)
    }

    pub fn check_room(&self) -> io::Result<()> {
        io::Write::write_all(&mut tempfile::tempfile_in(&self.0)?, b"?")
    }

    /// Replaces a file whole, so that a reader never sees half of it.
    pub fn write(&self, name: &str, content: &[u8]) -> io::Result<()> {
        let temporary = self.0.join(format!("{}.new", ProcessId::own()));
        let written = std::fs::write(&temporary, content);
        let renamed = written.and_then(|()| std::fs::rename(&temporary, self.0.join(name)));
        renamed.inspect_err(|_| drop(std::fs::remove_file(&temporary)))
    }
}

/// `TMPDIR` comes last: tools such as `nix develop` give each shell its own, and every shell
/// has to find the same directory.
fn candidates() -> impl Iterator<Item = PathBuf> {
    let user = rustix::process::geteuid().as_raw();
    // Some harnesses drop the variable for their hooks; this is its value wherever systemd runs.
    let own =
        std::env::var_os("XDG_RUNTIME_DIR").unwrap_or_else(|| format!("/run/user/{user}").into());
    let name = format!("ray-wrap-{user}");
    let shared = [PathBuf::from("/tmp"), std::env::temp_dir()].map(|dir| dir.join(&name));
    [Path::new(&own).join("ray-wrap")].into_iter().chain(shared).filter(|path| path.is_absolute())
}

fn check(path: &Path) -> io::Result<()> {
    let directory = path.symlink_metadata()?;
    if !directory.is_dir() || directory.uid() != rustix::process::geteuid().as_raw() {
        return Err(io::Error::other("not a directory of yours"));
    }
    if directory.mode() & 0o777 != 0o700 {
        std::fs::set_permissions(path, Permissions::from_mode(0o700))?;
    }
    is_writable(path).then_some(()).ok_or(io::ErrorKind::ReadOnlyFilesystem.into())
}

fn is_writable(path: &Path) -> bool {
    rustix::fs::access(path, Access::WRITE_OK).is_ok()
}
