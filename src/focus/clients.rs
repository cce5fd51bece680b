//! Finds the terminal in which a multiplexer or an editor is shown.

use super::processes;
use crate::os::process::Process;
use crate::terminals::{Kind, Location, Terminal, Way};
use crate::tmux;

/// How many multiplexers and editors can lie inside one another.
pub const DEPTH: usize = 4;

/// The terminal with a window of its own around a location, if anything is attached all the way.
pub fn outermost(location: &Location) -> Option<Location> {
    let mut location = location.clone();
    for _ in 0..DEPTH {
        match location.terminal().filter(|terminal| terminal.kind != Kind::Emulator) {
            Some(terminal) => location = client(terminal, &location)?,
            None => return Some(location),
        }
    }
    None
}

/// A pane's own variables are those of the terminal that first started its session, so only the
/// client tells where it is shown now.
pub fn client(terminal: &Terminal, location: &Location) -> Option<Location> {
    let (pid, tty) = match terminal.go {
        Way::Tmux => tmux::client_of(location.pane.as_ref()?)?,
        Way::Screen => {
            let session = location.get("STY")?;
            let (server, name) = session.split_once('.')?;
            let starter = Process::of(server.parse().ok()?).map(|server| server.parent);
            listed_client("screen", &[session, server, name], starter)?
        }
        Way::Zellij => listed_client("zellij", &[location.get("ZELLIJ_SESSION_NAME")?], None)?,
        // Neovim's server has no terminal, and the process that draws it is its parent.
        _ => Process::lineage_of(location.process_of(terminal)?).take(2).find_map(|process| {
            Some((process.id.pid, process.terminal_path()?.to_str()?.to_owned()))
        })?,
    };
    Some(Location::of_process(pid, Some(tty))).filter(|client| client.tty != location.tty)
}

/// Neither screen nor Zellij names its clients. The client is the one that names the session, or
/// that started it, or else the only one.
fn listed_client(program: &str, names: &[&str], starter: Option<i32>) -> Option<(i32, String)> {
    let user = rustix::process::getuid().as_raw();
    let mut clients = processes::list();
    clients.retain(|it| it.user == user && it.program == program && it.tty.is_some());
    // A command that runs in one of the panes, such as `zellij action`, is no client.
    clients.retain(|it| !it.arguments.iter().any(|word| word == "action" || word == "-X"));
    let is_alone = clients.len() == 1;
    let is_ours = |client: &processes::Listed| {
        Some(client.pid) == starter || client.arguments.iter().any(|it| names.contains(&&**it))
    };
    let client = clients.into_iter().rfind(|client| is_alone || is_ours(client))?;
    Some((client.pid, client.tty?))
}
