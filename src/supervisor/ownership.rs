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
    one_run_heard: bool,
}

impl Ownership {
    /// With both kinds installed each event comes twice, so only one kind is heard.
    pub fn is_duplicate(&mut self, one_run: bool) -> bool {
        self.one_run_heard |= one_run;
        self.one_run_heard && !one_run
    }

    pub fn owns(&self, session: &str) -> bool {
        !session.is_empty() && self.session == session
    }

    /// During a turn, another session is a subagent or an agent run as a tool. Only its dialogs
    /// concern the user.
    pub fn admits(&mut self, session: &str, signal: Option<&Signal>, mid_turn: bool) -> bool {
        let foreign = !session.is_empty() && !self.session.is_empty() && self.session != session;
        match signal {
            Some(Signal::Dialog { .. } | Signal::Answered { .. }) => true,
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
    /// just as our own program began to work.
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
                session.clone_into(&mut self.session);
            } else if !self.owns(session) {
                self.session.clear();
            }
        }
        self.owns(session)
    }
}
