//! What the user has done, from the kinds and the times of their keys.

use serde::{Deserialize, Serialize};

use crate::screen::{Layout, Look, View};
use crate::state::Time;
use crate::state::timing::{REDRAW, RESPONSE};
use crate::stream::{Input, Key};

/// Whether the program in the foreground waits for keys.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Keyboard {
    /// The program takes single keys, or is reading a line.
    Read,
    Unread,
    /// The program may be polling for a line, or this is another recorder's recording.
    #[default]
    #[serde(other)]
    Unknown,
}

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
    /// Text has been typed or recalled since the last Enter.
    pub has_draft: bool,
    /// The draft begins with a slash.
    has_command: bool,
    /// The start of what is in the input.
    pub draft: String,
    /// The draft, if the cursor follows it.
    echo: String,
    /// The draft as the last key found it, if that key may have sent it.
    draft_at_key: String,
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
        let may_send = self.has_draft && matches!(input, Input::Key(Key::Other | Key::Move));
        self.draft_at_key = if may_send { self.draft.clone() } else { String::new() };
        // Enter can come before the draft has been drawn.
        self.has_command |= !self.has_draft && input == Input::Key(Key::Slash);
        self.has_draft |= act == Act::Typed || input == Input::Key(Key::Move);
        self.last = Some((act, now));
        Some(act)
    }

    /// Finds a prompt that was sent with no Enter to be seen, by its leaving the input.
    pub fn guess_send(
        &mut self,
        layout: &Layout,
        last: &Look,
        is_unread: bool,
        now: Time,
    ) -> Option<Act> {
        let typed = std::mem::replace(&mut self.echo, layout.typed().to_owned());
        if !self.has_keys {
            let is_sent = !typed.is_empty() && !self.echo.starts_with(&typed);
            self.has_draft |= is_sent;
            return is_sent.then(|| self.enter(now));
        }
        // Where Enter begins a new line, another key sends, and the draft joins the conversation.
        let draft = &*self.draft_at_key;
        if draft.is_empty() {
            return None;
        }
        let copies = |view: &View, draft_row: Option<usize>| {
            let rows = view.filled(0..view.rows.len()).filter(|&(at, _)| Some(at) != draft_row);
            rows.filter(|(_, row)| row.text.contains(draft)).count()
        };
        // A long draft can take the shape from an input, but the program then still reads keys.
        let has_left_input = match layout.input {
            Some(_) => !layout.draft.contains(draft),
            None => is_unread || last.view.expects_keys && !layout.view.expects_keys,
        };
        let is_sent = has_left_input
            && copies(layout.view, layout.draft_row()) > copies(&last.view, last.draft_row);
        is_sent.then(|| {
            self.draft = std::mem::take(&mut self.draft_at_key);
            self.enter(now)
        })
    }

    pub fn note_draft(&mut self, layout: &Layout) {
        let draft = layout.draft.split("    ").next().unwrap_or_default();
        // A placeholder may tell of commands too.
        let is_typed = self.has_draft || !self.has_keys;
        if !draft.is_empty() {
            self.has_command = is_typed && draft.starts_with('/');
        }
        draft.clone_into(&mut self.draft);
    }

    fn enter(&mut self, now: Time) -> Act {
        self.draft_at_key.clear();
        let act = match (std::mem::take(&mut self.has_draft), std::mem::take(&mut self.has_command))
        {
            (_, true) => Act::Commanded,
            (true, false) => Act::Prompted,
            (false, false) => Act::Confirmed,
        };
        self.last = Some((act, now));
        act
    }

    /// Whether what is drawn now is the echo of a key, of the wheel or of a resize.
    pub fn is_acting(&self, now: Time) -> bool {
        matches!(self.last, Some((Act::Typed | Act::Moved, at)) if now <= at + REDRAW)
    }

    /// What the screen may now be responding to.
    pub fn recent_act(&self, now: Time) -> Option<Act> {
        self.last.filter(|&(_, at)| now <= at + RESPONSE).map(|(act, _)| act)
    }

    pub fn last_time(&self) -> Option<Time> {
        self.last.map(|(_, at)| at)
    }
}

pub fn cancels(input: Input) -> bool {
    matches!(input, Input::Key(Key::Escape | Key::Interrupt))
}

/// Whether the text is words, as opposed to code or to a short answer.
pub fn is_prose(text: &str) -> bool {
    let is_unspaced = text.chars().filter(|c| c.is_alphabetic() && c.len_utf8() >= 3).count() >= 4;
    (is_unspaced || text.split(' ').count() >= 3)
        && text.starts_with(char::is_alphabetic)
        && !text.contains(['=', '(', '{', ';', '|', '<', '&'])
}
