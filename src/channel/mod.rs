//! How commands reach a wrapper, and how agents are listed. There is no daemon: all of it is
//! FIFOs and small files in a directory that only the user can enter.

mod call;
mod daemon;
mod entry;
mod fifo;
mod frame;
mod ids;
mod lifelines;
mod nesting;
mod origin;
mod pane;
mod pane_id;
mod registry;
mod remembered;
mod route;
mod runtime;
mod screen;
mod seat;
mod sweep;
mod watch;

pub use call::call_wrappers;
pub use daemon::UNSHARED_VARIABLE;
pub use entry::{Entry, Moment};
pub use fifo::{Inbox, connect, hold, send};
#[cfg(feature = "internals")]
pub use frame::Assembler;
pub use origin::Origin;
pub use pane::{Stored, update_pane};
pub use pane_id::{Pane, Server};
pub use remembered::AncestorTerminal;
pub use route::{
    CHANNEL_VARIABLE, PANE_VARIABLE, Target, WINDOW_VARIABLE, tmux_identity, window_identity,
};
pub use runtime::Runtime;
pub use seat::Seat;
pub use watch::Watcher;

/// The kind of private file that a wrapper in tmux holds open for as long as it lives.
pub const LIFELINE: &str = "life";
