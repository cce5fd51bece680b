//! Finds the parts of an agent's screen by their shape.
//!
//! ```text
//! > the prompt that was sent       conversation
//! ● The last reply.
//! ✻ Worked for 3s                  status
//! ──────────────────────
//! ❯ _                              input
//! ──────────────────────
//! esc to interrupt                 footer
//! ```
//!
//! A dialog takes the input's place. Whatever stands above an input is only text, so what a reply
//! quotes is no dialog.

use std::ops::Range;

use super::conversation::{has_prompt, is_conversation, repeats};
use super::dialog::Dialog;
use super::input::{self, Landmarks, draft, frame, is_repl_prompt, last_line};
use super::view::{Row, View, letters};
use super::words::Words;

/// How far above the input a spinner can be.
const STATUS_ROWS: usize = 10;
const REPLY_ROWS: usize = 40;

pub struct Layout<'a> {
    pub view: &'a View,
    pub words: &'a Words,
    /// The rows in which the user types, with their frame.
    pub input: Option<Range<usize>>,
    /// The input has a frame or a footer, unlike a shell's or a REPL's.
    pub is_framed: bool,
    pub dialog: Option<Dialog>,
    /// The line at whose end the cursor stands, if nothing follows it: where a line program waits.
    pub line: Option<Row>,
    /// The start of what is in the input.
    pub draft: &'a str,
    /// The row in which the conversation repeats the last prompt.
    pub echo: Option<usize>,
    /// The rows above the input that are known to be no part of the conversation.
    pub unsaid: Vec<usize>,
}

impl<'a> Layout<'a> {
    pub fn of(view: &'a View, landmarks: &Landmarks<'a, '_>) -> Self {
        let Landmarks { words, field, sent, open_choice, .. } = *landmarks;
        let (dialog, line) = (Dialog::find(view, words), last_line(view, landmarks));
        // A form stays a dialog while the user types into it.
        let is_open = |dialog: &&Dialog| {
            let choice = &view.rows[dialog.choices.start];
            open_choice.is_some_and(|open| letters(&open.text) == letters(&choice.text))
        };
        let is_dialogs_field = |&at: &usize| {
            dialog.as_ref().filter(is_open).is_some_and(|it| it.holds(&frame(view, at, words)))
        };
        let first = input::find(view, landmarks, dialog.as_ref(), line.as_ref())
            .filter(|at| !is_dialogs_field(at));
        let input = first.map(|at| frame(view, at, words));
        let is_framed = first.is_some_and(|at| view.rows[at].is_boxed || view.has_footer(at));
        let dialog = dialog
            .filter(|it| input.as_ref().is_none_or(|input| it.is_in_front_of(input, view, words)));
        let draft = draft(view, input.clone().unwrap_or_default(), field, words);
        let top = input.as_ref().map_or(view.rows.len(), |input| input.start);
        let echo = view.filled(0..top).rfind(|(_, row)| repeats(row, sent)).map(|(at, _)| at);
        Self { view, words, input, is_framed, dialog, line, draft, echo, unsaid: Vec::new() }
    }

    /// The rows below the input, its frame, and the text that stands in it for want of a draft.
    pub fn footer(&self) -> impl Iterator<Item = (usize, &'a Row)> + use<'a> {
        let (view, input) = (self.view, self.input.clone().unwrap_or_default());
        let rows = if input.is_empty() { 0..0 } else { input.start..view.rows.len() };
        view.filled(rows).filter(move |&(at, row)| {
            let is_placeholder =
                view.shows_cursor && view.cursor.0 == at && view.cursor.1 <= row.start + 4;
            !input.contains(&at) || row.is_rule() || is_placeholder
        })
    }

    /// The last rows above the input, or on the screen, nearest first.
    pub fn status(&self) -> impl Iterator<Item = (usize, &'a Row)> + use<'a> {
        self.view.filled(0..self.top()).rev().take(STATUS_ROWS)
    }

    /// What has been said since the last prompt, blank rows included. `follows` says whether the
    /// second of two rows was drawn after the first.
    pub fn reply(&self, follows: impl Fn(usize, usize) -> bool) -> Range<usize> {
        let rows = &self.view.rows[..self.top()];
        let is_said =
            |at: &usize| is_conversation(self.view, *at, self.words) && !self.unsaid.contains(at);
        let end = (0..rows.len()).rfind(is_said).map_or(0, |last| last + 1);
        let start = end.saturating_sub(REPLY_ROWS);
        let echo = self.echo.filter(|echo| (start..end).contains(echo));
        // Below the echo of the last prompt, a row that begins with `>` is a quotation.
        let is_prompt = |&at: &usize| has_prompt(&rows[at], self.words);
        let Some(prompt) = echo.or_else(|| (start..end).rfind(is_prompt)) else {
            return start..end;
        };
        // A prompt of several lines ends at a blank one, unless its reply follows at once.
        let goes_on = |&at: &usize| {
            let row = &rows[at];
            row.start == rows[prompt].start + 2
                && !row.is_red
                && row.text.starts_with(char::is_alphanumeric)
                && !follows(prompt, at)
        };
        prompt + 1 + (prompt + 1..end).take_while(goes_on).count()..end
    }

    /// Whether the input has a box or a rule of its own, as an agent's has and a REPL's has not.
    pub fn is_enclosed(&self) -> bool {
        let rows = &self.view.rows[self.input.clone().unwrap_or_default()];
        rows.iter().any(|row| row.is_boxed || row.is_rule())
    }

    /// The input's first row with text, or else its first within the frame.
    pub fn draft_row(&self) -> Option<usize> {
        let mut inner = self.input.clone()?.filter(|&at| !self.view.rows[at].is_rule());
        inner.clone().find(|&at| !self.view.rows[at].text.is_empty()).or(inner.next())
    }

    /// Whether the input is one by which a debugger, IPython or a shell is known. A chat may
    /// have a `>` too.
    pub fn has_repl_prompt(&self) -> bool {
        self.line
            .as_ref()
            .is_some_and(|it| is_repl_prompt(self.view, it) && !it.text.ends_with('>'))
            || self.has_shell_prompt()
    }

    /// The draft, if the cursor follows it. A placeholder has the cursor before it.
    pub fn typed(&self) -> &'a str {
        let (at, column) = self.view.cursor;
        let is_in_input = self.input.as_ref().is_some_and(|input| input.contains(&at));
        let is_after = |row: &Row| column >= row.start + row.left_part().chars().count();
        if is_in_input && self.view.rows.get(at).is_some_and(is_after) { self.draft } else { "" }
    }

    /// Whether the cursor waits after a `$` or a `#`, as at a shell on another machine.
    pub fn has_shell_prompt(&self) -> bool {
        self.line
            .as_ref()
            .is_some_and(|row| row.text.ends_with(['$', '#']) && self.view.cursor.1 == row.end + 1)
    }

    fn top(&self) -> usize {
        self.input.as_ref().map_or(self.view.rows.len(), |input| input.start)
    }
}
