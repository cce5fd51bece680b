//! Finds the config files and layers them into the settings in force.
//!
//! Nothing here fails: a bad key or file becomes a problem to report, and the rest applies.

mod definitions;
mod file;
mod keys;
mod limits;

use std::collections::BTreeMap;
use std::fmt;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use crate::harness::Catalog;
use crate::os;
use crate::settings::Settings;
pub use definitions::directory as definitions_directory;
use file::FileKind;
pub use keys::names as key_names;

const WORDS_KEY: &str = "phases.words";

#[derive(Default)]
pub struct Config {
    pub settings: Settings,
    /// Where each key that is not a default came from.
    pub origins: BTreeMap<String, String>,
    pub problems: Vec<Problem>,
    pub files: Vec<PathBuf>,
    /// Whether a project's file chose the phase words.
    pub words_from_project: bool,
    /// Whether `--phases` was given, as opposed to `instruct` in a file.
    pub phases_flag: bool,
    /// What `--config` names.
    pub named_file: Option<PathBuf>,
}

pub struct Problem {
    file: PathBuf,
    line: Option<usize>,
    cause: String,
}

impl Problem {
    pub fn file(&self) -> &Path {
        &self.file
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let line = self.line.map(|line| format!(":{line}")).unwrap_or_default();
        let text = format!("{}{line}: {}", self.file.display(), self.cause);
        f.write_str(&crate::text::clean(&text))
    }
}

impl Config {
    /// `users` replaces the user's own file.
    pub fn load(directory: &Path, users: Option<&Path>) -> Self {
        let mut config = Self { named_file: users.map(Path::to_owned), ..Self::default() };
        config.read_vocabulary();
        if let Some(path) = users.map(Path::to_owned).or_else(users_file) {
            config.read(&path, FileKind::User, users.is_some());
        }
        for (name, kind) in [("aibox.toml", FileKind::Aibox), (".ray-wrap.toml", FileKind::Project)]
        {
            let mut paths = directory.ancestors().map(|directory| directory.join(name));
            if let Some(path) = paths.find(|path| path.exists()) {
                config.read(&path, kind, true);
            }
        }
        config
    }

    /// The user's own file, whether or not there is one, for a process with other variables or in
    /// another directory.
    pub fn users_file(&self) -> Option<PathBuf> {
        self.named_file
            .as_deref()
            .and_then(|file| std::path::absolute(file).ok())
            .or_else(users_file)
    }

    /// Reads the harness definitions too, and adds what is wrong with them to the problems.
    pub fn load_definitions(&mut self, trial: Option<(&str, &Path)>) -> &'static Catalog {
        let (catalog, unread) = definitions::load(trial);
        self.problems.extend(unread.into_iter().chain(definitions::flaws(catalog)));
        self.files.extend(
            catalog
                .listings()
                .iter()
                .filter_map(|listing| Some(listing.file.as_ref()?.path.clone().into())),
        );
        catalog
    }

    /// The first problem, as the one line that a command which goes on regardless prints.
    pub fn warning(&self) -> Option<String> {
        let (first, rest) = self.problems.split_first()?;
        Some(match rest.len() {
            0 => first.to_string(),
            more => format!("{first} (and {more} more; see `ray-wrap config --check`)"),
        })
    }

    fn read(&mut self, path: &Path, kind: FileKind, expected: bool) {
        if let Some(text) = self.text_of(path, expected) {
            file::apply(self, path, crate::text::without_bom(&text), kind);
        }
    }

    /// The `cc-title` recipe's file: words between white space, and `#` comment lines.
    fn read_vocabulary(&mut self) {
        let Some(path) = os::home().map(|home| home.join(".claude/tab-states.conf")) else {
            return;
        };
        let text = self.text_of(&path, false).unwrap_or_default();
        let lines = crate::text::without_bom(&text).split(['\n', '\r']);
        let words = lines.filter(|line| !line.trim_start().starts_with('#'));
        let words: Vec<String> = words.flat_map(str::split_whitespace).map(Into::into).collect();
        if words.is_empty() {
            return;
        }
        match keys::check_words(&words) {
            Ok(()) => {
                self.settings.phases.words = words;
                self.origins.insert(WORDS_KEY.to_owned(), path.display().to_string());
            }
            Err(cause) => self.problems.push(Problem { file: path, line: None, cause }),
        }
    }

    fn text_of(&mut self, path: &Path, expected: bool) -> Option<String> {
        let is_named = self.named_file.as_deref() == Some(path);
        match if is_named {
            os::read_any(path, limits::FILE_BYTES)
        } else {
            os::read_text(path, limits::FILE_BYTES)
        } {
            Ok(text) => {
                self.files.push(path.to_owned());
                return Some(text);
            }
            Err(error)
                if !expected
                    && matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {}
            Err(error) => {
                let cause = os::describe(&error);
                self.problems.push(Problem { file: path.to_owned(), line: None, cause });
            }
        }
        None
    }
}

fn users_file() -> Option<PathBuf> {
    Some(os::config_home()?.join("ray-wrap/config.toml"))
}

/// The definitions, for a command that has no business reporting on them.
pub fn catalog() -> &'static Catalog {
    static CATALOG: std::sync::LazyLock<&Catalog> =
        std::sync::LazyLock::new(|| definitions::load(None).0);
    &CATALOG
}
