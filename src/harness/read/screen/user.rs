//! What the user has done, from the kinds and the times of their keys.

use std::time::Duration;

use crate::screen::{Cause, Layout};
use crate::state::Time;
use crate::stream::{Input, Key};

/// What is drawn this soon after a key is the key's echo.
const ECHO: Duration = Duration::from_millis(300);
/// What opens this soon after a key may be what the key has asked for.
const RESPONSE: Duration = Duration::from_secs(1);

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Act {
    Typed,
    /// A key that types nothing, the wheel or a resize.
    Moved,
    /// Enter, with a draft, with a draft such as `/clear`, and with none.
    Prompted,
    Commanded,
    Confirmed,
}

#[derive(Default)]
pub struct User {
    last: Option<(Act, Time)>,
    /// Keys have been seen, as they are not in most other tools' recordings.
    has_keys: bool,
    /// Text has been typed or recalled since the last Enter, and it begins with a slash.
    pub has_draft: bool,
    pub has_command: bool,
    /// The start of what is in the input.
    pub draft: String,
    /// The same, if the cursor follows it.
    echo: String,
}

impl User {
    pub fn input(&mut self, input: Input, now: Time) -> Option<Act> {
        self.has_keys |= matches!(input, Input::Key(_));
        let act = match input {
            Input::Focus(_) => return None,
            Input::Key(Key::Enter) => return Some(self.enter(now)),
            Input::Key(Key::Other | Key::Digit | Key::Slash) => Act::Typed,
            _ => Act::Moved,
        };
        // Enter can come before the draft has been drawn.
        self.has_command |= !self.has_draft && input == Input::Key(Key::Slash);
        self.has_draft |= act == Act::Typed || input == Input::Key(Key::Move);
        self.last = Some((act, now));
        Some(act)
    }

    /// Where no keys are seen, a draft that leaves the input was sent, and this returns that.
    pub fn guess_enter(&mut self, layout: &Layout, now: Time) -> Option<Act> {
        let old = std::mem::replace(&mut self.echo, layout.typed().to_owned());
        let is_sent = !self.has_keys && !old.is_empty() && !self.echo.starts_with(&old);
        self.has_draft |= is_sent;
        is_sent.then(|| self.enter(now))
    }

    pub fn look(&mut self, layout: &Layout) {
        let draft = layout.draft.split("    ").next().unwrap_or_default();
        let is_undrawn = self.has_draft && draft.is_empty();
        // A placeholder may tell of commands too.
        let is_typed = self.has_draft || !self.has_keys;
        self.has_command = is_typed && draft.starts_with('/') || self.has_command && is_undrawn;
        draft.clone_into(&mut self.draft);
    }

    fn enter(&mut self, now: Time) -> Act {
        let act = match (std::mem::take(&mut self.has_draft), std::mem::take(&mut self.has_command))
        {
            (_, true) => Act::Commanded,
            (true, false) => Act::Prompted,
            (false, false) => Act::Confirmed,
        };
        self.last = Some((act, now));
        act
    }

    pub fn cause(&self, now: Time) -> Cause {
        match self.last {
            Some((Act::Typed | Act::Moved, at)) if now <= at + ECHO => Cause::User,
            _ => Cause::Program,
        }
    }

    /// What the screen may now be responding to.
    pub fn recent_act(&self, now: Time) -> Option<Act> {
        self.last.filter(|&(_, at)| now <= at + RESPONSE).map(|(act, _)| act)
    }

    pub fn last_time(&self) -> Option<Time> {
        self.last.map(|(_, at)| at)
    }
}
