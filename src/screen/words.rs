//! The glyphs and words by which shapes are recognised. The lists are in `any.toml`, and a
//! definition can add to them.

use serde::Deserialize;

/// The most entries of one list in one definition, which bounds the time that a look can take.
const LIST_LIMIT: usize = 256;

/// `any.toml` says what each list holds.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Words {
    pub question_marks: List,
    pub full_stops: List,
    pub prompt_signs: List,
    pub selected: List,
    pub unselected: List,
    pub consent: List,
    pub refusal: List,
    pub keys: List,
    pub choosing: List,
    pub sending: List,
    pub modifiers: List,
    pub failure: List,
    pub list_markers: List,
    pub addressing: List,
    pub rhetorical: List,
    pub advice: List,
    pub requests: List,
}

impl Words {
    pub fn with(mut self, more: &Self) -> Self {
        let mut more = more.clone();
        for (list, more) in self.lists().into_iter().zip(more.lists()) {
            list.0.append(&mut more.0);
        }
        self
    }

    pub fn ends_sentence(&self, text: &str) -> bool {
        self.full_stops.ends(text) || self.question_marks.ends(text)
    }

    /// Whether the text ends as a request for a value does: in a question mark or a colon.
    pub fn ends_request(&self, text: &str) -> bool {
        text.ends_with([':', '：']) || self.question_marks.ends(text)
    }

    fn lists(&mut self) -> [&mut List; 17] {
        [
            &mut self.question_marks,
            &mut self.full_stops,
            &mut self.prompt_signs,
            &mut self.selected,
            &mut self.unselected,
            &mut self.consent,
            &mut self.refusal,
            &mut self.keys,
            &mut self.choosing,
            &mut self.sending,
            &mut self.modifiers,
            &mut self.failure,
            &mut self.list_markers,
            &mut self.addressing,
            &mut self.rhetorical,
            &mut self.advice,
            &mut self.requests,
        ]
    }
}

/// Glyphs, words or phrases, in lower case.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(try_from = "Vec<String>")]
pub struct List(Vec<String>);

impl TryFrom<Vec<String>> for List {
    type Error = String;

    fn try_from(entries: Vec<String>) -> Result<Self, String> {
        if entries.len() > LIST_LIMIT {
            return Err(format!("more than the limit of {LIST_LIMIT} words"));
        }
        if entries.iter().any(|entry| entry.trim().is_empty()) {
            return Err("an empty word".to_owned());
        }
        Ok(Self(entries.iter().map(|entry| entry.to_lowercase()).collect()))
    }
}

impl List {
    pub fn iter(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(String::as_str)
    }

    pub fn has(&self, glyph: &str) -> bool {
        self.iter().any(|entry| entry == glyph)
    }

    pub fn ends(&self, text: &str) -> bool {
        self.iter().any(|entry| text.ends_with(entry))
    }

    /// The text up to and with the first entry in it, and the rest.
    pub fn split<'a>(&self, text: &'a str) -> Option<(&'a str, &'a str)> {
        let ends = self.iter().filter_map(|entry| Some(text.find(entry)? + entry.len()));
        Some(text.split_at(ends.min()?))
    }

    /// Whether the text's first words are an entry, in any case and after any signs or numbers.
    pub fn begins(&self, text: &str) -> bool {
        let text = text.trim_start_matches(|c: char| !c.is_alphabetic()).to_lowercase();
        self.iter().any(|entry| text.starts_with(entry) && is_whole(&text, 0, entry))
    }

    /// Whether an entry stands anywhere in a text in lower case, and not as a part of a word.
    pub fn is_in(&self, text: &str) -> bool {
        self.iter().any(|entry| {
            text.contains(entry)
                && text.match_indices(entry).any(|(at, _)| is_whole(text, at, entry))
        })
    }
}

/// Whether no word runs on at either end of the entry at `at`. A word that is joined to another,
/// as in `link-preview`, is a name.
fn is_whole(text: &str, at: usize, entry: &str) -> bool {
    // Scripts from Thai on have no spaces between words, or join particles to them.
    let is_spaced = |c: char| c.is_alphabetic() && c < '\u{e00}';
    let runs_on = |own: Option<char>, next: Option<char>| {
        own.is_some_and(is_spaced) && next.is_some_and(|c| is_spaced(c) || "-_".contains(c))
    };
    !runs_on(entry.chars().next(), text[..at].chars().next_back())
        && !runs_on(entry.chars().next_back(), text[at + entry.len()..].chars().next())
}
