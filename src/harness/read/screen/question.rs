//! Whether the program asks something, and whether what is in front is only the user's own menu.

use std::time::Duration;

use super::frame::Frame;
use super::user::Act;
use super::{InputSeen, ScreenReader};
use crate::harness::{Keyboard, Kind};
use crate::state::Activity::Blocked;
use crate::state::{Cue, Time};

/// How long the screen has to be still for a question that has no known shape and no known words.
pub(super) const DIALOG_STILL: Duration = Duration::from_millis(700);

impl ScreenReader {
    /// Notes whether the user's own menu or view has taken the input's place.
    pub(super) fn note_cover(&mut self, frame: &Frame, now: Time) {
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
    pub(super) fn prompt(&mut self, frame: &Frame, keyboard: Keyboard, now: Time) -> Option<Cue> {
        let layout = &frame.layout;
        let last_row = layout.status().next().filter(|_| layout.input.is_none());
        let at = last_row.map_or(layout.view.cursor.0, |(at, _)| at);
        let drawn = self.motion.since(at);
        let is_answered = at < layout.view.cursor.0 && Some(drawn) <= self.user.last_time();
        // The cursor may have gone back into the answer.
        let line = layout
            .line
            .as_ref()
            .or(layout.view.rows.get(layout.view.cursor.0))
            .filter(|_| !is_answered)?;
        let told = self.told.level.as_ref().filter(|_| self.shown() == Some(Blocked));
        let is_open = |cue: &&Cue| {
            !cue.detail.is_empty()
                && !layout.view.is_alternate
                && line.text.starts_with(&cue.detail)
        };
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

    pub(super) fn dialog(&self, frame: &Frame, keyboard: Keyboard) -> Option<Cue> {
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

    /// In the middle of its work, a stranger has put something in its input's place and waits for
    /// keys.
    pub(super) fn has_lost_input(&self, keyboard: Keyboard) -> bool {
        self.input == InputSeen::Framed
            && !self.is_unread(keyboard)
            && self.is_at_work()
            && !self.is_covered
            && !self.is_agent()
    }
}
