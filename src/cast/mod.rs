//! Recordings, in asciicast: writing them during a run, and replaying them through the same
//! supervisor.

#[cfg(test)]
mod fixtures;
mod marker;
mod reader;
mod replay;
mod writer;

use serde::{Deserialize, Serialize};

pub use marker::Marker;
pub use reader::Reader;
pub use replay::{Happening, replay};
pub use writer::Recorder;

use crate::settings::Settings;
use crate::supervisor::Identity;
use crate::title::Place;

/// The header's `ray_wrap` field: what a replay needs to give the titles that the run gave.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Circumstances {
    pub identity: Identity,
    pub settings: Settings,
    pub place: Place,
}
