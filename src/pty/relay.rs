//! The wrapper's loop: one thread, one wait, and a bounded queue in each direction.
//!
//! Neither side can block the other. A program that is busy writing still gets a large paste,
//! and a terminal that has stopped reading still delivers Ctrl-C.

use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::time::Duration;

use rustix::io::Errno;
use rustix::termios::{
    self, LocalModes, OptionalActions, QueueSelector, SpecialCodeIndex, Termios,
};

use super::leader::Leader;
use super::program::{self, Change};
use super::signals::{self, Delivery, FORWARDED};
use super::terminal::{self, Pty, Terminal};
use super::{Ending, Failure, Host, Interest, Layout, Program, wait};
use crate::state::Exit;

const READ_SIZE: usize = 16 * 1024;
/// How much is gathered for one write, and how much input may wait for the program.
const BATCH: usize = 32 * 1024;
/// A shorter read means that the PTY is empty: asking again would only delay an echo.
const FULL_READ: usize = 1024;
/// More than a PTY holds, so that only a daemon's later output is cut off.
const DRAIN_LIMIT: usize = 256 * 1024;
/// `fg` on a running job sends no signal.
const BACKGROUND_CHECK: Duration = Duration::from_millis(50);

struct Relay<'a, H> {
    host: &'a mut H,
    terminal: Terminal,
    /// `None` once the terminal has hung up.
    master: Option<OwnedFd>,
    leader: Leader,
    /// The program's pid, and its group.
    program: i32,
    signals: Delivery,
    foreground: bool,
    /// The modes copied at a start in the background, which may be a line editor's.
    provisional_modes: Option<Termios>,
    to_terminal: Vec<u8>,
    to_program: Vec<u8>,
    buffer: Vec<u8>,
    /// The signal that the user's last key made the PTY send.
    typed_signal: Option<i32>,
}

pub fn run(program: &Program, layout: Layout, host: &mut impl Host) -> Result<Ending, Failure> {
    let mut terminal = Terminal::open(layout).map_err(Failure::Wrapper)?;
    let pty = Pty::like(&terminal).map_err(Failure::Wrapper)?;
    let signal_pipe = UnixStream::pair().map_err(Failure::Wrapper)?;
    let foreground = terminal::is_foreground(&terminal.device);
    let typed = if foreground { terminal.enter_raw_mode() } else { Vec::new() };
    let to_program = pty.type_silently(&typed).to_vec();
    let provisional_modes = (!foreground).then(|| pty.modes.clone());

    let (mut leader, master) =
        Leader::start(program, layout, pty, &terminal, host).map_err(Failure::Wrapper)?;
    let own = [libc::SIGWINCH, libc::SIGCONT, libc::SIGCHLD];
    let signals = Delivery::new(signal_pipe, &own, &FORWARDED).map_err(Failure::Program)?;
    let program = leader.program()?;
    signals::unblock_rest();
    program::release_redirections();
    if foreground {
        host.take_terminal();
    }
    let relay = Relay {
        host,
        terminal,
        master: Some(master),
        leader,
        program,
        signals,
        foreground,
        provisional_modes,
        to_terminal: Vec::new(),
        to_program,
        buffer: vec![0; READ_SIZE],
        typed_signal: None,
    };
    Ok(relay.run())
}

impl<H: Host> Relay<'_, H> {
    fn run(mut self) -> Ending {
        let exit = loop {
            if let Some(exit) = self.turn() {
                break exit;
            }
        };
        self.drain_program();
        self.host.finish(exit, &mut self.to_terminal);
        self.flush_terminal();
        Ending { exit, by_key: self.typed_signal.map(Exit::Signal) == Some(exit) }
    }

    fn turn(&mut self) -> Option<Exit> {
        if self.host.has_answer() {
            let listening = self
                .program_modes()
                .is_some_and(|modes| !modes.local_modes.contains(LocalModes::ICANON));
            self.host.answer(listening && self.to_program.len() < 2 * BATCH, &mut self.to_program);
        }
        self.write_program();
        let has_room = self.to_terminal.len() < 2 * BATCH;
        self.host.settle(has_room.then_some(&mut self.to_terminal));
        self.write_terminal();

        let mut timeout = self.host.idle();
        let connected = self.master.is_some();
        if connected && !self.foreground {
            timeout = Some(timeout.map_or(BACKGROUND_CHECK, |host| host.min(BACKGROUND_CHECK)));
        }
        let [first, second] = self.host.descriptors();
        let [terminal, master, signals, leader, first, second] = wait(
            [
                Interest {
                    fd: connected.then(|| self.terminal.device.as_fd()),
                    read: self.foreground
                        && self.terminal.has_keyboard
                        && self.to_program.len() < BATCH,
                    write: !self.to_terminal.is_empty(),
                },
                Interest {
                    fd: self.master.as_ref().map(AsFd::as_fd),
                    read: self.to_terminal.len() < BATCH,
                    write: !self.to_program.is_empty(),
                },
                Interest::read(self.signals.as_fd()),
                Interest::read(self.leader.reports.as_fd()),
                Interest::read(first),
                Interest::read(second),
            ],
            timeout,
        );

        if signals.read {
            self.handle_signals();
        }
        if terminal.hung_up {
            self.hang_up();
        } else if !self.foreground {
            self.check_foreground();
        } else if terminal.read {
            self.read_terminal();
        }
        if master.read {
            self.read_program(BATCH, FULL_READ);
        }
        if first.read || second.read {
            self.host.readable();
        }
        if leader.read || leader.hung_up {
            match self.leader.change() {
                Change::Ended(exit) => return Some(exit),
                Change::Stopped(signal) => self.stop(signal),
                Change::Continued => {}
            }
        }
        None
    }

    fn read_terminal(&mut self) {
        let length = match rustix::io::read(&self.terminal.device, &mut self.buffer[..]) {
            Ok(length @ 1..) => length,
            Err(Errno::AGAIN | Errno::INTR) => return,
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
            self.to_terminal.clear();
            let _ = termios::tcflush(&self.terminal.device, QueueSelector::OFlush);
            self.host.output_discarded(&mut self.to_terminal);
        }
    }

    /// Reads up to about `limit` bytes, and stops after a read shorter than `enough`.
    fn read_program(&mut self, limit: usize, enough: usize) {
        let Some(master) = &self.master else { return };
        let mut total = 0;
        while let Ok(length @ 1..) = rustix::io::read(master, &mut self.buffer[..]) {
            self.host.output(&self.buffer[..length], &mut self.to_terminal);
            total += length;
            if length < enough || total >= limit {
                break;
            }
        }
    }

    fn drain_program(&mut self) {
        self.read_program(DRAIN_LIMIT, 0);
    }

    fn write_program(&mut self) {
        if self.master.as_ref().is_none_or(|master| !write_some(master, &mut self.to_program)) {
            self.to_program.clear();
        }
    }

    fn write_terminal(&mut self) {
        if self.master.is_none() || !write_some(&self.terminal.device, &mut self.to_terminal) {
            self.hang_up();
        }
    }

    /// Waits for as long as the terminal takes, unless someone asks the wrapper to end.
    fn flush_terminal(&mut self) {
        loop {
            self.write_terminal();
            if self.to_terminal.is_empty() {
                return;
            }
            let terminal =
                Interest { fd: Some(self.terminal.device.as_fd()), read: false, write: true };
            wait([terminal, Interest::read(self.signals.as_fd())], None);
            if self.signals.pending().iter().any(|received| FORWARDED.contains(&received.signal)) {
                return;
            }
        }
    }

    fn handle_signals(&mut self) {
        for received in self.signals.pending() {
            match received.signal {
                libc::SIGCHLD => {}
                libc::SIGWINCH => self.copy_size(),
                libc::SIGCONT => self.after_outside_stop(),
                // These are what a terminal or a shell sends to a whole job.
                signal @ (libc::SIGHUP | libc::SIGINT | libc::SIGQUIT | libc::SIGTSTP) => {
                    signals::send(-self.program, signal);
                }
                signal => signals::send(self.program, signal),
            }
        }
    }

    fn stop(&mut self, signal: i32) {
        let [newer] = wait([Interest::read(self.leader.reports.as_fd())], Some(Duration::ZERO));
        if newer.read {
            return;
        }
        self.drain_program();
        self.host.suspend(&mut self.to_terminal);
        self.flush_terminal();
        self.terminal.leave_raw_mode();
        self.foreground = false;
        // Ctrl-Z would have stopped an enclosing script too.
        signals::stop(signal, signal == libc::SIGTSTP);
        self.check_foreground();
        signals::send(-self.program, libc::SIGCONT);
    }

    /// After a SIGSTOP to the wrapper itself, the shell has put its own modes back.
    fn after_outside_stop(&mut self) {
        let is_cooked = |modes: Termios| modes.local_modes.contains(LocalModes::ISIG);
        let displaced = !terminal::is_foreground(&self.terminal.device);
        if self.foreground && (displaced || self.terminal.modes().is_ok_and(is_cooked)) {
            self.foreground = false;
            self.check_foreground();
        }
    }

    fn check_foreground(&mut self) {
        let Some(master) = &self.master else { return };
        if !terminal::is_foreground(&self.terminal.device) {
            return;
        }
        self.foreground = true;
        self.terminal.leave_raw_mode();
        if let (Some(copied), Some(current)) = (self.provisional_modes.take(), self.program_modes())
            && terminal::same_modes(&copied, &current)
            && let Ok(real) = self.terminal.modes()
        {
            let _ = termios::tcsetattr(master, OptionalActions::Now, &real);
        }
        let typed = self.terminal.enter_raw_mode();
        self.to_program.extend(typed);
        self.copy_size();
        self.host.take_terminal();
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
        if self.master.take().is_some() {
            signals::send(-self.program, libc::SIGHUP);
            signals::send(-self.program, libc::SIGCONT);
        }
    }
}

/// Writes what `fd` takes now. Returns false if it will never take more.
fn write_some(fd: &OwnedFd, queue: &mut Vec<u8>) -> bool {
    if queue.is_empty() {
        return true;
    }
    match rustix::io::write(fd, queue) {
        Ok(length) => drop(queue.drain(..length)),
        Err(Errno::AGAIN | Errno::INTR) => {}
        Err(_) => return false,
    }
    true
}
