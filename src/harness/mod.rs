//! What is particular to each program, as data: a definition says how the program is recognised,
//! and which evidence its titles, hooks and screens are. `docs/definitions.md` has the format.
//!
//! Only `protocol` holds code for single harnesses, as strategies that a definition names.

mod catalog;
mod definition;
mod hooks;
mod launch;
mod ordered;
mod pattern;
mod payload;
pub mod protocol;
mod read;
mod resuming;
mod version;

pub use catalog::{Catalog, UserFile};
pub use definition::{Definition, Kind, Meaning, Setup, Switch};
pub use hooks::{HookCommand, JsonHooks, OneRun, phase_instructions};
pub use launch::{Launch, Mode, command_name, is_shell};
pub use payload::{Payload, mend_surrogates};
pub use read::{HookReading, Keyboard, Manner, Reader, evidence_of, read_hook, sentence_of};
pub use resuming::{Background, Resume, SessionFiles};
pub use version::Version;
