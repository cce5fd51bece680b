//! Knows which rows hold what the user has typed, so that none of it is published.

use std::collections::HashSet;
use std::time::Duration;

use crate::screen::Layout;
use crate::state::{Cue, Time};
use crate::stream::Key;

/// How long after the last key its echo may still come, even once Enter has followed it.
const ECHO_DELAY: Duration = Duration::from_millis(300);
/// Anything shorter is found in too many rows by chance.
const SECRET_BYTES: usize = 4;

/// Rows are known by their `gist`, so that one stays typed as it scrolls or is selected.
#[derive(Default)]
pub struct Typed {
    rows: HashSet<String>,
    /// All the rows of the last look, and those of its dialog.
    before: HashSet<String>,
    dialog_before: Vec<String>,
    /// What a stranger was last sent. It may have been a form, which prints that back.
    sent: String,
    /// Text has been typed since the last Enter, and since the last look.
    is_unsent: bool,
    is_unseen: bool,
    last_key: Option<Time>,
    /// The dialog has no choices, so a digit is text and no answer.
    is_at_form: bool,
}

impl Typed {
    pub fn key(&mut self, key: Key, now: Time) {
        let is_text = matches!(key, Key::Other | Key::Slash)
            || key == Key::Digit
                && (self.is_unsent || self.is_at_form || self.dialog_before.is_empty());
        if is_text {
            (self.is_unsent, self.is_unseen, self.last_key) = (true, true, Some(now));
        }
        self.is_unsent &= key != Key::Enter;
    }

    /// The Enter has sent a prompt, so what is drawn from now on is the program's answer.
    pub fn send(&mut self, to_withhold: &str) {
        (self.is_unseen, self.last_key, self.sent) = (false, None, gist(to_withhold));
    }

    pub fn look(&mut self, layout: &Layout, is_mid_turn: bool, now: Time) {
        let view = layout.view;
        let gists: Vec<String> = view.rows.iter().map(|row| gist(&row.text)).collect();
        let present: HashSet<String> = gists.iter().cloned().collect();
        let is_typing = std::mem::take(&mut self.is_unseen)
            || self.is_unsent
            || self.last_key.is_some_and(|key| now <= key + ECHO_DELAY);
        // At rest, or in a dialog that stays, nothing but typing changes a row.
        let staying = self.dialog_before.iter().filter(|row| present.contains(*row)).count();
        let is_still = match layout.dialog {
            Some(_) => staying > 0 && 2 * staying >= self.dialog_before.len(),
            None => !is_mid_turn,
        };
        self.is_at_form = layout.dialog.as_ref().is_some_and(|dialog| dialog.is_form());

        self.rows.retain(|row| present.contains(row));
        for (at, gist) in gists.iter().enumerate().filter(|(_, gist)| !gist.is_empty()) {
            let has_cursor = at == view.cursor.0 && (view.shows_cursor || layout.dialog.is_none());
            let is_echo = is_typing && !self.before.contains(gist) && (is_still || has_cursor);
            // A field can come filled, as Gemini CLI's does with the key that it has stored.
            let is_field = self.is_at_form && view.is_under_rule(at) && view.is_over_rule(at);
            let is_input = layout.input.as_ref().is_some_and(|input| input.contains(&at));
            if is_echo || is_field || is_input {
                self.rows.insert(gist.clone());
            }
        }
        let dialog = layout.dialog.iter().flat_map(|dialog| dialog.rows(view));
        (self.dialog_before, self.before) = (dialog.map(gist).collect(), present);
    }

    /// Takes out of a cue whatever comes from a typed row.
    pub fn withhold(&self, cue: &mut Cue) {
        let is_typed = |text: &str| {
            let gist = gist(text);
            let is_part = |row: &String| row.contains(&gist);
            // A word of the program's may also happen to be in the draft.
            let is_programs = self.before.contains(&gist) && !self.rows.contains(&gist);
            !gist.is_empty() && !is_programs && self.rows.iter().any(is_part)
                || self.sent.len() >= SECRET_BYTES && gist.contains(&self.sent)
        };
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
        typed.withhold(&mut cue);
        assert_eq!(cue.detail, "All is well.");
    }
}
