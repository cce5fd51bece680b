//! Runs tmux commands, with each argument arriving as it is.

use std::io::ErrorKind;
use std::process::Command;
use std::time::Duration;

use anyhow::{Result, anyhow, ensure};

use crate::channel::Server;
use crate::os;

const USERS_TIMEOUT: Duration = Duration::from_secs(1);

pub type Words = Vec<String>;

pub fn words<const N: usize>(words: [&str; N]) -> Words {
    words.map(str::to_owned).into()
}

/// Commands as one line in tmux's own syntax, so that the first to fail ends them.
fn script(commands: &[Words]) -> String {
    let quoted = |word: &String| {
        let mut text = String::from('"');
        for c in word.chars() {
            match c {
                '"' | '\\' | '$' | '~' => text.extend(['\\', c]),
                _ if c.is_ascii_control() => text += &format!("\\{:03o}", c as u8),
                _ => text.push(c),
            }
        }
        text + "\" "
    };
    commands
        .iter()
        .map(|command| command.iter().map(quoted).collect::<String>())
        .collect::<Vec<_>>()
        .join("; ")
}

/// Makes text stand for itself in a format.
pub fn literal(text: &str) -> String {
    text.replace('#', "##")
}

pub struct Client<'a> {
    server: &'a Server,
    timeout: Option<Duration>,
    is_trusted: bool,
}

impl<'a> Client<'a> {
    /// For a command that the user waits for.
    pub fn impatient(server: &'a Server) -> Self {
        Self { server, timeout: Some(USERS_TIMEOUT), is_trusted: server.is_trusted() }
    }

    /// For a refresh, which should still happen when a stopped server goes on.
    pub fn patient(server: &'a Server) -> Self {
        Self { server, timeout: None, is_trusted: true }
    }

    /// The value of a format.
    pub fn show(&self, format: &str) -> Result<String> {
        Ok(self.run(&[words(["display-message", "-p", format])])?.trim_end().to_owned())
    }

    /// Runs a few commands, and returns what they print. Every user of the machine can read them.
    pub fn run(&self, commands: &[Words]) -> Result<String> {
        self.call(commands, "")
    }

    /// Runs any number of commands, whose text is on no command line.
    pub fn apply(&self, commands: &[Words]) -> Result<String> {
        match commands {
            [] => Ok(String::new()),
            _ => self.call(&[words(["source-file", "-"])], &(script(commands) + "\n")),
        }
    }

    fn call(&self, commands: &[Words], input: &str) -> Result<String> {
        ensure!(self.is_trusted, "only a sandbox or a container names its tmux server");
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
        os::output_of(&mut tmux, input, self.timeout).map_err(|error| match error.kind() {
            ErrorKind::TimedOut => anyhow!("the tmux server does not answer"),
            ErrorKind::Other => anyhow!("tmux refused, or its server has gone"),
            _ => anyhow!("cannot run tmux: {}", os::describe(&error)),
        })
    }
}
