//! What one screen holds, by its shapes and by the rules' words. It has no clock and no memory.

use std::ops::Range;

use crate::harness::Meaning;
use crate::harness::definition::Region;
use crate::harness::read::rules::{Match, ScreenRules};
use crate::screen::{CUT, Dialog, Layout, ends_sentence};
use crate::state::{Cue, QuestionKind};
use crate::text::{clean, clean_lines};

pub struct Frame<'a> {
    pub layout: Layout<'a>,
    /// What each rule has matched.
    matches: Vec<Match>,
    /// The rows of what has been said since the last prompt.
    pub reply: Range<usize>,
}

impl<'a> Frame<'a> {
    /// `is_fresh` picks the rows above the input that may be a status.
    pub fn parse(
        layout: Layout<'a>,
        rules: &ScreenRules,
        is_fresh: &dyn Fn(usize) -> bool,
    ) -> Self {
        let reply = layout.reply();
        Self {
            matches: rules.matches(&layout, &layout.view.rows[reply.clone()], is_fresh),
            reply,
            layout,
        }
    }

    pub fn matches(&self, means: Meaning) -> impl Iterator<Item = &Match> {
        self.matches.iter().filter(move |found| found.means == means)
    }

    /// A prompt at the end of a line that a rule knows by its words.
    pub fn worded_prompt(&self) -> Option<Cue> {
        let found = self.matches(Meaning::Question).find(|found| found.region == Region::Prompt);
        found.filter(|_| !self.layout.has_shell_prompt()).map(|found| found.cue.clone())
    }

    /// One in any language: it ends in a colon or a question mark, and perhaps a default answer,
    /// or begins with a question mark.
    pub fn plain_prompt(&self) -> Option<Cue> {
        let line = self.layout.line.as_ref()?;
        let bracketed =
            line.text.strip_suffix([')', ']']).and_then(|text| text.rsplit_once(['(', '[']));
        let words = bracketed.map_or(&*line.text, |(words, _)| words.trim_end());
        let is_asked = (words.ends_with([':', '：', '?', '？']) || words.starts_with("? "))
            && words.contains(char::is_alphabetic);
        // A chat's `You:` has a line editor that sets paste mode, as a script's `Name:` has not.
        let is_speaker = self.layout.view.expects_keys && !line.text.contains([' ', '?', '？']);
        (is_asked && !is_speaker).then(|| Cue {
            rule: "shape.prompt".to_owned(),
            message: clean(&line.text),
            detail: clean(&line.text),
            kind: Some(QuestionKind::Question),
        })
    }

    /// A dialog that a definition knows by its words.
    pub fn worded_dialog(&self) -> Option<Cue> {
        let mut found = self.matches(Meaning::Question);
        found.find(|found| found.region != Region::Prompt).map(|found| found.cue.clone())
    }

    pub fn cue_of(&self, dialog: &Dialog) -> Cue {
        let view = self.layout.view;
        let rows = dialog.rows(view);
        let lead =
            rows.iter().copied().take_while(|&row| row != view.rows[dialog.choices.start].text);
        let first_sentence =
            |row| str::split_inclusive(row, "? ").next().filter(|it| it.len() > 2).unwrap_or(row);
        let question = lead.filter(|row| row.contains('?')).last().map(first_sentence);
        let heading = rows.iter().copied().find(|&row| row != CUT);
        Cue {
            rule: format!("shape.{}", dialog.shape),
            message: clean(question.or(heading).unwrap_or_default()),
            detail: clean_lines(&rows.join("\n")),
            kind: Some(if dialog.asks_consent {
                QuestionKind::Permission
            } else {
                QuestionKind::Question
            }),
        }
    }

    /// For a dialog of no known shape: the last rows, and the last question among them.
    pub fn cue_of_bottom(&self) -> Cue {
        let rows = self.layout.status().filter(|(_, row)| !row.is_rule());
        let mut rows: Vec<&str> = rows.map(|(_, row)| row.left_part()).collect();
        let question =
            rows.iter().find(|row| row.ends_with(['?', '？'])).copied().unwrap_or_default();
        rows.reverse();
        Cue {
            rule: "shape.no-input".to_owned(),
            message: clean(question),
            detail: clean_lines(&rows.join("\n")),
            kind: Some(QuestionKind::Question),
        }
    }

    pub fn has_sentence(&self) -> bool {
        let rows = &self.layout.view.rows[self.reply.clone()];
        rows.iter().any(|row| ends_sentence(&row.text))
    }

    /// The reply as the text that it was drawn from, as far as that bears on a question.
    pub fn prose(&self) -> String {
        let view = self.layout.view;
        let line = |at: usize| {
            let row = &view.rows[at];
            let text = if row.start > view.columns / 3 { "" } else { row.left_part() };
            // The bullet that begins a reply is no part of it, and is no item of a list.
            let is_bullet = |glyph: &str| !glyph.contains(char::is_alphanumeric) && glyph != "-";
            let bullet = row.lead().filter(|(glyph, _)| row.start <= 1 && is_bullet(glyph));
            let text = bullet
                .and_then(|(glyph, _)| text.strip_prefix(glyph))
                .map_or(text, str::trim_start);
            let is_open = at + 1 == self.reply.end && text.ends_with("]:");
            let is_answered =
                !is_open && text.split_once('?').is_some_and(|(_, rest)| rest.contains("]:"));
            if row.has_only_coloured_marks || is_answered {
                text.replace('?', "")
            } else {
                text.to_owned()
            }
        };
        self.reply.clone().map(line).collect::<Vec<_>>().join("\n")
    }
}
