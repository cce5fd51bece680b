//! Where panes are, and taking the user to one.

use std::collections::{HashMap, HashSet};

use anyhow::Result;

use super::client::{Client, words};
use crate::channel::{Entry, Pane, Server};
use crate::notify::AGENT_VARIABLE;
use crate::os;

/// `session:window.pane`, for the agents' panes whose server answers.
pub fn locations(entries: &[Entry]) -> HashMap<Pane, String> {
    let panes = entries.iter().filter_map(|entry| entry.pane.as_ref());
    let servers: HashSet<&Server> = panes.map(|pane| &pane.server).collect();
    let format = "#{pane_id} #{session_name}:#{window_index}.#{pane_index}";
    let mut locations = HashMap::new();
    for server in servers {
        let listing = Client::impatient(server).run(&[words(["list-panes", "-a", "-F", format])]);
        for (id, location) in listing.unwrap_or_default().lines().flat_map(|l| l.split_once(' ')) {
            let pane = Pane { server: server.clone(), id: id.to_owned() };
            locations.insert(pane, crate::text::clean(location));
        }
    }
    locations
}

/// A notification's command has tmux's variables too, wherever the user is.
pub fn is_callers(server: &Server) -> bool {
    Server::of_caller().as_ref() == Some(server) && os::variable(AGENT_VARIABLE).is_none()
}

pub fn go_to(pane: &Pane) -> Result<()> {
    let client = Client::impatient(&pane.server);
    let target = |command: &str| words([command, "-t", &pane.id]);
    // The pane first, or the window's last pane would count as seen.
    let clients =
        client.run(&[target("select-pane"), target("select-window"), target("list-clients")])?;
    if is_callers(&pane.server) || clients.is_empty() {
        // The command fails if no client is attached at all.
        let _ = client.run(&[target("switch-client")]);
    }
    Ok(())
}

/// The pid and the terminal of the client of that pane's session that was last used.
pub fn client_of(pane: &Pane) -> Option<(i32, String)> {
    let format = "#{client_activity} #{client_pid} #{client_tty}";
    let clients = Client::impatient(&pane.server)
        .run(&[words(["list-clients", "-t", &pane.id, "-F", format])])
        .ok()?;
    let (pid, tty) = clients.lines().max()?.split_once(' ')?.1.split_once(' ')?;
    Some((pid.parse().ok()?, tty.to_owned()))
}

/// The pane that the user is in.
pub fn current_pane(server: &Server) -> Option<Pane> {
    Some(Pane { server: server.clone(), id: Client::impatient(server).show("#{pane_id}").ok()? })
}

/// The current pane of that pane's session, if a client shows the session.
pub fn shown_beside(pane: &Pane) -> Option<Pane> {
    let ask = words(["list-clients", "-t", &pane.id, "-F", "#{pane_id}"]);
    let clients = Client::impatient(&pane.server).run(&[ask]).ok()?;
    Some(Pane { server: pane.server.clone(), id: clients.lines().next()?.to_owned() })
}

/// The command that shows a pane whose session has no client. `None` if it has one.
pub fn attach_command(pane: &Pane) -> Option<String> {
    let ask = words(["display-message", "-p", "-t", &pane.id, "#{session_attached}:#S"]);
    let answer = Client::impatient(&pane.server).run(&[ask]).ok()?;
    let session = answer.trim_end().strip_prefix("0:")?;
    let is_default = pane.server.socket.ends_with("/default");
    let socket = ["-S", &pane.server.socket].into_iter().filter(|_| !is_default);
    shlex::try_join(["tmux"].into_iter().chain(socket).chain(["attach", "-t", session])).ok()
}
