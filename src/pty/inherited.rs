//! What this process was started with, so that the program can be started with the same.
//!
//! Rust's runtime ignores SIGPIPE and opens any closed standard descriptor before `main`, so
//! the record is taken earlier still, by a constructor.

use std::sync::OnceLock;

use libc::c_int;

use crate::os::signals;

struct Inherited {
    mask: libc::sigset_t,
    closed: [bool; 3],
}

static INHERITED: OnceLock<Inherited> = OnceLock::new();
static EXTRA_DESCRIPTORS: OnceLock<Vec<c_int>> = OnceLock::new();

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

/// One that was ignored at start is passed on too: the program starts by ignoring it, but may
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

/// Those past the standard three, as at the first call. They are told from ours by surviving an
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

/// Whether a second start would find all as the first did. A pipe or a file may have been read.
pub fn can_start_twice() -> bool {
    let is_device = |input: rustix::fs::Stat| {
        rustix::fs::FileType::from_raw_mode(input.st_mode).is_char_device()
    };
    rustix::fs::fstat(std::io::stdin()).is_ok_and(is_device) && extra_descriptors().is_empty()
}

/// Once in each process, after the program has started.
pub fn close_extra_descriptors() {
    for &fd in EXTRA_DESCRIPTORS.get().into_iter().flatten() {
        // SAFETY: all that this process opens is close-on-exec, so nothing here owns these.
        unsafe { libc::close(fd) };
    }
}

/// For just before `exec`: it makes only async-signal-safe calls.
pub fn restore() {
    signals::restore_dispositions();
    let Some(inherited) = INHERITED.get() else { return };
    for (fd, _) in (0..).zip(inherited.closed).filter(|&(_, closed)| closed) {
        // SAFETY: it is the runtime's `/dev/null`, which nothing uses before the `exec`.
        unsafe { libc::close(fd) };
    }
    restore_mask();
}
