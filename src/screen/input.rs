//! Finds the input: by a definition, by its shape, or by where typing has landed.

use std::ops::Range;

use super::conversation::{has_prompt, repeats};
use super::dialog::Dialog;
use super::field::Field;
use super::view::{Row, View};
use super::words::Words;

/// The most rows over which a line program's prompt may have wrapped.
const WRAP_ROWS: usize = 3;
/// The most rows with text that a footer, or a menu of commands, has below the input.
const FOOTER_ROWS: usize = 14;
/// The most rows with text below an input that has no sure shape.
const LOW_ROWS: usize = 4;

/// What is known of an input beyond its shape.
pub struct Landmarks<'a, 'b> {
    pub words: &'a Words,
    /// A definition's test for the input's first row.
    pub is_input: Option<&'b dyn Fn(&str) -> bool>,
    pub field: &'b Field,
    /// The start of the last prompt.
    pub sent: &'b str,
    /// The program is sure to be waiting for keys.
    pub is_read: bool,
    /// The program has shown an input before, as a script does not.
    pub has_had_input: bool,
    /// The first choice of the dialog that was open at the last look.
    pub open_choice: Option<&'b Row>,
}

/// The input's first row. The surer ways to find it come first.
pub(super) fn find(
    view: &View,
    landmarks: &Landmarks,
    dialog: Option<&Dialog>,
    line: Option<&Row>,
) -> Option<usize> {
    let Landmarks { words, is_input, field, sent, is_read, .. } = *landmarks;
    let lowest = view.filled(0..view.rows.len()).rev().take(FOOTER_ROWS).last();
    let top = lowest.map_or(0, |(at, _)| at.saturating_sub(2)).min(view.cursor.0);
    let rows = || (top..view.rows.len()).rev();

    let indented = |row: &Row| format!("{:1$}{2}", "", row.start, row.text);
    let named =
        is_input.and_then(|is_input| rows().find(|&at| is_input(&indented(&view.rows[at]))));
    let ruled = [view.cursor.0]
        .into_iter()
        .chain(rows())
        .find(|&at| is_ruled_input(view, at, words))
        .filter(|&at| !is_left_behind(view, at));
    // A prompt that was sent may stand in a box of its own, above the input's.
    let ruled = ruled.map(|at| {
        let is_echo = repeats(&view.rows[at], sent);
        rows().find(|&lower| is_echo && is_lone_box(view, lower)).unwrap_or(at)
    });
    let at_cursor = || {
        input_at_cursor(view, field, words)
            .filter(|at| dialog.is_none_or(|it| !it.choices.contains(at)))
    };
    let learnt = || {
        let at = rows().find(|&at| field.is_at(view, at))?;
        // A prompt that was sent can look just like the input.
        let is_it = view.filled_below(at) <= LOW_ROWS && !repeats(&view.rows[at], sent);
        (is_it && dialog.is_none_or(|dialog| dialog.is_answered(view, at, words))).then_some(at)
    };
    let waiting =
        || line.filter(|line| is_read && is_repl_prompt(view, line)).map(|_| view.cursor.0);
    let guessed = || {
        let is_it = |&at: &usize| is_lone_box(view, at) || is_low_prompt(view, at, words);
        rows().find(is_it).filter(|_| dialog.is_none())
    };
    // The conversation may be in boxes too, but above the input.
    named
        .max(ruled)
        .map(|at| learnt().map_or(at, |other| other.max(at)))
        .or_else(at_cursor)
        .or_else(learnt)
        .or_else(waiting)
        .or_else(guessed)
        .filter(|&at| dialog.is_none_or(|dialog| !dialog.hides(view, at)))
}

pub(super) fn draft<'a>(
    view: &'a View,
    input: Range<usize>,
    field: &Field,
    words: &Words,
) -> &'a str {
    let Some((_, row)) = view.filled(input).find(|(_, row)| !row.is_rule()) else { return "" };
    let known = words.prompt_signs.split(&row.text).filter(|_| has_prompt(row, words));
    let by_shape = known.or(row.lead()).map(|(_, rest)| rest.trim_start());
    field.draft_in(row).filter(|_| field.has_lead_of(row)).or(by_shape).unwrap_or(&row.text)
}

/// The line at whose end the cursor waits, whole if it has wrapped.
pub(super) fn last_line(view: &View, landmarks: &Landmarks) -> Option<Row> {
    let (at, column) = view.cursor;
    let is_own = view.rows.get(at).is_some_and(|row| !row.text.is_empty() && row.end <= column);
    // `echo "Go on?"; read` leaves the cursor below. Without its answers, that may be any output,
    // unless a script is reading a line.
    let reads_line = landmarks.is_read && !landmarks.has_had_input && !view.expects_keys;
    let asks =
        |row: &Row| lists_answers(row) || reads_line && landmarks.words.ends_request(&row.text);
    let above = view.filled(at.saturating_sub(2)..at + 1).next_back();
    let (last, row) = above.filter(|&(above, row)| is_own || above < at && asks(row))?;
    // A stranger's full screen may put a question in its input's row, where a prompt that has just
    // been sent can still stand too.
    let is_in_input = landmarks.is_read
        && is_own
        && view.shows_cursor
        && lists_answers(row)
        && !repeats(row, landmarks.sent);
    if !is_in_input && (view.is_alternate || view.filled_below(at) > 0) {
        return None;
    }
    let wrapped =
        view.rows[..last].iter().rev().take(WRAP_ROWS).take_while(|row| row.is_wrapped).count();
    let text = view.rows[last - wrapped..=last].iter().map(|row| &*row.text).collect();
    Some(Row { text, ..view.rows[last].clone() })
}

/// Whether the row ends in brackets, as `Go on? [y/N]` and `Allow? (y/n):` do.
fn lists_answers(row: &Row) -> bool {
    row.text.trim_end_matches([':', '>', ' ']).ends_with([']', ')'])
}

/// Whether the line is a prompt such as `(Pdb) `, `In [1]: ` or `... `, which asks nothing.
pub(super) fn is_repl_prompt(view: &View, line: &Row) -> bool {
    let ends = line.text.ends_with([']', '$', '#', '%', '>'])
        || line.text.starts_with('(') && line.text.ends_with(')')
        || line.text.ends_with("]:") && view.expects_keys
        || line.text == "...";
    ends && view.cursor.1 == line.end + 1
        && line.text.len() <= 24
        && line.text.contains(['?', ':']) == line.text.ends_with(':')
}

/// Whether the row is all that a box near the bottom holds, with no prompt in it and perhaps no
/// cursor.
fn is_lone_box(view: &View, at: usize) -> bool {
    let next = view.filled(at + 1..view.rows.len()).next();
    view.rows[at].is_boxed
        && view.is_under_rule(at)
        && next.is_some_and(|(_, row)| row.is_rule())
        && view.filled_below(at + 1) <= LOW_ROWS
}

/// Whether the row is a prompt behind a border, over a short footer.
fn is_low_prompt(view: &View, at: usize, words: &Words) -> bool {
    let row = &view.rows[at];
    has_prompt(row, words) && row.is_boxed && (1..=LOW_ROWS).contains(&view.filled_below(at))
}

/// Whether the row is a prompt just under a rule, or a row for typing between two rules.
fn is_ruled_input(view: &View, at: usize, words: &Words) -> bool {
    let Some(row) = view.rows.get(at) else { return false };
    let has_cursor = at == view.cursor.0 && !row.is_boxed;
    let is_between = (row.text.is_empty() || has_cursor) && view.is_over_rule(at);
    view.is_under_rule(at) && (has_prompt(row, words) || is_between)
}

/// A line program's prompt stays on the screen once it is sent, and the cursor moves on.
fn is_left_behind(view: &View, at: usize) -> bool {
    let below = &view.rows[at + 1..];
    let mut passed = below.iter().take(view.cursor.0.saturating_sub(at));
    !below.iter().any(Row::is_rule) && passed.any(|row| row.text.is_empty())
}

/// Most programs leave the cursor where the user types, even those that hide it.
fn input_at_cursor(view: &View, field: &Field, words: &Words) -> Option<usize> {
    let (at, column) = view.cursor;
    let row = view.rows.get(at)?;
    let is_after_prompt = (has_prompt(row, words) || field.has_lead_of(row)) && column > row.start;
    let is_after_sign = row.lead().is_some() && (row.start + 1..=row.start + 2).contains(&column);
    let is_input = if view.shows_cursor {
        is_after_sign || row.is_boxed
    } else {
        // A build's spinner stands before a hidden cursor too.
        is_after_sign && view.expects_keys && view.filled_below(at) <= LOW_ROWS
    };
    (is_after_prompt || is_input).then_some(at)
}

/// The rows of the input that begins at `first`, with its frame.
pub(super) fn frame(view: &View, first: usize, words: &Words) -> Range<usize> {
    let has_prompt = |row: &Row| has_prompt(row, words);
    let rows = &view.rows;
    let is_boxed = |row: &&Row| row.is_boxed && rows[first].is_boxed && !row.is_rule();
    let start = first
        - rows[..first]
            .iter()
            .rev()
            .take_while(is_boxed)
            .take_while(|_| !has_prompt(&rows[first]))
            .count();
    let start = start - usize::from(view.is_under_rule(start));
    let below = &rows[first + 1..];
    let to_cursor = if view.shows_cursor { view.cursor.0.saturating_sub(first) } else { 0 };
    let lines = match below.iter().position(Row::is_rule) {
        Some(rule) if start < first => rule + 1,
        _ => below.iter().take_while(is_boxed).count().max(to_cursor),
    };
    start..(first + 1 + lines).min(rows.len())
}
