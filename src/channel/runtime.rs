//! The two directories of runtime files.
//!
//! The *runtime directory* is the one that users open to sandboxes and containers, so all in it is
//! data. Whatever is run, or decides what is run, lies in the *private directory*.

use std::fs::{DirBuilder, File, Permissions};
use std::io;
use std::os::unix::fs::{DirBuilderExt, MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::time::Duration;

use rustix::fs::Access;

use crate::os::process::ProcessId;
use crate::os::{self, Directory};

const NAME: &str = "ray-wrap";
const LOCK_WAIT: Duration = Duration::from_millis(500);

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
        let cause = |error| format!("{}: {}", path.display(), os::describe(&error));
        make(&path, false).map_err(|error| io::Error::other(cause(error)))?;
        Ok(Self(path))
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    /// Opened for each use, since it may have been removed and made again.
    pub fn open(&self) -> io::Result<Directory> {
        Directory::open(&self.0)
    }

    /// The private directory, made if need be. It is never under `/tmp`, to which sandboxes may
    /// write by default.
    pub fn private(&self) -> io::Result<Directory> {
        let beside = self.0.ends_with(NAME).then(|| self.0.with_file_name("private-ray-wrap"));
        // A home can be shared among machines. On macOS the name changes with the network.
        let in_home = || {
            let system = rustix::system::uname();
            let host = system.nodename().to_string_lossy();
            let host = if cfg!(target_os = "macos") { "mac" } else { &host };
            os::home().map(|home| home.join(format!(".local/state/ray-wrap/run-{host}")))
        };
        let mut paths = beside.into_iter().chain(std::iter::once_with(in_home).flatten());
        let path = paths.find(|path| check(path).or_else(|_| make(path, true)).is_ok());
        Directory::open(&path.ok_or(io::ErrorKind::PermissionDenied)?)
    }

    pub fn fifo(&self, wrapper: ProcessId) -> PathBuf {
        self.0.join(format!("{wrapper}.fifo"))
    }

    /// Each file's name begins with the process that it cannot outlive.
    pub fn owner_of(file: &Path) -> Option<ProcessId> {
        ProcessId::parse(file.file_name()?.to_str()?.split('.').next()?)
    }

    /// Held, briefly, around each change to a pane's entry. A holder that has been stopped is not
    /// waited for: the worst that can follow is the loss of its own change.
    pub fn lock(&self) -> Option<File> {
        let directory = File::open(&self.0).ok()?;
        os::eventually(LOCK_WAIT, || directory.try_lock().is_ok()).then_some(directory)
    }

    pub fn check_room(&self) -> io::Result<()> {
        io::Write::write_all(&mut tempfile::tempfile_in(&self.0)?, b"?")
    }
}

/// `TMPDIR` comes last: tools such as `nix develop` give each shell its own, and every shell
/// has to find the same directory.
fn candidates() -> impl Iterator<Item = PathBuf> {
    let user = rustix::process::geteuid().as_raw();
    // Some harnesses drop the variable for their hooks; this is its value wherever systemd runs.
    let own =
        std::env::var_os("XDG_RUNTIME_DIR").unwrap_or_else(|| format!("/run/user/{user}").into());
    let name = format!("{NAME}-{user}");
    let shared = [PathBuf::from("/tmp"), std::env::temp_dir()].map(|dir| dir.join(&name));
    [Path::new(&own).join(NAME)].into_iter().chain(shared).filter(|path| path.is_absolute())
}

fn make(path: &Path, with_parents: bool) -> io::Result<()> {
    match DirBuilder::new().mode(0o700).recursive(with_parents).create(path) {
        Err(error) if error.kind() != io::ErrorKind::AlreadyExists => Err(error),
        _ => check(path),
    }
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
