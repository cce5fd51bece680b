//! Decides whether a hook is about this terminal's own conversation.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::harness::Meaning;
use crate::state::Time;

/// How soon after a terminal's turn starts its own prompt hook arrives.
const CLAIM_WINDOW: Duration = Duration::from_secs(1);

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Ownership {
    /// The session whose turn this is; empty if unknown.
    session: String,
    /// The start of the last turn for which a daemon's session was claimed.
    claimed_turn: Option<Time>,
    /// The session that was ours before that claim.
    earlier: String,
    one_run_heard: bool,
}

impl Ownership {
    /// With both kinds installed each event comes twice, so only one kind is heard.
    pub fn is_duplicate(&mut self, one_run: bool) -> bool {
        self.one_run_heard |= one_run;
        self.one_run_heard && !one_run
    }

    pub fn session(&self) -> &str {
        &self.session
    }

    /// During a turn, another session is a subagent or an agent run as a tool. Only its dialogs
    /// concern the user, and the end of the tools that they were about.
    pub fn admits(&mut self, session: &str, meaning: Meaning, mid_turn: bool) -> bool {
        let foreign = !session.is_empty() && !self.session.is_empty() && self.session != session;
        match meaning {
            Meaning::Question | Meaning::Answered | Meaning::Refused => true,
            Meaning::Continued if mid_turn => true,
            Meaning::Prompt | Meaning::Working if !(foreign && mid_turn) => {
                session.clone_into(&mut self.session);
                true
            }
            Meaning::SessionStart if !mid_turn => {
                self.session.clear();
                true
            }
            // After the session's end its id stays, to resume it by.
            Meaning::Cleared if !foreign => {
                self.session.clear();
                true
            }
            _ => !foreign,
        }
    }

    /// A daemon's hooks go to every wrapper. A session is ours if its prompt, and no other, came
    /// just as our own program began to work. Of several, it is the one that was ours before.
    pub fn admits_shared(
        &mut self,
        session: &str,
        meaning: Meaning,
        work_began: Option<Time>,
        now: Time,
    ) -> bool {
        let just_began = work_began.filter(|&began| now <= began + CLAIM_WINDOW);
        if meaning == Meaning::Prompt && just_began.is_some() {
            if self.claimed_turn != just_began {
                self.claimed_turn = just_began;
                self.earlier = std::mem::replace(&mut self.session, session.to_owned());
            } else if session == self.earlier {
                session.clone_into(&mut self.session);
            } else if self.session != session && self.session != self.earlier {
                self.session.clear();
            }
        }
        !session.is_empty() && self.session == session
    }
}
