//! All that asks the operating system, apart from the relay itself.

pub mod changes;
pub mod clock;
mod confinement;
mod directory;
mod executable;
pub mod expendable;
mod files;
mod helper;
pub mod log;
pub mod place;
pub mod process;
pub mod release;
pub mod signals;
pub mod tty;
mod wait;
mod worker;

use std::io::{self, Write};
use std::path::PathBuf;
use std::time::Duration;

pub use confinement::confinement;
pub use directory::Directory;
pub use executable::{executable, lasting_executable, on_path, path_directories};
pub use files::{
    is_same_file, make_fifo, open_plain, read_any, read_first_line, read_tail, read_text,
};
pub use helper::{output_of, own_job, spawn_detached, spawn_own};
pub use wait::{Interest, Ready, wait};
pub use worker::Worker;

use crate::state::Exit;

/// An environment variable that is set and not empty.
pub fn variable(name: &str) -> Option<String> {
    let value = std::env::var_os(name).filter(|value| !value.is_empty())?;
    Some(value.to_string_lossy().into_owned())
}

pub fn home() -> Option<PathBuf> {
    std::env::home_dir()
}

pub fn config_home() -> Option<PathBuf> {
    let named = std::env::var_os("XDG_CONFIG_HOME").map(PathBuf::from);
    named.filter(|path| path.is_absolute()).or_else(|| Some(home()?.join(".config")))
}

/// Where ray-wrap keeps what outlives a restart of the machine.
pub fn state_directory() -> Option<PathBuf> {
    let named = std::env::var_os("XDG_STATE_HOME").map(PathBuf::from);
    let home = named.filter(|path| path.is_absolute());
    Some(home.or_else(|| Some(self::home()?.join(".local/state")))?.join("ray-wrap"))
}

/// Whether to work around macOS's signals. A debug build can be told to, for tests on Linux.
pub fn is_like_macos() -> bool {
    cfg!(target_os = "macos") || cfg!(debug_assertions) && variable("RAY_WRAP_LIKE_MACOS").is_some()
}

/// Waits for what sends no event. Returns whether it came about in time.
pub fn eventually(timeout: Duration, mut holds: impl FnMut() -> bool) -> bool {
    let give_up = clock::now() + timeout;
    while !holds() {
        if give_up <= clock::now() {
            return false;
        }
        std::thread::sleep(Duration::from_millis(2));
    }
    true
}

/// An error's words, without Rust's `(os error 2)`.
pub fn describe(error: &io::Error) -> String {
    let text = error.to_string();
    text.split(" (os error").next().unwrap_or(&text).to_owned()
}

pub fn describe_exit(exit: Exit) -> String {
    match exit {
        Exit::Code(code) => format!("exit {code}"),
        Exit::Signal(signal) => signals::name(signal),
    }
}

/// One line on standard error. Unlike `eprintln!`, it does not panic if that has gone.
pub fn warn(text: impl AsRef<str>) {
    let line = format!("ray-wrap: {}\n", crate::text::clean(text.as_ref()));
    let _ = io::stderr().write_all(line.as_bytes());
}
