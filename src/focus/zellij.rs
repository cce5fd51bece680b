//! Zellij, by its `action` command.

use anyhow::{Context, Result, anyhow, ensure};

use super::ways::{require, run};
use crate::harness::Version;
use crate::os;
use crate::terminals::Location;

const OLD: &str = "Zellij can be told to go to a pane only from version 0.44.1";
pub const PANE: &str = "ZELLIJ_PANE_ID";

pub fn go_to(location: &Location) -> Result<()> {
    match act(location, &["focus-pane-id", location.get(PANE).unwrap_or_default()]) {
        // Zellij exits 2 both for this and for an action that it does not know.
        Err(error) if !error.to_string().contains("already focused") => {
            check(location).and(Err(error))
        }
        _ => Ok(()),
    }
}

pub fn check(location: &Location) -> Result<()> {
    require(&["zellij"])?;
    let version = Version::find(&run(location.command("zellij").arg("--version"))?);
    ensure!(version >= Version::find("0.44.1"), OLD);
    Ok(())
}

/// The id of the pane that has the focus, if all clients agree.
pub fn focused_pane(location: &Location) -> Result<String> {
    let clients = act(location, &["list-clients"])?;
    let mut panes = clients.lines().skip(1).filter_map(|line| line.split_whitespace().nth(1));
    let first = panes.next().filter(|first| panes.all(|other| other == *first));
    let id = first.and_then(|pane| pane.strip_prefix("terminal_"));
    id.map(str::to_owned).context("Zellij does not tell which pane has the focus")
}

/// The list of clients then has only its heading.
pub fn is_detached(location: &Location) -> bool {
    act(location, &["list-clients"]).is_ok_and(|clients| clients.lines().count() == 1)
}

/// The new tab gets the focus.
pub fn open_tab(location: &Location, directory: &str) -> Result<()> {
    act(location, &["new-tab", "--cwd", directory]).map(drop)
}

/// Zellij types only where the focus is, so this returns false while that is in another pane.
pub fn type_line(location: &Location, pane: &str, line: &str) -> Result<bool> {
    if focused_pane(location).ok().as_deref() != Some(pane) {
        return Ok(false);
    }
    act(location, &["write-chars", "--", &format!("{line}\r")]).map(|_| true)
}

fn act(location: &Location, words: &[&str]) -> Result<String> {
    let session = location.get("ZELLIJ_SESSION_NAME").unwrap_or_default();
    run(location.command("zellij").args(["-s", session, "action"]).args(words))
        .map_err(|error| anyhow!("Zellij: {}", os::describe(&error)))
}
