//! The wrapper's loop: one thread, one wait, and a bounded queue in each direction.
//!
//! Neither side can block the other. A program that is busy writing still gets a large paste,
//! and a terminal that has stopped reading still delivers Ctrl-C.

mod forwarding;
mod job;
mod sharing;
mod type_ahead;

use std::os::fd::{AsFd, OwnedFd};

use std::time::Duration;

use rustix::io::Errno;
use rustix::termios::{self, LocalModes, QueueSelector, SpecialCodeIndex, Termios};

use super::leader::Leader;
use super::program::{self, ChildEvent};
use super::terminal::{KeyAccess, Pty, Standing, Terminal, front};
use super::{Ending, Failure, Host, Program, Streams, inherited, subshell};
use crate::os::signals::{self, SignalPipe};
use crate::os::{Interest, wait};
use crate::state::{Exit, Time};
use forwarding::ENDING_SIGNALS;
use type_ahead::Sent;

/// All that a PTY hands over at once.
const READ_SIZE: usize = 4096;
/// How much may wait in each direction before we stop reading.
const QUEUE: usize = 32 * 1024;
/// How many reads of a flood are passed on between two waits. A key is held up for that long,
/// which is under a millisecond.
const BURST: usize = 16;
/// A shorter read means that the PTY is empty: asking again would only delay an echo.
const FULL_READ: usize = 1024;
/// The most that is drained. It is more than a PTY holds, so that only a daemon's later output is
/// cut off.
const DRAIN_LIMIT: usize = 256 * 1024;
/// `fg` on a running job sends no signal, and nor does a program's change of modes.
const CHECK_INTERVAL: Duration = Duration::from_millis(50);
/// How long a terminal that takes nothing may hold up a run that has been told to end.
const STALL_LIMIT: Duration = Duration::from_secs(2);

struct Relay<'a, H> {
    host: &'a mut H,
    terminal: Terminal,
    /// `None` once the terminal has hung up.
    master: Option<OwnedFd>,
    slave_path: std::path::PathBuf,
    leader: Leader,
    /// The program's pid, and its group.
    program: i32,
    signals: SignalPipe,
    standing: Standing,
    /// The modes that we gave the PTY, to tell whether the program has chosen its own.
    given_modes: Termios,
    /// Copied at a start in the background, they may be a line editor's.
    modes_are_provisional: bool,
    line_waits_since: Option<Time>,
    /// The time until which we look for signs that the program wants a shared keyboard.
    watchful_until: Time,
    to_terminal: Vec<u8>,
    to_program: Vec<u8>,
    sent: Sent,
    buffer: Vec<u8>,
    /// The signal that the user's last key made the PTY send.
    typed_signal: Option<i32>,
    /// The last of `ENDING_SIGNALS` that was sent to the wrapper.
    told_to_end: Option<i32>,
    exit: Option<Exit>,
}

pub fn run(program: &Program, streams: Streams, host: &mut impl Host) -> Result<Ending, Failure> {
    let mut terminal = Terminal::open(streams).map_err(Failure::Wrapper)?;
    let pty = Pty::like(&terminal).map_err(Failure::Wrapper)?;
    let signals = SignalPipe::new().map_err(Failure::Wrapper)?;
    crate::os::log::never_wait_on_this_thread();
    let standing = terminal.standing();
    let foreground = standing == Standing::Foreground;
    let typed = if foreground { terminal.enter_raw_mode() } else { Vec::new() };
    let to_program = pty.type_silently(&typed).to_vec();
    let mut sent = Sent::default();
    sent.add(&typed[..typed.len() - to_program.len()]);
    let (given_modes, slave_path) = (pty.modes.clone(), pty.path.clone());

    let (mut leader, master) = Leader::start(program, streams, foreground, pty, &terminal, host)
        .map_err(Failure::Wrapper)?;
    // Signals are caught before the wait for the start: a BSD kernel drops an uncaught SIGWINCH,
    // blocked or not.
    signals.catch(inherited::signals_to_catch());
    let program = leader.program()?;
    signals::unblock_rest();
    program::release_redirections();
    host.started();
    subshell::watch();
    if !typed.is_empty() {
        host.disturbed();
    }
    if foreground {
        host.take_terminal();
    }
    let relay = Relay {
        host,
        terminal,
        master: Some(master),
        slave_path,
        leader,
        program,
        signals,
        standing,
        given_modes,
        modes_are_provisional: !foreground,
        line_waits_since: None,
        watchful_until: crate::os::clock::now() + sharing::WATCHFULNESS,
        to_terminal: Vec::new(),
        to_program,
        sent,
        buffer: vec![0; READ_SIZE],
        typed_signal: None,
        told_to_end: None,
        exit: None,
    };
    Ok(relay.run())
}

impl<H: Host> Relay<'_, H> {
    fn run(mut self) -> Ending {
        // The window may have changed before its signal could be caught.
        self.copy_size();
        let exit = loop {
            if let Some(exit) = self.turn() {
                break exit;
            }
        };
        self.exit = Some(exit);
        if exit == Exit::Signal(libc::SIGTERM) && self.told_to_end == Some(libc::SIGTERM) {
            self.terminate_rest_of_job();
        }
        self.drain_program();
        let mut farewell = Vec::new();
        self.host.finish(exit, &mut farewell);
        self.to_terminal.extend_from_slice(&farewell);
        if !self.flush_terminal() {
            // Should the terminal come back, the shell is better off with modes than with text.
            self.discard_output();
            self.to_terminal.extend_from_slice(&farewell);
            self.write_terminal();
        }
        self.sent.give_back(&self.to_program, &self.slave_path, &mut self.terminal);
        self.leader.dismiss();
        // A signal from now on waits, so that it ends a second start too.
        signals::block_all();
        self.handle_signals();
        let by_key = self.typed_signal.map(Exit::Signal) == Some(exit);
        Ending { exit, by_key, leader: Some(self.leader) }
    }

    fn turn(&mut self) -> Option<Exit> {
        if self.host.has_answer() {
            let listening = self
                .program_modes()
                .is_some_and(|modes| !modes.local_modes.contains(LocalModes::ICANON));
            self.host.answer(listening && self.to_program.len() < 2 * QUEUE, &mut self.to_program);
        }
        self.write_program();
        let has_room = self.to_terminal.len() < 2 * QUEUE;
        self.host.settle(has_room.then_some(&mut self.to_terminal));
        self.write_terminal();

        let mut timeout = {
            let master = self.master.as_ref().filter(|_| self.standing == Standing::Foreground);
            self.host.idle(|| front(master?, &self.slave_path))
        };
        let connected = self.master.is_some();
        let watchful = self.is_watchful();
        if connected && (self.standing == Standing::Background || watchful) {
            timeout = Some(timeout.map_or(CHECK_INTERVAL, |host| host.min(CHECK_INTERVAL)));
        }
        let [first, second, third] = self.host.descriptors();
        let [terminal, master, signals, leader, hosts @ ..] = wait(
            [
                Interest {
                    fd: connected.then(|| self.terminal.device.as_fd()),
                    read: self.standing == Standing::Foreground
                        && (self.terminal.keyboard == KeyAccess::Own
                            || self.shares_keyboard() && !watchful)
                        && self.to_program.len() < QUEUE,
                    write: !self.to_terminal.is_empty(),
                },
                Interest {
                    fd: self.master.as_ref().map(AsFd::as_fd),
                    read: self.to_terminal.len() < QUEUE,
                    write: !self.to_program.is_empty(),
                },
                Interest::read(self.signals.as_fd()),
                Interest::read(self.leader.reports.as_fd()),
                Interest::read(first),
                Interest::read(second),
                Interest::read(third),
            ],
            timeout,
        );

        if signals.read {
            self.host.woken();
            self.handle_signals();
        }
        if terminal.hung_up {
            self.hang_up();
        } else if self.standing != Standing::Foreground {
            self.check_standing();
        } else if self.shares_keyboard() {
            self.watch_shared_keyboard(terminal.read || master.read);
        } else if terminal.read {
            self.read_terminal();
        }
        if master.read {
            self.pass_output();
        }
        if hosts.iter().any(|ready| ready.read) {
            self.host.readable();
        }
        if leader.read || leader.hung_up {
            match self.leader.change() {
                ChildEvent::Ended(exit) => return Some(exit),
                ChildEvent::Stopped(signal) => self.stop(signal),
                ChildEvent::Continued => {}
            }
        }
        None
    }

    fn read_terminal(&mut self) {
        let length = match rustix::io::read(&self.terminal.device, &mut self.buffer[..]) {
            Ok(length @ 1..) => length,
            Err(Errno::AGAIN | Errno::INTR) => return,
            _ if self.yield_if_displaced() => return,
            _ => return self.hang_up(),
        };
        let keys = &self.buffer[..length];
        self.host.input(keys, &mut self.to_program);
        // Signal keys are control characters; ordinary typing is spared the system call.
        let may_signal = keys.iter().any(|&key| key < b' ' && !b"\x1b\r\n\t".contains(&key));
        let modes = may_signal.then(|| self.program_modes()).flatten();
        let modes = modes.filter(|modes| modes.local_modes.contains(LocalModes::ISIG));
        let typed =
            |code| modes.as_ref().is_some_and(|modes| keys.contains(&modes.special_codes[code]));
        let signal_keys =
            [(SpecialCodeIndex::VINTR, libc::SIGINT), (SpecialCodeIndex::VQUIT, libc::SIGQUIT)];
        let signal =
            signal_keys.into_iter().find(|&(code, _)| typed(code)).map(|(_, signal)| signal);
        self.typed_signal = signal.or(self.typed_signal);
        self.write_program();

        // A terminal throws its queued output away on Ctrl-C, or a flood would scroll on.
        let flushes = modes.is_some_and(|modes| !modes.local_modes.contains(LocalModes::NOFLSH));
        if signal.is_some() && flushes && !self.to_terminal.is_empty() {
            self.discard_output();
        }
    }

    fn discard_output(&mut self) {
        self.to_terminal.clear();
        // From the background this would stop us, and the output may be the shell's.
        if self.standing == Standing::Foreground {
            let _ = termios::tcflush(&self.terminal.device, QueueSelector::OFlush);
        }
        self.host.output_discarded(&mut self.to_terminal);
    }

    /// A short read is left in the queue, so that a title can go out with it.
    fn pass_output(&mut self) {
        for _ in 0..BURST {
            if self.read_program() < FULL_READ {
                return;
            }
            self.write_terminal();
            if self.to_terminal.len() >= QUEUE {
                return;
            }
        }
    }

    /// Returns how many bytes it got.
    fn read_program(&mut self) -> usize {
        let Some(master) = &self.master else { return 0 };
        let Ok(length @ 1..) = rustix::io::read(master, &mut self.buffer[..]) else { return 0 };
        let start = self.to_terminal.len();
        self.host.output(&self.buffer[..length], &mut self.to_terminal);
        if !self.terminal.is_raw() {
            // Before the output goes out, since it may be a query.
            self.take_keyboard_if_wanted();
            if self.terminal.adds_carriage_returns() {
                remove_carriage_returns(&mut self.to_terminal, start);
            }
        }
        length
    }

    fn drain_program(&mut self) {
        let mut total = 0;
        while total < DRAIN_LIMIT
            && let length @ 1.. = self.read_program()
        {
            total += length;
        }
    }

    fn write_program(&mut self) {
        if self.master.as_ref().is_none_or(|master| {
            !write_some(master, &mut self.to_program, |bytes| self.sent.add(bytes))
        }) {
            self.to_program.clear();
        }
    }

    fn write_terminal(&mut self) {
        if self.master.is_none()
            || !write_some(&self.terminal.device, &mut self.to_terminal, |_| {})
        {
            self.hang_up();
        }
    }

    /// Waits for as long as the terminal takes. Returns false if the run has been told to end
    /// and the terminal takes nothing.
    fn flush_terminal(&mut self) -> bool {
        let mut last_progress = crate::os::clock::now();
        loop {
            let before = self.to_terminal.len();
            self.write_terminal();
            if self.to_terminal.is_empty() {
                return true;
            }
            let now = crate::os::clock::now();
            if self.to_terminal.len() < before {
                last_progress = now;
            }
            let killed =
                ENDING_SIGNALS.iter().any(|&signal| self.exit == Some(Exit::Signal(signal)));
            let timeout = (killed || self.told_to_end.is_some())
                .then(|| (last_progress + STALL_LIMIT).saturating_sub(now));
            if timeout == Some(Duration::ZERO) {
                return false;
            }
            // Keys are the shell's by now and stay unread, but Ctrl-C has to get us out of here.
            self.terminal.allow_signal_keys();
            let terminal =
                Interest { fd: Some(self.terminal.device.as_fd()), read: false, write: true };
            wait([terminal, Interest::read(self.signals.as_fd())], timeout);
            self.handle_signals();
        }
    }

    fn copy_size(&mut self) {
        if let (Some(master), Some(size)) = (&self.master, self.terminal.size()) {
            let _ = termios::tcsetwinsize(master, size);
            self.host.resized(size.ws_col, size.ws_row);
        }
    }

    fn program_modes(&self) -> Option<Termios> {
        termios::tcgetattr(self.master.as_ref()?).ok()
    }

    fn hang_up(&mut self) {
        self.to_terminal.clear();
        // A job in the background is the shell's to hang up, and it may have been disowned.
        if self.master.take().is_some() && self.standing == Standing::Foreground {
            self.host.hung_up();
            signals::send(-self.program, libc::SIGHUP);
            signals::send(-self.program, libc::SIGCONT);
        }
    }
}

/// Writes what `fd` takes now. Returns false if it will never take more.
fn write_some(fd: &OwnedFd, queue: &mut Vec<u8>, written: impl FnOnce(&[u8])) -> bool {
    if queue.is_empty() {
        return true;
    }
    match rustix::io::write(fd, queue) {
        Ok(length) => written(queue.drain(..length).as_slice()),
        Err(Errno::AGAIN | Errno::INTR) => {}
        Err(_) => return false,
    }
    true
}

/// Takes back, from `start` on, what the PTY has added and the terminal is going to add again.
fn remove_carriage_returns(queue: &mut Vec<u8>, start: usize) {
    let mut kept = start;
    for index in start..queue.len() {
        if !queue[index..].starts_with(b"\r\n") {
            queue[kept] = queue[index];
            kept += 1;
        }
    }
    queue.truncate(kept);
}
