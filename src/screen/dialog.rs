//! Finds a dialog by its shape: choices with one selected, a consenting choice beside a refusing
//! one, a row that names the keys to choose with, or a question over a field.

use std::ops::Range;

use super::conversation::{has_prompt, is_conversation};
use super::view::{Row, View};
use super::words::{List, Words};

/// The most rows with text that come below a dialog's choices.
const ROWS_BELOW: usize = 12;
/// The most rows from one choice to the next, which may have a description.
const CHOICE_ROWS: usize = 4;
/// The most choices of a dialog that asks for consent. A longer list is one of settings.
const CONSENT_CHOICES: usize = 8;
/// The most rows above its choices that belong to a dialog.
const LEAD_ROWS: usize = 14;
/// The signs that may stand around the name of a key.
const BRACKETS: [char; 5] = ['[', ']', '(', ')', ':'];
/// This row stands for the top of a taller dialog.
pub const CUT: &str = "…";

#[derive(Clone, Copy, Debug, PartialEq)]
enum Shape {
    Choices,
    /// A form has no choices, so it may have a field to type in.
    Form,
    /// A panel lies over the conversation.
    Panel,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Dialog {
    shape: Shape,
    /// The rows by which the dialog was found.
    pub choices: Range<usize>,
    /// The row after the choices, or after the row of keys below them.
    end: usize,
    /// The dialog offers to allow or refuse something.
    pub asks_consent: bool,
    /// One choice is drawn unlike the others, which plain text in a pager is not.
    pub is_styled: bool,
    /// The dialog is set off by a box or a lit choice, so it counts above a visible input too.
    is_overlay: bool,
}

impl Dialog {
    /// The lowest dialog on the screen, or else the one in a panel.
    pub fn find(view: &View, words: &Words) -> Option<Self> {
        let finder = Finder::new(view, words);
        let is_near = |dialog: &Self| {
            view.filled_below(dialog.choices.end - 1) <= ROWS_BELOW || dialog.is_overlay
        };
        let in_panel = finder.panel();
        let choices = finder
            .choices()
            .filter(is_near)
            .filter(|found| in_panel.as_ref().is_none_or(|panel| found.choices.start >= panel.end));
        choices.or(in_panel).or_else(|| finder.form())
    }

    pub fn is_form(&self) -> bool {
        self.shape == Shape::Form
    }

    /// Whether what looks like an input at row `at` is only a prompt that was sent.
    pub fn hides(&self, view: &View, at: usize) -> bool {
        at < self.choices.start && at != view.cursor.0
    }

    /// Whether these rows lie among the dialog's own, as a field for an answer does.
    pub fn holds(&self, rows: &Range<usize>) -> bool {
        rows.start < self.end && self.choices.start < rows.end
    }

    /// Whether the dialog is open although this input is on the screen too.
    pub fn is_in_front_of(&self, input: &Range<usize>, view: &View, words: &Words) -> bool {
        self.shape == Shape::Panel
            || self.choices.start >= input.end
            || self.is_overlay && !self.is_answered(view, input.start, words)
    }

    /// Whether the conversation has gone on between the dialog and an input at row `top`.
    pub fn is_answered(&self, view: &View, top: usize, words: &Words) -> bool {
        (self.choices.end..top)
            .any(|at| !view.rows[at].is_boxed && is_conversation(view, at, words))
    }

    /// The dialog's rows, from its heading down to the keys.
    pub fn rows<'a>(&self, view: &'a View) -> Vec<&'a str> {
        let text = |row: &'a Row| (!row.text.is_empty() && !row.is_rule()).then_some(&*row.text);
        if let (Shape::Panel, Some((_, rows))) = (self.shape, &view.panel) {
            return rows.iter().filter_map(text).collect();
        }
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
        let rows = view.rows[top..self.end].iter().filter_map(text);
        is_cut.then_some(CUT).into_iter().chain(rows).collect()
    }
}

/// One row, read as one of a list of choices.
struct Choice<'a> {
    is_selected: bool,
    /// The column at which the label begins.
    column: usize,
    label: &'a str,
}

struct Finder<'a> {
    view: &'a View,
    words: &'a Words,
    /// The lowest row that names the keys to choose with.
    keys: Option<usize>,
}

impl<'a> Finder<'a> {
    fn new(view: &'a View, words: &'a Words) -> Self {
        let mut lowest = view.filled(0..view.rows.len()).rev().take(ROWS_BELOW);
        let keys = lowest.find(|(_, row)| names_keys(&row.text, words)).map(|(at, _)| at);
        Self { view, words, keys }
    }

    fn dialog(&self, shape: Shape, choices: Range<usize>) -> Dialog {
        let mut below = self.view.rows[choices.end..].iter().take(CHOICE_ROWS);
        let keys = below.rposition(|row| names_keys(&row.text, self.words));
        let end = choices.end + keys.map_or(0, |keys| keys + 1);
        Dialog { shape, choices, end, asks_consent: false, is_styled: false, is_overlay: false }
    }

    fn choices(&self) -> Option<Dialog> {
        let mut lowest = self.view.filled(0..self.view.rows.len()).rev();
        lowest.find_map(|(at, _)| {
            self.menu(at).or_else(|| self.buttons(at)).or_else(|| self.hotkeys(at))
        })
    }

    /// A panel is a dialog if it has choices, or offers both a consenting and a refusing word.
    fn panel(&self) -> Option<Dialog> {
        let (top, rows) = self.view.panel.as_ref()?;
        // An input can be such a box too, and what is typed there is no dialog.
        if self.view.shows_cursor && (*top..top + rows.len()).contains(&self.view.cursor.0) {
            return None;
        }
        let inner = View { rows: rows.clone(), columns: self.view.columns, ..View::default() };
        let choices = Finder::new(&inner, self.words).choices();
        let labels =
            || rows.iter().flat_map(|row| labels(&row.text)).map(|it| self.after_question(it));
        let asks_consent = self.offers_consent(labels().filter(|it| it.split(' ').count() <= 3));
        (asks_consent || choices.is_some_and(|it| it.is_styled)).then(|| Dialog {
            shape: Shape::Panel,
            choices: *top..top + rows.len(),
            end: top + rows.len(),
            asks_consent,
            is_styled: true,
            is_overlay: true,
        })
    }

    /// A form is known by its row of keys, or by a marked heading over a field whose border ends
    /// the screen, as in `npm create vite`.
    fn form(&self) -> Option<Dialog> {
        if let Some(at) = self.keys {
            return Some(self.dialog(Shape::Form, at..at + 1));
        }
        let rows = &self.view.rows;
        let (end, corner) = self.view.filled(0..rows.len()).next_back()?;
        let at = end.checked_sub(2)?;
        (corner.text == "└" && rows[at].lead().is_some())
            .then(|| Dialog { is_styled: true, ..self.dialog(Shape::Form, at..at + 1) })
    }

    /// A list of choices, of which the one at `at` is selected or is the second.
    fn menu(&self, at: usize) -> Option<Dialog> {
        let (view, choice) = (self.view, self.choice(at));
        if !choice.is_selected && number(choice.label) != Some(2) {
            return None;
        }
        let places = self.siblings(at);
        let choices = *places.first()?..places.last()? + 1;
        let options: Vec<&Row> = places.iter().map(|&at| &view.rows[at]).collect();
        let asks_consent = options.len() <= CONSENT_CHOICES
            && self.offers_consent(places.iter().map(|&at| self.choice(at).label));
        let is_styled = options.iter().any(|other| other.pen != options[0].pen);
        let near = choices.start.saturating_sub(LEAD_ROWS)..choices.end + 2 * CHOICE_ROWS;
        let has_keys = self.keys.is_some_and(|it| near.contains(&it));
        let lead = view.filled(0..choices.start).next_back();
        let is_asked =
            lead.is_some_and(|(_, lead)| lead.text.trim_start_matches('[').starts_with('?'));
        // A program may park its hidden cursor on the marker, for screen readers.
        let is_pointed_at =
            is_styled && !view.shows_cursor && view.cursor == (at, view.rows[at].start);
        let selected = places.iter().filter(|&&at| self.choice(at).is_selected).count();
        let is_menu = match selected {
            0 => asks_consent && is_styled,
            1 => {
                has_keys
                    || is_pointed_at
                    || asks_consent
                    || number(choice.label).is_some()
                    || is_asked
            }
            _ => false,
        };
        // Without a box, only a pointer at a lit choice tells a menu from a reply with a list.
        let is_set_off = if options.iter().all(|row| row.is_boxed) {
            is_styled || view.is_over_rule(choices.end - 1)
        } else {
            is_styled
                && options.iter().any(|row| has_prompt(row, self.words))
                && !options.iter().any(|row| self.words.ends_sentence(&row.text))
        };
        (options.len() >= 2 && is_menu).then(|| Dialog {
            asks_consent,
            is_styled,
            is_overlay: asks_consent && is_set_off,
            ..self.dialog(Shape::Choices, choices)
        })
    }

    /// The rows of the list that has a choice at `at`, from the top.
    fn siblings(&self, at: usize) -> Vec<usize> {
        let (rows, choice) = (&self.view.rows, self.choice(at));
        let is_numbered = number(choice.label).is_some();
        let is_sibling = |&other: &usize| {
            let sibling = self.choice(other);
            !rows[other].text.is_empty()
                && sibling.column.abs_diff(choice.column) <= usize::from(is_numbered)
                && number(sibling.label).is_some() == is_numbered
        };
        // Only numbers show that a choice beyond a gap is of the same list.
        let is_within = |&other: &usize| is_numbered || !rows[other].text.is_empty();
        let reach = |step: fn(usize, usize) -> Option<usize>| {
            let next = |&from: &usize| {
                let near =
                    (1..=CHOICE_ROWS).map_while(|by| step(from, by).filter(|&it| it < rows.len()));
                near.take_while(is_within).find(is_sibling)
            };
            std::iter::successors(Some(at), next).last().unwrap_or(at)
        };
        (reach(usize::checked_sub)..=reach(usize::checked_add)).filter(is_sibling).collect()
    }

    /// Choices side by side in one row.
    fn buttons(&self, at: usize) -> Option<Dialog> {
        let (view, row) = (self.view, &self.view.rows[at]);
        let is_keyed = self.offers_y_and_n(row);
        if !is_keyed && !row.text.contains("  ") {
            return None;
        }
        let short = labels(&row.text).filter(|label| label.len() <= 32);
        let asks_consent = is_keyed || self.offers_consent(short.map(|it| self.after_question(it)));
        // In any language, buttons are labels under a question, with one of them lit.
        let is_asked = || {
            let above = view.filled(0..at).rev().take(CHOICE_ROWS).map(|(_, row)| row);
            let asks = |row: &&Row| self.words.question_marks.ends(row.left_part());
            // Two rules between them are an input's, and this row is its footer.
            above.clone().any(|row| asks(&row))
                && above.take_while(|row| !asks(row)).filter(|row| row.is_rule()).count() < 2
        };
        let is_offer = row.has_highlight && !view.shows_cursor && is_asked();
        // The last row of a table has borders between its cells.
        let closes_box = row.is_boxed && view.is_over_rule(at) && !row.text.contains('│');
        (asks_consent || is_offer).then(|| Dialog {
            asks_consent,
            is_styled: row.has_highlight,
            is_overlay: row.has_highlight && (asks_consent || row.is_boxed)
                || asks_consent && closes_box,
            ..self.dialog(Shape::Choices, at..at + 1)
        })
    }

    /// Whether the row gives the two keys their meanings, as in `y to run it, n to skip`.
    fn offers_y_and_n(&self, row: &Row) -> bool {
        let meanings = |key: &'static str| {
            let words = row.text.split(' ').skip_while(move |it| it.trim_matches(BRACKETS) != key);
            words.skip(1).take(2)
        };
        meanings("y").any(|word| self.words.consent.begins(word))
            && meanings("n").any(|word| self.words.refusal.begins(word))
    }

    /// A consenting choice above a refusing one, each with the letter that chooses it.
    fn hotkeys(&self, at: usize) -> Option<Dialog> {
        let pair = self.view.rows.get(at.checked_sub(1)?..=at)?;
        let has_key = |row: &Row| {
            let mut parts = row.text.split(' ').map(|part| part.trim_matches(BRACKETS));
            let is_key = |part: &str| part.len() == 1 && part.starts_with(char::is_alphabetic);
            parts.next().is_some_and(is_key) || parts.next_back().is_some_and(is_key)
        };
        let is_offer =
            pair.iter().all(has_key) && self.offers_consent(pair.iter().map(|row| &*row.text));
        is_offer.then(|| Dialog {
            asks_consent: true,
            is_styled: self.view.is_alternate,
            ..self.dialog(Shape::Choices, at - 1..at + 1)
        })
    }

    /// The label without a question that shares it, as in `Run it? yes`.
    fn after_question(&self, label: &'a str) -> &'a str {
        let rest = self.words.question_marks.split(label).map(|(_, rest)| rest.trim_start());
        rest.filter(|rest| !rest.is_empty()).unwrap_or(label)
    }

    fn offers_consent<'b>(&self, labels: impl Iterator<Item = &'b str> + Clone) -> bool {
        let offers = |list: &List| labels.clone().any(|label| list.begins(&without_key(label)));
        offers(&self.words.consent) && offers(&self.words.refusal)
    }

    fn choice(&self, at: usize) -> Choice<'a> {
        let (view, row) = (self.view, &self.view.rows[at]);
        let plain = Choice { is_selected: false, column: row.start, label: &row.text };
        let Some((sign, label)) = row.lead() else {
            return plain;
        };
        let column = row.start + 1 + row.text.len() - sign.len() - label.len();
        if self.words.unselected.has(sign) {
            return Choice { is_selected: false, column, label };
        }
        // An unknown sign marks the selection before a number, or beside a row that lacks it.
        let lacks_sign = |other: &Row| {
            other.start == column && number(&other.text).is_none() && other.pen != row.pen
        };
        let mut neighbours =
            [at.wrapping_sub(1), at + 1].into_iter().filter_map(|at| view.rows.get(at));
        let is_selected = self.words.selected.has(sign)
            || number(label).is_some_and(|number| number < 10)
            || neighbours.any(lacks_sign);
        if is_selected { Choice { is_selected, column, label } } else { plain }
    }
}

/// The parts of a row that gaps set apart.
fn labels(text: &str) -> impl Iterator<Item = &str> + Clone {
    text.split("  ").map(str::trim).filter(|label| !label.is_empty())
}

/// The label without the mark of its key: `Yes` for `[y] Yes`, and for `(Y)es`.
fn without_key(label: &str) -> String {
    let label = label.trim_start_matches(|c: char| !c.is_alphabetic());
    let mut chars = label.chars();
    match (chars.next(), chars.next(), chars.as_str()) {
        (Some(key), Some(')' | ']'), rest) if rest.starts_with(char::is_alphabetic) => {
            format!("{key}{rest}")
        }
        (Some(_), Some(next), rest) if !next.is_alphabetic() => rest.to_owned(),
        _ => label.to_owned(),
    }
}

/// The number of `2. No`, `2) No`, `[2] No` or `2 No`.
fn number(label: &str) -> Option<u8> {
    let (first, _) = label.split_once(' ')?;
    first.trim_start_matches('[').trim_end_matches(['.', ')', ']', ':']).parse().ok()
}

/// Whether the text names the keys to choose with, as `↑/↓ to navigate · enter to select` does.
/// The footer of an input names the key that sends.
fn names_keys(text: &str, words: &Words) -> bool {
    let text = text.to_lowercase();
    let begins_with_arrows = text.starts_with("↑↓") || text.starts_with("↑/↓");
    words.keys.is_in(&text)
        && (begins_with_arrows || words.choosing.is_in(&text))
        && !words.sending.is_in(&text)
        && !words.ends_sentence(&text)
}
