//! Titles, states and the commands around them.

mod aftermath;
pub mod attention;
mod channel;
mod config;
mod doctor;
mod files;
mod inbox;
mod init;
mod manual;
pub mod notifications;
mod phases;
mod recordings;
mod reports;
pub mod resume;
mod sandboxes;
mod scripting;
mod setup;
mod signal;
pub mod status;
mod title;
mod uninstall;
mod upgrade;
