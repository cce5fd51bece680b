//! Tells the rows of the conversation from the status around it, and a prompt from a reply.

use super::view::{Row, View};
use super::words::Words;

/// Whether the row holds something that was said, and is no sidebar and no status.
pub fn is_conversation(view: &View, at: usize, words: &Words) -> bool {
    let (row, text) = (&view.rows[at], view.rows[at].left_part());
    let is_aside = is_caption(row) || row.start > view.columns / 3;
    let is_sentence = words.ends_sentence(text) || row.is_red;
    !is_aside
        && !row.is_rule()
        && text.contains(char::is_alphanumeric)
        && (is_sentence || !is_status(view, at, words))
}

/// Whether a row that is no sentence has the look of a status: labels, figures, keys or a path.
fn is_status(view: &View, at: usize, words: &Words) -> bool {
    let (row, text) = (&view.rows[at], view.rows[at].left_part());
    let heads_input = text.len() < row.text.len() && view.is_over_rule(at);
    let is_labelled = text.contains(" · ")
        || durations(text).next().is_some()
        || words.modifiers.is_in(&text.to_lowercase());
    // `Error: 400 after 3 tries` has figures too.
    let is_tally = figures(text) >= 2
        && text.len() <= 60
        && words.failure.split(&text.to_lowercase()).is_none();
    is_tally || is_labelled || heads_input || text.starts_with(['~', '/'])
}

/// Whether the row is the prompt that was `sent`, perhaps after a sign or a label.
pub fn repeats(row: &Row, sent: &str) -> bool {
    let text = row.left_part();
    let Some((before, after)) = text.split_once(sent).filter(|_| !sent.is_empty()) else {
        return false;
    };
    let lead = before.trim_end();
    let is_lead = !lead.contains(' ') && !lead.ends_with(|c: char| c.is_ascii_alphanumeric());
    // `Hello!` is the reply to `Hello`.
    is_lead && after.len() < 4 && !after.contains(['!', '.'])
}

/// Whether the row begins with a prompt's sign, or with a word and such a sign, as in `diff> `.
pub fn has_prompt(row: &Row, words: &Words) -> bool {
    let is_prompt = |word: &str| {
        words.prompt_signs.ends(word)
            && !word.contains('<')
            && !word.ends_with("->")
            && !word.ends_with("=>")
    };
    row.text.split(' ').next().is_some_and(is_prompt)
}

/// The numbers of such words as `3s` and `250ms`, in any language.
pub fn durations(text: &str) -> impl Iterator<Item = f32> {
    parts(text).filter_map(|word| {
        let number = word.trim_end_matches(char::is_alphabetic);
        (1..=2).contains(&word[number.len()..].chars().count()).then(|| number.parse().ok())?
    })
}

/// Whether the row is a few words that trail off, as in `✻ Thinking…`.
pub fn is_caption(row: &Row) -> bool {
    let words = row.left_part().split(" (").next().unwrap_or_default();
    words.split(' ').count() <= 5 && (words.ends_with('…') || words.ends_with("..."))
}

fn figures(text: &str) -> usize {
    parts(text).filter(|part| part.starts_with(|c: char| c.is_ascii_digit())).count()
}

fn parts(text: &str) -> impl Iterator<Item = &str> {
    text.split([' ', '(', ')', ','])
}
