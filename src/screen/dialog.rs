//! Finds a dialog by its shape: choices with one selected, a consenting choice beside a refusing
//! one, a row that names the keys to choose with, or a question over a field.

use std::ops::Range;

use super::conversation::is_conversation;
use super::layout::filled;
use super::{Row, View};

/// Any other sign is a marker only before a numbered choice, or one that is drawn unlike the next.
const MARKERS: [&str; 11] = ["❯", "›", ">", "●", "▶", "▸", "►", "→", "◉", "➤", "»"];
/// These stand before the choices that are not selected.
const UNMARKED: [&str; 5] = ["○", "◯", "◻", "☐", "·"];
const CONSENTING: [&str; 11] = [
    "yes", "allow", "approve", "accept", "trust", "confirm", "proceed", "run", "ok", "apply",
    "continue",
];
const REFUSING: [&str; 10] =
    ["no", "deny", "reject", "decline", "cancel", "skip", "don't", "exit", "quit", "abort"];
const KEYS: [&str; 9] = ["enter", "return", "↵", "⏎", "↑", "↓", "⇆", "arrow", "space"];
const CHOOSING: [&str; 7] =
    ["select", "preview", "confirm", "navigate", "choose", "continue", "toggle"];
/// The most rows with text that come below a dialog's choices.
const ROWS_BELOW: usize = 12;
/// The most rows from one choice to the next, which may have a description.
const CHOICE_ROWS: usize = 4;
/// A longer list is one of settings, whatever words it has.
const CONSENT_CHOICES: usize = 8;
const LEAD_ROWS: usize = 14;
/// Stands for the rows of a dialog that is taller than that.
pub const CUT: &str = "…";

#[derive(Clone, Debug, PartialEq)]
pub struct Dialog {
    pub shape: &'static str,
    /// The rows by which it was found.
    pub choices: Range<usize>,
    /// It offers to allow or refuse something.
    pub asks_consent: bool,
    /// One choice is drawn unlike the others, which plain text in a pager is not.
    pub is_styled: bool,
    /// It lies in a box of its own, over a screen that may still show its input.
    pub is_overlay: bool,
}

impl Dialog {
    /// The lowest on the screen.
    pub fn find(view: &View) -> Option<Self> {
        let lowest: Vec<(usize, &Row)> = filled(view, 0..view.rows.len()).rev().collect();
        let keys = lowest
            .iter()
            .take(ROWS_BELOW)
            .find(|(_, row)| names_keys(&row.text))
            .map(|&(at, _)| at);
        let choices = lowest.iter().find_map(|&(at, _)| {
            menu(view, at, keys).or_else(|| buttons(view, at)).or_else(|| hotkeys(view, at))
        });
        let is_near = |dialog: &Self| {
            filled(view, dialog.choices.end..view.rows.len()).count() <= ROWS_BELOW
                || dialog.is_overlay
        };
        let form = |shape, at: usize, is_styled| Self {
            shape,
            choices: at..at + 1,
            asks_consent: false,
            is_styled,
            is_overlay: false,
        };
        choices
            .filter(is_near)
            .or_else(|| keys.map(|at| form("keys", at, false)))
            .or_else(|| field(view).map(|at| form("field", at, true)))
    }

    /// It has no choices, so it may have a field to type in.
    pub fn is_form(&self) -> bool {
        matches!(self.shape, "keys" | "field")
    }

    /// Whether what looks like an input at row `at` is only a prompt that was sent, or a field of
    /// the dialog's own.
    pub fn hides(&self, view: &View, at: usize) -> bool {
        at < self.choices.start
            && !(view.cursor.0 >= at
                && view.cursor.0 < self.choices.start
                && (view.shows_cursor || view.cursor.0 == at))
    }

    /// One that has been answered can stay on the screen, with the conversation going on between it
    /// and the input at `top`.
    pub fn is_answered(&self, view: &View, top: usize) -> bool {
        (self.choices.end..top).any(|at| !view.rows[at].is_boxed && is_conversation(view, at))
    }

    /// Its rows, from its heading down to the keys.
    pub fn rows<'a>(&self, view: &'a View) -> Vec<&'a str> {
        let above = view.rows[..self.choices.start].iter().enumerate().rev().take(LEAD_ROWS);
        let is_top = |at: usize, row: &Row| {
            let is_blank = |row: &Row| row.text.is_empty() && !row.is_boxed;
            row.is_rule() && !row.is_boxed && !row.text.starts_with('╌')
                || is_blank(row)
                    && at > 0
                    && is_blank(&view.rows[at - 1])
                    && at + 2 < self.choices.start
        };
        let is_cut = self.choices.start > LEAD_ROWS
            && !above.clone().any(|(at, row)| is_top(at, row))
            && !view.rows[self.choices.start - LEAD_ROWS - 1].text.is_empty();
        let top = above
            .take_while(|&(at, row)| !is_top(at, row))
            .last()
            .map_or(self.choices.start, |(at, _)| at);
        let below = view.rows[self.choices.end..]
            .iter()
            .take(CHOICE_ROWS)
            .rposition(|row| names_keys(&row.text));
        let rows = filled(view, top..self.choices.end + below.map_or(0, |keys| keys + 1));
        let rows = rows.filter(|(_, row)| !row.is_rule()).map(|(_, row)| row.text.as_str());
        is_cut.then_some(CUT).into_iter().chain(rows).collect()
    }
}

/// A list of choices, of which the one at `at` has the selection's marker or is the second.
fn menu(view: &View, at: usize, keys: Option<usize>) -> Option<Dialog> {
    let row = &view.rows[at];
    let (is_marked, column, label) = choice(view, at);
    if !is_marked && number(label) != Some(2) {
        return None;
    }
    let is_sibling = |other: usize| {
        let (_, other_column, other_label) = choice(view, other);
        !view.rows[other].is_rule()
            && other_column.abs_diff(column) <= usize::from(number(label).is_some())
            && number(other_label).is_some() == number(label).is_some()
    };
    let has_keys_above = keys.is_some_and(|keys| keys < at && at - keys <= LEAD_ROWS);
    let reach = |step: fn(usize, usize) -> Option<usize>| {
        let next = |&from: &usize| {
            let rows = (1..=CHOICE_ROWS)
                .map_while(|distance| step(from, distance).filter(|&at| at < view.rows.len()));
            // Only numbers or a heading of keys show that a choice beyond a gap is of the same
            // list.
            let mut rows = rows.take_while(|&at| {
                number(label).is_some()
                    || has_keys_above
                    || view.rows[at].start >= row.start && !view.rows[at].text.is_empty()
            });
            rows.find(|&at| !view.rows[at].text.is_empty() && is_sibling(at))
        };
        std::iter::successors(Some(at), next).last().unwrap_or(at)
    };
    let choices = reach(usize::checked_sub)..reach(usize::checked_add) + 1;
    let places = filled(view, choices.clone()).map(|(at, _)| at).filter(|&at| is_sibling(at));
    let options: Vec<&Row> = places.clone().map(|at| &view.rows[at]).collect();
    let offers =
        |words: &[&str]| places.clone().any(|at| starts_with_any(choice(view, at).2, words));
    let asks_consent = options.len() <= CONSENT_CHOICES && offers(&CONSENTING) && offers(&REFUSING);
    let marked = places.clone().filter(|&at| choice(view, at).0).count();
    let is_styled = options.iter().any(|other| other.pen != options[0].pen);
    let has_keys = has_keys_above
        || keys.is_some_and(|keys| (choices.end..choices.end + 2 * CHOICE_ROWS).contains(&keys));
    let is_asked = filled(view, 0..choices.start)
        .next_back()
        .is_some_and(|(_, lead)| lead.text.starts_with("? "));
    // A program may park its hidden cursor on the marker, for screen readers.
    let is_pointed_at =
        is_marked && is_styled && !view.shows_cursor && view.cursor == (at, row.start);
    let is_menu = match marked {
        0 => has_keys || asks_consent && is_styled,
        1 => has_keys || is_pointed_at || asks_consent || number(label).is_some() || is_asked,
        _ => false,
    };
    let is_overlay = asks_consent && is_styled && options.iter().all(|row| row.is_boxed);
    (options.len() >= 2 && is_menu).then_some(Dialog {
        shape: "choices",
        choices,
        asks_consent,
        is_styled,
        is_overlay,
    })
}

/// The row of a question over a field whose border ends the screen, as in `npm create vite`.
fn field(view: &View) -> Option<usize> {
    let (end, corner) = filled(view, 0..view.rows.len()).next_back()?;
    let at = end.checked_sub(2)?;
    let is_asked =
        view.rows[at].lead().is_some() && view.rows[at].text.ends_with([':', '：', '?', '？']);
    (corner.text == "└" && view.rows[at + 1].is_boxed && is_asked).then_some(at)
}

/// Choices side by side.
fn buttons(view: &View, at: usize) -> Option<Dialog> {
    let row = &view.rows[at];
    let labels = || {
        row.text.split("  ").map(str::trim).filter(|label| !label.is_empty() && label.len() <= 32)
    };
    let offers = |words: &[&str]| {
        row.text.contains("  ") && labels().any(|label| starts_with_any(label, words))
    };
    let asks_consent = offers(&CONSENTING) && offers(&REFUSING);
    // In any language: a few short labels under a question, one of them lit or each with its key.
    let has_key =
        |label: &str| matches!(label.chars().take(3).collect::<Vec<_>>()[..], ['[', _, ']']);
    let is_asked = || {
        let above = filled(view, 0..at).rev().take(CHOICE_ROWS).map(|(_, row)| row);
        let asks = |row: &&Row| row.left_part().ends_with(['?', '？']);
        // Two rules between them are an input's, and this is its footer.
        above.clone().any(|row| asks(&row))
            && above.take_while(|row| !asks(row)).filter(|row| row.is_rule()).count() < 2
    };
    let is_row = (2..=4).contains(&labels().count())
        && labels().count() == row.text.split("  ").filter(|it| !it.trim().is_empty()).count();
    let is_offer =
        is_row && !view.shows_cursor && (row.has_highlight || labels().all(has_key)) && is_asked();
    (asks_consent || is_offer).then_some(Dialog {
        shape: "buttons",
        choices: at..at + 1,
        asks_consent,
        is_styled: row.has_highlight,
        is_overlay: row.has_highlight && (row.text.contains('│') || row.is_boxed),
    })
}

/// Choices one above the other, each with its key at the right.
fn hotkeys(view: &View, at: usize) -> Option<Dialog> {
    let pair = [&view.rows[at.checked_sub(1)?], &view.rows[at]];
    let has_key = |row: &&Row| row.text.rsplit_once("  ").is_some_and(|(_, key)| key.len() == 1);
    let is_offer =
        starts_with_any(&pair[0].text, &CONSENTING) && starts_with_any(&pair[1].text, &REFUSING);
    (is_offer && pair.iter().all(has_key) && pair[0].end == pair[1].end).then_some(Dialog {
        shape: "choices",
        choices: at - 1..at + 1,
        asks_consent: true,
        is_styled: view.is_alternate,
        is_overlay: false,
    })
}

/// Whether it has the marker, the column of its label, and that label.
fn choice(view: &View, at: usize) -> (bool, usize, &str) {
    let row = &view.rows[at];
    // For a screen reader, the marker is a word.
    if let Some(label) = row.text.strip_prefix("(checked) ") {
        return (true, row.start, label);
    }
    let (sign, label) = row.lead().unwrap_or_default();
    let column = row.start + 1 + row.text.len() - sign.len() - label.len();
    let is_unselected = |other: &Row| {
        other.start == column
            && other.lead().is_none()
            && number(&other.text).is_none()
            && other.pen != row.pen
    };
    let mut neighbours =
        [at.wrapping_sub(1), at + 1].into_iter().filter_map(|at| view.rows.get(at));
    let is_marked = MARKERS.contains(&sign)
        || number(label).is_some_and(|number| number < 10)
        || neighbours.any(is_unselected) && !view.shows_cursor;
    match label {
        "" => (false, row.start, &row.text),
        _ if UNMARKED.contains(&sign) => (false, column, label),
        _ if is_marked => (true, column, label),
        _ => (false, row.start, &row.text),
    }
}

/// Of `2. No`, `2) No`, `[2] No` or `2 No`.
fn number(label: &str) -> Option<u8> {
    let (first, _) = label.split_once(' ')?;
    first.trim_start_matches('[').trim_end_matches(['.', ')', ']', ':']).parse().ok()
}

fn starts_with_any(label: &str, words: &[&str]) -> bool {
    let mut own =
        label.split(|c: char| !c.is_alphabetic() && c != '\'').filter(|word| word.len() > 1);
    own.next().is_some_and(|first| words.iter().any(|word| first.eq_ignore_ascii_case(word)))
}

/// Such as `↑/↓ to navigate · enter to select`.
fn names_keys(text: &str) -> bool {
    let text = text.to_lowercase();
    // Whole words, or a directory such as `workspace/link-preview` would do.
    let own =
        text.split([' ', ':', '+']).map(|word| word.trim_matches(|c: char| !c.is_alphanumeric()));
    let own: Vec<&str> = own
        .filter(|word| !word.is_empty())
        .map(|word| word.strip_suffix('s').unwrap_or(word))
        .collect();
    let has = |words: &[&str]| {
        words.iter().any(|word| match word.chars().all(|c| c.is_ascii_alphabetic()) {
            true => own.contains(word),
            false => text.contains(word),
        })
    };
    has(&KEYS)
        && (has(&CHOOSING) || text.starts_with("↑↓") || text.starts_with("↑/↓"))
        && !text.ends_with(['.', '?'])
        || has(&["esc to cancel", "esc cancel", "esc to close"]) && has(&KEYS) && !has(&["send"])
}
