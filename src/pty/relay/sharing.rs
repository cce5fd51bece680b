//! Leaves the keyboard to others until a program with redirected input shows that it wants it.
//!
//! In `sudo cat log | ray-wrap -- claude`, the password is for `sudo`; after `ray-wrap -- server &`
//! in a script, the keys are the script's. But `git diff | ray-wrap -- less` reads `/dev/tty`.

use std::time::Duration;

use super::Relay;
use crate::os::clock::now;
use crate::pty::Host;
use crate::pty::terminal::{KeyAccess, Standing, same_modes};

/// Whoever else waits for a line has long taken it by then.
const UNCLAIMED: Duration = Duration::from_millis(400);

/// No event tells of a change of modes, but it comes with the start or with a prompt. One that
/// does not is noticed at the next typed line.
pub const WATCHFULNESS: Duration = Duration::from_secs(2);

impl<H: Host> Relay<'_, H> {
    pub(super) fn shares_keyboard(&self) -> bool {
        self.terminal.keyboard == KeyAccess::Shared && self.standing == Standing::Foreground
    }

    pub(super) fn is_watchful(&self) -> bool {
        self.shares_keyboard() && now() < self.watchful_until
    }

    pub(super) fn watch_shared_keyboard(&mut self, activity: bool) {
        if activity {
            self.watchful_until = now() + WATCHFULNESS;
        }
        self.take_keyboard_if_wanted();
        self.pass_unclaimed_lines();
    }

    /// A program that sets its terminal's modes is about to read from it.
    pub(super) fn take_keyboard_if_wanted(&mut self) {
        if self.shares_keyboard()
            && self.exit.is_none()
            && self.program_modes().is_some_and(|modes| !same_modes(&modes, &self.given_modes))
        {
            self.terminal.keyboard = KeyAccess::Own;
            let typed = self.terminal.enter_raw_mode();
            self.to_program.extend(typed);
        }
    }

    /// A program that only reads a line gives no sign, so it gets those that nobody else takes.
    fn pass_unclaimed_lines(&mut self) {
        if !self.shares_keyboard() || !self.terminal.has_line() {
            self.line_waits_since = None;
        } else if *self.line_waits_since.get_or_insert_with(now) + UNCLAIMED <= now() {
            self.to_program.extend(self.terminal.typed_lines());
            self.line_waits_since = None;
        }
    }
}
