//! Puts permanent hooks into a harness's own settings, and takes them out again.

mod json;
mod splice;

use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};

use crate::harness::{Harness, HookCommand, HookContent};
use crate::system;

const FILE_LIMIT: u64 = 16 << 20;
/// How a script of ours begins.
const SCRIPT_MARK: &str = "// Written by ray-wrap.";
const LINK_LIMIT: usize = 40;

/// A file's text before and after; `None` where there is no file.
pub struct Edit {
    pub path: PathBuf,
    pub before: Option<String>,
    pub after: Option<String>,
}

impl Edit {
    pub fn plan(harness: &Harness, remove: bool) -> Result<Self> {
        let file = &harness.hook_file;
        let moved =
            system::variable(file.moved_by.0).map(|dir| Path::new(&dir).join(file.moved_by.1));
        let path = moved.or_else(|| Some(system::home()?.join(file.below_home)));
        let path = path.context("HOME is not set")?;
        let untouched = || format!("{} is left untouched", path.display());
        let before = match system::read_text(&path, FILE_LIMIT) {
            Err(error) if error.kind() == ErrorKind::NotFound => None,
            read => Some(read.map_err(|e| anyhow!(system::describe(&e))).with_context(untouched)?),
        };
        let executable = lasting_executable();
        let executable = executable.to_str().context("ray-wrap's own path is not UTF-8")?;
        let command = HookCommand { executable, harness: harness.name, one_run: false };
        let after =
            edited(before.as_deref(), &file.content, &command, remove).with_context(untouched)?;
        Ok(Self { path, before, after })
    }

    pub fn changes_nothing(&self) -> bool {
        self.before == self.after
    }

    pub fn disables_hooks(&self) -> bool {
        self.before.as_deref().is_some_and(|text| json::is_on(text, "disableAllHooks"))
    }

    pub fn diff(&self) -> String {
        let [before, after] = [&self.before, &self.after].map(|text| text.as_deref().unwrap_or(""));
        let name = self.path.display().to_string();
        similar::TextDiff::from_lines(before, after).unified_diff().header(&name, &name).to_string()
    }

    /// Replaces the file whole, so that neither a crash nor a full disk can leave half of it.
    pub fn apply(&self) -> std::io::Result<()> {
        // Dotfile managers keep it as a link, possibly to a file that does not exist yet.
        let follow = |path: &PathBuf| Some(path.parent()?.join(path.read_link().ok()?));
        let links = std::iter::successors(Some(self.path.clone()), follow);
        let target = links.take(LINK_LIMIT).last().unwrap_or_default();
        let Some(text) = &self.after else { return std::fs::remove_file(target) };
        let directory = target.parent().unwrap_or(Path::new("."));
        std::fs::create_dir_all(directory)?;
        let mut file = tempfile::NamedTempFile::new_in(directory)?;
        file.write_all(text.as_bytes())?;
        if let Ok(old) = target.metadata() {
            file.as_file().set_permissions(old.permissions())?;
        }
        file.as_file().sync_all()?;
        file.persist(target).map(drop).map_err(|failure| failure.error)
    }
}

fn edited(
    before: Option<&str>,
    content: &HookContent,
    command: &HookCommand,
    remove: bool,
) -> Result<Option<String>> {
    match content {
        HookContent::Script(script) => {
            let is_ours =
                before.is_none_or(|text| system::without_bom(text).starts_with(SCRIPT_MARK));
            ensure!(is_ours, "ray-wrap did not write it");
            Ok((!remove).then(|| script(command)))
        }
        HookContent::Json(hooks) if remove => {
            before.map_or(Ok(None), |text| json::remove(text, hooks, command))
        }
        HookContent::Json(hooks) => json::add(before, hooks, command).map(Some),
    }
}

/// The name on `PATH` outlives an upgrade, where a package manager's versioned path does not.
fn lasting_executable() -> PathBuf {
    let is_this =
        |path: &PathBuf| path.is_absolute() && system::is_same_file(path, system::executable());
    system::on_path(Path::new("ray-wrap"))
        .find(is_this)
        .unwrap_or_else(|| system::executable().into())
}
