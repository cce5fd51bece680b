//! Tries a definition's screen rules, and those that it inherits, on their regions.

use std::ops::Range;

use super::message::innermost_message;
use crate::harness::Catalog;
use crate::harness::definition::{Definition, Meaning, Region, ScreenRule};
use crate::harness::pattern::Pattern;
use crate::screen::{Layout, Row, Words};
use crate::state::Cue;
use crate::text::{clean, clean_lines};

/// The most rows of a reply, or of the screen, that a rule sees.
const REGION_ROWS: usize = 16;
/// The most spaces of a row's indent that a rule sees.
const INDENT_LIMIT: usize = 16;

/// All that a program's definition and `any` say about its screen.
pub struct ScreenRules {
    /// The program's own definition, if it has one, and then `any`.
    definitions: Vec<&'static Definition>,
    rules: Vec<Gathered>,
    pub input: Option<&'static Pattern>,
    pub words: Words,
}

struct Gathered {
    name: String,
    rule: &'static ScreenRule,
    is_inherited: bool,
    is_users: bool,
}

pub struct Match {
    pub means: Meaning,
    pub cue: Cue,
    pub region: Region,
    pub row: usize,
    pub position: Position,
    /// The rule is one for any program.
    pub is_inherited: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Position {
    Footer,
    /// The row is in the status above the input, where a reply may be quoting the words.
    AboveInput,
    Elsewhere,
}

impl ScreenRules {
    pub fn of(own: Option<&'static Definition>, catalog: &'static Catalog) -> Self {
        let mut rules: Vec<Gathered> = Vec::new();
        for (definition, is_inherited) in [(own, false), (catalog.any(), true)] {
            let Some(definition) = definition else { continue };
            for (name, rule) in definition.screen.iter() {
                let name = format!("screen.{name}");
                if rules.iter().all(|earlier| earlier.name != name) {
                    let is_users = definition.users_rules.contains(&name);
                    rules.push(Gathered { name, rule, is_inherited, is_users });
                }
            }
        }
        rules.retain(|gathered| gathered.rule.means != Meaning::Nothing);
        Self {
            definitions: own.into_iter().chain(catalog.any()).collect(),
            rules,
            input: own.and_then(|definition| definition.input.as_ref()),
            words: catalog.words(own),
        }
    }

    /// Whether a definition has turned off this rule of the table.
    pub fn is_off(&self, name: &str) -> bool {
        self.definitions.iter().find_map(|definition| definition.shape.get(name)) == Some(&false)
    }

    pub fn is_not_reply(&self, row: &Row) -> bool {
        let mut patterns = self.definitions.iter().filter_map(|it| it.not_reply.as_ref());
        patterns.any(|pattern| pattern.is_in(&text_of(row)))
    }

    /// Each row that a rule matches, in the rules' order.
    pub fn matches(&self, regions: &Regions) -> Vec<Match> {
        let mut matches = Vec::new();
        for &Gathered { ref name, rule, is_inherited, is_users } in &self.rules {
            let rows = regions.rows(rule.region, rule.paragraphs.unwrap_or(1));
            for (index, &(at, row, position)) in rows.iter().enumerate() {
                let Some(message) = message_in(rule, row) else { continue };
                // An error runs on to the end of its paragraph.
                let runs_on = matches!(rule.region, Region::Reply | Region::SoleParagraph);
                let rest = rows[index + 1..]
                    .iter()
                    .take_while(|(_, row, _)| runs_on && !row.text.is_empty());
                let rest: Vec<&str> = rest.map(|(_, row, _)| row.left_part()).collect();
                let cue = Cue {
                    rule: name.clone(),
                    message: clean(&innermost_message(
                        &[&[message.as_str()], &rest[..]].concat().join(" "),
                    )),
                    detail: clean_lines(&[&[row.text.as_str()], &rest[..]].concat().join("\n")),
                    kind: rule.kind,
                    is_users,
                };
                matches.push(Match {
                    means: rule.means,
                    cue,
                    region: rule.region,
                    row: at,
                    position,
                    is_inherited,
                });
            }
        }
        matches
    }
}

/// The regions of one screen.
pub struct Regions<'a> {
    pub layout: &'a Layout<'a>,
    pub reply: Range<usize>,
    /// Picks the rows above the input that count as status.
    pub is_fresh: &'a dyn Fn(usize) -> bool,
}

impl<'a> Regions<'a> {
    /// `paragraphs` is how many of the reply's last paragraphs count.
    pub fn rows(&self, region: Region, paragraphs: usize) -> Vec<(usize, &'a Row, Position)> {
        let (layout, view) = (self.layout, self.layout.view);
        let plain = |at: usize| (at, &view.rows[at], Position::Elsewhere);
        let Range { start: first, end } = self.reply;
        let starts_paragraph = |&at: &usize| {
            !view.rows[at].text.is_empty() && (at == first || view.rows[at - 1].text.is_empty())
        };
        let starts = (first..end).rev().filter(starts_paragraph);
        match region {
            Region::Status => {
                let footer = layout.footer().map(|(at, row)| (at, row, Position::Footer));
                let above = layout.status().filter(|&(at, _)| (self.is_fresh)(at));
                footer.chain(above.map(|(at, row)| (at, row, Position::AboveInput))).collect()
            }
            Region::Input => layout.input.clone().unwrap_or_default().map(plain).collect(),
            Region::Prompt => {
                let at = view.filled(0..view.rows.len()).next_back().map_or(0, |(at, _)| at);
                layout.line.iter().map(|line| (at, line, Position::Elsewhere)).collect()
            }
            Region::Bottom => view
                .filled(0..view.rows.len())
                .rev()
                .take(REGION_ROWS)
                .map(|(at, _)| plain(at))
                .collect(),
            Region::SoleParagraph if starts.clone().count() > 1 => Vec::new(),
            Region::Reply | Region::SoleParagraph => {
                let start = starts.take(paragraphs).last().unwrap_or(first);
                (start.max(end.saturating_sub(REGION_ROWS))..end).map(plain).collect()
            }
        }
    }
}

/// The text that a pattern is tried on. A long indent and long gaps would only cost time.
pub fn text_of(row: &Row) -> String {
    let parts: Vec<&str> = row.text.split("   ").filter(|part| !part.is_empty()).collect();
    " ".repeat(row.start.min(INDENT_LIMIT)) + &parts.join("  ")
}

fn message_in(rule: &ScreenRule, row: &Row) -> Option<String> {
    if row.text.is_empty() || rule.red && !row.is_red {
        return None;
    }
    let text = &text_of(row);
    let pattern = rule.r#match.as_ref().filter(|pattern| pattern.is_in(text))?;
    if rule.unless.as_ref().is_some_and(|unless| unless.is_in(text)) {
        return None;
    }
    Some(pattern.group("message", text).unwrap_or_else(|| row.left_part().to_owned()))
}
