//! Runs tmux commands, with each argument arriving as it is.

use std::io::ErrorKind;
use std::process::Command;
use std::time::Duration;

use anyhow::{Result, anyhow};

use crate::channel::Server;
use crate::os;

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
        os::output_of(&mut tmux, self.patience).map_err(|error| match error.kind() {
            ErrorKind::TimedOut => anyhow!("the tmux server does not answer"),
            ErrorKind::Other => anyhow!("tmux refused, or its server has gone"),
            _ => anyhow!("cannot run tmux: {}", os::describe(&error)),
        })
    }
}
