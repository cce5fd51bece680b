//! Whether the screen shows a question, work or rest.

use std::time::Duration;

use super::frame::Frame;
use super::user::Act;
use super::{Exchange, InputSeen, ScreenReader, is_prose, shape};
use crate::harness::read::rules::{Match, Position};
use crate::harness::{Keyboard, Kind, Meaning};
use crate::screen::{Cause, letters};
use crate::state::Activity::{Blocked, Resting, Working};
use crate::state::{Cue, Evidence, Time};

/// How long after a prompt its work may begin to show.
const EXPECTATION: Duration = Duration::from_secs(5);
/// How long the screen has to be still for the work to be over.
const STILL: Duration = Duration::from_millis(400);
/// The same for a question that has no known shape and no known words.
const DIALOG_STILL: Duration = Duration::from_millis(700);
/// What answers sooner than this has asked no model.
const THOUGHT: Duration = Duration::from_secs(1);
/// How long an agent that has begun to print may take to read keys.
const START_LIMIT: Duration = Duration::from_secs(2);
/// How long a hint above the input counts without changing. A reply may quote one.
pub(super) const HINT_LIMIT: Duration = Duration::from_secs(4);

type Level = (Evidence, Cue);

impl ScreenReader {
    pub(super) fn level(&mut self, frame: &Frame, keyboard: Keyboard, now: Time) -> Level {
        self.deadline = None;
        let rest = |cue| (Evidence::Shows(Some(Resting)), cue);
        let blocked = |cue| (Evidence::Shows(Some(Blocked)), cue);
        match self.definition.map(|definition| definition.kind) {
            Some(Kind::Viewer) => return rest(Cue::default()),
            Some(Kind::Follower) => return (Evidence::Shows(None), Cue::default()),
            Some(Kind::Shell) => {
                return self
                    .prompt(frame, Keyboard::Unknown, now)
                    .map_or(rest(Cue::default()), blocked);
            }
            _ => {}
        }
        self.note_cover(frame, now);
        if let Some(cue) =
            self.prompt(frame, keyboard, now).or_else(|| self.dialog(frame, keyboard))
        {
            self.motion.restart(now);
            return blocked(cue);
        }
        if let Some(found) = frame.matches(Meaning::Idle).next() {
            return rest(found.cue.clone());
        }
        if let Some(level) = self.hint(frame, now).or_else(|| self.motion(frame, now)) {
            return level;
        }
        let layout = &frame.layout;
        let takes_keys =
            keyboard != Keyboard::Unread && (layout.view.expects_keys || layout.has_shell_prompt());

        match layout.input {
            _ if self.is_covered && self.shown() == Some(Working) => {
                (Evidence::SeemsAtWork, shape("covered"))
            }
            Some(_) if !self.is_agent() && self.is_unanswered(frame) => {
                (Evidence::SeemsAtWork, shape("no-reply"))
            }
            Some(_) if self.note_reply(frame, now) => (Evidence::SeemsAtWork, shape("reply")),
            Some(_) => rest(shape("input")),
            // A long draft can take the shape from an input.
            None if self.shown() == Some(Resting)
                && self.user.has_draft
                && keyboard == Keyboard::Read =>
            {
                rest(shape("input"))
            }
            None if self.has_lost_input(keyboard) => {
                match self.is_past(self.motion.last_change() + DIALOG_STILL, now) {
                    true => blocked(self.withheld(frame.cue_of_bottom())),
                    false => (Evidence::SeemsAtWork, shape("no-input")),
                }
            }
            None if !takes_keys && self.is_between_prompts(keyboard, now) => {
                (Evidence::SeemsAtWork, shape("no-input"))
            }
            None if self.is_namesake(frame, keyboard, now) => {
                (Evidence::SeemsAtWork, shape("no-keys"))
            }
            None if takes_keys && self.input == InputSeen::Never && !self.is_agent() => {
                rest(shape("input"))
            }
            None => (Evidence::Shows(None), Cue::default()),
        }
    }

    /// Notes whether the user's own menu or view has taken the input's place.
    fn note_cover(&mut self, frame: &Frame, now: Time) {
        let layout = &frame.layout;
        let is_hidden =
            layout.dialog.is_some() || layout.input.is_none() && self.input == InputSeen::Framed;
        let is_asked_for = match self.user.recent_act(now) {
            _ if self.shown() == Some(Blocked) || self.input == InputSeen::Never => false,
            Some(Act::Commanded | Act::Moved) => !self.was_hidden || layout.dialog.is_some(),
            Some(Act::Typed) if self.user.has_command && !self.was_hidden => true,
            // A dialog can come while the next prompt is being typed.
            Some(Act::Typed | Act::Confirmed) => {
                layout.dialog.is_some() && (!self.is_at_work() || layout.input.is_some())
            }
            Some(Act::Prompted) | None => false,
        };
        let asks_consent = layout.dialog.as_ref().is_some_and(|dialog| dialog.asks_consent);
        self.is_covered = is_hidden && !asks_consent && (self.is_covered || is_asked_for);
        self.was_hidden = is_hidden;
    }

    /// A question at the end of a line program's output, as it was before the answer began.
    fn prompt(&mut self, frame: &Frame, keyboard: Keyboard, now: Time) -> Option<Cue> {
        let layout = &frame.layout;
        let (at, _) = layout.status().next().filter(|_| layout.input.is_none()).unzip();
        let at = at.unwrap_or(layout.view.cursor.0);
        let drawn = self.motion.since(at);
        let is_answered = at < layout.view.cursor.0 && Some(drawn) <= self.user.last_time();
        let line = layout.line.as_ref().filter(|_| !is_answered)?;
        let told = self.told.level.as_ref().filter(|_| self.shown() == Some(Blocked));
        let is_open = |cue: &&Cue| !cue.detail.is_empty() && line.text.starts_with(&cue.detail);
        if let Some(open) = told.map(|told| &told.cue).filter(is_open) {
            return Some(open.clone());
        }
        let is_at_shell = self.definition.is_some_and(|definition| definition.kind == Kind::Shell);
        if self.user.has_draft && (is_at_shell || self.user.recent_act(drawn).is_some()) {
            return None;
        }
        // Without known words it takes a program that surely reads, and has stopped there.
        let is_sure = keyboard == Keyboard::Read
            && layout.input.is_none()
            && !self.is_remote()
            && !self.is_agent();
        frame.worded_prompt().or_else(|| {
            let cue = frame.plain_prompt().filter(|_| is_sure)?;
            self.is_past(drawn + DIALOG_STILL, now).then_some(cue)
        })
    }

    fn dialog(&self, frame: &Frame, keyboard: Keyboard) -> Option<Cue> {
        let layout = &frame.layout;
        let has_work = self.exchange.is_some_and(|exchange| exchange.has_work);
        let by_shape = layout.dialog.as_ref().filter(|dialog| {
            // A pager or an editor can display any text, but it shows its cursor or no selection.
            let is_inline = keyboard == Keyboard::Read && !layout.view.is_alternate;
            let is_drawn = (dialog.is_styled || is_inline) && !layout.view.shows_cursor;
            let is_over_input = dialog.is_overlay && layout.input.is_some();
            // One that was there before the last prompt is quoted (copilot-quotes).
            let is_new = self.exchange.is_none_or(|it| {
                dialog.choices.clone().any(|at| it.began <= self.motion.since(at))
            });
            (self.is_agent() || has_work || is_drawn)
                && is_new
                && (!is_over_input || self.exchange.is_some_and(|it| it.ended.is_none()))
        });
        let by_words = || frame.worded_dialog();
        let cue =
            by_shape.filter(|_| !self.is_covered).map(|it| frame.cue_of(it)).or_else(by_words)?;
        Some(self.withheld(cue))
    }

    /// Words such as `esc to interrupt`.
    fn hint(&mut self, frame: &Frame, now: Time) -> Option<Level> {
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

    fn motion(&mut self, frame: &Frame, now: Time) -> Option<Level> {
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

    /// In the middle of its work, a stranger has put something in its input's place and waits for
    /// keys.
    fn has_lost_input(&self, keyboard: Keyboard) -> bool {
        self.input == InputSeen::Framed
            && !self.is_unread(keyboard)
            && self.is_at_work()
            && !self.is_covered
            && !self.is_agent()
    }

    /// A program that waits for keys only at its prompt has left that, and not just to quit.
    fn is_between_prompts(&mut self, keyboard: Keyboard, now: Time) -> bool {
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

    /// One that has read single keys, and now may at most be polling for a line, has stopped that.
    fn is_unread(&self, keyboard: Keyboard) -> bool {
        keyboard == Keyboard::Unread || keyboard == Keyboard::Unknown && self.has_read_keys
    }

    /// It has an agent's name, and has printed for a while without ever reading a key.
    fn is_namesake(&mut self, frame: &Frame, keyboard: Keyboard, now: Time) -> bool {
        let printed = frame.layout.status().map(|(at, _)| self.motion.since(at)).min();
        self.manner.may_be_namesake
            && keyboard != Keyboard::Read
            && !frame.layout.view.expects_keys
            && self.input == InputSeen::Never
            && (self.shown() == Some(Working)
                || printed.is_some_and(|since| self.is_past(since + START_LIMIT, now)))
    }

    fn withheld(&self, mut cue: Cue) -> Cue {
        self.typed.withhold(&mut cue);
        cue
    }

    /// The prompt is the last thing in the conversation, and the user has done nothing since.
    fn is_unanswered(&self, frame: &Frame) -> bool {
        let is_open = |exchange: Exchange| {
            !exchange.is_command
                && !exchange.is_disturbed
                && exchange.ended.is_none()
                && self.user.last_time() == Some(exchange.began)
        };

        frame.layout.is_enclosed()
            && frame.reply.is_empty()
            && self.exchange.is_some_and(is_open)
            && frame.layout.echo.is_some()
            && self.user.draft != self.sent
    }

    /// An agent's reply shows that there was work, though nothing has moved. Returns whether that
    /// work has yet to be told.
    fn note_reply(&mut self, frame: &Frame, now: Time) -> bool {
        let (layout, began) = (&frame.layout, self.began());
        let was_at_work = self.shown() == Some(Working);
        let is_open = |it: Exchange| it.has_prompt && !it.has_work && it.ended.is_none();
        let is_new = |at: usize| began <= self.motion.since(at);
        let is_prompt_taken = layout.echo.is_some() && self.user.last_time() == Some(began);
        if !self.exchange.is_some_and(is_open)
            || !(was_at_work || is_prompt_taken && self.is_expected(now))
            || !frame.reply.clone().any(is_new)
        {
            return false;
        }
        let is_worded = frame.has_sentence() || frame.matches(Meaning::Error).next().is_some();
        self.converses |= is_prose(&self.sent)
            && is_worded
            && began + THOUGHT <= now
            && !layout.has_repl_prompt();
        let is_agent = self.converses || self.is_agent() || layout.is_enclosed();
        self.exchange.iter_mut().for_each(|exchange| exchange.has_work = is_agent);
        is_agent && !was_at_work && !self.is_past(now + STILL, now)
    }

    pub(super) fn began(&self) -> Time {
        self.exchange.map_or(Time::MAX, |exchange| exchange.began)
    }

    /// Whether work is going on, or is about to.
    fn is_expected(&self, now: Time) -> bool {
        let is_open = |exchange: Exchange| match exchange.ended {
            // A frame that is half drawn looks like rest (hermes-deny).
            Some(ended) if exchange.has_work => {
                now <= ended + STILL && self.user.last_time() < Some(ended)
            }
            _ => now <= exchange.began + EXPECTATION,
        };
        self.is_at_work() || self.exchange.is_some_and(is_open)
    }

    /// Asks for another look at that time if it is yet to come.
    fn is_past(&mut self, due: Time, now: Time) -> bool {
        self.deadline = (now < due).then_some(due).into_iter().chain(self.deadline).min();
        due <= now
    }
}
