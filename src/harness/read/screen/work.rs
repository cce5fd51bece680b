//! Work that shows by behaviour: motion, a prompt that has yet to come back, or a reply.

use std::time::Duration;

use super::frame::Frame;
use super::level::Level;
use super::{Exchange, InputSeen, ScreenReader, shape};
use crate::harness::{Keyboard, Meaning};
use crate::state::Activity::Working;
use crate::state::{Evidence, Time};

/// How long after a prompt its work may begin to show.
const EXPECTATION: Duration = Duration::from_secs(5);
/// How long the screen has to be still for the work to be over.
const STILL: Duration = Duration::from_millis(400);
/// What answers sooner than this has asked no model.
const THOUGHT: Duration = Duration::from_secs(1);
/// How long a prompt with no sign of work may be waiting for its reply.
const SILENCE_LIMIT: Duration = Duration::from_secs(20);
/// How long an agent that has begun to print may take to read keys.
const START_LIMIT: Duration = Duration::from_secs(2);

impl ScreenReader {
    pub(super) fn motion(&mut self, frame: &Frame, now: Time) -> Option<Level> {
        let (exchange, began) = (self.exchange?, self.began());
        // After a dialog, the work that it held up needs a moment to show.
        let answered =
            self.user.last_time().filter(|_| exchange.is_disturbed).map(|key| key + STILL);
        // An interrupt may leave a spinner standing (cline-interrupt).
        let stalled = self.motion.stalled_until(began).filter(|_| !exchange.is_disturbed);
        // Where a hint has come and gone, a timer that goes on is no part of the work.
        let still_at = self
            .motion
            .still_at(began, !exchange.has_hint, STILL)
            .max(answered.or(stalled).unwrap_or_default());
        let is_moving = match self.is_at_work() {
            true => now < still_at,
            // Lines that only scroll by are as likely a REPL's or a log's.
            false if self.is_expected(now) && !exchange.is_command && !exchange.has_hint => {
                self.motion.ticks(began, now) || frame.layout.is_framed && self.motion.streams(now)
            }
            // Work that resumes by itself, as for a queued prompt, has a spinner. One in the footer
            // after a command is only something loading (copilot-clear).
            false => self.motion.spins(exchange.ended.unwrap_or(began), !exchange.is_command, now),
        };
        self.exchange.as_mut().filter(|_| is_moving)?.has_work = true;
        self.deadline = Some(still_at.max(now + STILL / 4));
        Some((Evidence::SeemsAtWork, shape("motion")))
    }

    /// A program that waits for keys only at its prompt has left that, and not just to quit.
    pub(super) fn is_between_prompts(&mut self, keyboard: Keyboard, now: Time) -> bool {
        let is_line = self.input == InputSeen::Line;
        let is_command = self.exchange.is_some_and(|exchange| exchange.is_command);
        let is_at_work = self.shown() == Some(Working);
        if self.input == InputSeen::Never {
            let is_answered = self.has_rested && self.user.last_time().is_some();
            return !self.is_agent() && (is_at_work || is_answered && self.is_unread(keyboard));
        }
        (is_line || self.is_unread(keyboard))
            && (is_at_work
                || is_line && !self.is_agent()
                || self.is_expected(now)
                    && (!is_command || is_line && self.is_past(self.began() + THOUGHT, now)))
    }

    /// It has an agent's name, and has printed for a while without ever reading a key.
    pub(super) fn is_namesake(&mut self, frame: &Frame, keyboard: Keyboard, now: Time) -> bool {
        let printed = frame.layout.status().map(|(at, _)| self.motion.since(at)).min();
        self.manner.may_be_namesake
            && keyboard != Keyboard::Read
            && !frame.layout.view.expects_keys
            && self.input == InputSeen::Never
            && (self.shown() == Some(Working)
                || printed.is_some_and(|since| self.is_past(since + START_LIMIT, now)))
    }

    /// A stranger has taken words into a box, and has shown nothing of its own since.
    pub(super) fn is_unanswered(&mut self, frame: &Frame, now: Time) -> bool {
        let is_open = |it: Exchange| !it.is_disturbed && it.ended.is_none();
        !self.is_agent()
            && frame.layout.is_enclosed()
            && frame.reply.is_empty()
            && is_prose(&self.sent)
            && self.exchange.is_some_and(is_open)
            && self.has_taken_prompt(frame)
            && !self.is_past(self.began() + SILENCE_LIMIT, now)
    }

    /// An agent's reply shows that there was work, though nothing has moved. Returns whether that
    /// work has yet to be told.
    pub(super) fn note_reply(&mut self, frame: &Frame, now: Time) -> bool {
        let (layout, began) = (&frame.layout, self.began());
        let was_at_work = self.shown() == Some(Working);
        let is_first_sign = self.exchange.is_some_and(|it| it.has_prompt && !it.has_work)
            && (was_at_work || self.has_taken_prompt(frame))
            && frame.reply.clone().any(|at| began <= self.motion.since(at));
        // Unlike a REPL, a stranger takes words, and has a box or else takes its time to answer them.
        let converses = || {
            let is_worded = frame.has_sentence() || frame.matches(Meaning::Error).next().is_some();
            let has_thought = is_worded && began + THOUGHT <= now && !layout.has_repl_prompt();
            (self.has_conversed || is_prose(&self.sent))
                && (layout.is_enclosed() || has_thought && !self.is_remote())
        };
        if !is_first_sign || !(self.is_agent() || converses()) {
            return false;
        }
        self.has_conversed = true;
        self.exchange.iter_mut().for_each(|exchange| exchange.has_work = true);
        !was_at_work && !self.is_past(now + STILL, now)
    }

    /// It has gone from the input into the conversation, and the user has done nothing since.
    fn has_taken_prompt(&self, frame: &Frame) -> bool {
        frame.layout.echo.is_some()
            && self.user.draft != self.sent
            && self.user.last_time() == Some(self.began())
    }

    /// Whether work is going on, or is about to.
    pub(super) fn is_expected(&self, now: Time) -> bool {
        let is_open = |exchange: Exchange| match exchange.ended {
            // A frame that is half drawn looks like rest (hermes-deny).
            Some(ended) if exchange.has_work => {
                now <= ended + STILL && self.user.last_time() < Some(ended)
            }
            _ => now <= exchange.began + EXPECTATION,
        };
        self.is_at_work() || self.exchange.is_some_and(is_open)
    }
}

/// Words, as opposed to code or to a short answer.
fn is_prose(text: &str) -> bool {
    let is_unspaced = text.chars().filter(|c| c.is_alphabetic() && c.len_utf8() >= 3).count() >= 4;
    (is_unspaced || text.split(' ').count() >= 3)
        && text.starts_with(char::is_alphabetic)
        && !text.contains(['=', '(', '{', ';', '|', '<', '&'])
}
