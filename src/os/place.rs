//! Finds out where an agent works, from git's own files: starting `git` would take longer
//! than all the rest of the wrapper.

use std::path::{Path, PathBuf};

use crate::os;
use crate::text::clean;
use crate::title::Place;

const FILE_LIMIT: u64 = 1 << 20;
const SHORT_HASH: usize = 7;

pub struct Repository {
    root: PathBuf,
    /// Holds `HEAD`. A linked worktree has one of its own.
    pub git_directory: PathBuf,
}

/// The working directory, as the shell names it if that is still true.
pub fn working_directory() -> PathBuf {
    let logical = std::env::var_os("PWD").map(PathBuf::from).filter(|path| path.is_absolute());
    let still_true = logical.clone().filter(|path| os::is_same_file(path, Path::new(".")));
    still_true.or_else(|| std::env::current_dir().ok()).or(logical).unwrap_or_default()
}

pub fn of(directory: &Path, project: Option<&str>) -> Place {
    let repository = Repository::containing(directory);
    let name = |path: &Path| path.file_name().unwrap_or(path.as_os_str()).display().to_string();
    let root = name(repository.as_ref().map_or(directory, |repository| &repository.root));
    Place {
        project: project.filter(|name| !name.trim().is_empty()).unwrap_or(&root).to_owned(),
        directory: directory.display().to_string(),
        home: os::home().unwrap_or_default().display().to_string(),
        remote: repository.as_ref().and_then(Repository::remote).unwrap_or_default(),
        branch: repository.as_ref().map(Repository::branch).unwrap_or_default(),
        repository: repository.map(|_| root).unwrap_or_default(),
    }
}

impl Repository {
    pub fn containing(directory: &Path) -> Option<Self> {
        // A link can lead into a repository, or out of one. The path as typed only names the root.
        let real = directory.canonicalize().unwrap_or_else(|_| directory.to_owned());
        real.ancestors().find_map(|root| {
            let dot_git = root.join(".git");
            let git_directory = if dot_git.metadata().ok()?.is_dir() {
                dot_git
            } else {
                root.join(read(&dot_git)?.strip_prefix("gitdir:")?.trim())
            };
            let typed =
                directory.ancestors().find(|typed| *typed == root || os::is_same_file(typed, root));
            Some(Self { root: typed.unwrap_or(root).to_owned(), git_directory })
        })
    }

    /// The short hash if detached, and nothing in a reftable repository, whose `HEAD` is a dummy.
    pub fn branch(&self) -> String {
        let head = read(&self.git_directory.join("HEAD")).unwrap_or_default();
        match head.trim().strip_prefix("ref: ") {
            Some("refs/heads/.invalid") => String::new(),
            Some(name) => clean(name.strip_prefix("refs/heads/").unwrap_or(name)),
            None => head.chars().take(SHORT_HASH).collect(),
        }
    }

    /// The path in the URL of `origin`, or else of the first remote.
    fn remote(&self) -> Option<String> {
        let common = read(&self.git_directory.join("commondir")).unwrap_or_default();
        let config = read(&self.git_directory.join(common.trim()).join("config"))?;
        let mut section = "";
        let urls = config.lines().map(str::trim).filter_map(|line| {
            if line.starts_with('[') {
                section = line;
            }
            let (key, url) = line.split_once('=')?;
            (section.starts_with("[remote ") && key.trim() == "url").then_some((section, url))
        });
        let url = urls.min_by_key(|(section, _)| !section.contains("\"origin\""))?.1;
        let url = url.trim().trim_matches('"');
        let (_host, path) = match url.split_once("://") {
            Some((_, rest)) => rest.split_once('/')?,
            None => url.split_once(':')?,
        };
        // A query can hold a token.
        let path = path.split('?').next()?;
        Some(clean(path.trim_matches('/').trim_end_matches(".git")))
    }
}

fn read(path: &Path) -> Option<String> {
    os::read_text(path, FILE_LIMIT).ok()
}
