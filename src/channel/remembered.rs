//! With no wrapper and no tmux, `title` and `phase` write to an ancestor's terminal, and the
//! title is remembered so that a Stop hook can put it back.

use std::io;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::Runtime;
use crate::os::log::OrLog;
use crate::os::process::{Process, ProcessId};
use crate::text::clean;
use crate::title;

const SIZE_LIMIT: u64 = 64 * 1024;

pub struct AncestorTerminal {
    path: PathBuf,
    /// Device names are used again, so the title belongs to the terminal's session instead.
    session: i32,
    leader: Option<ProcessId>,
}

#[derive(Serialize, Deserialize)]
pub struct Remembered {
    pub name: String,
    pub title: String,
    leader: Option<ProcessId>,
}

impl AncestorTerminal {
    pub fn find() -> Option<Self> {
        let process = Process::lineage().find(|process| process.terminal.is_some())?;
        let leader = Process::of(process.session).map(|leader| leader.id);
        Some(Self { path: process.terminal_path()?, session: process.session, leader })
    }

    pub fn remembered(&self) -> Option<Remembered> {
        let file = Runtime::existing()?.open().ok()?.read(&self.key(), SIZE_LIMIT)?;
        let Remembered { name, title, leader } = serde_json::from_slice(&file).ok()?;
        let remembered = Remembered { name: clean(&name), title: clean(&title), leader };
        (!remembered.leader.is_some_and(ProcessId::has_ended)).then_some(remembered)
    }

    /// Both texts must be clean.
    pub fn set_title(&self, name: String, title: String) -> io::Result<()> {
        rustix::io::write(
            crate::pty::open_terminal(&self.path)?,
            title::sequence(&title).as_bytes(),
        )?;
        // The title is set, which is what was asked; a full disk only costs the memory of it.
        let json = serde_json::to_vec(&Remembered { name, title, leader: self.leader })?;
        Runtime::create()
            .and_then(|runtime| runtime.open()?.write(&self.key(), &json))
            .or_log("remember a title");
        Ok(())
    }

    fn key(&self) -> String {
        format!("{}.title", self.leader.unwrap_or(ProcessId::bare(self.session)))
    }
}
