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

use super::{Dialog, Field, Row, View};

const PROMPT_GLYPHS: [char; 8] = ['>', '❯', '›', '»', '➜', '⟩', '❱', '▶'];
/// The most rows with text that a footer, or a menu of commands, has below the input.
const FOOTER_ROWS: usize = 14;
/// The most that one has whose input has no sure shape.
const LOW_ROWS: usize = 4;
/// How far above the input a spinner can be.
const STATUS_ROWS: usize = 10;
const REPLY_ROWS: usize = 40;
const WRAP_ROWS: usize = 3;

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

/// Whether anything is below the input that begins at `at`, but for more of its draft.
pub(super) fn has_footer(view: &View, at: usize) -> bool {
    let is_draft = |below: usize| view.shows_cursor && below <= view.cursor.0;
    filled(view, at + 1..view.rows.len()).any(|(below, row)| row.is_rule() || !is_draft(below))
}

fn draft<'a>(view: &'a View, input: Range<usize>, field: &Field) -> &'a str {
    let Some((_, row)) = filled(view, input).find(|(_, row)| !row.is_rule()) else { return "" };
    let known = row.text.split_once(PROMPT_GLYPHS).filter(|_| has_prompt(row));
    let signs = row
        .text
        .split_once(' ')
        .filter(|(first, _)| !first.contains(|c: char| c.is_alphanumeric() || c == '/'));
    let by_shape = known.or(row.lead()).or(signs).map(|(_, rest)| rest.trim_start());
    field.draft_in(row).filter(|_| field.has_lead_of(row)).or(by_shape).unwrap_or(&row.text)
}

/// Whether the row is that prompt, perhaps after a sign, a label or the input's own lead.
fn repeats(row: &Row, sent: &str, field: &Field) -> bool {
    let text = row.left_part();
    let Some((before, after)) = text.split_once(sent).filter(|_| !sent.is_empty()) else {
        return false;
    };
    let is_lead = before.is_empty()
        || before.trim_end().split(' ').count() == 1
            && before.ends_with(' ')
            && !before.trim_end().ends_with(|c: char| c.is_ascii_alphanumeric());
    after.len() < 4 && (is_lead || field.draft_in(row).is_some_and(|it| it.starts_with(sent)))
}

/// The whole of it, if it has wrapped.
fn last_line(view: &View) -> Option<Row> {
    let (at, column) = view.cursor;
    let is_own = view.rows.get(at).is_some_and(|row| !row.text.is_empty() && row.end <= column);
    // `echo "Go on? [y/N]"; read` leaves the cursor below.
    let above = filled(view, at.saturating_sub(2)..at + 1).next_back().filter(|&(above, row)| {
        above < at && column <= row.start && row.text.ends_with([']', ')'])
    });
    let last = is_own.then_some(at).or(above.map(|(above, _)| above))?;
    if view.is_alternate || filled(view, at + 1..view.rows.len()).next().is_some() {
        return None;
    }
    let wrapped =
        view.rows[..last].iter().rev().take(WRAP_ROWS).take_while(|row| row.is_wrapped).count();
    let text = view.rows[last - wrapped..=last].iter().map(|row| &*row.text).collect();
    Some(Row { text, ..view.rows[last].clone() })
}

/// Such as `(Pdb) ` or `In [1]: `, which unlike a question has no words to speak of.
fn is_repl_prompt(view: &View, line: &Row) -> bool {
    let ends = line.text.ends_with([')', ']', '$', '#', '%'])
        || line.text.ends_with("]:") && view.expects_keys;
    ends && view.cursor.1 == line.end + 1
        && line.text.len() <= 24
        && line.text.contains(['?', ':']) == line.text.ends_with(':')
}

/// A box of one row near the bottom, with no prompt in it and perhaps no cursor.
fn is_lone_box(view: &View, at: usize) -> bool {
    view.rows[at].is_boxed
        && view.is_under_rule(at)
        && view.is_over_rule(at)
        && filled(view, at + 2..view.rows.len()).count() <= LOW_ROWS
}

/// A prompt over a short footer, alone or in a box, in a program that draws its own cursor.
fn is_low_prompt(view: &View, at: usize) -> bool {
    let row = &view.rows[at];
    !view.shows_cursor
        && has_prompt(row)
        && (row.is_boxed || !row.text.contains(' '))
        && (1..=LOW_ROWS).contains(&filled(view, at + 1..view.rows.len()).count())
}

/// `❯ `, or a word and such a glyph, as in `diff> `.
fn has_prompt(row: &Row) -> bool {
    let mut words = row.text.split(' ');
    let is_prompt = |word: &str| {
        word.ends_with(PROMPT_GLYPHS)
            && word.len() <= 24
            && !word.contains('<')
            && !word.ends_with("->")
            && !word.ends_with("=>")
    };
    match words.next() {
        Some(first) if is_prompt(first) => true,
        // After a glyph for the mode or the state.
        Some(first) => {
            first.chars().count() == 1
                && !first.is_ascii()
                && words.next().is_some_and(|word| word.chars().count() == 1 && is_prompt(word))
        }
        None => false,
    }
}

fn is_sent_prompt(row: &Row) -> bool {
    row.start <= 5 && row.text.contains(' ') && has_prompt(row)
}

/// A prompt just under a rule, or an empty row between two.
fn is_ruled_input(view: &View, at: usize, field: &Field) -> bool {
    let Some(row) = view.rows.get(at) else { return false };
    let is_between = (row.text.is_empty()
        || at == view.cursor.0 && !row.is_rule() && !row.is_boxed
        || row.lead().is_some() && !row.is_boxed && !view.shows_cursor)
        && view.is_over_rule(at);
    view.is_under_rule(at) && (has_prompt(row) || field.has_lead_of(row) || is_between)
}

/// A line program's prompt stays on the screen once it is sent, and the cursor moves on.
fn is_left_behind(view: &View, at: usize) -> bool {
    let below = &view.rows[at + 1..];
    let mut passed = below.iter().take(view.cursor.0.saturating_sub(at));
    !view.is_alternate && !below.iter().any(Row::is_rule) && passed.any(|row| row.text.is_empty())
}

/// Most programs leave the cursor where the user types, even those that hide it.
fn input_at_cursor(view: &View, field: &Field) -> Option<usize> {
    let has_prompt = |row: &Row| has_prompt(row) || field.has_lead_of(row);
    let (at, column) = view.cursor;
    let row = view.rows.get(at)?;
    // Up through the lines of a long draft.
    let draft = (0..=at).rev().take_while(|&above| {
        above == at || !view.rows[above].text.is_empty() && !view.rows[above].is_rule()
    });
    let first = draft
        .take_while(|&above| {
            above == at
                || view.rows[above + 1].start > view.rows[above].start
                || view.rows[above + 1].start == row.start && !has_prompt(&view.rows[above + 1])
        })
        .find(|&above| {
            has_prompt(&view.rows[above])
                && column > view.rows[above].start
                && (above == at || view.shows_cursor && row.start > view.rows[above].start)
        });

    let is_after_lead = row.lead().is_some() && (row.start + 1..=row.start + 2).contains(&column);
    let is_low = filled(view, at + 1..view.rows.len()).count() <= LOW_ROWS;
    let is_placed = view.shows_cursor && (row.is_boxed || view.is_under_rule(at));
    first.or((is_placed || is_after_lead && (view.shows_cursor || view.expects_keys && is_low))
        .then_some(at))
}

fn frame(view: &View, first: usize) -> Range<usize> {
    let rows = &view.rows;
    let is_boxed = |row: &&Row| row.is_boxed && rows[first].is_boxed && !row.is_rule();
    let start = first
        - rows[..first]
            .iter()
            .rev()
            .take_while(is_boxed)
            .take_while(|_| !has_prompt(&rows[first]))
            .count();
    let start = start - usize::from(start > 0 && rows[start - 1].is_rule());
    let below = &rows[first + 1..];
    let to_cursor =
        if view.shows_cursor || has_prompt(&rows[first]) && view.cursor.1 > rows[first].start {
            view.cursor.0.saturating_sub(first)
        } else {
            0
        };
    let lines = match below.iter().position(Row::is_rule) {
        Some(rule) if start < first || rows[first].is_boxed => rule + 1,
        _ => below.iter().take_while(is_boxed).count().max(to_cursor),
    };
    start..(first + 1 + lines).min(rows.len())
}

/// As opposed to a sidebar, or to the status between the conversation and the input.
fn is_conversation(view: &View, at: usize) -> bool {
    let (row, text) = (&view.rows[at], view.rows[at].left_part());
    // A status line can be drawn into the input's upper edge.
    let is_edge = row.text.matches(['─', '━']).count() >= 8;
    if row.is_rule()
        || is_edge
        || is_caption(row)
        || row.start > view.columns / 3
        || !text.contains(char::is_alphanumeric)
    {
        return false;
    }
    let heads_input = text.len() < row.text.len() && view.is_over_rule(at);
    let words = || text.split([' ', '(', ')', ',']);
    let is_key = |word: &str| {
        ["shift+", "ctrl+", "alt+"].iter().any(|key| word.to_ascii_lowercase().starts_with(key))
    };
    let is_sentence = text.ends_with(['.', '?', '!', '？', '。']) || row.is_red;
    let is_labelled = text.contains(" · ")
        || text.contains(" • ")
        || durations(text).next().is_some()
        || words().any(is_key);
    let figures = words().filter(|word| word.starts_with(|c: char| c.is_ascii_digit())).count();
    let is_short = words().count() <= 5;
    let is_usage = figures >= 2 - usize::from(is_short)
        && words().any(|word| word.to_lowercase().starts_with("tokens"))
        || is_short && !row.is_red && durations(text.trim_end_matches('.')).next().is_some();
    is_sentence && !is_usage
        || !(is_usage || is_labelled || heads_input || text.starts_with(['~', '/']))
}

/// The numbers of such words as `3s` and `250ms`, in any language.
pub(super) fn durations(text: &str) -> impl Iterator<Item = f32> {
    text.split([' ', '(', ')', ',']).filter_map(|word| {
        let number = word.trim_end_matches(char::is_alphabetic);
        (1..=2).contains(&word[number.len()..].chars().count()).then(|| number.parse().ok())?
    })
}

/// A sign and a few words that trail off, as in `✻ Thinking…`.
pub(super) fn is_caption(row: &Row) -> bool {
    let words = row.left_part().split(" (").next().unwrap_or_default();
    row.lead().is_some()
        && words.split(' ').count() <= 5
        && (words.ends_with('…') || words.ends_with("..."))
}
