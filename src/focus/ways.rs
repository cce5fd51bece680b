//! Carries out the ways of a terminal's row, and puts its refusals into words.

use std::io::{self, ErrorKind};
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use anyhow::{Result, anyhow, ensure};

use crate::os;
use crate::terminals::{Location, Terminal, Way};

/// How long each program gets to answer. AppleScript may have to start first.
pub const ANSWER_TIMEOUT: Duration = Duration::from_secs(3);

/// A terminal at a location, and the values of a request to it.
#[derive(Clone, Copy)]
pub struct Call<'a> {
    pub terminal: &'static Terminal,
    pub location: &'a Location,
    pub title: &'a str,
    pub directory: &'a str,
    pub tab: &'a str,
    pub line: &'a str,
}

impl<'a> Call<'a> {
    pub fn to(terminal: &'static Terminal, location: &'a Location) -> Self {
        Self { terminal, location, title: "", directory: "", tab: "", line: "" }
    }

    /// Carries out a way that is all in the table, and returns the answer.
    pub fn ask(self, way: Way) -> Result<String> {
        let command = |program: &str, words: &[&str]| {
            let mut command = self.location.command(&self.location.program(program));
            command.args(words.iter().map(|word| self.fill(word)));
            command
        };
        let answer = match way {
            Way::Needless => Ok(String::new()),
            Way::Command([program, words @ ..]) => run(&mut command(program, words)),
            Way::Launch([program, words @ ..]) => {
                os::spawn_detached(&mut command(program, words)).map(|_| String::new())
            }
            // The title may hold the conversation's topic, and so is on no command line.
            Way::AppleScript(script, words) => run(command("osascript", &[])
                .args(["-e", script])
                .args(words.iter().map(|word| self.fill(word)))
                .env("RAY_WRAP_TITLE", self.title)),
            _ => Err(ErrorKind::Unsupported.into()),
        };
        answer.map(|text| text.trim().to_owned()).map_err(|error| self.failure(way, &error))
    }

    pub fn failure(self, way: Way, error: &io::Error) -> anyhow::Error {
        let (name, words) = (self.terminal.name, os::describe(error));
        match (error.kind(), way) {
            (ErrorKind::TimedOut, _) => anyhow!("{name} does not answer"),
            // Only that code means that Automation is not allowed.
            (ErrorKind::Other, Way::AppleScript(..)) if !words.contains("(-1743)") => {
                anyhow!("{name}: {words}")
            }
            (ErrorKind::Other, Way::Command(_)) => {
                anyhow!("{} (it says: {words})", self.refusal(way))
            }
            _ => self.refusal(way),
        }
    }

    pub fn refusal(self, way: Way) -> anyhow::Error {
        let missing = match way {
            Way::Command([program, ..]) | Way::Launch([program, ..]) => {
                require(&[&self.location.program(program)]).err()
            }
            _ => None,
        };
        let Terminal { name, setting, .. } = self.terminal;
        missing.unwrap_or_else(|| anyhow!("{name} does not let it: {setting}"))
    }

    pub fn fill(self, word: &str) -> String {
        word.split_once('$')
            .map_or(word.to_owned(), |(start, name)| start.to_owned() + &self.value(name))
    }

    fn value(self, name: &str) -> String {
        let own = |variable| self.location.get(variable).unwrap_or_default();
        let last_part = |variable| own(variable).rsplit('/').next().unwrap_or_default();
        match name {
            "tty" => self.location.tty.as_deref().unwrap_or("/dev/null").to_owned(),
            "directory" => self.directory.to_owned(),
            "tab" => self.tab.to_owned(),
            "line" => self.line.to_owned(),
            "line-and-enter" => format!("{}\r", self.line),
            // Ghostty reads it as a string of Zig's.
            "ghostty-line" => format!("{}\\n", self.line.replace('\\', "\\\\")),
            "ghostty-surface" => format!("[<uint64 {}>]", own("GHOSTTY_SURFACE_ID")),
            "konsole-session" => last_part("KONSOLE_DBUS_SESSION").to_owned(),
            "gnome-screen" => last_part("GNOME_TERMINAL_SCREEN").replace('_', "-"),
            _ => own(name).to_owned(),
        }
    }
}

pub fn run(command: &mut Command) -> io::Result<String> {
    os::output_of(command, "", Some(ANSWER_TIMEOUT))
}

pub fn require(any_of: &[&str]) -> Result<()> {
    let is_there = |program: &&str| {
        os::on_path(Path::new(program)).next().is_some() || Path::new(program).is_file()
    };
    ensure!(any_of.iter().any(is_there), "install {}", any_of.join(" or "));
    Ok(())
}
