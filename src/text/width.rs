//! Fits text into a number of a terminal's columns.

use unicode_segmentation::UnicodeSegmentation;
use unicode_width::UnicodeWidthStr;

/// Cuts the text to at most `limit` columns, the closing `…` included.
pub fn cut(text: &str, limit: usize) -> String {
    if text.width() <= limit {
        return text.to_owned();
    }
    let mut used = 1;
    let kept = text.graphemes(true).take_while(|cluster| {
        used += cluster.width();
        used <= limit
    });
    kept.chain((limit > 0).then_some("…")).collect()
}

/// Cuts the text's start, and keeps the end, which says the most of a path.
pub fn cut_start(text: &str, limit: usize) -> String {
    let reversed = |text: &str| text.graphemes(true).rev().collect::<String>();
    reversed(&cut(&reversed(text), limit))
}
