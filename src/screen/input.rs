//! Finds the input: by a definition, by its shape, or by where typing has landed.

use std::ops::Range;

use super::conversation::repeats;
use super::layout::filled;
use super::{Dialog, Field, Row, View};

const PROMPT_GLYPHS: [char; 8] = ['>', '❯', '›', '»', '➜', '⟩', '❱', '▶'];
const WRAP_ROWS: usize = 3;
/// The most rows with text that a footer, or a menu of commands, has below the input.
const FOOTER_ROWS: usize = 14;
/// The most that one has whose input has no sure shape.
const LOW_ROWS: usize = 4;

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

/// Its first row. The surer ways to find it come first.
pub(super) fn find(
    view: &View,
    landmarks: &Landmarks,
    dialog: Option<&Dialog>,
    line: Option<&Row>,
) -> Option<usize> {
    let Landmarks { is_input, field, sent, has_draft, is_read } = *landmarks;
    let lowest = filled(view, 0..view.rows.len()).rev().take(FOOTER_ROWS).last();
    let top = lowest.map_or(0, |(at, _)| at.saturating_sub(2)).min(view.cursor.0);
    let rows = || (top..view.rows.len()).rev();

    let indented = |row: &Row| format!("{:1$}{2}", "", row.start, row.text);
    let named =
        is_input.and_then(|is_input| rows().find(|&at| is_input(&indented(&view.rows[at]))));
    let ruled = [view.cursor.0]
        .into_iter()
        .chain(rows())
        .find(|&at| is_ruled_input(view, at, field))
        .filter(|&at| !is_left_behind(view, at));
    let at_cursor = || {
        input_at_cursor(view, field).filter(|at| dialog.is_none_or(|it| !it.choices.contains(at)))
    };
    let learnt = || {
        let at = rows().find(|&at| field.is_at(view, at))?;
        let (row, is_low) = (&view.rows[at], rows_below(view, at) <= LOW_ROWS);
        // A prompt that was sent can look just like the input.
        let is_it = field.is_empty(row) || is_low && (has_draft || !repeats(row, sent, field));
        (is_it && dialog.is_none_or(|dialog| dialog.is_answered(view, at))).then_some(at)
    };
    let waiting =
        || line.filter(|line| is_read && is_repl_prompt(view, line)).map(|_| view.cursor.0);
    let guessed = || {
        let is_it = |&at: &usize| is_lone_box(view, at) || is_read && is_low_prompt(view, at);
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

fn rows_below(view: &View, at: usize) -> usize {
    filled(view, at + 1..view.rows.len()).count()
}

/// Whether anything is below the input that begins at `at`, but for more of its draft.
pub(super) fn has_footer(view: &View, at: usize) -> bool {
    let is_draft = |below: usize| view.shows_cursor && below <= view.cursor.0;
    filled(view, at + 1..view.rows.len()).any(|(below, row)| row.is_rule() || !is_draft(below))
}

pub(super) fn draft<'a>(view: &'a View, input: Range<usize>, field: &Field) -> &'a str {
    let Some((_, row)) = filled(view, input).find(|(_, row)| !row.is_rule()) else { return "" };
    let known = row.text.split_once(PROMPT_GLYPHS).filter(|_| has_prompt(row));
    let signs = row
        .text
        .split_once(' ')
        .filter(|(first, _)| !first.contains(|c: char| c.is_alphanumeric() || c == '/'));
    let by_shape = known.or(row.lead()).or(signs).map(|(_, rest)| rest.trim_start());
    field.draft_in(row).filter(|_| field.has_lead_of(row)).or(by_shape).unwrap_or(&row.text)
}

/// The whole of it, if it has wrapped.
pub(super) fn last_line(view: &View) -> Option<Row> {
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
pub(super) fn is_repl_prompt(view: &View, line: &Row) -> bool {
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
        && rows_below(view, at + 1) <= LOW_ROWS
}

/// A prompt over a short footer, alone or in a box, in a program that draws its own cursor.
fn is_low_prompt(view: &View, at: usize) -> bool {
    let row = &view.rows[at];
    !view.shows_cursor
        && has_prompt(row)
        && (row.is_boxed || !row.text.contains(' '))
        && (1..=LOW_ROWS).contains(&rows_below(view, at))
}

/// `❯ `, or a word and such a glyph, as in `diff> `.
pub(super) fn has_prompt(row: &Row) -> bool {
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
    let is_low = rows_below(view, at) <= LOW_ROWS;
    let is_placed = view.shows_cursor && (row.is_boxed || view.is_under_rule(at));
    first.or((is_placed || is_after_lead && (view.shows_cursor || view.expects_keys && is_low))
        .then_some(at))
}

pub(super) fn frame(view: &View, first: usize) -> Range<usize> {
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
