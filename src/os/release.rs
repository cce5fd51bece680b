//! Which version of a harness is installed.

use std::path::Path;
use std::process::Command;
use std::time::Duration;

use crate::harness::{Definition, Version};

/// Node takes its time on a loaded machine.
const VERSION_TIMEOUT: Duration = Duration::from_secs(8);
/// From `node_modules/@scope/name/bin/` up to the package.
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
        // Its package for one platform has a longer name.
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

/// The oldest on `PATH`, since all read the same settings. It may run them with `--version`.
pub fn oldest(definition: &Definition) -> Option<Version> {
    let programs = definition
        .commands
        .iter()
        .flat_map(|command| super::on_path(Path::new(command)).collect::<Vec<_>>());
    let ask = |program: &Path| {
        Version::find(
            &super::output_of(Command::new(program).arg("--version"), "", Some(VERSION_TIMEOUT))
                .ok()?,
        )
    };
    programs.filter_map(|program| by_files(&program, definition).or_else(|| ask(&program))).min()
}
