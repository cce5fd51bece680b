//! The session leader: a small process between the wrapper and the program.
//!
//! A program that led the PTY's session itself would be in an orphaned group, where the kernel
//! drops SIGTSTP and Ctrl-Z hangs it. The leader plays the shell's part, and tells the wrapper
//! what happens to the program. It is a fork, not a second `exec`, so it costs little and does
//! not care whether the binary has been replaced.

use std::io::{self, Read, Write};
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::panic::{AssertUnwindSafe, catch_unwind};

use rustix::process::{Pid, WaitOptions};
use rustix::termios::{self, OptionalActions, Termios};

use super::program::{self, Change};
use super::signals::{self, Delivery};
use super::terminal::{Pty, Terminal, same_modes};
use super::{Failure, Host, Interest, Layout, Program, wait};
use crate::state::Exit;

#[derive(Clone, Copy)]
enum Report {
    Started(i32),
    ProgramFailed(i32),
    LeaderFailed(i32),
    Changed(Change),
}

impl Report {
    fn encode(self) -> [u8; 5] {
        let (tag, value) = match self {
            Self::Started(pid) => (0, pid),
            Self::ProgramFailed(error) => (1, error),
            Self::LeaderFailed(error) => (2, error),
            Self::Changed(Change::Stopped(signal)) => (3, signal),
            Self::Changed(Change::Continued) => (4, 0),
            Self::Changed(Change::Ended(Exit::Code(code))) => (5, code),
            Self::Changed(Change::Ended(Exit::Signal(signal))) => (6, signal),
        };
        let [a, b, c, d] = value.to_ne_bytes();
        [tag, a, b, c, d]
    }

    fn decode([tag, value @ ..]: [u8; 5]) -> Self {
        let value = i32::from_ne_bytes(value);
        match tag {
            0 => Self::Started(value),
            1 => Self::ProgramFailed(value),
            2 => Self::LeaderFailed(value),
            3 => Self::Changed(Change::Stopped(value)),
            4 => Self::Changed(Change::Continued),
            5 => Self::Changed(Change::Ended(Exit::Code(value))),
            _ => Self::Changed(Change::Ended(Exit::Signal(value))),
        }
    }
}

/// The wrapper's hold on the leader. Dropping it ends the leader.
pub struct Leader {
    pid: Pid,
    pub reports: UnixStream,
}

impl Leader {
    /// Returns the leader and the PTY's master.
    pub fn start(
        program: &Program,
        layout: Layout,
        pty: Pty,
        terminal: &Terminal,
        host: &mut impl Host,
    ) -> io::Result<(Self, OwnedFd)> {
        let (reports, mut to_wrapper) = UnixStream::pair()?;
        // SAFETY: the process has one thread, so the child may go on running any code.
        let pid = unsafe { libc::fork() };
        if pid < 0 {
            return Err(io::Error::last_os_error());
        }
        if let Some(pid) = Pid::from_raw(pid) {
            return Ok((Self { pid, reports }, pty.master));
        }
        drop((reports, pty.master));
        // Unwinding any further would run the wrapper's destructors a second time.
        let _ = catch_unwind(AssertUnwindSafe(|| {
            host.forked();
            if lead(program, layout, &pty.slave, &mut to_wrapper) {
                clean_up_after_wrapper(terminal, &pty.modes, host);
            }
        }));
        // SAFETY: `_exit` is always sound; `exit` would flush the wrapper's buffers.
        unsafe { libc::_exit(0) }
    }

    /// Waits for the program to start, and returns its pid, which is also its group.
    pub fn program(&mut self) -> Result<i32, Failure> {
        match self.receive() {
            Some(Report::Started(pid)) => Ok(pid),
            Some(Report::ProgramFailed(code)) => {
                Err(Failure::Program(io::Error::from_raw_os_error(code)))
            }
            Some(Report::LeaderFailed(code)) => {
                Err(Failure::Wrapper(io::Error::from_raw_os_error(code)))
            }
            _ => Err(Failure::Program(io::Error::other("its session leader was killed"))),
        }
    }

    /// If the leader itself is killed, the kernel hangs the program up.
    pub fn change(&mut self) -> Change {
        match self.receive() {
            Some(Report::Changed(change)) => change,
            _ => Change::Ended(Exit::Signal(libc::SIGHUP)),
        }
    }

    fn receive(&mut self) -> Option<Report> {
        let mut bytes = [0; 5];
        self.reports.read_exact(&mut bytes).ok().map(|()| Report::decode(bytes))
    }
}

impl Drop for Leader {
    fn drop(&mut self) {
        signals::send(self.pid.as_raw_nonzero().get(), libc::SIGKILL);
        let _ = rustix::io::retry_on_intr(|| {
            rustix::process::waitpid(Some(self.pid), WaitOptions::empty())
        });
    }
}

/// Returns only if the program did not start (false) or the wrapper has died (true). After the
/// program's end it stays, because on macOS its exit would throw unread output away.
fn lead(program: &Program, layout: Layout, slave: &OwnedFd, to_wrapper: &mut UnixStream) -> bool {
    let report = |report: Report| drop((&*to_wrapper).write_all(&report.encode()));
    let code = |error: io::Error| error.raw_os_error().unwrap_or(libc::EINVAL);
    let wrapper = rustix::process::getppid().map(|pid| pid.as_raw_nonzero().get());
    let session = || {
        rustix::process::setsid()?;
        rustix::process::ioctl_tiocsctty(slave)?;
        Delivery::new(UnixStream::pair()?, &[libc::SIGCHLD], &[])
    };
    let started =
        session().map_err(|error| Report::LeaderFailed(code(error))).and_then(|signals| {
            let spawned = program.spawn_on(slave.as_fd(), layout.on_terminal);
            Ok((signals, spawned.map_err(|error| Report::ProgramFailed(code(error)))?))
        });
    let (mut signals, child) = match started {
        Ok(started) => started,
        Err(failure) => {
            report(failure);
            return false;
        }
    };
    let group = child.as_raw_nonzero().get();
    report(Report::Started(group));
    program::release_redirections();

    let mut running = true;
    loop {
        let [_, from_wrapper] =
            wait([Interest::read(signals.as_fd()), Interest::read(to_wrapper.as_fd())], None);
        if from_wrapper.read || from_wrapper.hung_up {
            if running {
                signals::send(-group, libc::SIGHUP);
                signals::send(-group, libc::SIGCONT);
            }
            return true;
        }
        signals.pending();
        while let Some(change) = program::next_change(child) {
            if let Change::Ended(_) = change {
                // Or our own end would hang up the daemons that the program has left.
                let _ = termios::tcsetpgrp(slave, rustix::process::getpid());
                running = false;
            }
            report(Report::Changed(change));
            if let (Change::Continued, Some(wrapper)) = (change, wrapper) {
                // Someone may have continued the program alone, while the wrapper is stopped.
                signals::send(wrapper, libc::SIGCONT);
            }
        }
    }
}

fn clean_up_after_wrapper(terminal: &Terminal, cooked: &Termios, host: &mut impl Host) {
    let mut raw = cooked.clone();
    raw.make_raw();
    // Any other modes are the shell's, which has been quicker.
    if terminal.modes().is_ok_and(|modes| same_modes(&modes, &raw)) {
        let _ = termios::tcsetattr(&terminal.device, OptionalActions::Now, cooked);
    }
    signals::unblock_rest();
    let mut out = Vec::new();
    host.wrapper_died(&mut out);
    let _ = rustix::io::write(&terminal.device, &out);
}
