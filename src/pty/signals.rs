//! Receiving signals in the poll loop, and stopping or dying as the program did.

use std::io;
use std::mem::MaybeUninit;
use std::os::fd::{AsFd, BorrowedFd};
use std::os::unix::net::UnixStream;

use libc::c_int;
use rustix::process::{Resource, Rlimit};
use signal_hook::iterator::backend::SignalDelivery;
use signal_hook::iterator::exfiltrator::WithRawSiginfo;

use super::inherited;

pub const SIGNAL_LIMIT: usize = if cfg!(target_os = "linux") { 65 } else { 32 };

/// What a user or a supervisor may send to the wrapper, meaning the program.
pub const FORWARDED: [c_int; 10] = [
    libc::SIGHUP,
    libc::SIGINT,
    libc::SIGQUIT,
    libc::SIGTERM,
    libc::SIGUSR1,
    libc::SIGUSR2,
    libc::SIGALRM,
    libc::SIGABRT,
    libc::SIGVTALRM,
    libc::SIGTSTP,
];

/// Signals as a descriptor to poll.
pub struct Delivery(SignalDelivery<UnixStream, WithRawSiginfo>);

pub struct Received {
    pub signal: c_int,
    pub sender: Sender,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Sender {
    Terminal,
    Process(libc::pid_t),
}

impl Sender {
    fn of(info: &libc::siginfo_t) -> Self {
        // SAFETY: the field is an integer whichever variant is in use.
        let pid = unsafe { info.si_pid() };
        #[cfg(target_os = "linux")]
        let is_terminal = info.si_code == libc::SI_KERNEL;
        // macOS names whoever wrote the key: the terminal emulator, which is in another session.
        #[cfg(not(target_os = "linux"))]
        let is_terminal = {
            let session = |pid| rustix::process::getsid(rustix::process::Pid::from_raw(pid));
            pid <= 0 || session(pid).is_ok_and(|other| Ok(other) != session(0))
        };
        if is_terminal { Self::Terminal } else { Self::Process(pid) }
    }
}

impl Delivery {
    /// Leaves alone any of `forwarded` that was ignored at start, as under `nohup`.
    pub fn new(
        pipe: (UnixStream, UnixStream),
        own: &[c_int],
        forwarded: &[c_int],
    ) -> io::Result<Self> {
        let forwarded = forwarded.iter().filter(|&&signal| !inherited::was_ignored(signal));
        let signals: Vec<c_int> = own.iter().chain(forwarded).copied().collect();
        let delivery = SignalDelivery::with_pipe(pipe.0, pipe.1, WithRawSiginfo, &signals)?;
        mask(libc::SIG_UNBLOCK, &set_of(signals));
        Ok(Self(delivery))
    }

    pub fn pending(&mut self) -> Vec<Received> {
        let received =
            |info: libc::siginfo_t| Received { signal: info.si_signo, sender: Sender::of(&info) };
        self.0.pending().map(received).collect()
    }
}

impl AsFd for Delivery {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.0.get_read().as_fd()
    }
}

/// Until each process has its handlers, no signal may take its default action.
pub fn block_all() {
    mask(libc::SIG_BLOCK, &set_of(1..SIGNAL_LIMIT as c_int));
}

/// Unblocks what has no handler, once the handlers are in place.
pub fn unblock_rest() {
    mask(libc::SIG_SETMASK, &set_of([]));
}

/// Once only, before any handler: signal-hook never installs one a second time.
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
    let mut handler = MaybeUninit::<libc::sigaction>::zeroed();
    // SAFETY: this only fills in `handler`.
    let saved = unsafe { libc::sigaction(signal, std::ptr::null(), handler.as_mut_ptr()) } == 0;
    set_disposition(signal, libc::SIG_DFL);
    send(if whole_group { 0 } else { own_pid() }, signal);
    if saved {
        // SAFETY: it puts back the very action that was read above.
        unsafe { libc::sigaction(signal, handler.as_ptr(), std::ptr::null_mut()) };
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
    unsafe { libc::signal(signal, disposition) };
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
    unsafe { libc::sigprocmask(how, set, &mut previous) };
    previous
}

fn own_pid() -> libc::pid_t {
    rustix::process::getpid().as_raw_nonzero().get()
}
