//! Runs the program with no PTY, when standard output is not a terminal.
//!
//! It shares our descriptors, group and terminal, so pipes stay pipes and a pager keeps the
//! keyboard. We see none of its output, but hooks and commands still arrive.

use std::os::fd::{AsFd, OwnedFd};

use rustix::process::{getpgid, getpgrp, getppid};

use super::program::{self, ChildEvent};
use super::witness::Witness;
use super::{Ending, Failure, Host, Program, inherited, subshell, terminal};
use crate::os::signals::{self, Received, Sender, SignalPipe};
use crate::os::{self, Interest, wait};

pub fn run(program: &Program, host: &mut impl Host) -> Result<Ending, Failure> {
    let signals = SignalPipe::new().map_err(Failure::Wrapper)?;
    let terminal = terminal::open("/dev/tty").ok();
    let child = program.spawn_beside().map_err(Failure::of_spawn)?;
    let pid = child.as_raw_nonzero().get();
    signals.catch(inherited::signals_to_catch());
    signals::unblock_rest();
    program::release_redirections();
    let mut witness = (os::is_like_macos() && terminal.is_some()).then(Witness::start).flatten();

    host.started();
    subshell::watch();
    let mut out = Vec::new();
    let (mut foreground, mut stopped) = (false, false);
    loop {
        if !foreground && terminal.as_ref().is_some_and(terminal::is_foreground) {
            foreground = true;
            host.take_terminal();
        }
        host.settle(Some(&mut out));
        write(&terminal, &mut out);
        let timeout = host.idle(|| None);
        let [first, second, third] = host.descriptors();
        let interests = [signals.as_fd().into(), first, second, third].map(Interest::read);
        let [signalled, hosts @ ..] = wait(interests, timeout);
        if signalled.read {
            host.woken();
        }
        if hosts.iter().any(|ready| ready.read) {
            host.readable();
        }
        let mut continued = false;
        for Received { signal, sender } in signals.pending() {
            if [libc::SIGHUP, libc::SIGINT, libc::SIGTERM].contains(&signal) {
                subshell::forget();
            }
            if signal == libc::SIGHUP {
                host.hung_up();
            }
            // What the terminal or the program sends to our group has reached the program too.
            let is_key = terminal.is_some()
                && (sender == Sender::Terminal || Witness::saw(&mut witness, signal));
            match signal {
                libc::SIGINT if is_key => host.interrupted(),
                libc::SIGTSTP if is_key => host.typed_suspend(),
                libc::SIGQUIT | libc::SIGWINCH if is_key => {}
                _ if sender == Sender::Process(pid) => {}
                libc::SIGCHLD => {}
                libc::SIGCONT => continued = true,
                _ => signals::send(pid, signal),
            }
        }
        subshell::pass_end_on();
        while let Some(change) = program::next_change(child) {
            match change {
                ChildEvent::Ended(exit) => {
                    host.finish(exit, &mut out);
                    write(&terminal, &mut out);
                    return Ok(Ending { exit, by_key: false, leader: None });
                }
                ChildEvent::Stopped(signal) if terminal.is_some() && concerns_shell(signal) => {
                    host.suspend(&mut out);
                    write(&terminal, &mut out);
                    foreground = false;
                    signals::stop(signal, false);
                    stopped = true;
                    continued = true;
                }
                ChildEvent::Stopped(_) => stopped = true,
                ChildEvent::Continued => stopped = false,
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
