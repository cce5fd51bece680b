use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::{Value, json};
use tempfile::TempDir;

use super::Terminal;

/// A home with a project `proj` in it, where every command starts, and a clean environment in
/// which `ray-wrap` is the binary under test.
pub struct Machine {
    _directory: TempDir,
    pub home: PathBuf,
}

#[derive(Debug)]
pub struct Output {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Machine {
    pub fn new() -> Self {
        // A socket's path is limited to about 100 bytes, and macOS's TMPDIR is long.
        let directory = tempfile::tempdir_in("/tmp").unwrap();
        let home = directory.path().canonicalize().unwrap();
        for name in ["proj", "bin", "run"] {
            fs::create_dir(home.join(name)).unwrap();
        }
        std::os::unix::fs::symlink(env!("CARGO_BIN_EXE_ray-wrap"), home.join("bin/ray-wrap"))
            .unwrap();
        let machine = Self { _directory: directory, home };
        // macOS sets PENDIN, which is no setting, whenever canonical mode comes back.
        machine.program("modes", "stty -a | sed 's/-*pendin//'");
        machine
    }

    /// `path` is relative to the project, or to the home after `~/`.
    pub fn path(&self, path: &str) -> PathBuf {
        path.strip_prefix("~/")
            .map_or(self.home.join("proj").join(path), |rest| self.home.join(rest))
    }

    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) {
        let path = self.path(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    #[track_caller]
    pub fn read(&self, path: &str) -> String {
        self.peek(path).unwrap_or_else(|| panic!("there is no {path}"))
    }

    /// For a file that may have yet to be written.
    pub fn peek(&self, path: &str) -> Option<String> {
        fs::read_to_string(self.path(path)).ok()
    }

    pub fn config(&self, toml: &str) {
        self.write("~/.config/ray-wrap/config.toml", toml);
    }

    /// Puts a shell script on `PATH`.
    pub fn program(&self, name: &str, script: &str) {
        // Written by another process: a descriptor of ours could be in a sibling test's fork
        // just when the file is run, which fails with "text file busy".
        self.write("~/script", format!("#!/bin/sh\n{script}\n"));
        let path = self.path(&format!("~/bin/{name}"));
        assert!(
            Command::new("cp").arg(self.path("~/script")).arg(&path).status().unwrap().success()
        );
        fs::set_permissions(path, fs::Permissions::from_mode(0o755)).unwrap();
    }

    pub fn environment(&self) -> Vec<(&'static str, String)> {
        let text = |path: &Path| path.display().to_string();
        let locale = if cfg!(target_os = "macos") { "en_US.UTF-8" } else { "C.UTF-8" };
        let mut variables = vec![
            ("HOME", text(&self.home)),
            ("XDG_RUNTIME_DIR", text(&self.path("~/run"))),
            ("PATH", format!("{}:{}", text(&self.path("~/bin")), std::env::var("PATH").unwrap())),
            ("TERM", "xterm-256color".to_owned()),
            ("LANG", locale.to_owned()),
            ("SHELL", "/bin/sh".to_owned()),
        ];
        variables.extend(super::is_like_macos().then(|| ("RAY_WRAP_LIKE_MACOS", "1".to_owned())));
        variables
    }

    pub fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.env_clear().envs(self.environment()).current_dir(self.home.join("proj"));
        command.stdin(Stdio::null());
        command
    }

    /// Runs a script with pipes for its output. It shares the test runner's controlling terminal,
    /// if there is one.
    pub fn sh(&self, script: &str) -> Output {
        let output = self.command("sh").args(["-c", script]).output().unwrap();
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        Output {
            code: output.status.code(),
            stdout: text(&output.stdout),
            stderr: text(&output.stderr),
        }
    }

    /// The output of a script that has to succeed.
    #[track_caller]
    pub fn ok(&self, script: &str) -> String {
        let output = self.sh(script);
        assert_eq!(output.code, Some(0), "{script}: {output:?}");
        output.stdout
    }

    /// Runs a script as the session leader of a new terminal.
    pub fn terminal(&self, script: &str) -> Terminal {
        Terminal::open(script, &self.environment(), &self.home.join("proj"))
    }

    /// All that a script prints on a terminal.
    pub fn printed(&self, script: &str) -> String {
        let mut terminal = self.terminal(script);
        terminal.wait();
        terminal.screen().trim_end().to_owned()
    }

    /// A wrapped shell with no prompt or echo, which runs each line that is sent to it.
    pub fn wrapped_shell(&self, options: &str) -> Terminal {
        let shell = r#"stty -echo; echo ready; while IFS= read -r line; do eval "$line"; done"#;
        let mut terminal = self.terminal(&format!("exec ray-wrap {options} -- sh -c '{shell}'"));
        terminal.expect("ready");
        terminal
    }

    /// The states that `replay` gives, in order, for a run of `command`. Each step is a second after
    /// the last: output, or a marker after `@`. So no slow machine can skip a look or a timer.
    /// One that begins with `+` follows the step before at once, as a key's echo does.
    pub fn states(&self, command: &str, steps: &[&str]) -> Vec<String> {
        let header = json!({ "version": 2, "width": 80, "height": 24, "command": command });
        let line = |(second, step): (usize, &&str)| match step.strip_prefix('@') {
            Some(marker) => json!([second, "m", marker]),
            None if step.starts_with('+') => {
                json!([second as f64 - 0.9, "o", step[1..].replace('\n', "\r\n")])
            }
            None => json!([second, "o", step.replace('\n', "\r\n")]),
        };
        let lines = [header].into_iter().chain(steps.iter().chain(&[""]).enumerate().map(line));
        self.write("steps.cast", lines.map(|line| format!("{line}\n")).collect::<String>());
        let state = |line| {
            serde_json::from_str::<Value>(line).unwrap()["state"].as_str().unwrap().to_owned()
        };
        let mut states: Vec<String> =
            self.ok("ray-wrap replay steps.cast --json").lines().map(state).collect();
        states.dedup();
        states
    }

    pub fn status(&self) -> Vec<Value> {
        serde_json::from_str(&self.ok("ray-wrap status --json")).unwrap()
    }
}
