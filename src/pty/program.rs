//! Starts the program with all that it would have inherited from the shell.
//!
//! portable-pty's own spawning changes the directory, closes descriptors and resets signals.

use std::ffi::OsString;
use std::io;
use std::os::fd::{AsRawFd, BorrowedFd};
use std::path::PathBuf;

use rustix::process::{Pid, WaitOptions};

use super::image::Image;
use super::inherited;
use super::spawn::spawn;
use crate::state::Exit;

#[derive(Clone, Default)]
pub struct Program {
    pub path: PathBuf,
    /// The program's `argv[0]`.
    pub name: OsString,
    pub arguments: Vec<OsString>,
    /// Then `sh` runs it if the system cannot.
    pub is_text: bool,
    /// `None` removes the variable.
    pub variables: Vec<(String, Option<OsString>)>,
}

/// What happened to a child.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ChildEvent {
    Stopped(i32),
    Continued,
    Ended(Exit),
}

impl Program {
    /// Replaces this process. Returns only on failure.
    pub fn exec(&self) -> io::Error {
        Image::of(self).map_or_else(
            |error| error,
            |image| {
                inherited::restore();
                image.exec()
            },
        )
    }

    /// Starts the program as a plain child in our own process group.
    pub(super) fn spawn_beside(&self) -> io::Result<Pid> {
        self.spawn(|| {
            // `kill -9` of the wrapper means the program, and no session leader is there to see it.
            #[cfg(target_os = "linux")]
            rustix::process::set_parent_process_death_signal(Some(rustix::process::Signal::KILL))?;
            Ok(())
        })
    }

    /// Starts the program as a job on `terminal`, which also becomes the standard descriptors that
    /// `replaces` names.
    pub(super) fn spawn_on(
        &self,
        terminal: BorrowedFd,
        replaces: [bool; 3],
        foreground: bool,
    ) -> io::Result<Pid> {
        let fd = terminal.as_raw_fd();
        self.spawn(move || {
            // SAFETY: the caller's borrow keeps it open until `spawn` has returned.
            let terminal = unsafe { BorrowedFd::borrow_raw(fd) };
            rustix::process::setpgid(None, None)?;
            if foreground {
                rustix::termios::tcsetpgrp(terminal, rustix::process::getpid())?;
            }
            let dups =
                [rustix::stdio::dup2_stdin, rustix::stdio::dup2_stdout, rustix::stdio::dup2_stderr];
            for (dup, _) in dups.into_iter().zip(replaces).filter(|&(_, replaced)| replaced) {
                dup(terminal)?;
            }
            Ok(())
        })
    }

    fn spawn(
        &self,
        prepare: impl Fn() -> io::Result<()> + Send + Sync + 'static,
    ) -> io::Result<Pid> {
        let image = Image::of(self)?;
        let exec = move || {
            prepare().err().unwrap_or_else(|| {
                inherited::restore();
                image.exec()
            })
        };
        // SAFETY: the closure only makes system calls.
        unsafe { spawn(exec) }
    }
}

/// The next change in a child, without waiting.
pub(super) fn next_change(child: Pid) -> Option<ChildEvent> {
    let options = WaitOptions::NOHANG | WaitOptions::UNTRACED | WaitOptions::CONTINUED;
    let (_, status) = rustix::process::waitpid(Some(child), options).ok()??;
    let ended =
        status.exit_status().map(Exit::Code).or(status.terminating_signal().map(Exit::Signal));
    if status.continued() {
        return Some(ChildEvent::Continued);
    }
    ended.map(ChildEvent::Ended).or(status.stopping_signal().map(ChildEvent::Stopped))
}

/// Lets go of our own copies of redirected descriptors, so that the other end of a pipe sees
/// the program close it. Standard error stays, for our own last words.
pub(super) fn release_redirections() {
    inherited::close_extra_descriptors();
    let Ok(null) = std::fs::File::options().read(true).write(true).open("/dev/null") else {
        return;
    };
    if !rustix::termios::isatty(io::stdin()) {
        let _ = rustix::stdio::dup2_stdin(&null);
    }
    if !rustix::termios::isatty(io::stdout()) {
        let _ = rustix::stdio::dup2_stdout(&null);
    }
}
