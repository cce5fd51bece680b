//! What a rule is given, and what it answers.

use super::frame::Frame;
use super::memory::Memory;
use crate::screen::Layout;
use crate::state::{Cue, Time};

pub struct Facts<'a> {
    /// What the screen holds now.
    pub frame: &'a Frame<'a>,
    pub layout: &'a Layout<'a>,
    /// What has happened so far, up to and with this look.
    pub memory: &'a Memory,
    pub now: Time,
}

/// A rule's answer: that it holds for a span of time, as long as the screen stays as it is.
pub struct Finding {
    pub cue: Cue,
    pub from: Time,
    pub until: Time,
}

impl Finding {
    pub fn of(cue: Cue) -> Self {
        Self { cue, from: Time::ZERO, until: Time::MAX }
    }

    /// A finding with no words, if the condition holds.
    pub fn when(holds: bool) -> Option<Self> {
        holds.then(|| Self::of(Cue::default()))
    }

    pub fn starting(self, from: Time) -> Self {
        Self { from, ..self }
    }

    pub fn ending(self, until: Time) -> Self {
        Self { until, ..self }
    }
}
