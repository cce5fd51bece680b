//! What a rule that holds shows.

use crate::state::Activity;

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
