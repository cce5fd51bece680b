//! Runs a program so that neither it nor the shell can tell that we are there.
//!
//! On a terminal there are three processes: the wrapper (`relay`), a session leader (`leader`)
//! and the program. With standard output redirected there is no PTY at all (`direct`).

mod direct;
mod image;
mod inherited;
mod leader;
mod program;
mod relay;
mod spawn;
pub mod subshell;
mod terminal;
mod witness;

use std::io;
use std::os::fd::BorrowedFd;
use std::time::Duration;

pub use inherited::{
    begin_second_start, obstacle_to_second_start, obstructing_descriptor, prepare_second_start,
};
pub use program::Program;
pub use terminal::{Streams, name as terminal_name, open as open_terminal, window_size, write_to};

use crate::os::signals;
use crate::state::Exit;

/// Whoever watches the run. Each `out` collects bytes for the terminal.
pub trait Host {
    /// The program runs, and no more forks follow, so threads may be started.
    fn started(&mut self);
    fn output(&mut self, bytes: &[u8], out: &mut Vec<u8>);
    fn input(&mut self, bytes: &[u8], to_program: &mut Vec<u8>);
    /// Ctrl-C, where we do not see the keys.
    fn interrupted(&mut self);
    /// Ctrl-Z, likewise.
    fn typed_suspend(&mut self) {
        self.input(b"\x1a", &mut Vec::new());
    }
    /// The program has been sent a signal, or keys that `input` was not told of.
    fn disturbed(&mut self);
    /// The terminal has been closed, or SIGHUP says so.
    fn hung_up(&mut self);
    /// SIGTERM has come.
    fn terminated(&mut self);
    fn has_answer(&self) -> bool;
    fn answer(&mut self, listening: bool, to_program: &mut Vec<u8>);
    fn descriptors(&self) -> [Option<BorrowedFd<'_>>; 3];
    fn readable(&mut self);
    /// Called before each write to the terminal.
    fn settle(&mut self, out: Option<&mut Vec<u8>>);
    /// Called when all is written, for work that can wait. Returns how long to sleep at most.
    fn idle(&mut self, front: impl FnOnce() -> Option<ForegroundJob>) -> Option<Duration>;
    /// A signal has come, which may be a caller that finds our files gone.
    fn woken(&mut self);
    fn resized(&mut self, columns: u16, rows: u16);
    fn take_terminal(&mut self);
    fn output_discarded(&mut self, out: &mut Vec<u8>);
    fn suspend(&mut self, out: &mut Vec<u8>);
    fn finish(&mut self, exit: Exit, out: &mut Vec<u8>);
    /// Called on the session leader's copy of the host, which must let go of its descriptors.
    fn forked(&mut self);
    /// Called on that copy if the wrapper is killed.
    fn wrapper_died(&mut self, out: &mut Vec<u8>);
}

/// The job in the PTY's foreground.
#[derive(Clone, Copy)]
pub struct ForegroundJob {
    pub group: i32,
    /// The PTY gives single keys, or something is blocked reading a line from it.
    pub is_read: bool,
}

pub struct Ending {
    pub exit: Exit,
    /// The terminal's own Ctrl-C or Ctrl-\ did it, and would have reached our whole group.
    pub by_key: bool,
    /// Collected last, so that it dies while we tidy up.
    leader: Option<leader::Leader>,
}

pub enum Failure {
    /// The program cannot be started.
    Program(io::Error),
    /// We lack a PTY, a descriptor or a process. The program has not been started.
    Wrapper(io::Error),
}

impl Failure {
    /// A want of descriptors or processes is ours: without us there may be enough.
    fn of_spawn(error: io::Error) -> Self {
        match error.raw_os_error() {
            Some(libc::EMFILE | libc::ENFILE | libc::EAGAIN | libc::ENOMEM) => Self::Wrapper(error),
            _ => Self::Program(error),
        }
    }
}

pub fn run(program: &Program, streams: Streams, host: &mut impl Host) -> Result<Ending, Failure> {
    inherited::extra_descriptors();
    signals::block_all();
    let ending = if streams.has_pty() {
        relay::run(program, streams, host)
    } else {
        direct::run(program, host)
    };
    if ending.is_err() {
        inherited::restore_mask();
    }
    ending
}

impl Ending {
    /// Ends this process the way the program ended.
    pub fn imitate(self) -> ! {
        drop(self.leader);
        match self.exit {
            Exit::Code(code) => std::process::exit(code),
            Exit::Signal(signal) => signals::die_of(signal, self.by_key),
        }
    }
}
