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

use super::conversation::{is_conversation, is_sent_prompt, repeats};
use super::input::{
    LOW_ROWS, draft, frame, has_footer, input_at_cursor, is_left_behind, is_lone_box,
    is_low_prompt, is_repl_prompt, is_ruled_input, last_line,
};
use super::{Dialog, Field, Row, View};

/// The most rows with text that a footer, or a menu of commands, has below the input.
const FOOTER_ROWS: usize = 14;
/// How far above the input a spinner can be.
const STATUS_ROWS: usize = 10;
const REPLY_ROWS: usize = 40;

pub struct Layout<'a> {
    pub view: &'a View,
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
    /// The rows above the input that have been seen to belong to it.
    pub heading: Vec<usize>,
}

/// What is known of an input beyond its shape.
pub struct Landmarks<'a> {
    /// A definition's test for its first row.
    pub is_input: Option<&'a dyn Fn(&str) -> bool>,
    pub field: &'a Field,
    /// The start of the last prompt, and whether the user has begun another.
    pub sent: &'a str,
    pub has_draft: bool,
    /// The program is sure to be waiting for keys.
    pub is_read: bool,
}

impl<'a> Layout<'a> {
    pub fn of(view: &'a View, landmarks: &Landmarks) -> Self {
        let Landmarks { is_input, field, sent, has_draft, is_read } = *landmarks;
        let is_echo = |row: &Row| repeats(row, sent, field);
        let lowest = filled(view, 0..view.rows.len())
            .rev()
            .take(FOOTER_ROWS)
            .last()
            .map_or(0, |(at, _)| at.saturating_sub(2));
        let rows = (lowest.min(view.cursor.0)..view.rows.len()).rev();
        let dialog = Dialog::find(view);
        let is_choice =
            |at: &usize| dialog.as_ref().is_some_and(|dialog| dialog.choices.contains(at));
        let indented = |row: &Row| format!("{:1$}{2}", "", row.start, row.text);
        let named = is_input
            .and_then(|is_input| rows.clone().find(|&at| is_input(&indented(&view.rows[at]))));
        let ruled = Some(view.cursor.0)
            .filter(|&at| is_ruled_input(view, at, field))
            .or_else(|| rows.clone().find(|&at| is_ruled_input(view, at, field)))
            .filter(|&at| !is_left_behind(view, at));
        let at_cursor = input_at_cursor(view, field).filter(|at| !is_choice(at));
        let line = last_line(view);
        // A dialog that has been answered can stay on the screen, with the conversation going on
        // below it.
        let is_answered = |dialog: &Dialog, top: usize| {
            (dialog.choices.end..top).any(|at| !view.rows[at].is_boxed && is_conversation(view, at))
        };
        let learnt = || {
            let at = rows.clone().find(|&at| field.is_at(view, at))?;
            let is_free = dialog.as_ref().is_none_or(|dialog| is_answered(dialog, at));
            // A prompt that was sent can look just like the input.
            let is_low = filled(view, at + 1..view.rows.len()).count() <= LOW_ROWS;
            let is_input =
                field.is_empty(&view.rows[at]) || is_low && (has_draft || !is_echo(&view.rows[at]));
            (is_free && is_input).then_some(at)
        };
        let other = || {
            let is_waiting =
                line.as_ref().is_some_and(|line| is_read && is_repl_prompt(view, line));
            let is_it = |&at: &usize| is_lone_box(view, at) || is_read && is_low_prompt(view, at);
            is_waiting
                .then_some(view.cursor.0)
                .or_else(|| rows.clone().find(is_it).filter(|_| dialog.is_none()))
        };
        let first = named
            .max(ruled)
            .or(at_cursor)
            .or_else(learnt)
            .or_else(other)
            .filter(|&at| dialog.as_ref().is_none_or(|dialog| !dialog.hides(view, at)));
        let input = first.map(|at| frame(view, at));
        let is_framed = first.is_some_and(|at| view.rows[at].is_boxed || has_footer(view, at));
        let is_in_front = |dialog: &Dialog, input: &Range<usize>| {
            dialog.choices.start >= input.end
                || dialog.is_overlay && !is_answered(dialog, input.start)
        };
        let dialog =
            dialog.filter(|dialog| input.as_ref().is_none_or(|input| is_in_front(dialog, input)));
        let draft = draft(view, input.clone().unwrap_or_default(), field);
        let top = input.as_ref().map_or(view.rows.len(), |input| input.start);
        let echo = filled(view, 0..top).rfind(|(_, row)| is_echo(row)).map(|(at, _)| at);
        Self { view, input, is_framed, dialog, line, draft, echo, heading: Vec::new() }
    }

    /// The rows below the input, its frame, and the text that stands in it for want of a draft.
    pub fn footer(&self) -> impl Iterator<Item = (usize, &'a Row)> + use<'a> {
        let (view, input) = (self.view, self.input.clone().unwrap_or_default());
        let rows = if input.is_empty() { 0..0 } else { input.start..view.rows.len() };
        filled(view, rows).filter(move |&(at, row)| {
            let is_placeholder =
                view.shows_cursor && view.cursor.0 == at && view.cursor.1 <= row.start + 4;
            !input.contains(&at) || row.is_rule() || is_placeholder
        })
    }

    /// The last rows above the input, or on the screen, nearest first.
    pub fn status(&self) -> impl Iterator<Item = (usize, &'a Row)> + use<'a> {
        filled(self.view, 0..self.top()).rev().take(STATUS_ROWS)
    }

    /// What has been said since the last prompt, blank rows included.
    pub fn reply(&self) -> Range<usize> {
        let rows = &self.view.rows[..self.top()];
        let is_said = |at: &usize| is_conversation(self.view, *at) && !self.heading.contains(at);
        let end = (0..rows.len()).rfind(is_said).map_or(0, |last| last + 1);
        let start = end.saturating_sub(REPLY_ROWS);
        let echo = self.echo.filter(|echo| (start..end).contains(echo));
        let sign = |at: usize| rows[at].text.chars().next();
        let is_prompt = |&at: &usize| {
            is_sent_prompt(&rows[at]) && echo.is_none_or(|echo| sign(echo) == sign(at))
        };
        let Some(prompt) = echo.max((start..end).rfind(is_prompt)) else {
            return start..end;
        };
        // A prompt of several lines ends at a blank one, unless its reply follows at once.
        let goes_on = |row: &&Row| {
            row.start == rows[prompt].start + 2
                && !row.is_red
                && row.text.starts_with(char::is_alphanumeric)
        };
        prompt + 1 + rows[prompt + 1..end].iter().take_while(goes_on).count()..end
    }

    /// Whether the input has a box or a rule of its own, as an agent's has and a REPL's has not.
    pub fn is_enclosed(&self) -> bool {
        let rows = &self.view.rows[self.input.clone().unwrap_or_default()];
        rows.iter().any(|row| row.is_boxed || row.is_rule())
    }

    /// The input's first row with text, or else the cursor's.
    pub fn draft_row(&self) -> Option<usize> {
        let input = self.input.clone()?;
        let first = filled(self.view, input).find(|(_, row)| !row.is_rule());
        Some(first.map_or(self.view.cursor.0, |(at, _)| at))
    }

    /// Whether the input is one by which a REPL, a debugger or a shell is known.
    pub fn has_repl_prompt(&self) -> bool {
        let is_known = |line: &Row| line.text == ">>>" || is_repl_prompt(self.view, line);
        self.line.as_ref().is_some_and(is_known) || self.has_shell_prompt()
    }

    /// The draft, if the cursor follows it. A placeholder has the cursor before it.
    pub fn typed(&self) -> &'a str {
        let (at, column) = self.view.cursor;
        let is_in_input = self.input.as_ref().is_some_and(|input| input.contains(&at));
        let is_after = |row: &Row| column >= row.start + row.left_part().chars().count();
        if is_in_input && self.view.rows.get(at).is_some_and(is_after) { self.draft } else { "" }
    }

    /// As a shell on another machine has it.
    pub fn has_shell_prompt(&self) -> bool {
        self.line
            .as_ref()
            .is_some_and(|row| row.text.ends_with(['$', '#']) && self.view.cursor.1 == row.end + 1)
    }

    fn top(&self) -> usize {
        self.input.as_ref().map_or(self.view.rows.len(), |input| input.start)
    }
}

/// Those of these rows that have any text.
pub(super) fn filled(
    view: &View,
    rows: Range<usize>,
) -> impl DoubleEndedIterator<Item = (usize, &Row)> + Clone {
    rows.filter_map(|at| Some((at, view.rows.get(at).filter(|row| !row.text.is_empty())?)))
}

/// A row's letters, which a spinner, a timer or a counter leaves alone.
pub fn letters(text: &str) -> String {
    text.chars().filter(|c| c.is_alphabetic()).collect()
}
