//! How commands reach a wrapper, and how agents are listed. There is no daemon: all of it is
//! FIFOs and small files in a directory that only the user can enter.

mod call;
mod daemon;
mod entry;
mod fifo;
mod frame;
mod origin;
mod pane;
mod registry;
mod remembered;
mod route;
mod runtime;
mod watch;

pub use call::call_wrappers;
pub use daemon::UNSHARED_VARIABLE;
pub use entry::{Entry, Pane, Server, Stored};
pub use fifo::{Inbox, connect, is_abandoned, send};
#[cfg(feature = "internals")]
pub use frame::Assembler;
pub use origin::Origin;
pub use pane::update_pane;
pub use remembered::AncestorTerminal;
pub use route::{
    CHANNEL_VARIABLE, PANE_VARIABLE, Target, WINDOW_VARIABLE, tmux_identity, window_identity,
};
pub use runtime::Runtime;
pub use watch::{Change, Watcher};

/// The kind of file that a wrapper in tmux holds open for as long as it lives.
pub const LIFELINE: &str = "life";
