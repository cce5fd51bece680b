//! Reads a title that ray-wrap has had tmux write, here or on another machine. tmux passes no
//! status report on, so that is all which reaches a wrapper around its client.

use crate::settings::Symbols;
use crate::state::State;

#[derive(Debug, PartialEq)]
pub struct FarTitle<'a> {
    pub state: State,
    pub name: &'a str,
    pub rest: &'a str,
}

impl<'a> FarTitle<'a> {
    /// In the default format, with the user's own symbols or the default ones.
    pub fn parse(title: &'a str, own: &Symbols) -> Self {
        let after = |symbols: &Symbols, state| {
            title.strip_prefix(Some(symbols.of(state)).filter(|symbol| !symbol.trim().is_empty())?)
        };
        let marked = State::ALL.into_iter().find_map(|state| {
            Some((state, after(own, state).or(after(&Symbols::default(), state))?))
        });
        let (state, text) = marked.unwrap_or((State::Idle, title));
        let text = text
            .strip_prefix('[')
            .and_then(|text| text.split_once("] "))
            .map_or(text, |(_elsewhere, rest)| rest);
        let (head, rest) = text.split_once(" — ").unwrap_or((text, ""));
        Self { state, name: head.rsplit_once(" - ").map_or(head, |(name, _phase)| name), rest }
    }
}
