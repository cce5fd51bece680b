//! What one screen holds, by its shapes and by the patterns of the screen rules.

use std::ops::Range;

use super::memory::Memory;
use crate::harness::definition::{Meaning, Region};
use crate::harness::read::rules::{Match, Regions, ScreenRules};
use crate::screen::{CUT, Dialog, Layout};
use crate::state::{Cue, QuestionKind, Time};
use crate::text::{clean, clean_lines};

pub struct Frame<'a> {
    pub layout: Layout<'a>,
    /// What each rule has matched.
    pub matches: Vec<Match>,
    /// The rows of what has been said since the last prompt.
    pub reply: Range<usize>,
}

impl<'a> Frame<'a> {
    pub fn parse(layout: Layout<'a>, rules: &ScreenRules, memory: &Memory, now: Time) -> Self {
        let reply = layout.reply(|echo, row| memory.follows_echo(Some(echo), row));
        let is_fresh = &|at| memory.is_fresh(at, now);
        let matches = rules.matches(&Regions { layout: &layout, reply: reply.clone(), is_fresh });
        Self { layout, matches, reply }
    }

    pub fn matches(&self, means: Meaning) -> impl Iterator<Item = &Match> {
        self.matches.iter().filter(move |found| found.means == means)
    }

    /// A prompt at the end of a line that a rule knows by its words.
    pub fn worded_prompt(&self) -> Option<Cue> {
        let found = self.matches(Meaning::Question).find(|found| found.region == Region::Prompt);
        found.filter(|_| !self.layout.has_shell_prompt()).map(|found| found.cue.clone())
    }

    /// A prompt in any language. It ends in a colon or a question mark, or in brackets with its
    /// answers, or it begins with a question mark.
    pub fn plain_prompt(&self) -> Option<Cue> {
        let (line, words) = (self.layout.line.as_ref()?, self.layout.words);
        let text = without_brackets(&line.text);
        let brackets = &line.text[text.len()..];
        let has_answers = brackets.contains('/') && !brackets.contains(char::is_numeric);
        let is_asked = (words.ends_request(text) || text.starts_with("? ") || has_answers)
            && text.contains(char::is_alphabetic);
        // A chat's `You:` has a line editor that sets paste mode, as a script's `Name:` has not.
        let is_speaker = self.layout.view.expects_keys
            && !line.text.contains(' ')
            && !words.question_marks.ends(text);
        (is_asked && !is_speaker).then(|| Cue {
            message: clean(&line.text),
            detail: clean(&line.text),
            kind: Some(QuestionKind::Question),
            ..Cue::default()
        })
    }

    pub fn cue_of(&self, dialog: &Dialog) -> Cue {
        let view = self.layout.view;
        let rows = dialog.rows(view);
        let lead =
            rows.iter().copied().take_while(|&row| row != view.rows[dialog.choices.start].text);
        let question = lead.filter_map(|row| self.question_in(row)).last();
        let heading = rows.iter().copied().find(|&row| row != CUT);
        Cue {
            message: clean(question.or(heading).unwrap_or_default()),
            detail: clean_lines(&rows.join("\n")),
            kind: Some(if dialog.asks_consent {
                QuestionKind::Permission
            } else {
                QuestionKind::Question
            }),
            ..Cue::default()
        }
    }

    /// The row up to the end of its question, if it has one. A leading `? ` is only a sign.
    fn question_in(&self, row: &'a str) -> Option<&'a str> {
        let (question, rest) = self.layout.words.question_marks.split(row)?;
        Some(if question.len() > 1 && rest.starts_with(' ') { question } else { row })
    }

    /// The cue of a dialog with no known shape: the last rows, and the last question among them.
    pub fn cue_of_bottom(&self) -> Cue {
        let rows = self.layout.status().filter(|(_, row)| !row.is_rule());
        let mut rows: Vec<&str> = rows.map(|(_, row)| row.left_part()).collect();
        let question = rows
            .iter()
            .find(|row| self.layout.words.question_marks.ends(row))
            .copied()
            .unwrap_or_default();
        rows.reverse();
        Cue {
            message: clean(question),
            detail: clean_lines(&rows.join("\n")),
            kind: Some(QuestionKind::Question),
            ..Cue::default()
        }
    }

    pub fn has_sentence(&self) -> bool {
        let rows = &self.layout.view.rows[self.reply.clone()];
        rows.iter().any(|row| self.layout.words.ends_sentence(&row.text))
    }

    /// The last message in these rows as the text that it was drawn from, as far as that bears on a
    /// question.
    pub fn prose(&self, rows: Range<usize>) -> String {
        let view = self.layout.view;
        let is_said = |at: usize| {
            let is_status = self.layout.unsaid.contains(&at)
                || self.matches(Meaning::Delegated).any(|found| found.row == at);
            let is_sidebar = view.rows[at].start > view.columns / 3;
            let is_no_question =
                self.matches(Meaning::Done).any(|it| it.row == at && it.cue.is_users);
            !is_status && !is_sidebar && !is_no_question
        };
        let start = rows
            .clone()
            .rfind(|&at| is_said(at) && self.bullet(at).is_some())
            .unwrap_or(rows.start);
        let line = |at: usize| {
            let row = &view.rows[at];
            let text = if is_said(at) { row.left_part() } else { "" };
            let text =
                self.bullet(at).and_then(|it| text.strip_prefix(it)).map_or(text, str::trim_start);
            // Code is drawn in a colour of its own, and without its backticks.
            if row.has_only_coloured_marks { text.replace('?', "") } else { text.to_owned() }
        };
        (start..rows.end).map(line).collect::<Vec<_>>().join("\n")
    }

    /// The sign with which a message begins in this row. An item of a list has a sign too, but so
    /// has its neighbour.
    fn bullet(&self, at: usize) -> Option<&'a str> {
        let rows = &self.layout.view.rows;
        let sign = |at: usize| Some(rows.get(at).filter(|row| row.start <= 1)?.lead()?.0);
        let own =
            sign(at).filter(|&it| !it.contains(char::is_alphanumeric) && !"-|#".contains(it))?;
        let is_first = at == self.reply.start || rows[at - 1].text.is_empty();
        (is_first && sign(at + 1) != Some(own)).then_some(own)
    }
}

/// The text without the brackets at its end, as in `Name: (demo)` or `Load? ([y]es/[n]o)`.
fn without_brackets(mut text: &str) -> &str {
    let pairs = [('(', ')'), ('[', ']')];
    while let Some((before, _)) =
        pairs.iter().find_map(|&(open, close)| text.strip_suffix(close)?.rsplit_once(open))
    {
        text = before.trim_end();
    }
    text
}
