//! Brings back conversations that a closed terminal, a crash or a restart has cut off.
//!
//! While an agent runs, its wrapper's `Keeper` finds the session's id (`session`) and writes a
//! `Conversation` to the `store`, with the flags that carry over (`flags`). A quit removes it.

mod flags;
mod keeper;
mod session;
mod store;

pub use keeper::{Clues, Keeper};
pub use store::{Conversation, Lease, Store};
