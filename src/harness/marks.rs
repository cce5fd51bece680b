//! Finds a harness's marks in its output, whatever styles and spaces come between the characters.

use crate::state::Mark;

/// More than the longest mark.
const KEPT_CHARACTERS: usize = 64;

type Marks = &'static [(&'static str, Mark)];

#[derive(Default)]
pub struct MarkReader {
    parser: vte::Parser<0>,
    recent: Vec<char>,
}

struct Search<'a, F> {
    recent: &'a mut Vec<char>,
    marks: Marks,
    found: F,
}

impl MarkReader {
    pub fn feed(&mut self, marks: Marks, bytes: &[u8], found: impl FnMut(&str, Mark)) {
        if !marks.is_empty() {
            self.parser.advance(&mut Search { recent: &mut self.recent, marks, found }, bytes);
        }
    }
}

impl<F: FnMut(&str, Mark)> vte::Perform for Search<'_, F> {
    fn print(&mut self, c: char) {
        if c == ' ' {
            return;
        }
        if self.recent.len() == 2 * KEPT_CHARACTERS {
            self.recent.drain(..KEPT_CHARACTERS);
        }
        self.recent.push(c);
        for &(text, mark) in self.marks {
            let mut recent = self.recent.iter().rev();
            if text.chars().rev().filter(|&c| c != ' ').all(|c| recent.next() == Some(&c)) {
                (self.found)(text, mark);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_mark_is_found_across_styles_and_reads_but_not_in_a_title() {
        let marks = &[("✕ [API Error", Mark::Failure), ("✦", Mark::Success)];
        let output = format!("{}\x1b]0;✦\x07✕\x1b[31m\x1b[1C[API Error: ✕ no ✦", "x".repeat(125));
        let (mut reader, mut found) = (MarkReader::default(), Vec::new());
        for byte in output.bytes() {
            reader.feed(marks, &[byte], |_, mark| found.push(mark));
        }
        assert_eq!(found, [Mark::Failure, Mark::Success]);
    }
}
