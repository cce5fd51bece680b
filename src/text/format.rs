//! The title format: parsing it, and filling it in so that the result fits.

use serde::{Deserialize, Serialize};

use super::{BYTE_LIMIT, clean_literal, length, shorten, spelling, truncate_bytes};

const LENGTH_LIMIT: usize = 4096;
const DEPTH_LIMIT: usize = 16;

macro_rules! placeholders {
    ($($variant:ident = $name:literal),* $(,)?) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Placeholder { $($variant),* }

        const PLACEHOLDERS: &[(&str, Placeholder)] = &[$(($name, Placeholder::$variant)),*];
    };
}

placeholders! {
    StateSymbol = "state_symbol", State = "state", Name = "name", Project = "project",
    Phase = "phase", Step = "step", Title = "title", Harness = "harness", Agent = "agent",
    AgentSuffix = "agent_suffix", Task = "task", Message = "message", Directory = "directory",
    DirectoryPath = "directory_path", Repository = "repository", Branch = "branch",
    Elapsed = "elapsed", Session = "session", Window = "window", WindowIndex = "window_index",
    Pane = "pane", Elsewhere = "elsewhere",
}

#[derive(Clone, Debug, PartialEq, Eq)]
enum Piece {
    Text(String),
    Value(Placeholder),
    /// Vanishes if a placeholder directly inside it is empty.
    Group(Vec<Piece>),
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Format {
    source: String,
    pieces: Vec<Piece>,
}

impl From<Format> for String {
    fn from(format: Format) -> Self {
        format.source
    }
}

impl TryFrom<String> for Format {
    type Error = String;

    fn try_from(source: String) -> Result<Self, String> {
        if source.len() > LENGTH_LIMIT {
            return Err(format!("a format may have at most {LENGTH_LIMIT} bytes"));
        }
        Ok(Self { pieces: parse(&mut clean_literal(&source).as_str(), 0)?, source })
    }
}

impl std::str::FromStr for Format {
    type Err = String;

    fn from_str(source: &str) -> Result<Self, String> {
        source.to_owned().try_into()
    }
}

fn parse(rest: &mut &str, depth: usize) -> Result<Vec<Piece>, String> {
    if depth > DEPTH_LIMIT {
        return Err(format!("groups may nest at most {DEPTH_LIMIT} deep"));
    }
    let mut pieces = Vec::new();
    loop {
        let (text, after) = rest.split_at(rest.find(['{', '}']).unwrap_or(rest.len()));
        *rest = after;
        if !text.is_empty() {
            pieces.push(Piece::Text(text.to_owned()));
        }
        match rest.as_bytes() {
            [] if depth == 0 => return Ok(pieces),
            [] => return Err("a `{?` group is not closed with `}`".into()),
            [b'{', b'{', ..] | [b'}', b'}', ..] if depth == 0 => {
                pieces.push(Piece::Text(rest[..1].to_owned()));
                *rest = &rest[2..];
            }
            [b'}', ..] if depth == 0 => return Err("a stray `}`; write `}}` for a brace".into()),
            [b'}', ..] => {
                *rest = &rest[1..];
                return Ok(pieces);
            }
            [b'{', b'?', ..] => {
                *rest = &rest[2..];
                pieces.push(Piece::Group(parse(rest, depth + 1)?));
            }
            _ => {
                let unclosed = "a `{` is not closed; write `{{` for a brace";
                let (name, after) = rest[1..].split_once('}').ok_or(unclosed)?;
                pieces.push(Piece::Value(placeholder(name)?));
                *rest = after;
            }
        }
    }
}

fn placeholder(name: &str) -> Result<Placeholder, String> {
    let known = PLACEHOLDERS.iter().find(|(known, _)| *known == name);
    known.map(|&(_, placeholder)| placeholder).ok_or_else(|| {
        let nearest = spelling::nearest(name, PLACEHOLDERS.iter().map(|&(known, _)| known));
        format!("unknown placeholder `{{{name}}}`; did you mean `{{{nearest}}}`?")
    })
}

impl Format {
    pub fn uses(&self, placeholder: Placeholder) -> bool {
        fn within(pieces: &[Piece], placeholder: Placeholder) -> bool {
            pieces.iter().any(|piece| match piece {
                Piece::Text(_) => false,
                Piece::Value(used) => *used == placeholder,
                Piece::Group(inner) => within(inner, placeholder),
            })
        }
        within(&self.pieces, placeholder)
    }

    /// Fills the format, in at most `limit` clusters. The free texts give way first, the longest of
    /// them most, and then the name.
    pub fn fill(&self, value: impl Fn(Placeholder) -> String, limit: usize) -> String {
        let limit = limit.min(BYTE_LIMIT);
        // Once each, however often a format from a project's file repeats them.
        let values: Vec<String> = PLACEHOLDERS
            .iter()
            .map(
                |&(_, placeholder)| {
                    if self.uses(placeholder) { value(placeholder) } else { String::new() }
                },
            )
            .collect();
        let with = |free_text: usize, name: usize| {
            let shortened =
                PLACEHOLDERS.iter().zip(&values).map(
                    |(&(_, placeholder), value)| match placeholder {
                        Placeholder::Title | Placeholder::Task | Placeholder::Message => {
                            shorten(value, free_text)
                        }
                        Placeholder::Name | Placeholder::Project => shorten(value, name),
                        _ => value.clone(),
                    },
                );
            let mut out = String::new();
            write(&self.pieces, &shortened.collect::<Vec<_>>(), &mut out);
            out
        };
        let fits = |title: &str| {
            title.len() <= limit || title.len() <= BYTE_LIMIT && length(title) <= limit
        };
        let whole = with(usize::MAX, usize::MAX);
        if fits(&whole) {
            return whole;
        }
        // A bare `…` says nothing, so below two clusters the text goes, and its group with it.
        let allowances: Vec<usize> = (2..=limit.min(whole.len())).collect();
        let longest = |title: &dyn Fn(usize) -> String| {
            let fitting = allowances.partition_point(|&allowance| fits(&title(allowance)));
            allowances[..fitting].last().map(|&allowance| title(allowance))
        };
        longest(&|allowance| with(allowance, usize::MAX))
            .or_else(|| longest(&|allowance| with(0, allowance)))
            .unwrap_or_else(|| shorten(truncate_bytes(&with(0, usize::MAX), BYTE_LIMIT), limit))
    }
}

/// Returns whether every placeholder had a value.
fn write(pieces: &[Piece], values: &[String], out: &mut String) -> bool {
    let mut complete = true;
    for piece in pieces {
        let start = out.len();
        match piece {
            Piece::Text(text) => out.push_str(text),
            Piece::Value(placeholder) => {
                let value = &values[*placeholder as usize];
                complete &= !value.is_empty();
                if start <= BYTE_LIMIT {
                    out.push_str(value);
                }
            }
            Piece::Group(inner) => {
                if !write(inner, values, out) {
                    out.truncate(start);
                }
            }
        }
    }
    complete
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use unicode_segmentation::UnicodeSegmentation;

    use super::*;
    use crate::testing::seeded;
    use crate::text::clean;

    fn fill(format: &str, title: &str, limit: usize) -> String {
        let value = |placeholder| match placeholder {
            Placeholder::Name => "proj".to_owned(),
            Placeholder::Title => clean(title),
            _ => String::new(),
        };
        format.parse::<Format>().unwrap().fill(value, limit)
    }

    #[test]
    fn a_group_vanishes_with_its_placeholder_and_braces_can_be_literal() {
        assert_eq!(fill("{{{name}}}{? - {phase}}{? [{title}{? {task}}]}", "t", 60), "{proj} [t]");
    }

    #[test]
    fn free_text_gives_way_before_the_name() {
        assert_eq!(fill("{title} | {name}", "a long title", 12), "a lo… | proj");
        assert_eq!(fill("{name}{? — {title}}", "a long title", 8), "proj");
        assert_eq!(fill("{name}{? — {title}}", "a long title", 3), "pr…");
        assert_eq!(fill("{name} - done{? {title}}", "a long title", 10), "pr… - done");
    }

    #[test]
    fn mistakes_are_named() {
        for (format, error) in [
            ("{brnach}", "`{brnach}`; did you mean `{branch}`"),
            ("{name", "not closed"),
            ("{?{name}", "group is not closed"),
            ("name}", "stray"),
            (&"{?".repeat(1000), "nest"),
        ] {
            assert!(format.parse::<Format>().unwrap_err().contains(error), "{format}");
        }
    }

    const AWKWARD: &str =
        "([a é\n\t\x07\x1b\u{9c}\u{7f}\u{301}\u{200d}\u{202e}{}\\[\\]🇩🇪👩]|.){0,80}";

    proptest! {
        #![proptest_config(seeded(2000))]

        #[test]
        fn any_format_gives_an_error_or_a_clean_title_that_fits(
            format in "(\\{name\\}|\\{title\\}|\\{\\?|[{}x\x1b\n\u{301}]|.){0,12}",
            title in AWKWARD,
            limit in 1..70usize,
        ) {
            if format.parse::<Format>().is_ok() {
                let filled = fill(&format, &title, limit);
                let is_harmful = |c: char| c.is_control() || c == '\u{202e}';
                prop_assert!(!filled.contains(is_harmful));
                prop_assert!(length(&filled) <= limit);
            }
        }

        #[test]
        fn fitting_keeps_whole_clusters(title in AWKWARD, limit in 2..70usize) {
            let (cleaned, filled) = (clean(&title), fill("{title}", &title, limit));
            let kept = cleaned.graphemes(true).take(limit - 1).collect::<String>() + "…";
            prop_assert_eq!(filled, if length(&cleaned) <= limit { cleaned } else { kept });
        }
    }
}
