//! Processes, from `/proc`.

use std::io::Read;
use std::os::unix::fs::MetadataExt;
use std::path::PathBuf;

use rustix::process::geteuid;

use super::{Process, ProcessId};

/// A tool's threads rarely start anything, and a runtime can have hundreds.
const THREAD_LIMIT: usize = 64;

/// `None` if `/proc` is missing, or shows another namespace than ours.
pub fn namespace() -> Option<u64> {
    let is_ours =
        std::fs::read_link("/proc/self").ok()?.as_os_str() == &*std::process::id().to_string();
    is_ours.then(|| std::fs::metadata("/proc/self/ns/pid").map_or(1, |file| file.ino()))
}

pub fn read(pid: i32, namespace: u64) -> Option<Process> {
    let mut stat = [0; 1024];
    let mut file = std::fs::File::open(format!("/proc/{pid}/stat")).ok()?;
    // macOS tells nothing of another user's process, such as `sudo` or `login`.
    if crate::os::is_like_macos() && file.metadata().ok()?.uid() != geteuid().as_raw() {
        return None;
    }
    let length = file.read(&mut stat).ok()?;
    // The name, in brackets, may hold any byte.
    let after_name = stat[..length].rsplit(|&byte| byte == b')').next()?;
    let fields: Vec<&str> = str::from_utf8(after_name).ok()?.split_whitespace().collect();
    let state = *fields.first()?;
    if matches!(state, "Z" | "X") {
        return None;
    }
    Some(Process {
        id: ProcessId { pid, started: fields.get(19)?.parse().ok()?, namespace },
        parent: fields.get(1)?.parse().ok()?,
        group: fields.get(2)?.parse().ok()?,
        session: fields.get(3)?.parse().ok()?,
        terminal: fields.get(4)?.parse().ok().filter(|&device| device != 0),
        is_stopped: state == "T",
    })
}

pub fn children(pid: i32) -> Vec<i32> {
    let threads = std::fs::read_dir(format!("/proc/{pid}/task")).into_iter().flatten().flatten();
    let lists = threads
        .take(THREAD_LIMIT)
        .flat_map(|thread| std::fs::read_to_string(thread.path().join("children")));
    lists.collect::<String>().split_whitespace().flat_map(str::parse).collect()
}

pub fn arguments(pid: i32) -> Option<Vec<u8>> {
    std::fs::read(format!("/proc/{pid}/cmdline")).ok()
}

pub fn environment(pid: i32) -> Option<Vec<u8>> {
    std::fs::read(format!("/proc/{pid}/environ")).ok()
}

pub fn directory(pid: i32) -> Option<PathBuf> {
    std::fs::read_link(format!("/proc/{pid}/cwd")).ok().filter(|path| path.is_dir())
}

pub fn may_be_polling(pid: i32) -> bool {
    let place = std::fs::read_to_string(format!("/proc/{pid}/wchan")).unwrap_or_default();
    place.contains("poll") || place.contains("select")
}

pub fn ignored_signals(pid: i32) -> Option<u64> {
    let status = std::fs::read(format!("/proc/{pid}/status")).ok()?;
    let status = String::from_utf8_lossy(&status);
    u64::from_str_radix(status.lines().find_map(|line| line.strip_prefix("SigIgn:"))?.trim(), 16)
        .ok()
}

pub fn open_files(pid: i32) -> Vec<PathBuf> {
    let descriptors = std::fs::read_dir(format!("/proc/{pid}/fd")).into_iter().flatten().flatten();
    descriptors.flat_map(|descriptor| std::fs::read_link(descriptor.path())).collect()
}
