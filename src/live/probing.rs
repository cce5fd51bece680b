//! When to probe the foreground: soon after activity, a few times more, and then not at all.

use std::sync::Arc;
use std::time::Duration;

use super::foreground::Prober;
use super::mailbox::Postbox;
use crate::harness::Catalog;
use crate::os::Worker;
use crate::pty::ForegroundJob;
use crate::resume::{Clues, LastKey};
use crate::settings::Settings;
use crate::state::{Exit, Summary, Time};
use crate::stream::Key;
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
    /// No probe has been sent since such a change, so one is owed however long the worker takes.
    has_change: bool,
    clues: Clues,
    /// The first key that has typed anything since the last Enter.
    first_key: Option<Key>,
    /// The terminal has closed or SIGTERM has come, so the state no longer tells how it was left.
    is_cut_off: bool,
}

impl Probing {
    pub fn new(prober: Prober, findings: &Findings, now: Time) -> Self {
        let mut clues = Clues::default();
        clues.note(&findings.summary, &findings.told);
        Self {
            worker: Worker::new(prober),
            unprobed: Some(now),
            last_activity: now,
            last_probe: Time::ZERO,
            in_a_row: 0,
            has_report: false,
            session_open_until: now + SESSION_WATCH,
            has_change: false,
            clues,
            first_key: None,
            is_cut_off: false,
        }
    }

    pub fn note_activity(&mut self, now: Time) {
        if self.last_activity + JOB_START_DELAY < now {
            self.in_a_row = 0;
        }
        self.unprobed.get_or_insert(now);
        self.last_activity = now;
    }

    /// A report's sender may be too brief to be noticed, as `cat` is, and its state has to end with
    /// it.
    pub fn note_report(&mut self) {
        self.has_report = true;
        self.in_a_row = 0;
    }

    pub fn note_findings(&mut self, Findings { summary, told, ended, .. }: &Findings, now: Time) {
        if self.is_cut_off || ended.is_some() {
            return;
        }
        let stored = |it: &Summary| {
            (it.since, it.unseen, it.is_muted, [&it.name, &it.title, &it.detail].map(String::clone))
        };
        if stored(summary) != stored(&self.clues.summary) || *told != self.clues.told {
            self.note_change(now);
        }
        self.clues.note(summary, told);
    }

    /// `is_end_of_file` tells Ctrl-D from the other keys that have no name.
    pub fn note_key(&mut self, key: Key, is_end_of_file: bool, now: Time) {
        let kind = match key {
            Key::Interrupt => LastKey::Interrupt,
            Key::Enter if matches!(self.first_key, None | Some(Key::Slash)) => LastKey::Command,
            _ if is_end_of_file => LastKey::Command,
            _ => LastKey::Other,
        };
        self.first_key = match key {
            Key::Enter | Key::Interrupt => None,
            Key::Escape | Key::Click | Key::Move => self.first_key,
            _ => self.first_key.or(Some(key)),
        };
        // The program has lived through a SIGTERM.
        self.is_cut_off = false;
        self.clues.key = Some((kind, now));
        if matches!(key, Key::Enter | Key::Escape) {
            self.note_change(now);
            if !self.clues.summary.in_turn {
                self.clues.chosen_at = Some(now);
            }
        }
    }

    pub fn note_cut_off(&mut self) {
        self.is_cut_off = true;
        self.clues.key = None;
    }

    /// Something has happened that may go with another session, name or topic.
    fn note_change(&mut self, now: Time) {
        self.note_activity(now);
        self.session_open_until = now + SESSION_WATCH;
        self.has_change = true;
    }

    pub fn end(self, exit: Option<Exit>, now: Time) {
        let mut clues = self.clues;
        clues.time = now;
        self.worker.finish_with(move |prober| prober.end(clues, exit), LAST_ENTRY_WAIT);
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
    pub fn probe(&mut self, front: impl FnOnce() -> Option<ForegroundJob>, now: Time) -> bool {
        if self.deadline().is_none_or(|due| now < due) {
            return false;
        }
        self.unprobed = None;
        self.last_probe = now;
        self.in_a_row = self.in_a_row.saturating_add(1);
        // A task that waits for a slow disk will be followed by one more, and no pile.
        if self.worker.backlog() >= 2 {
            self.unprobed = self.has_change.then_some(now);
        } else {
            let (front, has_report) = (front(), std::mem::take(&mut self.has_report));
            let mut clues = self.clues.clone();
            clues.time = now;
            clues.is_changing =
                std::mem::take(&mut self.has_change) || now < self.session_open_until;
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
