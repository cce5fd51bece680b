//! Titles, states and the commands around them.

mod channel;
mod config;
mod doctor;
mod files;
mod manual;
mod notifications;
mod phases;
mod recordings;
mod reports;
mod sandboxes;
mod scripting;
mod setup;
mod signal;
mod status;
mod title;
mod upgrade;
