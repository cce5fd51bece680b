//! Decides whether a hook is about this terminal's own conversation.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::state::{Signal, Time};

/// How soon after a terminal's turn starts its own prompt hook arrives.
const CLAIM_WINDOW: Duration = Duration::from_secs(1);

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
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
    pub fn admits(&mut self, session: &str, signal: Option<&Signal>, mid_turn: bool) -> bool {
        let foreign = !session.is_empty() && !self.session.is_empty() && self.session != session;
        match signal {
            Some(Signal::Dialog { .. } | Signal::Answered { .. }) => true,
            Some(Signal::Advanced) if mid_turn => true,
            Some(Signal::Prompt { .. } | Signal::Busy) if !(foreign && mid_turn) => {
                session.clone_into(&mut self.session);
                true
            }
            Some(Signal::SessionStarted) if !mid_turn => {
                self.session.clear();
                true
            }
            Some(Signal::SessionEnded) if !foreign => {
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
        signal: Option<&Signal>,
        work_began: Option<Time>,
        now: Time,
    ) -> bool {
        let just_began = work_began.filter(|&began| now <= began + CLAIM_WINDOW);
        if matches!(signal, Some(Signal::Prompt { .. })) && just_began.is_some() {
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
