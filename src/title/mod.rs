//! Turns what is known of an agent into the text of a title.

mod topic;
mod values;

pub use topic::topic;
pub use values::{Place, TitleContext, TmuxValues, compose, duration, name};

/// The sequence that sets a tab's title in every terminal.
pub fn sequence(title: &str) -> String {
    format!("\x1b]0;{title}\x07")
}
