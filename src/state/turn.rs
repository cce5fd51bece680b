//! Infers the state of a program that sends no status reports, from hooks, glyphs, marks and keys.
//!
//! The sources overlap and arrive in either order, so each rule says what it may not undo.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::dialogs::Dialogs;
use super::record::Record;
use super::{Glyph, Key, KeyHabits, Mark, Signal, Source, State, Time};

/// How long a glyph that only says "not working" waits for the hook that says why.
const HOOK_GRACE: Duration = Duration::from_millis(150);
/// How long Esc or Ctrl-C explains the end of a turn, and counts towards a double press.
const CANCEL_MEMORY: Duration = Duration::from_secs(2);
/// Longer than the time between two frames of any title's spinner.
const SPINNER_FRAME: Duration = Duration::from_millis(1500);
/// How long a hook's "finished" waits for a title that has no spinner, and for the screen.
const TITLE_GRACE: Duration = Duration::from_millis(300);
const MARKED_FAILURE: &str = "The request failed";

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Turn {
    pub record: Record,
    glyph: Option<Glyph>,
    /// The title has shown work, so it will show when work goes on.
    title_tells_work: bool,
    /// Until when the title's claim of work outweighs a hook's that the reply is over.
    title_trusted_until: Time,
    resting: Option<(Time, Source)>,
    hooks_heard: bool,
    dialogs: Dialogs,
    /// A key has come, so there is a wrapper, which sees the screen too.
    watched: bool,
    subagents: usize,
    in_chore: bool,
    /// A hook has said that the reply is over, but something else still showed work.
    finishing: bool,
    stumble: Option<String>,
    refused: bool,
    cancels: Option<(Time, u8)>,
}

impl Turn {
    pub fn new(state: State, now: Time) -> Self {
        Self { record: Record::new(state, Source::Process, now), ..Self::default() }
    }

    pub fn hear(&mut self, signal: &Signal, now: Time) {
        self.hooks_heard = true;
        let (state, watched) = (self.record.state, self.watched);
        // A queued prompt, or a hook of the user's, can carry a turn past the end of its reply.
        let title_works = self.title_tells_work && self.glyph == Some(Glyph::Is(State::Working));
        let still_at_work = state.is_mid_turn() && (title_works || self.subagents > 0);
        let mut set = |state: State, message: &str| self.set(state, Source::Hook, message, now);
        match signal {
            Signal::Prompt { .. } => {
                set(State::Working, "");
                self.cancels = None;
                // With no glyph to correct it, a missed end would hold up every later turn.
                if self.glyph.is_none() {
                    self.subagents = 0;
                }
            }
            Signal::Finished { .. } if still_at_work => {
                self.finishing = true;
                self.title_trusted_until = self.title_trusted_until.max(now + TITLE_GRACE);
            }
            Signal::Finished { .. } => set(State::Done, ""),
            Signal::Interrupted => set(State::Idle, ""),
            Signal::SessionEnded if state != State::Done => set(State::Idle, ""),
            Signal::Chore if watched && !state.is_mid_turn() => {
                set(State::Working, "");
                self.in_chore = true;
            }
            Signal::SubagentStarted => self.subagents += 1,
            Signal::SubagentEnded => self.subagents = self.subagents.saturating_sub(1),
            Signal::Busy | Signal::Advanced if self.dialog_outlasts_tool() => {}
            Signal::Advanced if self.in_chore => {}
            Signal::Busy => self.set(State::Working, Source::Hook, "", now),
            Signal::Advanced if state.is_mid_turn() || self.record.source == Source::Key => {
                self.set(State::Working, Source::Hook, "", now);
            }
            Signal::Dialog { kind, message } => {
                self.set(State::Question, Source::Hook, message, now);
                self.dialogs.open(kind, watched);
            }
            Signal::Answered { id, refused }
                if state == State::Question || self.record.source == Source::Key =>
            {
                if self.dialogs.close(id) {
                    self.set(State::Working, Source::Hook, "", now);
                }
                self.refused = *refused;
            }
            Signal::Settled if state.is_mid_turn() => {
                let end = if self.refused { State::Idle } else { State::Done };
                self.set(end, Source::Hook, "", now);
            }
            // The end of its progress report, or a mark, will tell that it has given up.
            Signal::Stumbled { message }
                if state.is_mid_turn() && (watched || self.glyph.is_some()) =>
            {
                self.stumble = Some(message.clone());
            }
            Signal::Failed { .. } | Signal::Stumbled { .. } if self.was_cancelled(now) => {
                self.set(State::Idle, Source::Hook, "", now);
            }
            Signal::Failed { message } => self.set(State::Error, Source::Hook, message, now),
            Signal::Stumbled { message } => {
                // Nothing will show whether it is retried, except the turn moving on.
                self.set(State::Error, Source::Hook, message, now);
                self.stumble = Some(message.clone());
            }
            Signal::Advanced if self.stumble.is_some() => {
                self.set(State::Working, Source::Hook, "", now);
            }
            _ => {}
        }
    }

    /// Returns whether the glyph is news: a spinner's next frame must not close a dialog.
    pub fn see(&mut self, glyph: Glyph, source: Source, now: Time) -> bool {
        let state = self.record.state;
        let title_works = source == Source::Title && glyph == Glyph::Is(State::Working);
        self.title_tells_work |= title_works;
        if title_works && self.glyph == Some(glyph) {
            self.title_trusted_until = now + SPINNER_FRAME;
        }
        let wrongly_ended = self.record.source == Source::Key
            && state == State::Idle
            && glyph == Glyph::Is(State::Working)
            && !self.was_cancelled(now);
        if self.glyph.replace(glyph) == Some(glyph) && !wrongly_ended {
            return false;
        }
        match glyph {
            Glyph::Is(shown) if shown == state && self.record.source != Source::Process => {
                self.resting = None;
            }
            Glyph::Is(shown) => self.set(shown, source, "", now),
            _ if self.record.source == Source::Process => self.set(State::Idle, source, "", now),
            Glyph::Paused if state == State::Question => {}
            Glyph::Resting if self.finishing => self.rest(source, now),
            _ if state.is_mid_turn() && self.hooks_heard => self.resting = Some((now, source)),
            _ if state.is_mid_turn() => self.rest(source, now),
            _ => {}
        }
        true
    }

    /// Returns whether the mark is news.
    pub fn read(&mut self, mark: Mark, now: Time) -> bool {
        let glyph_will_tell = self.glyph == Some(Glyph::Is(State::Working));
        match (mark, self.stumble.clone()) {
            // A hook calls a turn finished even if it failed half way, and this can come late.
            (Mark::Failure, _) if self.record.state == State::Done && glyph_will_tell => {
                self.set(State::Error, Source::Screen, MARKED_FAILURE, now);
            }
            _ if !self.record.state.is_mid_turn() => return false,
            (Mark::NoDialog, _) if self.dialogs.may_be_answered() => {
                self.set(State::Working, Source::Screen, "", now);
            }
            (Mark::NoDialog, _) => return false,
            (Mark::Success, _) if self.in_chore => self.set(State::Done, Source::Screen, "", now),
            _ if self.in_chore => self.set(State::Idle, Source::Screen, "", now),
            (Mark::Failure, None) => self.stumble = Some(MARKED_FAILURE.to_owned()),
            (Mark::Success, Some(_)) => self.stumble = None,
            (Mark::GivingUp, Some(_)) if !glyph_will_tell => self.rest(Source::Screen, now),
            _ => return false,
        }
        true
    }

    /// The harness shows no conversation any more, so how the last one ended is old news.
    pub fn start_afresh(&mut self, now: Time) {
        if !self.record.state.is_mid_turn() {
            self.set(State::Idle, Source::Title, "", now);
        }
    }

    /// Returns whether the key bore on the state, or may yet.
    pub fn press(&mut self, key: Key, habits: KeyHabits, now: Time) -> bool {
        let state = self.record.state;
        let mut news = !std::mem::replace(&mut self.watched, true);
        news |= state == State::Question && self.dialogs.touch(key);
        let cancels = matches!(key, Key::Escape | Key::Interrupt) && state.is_mid_turn();
        let mut presses = 0;
        if cancels {
            let earlier = self.cancels.filter(|_| self.was_cancelled(now));
            presses = earlier.map_or(0, |(_, presses)| presses).saturating_add(1);
            self.cancels = Some((now, presses));
        }
        // A glyph that shows this very state will also show its end.
        let glyph_will_tell = self.glyph == Some(Glyph::Is(state));
        let next = match state {
            _ if glyph_will_tell => None,
            State::Question if !habits.answer_dialogs => None,
            State::Question if key == Key::Escape && self.dialogs.has_form() => None,
            State::Question if cancels => Some(State::Idle),
            State::Question if matches!(key, Key::Enter | Key::Digit) && !self.title_tells_work => {
                news = true;
                let is_certain = key == Key::Enter || !habits.digit_needs_mark;
                (self.dialogs.answer() && is_certain).then_some(State::Working)
            }
            State::Working if cancels && self.in_chore => Some(State::Idle),
            State::Working if cancels && habits.escapes_to_interrupt > 0 && self.hooks_heard => {
                (key == Key::Interrupt || presses >= habits.escapes_to_interrupt)
                    .then_some(State::Idle)
            }
            _ => None,
        };
        if let Some(next) = next {
            self.set(next, Source::Key, "", now);
        }
        news || cancels || next.is_some()
    }

    pub fn deadline(&self) -> Option<Time> {
        match self.resting {
            Some((since, _)) => Some(since + HOOK_GRACE),
            None => (self.finishing && self.subagents == 0 && self.title_tells_work)
                .then_some(self.title_trusted_until),
        }
    }

    pub fn tick(&mut self, now: Time) {
        if self.deadline().is_some_and(|deadline| deadline <= now) {
            self.rest(self.resting.map_or(Source::Hook, |(_, source)| source), now);
        }
    }

    fn rest(&mut self, source: Source, now: Time) {
        let cancelled = self.was_cancelled(now) || self.record.state == State::Question;
        match self.stumble.take() {
            _ if cancelled => self.set(State::Idle, source, "", now),
            Some(message) => self.set(State::Error, source, &message, now),
            None if self.finishing => self.set(State::Done, Source::Hook, "", now),
            // A turn that finishes has a hook to say so.
            None if self.hooks_heard => self.set(State::Idle, source, "", now),
            None => self.set(State::Done, source, "", now),
        }
    }

    fn dialog_outlasts_tool(&mut self) -> bool {
        self.record.state == State::Question
            && (self.dialogs.outlast_tool() || self.glyph == Some(Glyph::Is(State::Question)))
    }

    fn was_cancelled(&self, now: Time) -> bool {
        self.cancels.is_some_and(|(at, _)| now < at + CANCEL_MEMORY)
    }

    fn set(&mut self, state: State, source: Source, message: &str, now: Time) {
        self.record.set(state, source, message, now);
        self.resting = None;
        self.stumble = None;
        (self.refused, self.finishing, self.in_chore) = (false, false, false);
        if state != State::Question {
            self.dialogs = Dialogs::default();
        }
        if !state.is_mid_turn() {
            self.subagents = 0;
        }
    }
}
