//! What each source has said of how this turn ends, and the outcome that follows from that.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::{Claim, merge};
use crate::state::Outcome::{Failed, Finished, Interrupted};
use crate::state::Source::{Hook, Key, Process, Progress, Report, Screen, Title};
use crate::state::{Cue, Outcome, Source, State};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Accounts {
    pub outcomes: BTreeMap<Source, (Outcome, Cue)>,
    /// Whether the reply asks something, and its question or else its end.
    pub replies: BTreeMap<Source, (bool, Cue)>,
    /// The reply is complete, although the turn goes on.
    #[serde(default)]
    pub is_delegated: bool,
}

impl Accounts {
    /// The screen's account stays, since that is of whatever is drawn now.
    pub fn begin_turn(&mut self) {
        self.outcomes.retain(|&source, _| matches!(source, Screen | Report));
        self.replies.retain(|&source, _| source == Screen);
        self.is_delegated = false;
    }

    /// The question of a reply that is complete while others work on.
    pub fn open_question(&self) -> Option<(Source, &Cue)> {
        let (&source, (asks, cue)) = self.replies.first_key_value()?;
        (self.is_delegated && *asks).then_some((source, cue))
    }

    /// How the turn has ended, and who says so. `workers` are the sources that saw it at work.
    /// When no source knows how it ended, it was interrupted.
    pub fn outcome(&self, is_reported: bool, workers: &BTreeSet<Source>) -> (Outcome, Source) {
        let says = |source: Source| Some((self.outcomes.get(&source)?.0, source));
        if let Some((outcome, _)) = self.outcomes.get(&Screen).filter(|(_, cue)| cue.is_users) {
            return (*outcome, Screen);
        }
        let best_first = if is_reported && says(Report).is_some() {
            vec![says(Report), says(Hook)]
        } else {
            let has_worked = workers.iter().any(|&worker| worker != Process);
            let on_screen = says(Screen).filter(|_| has_worked);
            // A title or a progress bar that stops is taken to have finished, unless a hook or a
            // report could have said so and has not.
            let witness = workers.iter().copied().find(|&worker| worker != Report);
            let by_rest =
                witness.filter(|worker| !is_reported && matches!(worker, Title | Progress));
            let own = [Key, Hook, Title, Progress, Process].map(says);
            [&own[..], &[on_screen, by_rest.map(|source| (Finished, source))]].concat()
        };
        let mut told = best_first.into_iter().flatten();
        match told.next() {
            // Gemini CLI's hook calls a turn finished that failed half way (gemini-api-error), and
            // so does Claude Code's report (claude-compaction-fails).
            Some(best @ (Finished, _)) => told.find(|&(it, _)| it == Failed).unwrap_or(best),
            Some(best) => best,
            None => (Interrupted, workers.first().copied().unwrap_or(Process)),
        }
    }

    /// The state of an ended turn, with the best words that any source has for that outcome.
    pub fn claim(&self, (outcome, source): (Outcome, Source)) -> Claim {
        let agreeing = self.outcomes.iter().filter(|(_, (told, _))| *told == outcome);
        let mut cue = merge(source, agreeing.map(|(&source, (_, cue))| (source, cue)).collect());
        let mut asked = None;
        if let Some((&source, (asks, words))) = self.replies.first_key_value()
            && outcome == Finished
        {
            cue.detail.clone_from(&words.detail);
            asked = asks.then(|| (source, words.clone()));
        }
        let state = match outcome {
            Finished => State::Done,
            Failed => State::Error,
            Interrupted => State::Idle,
        };
        Claim { state, source, cue, asked }
    }
}
