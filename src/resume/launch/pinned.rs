//! The file that a command's name led to. Another shell's `PATH` may lead to another, such as the
//! bare harness in place of a script that puts it in a sandbox.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::harness::is_shell;
use crate::os;

const FIRST_LINE_LIMIT: u64 = 256;

/// Finds the file that a command's name leads to in this shell.
pub type FindProgram = fn(&str) -> Option<PathBuf>;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Pinned {
    pub path: PathBuf,
    /// A shell script may have done more than start the harness. Any other file that has gone is
    /// taken to have been updated.
    pub is_script: bool,
}

impl Pinned {
    /// `None` for a path, which needs no pin.
    pub fn of(name: &str, find: FindProgram, directory: &Path) -> Option<Self> {
        let path = directory.join(find(name).filter(|_| !name.contains('/'))?);
        let line = os::read_first_line(&path, FIRST_LINE_LIMIT).unwrap_or_default();
        let is_script =
            line.strip_prefix("#!").is_some_and(|it| it.split_whitespace().any(is_shell));
        Some(Self { path, is_script })
    }

    /// The program's directory, if that has to go first on `PATH` for the name to lead there.
    pub fn directory_to_add(&self, find: FindProgram) -> Option<&Path> {
        let found = find(self.path.file_name()?.to_str()?);
        let is_found = found.is_some_and(|found| os::is_same_file(&found, &self.path));
        self.path.parent().filter(|_| self.path.is_file() && !is_found)
    }
}
