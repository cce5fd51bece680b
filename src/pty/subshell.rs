//! Lets `kill $!` reach a program that a shell function has started in the background.
//!
//! In `claude &`, `$!` is the subshell that runs `init`'s function, and a signal that ends the
//! subshell does not reach its child. So the wrapper takes the subshell's end for SIGTERM.

use std::sync::atomic::{AtomicI32, Ordering};

use rustix::process::{Pid, getppid};

use super::terminal;
use crate::os::signals;

/// The subshell's pid, or 0 if none is followed.
static SUBSHELL: AtomicI32 = AtomicI32::new(0);

/// Follows this process's parent, if that is a background subshell of `shell`.
pub fn follow(shell: i32) {
    // A shell without job control has its background jobs ignore SIGINT.
    let is_background = || {
        signals::is_ignored(libc::SIGINT)
            || terminal::open("/dev/tty").is_ok_and(|tty| !terminal::is_foreground(tty))
    };
    if parent() != shell && is_background() {
        SUBSHELL.store(parent(), Ordering::Relaxed);
    }
}

/// Prepares an `exec` of the bare program. Returns false if that would lose track of the subshell.
pub fn hand_over() -> bool {
    let is_followed = SUBSHELL.load(Ordering::Relaxed) != 0;
    #[cfg(target_os = "linux")]
    if is_followed && !crate::os::is_like_macos() {
        let signal = Some(rustix::process::Signal::TERM);
        return rustix::process::set_parent_process_death_signal(signal).is_ok();
    }
    !is_followed
}

/// Has the subshell's end wake the relay with SIGCHLD, which is never forwarded. The program must
/// have been started, since macOS needs a thread for this.
pub(super) fn watch() {
    let Some(subshell) = Pid::from_raw(SUBSHELL.load(Ordering::Relaxed)) else { return };
    wake_at_end_of(subshell);
    // The subshell may have ended already.
    wake();
}

/// Sends SIGTERM to the wrapper, once, if the subshell has ended.
pub(super) fn pass_end_on() {
    if ![0, parent()].contains(&SUBSHELL.load(Ordering::Relaxed)) {
        forget();
        signals::send(std::process::id() as i32, libc::SIGTERM);
    }
}

/// For when the wrapper has been told to end already, as by `kill %1`, which reaches both.
pub(super) fn forget() {
    SUBSHELL.store(0, Ordering::Relaxed);
}

fn parent() -> i32 {
    Pid::as_raw(getppid())
}

fn wake() {
    signals::send(std::process::id() as i32, libc::SIGCHLD);
}

#[cfg(target_os = "linux")]
fn wake_at_end_of(_: Pid) {
    use crate::os::log::OrLog;
    rustix::process::set_parent_process_death_signal(Some(rustix::process::Signal::CHILD))
        .or_log("follow a background job's shell");
}

#[cfg(target_os = "macos")]
fn wake_at_end_of(subshell: Pid) {
    use rustix::event::kqueue::{Event, EventFilter, EventFlags, ProcessEvents, kevent, kqueue};
    crate::os::expendable::spawn(move || {
        let filter = EventFilter::Proc { pid: subshell, flags: ProcessEvents::EXIT };
        let change = Event::new(filter, EventFlags::ADD, std::ptr::null_mut());
        let mut events = [std::mem::MaybeUninit::uninit()];
        // SAFETY: the change names a process, and no descriptor that could be closed meanwhile.
        // A failure means that the subshell has gone, which the relay checks for itself.
        let _ =
            kqueue().map(|queue| unsafe { kevent(&queue, &[change], &mut events, None).is_ok() });
        wake();
    });
}
