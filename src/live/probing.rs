//! When to probe the foreground: soon after activity, a few times more, and then not at all.

use std::sync::Arc;
use std::time::Duration;

use super::foreground::Prober;
use super::mailbox::Postbox;
use crate::harness::Catalog;
use crate::os::Worker;
use crate::pty::ForegroundJob;
use crate::resume::Clues;
use crate::settings::Settings;
use crate::state::Time;
use crate::supervisor::{Event, Findings};
use crate::text::Placeholder;

/// A program prints its prompt, or a shell its newline, just before what we are looking for.
const DELAY: Duration = Duration::from_millis(25);
const INTERVAL: Duration = Duration::from_millis(200);
/// While output goes on and on.
const SLOW_INTERVAL: Duration = Duration::from_secs(1);
const QUICK_PROBES: u32 = 5;
/// How long after the last activity a job may still come up.
const JOB_START_DELAY: Duration = Duration::from_millis(400);

/// A harness may take this long to write its files.
const SESSION_WATCH: Duration = Duration::from_secs(5);
const LAST_ENTRY_WAIT: Duration = Duration::from_secs(1);

/// Reads the config and the definitions as at the start.
pub type Reload = Arc<dyn Fn() -> (Settings, &'static Catalog) + Send + Sync>;

pub struct Probing {
    worker: Worker<Prober>,
    /// The first activity that no probe has followed, and the last of all.
    unprobed: Option<Time>,
    last_activity: Time,
    last_probe: Time,
    in_a_row: u32,
    /// A status report has come since the last probe.
    has_report: bool,
    /// Until when the session may change: for a while after Enter, and after a change of state.
    session_open_until: Time,
}

impl Probing {
    pub fn new(prober: Prober, now: Time) -> Self {
        Self {
            worker: Worker::new(prober),
            unprobed: Some(now),
            last_activity: now,
            last_probe: Time::ZERO,
            in_a_row: 0,
            has_report: false,
            session_open_until: now + SESSION_WATCH,
        }
    }

    pub fn note_activity(&mut self, now: Time) {
        if self.last_activity + JOB_START_DELAY < now {
            self.in_a_row = 0;
        }
        self.unprobed.get_or_insert(now);
        self.last_activity = now;
    }

    /// Its sender may be too brief to be noticed, as `cat` is, and its state has to end with it.
    pub fn note_report(&mut self) {
        self.has_report = true;
    }

    /// Something has happened that may go with another session, name or topic.
    pub fn note_change(&mut self, now: Time) {
        self.note_activity(now);
        self.session_open_until = now + SESSION_WATCH;
    }

    pub fn end(self, findings: &Findings, is_quit: bool) {
        let clues = clues(findings);
        self.worker.finish_with(move |prober| prober.keeper.end(&clues, is_quit), LAST_ENTRY_WAIT);
    }

    pub fn deadline(&self) -> Option<Time> {
        let interval = if self.in_a_row < QUICK_PROBES { INTERVAL } else { SLOW_INTERVAL };
        match self.unprobed {
            // A pause in long output may be a prompt.
            Some(first) => Some(
                (first + DELAY).max(
                    (self.last_probe + interval)
                        .min((self.last_activity + INTERVAL).max(self.last_probe + INTERVAL)),
                ),
            ),
            None => (self.last_probe < self.last_activity + JOB_START_DELAY)
                .then_some(self.last_probe + INTERVAL),
        }
    }

    /// Returns whether one was due.
    pub fn probe(
        &mut self,
        front: impl FnOnce() -> Option<ForegroundJob>,
        findings: &Findings,
        now: Time,
    ) -> bool {
        if self.deadline().is_none_or(|due| now < due) {
            return false;
        }
        (self.unprobed, self.last_probe, self.in_a_row) =
            (None, now, self.in_a_row.saturating_add(1));
        // One that waits for a slow disk will be followed by one more, and no pile.
        if self.worker.backlog() < 2 {
            let (front, has_report) = (front(), std::mem::take(&mut self.has_report));
            let clues = (now < self.session_open_until).then(|| clues(findings));
            self.worker.send(move |prober| {
                prober.owes_prompt |= has_report;
                prober.probe(front, clues);
            });
        }
        true
    }

    pub fn reload(&mut self, reload: Reload, postbox: Postbox) {
        if self.worker.backlog() < 4 {
            self.worker.send(move |prober| {
                let (settings, catalog) = reload();
                prober.catalog = catalog;
                prober.watches_branch = settings.title.format.uses(Placeholder::Branch);
                if prober.project != settings.project {
                    prober.project.clone_from(&settings.project);
                    prober.place = crate::os::place::of(
                        prober.place.directory.as_ref(),
                        settings.project.as_deref(),
                    );
                    postbox.tell(Event::Place(prober.place.clone()));
                }
                postbox.tell(Event::Definitions(catalog));
                postbox.tell(Event::Settings(Box::new(settings)));
            });
        }
    }
}

fn clues(Findings { summary, place, told, .. }: &Findings) -> Clues {
    Clues { summary: summary.clone(), place: place.clone(), prompt: told.prompt.clone() }
}
