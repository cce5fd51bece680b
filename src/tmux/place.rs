//! A pane's place by the names and numbers that its user sees, which outlive the server.

use serde::{Deserialize, Serialize};

use super::client::{Client, words};
use crate::channel::Pane;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TmuxPlace {
    pub session: String,
    pub window_index: u32,
    pub pane_index: u32,
    /// The window's name, if its user gave it one.
    pub window: Option<String>,
}

/// Asks tmux once, and waits a second at most.
pub fn place_of(pane: &Pane) -> Option<TmuxPlace> {
    // A session's name never holds a colon. Naming a window turns `automatic-rename` off.
    let format =
        "#{window_index}:#{pane_index}:#{session_name}:#{?automatic-rename,,#{window_name}}";
    let ask = words(["display-message", "-p", "-t", &pane.id, format]);
    let answer = Client::impatient(&pane.server).run(&[ask]).ok()?;
    let mut fields = answer.strip_suffix('\n')?.splitn(4, ':');
    Some(TmuxPlace {
        window_index: fields.next()?.parse().ok()?,
        pane_index: fields.next()?.parse().ok()?,
        session: fields.next()?.to_owned(),
        window: fields.next().filter(|name| !name.is_empty()).map(str::to_owned),
    })
}
