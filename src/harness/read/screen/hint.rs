//! The rules by which the screen tells of work in words, such as `esc to interrupt`.

use super::facts::{Facts, Finding};
use super::memory::InputSeen;
use super::program::Program;
use super::user::Act;
use crate::harness::definition::Meaning;
use crate::harness::read::rules::{Match, Position};
use crate::screen::letters;
use crate::state::timing::STALL;
use crate::state::{Activity, Cue};

pub fn users(facts: &Facts) -> Option<Finding> {
    first(facts, |found| found.cue.is_users)
}

pub fn stated(facts: &Facts) -> Option<Finding> {
    first(facts, |found| !found.is_inherited && is_status(facts, found, true))
}

pub fn inherited(facts @ &Facts { layout, memory, .. }: &Facts) -> Option<Finding> {
    let is_agent = memory.program == Program::Agent;
    // Above a bare prompt, the words are what a REPL has printed.
    let has_status =
        memory.input > InputSeen::Never && (layout.is_framed || layout.input.is_none());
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
    facts @ &Facts { frame, layout, memory, now }: &Facts,
    found: &Match,
    works_unasked: bool,
) -> bool {
    let drawn = memory.look.since(found.row);
    let is_new = memory.began() <= drawn;
    let is_shown = as_shown(facts, &found.cue).is_some();
    match found.position {
        // The user's own menu has an `esc to cancel` too.
        _ if memory.is_covered && layout.dialog.is_some() => false,
        Position::Footer => {
            let is_unasked = works_unasked
                && (memory.user.recent_act(drawn).is_none_or(|act| act == Act::Prompted)
                    || memory.activity() == Some(Activity::Working) && memory.exchange.is_none());
            is_shown || is_unasked || (is_new) && memory.is_expected(now)
        }
        Position::AboveInput => {
            let is_below_reply = frame.reply.end <= found.row;
            let is_first_sign = memory.is_expected(now)
                && memory
                    .exchange
                    .is_some_and(|it| !it.has_hint && it.ended.is_none() || !it.has_work);
            // A hint with a timer may get a new caption.
            let is_timed = memory.is_at_work()
                && is_below_reply
                && found.cue.detail.contains(char::is_numeric);
            is_new && (is_first_sign || is_timed)
                || is_below_reply && is_shown
                || memory.motion.is_ticking(&memory.look, found.row)
        }
        Position::Elsewhere => true,
    }
}

/// The cue of the last decision, if that has the same words.
fn as_shown<'a>(facts: &Facts<'a>, cue: &Cue) -> Option<&'a Cue> {
    let (_, shown) = facts.memory.shown.as_ref()?;
    (shown.rule == cue.rule && letters(&shown.detail) == letters(&cue.detail)).then_some(shown)
}
