//! Job control: the program stands on its PTY as the wrapper stands on the real terminal.
//!
//! In the background the kernel itself then stops a program that reads or sets modes, before it
//! can draw over the shell, and the wrapper stops with it.

use rustix::termios::{self, LocalModes, OptionalActions, Termios};

use super::Relay;
use crate::os::signals;
use crate::pty::Host;
use crate::pty::leader::Order;
use crate::pty::terminal::{self, Standing, same_modes};

impl<H: Host> Relay<'_, H> {
    /// The program has been stopped by `signal`. Returns once both run again.
    pub(super) fn stop(&mut self, signal: i32) {
        if self.leader.has_news() {
            return;
        }
        // An old SIGCONT must not be taken for the one that ends this stop.
        self.handle_signals();
        let wants_terminal = matches!(signal, libc::SIGTTIN | libc::SIGTTOU);
        let mut continued = true;
        if !(wants_terminal && self.has_been_raised()) {
            self.standing = Standing::Background;
            self.drain_program();
            self.host.suspend(&mut self.to_terminal);
            self.flush_terminal();
            self.terminal.leave_raw_mode();
            // The terminal would have stopped an enclosing script too.
            signals::stop(signal, signal != libc::SIGSTOP);
            // What `kill %1` sends has to be there before the program can stop again.
            continued = self.handle_signals();
        }
        if self.standing != Standing::Foreground {
            self.check_standing();
        }
        // With no shell left to stop for, it is better off waiting for keys than spinning.
        let in_front = self.standing == Standing::Foreground || wants_terminal && !continued;
        self.leader.order(if in_front { Order::Foreground } else { Order::Background });
        self.leader.order(Order::Continue);
    }

    /// Whether the program asked for the terminal between `fg` and our acting on it.
    fn has_been_raised(&self) -> bool {
        let front = self.master.as_ref().and_then(|master| termios::tcgetpgrp(master).ok());
        self.terminal.standing() == Standing::Foreground
            && (self.standing == Standing::Background
                || front.is_some_and(|group| group.as_raw_nonzero().get() == self.program))
    }

    /// After a SIGSTOP to the wrapper itself, the shell has put its own modes back.
    pub(super) fn after_outside_stop(&mut self) {
        let is_cooked = |modes: Termios| modes.local_modes.contains(LocalModes::ISIG);
        if self.standing != Standing::Foreground || self.yield_if_displaced() {
            return;
        }
        if self.terminal.is_raw() && self.terminal.modes().is_ok_and(is_cooked) {
            self.check_standing();
        }
    }

    /// Returns whether the shell has taken the terminal without our having given it up.
    pub(super) fn yield_if_displaced(&mut self) -> bool {
        let displaced = self.terminal.standing() == Standing::Background;
        if displaced {
            self.standing = Standing::Background;
            self.host.suspend(&mut self.to_terminal);
            self.leader.order(Order::Background);
        }
        displaced
    }

    /// Takes the terminal if the shell has given it to us.
    pub(super) fn check_standing(&mut self) {
        if self.master.is_none() {
            return;
        }
        self.standing = self.terminal.standing();
        if self.standing != Standing::Foreground {
            return;
        }
        self.terminal.leave_raw_mode();
        if std::mem::take(&mut self.modes_are_provisional)
            && self.program_modes().is_some_and(|modes| same_modes(&modes, &self.given_modes))
            && let Ok(real) = self.terminal.modes()
// Through the master, macOS would discard the output that waits.
&& let Ok(slave) = terminal::open(&self.slave_path)
        {
            let _ = termios::tcsetattr(slave, OptionalActions::Now, &real);
            self.given_modes = real;
        }
        let typed = self.terminal.enter_raw_mode();
        if !typed.is_empty() {
            self.host.disturbed();
        }
        self.to_program.extend(typed);
        self.leader.order(Order::Foreground);
        self.copy_size();
        self.host.take_terminal();
    }
}
