//! Tells a signal from a key from one sent with `kill`, where the kernel does not (macOS).
//!
//! With no PTY the program shares our process group, so a key has reached it already and a `kill`
//! has not. A `cat` in that group shows which it was, by dying or stopping too.

use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use rustix::process::{Pid, Resource, Rlimit, setrlimit};

use super::program;
use crate::os;

/// How long a `kill` is held back, for the witness to get a processor.
const WITNESS_TIMEOUT: Duration = Duration::from_millis(200);

/// The witness ends with the pipe that it reads, and so with us.
pub struct Witness(Child);

impl Witness {
    pub fn start() -> Option<Self> {
        let mut cat = Command::new("/bin/cat");
        cat.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
        let no_core =
            || Ok(setrlimit(Resource::Core, Rlimit { current: Some(0), maximum: Some(0) })?);
        // SAFETY: `setrlimit` is a bare system call.
        unsafe { cat.pre_exec(no_core) }.spawn().ok().map(Self)
    }

    /// Whether the whole group got `signal`. Another witness then takes over.
    pub fn saw(witness: &mut Option<Self>, signal: i32) -> bool {
        let is_of_a_key = [libc::SIGINT, libc::SIGQUIT, libc::SIGTSTP].contains(&signal);
        let Some(Self(cat)) = witness.as_mut().filter(|_| is_of_a_key) else { return false };
        let (pid, mut change) = (Pid::from_child(cat), None);
        os::eventually(WITNESS_TIMEOUT, || {
            change = program::next_change(pid);
            change.is_some()
        });
        match change {
            None => return false,
            Some(program::ChildEvent::Ended(_)) => {}
            Some(_) => drop(cat.kill().and_then(|()| cat.wait())),
        }
        *witness = Self::start();
        true
    }
}
