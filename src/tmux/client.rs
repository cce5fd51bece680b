//! Runs tmux commands, with each argument arriving as it is.

use std::io::Read;
use std::os::fd::AsFd;
use std::process::{ChildStdout, Command, Stdio};
use std::time::Duration;

use anyhow::{Context, Result, ensure};

use crate::channel::Server;
use crate::clock;
use crate::pty::{self, Interest};

/// tmux refuses a call of more than 16 KiB.
const CALL_BYTES: usize = 12 * 1024;
const USERS_PATIENCE: Duration = Duration::from_secs(1);

pub type Words = Vec<String>;

pub fn words<const N: usize>(words: [&str; N]) -> Words {
    words.map(str::to_owned).into()
}

/// Makes text stand for itself in a format.
pub fn literal(text: &str) -> String {
    text.replace('#', "##")
}

pub struct Client<'a> {
    server: &'a Server,
    patience: Option<Duration>,
}

impl<'a> Client<'a> {
    /// For a command that the user waits for.
    pub fn impatient(server: &'a Server) -> Self {
        Self { server, patience: Some(USERS_PATIENCE) }
    }

    /// For a refresh, which should still happen when a stopped server goes on.
    pub fn patient(server: &'a Server) -> Self {
        Self { server, patience: None }
    }

    /// The value of a format.
    pub fn show(&self, format: &str) -> Result<String> {
        Ok(self.run(&[words(["display-message", "-p", format])])?.trim_end().to_owned())
    }

    /// Runs commands in as few calls as they fit in, and returns what they print.
    pub fn run(&self, commands: &[Words]) -> Result<String> {
        let mut size = 0;
        let calls = commands.chunk_by(|last, next| {
            let bytes = |command: &Words| command.iter().map(|word| word.len() + 3).sum::<usize>();
            size += bytes(last);
            let fits = size + bytes(next) <= CALL_BYTES;
            size *= usize::from(fits);
            fits
        });
        calls.map(|commands| self.call(commands)).collect()
    }

    fn call(&self, commands: &[Words]) -> Result<String> {
        let mut tmux = Command::new("tmux");
        // Without `-u` it prints `_` for all but ASCII unless the locale says UTF-8. Without
        // TMUX_PANE, the current pane is the one that the user is in.
        tmux.args(["-u", "-S", &self.server.socket]).env_remove("TMUX_PANE");
        for command in commands {
            // A closing `;` would end the command.
            let escape =
                |word: &String| word.strip_suffix(';').map_or(word.clone(), |w| format!("{w}\\;"));
            tmux.args(command.iter().map(escape)).arg(";");
        }
        tmux.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut child = tmux.spawn().context("cannot run tmux")?;
        let output = child.stdout.take().and_then(|stdout| self.read(stdout));
        if output.is_none() {
            child.kill()?;
        }
        let status = child.wait()?;
        let output = output.context("the tmux server does not answer")?;
        ensure!(status.success(), "tmux refused, or its server has gone");
        Ok(String::from_utf8_lossy(&output).into_owned())
    }

    fn read(&self, mut stdout: ChildStdout) -> Option<Vec<u8>> {
        let (mut output, mut buffer) = (Vec::new(), [0; 16 * 1024]);
        let deadline = self.patience.map(|patience| clock::now() + patience);
        loop {
            if let Some(deadline) = deadline {
                let left = deadline.checked_sub(clock::now())?;
                let [ready] = pty::wait([Interest::read(stdout.as_fd())], Some(left));
                if !(ready.read || ready.hung_up) {
                    continue;
                }
            }
            match stdout.read(&mut buffer).ok()? {
                0 => return Some(output),
                length => output.extend_from_slice(&buffer[..length]),
            }
        }
    }
}
