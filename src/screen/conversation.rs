//! Tells the rows of the conversation from the status around it, and a prompt from a reply.

use super::input::has_prompt;
use super::{Field, Row, View};

/// As opposed to a sidebar, or to the status between the conversation and the input.
pub(super) fn is_conversation(view: &View, at: usize) -> bool {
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
    let is_sentence = ends_sentence(text) || row.is_red;
    let is_labelled = text.contains(" · ")
        || text.contains(" • ")
        || durations(text).next().is_some()
        || words().any(is_key);
    let figures = words().filter(|word| word.starts_with(|c: char| c.is_ascii_digit())).count();
    let is_short = words().count() <= 5;
    let is_usage = figures >= 2 - usize::from(is_short)
        && words().any(|word| word.to_lowercase().starts_with("tokens"))
        || is_short && !row.is_red && durations(text.trim_end_matches('.')).next().is_some();
    let is_tally = figures >= 2 && text.len() <= 60 && !text.to_lowercase().contains("error");
    is_sentence && !is_usage
        || !(is_usage || is_tally || is_labelled || heads_input || text.starts_with(['~', '/']))
}

pub fn ends_sentence(text: &str) -> bool {
    text.ends_with(['.', '?', '!', '？', '。'])
}

pub(super) fn is_sent_prompt(row: &Row) -> bool {
    row.start <= 5 && row.text.contains(' ') && has_prompt(row)
}

/// Whether the row is that prompt, perhaps after a sign, a label or the input's own lead.
pub(super) fn repeats(row: &Row, sent: &str, field: &Field) -> bool {
    let text = row.left_part();
    let Some((before, after)) = text.split_once(sent).filter(|_| !sent.is_empty()) else {
        return false;
    };
    let is_lead = before.is_empty()
        || before.trim_end().split(' ').count() == 1
            && before.ends_with(' ')
            && !before.trim_end().ends_with(|c: char| c.is_ascii_alphanumeric());
    // `Hello!` is the reply to `Hello`.
    let is_whole = after.len() < 4 && !after.contains(['!', '.']);
    is_whole && (is_lead || field.draft_in(row).is_some_and(|it| it.starts_with(sent)))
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
