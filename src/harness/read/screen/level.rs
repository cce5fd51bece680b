//! Whether the screen shows a question, work or rest.

use super::frame::Frame;
use super::question::DIALOG_STILL;
use super::{InputSeen, ScreenReader, shape};
use crate::harness::{Keyboard, Kind, Meaning};
use crate::state::Activity::{Blocked, Resting, Working};
use crate::state::{Cue, Evidence, Time};

pub(super) type Level = (Evidence, Cue);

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
            Some(_) if self.is_unanswered(frame, now) => (Evidence::SeemsAtWork, shape("no-reply")),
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

    /// One that has read single keys, and now may at most be polling for a line, has stopped that.
    pub(super) fn is_unread(&self, keyboard: Keyboard) -> bool {
        keyboard == Keyboard::Unread || keyboard == Keyboard::Unknown && self.has_read_keys
    }

    pub(super) fn withheld(&self, mut cue: Cue) -> Cue {
        self.typed.withhold(&mut cue);
        cue
    }

    pub(super) fn began(&self) -> Time {
        self.exchange.map_or(Time::MAX, |exchange| exchange.began)
    }

    /// Asks for another look at that time if it is yet to come.
    pub(super) fn is_past(&mut self, due: Time, now: Time) -> bool {
        self.deadline = (now < due).then_some(due).into_iter().chain(self.deadline).min();
        due <= now
    }
}
