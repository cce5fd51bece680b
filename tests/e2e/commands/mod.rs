//! Titles, states and the commands around them.

mod channel;
mod config;
mod doctor;
mod manual;
mod notifications;
mod phases;
mod recordings;
mod reports;
mod setup;
mod signal;
mod status;
mod title;
