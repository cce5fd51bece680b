//! Spots the dialogs that a harness shows at start, such as folder trust, by their words.
//! No report, hook or title tells of them.

use super::Harness;

/// They come on the first screens or not at all, so later output costs nothing.
const OUTPUT_LIMIT: usize = 256 * 1024;
const PHRASE_LIMIT: usize = 128;

pub struct StartupScreen {
    parser: vte::Parser<0>,
    letters: Letters,
    /// Each counts once: the answered dialog is often drawn again.
    unseen: Vec<(String, &'static str)>,
    budget: usize,
}

/// TUIs place words by moving the cursor and wrap them in boxes, so only letters are compared.
#[derive(Default)]
struct Letters(String);

impl vte::Perform for Letters {
    fn print(&mut self, c: char) {
        if c.is_ascii_alphabetic() {
            self.0.push(c);
        }
    }
}

impl StartupScreen {
    pub fn of(harness: &Harness) -> Option<Self> {
        let letters = |words: &str| words.chars().filter(char::is_ascii_alphabetic).collect();
        let dialogs = harness.startup_dialogs.iter();
        (!harness.startup_dialogs.is_empty()).then(|| Self {
            parser: vte::Parser::default(),
            letters: Letters::default(),
            unseen: dialogs.map(|&(words, message)| (letters(words), message)).collect(),
            budget: OUTPUT_LIMIT,
        })
    }

    pub fn is_over(&self) -> bool {
        self.budget == 0 || self.unseen.is_empty()
    }

    /// What a dialog in this output asks.
    pub fn feed(&mut self, bytes: &[u8]) -> Option<&'static str> {
        self.budget = self.budget.saturating_sub(bytes.len());
        self.parser.advance(&mut self.letters, bytes);
        let text = &mut self.letters.0;
        let found = self.unseen.iter().position(|(phrase, _)| text.contains(phrase));
        text.drain(..text.len().saturating_sub(PHRASE_LIMIT));
        found.map(|at| self.unseen.remove(at).1)
    }
}
