//! Opens a pane with the user's usual shell, in the session and the window where one was before.

use std::sync::{Mutex, PoisonError};

use anyhow::{Context, Result};

use super::TmuxPlace;
use super::client::{Client, Words, literal, words};
use crate::channel::{Pane, Server};
use crate::text::clean;

const NEW_PANE: &str = "#{window_id} #{pane_id} #{pane_tty}";

/// The panes that this process has opened, so that those of one old window come together again.
static OPENED: Mutex<Vec<Opened>> = Mutex::new(Vec::new());

struct Opened {
    /// The old session and the old window's index.
    from: (String, u32),
    window: String,
    pane: String,
    /// The window was made for it, so its layout is not the user's.
    is_new_window: bool,
}

struct Window {
    session: String,
    session_name: String,
    id: String,
    index: u32,
    name: String,
}

/// Returns the new pane's id and tty. With no place, it is a new window of the caller's session.
/// The user's current window stays current.
pub fn open_pane(
    caller: &Pane,
    place: Option<&TmuxPlace>,
    directory: &str,
) -> Result<(String, String)> {
    let client = Client::impatient(&caller.server);
    let open = |mut command: Words| -> Result<[String; 3]> {
        command.extend(words(["-dP", "-F", NEW_PANE, "-c", &literal(directory)]));
        let answer = client.run(&[command])?;
        let fields: Words = answer.split_whitespace().map(str::to_owned).collect();
        fields.try_into().ok().context("tmux has opened no pane")
    };
    let Some(place) = place else {
        let ask = words(["display-message", "-p", "-t", &caller.id, "#{session_id}:"]);
        let [_, pane, tty] = open(words(["new-window", "-t", client.run(&[ask])?.trim()]))?;
        return Ok((pane, tty));
    };
    let mut opened = OPENED.lock().unwrap_or_else(PoisonError::into_inner);
    let mut windows = list_windows(&client)?;
    windows.retain(|window| window.session_name == place.session);
    let from = (place.session.clone(), place.window_index);
    let sibling = opened.iter().rfind(|other| other.from == from);
    let is_free_namesake = |window: &&Window| {
        Some(&window.name) == place.window.as_ref()
            && opened.iter().all(|it| it.window != window.id)
    };
    let namesakes = windows.iter().filter(is_free_namesake);
    let namesake = namesakes.min_by_key(|window| window.index.abs_diff(place.window_index));
    let beside = sibling.map(|it| &it.pane).or(namesake.map(|window| &window.id));
    // A window that is too small to be split gets another beside it.
    let split = beside.and_then(|target| open(words(["split-window", "-t", target])).ok());
    let is_new_window = split.is_none() || sibling.is_some_and(|it| it.is_new_window);
    if let Some([window, ..]) = split.as_ref().filter(|_| is_new_window) {
        client.run(&[words(["select-layout", "-t", window, "tiled"])])?;
    }
    let [window, pane, tty] = split.map_or_else(|| open(new_window(place, &windows)), Ok)?;
    if windows.is_empty() {
        // The move fails if the first window of the new session has that index already.
        let index = format!("={}:{}", place.session, place.window_index);
        let _ = client.run(&[words(["move-window", "-d", "-s", &window, "-t", &index])]);
    }
    opened.push(Opened { from, window, pane: pane.clone(), is_new_window });
    Ok((pane, tty))
}

/// The command for a window at its old index or the first free one after that, so that the order
/// holds. `windows` are those of its session.
fn new_window(place: &TmuxPlace, windows: &[Window]) -> Words {
    let mut command = match windows.first() {
        None => words(["new-session", "-s", &literal(&clean(&place.session))]),
        Some(Window { session, .. }) => {
            let is_free = |index: &u32| windows.iter().all(|window| window.index != *index);
            let index = (place.window_index..=u32::MAX).find(is_free).unwrap_or_default();
            words(["new-window", "-t", &format!("{session}:{index}")])
        }
    };
    command.extend(place.window.iter().flat_map(|name| words(["-n", &literal(&clean(name))])));
    command
}

fn list_windows(client: &Client) -> Result<Vec<Window>> {
    let format = "#{session_id}:#{session_name}:#{window_id}:#{window_index}:#{window_name}";
    let parse = |line: &str| {
        let mut fields = line.splitn(5, ':').map(str::to_owned);
        Some(Window {
            session: fields.next()?,
            session_name: fields.next()?,
            id: fields.next()?,
            index: fields.next()?.parse().ok()?,
            name: fields.next()?,
        })
    };
    let listing = client.run(&[words(["list-windows", "-a", "-F", format])])?;
    Ok(listing.lines().filter_map(parse).collect())
}

/// The line is pasted, since `synchronize-panes` would copy keys to the other panes.
pub fn type_line(server: &Server, pane: &str, line: &str) -> Result<()> {
    let buffer = format!("ray-wrap{pane}");
    let commands = [
        words(["set-buffer", "-b", &buffer, "--", &format!("{line}\n")]),
        words(["paste-buffer", "-d", "-b", &buffer, "-t", pane]),
    ];
    Client::impatient(server).apply(&commands).map(drop)
}
