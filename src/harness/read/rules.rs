//! Tries a definition's screen rules, and those that it inherits, on their regions.

use crate::harness::definition::{Region, ScreenRule};
use crate::harness::{Catalog, Definition, Meaning};
use crate::screen::{Layout, Row};
use crate::state::Cue;
use crate::text::{clean, clean_lines};

/// The most rows of a reply, or of the screen, that a rule sees.
const REGION_ROWS: usize = 16;

pub struct ScreenRules {
    own: Vec<(&'static str, &'static ScreenRule)>,
    inherited: Vec<(&'static str, &'static ScreenRule)>,
}

pub struct Match {
    pub means: Meaning,
    pub cue: Cue,
    pub region: Region,
    pub position: Position,
    /// The rule is one for any program.
    pub is_inherited: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Position {
    Footer,
    /// In that row of the status, where a reply may be quoting it.
    AboveInput(usize),
    Elsewhere,
}

impl ScreenRules {
    pub fn of(definition: Option<&'static Definition>, catalog: &'static Catalog) -> Self {
        let own: Vec<_> = definition.into_iter().flat_map(|it| it.screen.iter()).collect();
        let inherited = catalog.any().into_iter().flat_map(|any| any.screen.iter());
        let is_kept = |(name, _): &(&str, _)| own.iter().all(|(own, _)| own != name);
        Self { inherited: inherited.filter(is_kept).collect(), own }
    }

    /// Each row that a rule matches, in the rules' order. Above the input, only the rows that
    /// `is_fresh` picks count as status.
    pub fn matches(
        &self,
        layout: &Layout,
        reply: &[Row],
        is_fresh: &dyn Fn(usize) -> bool,
    ) -> Vec<Match> {
        let mut matches = Vec::new();
        for (at, &(name, rule)) in self.own.iter().chain(&self.inherited).enumerate() {
            let rows = region(rule, layout, reply, is_fresh);
            for (index, &(row, position)) in rows.iter().enumerate() {
                let Some(message) = message_in(rule, row) else { continue };
                // An error runs on to the end of its paragraph.
                let rest = rows[index + 1..].iter().take_while(|(row, _)| {
                    matches!(rule.region, Region::Reply | Region::SoleParagraph)
                        && !row.text.is_empty()
                });
                let rest: Vec<&str> = rest.map(|(row, _)| row.left_part()).collect();
                let message = clean(&super::innermost_message(
                    &[&[message.as_str()], &rest[..]].concat().join(" "),
                ));
                let detail = clean_lines(&[&[row.text.as_str()], &rest[..]].concat().join("\n"));
                matches.push(Match {
                    means: rule.means,
                    cue: Cue { rule: format!("screen.{name}"), message, detail, kind: rule.kind },
                    region: rule.region,
                    position,
                    is_inherited: at >= self.own.len(),
                });
            }
        }
        matches
    }
}

fn region<'a>(
    rule: &ScreenRule,
    layout: &'a Layout,
    reply: &'a [Row],
    is_fresh: &dyn Fn(usize) -> bool,
) -> Vec<(&'a Row, Position)> {
    let plain = |row| (row, Position::Elsewhere);
    let rows = &layout.view.rows;
    match rule.region {
        Region::Status => {
            let above = layout
                .status()
                .filter(|&(at, _)| is_fresh(at))
                .map(|(at, row)| (row, Position::AboveInput(at)));
            layout.footer().map(|(_, row)| (row, Position::Footer)).chain(above).collect()
        }
        Region::Input => rows[layout.input.clone().unwrap_or_default()].iter().map(plain).collect(),
        Region::Prompt => layout.line.iter().map(plain).collect(),
        Region::Bottom => rows
            .iter()
            .rev()
            .filter(|row| !row.text.is_empty())
            .take(REGION_ROWS)
            .map(plain)
            .collect(),
        Region::Reply | Region::SoleParagraph => {
            let starts = (0..reply.len()).rev().filter(|&at| {
                !reply[at].text.is_empty() && (at == 0 || reply[at - 1].text.is_empty())
            });
            if rule.region == Region::SoleParagraph && starts.clone().count() > 1 {
                return Vec::new();
            }
            let start = starts.take(rule.paragraphs.unwrap_or(1)).last().unwrap_or(0);
            reply[start.max(reply.len().saturating_sub(REGION_ROWS))..].iter().map(plain).collect()
        }
    }
}

fn message_in(rule: &ScreenRule, row: &Row) -> Option<String> {
    if row.text.is_empty() || rule.red && !row.is_red {
        return None;
    }
    // Long gaps only cost time.
    let mut text = " ".repeat(row.start.min(16));
    for part in row.text.split("   ").filter(|part| !part.is_empty()) {
        text.extend([part, "  "]);
    }
    let text = text.trim_end();
    let pattern = rule.r#match.as_ref().filter(|pattern| pattern.is_in(text))?;
    if rule.unless.as_ref().is_some_and(|unless| unless.is_in(text)) {
        return None;
    }
    Some(pattern.group("message", text).unwrap_or_else(|| row.left_part().to_owned()))
}
