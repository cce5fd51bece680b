//! An interactive shell with job control, as a user has it.

use std::ops::{Deref, DerefMut};

use crate::support::{Machine, Terminal, eventually};

const PROMPT: &str = "prompt> ";

pub struct Shell(Terminal);

impl Shell {
    pub fn bash(machine: &Machine) -> Self {
        // The bash of macOS would take `$!;` for a history event.
        Self::start(machine, "bash --norc --noprofile +H -i")
    }

    /// `command` takes its prompt from `PS1`.
    pub fn start(machine: &Machine, command: &str) -> Self {
        let mut shell = Self(machine.terminal(&format!("PS1='{PROMPT}' exec {command}")));
        shell.prompt();
        shell
    }

    #[track_caller]
    pub fn prompt(&mut self) {
        self.expect(PROMPT);
    }

    /// Types a line and waits for the next prompt. Returns what came in between.
    #[track_caller]
    pub fn ask(&mut self, line: &str) -> String {
        let start = self.output.len();
        self.run(line);
        self.prompt();
        String::from_utf8_lossy(&self.output[start..]).into_owned()
    }

    /// Starts a job in the background.
    #[track_caller]
    pub fn launch(&mut self, command: &str) {
        self.ask(&format!("{command} & :"));
    }

    #[track_caller]
    pub fn suspend(&mut self) {
        self.send("\x1a");
        self.expect("Stopped");
        self.prompt();
    }

    #[track_caller]
    pub fn await_stopped_job(&mut self) {
        eventually("the job was stopped", || self.ask("jobs").contains("Stopped"));
    }

    #[track_caller]
    pub fn await_no_job(&mut self) {
        // Bash can overlook the death of a stopped job until it next waits for a program.
        eventually("the job was gone", || !self.ask("env true; jobs").contains("[1]"));
    }
}

impl Deref for Shell {
    type Target = Terminal;

    fn deref(&self) -> &Terminal {
        &self.0
    }
}

impl DerefMut for Shell {
    fn deref_mut(&mut self) -> &mut Terminal {
        &mut self.0
    }
}
