//! What a rule is given, and what it answers.

use super::frame::Frame;
use super::memory::Memory;
use crate::screen::Layout;
use crate::state::{Activity, Cue, Time};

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

/// What a rule that holds shows.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Sign {
    /// A question at the end of a line.
    Prompt,
    Dialog,
    /// A question that is only presumed, from a screen that has stopped.
    Standstill,
    /// Work, by words that a definition has for this program.
    Stated,
    /// Work, by words that any program might show.
    Hint,
    /// Work, by what the program does.
    Behaviour,
    /// Work that is only presumed. Unlike the others, it is not remembered as work.
    Presumed,
    Rest,
}

impl Sign {
    pub fn activity(self) -> Activity {
        match self {
            Self::Prompt | Self::Dialog | Self::Standstill => Activity::Blocked,
            Self::Stated | Self::Hint | Self::Behaviour | Self::Presumed => Activity::Working,
            Self::Rest => Activity::Resting,
        }
    }
}
