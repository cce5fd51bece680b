//! Makes the process that becomes the program.

use std::io;

use rustix::process::Pid;

/// Runs `exec` in a new process, and returns once that has executed, or with the error that
/// `exec` gave back. Like `posix_spawn`, which cannot hand a terminal over, it lends the child
/// our memory and so spares a copy of it.
///
/// # Safety
/// All signals are blocked, and `exec` makes only async-signal-safe calls and changes no memory.
#[cfg(target_os = "linux")]
pub unsafe fn spawn<F>(exec: F) -> io::Result<Pid>
where
    F: Fn() -> io::Error + Send + Sync + 'static,
{
    use libc::{c_int, c_void};

    const STACK_BYTES: usize = 64 * 1024;

    extern "C" fn child<F: Fn() -> io::Error>(shared: *mut c_void) -> c_int {
        // SAFETY: it is `shared` below, whose owner sleeps until this process has executed or ended.
        let (exec, failure) = unsafe { &mut *shared.cast::<(F, Option<io::Error>)>() };
        *failure = Some(exec());
        127
    }

    let mut shared = (exec, None::<io::Error>);
    // Of `u128`, for the alignment that a stack needs.
    let mut stack = Box::<[u128]>::new_uninit_slice(STACK_BYTES / size_of::<u128>());
    let (top, flags) =
        (stack.as_mut_ptr_range().end, libc::CLONE_VM | libc::CLONE_VFORK | libc::SIGCHLD);
    // SAFETY: the child has a stack of its own, and `CLONE_VFORK` holds us for as long as it uses
    // that or `shared`.
    let pid = unsafe { libc::clone(child::<F>, top.cast(), flags, (&raw mut shared).cast()) };
    let pid = Pid::from_raw(pid.max(0)).ok_or_else(io::Error::last_os_error)?;
    let Some(failure) = shared.1 else { return Ok(pid) };
    let _ = rustix::process::waitpid(Some(pid), rustix::process::WaitOptions::empty());
    Err(failure)
}

/// The same by a fork, where `std` brings the error back through a pipe.
///
/// # Safety
/// `exec` makes only async-signal-safe calls.
#[cfg(not(target_os = "linux"))]
pub unsafe fn spawn(exec: impl Fn() -> io::Error + Send + Sync + 'static) -> io::Result<Pid> {
    use std::os::unix::process::CommandExt;

    // It never gets as far as its own program.
    let mut command = std::process::Command::new("/usr/bin/false");
    // SAFETY: as the caller has promised.
    let child = unsafe { command.pre_exec(move || Err(exec())) }.spawn()?;
    Ok(Pid::from_child(&child))
}
