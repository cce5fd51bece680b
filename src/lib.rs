//! ray-wrap runs a coding agent in a pseudo-terminal and keeps the tab title true.
//!
//! The product is the binary. `docs/architecture.md` explains how the modules fit together.

mod cast;
mod channel;
mod cli;
mod clock;
mod config;
mod harness;
#[cfg(feature = "internals")]
#[doc(hidden)]
pub mod internals;
mod live;
mod notify;
mod place;
#[allow(unsafe_code)]
mod pty;
mod settings;
mod setup;
mod spelling;
mod state;
mod stream;
mod supervisor;
mod system;
#[cfg(test)]
mod testing;
mod title;
mod tmux;

pub use cli::main;
