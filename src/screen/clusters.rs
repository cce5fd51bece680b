//! Gives a letter and its combining marks one cell, as terminals do. avt has room for only one
//! character in a cell, so a private-use one stands in for them.

use std::collections::HashMap;

use unicode_width::UnicodeWidthChar;

/// The start of plane 16, which no font of icons uses.
const FIRST: u32 = 0x10_0000;
/// Past these, marks are left out.
const LIMIT: usize = 4096;
const CLUSTER_BYTES: usize = 16;

#[derive(Default)]
pub struct Clusters {
    texts: Vec<String>,
    stand_ins: HashMap<String, char>,
}

impl Clusters {
    /// The text with one character for each cell. A mark with no letter before it is left out.
    pub fn compose(&mut self, text: &str) -> String {
        let mut cells = String::with_capacity(text.len());
        for c in text.chars() {
            let drawn = if c.width() == Some(0) {
                cells.pop().map(|base| self.join(base, c))
            } else {
                Some(c)
            };
            cells.extend(drawn);
        }
        cells
    }

    /// What to draw for both. A sign or a wide character is drawn without its marks.
    fn join(&mut self, base: char, mark: char) -> char {
        let mut text = String::new();
        self.expand(base, &mut text);
        text.push(mark);
        if let Some(&known) = self.stand_ins.get(&text) {
            return known;
        }
        let fits =
            base.width() == Some(1) && text.len() <= CLUSTER_BYTES && self.texts.len() < LIMIT;
        let Some(stand_in) = char::from_u32(FIRST + self.texts.len() as u32)
            .filter(|_| fits && text.starts_with(char::is_alphabetic))
        else {
            return base;
        };
        self.texts.push(text.clone());
        self.stand_ins.insert(text, stand_in);
        stand_in
    }

    pub fn expand(&self, drawn: char, text: &mut String) {
        match u32::from(drawn).checked_sub(FIRST).and_then(|at| self.texts.get(at as usize)) {
            Some(cluster) => text.push_str(cluster),
            None => text.push(drawn),
        }
    }
}
