//! A user's machine in a temporary directory, and a terminal to sit at.

mod machine;
mod terminal;

use std::io::Write;
use std::time::{Duration, Instant};

pub use machine::Machine;
pub use terminal::Terminal;

/// Only a failing test waits this long.
pub const TIMEOUT: Duration = Duration::from_secs(20);

/// Waits for something that sends no event of its own, such as a file or another process.
#[track_caller]
pub fn eventually(what: &str, mut holds: impl FnMut() -> bool) {
    let start = Instant::now();
    while !holds() {
        assert!(start.elapsed() < TIMEOUT, "gave up waiting until {what}");
        std::thread::sleep(Duration::from_millis(10));
    }
}

/// Whether a test has to be skipped for want of a program. In CI that fails instead.
pub fn lacks(program: &str) -> bool {
    let path = std::env::var_os("PATH").unwrap_or_default();
    if std::env::split_paths(&path).any(|directory| directory.join(program).is_file()) {
        return false;
    }
    assert!(std::env::var("CI").as_deref() != Ok("true"), "{program} is not installed");
    say_skipped(&format!("{program} is not installed"));
    true
}

/// Whether a test that becomes another user with `setpriv` has to be skipped.
#[cfg(target_os = "linux")]
pub fn cannot_change_user() -> bool {
    let is_root = rustix::process::geteuid().is_root();
    if !is_root {
        say_skipped("it needs root");
    }
    !is_root || lacks("setpriv")
}

/// The command that runs another as root of new namespaces, unless the system forbids them.
#[cfg(target_os = "linux")]
pub fn unshare(options: &str) -> Option<String> {
    let command = format!("unshare --map-root-user {options}");
    if lacks("unshare") {
        return None;
    }
    let trial = Machine::new().sh(&format!("{command} true"));
    if trial.code != Some(0) {
        say_skipped(trial.stderr.trim());
        return None;
    }
    Some(command)
}

pub fn say_skipped(reason: &str) {
    // Past the test runner's capture, which hides what passing tests print.
    let test = std::thread::current().name().unwrap_or_default().to_owned();
    let _ = writeln!(std::io::stderr(), "skipped {test}: {reason}");
}

/// `RAY_WRAP_LIKE_MACOS=1 cargo test` has a debug build on Linux imitate what is known of macOS.
pub fn is_like_macos() -> bool {
    cfg!(target_os = "macos") || std::env::var_os("RAY_WRAP_LIKE_MACOS").is_some()
}
