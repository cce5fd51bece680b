//! Work that the screen tells of in words, such as `esc to interrupt`.

use std::time::Duration;

use super::frame::Frame;
use super::level::Level;
use super::{InputSeen, ScreenReader};
use crate::harness::Meaning;
use crate::harness::read::rules::{Match, Position};
use crate::screen::{Cause, letters};
use crate::state::Activity::{Blocked, Working};
use crate::state::{Cue, Evidence, Time};

/// How long a hint above the input counts without changing. A reply may quote one.
pub(super) const HINT_LIMIT: Duration = Duration::from_secs(4);

impl ScreenReader {
    /// Words such as `esc to interrupt`.
    pub(super) fn hint(&mut self, frame: &Frame, now: Time) -> Option<Level> {
        let (layout, is_expected) = (&frame.layout, self.is_expected(now));
        let is_live = |found: &&Match| match found.position {
            Position::AboveInput(at) => {
                let since = self.motion.since(at);
                let is_first_sign = is_expected
                    && self.began() <= since
                    && self.exchange.is_some_and(|it| {
                        !it.has_work
                            || it.ended.is_none() && !it.has_hint
                            || self.shown() == Some(Blocked)
                    });
                let is_told = frame.reply.end <= at
                    && self.told.level.as_ref().is_some_and(|told| {
                        letters(&told.cue.detail) == letters(&found.cue.detail)
                    });
                // One with a timer may have a new caption.
                let is_timed = self.is_at_work()
                    && self.began() <= since
                    && frame.reply.end <= at
                    && found.cue.detail.contains(char::is_numeric);
                is_first_sign || is_told || is_timed || self.motion.is_ticking(at)
            }
            _ => true,
        };
        let found: Vec<&Match> = frame.matches(Meaning::Working).filter(is_live).collect();
        let is_typed = self.user.has_draft && self.user.cause(now) == Cause::User;
        let is_unasked = !is_expected && (!self.is_agent() || self.user.recent_act(now).is_some());
        let is_idle = |found: &&&Match| {
            self.idle_hints.contains(&found.cue.detail)
                || self.shown() != Some(Working)
                    && (is_typed || is_unasked && found.position == Position::Footer)
        };
        self.idle_hints =
            found.iter().filter(is_idle).map(|found| found.cue.detail.clone()).collect();
        // Above a bare prompt it is what a REPL has printed, and a menu has an `esc to cancel` too.
        let is_plausible = |found: &Match| {
            !found.is_inherited
                || self.is_agent()
                || self.input > InputSeen::Never && (layout.is_framed || layout.input.is_none())
        };
        let is_menu = self.is_covered && layout.dialog.is_some();
        let hint = found.into_iter().find(|found| {
            is_plausible(found) && !is_menu && !self.idle_hints.contains(&found.cue.detail)
        })?;
        if let Position::AboveInput(at) = hint.position {
            self.deadline = Some(self.motion.since(at) + HINT_LIMIT);
        }
        if let Some(exchange) = &mut self.exchange {
            (exchange.has_work, exchange.has_hint) = (true, true);
        }
        // Only what moves once the hint has gone shows that work goes on without it.
        self.motion.restart(now);
        // With the row as it first was: its spinner and its timer would make every look news.
        let told = self
            .told
            .level
            .as_ref()
            .map(|told| &told.cue)
            .filter(|told| letters(&told.detail) == letters(&hint.cue.detail));
        let cue = self.withheld(
            told.cloned().unwrap_or_else(|| Cue { message: String::new(), ..hint.cue.clone() }),
        );
        Some((
            if hint.is_inherited { Evidence::SeemsAtWork } else { Evidence::Shows(Some(Working)) },
            cue,
        ))
    }
}
