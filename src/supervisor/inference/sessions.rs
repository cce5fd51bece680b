//! Picks this terminal's sessions from the status reports of a harness whose terminals share a
//! daemon. OpenCode 2 shows every session of a directory as a tab in each of its terminals there,
//! and reports them all.

use std::collections::BTreeMap;
use std::time::Duration;

use crate::state::{State, Time};
use crate::stream::Report;

/// A session that begins this soon after a prompt was sent here is this terminal's.
const CLAIM_WINDOW: Duration = Duration::from_secs(4);
/// A prompt on the command line is sent only once the daemon has started.
const START_WINDOW: Duration = Duration::from_secs(30);
const SESSION_LIMIT: usize = 256;

#[derive(Default)]
pub struct Sessions {
    /// The sessions that are in a turn, each with its last report if it is this terminal's.
    running: BTreeMap<String, Option<Report>>,
    claim: Option<Claim>,
    has_reported: bool,
    /// The root record only sums up the others, once there have been any.
    has_ids: bool,
}

struct Claim {
    until: Time,
    is_taken: bool,
}

/// What a report has changed for this terminal.
#[derive(Default)]
pub struct Change {
    /// A root record that sums up its own sessions.
    pub summary: Option<Report>,
    /// The session that its prompt went to; empty if there were two candidates.
    pub session: Option<String>,
}

impl Sessions {
    pub fn expect_one(&mut self, now: Time) {
        self.claim = Some(Claim { until: now + CLAIM_WINDOW, is_taken: false });
    }

    /// `own` is the session of the last prompt. `is_prompted` tells of one on the command line.
    pub fn note(&mut self, report: &Report, own: &str, is_prompted: bool, now: Time) -> Change {
        if !std::mem::replace(&mut self.has_reported, true) && is_prompted {
            self.claim = Some(Claim { until: now + START_WINDOW, is_taken: false });
        }
        let (before, id) = (self.summary(), &report.id);
        let mut change = Change::default();
        if !id.is_empty() {
            self.has_ids = true;
            self.running.remove("");
        }
        match report.state {
            Some(State::Working | State::Question) if id.is_empty() && self.has_ids => {}
            Some(State::Working | State::Question) => {
                let is_ours = match self.running.get(id) {
                    Some(known) => known.is_some(),
                    None if self.running.len() == SESSION_LIMIT => return change,
                    None => self.begin(id, own, now, &mut change),
                };
                self.running.insert(id.clone(), is_ours.then(|| report.clone()));
            }
            _ if id.is_empty() => self.running.clear(),
            _ => _ = self.running.remove(id),
        }
        change.summary = Some(self.summary()).filter(|after| *after != before);
        change
    }

    /// Returns whether the session is this terminal's.
    fn begin(&mut self, id: &str, own: &str, now: Time, change: &mut Change) -> bool {
        if !id.is_empty() && id == own {
            self.claim = None;
            return true;
        }
        let Some(claim) = self.claim.as_mut().filter(|claim| now <= claim.until) else {
            return false;
        };
        if !id.is_empty() {
            let is_second = std::mem::replace(&mut claim.is_taken, true);
            change.session = Some(if is_second { String::new() } else { id.to_owned() });
        }
        true
    }

    fn summary(&self) -> Report {
        let ours = self.running.values().flatten();
        match ours.max_by_key(|report| report.state == Some(State::Question)) {
            Some(report) => Report { id: String::new(), title: String::new(), ..report.clone() },
            None => Report { state: Some(State::Idle), ..Report::default() },
        }
    }
}
