//! Stand-ins for the harnesses, which send what the real ones were seen to send.

mod attribution;
pub mod fake;
mod hook;
mod one_run;
mod states;
mod transcript;
