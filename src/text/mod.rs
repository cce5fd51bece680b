//! Makes text from outside harmless, and cuts it without splitting what a reader sees as one.

mod decoder;
mod format;
pub mod spelling;
mod width;

use std::fmt::Write;

pub use decoder::Decoder;
pub use format::{Format, Placeholder};
use unicode_segmentation::UnicodeSegmentation;
pub use width::{cut, cut_start};

/// No title shows more, and it bounds a cluster made of endless combining marks.
const BYTE_LIMIT: usize = 4096;
const LINES_LIMIT: usize = 2048;

/// Drops escape sequences and direction overrides, makes each run of controls and line breaks
/// one space, and trims the ends.
pub fn clean(text: &str) -> String {
    // The margin is for sequences that go; the cut keeps a huge value from costing any time.
    let start = &text[..text.floor_char_boundary(4 * BYTE_LIMIT)];
    shorten_to_bytes(clean_literal(start).trim(), BYTE_LIMIT)
}

/// For output that has to keep every character: those that a terminal would obey are written as
/// `\uXXXX`, which means the same inside a string of JSON or TOML. Lines and tabs stay.
pub fn escape(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for c in text.replace("\r\n", "\n").chars() {
        if is_obeyed(c) && !matches!(c, '\n' | '\t') {
            let _ = write!(escaped, "\\u{:04x}", u32::from(c));
        } else {
            escaped.push(c);
        }
    }
    escaped
}

/// Whether a terminal would act on it rather than show it.
fn is_obeyed(c: char) -> bool {
    c.is_control() || is_direction_override(c) || is_separator(c)
}

fn is_direction_override(c: char) -> bool {
    matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

fn is_separator(c: char) -> bool {
    matches!(c, '\u{2028}' | '\u{2029}')
}

/// Like `clean`, for a dialog or a reply of several lines. Of a long one, the end is kept,
/// after a `…`.
pub fn clean_lines(text: &str) -> String {
    let cut = text.len() > LINES_LIMIT;
    let kept = LINES_LIMIT - if cut { '…'.len_utf8() } else { 0 };
    let end = &text[text.ceil_char_boundary(text.len().saturating_sub(kept))..];
    let lines: Vec<String> =
        end.lines().map(|line| clean_literal(line).trim_end().to_owned()).collect();
    [if cut { "…" } else { "" }, lines.join("\n").trim()].concat()
}

/// Like `clean`, for symbols and formats, where a space at the end is meant.
pub fn clean_literal(text: &str) -> String {
    if !text.contains(is_obeyed) {
        return text.to_owned();
    }
    let mut cleaner = Cleaner::default();
    vte::Parser::<0>::default().advance(&mut cleaner, text.as_bytes());
    cleaner.text
}

#[derive(Default)]
struct Cleaner {
    text: String,
    after_control: bool,
}

impl vte::Perform for Cleaner {
    fn print(&mut self, c: char) {
        match c {
            _ if is_direction_override(c) => {}
            _ if c.is_control() || is_separator(c) => self.execute(b'\n'),
            _ => {
                self.text.push(c);
                self.after_control = false;
            }
        }
    }

    fn execute(&mut self, _: u8) {
        if !std::mem::replace(&mut self.after_control, true) {
            self.text.push(' ');
        }
    }
}

pub fn without_bom(text: &str) -> &str {
    text.strip_prefix('\u{feff}').unwrap_or(text)
}

pub fn length(text: &str) -> usize {
    text.graphemes(true).count()
}

/// Cuts the text to at most `limit` grapheme clusters, the closing `…` included.
pub fn shorten(text: &str, limit: usize) -> String {
    if text.len() <= limit || text.graphemes(true).nth(limit).is_none() {
        return text.to_owned();
    }
    let kept = text.graphemes(true).take(limit.saturating_sub(1));
    kept.chain((limit > 0).then_some("…")).collect()
}

/// The whole clusters that fit in `limit` bytes.
pub fn truncate_bytes(text: &str, limit: usize) -> &str {
    if text.len() <= limit {
        return text;
    }
    let starts = text.grapheme_indices(true).map(|(at, _)| at);
    &text[..starts.take_while(|&at| at <= limit).last().unwrap_or(0)]
}

/// Cuts the text to at most `limit` bytes with a closing `…`, so that a part of a command is not
/// taken for the whole.
pub fn shorten_to_bytes(text: &str, limit: usize) -> String {
    if text.len() <= limit {
        text.to_owned()
    } else {
        format!("{}…", truncate_bytes(text, limit.saturating_sub('…'.len_utf8())))
    }
}

/// For GNU screen, which ends a title at byte 0x9C even inside a character.
pub fn to_ascii(text: &str) -> String {
    let stand_in = |cluster| match cluster {
        "●" => "*",
        "✓" => "+",
        "—" | "–" => "-",
        "…" => "~",
        _ => "?",
    };
    text.graphemes(true).map(|c| if c.is_ascii() { c } else { stand_in(c) }).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sequences_go_whole_and_controls_become_one_space() {
        assert_eq!(clean("a\x1b[31mb\x1b]0;x\x07c\r\n\td\u{9c}e\u{202e}f\u{2028}"), "abc d ef");
    }

    #[test]
    fn a_family_is_one_cluster() {
        assert_eq!(shorten("👨‍👩‍👧e\u{301}xy", 3), "👨‍👩‍👧e\u{301}…");
        assert_eq!(shorten("👨‍👩‍👧e\u{301}x", 3), "👨‍👩‍👧e\u{301}x");
    }
}
