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
use std::time::Duration;

use rustix::process::{Pid, WaitOptions};
use rustix::termios::{self, OptionalActions, Termios};

use super::program::{self, ChildEvent};
use super::terminal::{Pty, Terminal, same_modes};
use super::{Failure, Host, Program, Streams};
use crate::os::signals::{self, SignalPipe};
use crate::os::{self, Interest, wait};
use crate::state::Exit;

/// How often a wrapper that has not heard of the program's end is woken, in case it is stopped.
const REMINDER: Duration = Duration::from_millis(100);

/// What only a member of the PTY's session can do, or do in the right order.
#[derive(Clone, Copy)]
pub enum Order {
    Foreground,
    Background,
    Continue,
}

impl Order {
    fn decode(byte: u8) -> Self {
        let all = [Self::Foreground, Self::Background, Self::Continue];
        all.into_iter().find(|&order| order as u8 == byte).unwrap_or(Self::Continue)
    }
}

#[derive(Clone, Copy)]
enum News {
    Started(i32),
    ProgramFailed(i32),
    LeaderFailed(i32),
    Changed(ChildEvent),
}

impl News {
    const STARTED: u8 = 0;
    const PROGRAM_FAILED: u8 = 1;
    const LEADER_FAILED: u8 = 2;
    const STOPPED: u8 = 3;
    const CONTINUED: u8 = 4;
    const EXITED: u8 = 5;
    const KILLED: u8 = 6;

    fn encode(self) -> [u8; 5] {
        let (tag, value) = match self {
            Self::Started(pid) => (Self::STARTED, pid),
            Self::ProgramFailed(error) => (Self::PROGRAM_FAILED, error),
            Self::LeaderFailed(error) => (Self::LEADER_FAILED, error),
            Self::Changed(ChildEvent::Stopped(signal)) => (Self::STOPPED, signal),
            Self::Changed(ChildEvent::Continued) => (Self::CONTINUED, 0),
            Self::Changed(ChildEvent::Ended(Exit::Code(code))) => (Self::EXITED, code),
            Self::Changed(ChildEvent::Ended(Exit::Signal(signal))) => (Self::KILLED, signal),
        };
        let [a, b, c, d] = value.to_ne_bytes();
        [tag, a, b, c, d]
    }

    fn decode([tag, value @ ..]: [u8; 5]) -> Self {
        let value = i32::from_ne_bytes(value);
        match tag {
            Self::STARTED => Self::Started(value),
            Self::PROGRAM_FAILED => Self::ProgramFailed(value),
            Self::LEADER_FAILED => Self::LeaderFailed(value),
            Self::STOPPED => Self::Changed(ChildEvent::Stopped(value)),
            Self::CONTINUED => Self::Changed(ChildEvent::Continued),
            Self::EXITED => Self::Changed(ChildEvent::Ended(Exit::Code(value))),
            _ => Self::Changed(ChildEvent::Ended(Exit::Signal(value))),
        }
    }
}

/// The wrapper's hold on the leader. Dropping it ends the leader.
pub struct Leader {
    pid: Pid,
    pub reports: UnixStream,
    orders: UnixStream,
}

impl Leader {
    /// Returns the leader and the PTY's master.
    pub fn start(
        program: &Program,
        streams: Streams,
        foreground: bool,
        pty: Pty,
        terminal: &Terminal,
        host: &mut impl Host,
    ) -> io::Result<(Self, OwnedFd)> {
        let (reports, to_wrapper) = UnixStream::pair()?;
        let (orders, from_wrapper) = UnixStream::pair()?;
        // SAFETY: the process has one thread, so the child may go on running any code.
        let pid = unsafe { libc::fork() };
        if pid < 0 {
            return Err(io::Error::last_os_error());
        }
        if let Some(pid) = Pid::from_raw(pid) {
            return Ok((Self { pid, reports, orders }, pty.master));
        }
        drop((reports, orders, pty.master));
        // Unwinding any further would run the wrapper's destructors a second time.
        let _ = catch_unwind(AssertUnwindSafe(|| {
            host.forked();
            let report = |report: News| drop((&to_wrapper).write_all(&report.encode()));
            match Session::start(program, streams, foreground, &pty.slave) {
                Ok(session) => {
                    session.lead(&from_wrapper, report);
                    clean_up_after_wrapper(terminal, &pty.modes, host);
                }
                Err(failure) => report(failure),
            }
        }));
        // SAFETY: `_exit` is always sound; `exit` would flush the wrapper's buffers.
        unsafe { libc::_exit(0) }
    }

    /// Ends it without waiting.
    pub fn dismiss(&self) {
        signals::send(self.pid.as_raw_nonzero().get(), libc::SIGKILL);
    }

    /// Waits for the program to start, and returns its pid, which is also its group.
    pub fn program(&mut self) -> Result<i32, Failure> {
        match self.receive() {
            Some(News::Started(pid)) => Ok(pid),
            Some(News::ProgramFailed(code)) => {
                Err(Failure::of_spawn(io::Error::from_raw_os_error(code)))
            }
            Some(News::LeaderFailed(code)) => {
                Err(Failure::Wrapper(io::Error::from_raw_os_error(code)))
            }
            _ => Err(Failure::Program(io::Error::other("its session leader was killed"))),
        }
    }

    /// If the leader itself is killed, the kernel hangs the program up.
    pub fn change(&mut self) -> ChildEvent {
        match self.receive() {
            Some(News::Changed(change)) => change,
            _ => ChildEvent::Ended(Exit::Signal(libc::SIGHUP)),
        }
    }

    pub fn has_news(&self) -> bool {
        let [reports] = wait([Interest::read(self.reports.as_fd())], Some(Duration::ZERO));
        reports.read
    }

    /// Returns once it is done: a Ctrl-C passed on any sooner would go to the wrong group.
    pub fn order(&mut self, order: Order) {
        let _ =
            self.orders.write_all(&[order as u8]).and_then(|()| self.orders.read_exact(&mut [0]));
    }

    fn receive(&mut self) -> Option<News> {
        let mut bytes = [0; 5];
        self.reports.read_exact(&mut bytes).ok().map(|()| News::decode(bytes))
    }
}

impl Drop for Leader {
    fn drop(&mut self) {
        self.dismiss();
        let _ = rustix::io::retry_on_intr(|| {
            rustix::process::waitpid(Some(self.pid), WaitOptions::empty())
        });
    }
}

/// The leader's own side.
struct Session<'a> {
    slave: &'a OwnedFd,
    signals: SignalPipe,
    wrapper: Option<Pid>,
    /// The program, and its group.
    child: Pid,
    /// While we hold the foreground: whose it is. A wrapped shell has jobs of its own.
    displaced: Option<Pid>,
    running: bool,
}

impl<'a> Session<'a> {
    fn start(
        program: &Program,
        streams: Streams,
        foreground: bool,
        slave: &'a OwnedFd,
    ) -> Result<Self, News> {
        let code = |error: io::Error| error.raw_os_error().unwrap_or(libc::EINVAL);
        let wrapper = rustix::process::getppid();
        let session = || {
            rustix::process::setsid()?;
            rustix::process::ioctl_tiocsctty(slave)?;
            SignalPipe::new()
        };
        let signals = session().map_err(|error| News::LeaderFailed(code(error)))?;
        let child = program
            .spawn_on(slave.as_fd(), streams.on_terminal, foreground)
            .map_err(|error| News::ProgramFailed(code(error)))?;
        // The rest stay blocked: we may take the foreground, and keys must not end us.
        signals.catch([libc::SIGCHLD]);
        let displaced = (!foreground).then_some(child);
        Ok(Self { slave, signals, wrapper, child, displaced, running: true })
    }

    /// Returns only if the wrapper has died. After the program's end it stays, because on macOS
    /// its exit would close the PTY on unread output.
    fn lead(mut self, mut orders: &UnixStream, report: impl Fn(News)) {
        report(News::Started(self.child.as_raw_nonzero().get()));
        program::release_redirections();
        // macOS sends no SIGCHLD when a child is continued, so a stopped one has to be watched.
        let mut must_watch = false;
        loop {
            let interests = [self.signals.as_fd(), orders.as_fd()].map(Interest::read);
            let [signals, wrapper] =
                wait(interests, (must_watch || !self.running).then_some(REMINDER));
            if wrapper.read || wrapper.hung_up {
                let mut order = [0];
                if orders.read_exact(&mut order).is_err() {
                    self.signal_program(libc::SIGHUP);
                    return self.signal_program(libc::SIGCONT);
                }
                self.obey(Order::decode(order[0]));
                let _ = orders.write_all(&order);
            } else if !self.running && !signals.read {
                self.wake_wrapper();
            }
            self.signals.pending();
            while let Some(change) = program::next_change(self.child) {
                must_watch = matches!(change, ChildEvent::Stopped(_)) && os::is_like_macos();
                if let ChildEvent::Ended(_) = change {
                    // Without this order, our own end would hang up the daemons that the program
                    // has left.
                    self.obey(Order::Background);
                    self.running = false;
                }
                report(News::Changed(change));
                if change == ChildEvent::Continued {
                    // Someone may have continued the program alone, while the wrapper is stopped.
                    self.wake_wrapper();
                }
            }
        }
    }

    fn obey(&mut self, order: Order) {
        match order {
            Order::Foreground => {
                if let Some(group) = self.displaced.take().filter(|_| self.running) {
                    let _ = termios::tcsetpgrp(self.slave, group)
                        .or_else(|_| termios::tcsetpgrp(self.slave, self.child));
                }
            }
            Order::Background => {
                self.displaced = self.displaced.or_else(|| termios::tcgetpgrp(self.slave).ok());
                let _ = termios::tcsetpgrp(self.slave, rustix::process::getpid());
            }
            Order::Continue => self.signal_program(libc::SIGCONT),
        }
    }

    fn signal_program(&self, signal: i32) {
        if self.running {
            signals::send(-self.child.as_raw_nonzero().get(), signal);
        }
    }

    fn wake_wrapper(&self) {
        if let Some(wrapper) = self.wrapper {
            signals::send(wrapper.as_raw_nonzero().get(), libc::SIGCONT);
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
    // The closing of the master has hung us up as well, and there is work left.
    for signal in signals::catchable().filter(|&signal| signal != libc::SIGCHLD) {
        signals::set_disposition(signal, libc::SIG_IGN);
    }
    signals::unblock_rest();
    let mut out = Vec::new();
    host.wrapper_died(&mut out);
    let _ = rustix::io::write(&terminal.device, &out);
}
