//! Knows which rows hold what the user has typed, so that none of it is published.

use std::collections::HashSet;

use crate::screen::{Dialog, Layout, Look, View};
use crate::state::timing::REDRAW;
use crate::state::{Cue, Time};
use crate::stream::Key;

/// The least bytes of a secret. Anything shorter is found in too many rows by chance.
const SECRET_BYTES: usize = 4;

/// Rows are known by their `gist`, so that one stays typed as it scrolls or is selected.
#[derive(Default)]
pub struct Typed {
    rows: HashSet<String>,
    /// What a stranger was last sent. It may have been a form, which prints that back.
    sent: String,
    /// Text has been typed since the last Enter, and since the last look.
    is_unsent: bool,
    is_unseen: bool,
    last_key: Option<Time>,
}

impl Typed {
    pub fn key(&mut self, key: Key, last: &Look, now: Time) {
        // A digit is an answer, and no text, only at a dialog with choices.
        let has_choices = last.dialog.as_ref().is_some_and(|dialog| !dialog.is_form());
        let is_text = matches!(key, Key::Other | Key::Slash)
            || key == Key::Digit && (self.is_unsent || !has_choices);
        if is_text {
            self.is_unsent = true;
            self.is_unseen = true;
            self.last_key = Some(now);
        }
        self.is_unsent &= key != Key::Enter;
    }

    /// A key has sent a prompt, so what is drawn from now on is the program's answer.
    pub fn send(&mut self, to_withhold: &str) {
        self.is_unseen = false;
        self.last_key = None;
        self.sent = gist(to_withhold);
    }

    pub fn look(&mut self, last: &Look, layout: &Layout, is_mid_turn: bool, now: Time) {
        let view = layout.view;
        let gists: Vec<String> = view.rows.iter().map(|row| gist(&row.text)).collect();
        self.rows.retain(|row| gists.contains(row));
        let is_at_form = layout.dialog.as_ref().is_some_and(Dialog::is_form);
        // A field can come filled, as Gemini CLI's does with the key that it has stored.
        let is_field = |&at: &usize| is_at_form && view.is_under_rule(at) && view.is_over_rule(at);
        let mut typed: Vec<usize> = (0..gists.len())
            .filter(is_field)
            .chain(layout.input.clone().unwrap_or_default())
            .collect();

        // The echo of the last key may still come once Enter has followed it.
        if std::mem::take(&mut self.is_unseen)
            || self.is_unsent
            || self.last_key.is_some_and(|key| now <= key + REDRAW)
        {
            let before: HashSet<String> =
                last.view.rows.iter().map(|row| gist(&row.text)).collect();
            let dialog: Vec<&str> = last.dialog.iter().flat_map(|it| it.rows(&last.view)).collect();
            let staying = dialog.iter().filter(|row| gists.contains(&gist(row))).count();
            // At rest, or in a dialog that stays, nothing but typing changes a row.
            let is_still = match layout.dialog {
                Some(_) => staying > 0 && 2 * staying >= dialog.len(),
                None => !is_mid_turn,
            };
            let has_cursor =
                |at| at == view.cursor.0 && (view.shows_cursor || layout.dialog.is_none());
            typed.extend(
                (0..gists.len())
                    .filter(|&at| !before.contains(&gists[at]) && (is_still || has_cursor(at))),
            );
        }
        self.rows.extend(typed.into_iter().map(|at| gists[at].clone()).filter(|it| !it.is_empty()));
    }

    /// Whether the text comes from a row of this view that the user has typed.
    pub fn is_typed(&self, text: &str, view: &View) -> bool {
        let own = gist(text);
        // A word of the program's may also happen to be in the draft.
        let is_programs =
            || !self.rows.contains(&own) && view.rows.iter().any(|row| gist(&row.text) == own);
        !own.is_empty() && self.rows.iter().any(|row| row.contains(&own)) && !is_programs()
            || self.sent.len() >= SECRET_BYTES && own.contains(&self.sent)
    }

    /// Takes out of a cue whatever comes from a typed row.
    pub fn withhold(&self, cue: &mut Cue, view: &View) {
        let is_typed = |text: &str| self.is_typed(text, view);
        cue.detail =
            cue.detail.lines().filter(|line| !is_typed(line)).collect::<Vec<_>>().join("\n");
        if is_typed(&cue.message) {
            cue.message = cue.detail.lines().next().unwrap_or_default().to_owned();
        }
    }
}

/// A row without its spaces, and without the marker that comes and goes before a choice.
fn gist(text: &str) -> String {
    let words = text.trim_start_matches(|c: char| !c.is_alphanumeric());
    if words.is_empty() { text } else { words }.split_whitespace().collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_a_form_prints_back_is_withheld() {
        let (mut typed, mut cue) = (Typed::default(), Cue::default());
        typed.send("correct horse");
        cue.detail = "Saved \"correct horse\".\nAll is well.".to_owned();
        typed.withhold(&mut cue, &View::default());
        assert_eq!(cue.detail, "All is well.");
    }
}
