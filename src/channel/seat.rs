//! What decides which commands are run for an agent. It lies in the private directory, so an agent
//! in a sandbox or a container has none, and gets nothing but the user's usual config.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::{Entry, Runtime, Server};
use crate::config::Config;
use crate::os::log::OrLog;
use crate::settings::Settings;

const SIZE_LIMIT: u64 = 1 << 20;

/// Where an agent's user sits, and which config files are the agent's.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Seat {
    pub tty: Option<String>,
    /// The variables that tell which terminal, tab or pane it is.
    pub variables: BTreeMap<String, String>,
    /// The user's own, which the caller's variables may not lead to.
    pub config_file: Option<PathBuf>,
    /// Where the search for a project's files begins.
    pub directory: Option<PathBuf>,
}

impl Runtime {
    pub fn keep_seat(&self, entry: &Entry, seat: &Seat) {
        let Some(private) = self.private().or_log("open the private directory") else { return };
        let keep = |name: &str, content: &[u8]| {
            if private.read(name, SIZE_LIMIT).as_deref() != Some(content) {
                private.write(name, content).or_log("note which terminal an agent is in");
            }
        };
        keep(&format!("{}.seat", entry.key()), &serde_json::to_vec(seat).unwrap_or_default());
        if let Some(pane) = &entry.pane {
            keep(&format!("{}.socket", pane.server.id()), pane.server.socket.as_bytes());
        }
    }

    pub fn seat(&self, entry: &Entry) -> Option<Seat> {
        let key = entry.shown_by.clone().unwrap_or_else(|| entry.key());
        serde_json::from_slice(&self.private().ok()?.read(&format!("{key}.seat"), SIZE_LIMIT)?).ok()
    }

    /// Read anew from the agent's config files.
    pub fn settings_of(&self, entry: &Entry) -> Settings {
        let Seat { config_file, directory, .. } = self.seat(entry).unwrap_or_default();
        let directory = directory.as_deref().unwrap_or(Path::new(&entry.place.directory));
        Config::load(directory, config_file.as_deref()).settings
    }
}

impl Server {
    /// Whether more than an entry says that its socket is the user's. A tmux server can have its
    /// clients run any command.
    pub fn is_trusted(&self) -> bool {
        let kept = || {
            Runtime::existing()?.private().ok()?.read(&format!("{}.socket", self.id()), SIZE_LIMIT)
        };
        Self::of_caller().as_ref() == Some(self)
            || kept().as_deref() == Some(self.socket.as_bytes())
    }
}
