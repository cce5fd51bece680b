//! Recordings, in asciicast: writing them during a run, and replaying them through the same
//! supervisor.

mod check;
#[cfg(test)]
mod fixtures;
mod keys;
mod marker;
mod reader;
mod replay;

mod writer;

pub use check::{Check, Fault, names};
use marker::Marker;
pub use reader::Parser;
pub use replay::{Happening, Options, replay};
pub use writer::Recorder;
