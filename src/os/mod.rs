//! All that asks the operating system, apart from the relay itself.

pub mod clock;
mod executable;
pub mod expendable;
mod files;
pub mod notify;
pub mod place;
pub mod process;
pub mod release;
pub mod signals;
mod wait;
mod worker;

use std::io::{self, Read, Write};
use std::os::fd::AsFd;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

pub use executable::{executable, lasting_executable, on_path};
pub use files::{is_same_file, make_fifo, open_plain, read_any, read_text};
pub use wait::{Interest, wait};
pub use worker::Worker;

use crate::state::Exit;

/// More than any helper has reason to print.
const OUTPUT_LIMIT: usize = 16 << 20;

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

/// Whether to work around macOS's signals. A debug build can be told to, for tests on Linux.
pub fn is_like_macos() -> bool {
    cfg!(target_os = "macos") || cfg!(debug_assertions) && variable("RAY_WRAP_LIKE_MACOS").is_some()
}

/// Starts a helper that the user's keys and a closing terminal do not reach.
pub fn spawn_detached(command: &mut Command) -> io::Result<Child> {
    command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
    command.process_group(0).spawn()
}

/// What a helper prints, if it succeeds. With `patience`, it is killed once that has run out.
pub fn output_of(command: &mut Command, patience: Option<Duration>) -> io::Result<String> {
    command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::null());
    let mut child = command.spawn()?;
    let deadline = patience.map(|patience| clock::now() + patience);
    let (mut stdout, mut output, mut buffer) = (child.stdout.take(), Vec::new(), [0; 16 * 1024]);
    let status = loop {
        let left = deadline.map(|deadline| deadline.saturating_sub(clock::now()));
        if left == Some(Duration::ZERO) || output.len() > OUTPUT_LIMIT {
            // Not collected: one that hangs in the kernel would hang us too.
            child.kill()?;
            return Err(io::Error::new(io::ErrorKind::TimedOut, "it does not answer"));
        }
        if let Some(pipe) = &mut stdout {
            let [ready] = wait([Interest::read(pipe.as_fd())], left);
            if ready.read || ready.hung_up {
                match pipe.read(&mut buffer)? {
                    0 => stdout = None,
                    length => output.extend_from_slice(&buffer[..length]),
                }
            }
        } else if let Some(status) = child.try_wait()? {
            break status;
        } else {
            std::thread::sleep(Duration::from_micros(200));
        }
    };
    match status.success() {
        true => Ok(String::from_utf8_lossy(&output).into_owned()),
        false => Err(io::Error::other(Failure(status))),
    }
}

#[derive(Debug)]
struct Failure(std::process::ExitStatus);

impl std::fmt::Display for Failure {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "it failed ({})", self.0)
    }
}

impl std::error::Error for Failure {}

/// Of a helper that `output_of` has found to fail.
pub fn exit_code(error: &io::Error) -> Option<i32> {
    error.get_ref()?.downcast_ref::<Failure>()?.0.code()
}

/// Waits for what sends no event. Returns whether it came about in time.
pub fn eventually(patience: Duration, mut holds: impl FnMut() -> bool) -> bool {
    let give_up = clock::now() + patience;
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
