//! The rules by which work shows in behaviour: motion, an input that has yet to come back, or a
//! reply.

use super::facts::{Facts, Finding};
use super::memory::{InputSeen, Origin};
use super::program::Program;
use super::user::{Keyboard, is_prose};
use crate::harness::definition::Meaning;
use crate::state::Activity::Working;
use crate::state::timing::{LAG, RESPONSE, SILENCE, STILL};

pub fn still_moving(&Facts { memory, .. }: &Facts) -> Option<Finding> {
    let exchange = memory.exchange.filter(|_| memory.is_at_work())?;
    // Where a hint has come and gone, a timer that goes on is no part of the work.
    let still_at = memory.motion.still_at(exchange.began, !exchange.has_hint);
    let stalled = memory.motion.stalled_until(&memory.look, exchange.began);
    Some(Finding::when(true)?.ending(still_at.max(stalled.unwrap_or_default())))
}

pub fn motion(&Facts { layout, memory, now, .. }: &Facts) -> Option<Finding> {
    let exchange = memory.exchange.filter(|it| it.origin != Origin::Command && !it.has_hint)?;
    // Lines that only scroll by are as likely a REPL's or a log's.
    let moves =
        memory.motion.ticks(exchange.began, now) || layout.is_framed && memory.motion.streams(now);
    Some(Finding::when(moves && memory.is_expected(now))?.ending(now + STILL))
}

pub fn spinner(&Facts { memory, now, .. }: &Facts) -> Option<Finding> {
    let exchange = memory.exchange?;
    // A spinner in the footer after a command is only something loading (copilot-clear).
    let counts = |at| exchange.origin != Origin::Command || !memory.look.is_in_footer(at);
    let began = exchange.ended.unwrap_or(exchange.began);
    let spins = memory.motion.spinners(&memory.look, began, now).any(counts);
    Some(Finding::when(spins)?.ending(now + STILL))
}

pub fn covered(facts: &Facts) -> Option<Finding> {
    Finding::when(facts.memory.is_covered && facts.memory.activity() == Some(Working))
}

pub fn no_reply(&Facts { frame, layout, memory, .. }: &Facts) -> Option<Finding> {
    let exchange = memory.exchange.filter(|it| !it.is_disturbed)?;
    let waits = layout.is_enclosed() && is_prose(&memory.sent) && layout.echo.is_some();
    // What comes at once may be only a notice, with the work still to show.
    let limit = if frame.reply.is_empty() { SILENCE } else { LAG };
    Some(Finding::when(waits)?.ending(exchange.began + limit))
}

pub fn reply(&Facts { frame, layout, memory, now }: &Facts) -> Option<Finding> {
    let exchange = memory.exchange.filter(|it| it.origin == Origin::Prompt && !it.has_work)?;
    // What comes after a later key, as a list of completions does, may be that key's doing.
    let has_taken_prompt = layout.echo.is_some() && memory.user.last_time() == Some(exchange.began);
    let has_come = (memory.activity() == Some(Working) || has_taken_prompt)
        && frame.reply.clone().any(|at| exchange.began <= memory.look.since(at));
    // The work is over already, so the screen is read again soon.
    Some(Finding::when(has_come)?.ending(now + STILL / 4))
}

/// Unlike a REPL, a stranger that is an agent takes words, and has a box or else takes its time.
pub fn answer(facts @ &Facts { frame, layout, memory, now }: &Facts) -> Option<Finding> {
    let reply = reply(facts)?;
    let endings = || [Meaning::Error, Meaning::Done].into_iter().flat_map(|it| frame.matches(it));
    let is_worded = frame.has_sentence() || endings().next().is_some();
    let has_thought = is_worded
        && memory.began() + RESPONSE <= now
        && !layout.has_repl_prompt()
        && memory.program == Program::Stranger;
    let converses =
        (memory.has_conversed || is_prose(&memory.sent)) && (layout.is_enclosed() || has_thought);
    (converses || endings().any(|found| found.cue.is_users)).then_some(reply)
}

pub fn no_input(&Facts { layout, memory, now, .. }: &Facts) -> Option<Finding> {
    let is_stranger = memory.program != Program::Agent;
    let is_under_way = memory.activity() == Some(Working)
        || memory.is_expected(now)
            && memory.exchange.is_some_and(|it| it.origin != Origin::Command);
    Finding::when(match memory.input {
        InputSeen::Never => false,
        // A REPL is at work whenever its prompt is away, but an agent may be on its way out.
        InputSeen::Line => !memory.takes_keys(layout) && (is_under_way || is_stranger),
        InputSeen::Framed if memory.is_unread() => is_under_way,
        // A stranger that still reads keys may be about to ask, by the rule `input-gone`.
        InputSeen::Framed => is_stranger && memory.is_at_work(),
    })
}

pub fn no_keys(&Facts { layout, memory, .. }: &Facts) -> Option<Finding> {
    if memory.input != InputSeen::Never || memory.takes_keys(layout) {
        return None;
    }
    // A program may read keys for a moment as it starts, to hear the terminal's answers.
    let has_left_keys =
        memory.has_read_keys && memory.is_unread() && memory.user.last_time().is_some();
    let goes_on = memory.activity() == Some(Working);
    if memory.program != Program::Agent && (has_left_keys || goes_on) {
        return Finding::when(true);
    }
    let printed = layout.status().map(|(at, _)| memory.look.since(at)).min()?;
    let finding = Finding::when(memory.may_be_namesake && memory.keyboard != Keyboard::Read)?;
    Some(if goes_on { finding } else { finding.starting(printed + LAG) })
}
