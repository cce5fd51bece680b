//! Runs other programs: tmux, a notifier, a terminal's remote control.

use std::fs::File;
use std::io::{self, Read, Write};
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Output, Stdio};
use std::time::Duration;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::log::OrLog;
use super::{Interest, clock, wait};

const JOB_VARIABLE: &str = "RAY_WRAP_JOB";
/// The most output that is read, which is more than any helper has reason to print.
const OUTPUT_LIMIT: usize = 16 << 20;
/// A helper exits just after it has closed its output, but no descriptor tells when.
const EXIT_POLL: Duration = Duration::from_micros(200);

/// Starts a helper that the user's keys and a closing terminal do not reach.
pub fn spawn_detached(command: &mut Command) -> io::Result<Child> {
    command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
    super::signals::unblocked(|| command.process_group(0).spawn())
}

/// Starts one of ray-wrap's hidden commands. Its job may hold the text of a conversation, and so
/// goes in a variable, which other users cannot read.
pub fn spawn_own(name: &str, job: &impl Serialize) -> Option<Child> {
    let mut command = Command::new(super::executable());
    spawn_detached(command.arg(name).env(JOB_VARIABLE, serde_json::to_string(job).ok()?))
        .or_log(&format!("start `ray-wrap {name}`"))
}

/// The job that this helper was started with.
pub fn own_job<T: DeserializeOwned>() -> Option<T> {
    serde_json::from_str(&super::variable(JOB_VARIABLE)?).ok()
}

/// What a helper prints, if it succeeds. Otherwise the error is its own first line of complaint.
pub fn output_of(
    command: &mut Command,
    input: &str,
    limit: Option<Duration>,
) -> io::Result<String> {
    let Output { status, stdout, stderr } = run(command, input, limit)?;
    match (status.success(), String::from_utf8_lossy(&stderr).trim().lines().next()) {
        (true, _) => Ok(String::from_utf8_lossy(&stdout).into_owned()),
        (false, Some(line)) => Err(io::Error::other(line.to_owned())),
        (false, None) => Err(io::Error::other(format!("it failed ({status})"))),
    }
}

/// With `limit`, the helper is killed once that has run out.
fn run(command: &mut Command, input: &str, limit: Option<Duration>) -> io::Result<Output> {
    let stdin = if input.is_empty() { Stdio::null() } else { Stdio::piped() };
    let mut child = command.stdin(stdin).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
    let deadline = limit.map(|limit| clock::now() + limit);
    // A command that has failed takes no input, and says why by itself.
    let _ = child.stdin.take().map(|mut stdin| stdin.write_all(input.as_bytes()));
    let pipes = [child.stdout.take().map(OwnedFd::from), child.stderr.take().map(OwnedFd::from)];
    let (mut pipes, mut texts) = (pipes.map(|fd| fd.map(File::from)), [Vec::new(), Vec::new()]);
    let (mut buffer, mut ended) = ([0; 16 * 1024], None);
    loop {
        let left = deadline.map(|deadline| deadline.saturating_sub(clock::now()));
        if left == Some(Duration::ZERO) || texts.iter().any(|text| text.len() > OUTPUT_LIMIT) {
            // The child is not collected: one that hangs in the kernel would hang us too.
            child.kill()?;
            return Err(io::Error::new(io::ErrorKind::TimedOut, "it does not answer"));
        }
        // What it has left running may keep its standard error open, so that is not waited for.
        if pipes[0].is_none() && ended.is_none() {
            ended = child.try_wait()?;
        }
        let interests = pipes.each_ref().map(|pipe| Interest::read(pipe.as_ref().map(AsFd::as_fd)));
        let timeout = if pipes[0].is_some() { left } else { Some(Duration::ZERO) };
        let ready = wait(interests, timeout).map(|ready| ready.read || ready.hung_up);
        for ((slot, text), _) in pipes.iter_mut().zip(&mut texts).zip(ready).filter(|it| it.1) {
            match slot.as_mut().map_or(Ok(0), |pipe| pipe.read(&mut buffer))? {
                0 => *slot = None,
                length => text.extend_from_slice(&buffer[..length]),
            }
        }
        match (ended, ready) {
            (Some(status), [false, false]) => {
                let [stdout, stderr] = texts;
                return Ok(Output { status, stdout, stderr });
            }
            (None, [false, false]) => std::thread::sleep(EXIT_POLL),
            _ => {}
        }
    }
}
