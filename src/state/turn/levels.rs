//! What each source shows for as long as it lasts, and when that is no longer believed.

use std::collections::BTreeMap;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::state::Activity::{Blocked, Resting, Working};
use crate::state::Source::{Hook, Process, Progress, Report, Screen, Title};
use crate::state::timing::{LAG, REDRAW, RESPONSE, STALL};
use crate::state::{Activity, Cue, Source, Time};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Level {
    pub activity: Activity,
    pub cue: Cue,
    /// The level is work by a sign that any program might give, or a reported dialog that the
    /// screen has yet to show. Both count as work.
    pub is_guess: bool,
    /// A spinner in a title renews it with each frame.
    pub renewed: Time,
    pub pace: Duration,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Levels {
    by_source: BTreeMap<Source, Level>,
    /// When a hook or the screen said that the turn was over.
    pub ended: Option<Time>,
    /// When the harness itself last stopped work, if neither it nor the user has gone on since.
    pub stopped: Option<Time>,
    /// Only a shell that the turn has left running keeps the status report at `working`.
    pub report_lingers: bool,
}

impl Level {
    pub fn new(activity: Activity, cue: Cue, now: Time) -> Self {
        Self { activity, cue, is_guess: false, renewed: now, pace: Duration::ZERO }
    }
}

impl Levels {
    pub fn set(&mut self, source: Source, level: Option<Level>) {
        let old = self.by_source.remove(&source);
        let Some(mut level) = level else { return };
        // A running process is only a stand-in for better knowledge.
        if level.activity != Blocked {
            self.withdraw(Process);
        }
        if matches!(source, Report | Title | Progress) {
            match (old.as_ref().map(|old| old.activity), level.activity) {
                (Some(Working | Blocked), Resting) => self.stopped = Some(level.renewed),
                (_, Working) => self.stopped = None,
                _ => {}
            }
        }
        if let Some(old) = old {
            level.pace = level.renewed.saturating_sub(old.renewed);
        }
        self.by_source.insert(source, level);
    }

    pub fn confirm(&mut self, source: Source) {
        if let Some(level) = self.by_source.get_mut(&source) {
            level.is_guess = false;
        }
    }

    pub fn withdraw(&mut self, source: Source) {
        self.by_source.remove(&source);
    }

    pub fn of(&self, source: Source) -> Option<Activity> {
        Some(self.by_source.get(&source)?.activity)
    }

    /// What the status report shows, if it decides.
    pub fn reported(&self) -> Option<Activity> {
        self.of(Report).filter(|&activity| !(self.report_lingers && activity == Working))
    }

    /// Whether a title, a progress bar or the screen shows this. Hooks miss approvals and interrupts.
    pub fn is_shown(&self, activity: Activity) -> bool {
        [Title, Progress, Screen].into_iter().any(|source| self.of(source) == Some(activity))
    }

    pub fn all(&self) -> impl Iterator<Item = (Source, &Level)> {
        self.by_source.iter().map(|(&source, level)| (source, level))
    }

    pub fn stale(&self, now: Time) -> Vec<Source> {
        let is_stale = |&(source, level): &(Source, &Level)| {
            self.stale_at(source, level).is_some_and(|due| due <= now)
        };
        self.all().filter(is_stale).map(|(source, _)| source).collect()
    }

    pub fn deadline(&self) -> Option<Time> {
        self.all().filter_map(|(source, level)| self.stale_at(source, level)).min()
    }

    /// When a level of work is no longer believed.
    fn stale_at(&self, source: Source, level: &Level) -> Option<Time> {
        match source {
            _ if level.activity != Working => None,
            // A user's status line goes on ticking once the harness has said that it has stopped
            // (claude-2.1.200-status-line-timer).
            _ if level.is_guess => Some(self.stopped? + RESPONSE),
            // The hook for the end may never come.
            Hook => {
                let screen = self.by_source.get(&Screen).filter(|it| it.activity == Resting)?;
                (level.renewed <= screen.renewed).then_some(screen.renewed + STALL)
            }
            // A title may be left at "working" after an error (grok-api-error), so it outlasts the
            // turn by only two of its frames.
            Title | Progress => {
                let two_frames = (2 * level.pace).clamp(REDRAW, LAG);
                Some((self.ended? + REDRAW).max(level.renewed + two_frames))
            }
            _ => None,
        }
    }
}
