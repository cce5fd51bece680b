//! A script under a harness's name that runs each line sent to it. The lines go through a FIFO,
//! since keys are evidence.

use std::fs::File;
use std::io::Write;
use std::path::PathBuf;
use std::process::Command;

use serde_json::Value;

use crate::support::{Machine, Terminal, eventually};

const SCRIPT: &str = r#"
[ "$1" = --run ] && { eval "$2"; exit; }
[ "$1" = app-server ] && { eval "$2"; exit; }
printf '%s\n' "$@" >arguments
mkfifo lines; exec 8<>lines; stty -echo; echo ready
while IFS= read -r line <&8; do eval "$line"; done"#;
/// As a harness starts its tools and daemons: in a session of their own, with no terminal.
pub const DETACHED: &str = "perl -MPOSIX -e 'fork ? wait : (setsid, exec @ARGV)'";

pub struct Fake {
    pub terminal: Terminal,
    lines: File,
    name: &'static str,
    checks: usize,
    recording: PathBuf,
    replay: Command,
}

impl Fake {
    /// `NAME --run LINE` runs that line alone.
    pub fn install(machine: &Machine, name: &str) {
        machine.program(name, SCRIPT);
    }

    pub fn start(machine: &Machine, name: &'static str) -> Self {
        Self::install(machine, name);
        Self::start_with(machine, name, &format!("-- {name}"))
    }

    /// `call` is what follows `ray-wrap`.
    pub fn start_with(machine: &Machine, name: &'static str, call: &str) -> Self {
        Self::start_as(machine, name, "{state}{? ({phase})}{?: {message}}", call)
    }

    pub fn start_as(machine: &Machine, name: &'static str, format: &str, call: &str) -> Self {
        let recording = tempfile::NamedTempFile::new_in(&machine.home).unwrap().keep().unwrap().1;
        let options = format!("--record {} --format '{format} #{{step}}'", recording.display());
        let mut terminal = machine.terminal(&format!("exec ray-wrap {options} {call}"));
        let mut replay = machine.command("ray-wrap");
        replay.args(["replay", "--json"]).arg(recording.with_extension("later"));
        terminal.expect("ready");
        let lines = File::options().write(true).open(machine.path("lines")).unwrap();
        std::fs::remove_file(machine.path("lines")).unwrap();
        Self { terminal, lines, name, checks: 0, recording, replay }
    }

    #[track_caller]
    pub fn run(&mut self, line: &str) {
        writeln!(self.lines, "{line}; echo '<ran>'").unwrap();
        self.terminal.expect("<ran>");
    }

    /// The same with nothing added to the screen.
    #[track_caller]
    pub fn run_quietly(&mut self, line: &str) {
        writeln!(self.lines, r"{line}; printf '\033]1337;ran\007'").unwrap();
        self.terminal.expect("1337;ran");
    }

    pub fn exit(mut self) {
        writeln!(self.lines, "exit").unwrap();
        self.terminal.wait();
    }

    /// Types these keys and Enter, and waits until they have arrived.
    pub fn enter(&mut self, keys: &str) {
        self.terminal.send(format!("{keys}\r"));
        self.run("read -r _");
    }

    pub fn hook(&mut self, event: &str, payload: Value) {
        self.run(&hook_line(self.name, event, &payload));
    }

    pub fn title(&mut self, title: &str) {
        self.run(&format!(r"printf '\033]0;%s\007' '{title}'"));
    }

    pub fn report(&mut self, state: &str) {
        self.run(&format!(r"printf '\033]7501;state={state}\033\\'"));
    }

    /// The step is queued behind all earlier messages, so this also shows that one did nothing.
    #[track_caller]
    pub fn shows(&mut self, state: &str) {
        self.checks += 1;
        self.run(&format!("ray-wrap step {}", self.checks));
        let title = format!("{state} #{}", self.checks);
        self.terminal.expect_title(&title);
        // The recording can lag behind the title.
        eventually(&format!("no timer would change {title:?}"), || {
            self.title_after_timers() == title
        });
    }

    /// The step that the last `shows` has set.
    pub fn last_step(&self) -> String {
        self.checks.to_string()
    }

    /// A replay of the run so far, and of some seconds in which nothing happens.
    fn title_after_timers(&mut self) -> String {
        let (step, mut lines) = (format!(r#"\"stem\":\"{}\""#, self.checks), String::new());
        eventually("the step was recorded", || {
            lines = std::fs::read_to_string(&self.recording).unwrap_or_default();
            lines.contains(&step) && lines.ends_with('\n')
        });
        let last =
            |lines: &str| serde_json::from_str::<Value>(lines.lines().last().unwrap()).unwrap();
        let later = last(&lines)[0].as_f64().unwrap() + 3.0;
        std::fs::write(
            self.recording.with_extension("later"),
            format!("{lines}[{later}, \"o\", \"\"]"),
        )
        .unwrap();
        let replayed = String::from_utf8(self.replay.output().unwrap().stdout).unwrap();
        last(&replayed)["title"].as_str().unwrap().to_owned()
    }
}

pub fn hook_line(harness: &str, event: &str, payload: &Value) -> String {
    format!("printf %s {} | ray-wrap hook {harness} {event}", quoted(&payload.to_string()))
}

pub fn quoted(text: &str) -> String {
    format!("'{}'", text.replace('\'', r"'\''"))
}
