//! tmux: the outer title, the window symbols, notifications, and going to a pane.
//!
//! The runtime directory is the truth, and tmux only shows it. Whoever changes something starts
//! a refresh in a process of its own and does not wait, so a stopped server stalls nobody. A
//! refresh reads everything anew, so it does not matter which of two comes first.

mod aggregate;
mod client;
mod hooks;
mod launcher;
mod ledger;
mod navigate;
mod notifications;
mod place;
mod refresh;
mod session;
mod snapshot;
mod stored;
mod windows;

pub use client::Client;
pub use launcher::request_refresh;
pub use navigate::{
    attach_command, client_of, current_pane, go_to, is_callers, locations, shown_beside,
};
pub use place::{TmuxPlace, place_of};
pub use refresh::refresh;
pub use stored::{AWAIT_KEY, amend, await_key, refresh_for, withdraw};
pub use windows::{open_pane, type_line};
