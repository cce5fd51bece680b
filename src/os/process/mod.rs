//! Other processes: who they are, their family, terminal, directory and command line.

#[cfg_attr(target_os = "macos", path = "macos.rs")]
#[cfg_attr(not(target_os = "macos"), path = "linux.rs")]
mod system;

use std::fmt;
use std::os::unix::fs::{FileTypeExt, MetadataExt};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use serde::{Deserialize, Serialize};

/// Deeper than any real chain; it bounds a walk through a table that changes under it.
const ANCESTOR_LIMIT: usize = 128;

/// Our pid namespace, or `None` if we cannot see its processes.
static NAMESPACE: LazyLock<Option<u64>> = LazyLock::new(system::namespace);

#[derive(Clone, Copy, Debug)]
pub struct Process {
    pub id: ProcessId,
    pub parent: i32,
    pub group: i32,
    pub session: i32,
    /// The device number of its controlling terminal.
    pub terminal: Option<u64>,
    pub is_stopped: bool,
}

/// Tells a process from a later one with the same pid, and from one in another container.
/// Of one that a sandbox hides, only the pid is known, and the rest is 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct ProcessId {
    pub pid: i32,
    started: u64,
    namespace: u64,
}

impl ProcessId {
    /// Our own id. It is the same in a fork, which acts for the process that asked first.
    pub fn own() -> Self {
        static OWN: LazyLock<ProcessId> = LazyLock::new(|| {
            let pid = std::process::id() as i32;
            // With no `/proc`, the time of asking tells it apart, in a namespace of its own.
            let unseen =
                || ProcessId { pid, started: super::clock::now().as_nanos() as u64, namespace: 2 };
            Process::of(pid).map_or_else(unseen, |process| process.id)
        });
        *OWN
    }

    pub fn bare(pid: i32) -> Self {
        Self { pid, started: 0, namespace: 0 }
    }

    /// The inverse of `Display`.
    pub fn parse(text: &str) -> Option<Self> {
        let Some((pid, rest)) = text.split_once('-') else {
            return text.parse().ok().map(Self::bare);
        };
        let (started, namespace) = rest.split_once('-')?;
        Some(Self {
            pid: pid.parse().ok()?,
            started: started.parse().ok()?,
            namespace: namespace.parse().ok()?,
        })
    }

    /// Whether its pid means the same to us.
    pub fn is_local(self) -> bool {
        self.namespace == 0 || Some(self.namespace) == *NAMESPACE
    }

    pub fn process(self) -> Option<Process> {
        let is_it = |process: &Process| self.started == 0 || process.id.started == self.started;
        self.is_local().then(|| Process::of(self.pid))?.filter(is_it)
    }

    /// False too where that cannot be told, as from a sandbox.
    pub fn has_ended(self) -> bool {
        // On macOS `kill` still finds one that its parent has yet to collect, and this does not.
        let is_free = || {
            // SAFETY: it touches no memory. rustix's assumes a group, which another namespace's lacks.
            let is_found = self.pid <= 0 || unsafe { libc::getpgid(self.pid) } >= 0;
            !is_found && std::io::Error::last_os_error().raw_os_error() == Some(libc::ESRCH)
        };
        let sees_all = cfg!(target_os = "linux") && NAMESPACE.is_some();
        self.is_local()
            && self.process().is_none()
            && (sees_all || Process::of(self.pid).is_some() || is_free())
    }
}

/// This form begins the names of a process's runtime files.
impl fmt::Display for ProcessId {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Self { pid, started: 0, .. } => write!(f, "{pid}"),
            Self { pid, started, namespace } => write!(f, "{pid}-{started}-{namespace}"),
        }
    }
}

impl Process {
    /// `None` for one that has ended, even if nobody has collected it yet.
    pub fn of(pid: i32) -> Option<Self> {
        system::read(pid, (*NAMESPACE)?)
    }

    /// This process, its parent, and so on.
    pub fn lineage() -> impl Iterator<Item = Self> {
        Self::lineage_of(std::process::id() as i32)
    }

    pub fn lineage_of(pid: i32) -> impl Iterator<Item = Self> {
        std::iter::successors(Self::of(pid), |process| Self::of(process.parent))
            .take(ANCESTOR_LIMIT)
    }

    pub fn children(&self) -> Vec<i32> {
        system::children(self.id.pid)
    }

    pub fn arguments(&self) -> Vec<String> {
        let mut arguments = strings(system::arguments(self.id.pid));
        // Node's `process.title` pads the command line with NULs.
        arguments
            .truncate(arguments.iter().rposition(|word| !word.is_empty()).map_or(0, |at| at + 1));
        arguments
    }

    /// What it calls itself, without a directory.
    pub fn name(&self) -> String {
        let first = self.arguments().into_iter().next().unwrap_or_default();
        first.rsplit('/').next().unwrap_or_default().to_owned()
    }

    /// The environment as it was at the process's start.
    pub fn variables(&self) -> Vec<(String, String)> {
        let split =
            |pair: &String| pair.split_once('=').map(|(name, value)| (name.into(), value.into()));
        strings(system::environment(self.id.pid)).iter().filter_map(split).collect()
    }

    pub fn open_files(&self) -> Vec<PathBuf> {
        system::open_files(self.id.pid)
    }

    pub fn directory(&self) -> Option<PathBuf> {
        system::directory(self.id.pid)
    }

    /// Whether it has left its session and still reads a terminal, as under `bwrap --new-session`.
    pub fn reads_terminal_from_outside(&self) -> bool {
        let input = || std::fs::read_link(format!("/proc/{}/fd/0", self.id.pid));
        self.terminal.is_none() && input().is_ok_and(|path| path.starts_with("/dev/pts"))
    }

    /// The way to an absolute path as the process sees it, which its own mounts may change.
    pub fn path_inside(&self, path: &Path) -> PathBuf {
        let below_root = path.strip_prefix("/").ok().filter(|_| cfg!(target_os = "linux"));
        below_root.map_or(path.to_owned(), |path| {
            Path::new(&format!("/proc/{}/root", self.id.pid)).join(path)
        })
    }

    /// Whether it may be waiting for a descriptor, in `select` or the like.
    pub fn may_be_polling(&self) -> bool {
        // macOS cannot say, so there any process may be.
        super::is_like_macos() || system::may_be_polling(self.id.pid)
    }

    /// macOS does not tell.
    pub fn is_known_to_ignore(&self, signal: i32) -> bool {
        system::ignored_signals(self.id.pid).is_some_and(|mask| mask >> (signal - 1) & 1 == 1)
    }

    /// A group exists even if it is another user's.
    pub fn group_exists(group: i32) -> bool {
        let answer =
            rustix::process::Pid::from_raw(group).map(rustix::process::test_kill_process_group);
        matches!(answer, Some(Ok(()) | Err(rustix::io::Errno::PERM)))
    }

    pub fn terminal_path(&self) -> Option<PathBuf> {
        let device = self.terminal?;
        let is_device = |path: &PathBuf| {
            let file = path.symlink_metadata();
            file.is_ok_and(|file| file.file_type().is_char_device() && file.rdev() == device)
        };
        let files = ["/dev/pts", "/dev"].into_iter().flat_map(std::fs::read_dir).flatten();
        files.flatten().map(|file| file.path()).find(is_device)
    }
}

fn strings(bytes: Option<Vec<u8>>) -> Vec<String> {
    String::from_utf8_lossy(&bytes.unwrap_or_default())
        .split_terminator('\0')
        .map(str::to_owned)
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_is_listed_for_as_long_as_it_is_open() {
        let own = Process::of(std::process::id() as i32).unwrap();
        let (file, path) = tempfile::NamedTempFile::new().unwrap().into_parts();
        let real_path = path.canonicalize().unwrap();
        assert!(own.open_files().contains(&real_path));
        drop(file);
        assert!(!own.open_files().contains(&real_path));
    }
}
