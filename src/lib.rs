//! ray-wrap runs a coding agent in a pseudo-terminal and keeps the tab title true.
//!
//! The product is the binary. `docs/architecture.md` explains how the modules fit together.

mod cast;
mod channel;
mod cli;
mod config;
mod focus;
mod harness;
#[cfg(feature = "internals")]
#[doc(hidden)]
pub mod internals;
mod live;
mod notify;
#[allow(unsafe_code)]
mod os;
#[allow(unsafe_code)]
mod pty;
mod resume;
mod screen;
mod settings;
mod setup;
mod state;
mod stream;
mod supervisor;
mod terminals;
#[cfg(test)]
mod testing;
mod text;
mod title;
mod tmux;

pub use cli::main;
