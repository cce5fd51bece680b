//! What this process was started with, so that the program can be started with the same.
//!
//! Rust's runtime ignores SIGPIPE and opens any closed standard descriptor before `main`, so
//! the record is taken earlier still, by a constructor.

use std::os::fd::{AsFd, BorrowedFd};
use std::sync::OnceLock;

use libc::c_int;
use rustix::fs::{FileType, OFlags, SeekFrom};
use rustix::io::FdFlags;

use crate::os::log::OrLog;
use crate::os::signals;

struct Inherited {
    mask: libc::sigset_t,
    closed: [bool; 3],
}

static INHERITED: OnceLock<Inherited> = OnceLock::new();
static EXTRA_DESCRIPTORS: OnceLock<Vec<c_int>> = OnceLock::new();
/// Set if the extra descriptors are kept for a second start: the offset of each that is read.
static KEPT_POSITIONS: OnceLock<Vec<Option<u64>>> = OnceLock::new();

// SAFETY: the section holds pointers to C functions that the loader calls before `main`.
// `record` uses only system calls, atomics and a `OnceLock`, which need no runtime.
#[cfg_attr(target_os = "macos", unsafe(link_section = "__DATA,__mod_init_func"))]
#[cfg_attr(not(target_os = "macos"), unsafe(link_section = ".init_array"))]
#[used]
static CONSTRUCTOR: extern "C" fn() = record;

extern "C" fn record() {
    // Ahead of the runtime, so that the original is kept.
    signals::set_disposition(libc::SIGPIPE, libc::SIG_IGN);
    // SAFETY: F_GETFD reads a flag, and fails harmlessly on a closed descriptor.
    let closed = [0, 1, 2].map(|fd| unsafe { libc::fcntl(fd, libc::F_GETFD) } < 0);
    let mask = signals::mask(libc::SIG_BLOCK, &signals::set_of([]));
    let _ = INHERITED.set(Inherited { mask, closed });
}

/// A signal that was ignored at start is passed on too: the program starts by ignoring it, but may
/// set a handler. The exceptions are those that would stop the wrapper for its own acts.
pub fn signals_to_catch() -> impl Iterator<Item = c_int> {
    let stops = [libc::SIGTTIN, libc::SIGTTOU];
    signals::catchable()
        .filter(move |signal| !(stops.contains(signal) && signals::is_ignored(*signal)))
}

pub fn restore_mask() {
    if let Some(inherited) = INHERITED.get() {
        signals::mask(libc::SIG_SETMASK, &inherited.mask);
    }
}

/// The descriptors past the standard three, as at the first call. They are told from ours by surviving an
/// `exec`.
pub fn extra_descriptors() -> &'static [c_int] {
    EXTRA_DESCRIPTORS.get_or_init(|| {
        let names = std::fs::read_dir("/dev/fd").into_iter().flatten().flatten();
        let numbers = names.filter_map(|entry| entry.file_name().to_str()?.parse::<c_int>().ok());
        // SAFETY: F_GETFD reads a flag, and fails harmlessly on a closed descriptor.
        let survives = |fd| unsafe { libc::fcntl(fd, libc::F_GETFD) } & libc::FD_CLOEXEC == 0;
        numbers.filter(|&fd| fd > 2 && survives(fd)).collect()
    })
}

/// What would keep a second start from finding all as the first did, if anything.
pub fn obstacle_to_second_start() -> Option<String> {
    let kind = |fd| Some(FileType::from_raw_mode(rustix::fs::fstat(fd).ok()?.st_mode));
    if kind(std::io::stdin().as_fd()) != Some(FileType::CharacterDevice) {
        return Some("its input is redirected".to_owned());
    }
    obstructing_descriptor().map(|fd| format!("it inherits a pipe or a socket as descriptor {fd}"))
}

/// A pipe cannot be rewound, and its other end has to see the program close it. Files and devices,
/// which editors leak into their terminals, can be kept for a second start.
pub fn obstructing_descriptor() -> Option<c_int> {
    let is_stream = |fd: &c_int| {
        let kind = rustix::fs::fstat(borrow(*fd)).map(|it| FileType::from_raw_mode(it.st_mode));
        matches!(kind, Ok(FileType::Fifo | FileType::Socket))
    };
    extra_descriptors().iter().copied().find(is_stream)
}

/// Has the wrapper keep the extra descriptors, and notes how far each has been read.
pub fn prepare_second_start() {
    let position = |&fd: &c_int| {
        let mode = rustix::fs::fcntl_getfl(borrow(fd)).ok()? & OFlags::RWMODE;
        rustix::fs::tell(borrow(fd)).ok().filter(|_| mode == OFlags::RDONLY)
    };
    KEPT_POSITIONS.get_or_init(|| extra_descriptors().iter().map(position).collect());
}

/// Makes the kept descriptors what they were at the first start.
pub fn begin_second_start() {
    for (&fd, position) in
        extra_descriptors().iter().zip(KEPT_POSITIONS.get().into_iter().flatten())
    {
        let rewound =
            position.map_or(Ok(0), |at| rustix::fs::seek(borrow(fd), SeekFrom::Start(at)));
        rewound
            .and_then(|_| rustix::io::fcntl_setfd(borrow(fd), FdFlags::empty()))
            .or_log("hand a descriptor to the second start");
    }
}

/// Called once in each process, after the program has started.
pub fn close_extra_descriptors() {
    for &fd in EXTRA_DESCRIPTORS.get().into_iter().flatten() {
        if KEPT_POSITIONS.get().is_some() {
            // Helpers outlive the wrapper, and must not inherit a lock or a terminal.
            let _ = rustix::io::fcntl_setfd(borrow(fd), FdFlags::CLOEXEC);
        } else {
            // SAFETY: all that this process opens is close-on-exec, so nothing here owns these.
            unsafe { libc::close(fd) };
        }
    }
}

fn borrow(extra_descriptor: c_int) -> BorrowedFd<'static> {
    // SAFETY: only `close_extra_descriptors` closes these, and no caller uses one that it has closed.
    unsafe { BorrowedFd::borrow_raw(extra_descriptor) }
}

/// Restores what was inherited. This runs just before `exec`, so it makes only async-signal-safe
/// calls.
pub fn restore() {
    signals::restore_dispositions();
    let Some(inherited) = INHERITED.get() else { return };
    for (fd, _) in (0..).zip(inherited.closed).filter(|&(_, closed)| closed) {
        // SAFETY: it is the runtime's `/dev/null`, which nothing uses before the `exec`.
        unsafe { libc::close(fd) };
    }
    restore_mask();
}
