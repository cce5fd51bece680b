//! A definition's regular expressions. Each is compiled when it is first needed, so that a start
//! pays for none, and runs in time linear in the text.

use std::sync::OnceLock;

use regex_lite::{Captures, Regex, RegexBuilder};
use serde::Deserialize;

/// Of a compiled pattern: several hundred states, which bounds the time that one can take.
const SIZE_LIMIT: usize = 16 * 1024;
/// No rule needs to see more of one row, title or field.
const TEXT_LIMIT: usize = 400;

#[derive(Debug, Deserialize)]
#[serde(from = "String")]
pub struct Pattern {
    source: String,
    compiled: OnceLock<Option<Regex>>,
}

impl From<String> for Pattern {
    fn from(source: String) -> Self {
        Self { source, compiled: OnceLock::new() }
    }
}

pub fn compile(source: &str) -> Result<Regex, regex_lite::Error> {
    RegexBuilder::new(source).size_limit(SIZE_LIMIT).build()
}

impl Pattern {
    pub fn is_in(&self, text: &str) -> bool {
        self.regex().is_some_and(|regex| regex.is_match(start_of(text)))
    }

    pub fn find<'a>(&self, text: &'a str) -> Option<Captures<'a>> {
        self.regex()?.captures(start_of(text))
    }

    fn regex(&self) -> Option<&Regex> {
        self.compiled.get_or_init(|| compile(&self.source).ok()).as_ref()
    }
}

fn start_of(text: &str) -> &str {
    &text[..text.floor_char_boundary(TEXT_LIMIT)]
}
