//! Finds programs, ray-wrap itself among them, which an upgrade may move while it runs.

use std::path::{Path, PathBuf};

use super::is_same_file;

const NAME: &str = "ray-wrap";

/// A path that runs ray-wrap now.
pub fn executable() -> PathBuf {
    let known = std::env::current_exe().unwrap_or_default();
    // Linux names a binary that has been replaced so. macOS names a link, not its target.
    let path = known.to_str().and_then(|path| path.strip_suffix(" (deleted)"));
    let found = path.map_or(known.as_path(), Path::new).canonicalize().ok();
    let found = found.or_else(|| on_path(Path::new(NAME)).find(|path| path.is_absolute()));
    found.unwrap_or_else(|| "/proc/self/exe".into())
}

/// The path to write down. The name on `PATH` outlives a package manager's versioned path.
pub fn lasting_executable() -> PathBuf {
    let this = executable();
    let is_this = |path: &PathBuf| path.is_absolute() && is_same_file(path, &this);
    let lasting = on_path(Path::new(NAME)).find(is_this);
    lasting.unwrap_or(if this.starts_with("/proc") { NAME.into() } else { this })
}

/// The files called `name` in the directories of `PATH`, in order.
pub fn on_path(name: &Path) -> impl Iterator<Item = PathBuf> {
    path_directories().map(move |directory| directory.join(name)).filter(|path| path.is_file())
}

pub fn path_directories() -> impl Iterator<Item = PathBuf> {
    let path = std::env::var_os("PATH").unwrap_or_else(|| "/usr/bin:/bin".into());
    let directories: Vec<PathBuf> = std::env::split_paths(&path).collect();
    // An empty entry is the working directory.
    directories.into_iter().map(|directory| Path::new(".").join(directory))
}
