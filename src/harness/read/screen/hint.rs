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
    pub(super) fn hint(&mut self, frame: &Frame, now: Time) -> Option<Level> {
        let is_live = |found: &&Match| match found.position {
            Position::AboveInput(at) => self.is_status(frame, at, &found.cue, now),
            _ => true,
        };
        let found: Vec<&Match> = frame.matches(Meaning::Working).filter(is_live).collect();
        let (idle, found): (Vec<&Match>, _) =
            found.into_iter().partition(|found| self.is_idle(found, now));
        self.idle_hints = idle.iter().map(|found| found.cue.detail.clone()).collect();

        let layout = &frame.layout;
        // Above a bare prompt it is what a REPL has printed, and a menu has an `esc to cancel` too.
        let is_plausible = self.is_agent()
            || self.input > InputSeen::Never && (layout.is_framed || layout.input.is_none());
        let is_menu = self.is_covered && layout.dialog.is_some();
        let hint =
            found.into_iter().find(|found| (is_plausible || !found.is_inherited) && !is_menu)?;

        if let Position::AboveInput(at) = hint.position {
            self.deadline = Some(self.motion.since(at) + HINT_LIMIT);
        }
        if let Some(exchange) = &mut self.exchange {
            (exchange.has_work, exchange.has_hint) = (true, true);
        }
        // Only what moves once the hint has gone shows that work goes on without it.
        self.motion.restart(now);
        // With the row as it first was: its spinner and its timer would make every look news.
        let cue = self.as_told(&hint.cue).cloned();
        let cue = cue.unwrap_or_else(|| Cue { message: String::new(), ..hint.cue.clone() });
        let evidence =
            if hint.is_inherited { Evidence::SeemsAtWork } else { Evidence::Shows(Some(Working)) };
        Some((evidence, self.withheld(cue)))
    }

    /// Whether a hint in that row above the input is the program's status, and no quotation.
    fn is_status(&self, frame: &Frame, at: usize, cue: &Cue, now: Time) -> bool {
        let (is_new, is_below_reply) =
            (self.began() <= self.motion.since(at), frame.reply.end <= at);
        let is_first_sign = self.is_expected(now)
            && self.exchange.is_some_and(|it| {
                !it.has_work || it.ended.is_none() && !it.has_hint || self.shown() == Some(Blocked)
            });
        // One with a timer may have a new caption.
        let is_timed = self.is_at_work() && is_below_reply && cue.detail.contains(char::is_numeric);
        is_new && (is_first_sign || is_timed)
            || is_below_reply && self.as_told(cue).is_some()
            || self.motion.is_ticking(at)
    }

    /// Whether the hint has come with no work: with a draft, or in a footer with no prompt sent.
    fn is_idle(&self, found: &Match, now: Time) -> bool {
        let is_typed = self.user.has_draft && self.user.cause(now) == Cause::User;
        let is_unasked = found.position == Position::Footer
            && !self.is_expected(now)
            && (!self.is_agent() || self.user.recent_act(now).is_some());
        self.idle_hints.contains(&found.cue.detail)
            || self.shown() != Some(Working) && (is_typed || is_unasked)
    }

    /// What the level was last told with, if that has the same words.
    fn as_told(&self, cue: &Cue) -> Option<&Cue> {
        let told = &self.told.level.as_ref()?.cue;
        (letters(&told.detail) == letters(&cue.detail)).then_some(told)
    }
}
