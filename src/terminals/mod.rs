//! What is known of each terminal, multiplexer and editor's terminal.
//!
//! `table` has a [`Terminal`] for each: how to know it, go to a tab, open a tab and notify. A
//! [`Location`] says where one process sits, and finds its row. `focus` and `notify` carry the rows
//! out.

mod location;
mod table;

pub use location::Location;

use crate::settings::NoticeProtocol;

pub struct Terminal {
    pub name: &'static str,
    pub kind: Kind,
    /// How the names of its processes begin.
    pub processes: &'static [&'static str],
    /// Any of these tells that a process runs in it: a variable that is set, or `NAME=VALUE`.
    marks: &'static [&'static str],
    /// The further variables that its ways need.
    variables: &'static [&'static str],
    /// How to go to a tab or a pane.
    pub go: Way,
    /// Going to a tab raises its window too.
    pub raises: bool,
    /// What the user has to do if it refuses.
    pub setting: &'static str,
    pub opening: Option<Opening>,
    /// The word for it in `TERM` or the like, which crosses ssh, and the notifications that it shows.
    notifications: Option<(&'static str, NoticeProtocol)>,
    /// Why its tabs may not show a title, and the remedy.
    pub title_advice: Option<(&'static str, &'static str)>,
    /// What it loses when it starts a wrapper in place of a shell, and the remedy.
    pub lost_by_wrapped_shell: Option<(&'static str, &'static str)>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    /// A program with windows of its own.
    Emulator,
    /// A server, which its clients show in other terminals.
    Multiplexer,
    /// An editor that draws its terminal inside another.
    Editor,
}

/// How a terminal is asked for something. A word may end in a `$VARIABLE`, or in a `$value` that
/// `focus` works out.
#[derive(Clone, Copy)]
pub enum Way {
    /// Nothing has to be asked, as where a terminal has only windows.
    Needless,
    Impossible,
    Command(&'static [&'static str]),
    /// A script and its arguments.
    AppleScript(&'static str, &'static [&'static str]),
    /// A command that runs for as long as its window is open.
    Launch(&'static [&'static str]),
    Kitty,
    Screen,
    Tmux,
    Zellij,
}

#[derive(Clone, Copy)]
pub struct Opening {
    /// Opens a tab with the user's usual shell, and answers with the `$tab`: an id or a tty.
    pub open: Way,
    /// The new shell starts in `$directory`. Otherwise a `cd` has to be typed first.
    pub takes_directory: bool,
    /// Types a `$line` and Enter in that tab.
    pub type_line: Way,
}
