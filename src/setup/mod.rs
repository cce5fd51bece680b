//! Puts permanent hooks into a harness's own settings, and takes them out again.

mod json;
mod save;
mod splice;
mod switches;

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};
pub use json::Installed;

use crate::harness::{Definition, HookCommand, JsonHooks, Setup, Version};
use crate::os;
use crate::text::without_bom;
use save::Saved;

const FILE_LIMIT: u64 = 16 << 20;
/// How a script of ours begins.
const SCRIPT_MARK: &str = "// Written by ray-wrap.";
/// How often to start over when the file is saved by someone else meanwhile.
const ATTEMPTS: usize = 5;

/// A harness's file of hooks.
pub struct HookFile<'a> {
    definition: &'a Definition,
    pub setup: &'a Setup,
    pub path: PathBuf,
    executable: String,
}

/// A file's text before and after; `None` where there is no file.
pub struct Edit {
    pub before: Option<String>,
    pub after: Option<String>,
}

#[derive(Clone, Copy)]
pub enum Goal {
    /// The hooks that this version takes; with none known, those that all take.
    Add(Option<Version>),
    Remove,
}

impl<'a> HookFile<'a> {
    pub fn of(definition: &'a Definition, setup: &'a Setup) -> Result<Self> {
        let moved = setup.moved_by.as_deref().and_then(os::variable);
        let moved = moved.map(|directory| {
            Path::new(&directory).join(setup.moved_file.as_ref().unwrap_or(&setup.file))
        });
        let path = moved
            .or_else(|| Some(os::home()?.join(&setup.directory).join(&setup.file)))
            .context("HOME is not set")?;
        let executable = os::lasting_executable()
            .to_str()
            .context("ray-wrap's own path is not UTF-8")?
            .to_owned();
        Ok(Self { definition, setup, path, executable })
    }

    /// The installed version, where the hooks depend on it.
    pub fn version(&self) -> Option<Version> {
        (!self.setup.since.is_empty()).then(|| os::release::oldest(self.definition))?
    }

    pub fn plan(&self, goal: Goal) -> Result<Edit> {
        let untouched = || format!("{} is left untouched", self.path.display());
        let before = match os::read_text(&self.path, FILE_LIMIT) {
            Err(error) if error.kind() == ErrorKind::NotFound => None,
            read => {
                Some(read.map_err(|error| anyhow!(os::describe(&error))).with_context(untouched)?)
            }
        };
        let after = self.edited(before.as_deref(), goal).with_context(untouched)?;
        Ok(Edit { before, after })
    }

    /// Returns the edit that was made, which may be none.
    pub fn apply(&self, goal: Goal) -> Result<Edit> {
        let path = self.path.display();
        for _ in 0..ATTEMPTS {
            let edit = self.plan(goal)?;
            let save = || save::save(&self.path, edit.before.as_deref(), edit.after.as_deref());
            if edit.changes_nothing()
                || save()
                    .map_err(|error| anyhow!("cannot write {path}: {}", os::describe(&error)))?
                    == Saved::Yes
            {
                return Ok(edit);
            }
        }
        bail!("{path} keeps changing, and is left as its other writer saved it; try again")
    }

    pub fn installed(&self, text: &str) -> Vec<Installed> {
        json::installed(text, &self.command())
    }

    /// The setting that turns these hooks off, and its file, if there is one.
    pub fn switched_off(&self, installed: &[Installed]) -> Option<(String, PathBuf)> {
        self.setup.off.iter().find_map(|switch| switches::is_set(switch, &self.path, installed))
    }

    fn command(&self) -> HookCommand<'_> {
        HookCommand { executable: &self.executable, harness: &self.definition.name, one_run: false }
    }

    fn edited(&self, before: Option<&str>, goal: Goal) -> Result<Option<String>> {
        if let Some(script) =
            self.definition.protocol.and_then(|protocol| protocol.script(&self.command()))
        {
            ensure!(
                before.is_none_or(|text| without_bom(text).starts_with(SCRIPT_MARK)),
                "ray-wrap did not write it"
            );
            return Ok(matches!(goal, Goal::Add(_)).then_some(script));
        }
        let hooks = |version: Option<Version>| {
            JsonHooks::new(self.setup, self.command(), version.unwrap_or_default())
        };
        match goal {
            Goal::Add(version) => json::add(before, &hooks(version)).map(Some),
            Goal::Remove => before.map_or(Ok(None), |text| json::remove(text, &hooks(None))),
        }
    }
}

impl Edit {
    pub fn changes_nothing(&self) -> bool {
        self.before == self.after
    }

    pub fn diff(&self, path: &Path) -> String {
        let [before, after] = [&self.before, &self.after].map(|text| text.as_deref().unwrap_or(""));
        let name = path.display().to_string();
        similar::TextDiff::from_lines(before, after).unified_diff().header(&name, &name).to_string()
    }
}
