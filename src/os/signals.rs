//! Receiving signals in the poll loop, and stopping or dying as the program did.
//!
//! The handler is our own, since signal-hook refuses SIGSEGV and its like, and merges a
//! real-time signal with its repeats.

use std::io::Read;
use std::mem::MaybeUninit;
use std::os::fd::{AsFd, AsRawFd, BorrowedFd};
use std::os::unix::net::UnixStream;
use std::sync::atomic::{AtomicBool, AtomicI32, AtomicUsize, Ordering};

use libc::c_int;
use rustix::process::{Resource, Rlimit};

const SIGNAL_LIMIT: usize = if cfg!(target_os = "linux") { 65 } else { 32 };

/// When the kernel sends these, it means the wrapper itself.
const CRASHES: [c_int; 6] =
    [libc::SIGSEGV, libc::SIGBUS, libc::SIGILL, libc::SIGFPE, libc::SIGTRAP, libc::SIGSYS];
const TERMINAL_STOPS: [c_int; 2] = [libc::SIGTTIN, libc::SIGTTOU];
/// Stands for the kernel in place of a sender's pid.
const KERNEL: i32 = -1;

/// Where the handler writes each signal's number and sender.
static PIPE: AtomicI32 = AtomicI32::new(-1);
static LIKE_MACOS: AtomicBool = AtomicBool::new(false);
/// Each signal's disposition that was there before we first changed it.
static ORIGINAL: [AtomicUsize; SIGNAL_LIMIT] =
    [const { AtomicUsize::new(UNCHANGED) }; SIGNAL_LIMIT];
const UNCHANGED: libc::sighandler_t = libc::SIG_ERR;

/// Signals as a descriptor to poll. A process has one at a time.
pub struct SignalPipe {
    reader: UnixStream,
    writer: UnixStream,
}

pub struct Received {
    pub signal: c_int,
    pub sender: Sender,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Sender {
    Terminal,
    /// For a key, macOS names the terminal emulator here.
    Process(libc::pid_t),
}

/// Every signal that can be caught. On macOS a stop of our own cannot be told from `kill`.
pub fn catchable() -> impl Iterator<Item = c_int> {
    let is_ambiguous =
        |signal: &c_int| !cfg!(target_os = "linux") && TERMINAL_STOPS.contains(signal);
    let all = 1..SIGNAL_LIMIT as c_int;
    all.filter(move |signal| {
        ![libc::SIGKILL, libc::SIGSTOP].contains(signal) && !is_ambiguous(signal)
    })
}

pub fn name(signal: c_int) -> String {
    signal_hook::low_level::signal_name(signal).map_or(format!("signal {signal}"), str::to_owned)
}

extern "C" fn handle(signal: c_int, info: *mut libc::siginfo_t, _: *mut libc::c_void) {
    // SAFETY: the kernel passes a valid record, whose fields are integers in any variant.
    let (code, pid) = unsafe { ((*info).si_code, (*info).si_pid()) };
    let like_macos = LIKE_MACOS.load(Ordering::Relaxed);
    let from_kernel = code > 0 && cfg!(target_os = "linux");
    let is_crash = CRASHES.contains(&signal) && (from_kernel || cfg!(target_os = "macos"));
    if is_crash {
        super::expendable::retire();
    }
    if is_crash || from_kernel && TERMINAL_STOPS.contains(&signal) {
        set_disposition(signal, libc::SIG_DFL);
        return send(own_pid(), signal);
    }
    if like_macos && signal == libc::SIGCHLD && code == libc::CLD_CONTINUED {
        return;
    }
    let record = [signal, if from_kernel && !like_macos { KERNEL } else { pid }];
    // SAFETY: `write` is async-signal-safe, `record` outlives it, and `errno` is this thread's.
    unsafe {
        #[cfg(target_os = "linux")]
        let errno = libc::__errno_location();
        #[cfg(target_os = "macos")]
        let errno = libc::__error();
        let saved = *errno;
        libc::write(PIPE.load(Ordering::Relaxed), record.as_ptr().cast(), size_of_val(&record));
        *errno = saved;
    }
}

impl SignalPipe {
    pub fn new() -> std::io::Result<Self> {
        let (reader, writer) = UnixStream::pair()?;
        reader.set_nonblocking(true)?;
        writer.set_nonblocking(true)?;
        Ok(Self { reader, writer })
    }

    /// Catches and unblocks these.
    pub fn catch(&self, signals: impl IntoIterator<Item = c_int>) {
        PIPE.store(self.writer.as_raw_fd(), Ordering::Relaxed);
        LIKE_MACOS.store(super::is_like_macos(), Ordering::Relaxed);
        let signals: Vec<c_int> = signals.into_iter().collect();
        for &signal in &signals {
            // SAFETY: zeroes are a valid action, and `handle` is async-signal-safe.
            unsafe {
                let mut action: libc::sigaction = std::mem::zeroed();
                let mut previous = action;
                action.sa_sigaction = handle as *const () as libc::sighandler_t;
                // A thread whose stack has overflowed can run a handler only on its spare one,
                // which has no room for a second handler within the first.
                let stack = if CRASHES.contains(&signal) { libc::SA_ONSTACK } else { 0 };
                action.sa_flags = libc::SA_SIGINFO | libc::SA_RESTART | stack;
                action.sa_mask = set_of(1..SIGNAL_LIMIT as c_int);
                if libc::sigaction(signal, &action, &mut previous) == 0 {
                    keep_original(signal, previous.sa_sigaction);
                }
            }
        }
        mask(libc::SIG_UNBLOCK, &set_of(signals));
    }

    /// Leaves out what we brought on ourselves, such as the SIGPIPE of a failed write.
    pub fn pending(&self) -> Vec<Received> {
        let mut bytes = [0; 1024];
        let length = (&self.reader).read(&mut bytes).unwrap_or(0);
        let numbers = bytes[..length].as_chunks().0;
        let records = numbers.as_chunks().0.iter().map(|pair| pair.map(i32::from_ne_bytes));
        let received = |[signal, pid]: [i32; 2]| {
            let sender = if pid == KERNEL { Sender::Terminal } else { Sender::Process(pid) };
            Received { signal, sender }
        };
        let is_own = |&[signal, pid]: &[i32; 2]| {
            [libc::SIGPIPE, libc::SIGXFSZ].contains(&signal) && pid == own_pid()
        };
        records.filter(|record| !is_own(record)).map(received).collect()
    }
}

impl AsFd for SignalPipe {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.reader.as_fd()
    }
}

impl Drop for SignalPipe {
    fn drop(&mut self) {
        let own = self.writer.as_raw_fd();
        let _ = PIPE.compare_exchange(own, -1, Ordering::Relaxed, Ordering::Relaxed);
    }
}

/// Until each process has its handlers, no signal may take its default action.
pub fn block_all() {
    mask(libc::SIG_BLOCK, &set_of(1..SIGNAL_LIMIT as c_int));
}

/// Has this thread take no signal but that of its own crash.
pub(super) fn leave_to_main_thread() {
    block_all();
    mask(libc::SIG_UNBLOCK, &set_of(CRASHES));
}

/// For starting a helper, which would inherit this thread's mask.
pub(super) fn unblocked<T>(start: impl FnOnce() -> T) -> T {
    let own = mask(libc::SIG_SETMASK, &set_of([]));
    let started = start();
    mask(libc::SIG_SETMASK, &own);
    started
}

/// Unblocks what has no handler, once the handlers are in place.
pub fn unblock_rest() {
    mask(libc::SIG_SETMASK, &set_of([]));
}

/// For the time before there are handlers.
pub fn set_own_dispositions() {
    // An ignored SIGCHLD would make the kernel throw the exit status away.
    set_disposition(libc::SIGCHLD, libc::SIG_DFL);
    // A file-size limit must stop a recording or a runtime file, not the wrapper.
    set_disposition(libc::SIGXFSZ, libc::SIG_IGN);
}

/// A negative `target` is a group, and 0 our own.
pub fn send(target: libc::pid_t, signal: c_int) {
    // SAFETY: `kill` touches no memory.
    unsafe { libc::kill(target, signal) };
}

/// Returns once continued, or at once if the kernel drops the stop because no shell is there.
pub fn stop(signal: c_int, whole_group: bool) {
    let saved = action_of(signal);
    set_disposition(signal, libc::SIG_DFL);
    send(if whole_group { 0 } else { own_pid() }, signal);
    if let Some(action) = saved {
        // SAFETY: it puts back the very action that was read above.
        unsafe { libc::sigaction(signal, &action, std::ptr::null_mut()) };
    }
}

pub fn die_of(signal: c_int, whole_group: bool) -> ! {
    // A core file of the wrapper would overwrite the program's.
    let _ =
        rustix::process::setrlimit(Resource::Core, Rlimit { current: Some(0), maximum: Some(0) });
    set_disposition(signal, libc::SIG_DFL);
    mask(libc::SIG_UNBLOCK, &set_of([signal]));
    send(if whole_group { 0 } else { own_pid() }, signal);
    // Process 1 of a container cannot kill itself.
    std::process::exit(128 + signal)
}

pub fn set_disposition(signal: c_int, disposition: libc::sighandler_t) {
    debug_assert!(disposition == libc::SIG_DFL || disposition == libc::SIG_IGN);
    // SAFETY: neither of those runs any code of ours.
    keep_original(signal, unsafe { libc::signal(signal, disposition) });
}

fn keep_original(signal: c_int, previous: libc::sighandler_t) {
    if let Some(original) = ORIGINAL.get(signal as usize) {
        let _ =
            original.compare_exchange(UNCHANGED, previous, Ordering::Relaxed, Ordering::Relaxed);
    }
}

/// For just before `exec`, which drops any handler that Rust's runtime has set.
pub fn restore_dispositions() {
    for (signal, original) in (0..).zip(&ORIGINAL) {
        match original.load(Ordering::Relaxed) {
            UNCHANGED => {}
            libc::SIG_IGN => set_disposition(signal, libc::SIG_IGN),
            _ => set_disposition(signal, libc::SIG_DFL),
        }
    }
}

pub fn is_ignored(signal: c_int) -> bool {
    action_of(signal).is_some_and(|action| action.sa_sigaction == libc::SIG_IGN)
}

fn action_of(signal: c_int) -> Option<libc::sigaction> {
    let mut action = MaybeUninit::<libc::sigaction>::zeroed();
    // SAFETY: with no new action this only fills in `action`, which is valid as zeroes too.
    unsafe {
        (libc::sigaction(signal, std::ptr::null(), action.as_mut_ptr()) == 0)
            .then(|| action.assume_init())
    }
}

pub fn set_of(signals: impl IntoIterator<Item = c_int>) -> libc::sigset_t {
    let mut set = MaybeUninit::zeroed();
    // SAFETY: `sigemptyset` initialises the set, and `sigaddset` rejects a bad number.
    unsafe {
        libc::sigemptyset(set.as_mut_ptr());
        for signal in signals {
            libc::sigaddset(set.as_mut_ptr(), signal);
        }
        set.assume_init()
    }
}

/// Returns the mask as it was.
pub fn mask(how: c_int, set: &libc::sigset_t) -> libc::sigset_t {
    let mut previous = *set;
    // SAFETY: both pointers are to initialised sets.
    unsafe { libc::pthread_sigmask(how, set, &mut previous) };
    previous
}

fn own_pid() -> libc::pid_t {
    rustix::process::getpid().as_raw_nonzero().get()
}
