//! The log of failures that are kept off the terminal, for `doctor` to show.

use std::cell::Cell;
use std::collections::VecDeque;
use std::fmt::Display;
use std::fs::DirBuilder;
use std::io::{self, Write};
use std::os::unix::fs::{DirBuilderExt, MetadataExt};
use std::path::PathBuf;
use std::sync::Mutex;
use std::time::Duration;

use rustix::fs::OFlags;

use super::{Directory, clock};
use crate::state::Time;
use crate::text;

const FILE: &str = "failures.log";
const OLDER_FILE: &str = "failures.log.old";
const FILE_LIMIT: u64 = 32 << 10;
const LINE_LIMIT: usize = 300;
/// A fault that lasts, such as a full disk, is logged once in this time by each process.
const REPEAT_INTERVAL: Duration = Duration::from_secs(60);
/// A process logs at most this many failures in that time.
const BURST_LIMIT: usize = 16;

static RECENT: Mutex<VecDeque<(Time, String)>> = Mutex::new(VecDeque::new());

thread_local! {
    static MAY_WAIT: Cell<bool> = const { Cell::new(true) };
}

pub struct Failure {
    pub age: Duration,
    pub text: String,
}

/// Logs `cannot ACTION: ERROR`. Neither part may hold the text of a conversation.
pub fn failure(action: &str, error: impl Display) {
    let line = text::clean(&format!("cannot {action}: {error:#}"));
    let line = text::shorten(line.split(" (os error").next().unwrap_or(&line), LINE_LIMIT);
    if !is_new(&line) {
        return;
    }
    // The log is the last resort, so its own failure has nowhere to go.
    let write = move || _ = append(&line);
    if MAY_WAIT.get() { write() } else { _ = super::expendable::spawn(write) }
}

/// Hands this thread's later lines to another thread, so that the relay never waits for a disk.
pub fn never_wait_on_this_thread() {
    MAY_WAIT.set(false);
}

/// Keeps panics off the terminal, where a message would garble the program's screen. Only the place
/// is logged, since the message may quote a conversation.
pub fn take_panics() {
    std::panic::set_hook(Box::new(|panic| {
        let place = panic.location().map(ToString::to_string).unwrap_or_default();
        failure("go on", format!("an internal error at {place}; please report it"));
    }));
}

pub trait OrLog<T> {
    /// Returns what `ok` would, and logs the error as a [`failure`].
    fn or_log(self, action: &str) -> Option<T>;
}

impl<T, E: Display> OrLog<T> for Result<T, E> {
    fn or_log(self, action: &str) -> Option<T> {
        self.map_err(|error| failure(action, error)).ok()
    }
}

pub fn path() -> Option<PathBuf> {
    Some(super::state_directory()?.join(FILE))
}

/// All that is in the log, oldest first.
pub fn read() -> Vec<Failure> {
    let Some(Ok(directory)) = super::state_directory().map(|path| Directory::open(&path)) else {
        return Vec::new();
    };
    let files = [OLDER_FILE, FILE].map(|name| directory.read(name, 4 * FILE_LIMIT));
    let bytes: Vec<u8> = files.into_iter().flatten().flatten().collect();
    let now = clock::unix_seconds(clock::now());
    let parse = |line: &str| {
        let (time, text) = line.split_once(' ')?;
        let age = Duration::from_secs(now.saturating_sub(time.parse().ok()?));
        Some(Failure { age, text: text.to_owned() })
    };
    String::from_utf8_lossy(&bytes).lines().filter_map(parse).collect()
}

fn is_new(line: &str) -> bool {
    // A thread that has run out of memory keeps its locks for good.
    let Ok(mut recent) = RECENT.try_lock() else { return true };
    let now = clock::now();
    recent.retain(|(time, _)| now < *time + REPEAT_INTERVAL);
    let is_new = recent.len() < BURST_LIMIT && recent.iter().all(|(_, known)| known != line);
    recent.extend(is_new.then(|| (now, line.to_owned())));
    is_new
}

fn append(line: &str) -> io::Result<()> {
    let path = super::state_directory().ok_or(io::ErrorKind::NotFound)?;
    DirBuilder::new().mode(0o700).recursive(true).create(&path)?;
    let directory = Directory::open(&path)?;
    let mut file = directory.file(FILE, OFlags::WRONLY | OFlags::CREATE | OFlags::APPEND)?;
    let metadata = file.metadata()?;
    if !metadata.is_file() || metadata.nlink() > 1 {
        return Err(io::ErrorKind::InvalidInput.into());
    }
    // One write keeps the lines of several processes apart.
    file.write_all(format!("{} {line}\n", clock::unix_seconds(clock::now())).as_bytes())?;
    if metadata.len() > FILE_LIMIT { directory.rename(FILE, OLDER_FILE) } else { Ok(()) }
}
