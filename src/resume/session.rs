//! Finds the id of a harness's session in its files. Each way rests on something that ties a file
//! to this very agent: its pid, its open descriptor, or its own words. Being the newest does not.

use std::fs::File;
use std::io::{BufReader, Read};
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde::Deserialize;

use crate::harness::SessionFiles;
use crate::os;
use crate::os::process::Process;

const ID_LIMIT: usize = 128;
const JSON_LIMIT: u64 = 1 << 20;
/// How much of a transcript's end is searched, and how many transcripts are looked at.
const TAIL_BYTES: u64 = 128 * 1024;
const FILE_LIMIT: usize = 20_000;
/// Fewer letters than this could be in any conversation. More are likelier to be drawn otherwise
/// than they are stored.
const QUOTE_LETTERS: [usize; 2] = [10, 40];

/// It becomes an argument, and whatever runs in the agent's sandbox can send one.
pub fn is_id(id: &str) -> bool {
    let is_allowed = |c: char| c.is_ascii_alphanumeric() || "_-.".contains(c);
    id.len() <= ID_LIMIT
        && id.starts_with(|c: char| c.is_ascii_alphanumeric())
        && id.chars().all(is_allowed)
}

/// `processes` are the harness's own, which started no sooner than `began`.
pub fn of_processes(
    files: &SessionFiles,
    processes: &[Process],
    began: SystemTime,
) -> Option<String> {
    let by_pid = |process: &Process| {
        let path = directory(files)?
            .join(files.pid_file.as_ref()?.replace("{pid}", &process.id.pid.to_string()));
        // Qwen Code's outlives its process, whose pid may be ours by now.
        (modified(&path)? >= began).then(|| id_of(files, &path))?
    };
    let by_descriptor = || {
        let pattern = files.open_file.as_ref()?;
        let with_id =
            |path: PathBuf| Some((modified(&path)?, pattern.group("id", &path.to_string_lossy())?));
        // After `/clear`, Codex keeps the old conversation open too.
        processes.iter().flat_map(Process::open_files).filter_map(with_id).max().map(|(_, id)| id)
    };
    processes.iter().find_map(by_pid).or_else(by_descriptor).filter(|id| is_id(id))
}

/// The sessions that have been written to since then, each with whether it holds all the quotes.
pub fn written_since(
    files: &SessionFiles,
    since: SystemTime,
    quotes: &[&str],
) -> Vec<(String, bool)> {
    let [least, most] = QUOTE_LETTERS;
    let quotes = quotes.iter().map(|quote| letters(quote).take(most).collect::<String>());
    let quotes: Vec<String> = quotes.filter(|quote| quote.chars().count() >= least).collect();
    let paths = files.transcripts.iter().flat_map(|pattern| matches(files, pattern));
    let judge = |path: PathBuf| {
        let text: String = letters(&tail(&path)?).collect();
        let is_ours = !quotes.is_empty() && quotes.iter().all(|quote| text.contains(quote));
        Some((id_of(files, &path).filter(|id| is_id(id))?, is_ours))
    };
    paths.filter(|path| modified(path) >= Some(since)).filter_map(judge).collect()
}

/// Whether the harness is known to have nothing of that session.
pub fn is_unsaved(files: &SessionFiles, id: &str) -> bool {
    files
        .saved
        .as_ref()
        .is_some_and(|saved| matches(files, &saved.replace("{id}", id)).next().is_none())
}

fn directory(files: &SessionFiles) -> Option<PathBuf> {
    let moved = files.moved_by.as_deref().and_then(os::variable);
    moved
        .map(|path| Path::new(&path).join(&files.moved_to))
        .or_else(|| Some(os::home()?.join(&files.directory)))
}

fn matches(files: &SessionFiles, pattern: &str) -> impl Iterator<Item = PathBuf> + use<> {
    let within = |directory: PathBuf| {
        let directory = glob::Pattern::escape(directory.to_str()?.trim_end_matches('/'));
        glob::glob(&format!("{directory}/{pattern}")).ok()
    };
    directory(files).and_then(within).into_iter().flatten().take(FILE_LIMIT).flatten()
}

fn id_of(files: &SessionFiles, path: &Path) -> Option<String> {
    if let Some(pattern) = &files.id_in_path {
        return pattern.group("id", &path.to_string_lossy());
    }
    let file = BufReader::new(os::open_plain(path).ok()?.take(JSON_LIMIT));
    let first =
        serde_json::Value::deserialize(&mut serde_json::Deserializer::from_reader(file)).ok()?;
    Some(first.pointer(files.id_at.as_ref()?)?.as_str()?.to_owned())
}

fn modified(path: &Path) -> Option<SystemTime> {
    path.metadata().and_then(|file| file.modified()).ok()
}

/// With JSON's line breaks taken out, which would leave an `n` among the letters.
fn tail(path: &Path) -> Option<String> {
    let file: File = os::open_plain(path).ok()?;
    let size = file.metadata().ok()?.len();
    let mut bytes = vec![0; size.min(TAIL_BYTES) as usize];
    file.read_exact_at(&mut bytes, size.saturating_sub(TAIL_BYTES)).ok()?;
    Some(String::from_utf8_lossy(&bytes).replace("\\n", ""))
}

/// All that the screen and a transcript have in common, whatever the wrapping and the markup.
fn letters(text: &str) -> impl Iterator<Item = char> {
    text.chars().filter(|c| c.is_alphanumeric())
}
