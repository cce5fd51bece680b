//! Other processes: their parent, session, terminal and command line.

use std::os::unix::fs::{FileTypeExt, MetadataExt};
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

/// Deeper than any real chain; it bounds a walk through a table that changes under it.
const ANCESTOR_LIMIT: usize = 128;

#[derive(Clone, Copy, Debug)]
pub struct Process {
    pub id: ProcessId,
    pub parent: i32,
    pub session: i32,
    /// The device number of its controlling terminal.
    pub terminal: Option<u64>,
    pub is_stopped: bool,
}

/// Tells a process from a later one with the same pid.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ProcessId {
    pub pid: i32,
    started: u64,
}

impl ProcessId {
    pub fn is_running(self) -> bool {
        Process::of(self.pid).is_some_and(|process| process.id == self)
    }
}

impl Process {
    /// `None` for one that has ended, even if nobody has collected it yet.
    pub fn of(pid: i32) -> Option<Self> {
        system::read(pid)
    }

    pub fn this() -> Option<Self> {
        Self::of(std::process::id() as i32)
    }

    /// This process, its parent, and so on.
    pub fn lineage() -> impl Iterator<Item = Self> {
        std::iter::successors(Self::this(), |process| Self::of(process.parent)).take(ANCESTOR_LIMIT)
    }

    pub fn arguments(&self) -> Vec<String> {
        let bytes = system::arguments(self.id.pid).unwrap_or_default();
        String::from_utf8_lossy(&bytes).split_terminator('\0').map(str::to_owned).collect()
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

#[cfg(not(target_os = "macos"))]
mod system {
    use super::{Process, ProcessId};

    pub fn read(pid: i32) -> Option<Process> {
        let stat = std::fs::read(format!("/proc/{pid}/stat")).ok()?;
        // The name, in brackets, may hold any byte.
        let after_name = str::from_utf8(&stat[memchr::memrchr(b')', &stat)? + 1..]).ok()?;
        let fields: Vec<&str> = after_name.split_whitespace().collect();
        let state = *fields.first()?;
        if matches!(state, "Z" | "X") {
            return None;
        }
        Some(Process {
            id: ProcessId { pid, started: fields.get(19)?.parse().ok()? },
            parent: fields.get(1)?.parse().ok()?,
            session: fields.get(3)?.parse().ok()?,
            terminal: fields.get(4)?.parse().ok().filter(|&device| device != 0),
            is_stopped: state == "T",
        })
    }

    pub fn arguments(pid: i32) -> Option<Vec<u8>> {
        std::fs::read(format!("/proc/{pid}/cmdline")).ok()
    }
}

#[cfg(target_os = "macos")]
mod system {
    use std::mem::MaybeUninit;
    use std::ptr::null_mut;

    use super::{Process, ProcessId};

    const NO_DEVICE: u32 = u32::MAX;

    /// Only the user's own processes can be read, so a walk ends at `login`.
    pub fn read(pid: i32) -> Option<Process> {
        let mut info = MaybeUninit::<libc::proc_bsdinfo>::zeroed();
        let size = size_of::<libc::proc_bsdinfo>() as libc::c_int;
        // SAFETY: the buffer has the size given, and is plain integers, valid as zeroes too.
        let (filled, info, session) = unsafe {
            let buffer = info.as_mut_ptr().cast();
            let filled = libc::proc_pidinfo(pid, libc::PROC_PIDTBSDINFO, 0, buffer, size);
            (filled, info.assume_init(), libc::getsid(pid))
        };
        (filled == size && info.pbi_status != libc::SZOMB).then(|| Process {
            id: ProcessId {
                pid,
                started: info.pbi_start_tvsec * 1_000_000 + info.pbi_start_tvusec,
            },
            parent: info.pbi_ppid as i32,
            session,
            terminal: (info.e_tdev != NO_DEVICE).then_some(info.e_tdev.into()),
            is_stopped: info.pbi_status == libc::SSTOP,
        })
    }

    /// The kernel gives a count, the executable's path, padding, the arguments, the environment.
    pub fn arguments(pid: i32) -> Option<Vec<u8>> {
        let mut name = [libc::CTL_KERN, libc::KERN_PROCARGS2, pid];
        // With less room than the most that arguments may take it gives their end, and with
        // more it fails.
        // SAFETY: `sysconf` touches no memory.
        let most = unsafe { libc::sysconf(libc::_SC_ARG_MAX) };
        let mut buffer = vec![0_u8; most.try_into().ok()?];
        let mut size = buffer.len();
        // SAFETY: `name` has three entries, and `buffer` has `size` bytes.
        let failed = unsafe {
            libc::sysctl(name.as_mut_ptr(), 3, buffer.as_mut_ptr().cast(), &mut size, null_mut(), 0)
        };
        let (count, strings) = buffer.get(..size).filter(|_| failed == 0)?.split_first_chunk()?;
        let words = strings.split_inclusive(|&byte| byte == 0).skip(1);
        let words = words.skip_while(|word| word.len() == 1);
        Some(words.take(u32::from_ne_bytes(*count) as usize).flatten().copied().collect())
    }
}
