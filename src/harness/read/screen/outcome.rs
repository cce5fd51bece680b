//! How the turn has ended, by what was drawn since its prompt.

use super::frame::Frame;
use super::{Exchange, InputSeen, ScreenReader, shape, tell};
use crate::harness::Meaning;
use crate::harness::read::reply::replied;
use crate::state::{Cue, Evidence, Observation, Outcome, Source};

impl ScreenReader {
    /// The news of how the turn ends, if it does so now.
    pub(super) fn ending(&mut self, frame: &Frame) -> Vec<Observation> {
        // A known agent may have been given its prompt in some way that we do not see.
        let Some(exchange) = self.exchange.or(self.is_agent().then(Exchange::default)) else {
            return Vec::new();
        };
        let layout = &frame.layout;
        let is_past = exchange.ended.is_some() && exchange.ended < self.user.last_time();
        if is_past || self.is_covered {
            return Vec::new();
        }
        let is_conversation = layout.dialog.is_none()
            && layout.input.is_some() == (self.input > InputSeen::Never)
            && (self.is_agent() || exchange.has_work || layout.is_framed);
        let (outcome, mut cue) = self
            .outcome(frame, exchange)
            .filter(|_| is_conversation)
            .map_or((None, Cue::default()), |(outcome, cue)| (Some(outcome), cue));
        let prose = if is_conversation { frame.prose() } else { String::new() };
        let mut reply = replied(Source::Screen, "shape.reply", &prose);
        self.typed.withhold(&mut cue);
        self.typed.withhold(&mut reply.cue);
        let has_gone =
            |words: &mut String| !layout.view.rows.iter().any(|row| row.text.contains(&**words));
        let is_cleared =
            !exchange.has_work && is_conversation && self.old_words.take_if(has_gone).is_some();
        if !exchange.is_command && is_conversation {
            let last = frame.reply.clone().next_back().map(|at| layout.view.rows[at].left_part());
            self.last_words = last.map(str::to_owned);
        }
        let cleared = is_cleared.then(|| Observation::new(Source::Screen, Evidence::Cleared, ""));
        let outcome =
            Observation { source: Source::Screen, evidence: Evidence::Expects(outcome), cue };
        let news =
            [tell(&mut self.told.reply, reply), tell(&mut self.told.outcome, outcome), cleared];
        news.into_iter().flatten().collect()
    }

    fn outcome(&self, frame: &Frame, exchange: Exchange) -> Option<(Outcome, Cue)> {
        let by_rule = |means, outcome| Some((outcome, frame.matches(means).next()?.cue.clone()));
        let is_new = |at: usize| {
            !frame.layout.view.rows[at].text.is_empty() && exchange.began <= self.motion.since(at)
        };
        let by_shape = || match exchange.is_command && !exchange.has_work {
            // Codex's title spins for a moment after `/clear` (codex-clear).
            true => Some((Outcome::Interrupted, shape("command"))),
            false => frame.reply.clone().any(is_new).then(|| (Outcome::Finished, shape("reply"))),
        };
        by_rule(Meaning::Interrupted, Outcome::Interrupted)
            .filter(|_| exchange.is_disturbed)
            .or_else(|| by_rule(Meaning::Error, Outcome::Failed))
            .or_else(|| by_rule(Meaning::Done, Outcome::Finished))
            .or_else(by_shape)
    }

    pub(super) fn has_told(&self, outcome: Outcome) -> bool {
        self.told
            .outcome
            .as_ref()
            .is_some_and(|told| told.evidence == Evidence::Expects(Some(outcome)))
    }
}
