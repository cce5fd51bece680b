//! How the turn has ended, by what was drawn since its prompt.

use super::facts::Facts;
use super::memory::{Exchange, InputSeen, Origin};
use super::program::Program;
use crate::harness::definition::Meaning;
use crate::harness::read::reply::replied;
use crate::state::{Cue, Evidence, Observation, Outcome, Source};

/// What the screen says of the turn, should that end now.
pub struct Ending {
    pub outcome: Observation,
    pub reply: Observation,
    /// The screen shows the conversation, and no dialog or other program.
    pub is_conversation: bool,
    pub exchange: Exchange,
}

/// `None` while the screen cannot tell, so that what it told before still holds.
pub fn ending(facts @ &Facts { layout, memory, .. }: &Facts) -> Option<Ending> {
    // A known agent may have been given its prompt in some way that we do not see.
    let is_agent = memory.program == Program::Agent;
    let exchange = memory.exchange.or(is_agent.then(Exchange::default))?;
    // The outcome is what stood there before the user's next key.
    if exchange.ended.is_some() && exchange.ended < memory.user.last_time() || memory.is_covered {
        return None;
    }
    let is_conversation = layout.dialog.is_none()
        && layout.input.is_some() == (memory.input > InputSeen::Never)
        && (exchange.has_work || layout.is_framed);
    let found =
        by_users_rule(facts).or_else(|| is_conversation.then(|| outcome(facts, exchange))?);
    let (outcome, cue) = found.unzip();
    let prose = if is_conversation { prose(facts) } else { String::new() };
    Some(Ending {
        outcome: Observation {
            source: Source::Screen,
            evidence: Evidence::Expects(outcome),
            cue: cue.unwrap_or_default(),
        },
        reply: replied(Source::Screen, "reply", &prose, layout.words),
        is_conversation,
        exchange,
    })
}

const ENDINGS: [(Meaning, Outcome); 3] = [
    (Meaning::Interrupted, Outcome::Interrupted),
    (Meaning::Error, Outcome::Failed),
    (Meaning::Done, Outcome::Finished),
];

fn by_users_rule(facts: &Facts) -> Option<(Outcome, Cue)> {
    ENDINGS.into_iter().find_map(|(means, outcome)| {
        Some((outcome, facts.frame.matches(means).find(|it| it.cue.is_users)?.cue.clone()))
    })
}

fn outcome(
    &Facts { frame, layout, memory, .. }: &Facts,
    exchange: Exchange,
) -> Option<(Outcome, Cue)> {
    // A reply may begin with `Cancelled`, but an interrupt takes a key or a dialog.
    let mut endings = ENDINGS
        .into_iter()
        .filter(|&(means, _)| means != Meaning::Interrupted || exchange.is_disturbed);
    let by_rule = endings
        .find_map(|(means, outcome)| Some((outcome, frame.matches(means).next()?.cue.clone())));
    let named = |rule: &str| Cue { rule: rule.to_owned(), ..Cue::default() };
    by_rule.or_else(|| {
        // Codex's title spins for a moment after `/clear` (codex-clear).
        if exchange.origin == Origin::Command && !exchange.has_work {
            return Some((Outcome::Interrupted, named("command")));
        }
        // A reply that repeats an earlier one, as `Done.` may, is known to be new by its prompt.
        let follows_prompt = exchange.origin == Origin::Prompt && layout.echo.is_some();
        let mut rows = layout.view.filled(frame.reply.clone());
        rows.any(|(at, _)| follows_prompt || exchange.began <= memory.look.since(at))
            .then(|| (Outcome::Finished, named("reply")))
    })
}

/// The reply's text. Its first rows are left out if they came with the prompt's echo and the rest
/// came later, since they are then the end of the user's own words.
fn prose(&Facts { frame, layout, memory, .. }: &Facts) -> String {
    let later = layout
        .view
        .filled(frame.reply.clone())
        .find(|&(at, _)| memory.follows_echo(layout.echo, at));
    frame.prose(later.map_or(frame.reply.start, |(at, _)| at)..frame.reply.end)
}
