//! Stand-ins for the harnesses, which send what the real ones were seen to send.

mod attribution;
mod behaviour;
mod definitions;
pub mod fake;
mod hook;
mod launch;
mod one_run;
mod ordinary;
mod secrets;
mod sessions;
mod states;
mod strangers;
mod transcript;
