//! Tries a definition's screen rules, and those that it inherits, on their regions.

use crate::harness::definition::{Region, ScreenRule};
use crate::harness::{Catalog, Definition, Meaning};
use crate::screen::{Layout, Row};
use crate::state::Cue;
use crate::text::{clean, clean_lines};

/// The most rows of a reply, or of the screen, that a rule sees.
const REGION_ROWS: usize = 16;

pub struct ScreenRules(Vec<(&'static str, &'static ScreenRule)>);

pub struct Match {
    pub cue: Cue,
    /// For a row of the status: its place, and whether that is below the input.
    pub status: Option<(usize, bool)>,
}

impl ScreenRules {
    pub fn of(definition: Option<&'static Definition>, catalog: &'static Catalog) -> Self {
        let mut rules: Vec<_> =
            definition.into_iter().flat_map(|definition| definition.screen.iter()).collect();
        let inherited = catalog.any().into_iter().flat_map(|any| any.screen.iter());
        let inherited: Vec<_> =
            inherited.filter(|(name, _)| rules.iter().all(|(own, _)| own != name)).collect();
        rules.extend(inherited);
        Self(rules)
    }

    /// Each row that a rule with this meaning matches. `is_live` picks the rows above the input
    /// that count as status, and not as a reply that quotes it.
    pub fn matches(
        &self,
        means: Meaning,
        layout: &Layout,
        is_live: &dyn Fn(usize, &Row) -> bool,
    ) -> Vec<Match> {
        let mut matches = Vec::new();
        for &(name, rule) in self.0.iter().filter(|(_, rule)| rule.means == means) {
            let rows = region(rule, layout, is_live);
            for (index, &(row, status)) in rows.iter().enumerate() {
                let Some(message) = message_in(rule, row) else { continue };
                // An error runs on to the end of its paragraph.
                let rest = rows[index + 1..]
                    .iter()
                    .take_while(|(row, _)| rule.region == Region::Reply && !row.text.is_empty());
                let rest: Vec<&str> = rest.map(|(row, _)| row.left_part()).collect();
                let message = clean(&super::innermost_message(
                    &[&[message.as_str()], &rest[..]].concat().join(" "),
                ));
                let detail = clean_lines(&[&[row.text.as_str()], &rest[..]].concat().join("\n"));
                matches.push(Match {
                    cue: Cue { rule: format!("screen.{name}"), message, detail, kind: rule.kind },
                    status,
                });
            }
        }
        matches
    }
}

fn region<'a>(
    rule: &ScreenRule,
    layout: &Layout<'a>,
    is_live: &dyn Fn(usize, &Row) -> bool,
) -> Vec<(&'a Row, Option<(usize, bool)>)> {
    let plain = |row| (row, None);
    let rows = &layout.view.rows;
    match rule.region {
        Region::Status => {
            let above = layout
                .status()
                .filter(|&(at, row)| is_live(at, row))
                .map(|(at, row)| (row, Some((at, false))));
            layout.footer().map(|(at, row)| (row, Some((at, true)))).chain(above).collect()
        }
        Region::Input => rows[layout.input.clone().unwrap_or_default()].iter().map(plain).collect(),
        Region::Prompt => layout.last_line().into_iter().map(plain).collect(),
        Region::Bottom => rows
            .iter()
            .rev()
            .filter(|row| !row.text.is_empty())
            .take(REGION_ROWS)
            .map(plain)
            .collect(),
        Region::Reply => {
            let reply = &rows[layout.reply()];
            let starts = (0..reply.len()).rev().filter(|&at| {
                !reply[at].text.is_empty() && (at == 0 || reply[at - 1].text.is_empty())
            });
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
    Some(
        pattern
            .find(text)?
            .name("message")
            .map_or(row.left_part(), |message| message.as_str())
            .to_owned(),
    )
}
