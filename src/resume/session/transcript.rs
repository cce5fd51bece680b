//! Compares the end of a transcript with a screen, by their letters alone: that is all that the
//! two have in common, whatever the wrapping and the markup.

use std::path::Path;

use crate::os;

/// Fewer letters than this could be part of any text, so they have to make up a whole line.
const LEAST_LETTERS: usize = 10;
/// More letters than this are likelier to be drawn otherwise than they are stored.
const MOST_LETTERS: usize = 40;
/// How many lines of a text, and how many of a transcript's last texts, are compared.
const LAST_LINES: usize = 4;
const LAST_TEXTS: usize = 4;
/// The keys under which harnesses store what was said.
const TEXT_KEYS: [&str; 3] = ["text", "content", "message"];

/// The strings at the end of a JSON file, whatever its layout.
pub struct Transcript {
    /// The letters of every string.
    letters: String,
    /// The strings that were said, the last first, with no repeats.
    said: Vec<String>,
}

/// The letters of a line, by which it is looked for.
#[derive(Clone, PartialEq)]
pub struct Quote(String);

/// The letters of each row of a screen.
#[derive(Clone, Default, PartialEq)]
pub struct Shown(Vec<String>);

impl Transcript {
    pub fn read(path: &Path, limit: u64) -> Option<Self> {
        let tail = os::read_tail(path, limit).ok()?;
        let mut transcript = Self { letters: String::new(), said: Vec::new() };
        // A quotation mark within a string is escaped, so `":"` only ever follows a key.
        for (at, _) in tail.rmatch_indices("\":") {
            let rest = tail[at + 2..].trim_start();
            let mut strings = serde_json::Deserializer::from_str(rest).into_iter::<String>();
            let Some(Ok(text)) = rest.starts_with('"').then(|| strings.next()).flatten() else {
                continue;
            };
            transcript.letters.extend(letters(&text));
            let is_said = tail[..at].rsplit('"').next().is_some_and(|key| TEXT_KEYS.contains(&key));
            if is_said && transcript.said.last() != Some(&text) && letters(&text).next().is_some() {
                transcript.said.push(text);
            }
        }
        Some(transcript)
    }

    pub fn holds(&self, quote: &Quote) -> bool {
        let is_it = |line: &str| letters(line).eq(quote.0.chars());
        if quote.is_long() {
            self.letters.contains(&quote.0)
        } else {
            self.said.iter().any(|text| is_it(text) || text.lines().any(is_it))
        }
    }

    /// Whether nothing has been said since the quote.
    pub fn ends_with(&self, quote: &Quote) -> bool {
        self.said.first().is_some_and(|text| letters(text).collect::<String>().contains(&quote.0))
    }

    /// The quotes of its last texts that the screen shows, if they are enough to know it by.
    pub fn quotes_on(&self, screen: &Shown) -> Option<Vec<Quote>> {
        let on_screen = |text: &String| {
            let quotes = Quote::of_last_lines(text).into_iter();
            quotes.filter(|quote| screen.row_of(quote).is_some()).collect::<Vec<_>>()
        };
        let found: Vec<Vec<Quote>> = self.said.iter().take(LAST_TEXTS).map(on_screen).collect();
        // A picker lists first prompts, so one text alone has to be the last, and a long one.
        let length = |quotes: &Vec<Quote>| quotes.iter().map(Quote::length).sum::<usize>();
        let is_enough = found.iter().filter(|quotes| !quotes.is_empty()).count() > 1
            || found.first().is_some_and(|last| length(last) >= MOST_LETTERS);
        is_enough.then(|| found.concat())
    }
}

impl Quote {
    pub fn of(line: &str) -> Option<Self> {
        Some(Self(letters(line).take(MOST_LETTERS).collect())).filter(|quote| !quote.0.is_empty())
    }

    /// A long line is quoted by its end too, since its start may have scrolled away.
    pub fn of_last_lines(text: &str) -> Vec<Self> {
        let both_ends = |line: &str| {
            let length = letters(line).count();
            let end = length.checked_sub(MOST_LETTERS).filter(|&start| start > 0);
            Self::of(line).into_iter().chain(end.map(|at| Self(letters(line).skip(at).collect())))
        };
        let lines = text.lines().rev().filter(|line| letters(line).next().is_some());
        lines.take(LAST_LINES).flat_map(both_ends).collect()
    }

    pub fn is_long(&self) -> bool {
        self.length() >= LEAST_LETTERS
    }

    fn length(&self) -> usize {
        self.0.chars().count()
    }
}

impl Shown {
    pub fn of(rows: &[String]) -> Self {
        Self(rows.iter().map(|row| letters(row).collect()).collect())
    }

    /// The lowest row in which the quote begins.
    pub fn row_of(&self, quote: &Quote) -> Option<usize> {
        if !quote.is_long() {
            return self.0.iter().rposition(|row| *row == quote.0);
        }
        let start = self.0.concat().rfind(&quote.0)?;
        let mut end = 0;
        self.0.iter().position(|row| {
            end += row.len();
            start < end
        })
    }
}

fn letters(text: &str) -> impl Iterator<Item = char> {
    text.chars().filter(|c| c.is_alphanumeric())
}
