//! Finds out which version of a harness is installed.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use crate::harness::{Definition, Version};

/// Node takes its time on a loaded machine.
const VERSION_TIMEOUT: Duration = Duration::from_secs(8);
/// The levels from `node_modules/@scope/name/bin/` up to the package.
const PACKAGE_DEPTH: usize = 3;
const MANIFEST_LIMIT: u64 = 1 << 20;

/// As far as its files tell, which is quick enough for every start.
pub fn by_files(program: &Path, definition: &Definition) -> Option<Version> {
    let real = program.canonicalize().ok()?;
    let by_manifest = real.ancestors().skip(1).take(PACKAGE_DEPTH).find_map(|directory| {
        let manifest: serde_json::Value = serde_json::from_str(
            &super::read_text(&directory.join("package.json"), MANIFEST_LIMIT).ok()?,
        )
        .ok()?;
        // A harness's package for one platform has a longer name.
        let name = manifest["name"].as_str()?;
        definition
            .packages
            .iter()
            .any(|package| name.starts_with(package))
            .then(|| Version::find(manifest["version"].as_str()?))?
    });
    by_manifest.or_else(|| {
        Version::find(
            real.file_name()?
                .to_str()
                .filter(|_| real.parent().is_some_and(|parent| parent.ends_with("versions")))?,
        )
    })
}

/// The oldest on `PATH`, since all read the same settings.
pub fn oldest(definition: &Definition) -> Option<Version> {
    programs(definition).filter_map(|program| version_of(&program, definition)).min()
}

/// The version that its usual command starts.
pub fn in_use(definition: &Definition) -> Option<Version> {
    version_of(&programs(definition).next()?, definition)
}

fn programs(definition: &Definition) -> impl Iterator<Item = PathBuf> {
    definition.commands.iter().flat_map(|command| super::on_path(Path::new(command)))
}

/// Runs the program with `--version` if its files do not tell.
fn version_of(program: &Path, definition: &Definition) -> Option<Version> {
    by_files(program, definition).or_else(|| {
        let mut command = Command::new(program);
        Version::find(&super::output_of(command.arg("--version"), "", Some(VERSION_TIMEOUT)).ok()?)
    })
}
