//! Runs the program with no PTY, when standard output is not a terminal.
//!
//! It shares our descriptors, group and terminal, so pipes stay pipes and a pager keeps the
//! keyboard. We see none of its output, but hooks and commands still arrive.

use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::net::UnixStream;

use rustix::process::{getpgid, getpgrp, getppid};

use super::program::{self, Change};
use super::signals::{self, Delivery, FORWARDED, Received, Sender};
use super::{Ending, Failure, Host, Interest, Program, terminal, wait};

pub fn run(program: &Program, host: &mut impl Host) -> Result<Ending, Failure> {
    let pipe = UnixStream::pair().map_err(Failure::Wrapper)?;
    let terminal = terminal::open("/dev/tty").ok();
    let child = program.spawn_beside().map_err(Failure::of_spawn)?;
    let pid = child.as_raw_nonzero().get();
    let own = [libc::SIGCHLD, libc::SIGCONT];
    let mut signals = Delivery::new(pipe, &own, &FORWARDED).map_err(Failure::Program)?;
    signals::unblock_rest();
    program::release_redirections();

    let mut out = Vec::new();
    let (mut foreground, mut stopped) = (false, false);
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
        let mut continued = false;
        for Received { signal, sender } in signals.pending() {
            // What the terminal or the program sends to our group has reached the program too.
            let is_key = sender == Sender::Terminal && terminal.is_some();
            match signal {
                libc::SIGINT if is_key => host.interrupted(),
                libc::SIGTSTP if is_key => host.typed_suspend(),
                libc::SIGQUIT if is_key => {}
                _ if sender == Sender::Process(pid) => {}
                libc::SIGCHLD => {}
                libc::SIGCONT => continued = true,
                _ => signals::send(pid, signal),
            }
        }
        while let Some(change) = program::next_change(child) {
            match change {
                Change::Ended(exit) => {
                    host.finish(exit, &mut out);
                    write(&terminal, &mut out);
                    return Ok(Ending { exit, by_key: false, leader: None });
                }
                Change::Stopped(signal) if terminal.is_some() && concerns_shell(signal) => {
                    host.suspend(&mut out);
                    write(&terminal, &mut out);
                    foreground = false;
                    signals::stop(signal, false);
                    (stopped, continued) = (true, true);
                }
                Change::Stopped(_) => stopped = true,
                Change::Continued => stopped = false,
            }
        }
        // `fg` continues the whole group, and a second SIGCONT could undo the next Ctrl-Z.
        if stopped && continued {
            signals::send(pid, libc::SIGCONT);
        }
    }
}

/// Whether a shell has to see this stop, and so will continue us. Under a script, whoever sent
/// SIGSTOP is going to continue the program alone, and we would never wake up.
fn concerns_shell(signal: i32) -> bool {
    let parent_controls_jobs = || getpgid(getppid()).is_ok_and(|group| group != getpgrp());
    signal == libc::SIGTSTP || signal == libc::SIGSTOP && parent_controls_jobs()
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
