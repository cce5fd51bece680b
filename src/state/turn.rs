//! Infers the state of a program that sends no status reports, from hooks, glyphs and keys.
//!
//! The sources overlap and arrive in either order, so each rule says what it may not undo.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::record::Record;
use super::{Glyph, Key, KeyHabits, Signal, Source, State, Time};

/// How long a glyph that only says "not working" waits for the hook that says why.
const HOOK_GRACE: Duration = Duration::from_millis(150);
/// How long Esc or Ctrl-C explains the end of a turn, and counts towards a double press.
const CANCEL_MEMORY: Duration = Duration::from_secs(2);
const DIALOG_LIMIT: usize = 64;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Turn {
    pub record: Record,
    glyph: Option<Glyph>,
    resting: Option<(Time, Source)>,
    hooks_heard: bool,
    /// Dialogs that their harness will close by id.
    dialogs: Vec<String>,
    /// A keyboard is watched, and no key has come since the dialog opened.
    dialog_untouched: bool,
    keyboard_watched: bool,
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
        let state = self.record.state;
        let mut set = |state: State, message: &str| self.set(state, Source::Hook, message, now);
        match signal {
            Signal::Prompt { .. } => {
                set(State::Working, "");
                self.cancels = None;
            }
            Signal::Finished { .. } => set(State::Done, ""),
            Signal::Interrupted => set(State::Idle, ""),
            Signal::SessionEnded if state.is_mid_turn() => set(State::Idle, ""),
            Signal::Busy | Signal::Advanced if self.dialog_is_still_open() => {}
            Signal::Busy => self.set(State::Working, Source::Hook, "", now),
            Signal::Advanced if state.is_mid_turn() || self.record.source == Source::Key => {
                self.set(State::Working, Source::Hook, "", now);
            }
            Signal::Dialog { id, message } => {
                self.set(State::Question, Source::Hook, message, now);
                self.dialogs.truncate(DIALOG_LIMIT);
                self.dialogs.extend(id.clone());
                self.dialog_untouched = self.keyboard_watched;
            }
            Signal::Answered { id, refused } if state == State::Question => {
                self.dialogs.retain(|open| open != id);
                if self.dialogs.is_empty() {
                    self.set(State::Working, Source::Hook, "", now);
                }
                self.refused = *refused;
            }
            Signal::Settled if state.is_mid_turn() => {
                let end = if self.refused { State::Idle } else { State::Done };
                self.set(end, Source::Hook, "", now);
            }
            Signal::Stumbled { message } if self.glyph == Some(Glyph::Is(State::Working)) => {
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
            _ if state.is_mid_turn() && self.hooks_heard => self.resting = Some((now, source)),
            _ if state.is_mid_turn() => self.rest(source, now),
            _ => {}
        }
        true
    }

    /// Returns whether the key bore on the state, or may yet.
    pub fn press(&mut self, key: Key, habits: KeyHabits, now: Time) -> bool {
        let state = self.record.state;
        let news = !std::mem::replace(&mut self.keyboard_watched, true)
            | std::mem::take(&mut self.dialog_untouched);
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
            State::Question if habits.answer_dialogs && cancels => Some(State::Idle),
            State::Question if habits.answer_dialogs => {
                matches!(key, Key::Enter | Key::Digit).then_some(State::Working)
            }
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
        self.resting.map(|(since, _)| since + HOOK_GRACE)
    }

    pub fn tick(&mut self, now: Time) {
        if let Some((_, source)) = self.resting.filter(|_| self.deadline() <= Some(now)) {
            self.rest(source, now);
        }
    }

    fn rest(&mut self, source: Source, now: Time) {
        let cancelled = self.was_cancelled(now) || self.record.state == State::Question;
        match self.stumble.take() {
            _ if cancelled => self.set(State::Idle, source, "", now),
            Some(message) => self.set(State::Error, Source::Hook, &message, now),
            // A turn that finishes has a hook to say so.
            None if self.hooks_heard => self.set(State::Idle, source, "", now),
            None => self.set(State::Done, source, "", now),
        }
    }

    /// Another tool can end while a dialog waits.
    fn dialog_is_still_open(&self) -> bool {
        self.record.state == State::Question
            && (self.dialog_untouched
                || !self.dialogs.is_empty()
                || self.glyph == Some(Glyph::Is(State::Question)))
    }

    fn was_cancelled(&self, now: Time) -> bool {
        self.cancels.is_some_and(|(at, _)| now < at + CANCEL_MEMORY)
    }

    fn set(&mut self, state: State, source: Source, message: &str, now: Time) {
        self.record.set(state, source, message, now);
        self.resting = None;
        self.stumble = None;
        self.refused = false;
        if state != State::Question {
            self.dialogs.clear();
            self.dialog_untouched = false;
        }
    }
}
