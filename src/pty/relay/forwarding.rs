//! Signals to the wrapper, most of which are meant for the program.

use super::Relay;
use crate::os::signals::{self, Received, Sender};
use crate::pty::{Host, subshell};

/// The ways to tell a run to end.
pub const ENDING_SIGNALS: [i32; 5] =
    [libc::SIGHUP, libc::SIGINT, libc::SIGQUIT, libc::SIGTERM, libc::SIGKILL];

impl<H: Host> Relay<'_, H> {
    /// Returns whether the wrapper has been continued.
    pub(super) fn handle_signals(&mut self) -> bool {
        let mut continued = false;
        for Received { signal, sender } in self.signals.pending() {
            if ENDING_SIGNALS.contains(&signal) {
                self.told_to_end = Some(signal);
                subshell::forget();
            }
            if ![libc::SIGCHLD, libc::SIGWINCH, libc::SIGCONT].contains(&signal) {
                self.host.disturbed();
            }
            // On macOS, take it for a key whenever the terminal still makes signals of keys.
            let is_key =
                sender == Sender::Terminal || crate::os::is_like_macos() && self.shares_keyboard();
            match signal {
                libc::SIGHUP => self.host.hung_up(),
                libc::SIGTERM => self.host.terminated(),
                libc::SIGINT if is_key => self.host.interrupted(),
                libc::SIGTSTP if is_key => self.host.typed_suspend(),
                _ => {}
            }
            match signal {
                // The program's pid may be another's by now.
                _ if self.exit.is_some() => {}
                libc::SIGCHLD => {}
                libc::SIGWINCH => self.copy_size(),
                libc::SIGCONT => {
                    continued = true;
                    self.after_outside_stop();
                }
                // A terminal or a shell sends these signals to a whole job.
                libc::SIGHUP
                | libc::SIGINT
                | libc::SIGQUIT
                | libc::SIGTSTP
                | libc::SIGTTIN
                | libc::SIGTTOU => {
                    signals::send(-self.program, signal);
                }
                _ => signals::send(self.program, signal),
            }
        }
        subshell::pass_end_on();
        continued
    }

    /// `kill %1` means the whole job and `kill PID` one process, but they look alike. So the
    /// program gets it first, and what it leaves behind only if it has not dealt with it.
    pub(super) fn terminate_rest_of_job(&self) {
        if rustix::process::getpgrp() == rustix::process::getpid() {
            signals::send(-self.program, libc::SIGTERM);
        }
    }
}
