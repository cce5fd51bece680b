//! Finds the user's own harness definitions. A project cannot have any: they name hooks,
//! arguments and variables.

use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use super::{Problem, limits, users_file};
use crate::harness::{Catalog, UserFile};
use crate::os;

/// For all the files together: far more than anyone has, and little enough to read at each start
/// and keep in memory. The built-in ones take an eighth of the bytes.
const COUNT_LIMIT: usize = 256;
const BYTE_LIMIT: usize = 256 * 1024;
const ITEM_LIMIT: usize = 20_000;

pub fn directory() -> Option<PathBuf> {
    Some(users_file()?.with_file_name("harnesses"))
}

/// With the files that could not be read. `trial` is one that only this command uses, with the name
/// that it stands for.
pub fn load(trial: Option<(&str, &Path)>) -> (&'static Catalog, Vec<Problem>) {
    let listing =
        directory().and_then(|directory| directory.read_dir().ok()).into_iter().flatten().flatten();
    let is_definition = |path: &PathBuf| {
        path.extension().is_some_and(|extension| extension == "toml")
            && !name_of(path).starts_with('.')
    };
    let mut paths: Vec<PathBuf> = listing.map(|file| file.path()).filter(is_definition).collect();
    paths.retain(|path| trial.is_none_or(|(name, _)| name != name_of(path)));
    paths.sort();
    let (mut files, mut problems) = (Vec::<UserFile>::new(), Vec::new());
    let (mut bytes, mut items) = (0, 0);
    let trial = trial.map(|(name, path)| (crate::text::clean(name), path.to_owned()));
    for (name, path) in trial.into_iter().chain(paths.into_iter().map(|it| (name_of(&it), it))) {
        let mut read = || {
            let past = |limit: &str| {
                Err(format!("the definitions together are past the limit of {limit}"))
            };
            if files.len() == COUNT_LIMIT {
                return past(&format!("{COUNT_LIMIT} files"));
            }
            let text =
                os::read_text(&path, limits::FILE_BYTES).map_err(|error| os::describe(&error))?;
            if bytes + text.len() > BYTE_LIMIT {
                return past(&format!("{} KiB", BYTE_LIMIT >> 10));
            }
            let own_items = limits::check(&text)?;
            if items + own_items > ITEM_LIMIT {
                return past(&format!("{ITEM_LIMIT} keys, values and separators"));
            }
            bytes += text.len();
            items += own_items;
            Ok(text)
        };
        match read() {
            Ok(text) => files.push(UserFile { name, path: path.display().to_string(), text }),
            Err(cause) => problems.push(Problem { file: path, line: None, cause }),
        }
    }
    (catalog_of(files), problems)
}

/// A catalog lives as long as the process, so another is made only once the files have changed.
fn catalog_of(files: Vec<UserFile>) -> &'static Catalog {
    static LATEST: Mutex<Option<&'static Catalog>> = Mutex::new(None);
    let mut latest = LATEST.lock().unwrap_or_else(PoisonError::into_inner);
    let mut known = [Catalog::built_in()].into_iter().chain(*latest);
    known
        .find(|catalog| catalog.is_of(&files))
        .unwrap_or_else(|| *latest.insert(Box::leak(Box::new(Catalog::new(files)))))
}

/// The problems in the user's definitions. This parses all of them.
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
