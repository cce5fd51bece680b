//! The rules by which a program asks something.

use std::time::Duration;

use super::facts::{Facts, Finding};
use super::memory::InputSeen;
use super::program::Program;
use super::sign::Sign;
use super::user::Keyboard;
use crate::harness::definition::{Meaning, Region};
use crate::screen::Row;
use crate::state::Activity::Working;
use crate::state::Time;
use crate::state::timing::{STILL, WAITING};

pub fn open_prompt(facts: &Facts) -> Option<Finding> {
    let (Sign::Prompt, cue) = facts.memory.shown.as_ref()? else { return None };
    let (line, _) = waiting_line(facts)?;
    line.text.starts_with(&cue.detail).then(|| Finding::of(cue.clone()))
}

/// A rule for the region `prompt` is left to `worded_prompt`, which tells a question from typing.
pub fn users(facts: &Facts) -> Option<Finding> {
    let mut found = facts.frame.matches(Meaning::Question);
    let found = found.find(|found| found.cue.is_users && found.region != Region::Prompt)?;
    Some(Finding::of(found.cue.clone()))
}

pub fn worded_prompt(facts: &Facts) -> Option<Finding> {
    // A reply that streams in may stop for a moment at a question mark (aider-asks).
    let delay = if facts.memory.activity() == Some(Working) { STILL } else { Duration::ZERO };
    Some(Finding::of(facts.frame.worded_prompt()?).starting(programs_line(facts)? + delay))
}

pub fn prompt(facts: &Facts) -> Option<Finding> {
    if facts.memory.keyboard != Keyboard::Read || facts.layout.input.is_some() {
        return None;
    }
    let drawn = programs_line(facts)?;
    Some(Finding::of(facts.frame.plain_prompt()?).starting(drawn + WAITING))
}

pub fn dialog(&Facts { frame, layout, memory, .. }: &Facts) -> Option<Finding> {
    let dialog = layout.dialog.as_ref().filter(|_| !memory.is_covered)?;
    // A pager or an editor can display any text, but it shows its cursor or no selection.
    let is_inline = memory.keyboard == Keyboard::Read && !layout.view.is_alternate;
    let is_drawn = (dialog.is_styled || is_inline) && !layout.view.shows_cursor;
    let is_conversing =
        memory.program == Program::Agent || memory.has_work() || memory.input == InputSeen::Framed;
    // A dialog that has stood there since before the last prompt or answer is only text.
    let is_new = dialog.choices.clone().any(|at| memory.last_sent <= memory.look.since(at));
    ((is_conversing || is_drawn) && is_new).then(|| Finding::of(frame.cue_of(dialog)))
}

pub fn worded_dialog(facts: &Facts) -> Option<Finding> {
    let mut found = facts.frame.matches(Meaning::Question);
    Some(Finding::of(found.find(|found| found.region != Region::Prompt)?.cue.clone()))
}

pub fn input_gone(&Facts { frame, memory, .. }: &Facts) -> Option<Finding> {
    (memory.input == InputSeen::Framed && memory.is_at_work() && !memory.is_unread())
        .then(|| Finding::of(frame.cue_of_bottom()).starting(memory.motion.last_change() + WAITING))
}

/// The line on which a line program waits, and when that was drawn.
fn waiting_line<'a>(&Facts { layout, memory, .. }: &Facts<'a>) -> Option<(&'a Row, Time)> {
    let cursor = layout.view.cursor.0;
    let last_row = layout.status().next().filter(|_| layout.input.is_none());
    let at = last_row.map_or(cursor, |(at, _)| at);
    let drawn = memory.look.since(at);
    // A question above the cursor has been answered by any key that came after it.
    let is_answered = at < cursor && Some(drawn) <= memory.user.last_time();
    // The cursor may have gone back into the answer.
    let line = layout.line.as_ref().or(layout.view.rows.get(cursor))?;
    (!is_answered).then_some((line, drawn))
}

/// When the waiting line was drawn, unless it is the user who has typed it.
fn programs_line(facts: &Facts) -> Option<Time> {
    let ((_, drawn), user) = (waiting_line(facts)?, &facts.memory.user);
    let is_typed = user.has_draft && user.recent_act(drawn).is_some();
    (!is_typed).then_some(drawn)
}
