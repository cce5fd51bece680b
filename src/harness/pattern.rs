//! A definition's regular expressions. Each is compiled when it is first needed, so that a start
//! pays for none, and runs in time linear in the text.

use std::borrow::Cow;
use std::cell::RefCell;
use std::collections::VecDeque;

use regex_lite::{Captures, Regex, RegexBuilder};
use serde::Deserialize;

/// The most bytes of a compiled pattern: several hundred states, which bounds the time that one can
/// take.
const SIZE_LIMIT: usize = 16 * 1024;
/// No rule needs to see more of one row or title.
const TEXT_LIMIT: usize = 400;
/// How many compiled patterns are kept: more than any built-in definition has. More rules than
/// that cost time, and not memory.
const KEPT_LIMIT: usize = 32;

thread_local! {
    /// The oldest first.
    static KEPT: RefCell<VecDeque<Regex>> = RefCell::default();
}

#[derive(Debug, Deserialize)]
#[serde(transparent)]
pub struct Pattern(String);

pub fn compile(source: &str) -> Result<Regex, String> {
    if source.len() > SIZE_LIMIT {
        return Err(format!("longer than the limit of {SIZE_LIMIT} bytes"));
    }
    RegexBuilder::new(source).size_limit(SIZE_LIMIT).build().map_err(|error| error.to_string())
}

impl Pattern {
    pub fn is_in(&self, text: &str) -> bool {
        self.regex().is_some_and(|regex| regex.is_match(&ends_of(text)))
    }

    /// Matches all of a hook's field, which is short enough already and comes seldom.
    pub fn is_in_all_of(&self, text: &str) -> bool {
        self.regex().is_some_and(|regex| regex.is_match(text))
    }

    pub fn find<'a>(&self, text: &'a str) -> Option<Captures<'a>> {
        self.regex()?.captures(start_of(text))
    }

    pub fn group(&self, name: &str, text: &str) -> Option<String> {
        Some(self.find(text)?.name(name)?.as_str().to_owned())
    }

    /// A copy, so that the scratch space of a search, which can take megabytes, goes with it.
    fn regex(&self) -> Option<Regex> {
        KEPT.with_borrow_mut(|kept| {
            if let Some(regex) = kept.iter().find(|regex| regex.as_str() == self.0) {
                return Some(regex.clone());
            }
            if kept.len() == KEPT_LIMIT {
                kept.pop_front();
            }
            kept.push_back(compile(&self.0).ok()?);
            kept.back().cloned()
        })
    }
}

fn start_of(text: &str) -> &str {
    &text[..text.floor_char_boundary(TEXT_LIMIT)]
}

/// A long text without its middle, so that `$` is still where the text ends.
fn ends_of(text: &str) -> Cow<'_, str> {
    if text.len() <= TEXT_LIMIT {
        return text.into();
    }
    let (head, tail) = (
        text.floor_char_boundary(TEXT_LIMIT / 2),
        text.ceil_char_boundary(text.len() - TEXT_LIMIT / 2),
    );
    [&text[..head], "…", &text[tail..]].concat().into()
}
