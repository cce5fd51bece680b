//! Brings an agent before the user, and opens tabs, by the rows of `terminals`.
//!
//! `travel` selects the pane in each multiplexer, then the tab and the window. `tabs` opens a tab,
//! and types in it once `prompt` finds its shell ready. `ways` runs what the table spells out, and
//! `kitty` and `zellij` what it cannot.

mod check;
mod clients;
mod kitty;
mod processes;
mod prompt;
mod tabs;
mod travel;
mod ways;
mod zellij;

pub use check::check;
pub use clients::outermost;
pub use tabs::{TYPE_LATER, Tab, open_tab, type_later};
pub use travel::{go_back, go_to, is_covered};
