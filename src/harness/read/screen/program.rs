//! The one decision on what kind of program draws the screen.

use crate::harness::definition::{Definition, Kind};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Program {
    /// A harness that is known to be holding a conversation.
    Agent,
    /// Any other program. It may be an agent, a REPL, a script or a build.
    Stranger,
    /// A stranger behind ssh or the like, whose keyboard is read whatever the far program does.
    Remote,
    Shell,
    Viewer,
    Follower,
}

impl Program {
    /// `is_interactive` says that its command line is one that begins by waiting for the user.
    pub fn of(definition: Option<&Definition>, is_interactive: bool) -> Self {
        let Some(definition) = definition else { return Self::Stranger };
        match definition.kind {
            Kind::Agent if is_interactive && !definition.read_as_stranger => Self::Agent,
            Kind::Agent => Self::Stranger,
            Kind::Remote => Self::Remote,
            Kind::Shell => Self::Shell,
            Kind::Viewer => Self::Viewer,
            Kind::Follower => Self::Follower,
        }
    }
}
