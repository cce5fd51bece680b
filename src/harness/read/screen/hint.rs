//! The rules by which the screen tells of work in words, such as `esc to interrupt`.

use super::facts::{Facts, Finding};
use super::program::Program;
use super::user::Act;
use crate::harness::definition::Meaning;
use crate::harness::read::rules::{Match, Position};
use crate::screen::letters;
use crate::state::Cue;
use crate::state::timing::STALL;

pub fn users(facts: &Facts) -> Option<Finding> {
    first(facts, |found| found.cue.is_users)
}

pub fn stated(facts: &Facts) -> Option<Finding> {
    first(facts, |found| !found.is_inherited && is_status(facts, found, true))
}

pub fn inherited(facts @ &Facts { layout, memory, .. }: &Facts) -> Option<Finding> {
    let is_agent = memory.program == Program::Agent;
    // Above a bare prompt, the words are what a REPL has printed.
    let has_status = layout.is_framed || layout.input.is_none();
    first(facts, |found| {
        found.is_inherited && (is_agent || has_status) && is_status(facts, found, is_agent)
    })
}

fn first(facts: &Facts, counts: impl Fn(&Match) -> bool) -> Option<Finding> {
    let mut all =
        facts.frame.matches(Meaning::Working).chain(facts.frame.matches(Meaning::Delegated));
    let found = all.find(|found| counts(found))?;
    // The row is told as it first was, or its spinner and its timer would make every look news.
    let cue = as_shown(facts, &found.cue).cloned();
    let finding =
        Finding::of(cue.unwrap_or_else(|| Cue { message: String::new(), ..found.cue.clone() }));
    Some(match found.position {
        Position::AboveInput => finding.ending(facts.memory.look.since(found.row) + STALL),
        _ => finding,
    })
}

/// Whether the words are the program's status, and no quotation and no fixed list of keys.
/// `works_unasked` says that the program is known to take up work with no prompt.
fn is_status(
    facts @ &Facts { frame, memory, now, .. }: &Facts,
    found: &Match,
    works_unasked: bool,
) -> bool {
    let drawn = memory.look.since(found.row);
    match found.position {
        // The user's own menu has an `esc to cancel` too.
        _ if memory.is_covered => false,
        _ if as_shown(facts, &found.cue).is_some() => true,
        Position::Footer => {
            let is_unasked = memory.user.recent_act(drawn).is_none_or(|act| act == Act::Prompted);
            works_unasked && is_unasked || memory.began() <= drawn && memory.is_expected(now)
        }
        Position::AboveInput => {
            // Once a hint has shown, another is a quotation, unless it is that hint's timer with a
            // new caption.
            let is_timed =
                frame.reply.end <= found.row && found.cue.detail.contains(char::is_numeric);
            let is_quoted = memory.exchange.is_some_and(|it| it.has_hint) && !is_timed;
            memory.is_expected(now) && !is_quoted
                || memory.motion.is_ticking(&memory.look, found.row)
        }
        Position::Elsewhere => true,
    }
}

/// The cue of the last decision, if the same rule gave that for the same words.
fn as_shown<'a>(facts: &Facts<'a>, cue: &Cue) -> Option<&'a Cue> {
    let (_, shown) = facts.memory.shown.as_ref()?;
    (shown.rule == cue.rule && letters(&shown.detail) == letters(&cue.detail)).then_some(shown)
}
