//! Finds the user's own harness definitions. A project cannot have any: they name hooks,
//! arguments and variables.

use std::path::{Path, PathBuf};

use super::{FILE_LIMIT, Problem, file, users_file};
use crate::harness::{Catalog, UserFile};
use crate::os;

/// Far more than anyone has, and few enough to read at each start.
const COUNT_LIMIT: usize = 256;

pub fn directory() -> Option<PathBuf> {
    Some(users_file()?.with_file_name("harnesses"))
}

/// With the files that could not be read. `trial` is one that only this command uses.
pub fn load(trial: Option<&Path>) -> (&'static Catalog, Vec<Problem>) {
    let listing =
        directory().and_then(|directory| directory.read_dir().ok()).into_iter().flatten().flatten();
    let is_definition = |path: &PathBuf| {
        path.extension().is_some_and(|extension| extension == "toml")
            && !name_of(path).starts_with('.')
    };
    let mut paths: Vec<PathBuf> =
        listing.map(|file| file.path()).filter(is_definition).take(COUNT_LIMIT).collect();
    paths.retain(|path| trial.is_none_or(|trial| name_of(trial) != name_of(path)));
    paths.sort();
    let (mut files, mut problems) = (Vec::new(), Vec::new());
    for path in trial.map(Path::to_owned).into_iter().chain(paths) {
        let text = os::read_text(&path, FILE_LIMIT).map_err(|error| os::describe(&error));
        match text.and_then(|text| file::check_size(&text).map(|()| text)) {
            Ok(text) => files.push(UserFile {
                name: name_of(&path),
                path: path.display().to_string(),
                text,
            }),
            Err(cause) => problems.push(Problem { file: path, line: None, cause }),
        }
    }
    // It lives as long as the process, or until `config --apply` has it read again.
    (
        if files.is_empty() {
            Catalog::built_in()
        } else {
            Box::leak(Box::new(Catalog::new(files)))
        },
        problems,
    )
}

/// It parses all of the user's files.
pub fn flaws(catalog: &Catalog) -> impl Iterator<Item = Problem> {
    catalog.listings().iter().filter_map(|listing| {
        let (file, flaw) = (listing.file.as_ref()?, listing.flaw()?);
        Some(Problem {
            file: file.path.clone().into(),
            line: Some(flaw.line),
            cause: flaw.cause.clone(),
        })
    })
}

fn name_of(path: &Path) -> String {
    crate::text::clean(&path.file_stem().unwrap_or_default().to_string_lossy())
}
