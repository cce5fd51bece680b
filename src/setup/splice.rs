//! Adds an item to a JSON list or object, or takes one out, such that the second undoes the
//! first exactly. jsonc-parser's own editing lays a one-line container out anew.

use anyhow::{Context, Result, anyhow};
use jsonc_parser::ast::{Object, Value as Node};
use jsonc_parser::common::{Range, Ranged};
use jsonc_parser::tokens::{Token, TokenAndRange};
use jsonc_parser::{CollectOptions, ParseOptions};
use serde::Serialize;
use serde_json::Value;
use serde_json::ser::{PrettyFormatter, Serializer};

/// Follows the bracket of an empty container that we fill, so that it is left when we go.
const WAS_EMPTY: &str = " ";

const LINE_ENDS: [char; 2] = ['\r', '\n'];

pub struct Document<'a> {
    text: &'a str,
    tokens: Vec<TokenAndRange<'a>>,
    pub root: Object<'a>,
}

/// The places of a list or an object, and of what is in it.
pub struct Container {
    range: Range,
    items: Vec<Range>,
}

impl Container {
    pub fn of<'a, Item: Ranged + 'a>(
        range: Range,
        items: impl IntoIterator<Item = &'a Item>,
    ) -> Self {
        Self { range, items: items.into_iter().map(Ranged::range).collect() }
    }
}

impl<'a> Document<'a> {
    /// JSON, with comments and trailing commas.
    pub fn parse(text: &'a str) -> Result<Self> {
        let options = ParseOptions {
            allow_loose_object_property_names: false,
            allow_missing_commas: false,
            allow_single_quoted_strings: false,
            allow_hexadecimal_numbers: false,
            allow_unary_plus_numbers: false,
            ..ParseOptions::default()
        };
        let collect = CollectOptions { tokens: true, ..CollectOptions::default() };
        let parsed = jsonc_parser::parse_to_ast(text, &collect, &options);
        let parsed = parsed.map_err(|error| anyhow!("not JSON: {error}"))?;
        let root = parsed.value.and_then(|value| match value {
            Node::Object(root) => Some(root),
            _ => None,
        });
        let root = root.context("it does not hold a JSON object")?;
        Ok(Self { text, tokens: parsed.tokens.unwrap_or_default(), root })
    }

    /// The text with a last item added, laid out like its neighbours.
    pub fn with(&self, container: &Container, key: Option<&str>, value: &Value) -> Result<String> {
        let (text, Range { start, end }) = (self.text, container.range);
        let at = text[..end - 1].trim_end().len();
        let newline =
            ["\r\n", "\n", "\r"].into_iter().find(|&end| text.contains(end)).unwrap_or("\n");
        let first = self.root.properties.first().map(|first| self.indent_at(first.start()));
        let unit = first.filter(|unit| !unit.is_empty()).unwrap_or("  ");
        let outer = format!("{newline}{}", self.indent_at(start));
        let inner = format!("{outer}{unit}");
        let key = key.map(|key| format!("{}: ", Value::from(key))).unwrap_or_default();

        let has_lines = text[start..end].contains(LINE_ENDS);
        let mut item = format!(" {key}{value}");
        if has_lines || container.items.is_empty() {
            let mut pretty = Vec::new();
            let formatter = PrettyFormatter::with_indent(unit.as_bytes());
            value.serialize(&mut Serializer::with_formatter(&mut pretty, formatter))?;
            let closing = if has_lines { "" } else { &outer };
            item = format!(
                "{inner}{key}{}{closing}",
                String::from_utf8(pretty)?.replace('\n', &inner)
            );
        }
        Ok(match container.items.last() {
            None if at > start + 1 => [&text[..at], &item, &text[at..]].concat(),
            None => [&text[..at], WAS_EMPTY, &item, &text[at..]].concat(),
            Some(last) if self.comma_after(last).is_some() => {
                [&text[..at], &item, ",", &text[at..]].concat()
            }
            Some(last) => {
                [&text[..last.end], ",", &text[last.end..at], &item, &text[at..]].concat()
            }
        })
    }

    /// The text without the item at `index`.
    pub fn without(&self, container: &Container, index: usize) -> String {
        let (text, item) = (self.text, &container.items[index]);
        let before = index.checked_sub(1).map(|before| &container.items[before]);
        let comma = self.comma_after(item).or_else(|| self.comma_after(before?));
        let mut cut = text[..item.start].trim_end().len()..item.end;
        let rest_of_line = text[item.end..].split(LINE_ENDS).next().unwrap_or_default();
        if self.is_hollow_without(container, index) {
            cut.end = container.range.end - 1;
        } else if !rest_of_line.trim_matches([',', ' ', '\t', '\r']).is_empty()
            && text[cut.clone()].starts_with(LINE_ENDS)
        {
            // What shares its line must not move up, where there may be a `//` comment.
            cut.start = item.start;
        } else if cut.start == container.range.start + 1 && text[cut.clone()].contains(LINE_ENDS) {
            cut.start += usize::from(text[cut.clone()].starts_with(WAS_EMPTY));
        }
        let is_kept = |&(at, _): &(usize, char)| !cut.contains(&at) && Some(at) != comma;
        text.char_indices().filter(is_kept).map(|(_, c)| c).collect()
    }

    /// Whether the container is there only for that item.
    pub fn goes_with(&self, container: &Container, index: usize) -> bool {
        self.is_hollow_without(container, index)
            && !self.text[container.range.start + 1..].starts_with(WAS_EMPTY)
    }

    /// Whether nothing else is in the container, not even a comment.
    fn is_hollow_without(&self, container: &Container, index: usize) -> bool {
        let (whole, item) = (container.range, container.items[index]);
        let around = [&self.text[whole.start + 1..item.start], &self.text[item.end..whole.end - 1]];
        around.iter().all(|text| text.chars().all(|c| c == ',' || c.is_whitespace()))
    }

    fn comma_after(&self, item: &Range) -> Option<usize> {
        let later =
            &self.tokens[self.tokens.partition_point(|token| token.range.start < item.end)..];
        let is_comment =
            |token: &Token| matches!(token, Token::CommentLine(_) | Token::CommentBlock(_));
        let next = later.iter().find(|next| !is_comment(&next.token))?;
        (next.token == Token::Comma).then_some(next.range.start)
    }

    fn indent_at(&self, offset: usize) -> &'a str {
        let line = self.text[..offset].rsplit(LINE_ENDS).next().unwrap_or_default();
        &line[..line.len() - line.trim_start().len()]
    }
}
