//! Whether the screen asks something: a dialog, or a prompt at the end of a line.

use super::{MENU_DELAY, ScreenReader, is_within};
use crate::harness::read::rules::Match;
use crate::harness::{Keyboard, Kind, Meaning, Situation};
use crate::screen::{CUT, Dialog, Layout};
use crate::state::Activity::Blocked;
use crate::state::{Cue, QuestionKind, Time};
use crate::text::{clean, clean_lines};

impl ScreenReader {
    /// A yes/no, choice or password prompt, at the end of a line program's output.
    pub(super) fn line_prompt(
        &mut self,
        layout: &Layout,
        situation: Situation,
        now: Time,
    ) -> Option<Cue> {
        let (at, column) = layout.view.cursor;
        let is_answered =
            column == 0 && Some(self.motion.since(at.saturating_sub(1))) <= self.user.entered;
        let line =
            layout.last_line().filter(|_| situation.keyboard != Keyboard::Unread && !is_answered);
        let open = self
            .prompt
            .take()
            .filter(|cue| line.is_some_and(|line| line.text.starts_with(&cue.detail)));
        let is_typed = self.user.has_draft
            && is_within(
                self.user.acted,
                MENU_DELAY,
                self.motion.since(layout.view.cursor.0).max(self.user.acted.unwrap_or_default()),
            );
        let is_at_shell = self.user.has_draft
            && self.definition.is_some_and(|definition| definition.kind == Kind::Shell);
        let found = || {
            self.find(Meaning::Question, layout, now)
                .into_iter()
                .map(|found| found.cue)
                .find(|cue| line.is_some_and(|line| cue.detail == clean(&line.text)))
        };
        self.prompt = open.or_else(|| (line.is_some() && !is_typed && !is_at_shell).then(found)?);
        self.prompt.clone()
    }

    pub(super) fn dialog(
        &mut self,
        layout: &Layout,
        situation: Situation,
        now: Time,
    ) -> Option<Cue> {
        let is_last_line = |found: &Match| {
            layout.last_line().is_some_and(|line| found.cue.detail == clean(&line.text))
        };
        let by_words = || {
            self.find(Meaning::Question, layout, now)
                .into_iter()
                .find(|found| self.is_agent() && !is_last_line(found))
        };
        let Some(dialog) =
            layout.dialog.as_ref().filter(|dialog| self.is_believable(dialog, layout, situation))
        else {
            let found = by_words();
            self.has_own_menu = false;
            return found.map(|found| found.cue);
        };
        if self.shown() != Some(Blocked) && self.has_had_input {
            let follows_key = is_within(self.user.entered.max(self.user.acted), MENU_DELAY, now);
            let follows_typing = layout.input.is_some()
                && is_within(self.user.acted, MENU_DELAY, now)
                && !dialog.is_overlay;
            self.has_own_menu |=
                follows_typing || follows_key && !situation.is_mid_turn && !dialog.asks_consent;
        }
        let rows = dialog.rows(layout.view);
        let question = rows
            .iter()
            .take_while(|row| **row != layout.view.rows[dialog.choices.start].text)
            .filter(|row| row.contains('?'))
            .last();
        (!self.has_own_menu).then(|| Cue {
            rule: format!("shape.{}", dialog.shape),
            message: clean(
                question
                    .map(|row| {
                        row.split_inclusive("? ")
                            .next()
                            .filter(|start| start.len() > 2)
                            .unwrap_or(row)
                    })
                    .or(rows.iter().copied().find(|&row| row != CUT))
                    .unwrap_or_default(),
            ),
            detail: clean_lines(&rows.join("\n")),
            kind: Some(if dialog.asks_consent {
                QuestionKind::Permission
            } else {
                QuestionKind::Question
            }),
        })
    }

    /// A pager or an editor can display any text, but it shows its cursor or no selection.
    fn is_believable(&self, dialog: &Dialog, layout: &Layout, situation: Situation) -> bool {
        let is_agent = self.is_agent() || self.work.is_seen;
        let is_drawn = dialog.is_styled && !layout.view.shows_cursor;
        situation.keyboard != Keyboard::Unread
            && (is_agent || is_drawn)
            && (layout.input.is_none() || !dialog.is_overlay || situation.is_mid_turn)
    }
}
