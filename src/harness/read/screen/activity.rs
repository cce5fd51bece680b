//! Whether the screen shows work: by a hint such as `esc to interrupt`, or by what moves.

use std::time::Duration;

use super::{EXPECTATION, MENU_DELAY, ScreenReader, is_within};
use crate::harness::read::rules::Match;
use crate::harness::{Keyboard, Meaning, Situation};
use crate::screen::Layout;
use crate::state::Activity::{Blocked, Resting, Working};
use crate::state::{Activity, Cue, Evidence, Outcome, Time};

/// What is drawn this soon after a key is the key's doing.
const ECHO: Duration = Duration::from_millis(300);
/// How long the screen has to be still for a turn to be over, with and without a hint gone too.
const STILL_AFTER_HINT: Duration = Duration::from_millis(120);
const STILL: Duration = Duration::from_millis(700);
/// A status row with a timer changes at least this often.
const STATUS_TICK: Duration = Duration::from_millis(2200);
/// On a loaded machine, one that is known to be a timer can stall for this long.
const STALLED_TICK: Duration = Duration::from_secs(8);

impl ScreenReader {
    pub(super) fn activity(
        &mut self,
        layout: &Layout,
        situation: Situation,
        now: Time,
    ) -> (Option<Activity>, Cue) {
        let was = self.shown();
        let is_in_turn = was > Some(Resting) && self.work.is_seen;
        let is_expected = is_in_turn
            || self.user.has_prompted
                && (situation.is_mid_turn && situation.has_spoken
                    || is_within(self.user.entered, EXPECTATION, now));
        self.motion.note(
            layout,
            is_expected,
            self.user.has_prompted,
            is_within(self.user.acted, ECHO, now),
            now,
        );
        if let Some(cue) =
            self.line_prompt(layout, situation, now).or_else(|| self.dialog(layout, situation, now))
        {
            self.motion.restart(now);
            return (Some(Blocked), cue);
        }
        // A menu of the user's own has an `esc to cancel` too.
        if let Some(cue) =
            self.hint(layout, is_expected, situation, now).filter(|_| !self.has_own_menu)
        {
            self.work.has_hint = true;
            // Only what moves once the hint has gone shows that work goes on without it.
            self.motion.restart(now);
            self.work.is_seen |= self.user.has_prompted;
            return (Some(Working), cue);
        }
        let shape = |name: &str| Cue { rule: format!("shape.{name}"), ..Cue::default() };
        let still_at =
            self.motion.still_at(if self.work.has_hint { STILL_AFTER_HINT } else { STILL });
        // After a dialog, the work that it held up needs a moment to show.
        let answered =
            self.user.entered.max(self.user.acted).filter(|_| is_in_turn && !self.work.has_hint);
        let still_at = still_at.max(
            answered
                .filter(|_| was == Some(Blocked) || self.work.is_disturbed)
                .map_or(Time::ZERO, |time| time + STILL),
        );
        // Lines that only scroll by are as likely a REPL's or a log's.
        let counts_any_motion = is_expected && (is_in_turn || !self.work.is_command);
        let begins = self.motion.spins(counts_any_motion, now)
            || counts_any_motion && layout.is_framed && self.motion.streams(now);
        let is_told_over =
            matches!(self.outcome(layout), Some((Outcome::Failed | Outcome::Interrupted, _)))
                && !self.motion.spins(true, now);
        if self.user.has_prompted && begins && !is_in_turn
            || is_in_turn && now < still_at && !is_told_over
        {
            self.work.is_seen = true;
            self.deadline = Some(still_at.max(now + STILL_AFTER_HINT));
            return (Some(Working), shape("motion"));
        }
        let takes_keys = situation.keyboard != Keyboard::Unread
            && (situation.expects_keys || layout.has_shell_prompt());
        match layout.input {
            Some(_) => (Some(Resting), shape("input")),
            // A line program between two prompts, however quiet.
            None if !takes_keys
                && self.has_had_input
                && !situation.has_spoken
                && (was == Some(Working) || !self.is_agent() || is_expected) =>
            {
                (Some(Working), shape("no-input"))
            }
            None if takes_keys && !self.has_had_input && !self.is_agent() => {
                (Some(Resting), shape("input"))
            }
            None => (None, Cue::default()),
        }
    }

    /// Words such as `esc to interrupt`.
    fn hint(
        &mut self,
        layout: &Layout,
        is_expected: bool,
        situation: Situation,
        now: Time,
    ) -> Option<Cue> {
        let found = self.find(Meaning::Working, layout, now);
        let in_footer = |found: &&Match| matches!(found.status, Some((_, true)));
        let is_typed = self.user.has_draft && is_within(self.user.acted, ECHO, now);
        let is_unexpected =
            !is_expected && (!self.is_agent() || is_within(self.user.acted, MENU_DELAY, now));
        let is_at_rest = self.shown() != Some(Working);
        let is_idle_hint = |found: &&Match| {
            self.idle_hints.contains(&found.cue.detail)
                || is_at_rest
                    && (is_unexpected && in_footer(found) || is_typed && !situation.is_mid_turn)
        };
        self.idle_hints =
            found.iter().filter(is_idle_hint).map(|found| found.cue.detail.clone()).collect();
        let hint = found.into_iter().find(|found| {
            // Above a bare prompt it is what a REPL has printed.
            let is_plausible = self.has_had_input && (layout.is_framed || layout.input.is_none());
            !self.idle_hints.contains(&found.cue.detail) && (self.is_agent() || is_plausible)
        })?;
        if let Some((row, false)) = hint.status {
            let since = self.motion.since(row);
            if self.motion.is_ticking(row, &layout.view.rows[row]) {
                self.ticked = Some(since);
            }
            self.deadline = Some(since + self.patience_with(since));
        }
        // Without the spinner and the timer, which would make every look news.
        Some(Cue {
            rule: hint.cue.rule,
            detail: self.said[0]
                .as_ref()
                .filter(|said| {
                    said.evidence == Evidence::Shows(Some(Working)) && !said.cue.detail.is_empty()
                })
                .map_or(hint.cue.detail, |said| said.cue.detail.clone()),
            ..Cue::default()
        })
    }

    /// How long a hint that was drawn at that time counts without changing.
    pub(super) fn patience_with(&self, since: Time) -> Duration {
        if self.ticked == Some(since) { STALLED_TICK } else { STATUS_TICK }
    }
}
