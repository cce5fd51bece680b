//! Runs the program with no PTY, when standard output is not a terminal.
//!
//! It shares our descriptors, group and terminal, so pipes stay pipes and a pager keeps the
//! keyboard. We see none of its output, but hooks and commands still arrive.

use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::net::UnixStream;

use super::program::{self, Change};
use super::signals::{self, Delivery, FORWARDED};
use super::{Ending, Failure, Host, Interest, Program, terminal, wait};

pub fn run(program: &Program, host: &mut impl Host) -> Result<Ending, Failure> {
    let pipe = UnixStream::pair().map_err(Failure::Wrapper)?;
    let terminal = terminal::open("/dev/tty").ok();
    let child = program.spawn_beside().map_err(|error| match error.raw_os_error() {
        Some(libc::EMFILE | libc::ENFILE | libc::EAGAIN) => Failure::Wrapper(error),
        _ => Failure::Program(error),
    })?;
    let pid = child.as_raw_nonzero().get();
    let own = [libc::SIGCHLD, libc::SIGCONT];
    let mut signals = Delivery::new(pipe, &own, &FORWARDED).map_err(Failure::Program)?;
    signals::unblock_rest();
    program::release_redirections();

    let mut out = Vec::new();
    let mut foreground = false;
    loop {
        if !foreground && terminal.as_ref().is_some_and(terminal::is_foreground) {
            foreground = true;
            host.take_terminal();
        }
        host.settle(Some(&mut out));
        write(&terminal, &mut out);
        let timeout = host.idle();
        let [first, second] = host.descriptors();
        let interests = [signals.as_fd().into(), first, second].map(Interest::read);
        let [_, first, second] = wait(interests, timeout);
        if first.read || second.read {
            host.readable();
        }
        for received in signals.pending() {
            match received.signal {
                libc::SIGCHLD | libc::SIGCONT => {}
                libc::SIGINT if received.from_terminal => host.interrupted(),
                // The terminal has sent these to the program as well.
                libc::SIGQUIT | libc::SIGTSTP if received.from_terminal => {}
                signal => signals::send(pid, signal),
            }
        }
        while let Some(change) = program::next_change(child) {
            match change {
                Change::Ended(exit) => {
                    host.finish(exit, &mut out);
                    write(&terminal, &mut out);
                    return Ok(Ending { exit, by_key: false });
                }
                // With no terminal there is no shell to tell, and none to continue us.
                Change::Stopped(signal @ (libc::SIGTSTP | libc::SIGSTOP)) if terminal.is_some() => {
                    host.suspend(&mut out);
                    write(&terminal, &mut out);
                    foreground = false;
                    signals::stop(signal, false);
                    signals::send(pid, libc::SIGCONT);
                }
                Change::Stopped(_) | Change::Continued => {}
            }
        }
    }
}

/// A terminal that takes nothing just now, or that is the shell's again, goes without.
fn write(terminal: &Option<OwnedFd>, out: &mut Vec<u8>) {
    if let Some(terminal) =
        terminal.as_ref().filter(|fd| !out.is_empty() && terminal::is_foreground(fd))
    {
        let _ = rustix::io::write(terminal, out);
    }
    out.clear();
}
