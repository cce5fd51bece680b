//! Makes the process that becomes the program.

use std::io;

use rustix::process::Pid;

/// Runs `exec` in a new process, and returns once that has executed, or with the error that
/// `exec` gave back. `posix_spawn` cannot hand a terminal over.
///
/// # Safety
/// `exec` makes only async-signal-safe calls.
pub unsafe fn spawn(exec: impl Fn() -> io::Error + Send + Sync + 'static) -> io::Result<Pid> {
    use std::os::unix::process::CommandExt;

    // The child never gets as far as its own program.
    let mut command = std::process::Command::new("/usr/bin/false");
    // SAFETY: as the caller has promised.
    let child = unsafe { command.pre_exec(move || Err(exec())) }.spawn()?;
    Ok(Pid::from_child(&child))
}
