//! Recognises a harness, and the kind of run, in a command line.

use super::{ALL, Harness};

/// Programs that run the first of their arguments that is not an option.
const RUNNERS: [&str; 18] = [
    "env",
    "npx",
    "bunx",
    "pnpx",
    "npm",
    "pnpm",
    "yarn",
    "bun",
    "node",
    "nice",
    "nohup",
    "command",
    "caffeinate",
    "stdbuf",
    "sh",
    "bash",
    "zsh",
    "dash",
];
const RUNNER_WORDS: [&str; 3] = ["exec", "dlx", "x"];
const RUNNER_FLAGS_WITH_VALUE: [&str; 8] =
    ["-u", "--unset", "-C", "--chdir", "-n", "-p", "--package", "--registry"];
const SHELLS: [&str; 9] = ["sh", "bash", "zsh", "dash", "fish", "ksh", "csh", "tcsh", "nu"];
const HELP_FLAGS: [&str; 5] = ["--help", "-h", "--version", "-v", "-V"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    Interactive,
    /// One turn, as with `claude -p`.
    Batch,
    /// No turn, as with `claude mcp list`.
    Utility,
    Daemon,
}

#[derive(Clone, Copy)]
pub struct Launch<'a> {
    pub harness: &'static Harness,
    /// The harness's own arguments.
    pub arguments: &'a [String],
    /// False if only `--harness` says so, and the arguments may be some script's.
    pub recognised: bool,
}

impl<'a> Launch<'a> {
    pub fn recognise(command: &'a [String]) -> Option<Self> {
        let mut words = command.iter().enumerate();
        while let Some((at, word)) = words.next() {
            if let Some(harness) = harness_of(word) {
                return Some(Self { harness, arguments: &command[at + 1..], recognised: true });
            }
            let word = word.as_str();
            let belongs_to_runner = word.starts_with('-') && word != "-c"
                || word.contains('=')
                || RUNNER_WORDS.contains(&word);
            if at > 0 && RUNNER_FLAGS_WITH_VALUE.contains(&word) {
                words.next();
            } else if !(RUNNERS.contains(&command_name(word)) || at > 0 && belongs_to_runner) {
                return None;
            }
        }
        None
    }

    /// The launch of `command`, where `named` is what `--harness` says it is.
    pub fn of(command: &'a [String], named: Option<&str>) -> Option<Self> {
        let recognised = Self::recognise(command);
        let Some(name) = named else { return recognised };
        let harness = super::by_name(name)?;
        let arguments = command.get(1..).filter(|_| !is_shell(&command[0])).unwrap_or_default();
        (recognised.filter(|launch| launch.harness.name == harness.name)).or(Some(Self {
            harness,
            arguments,
            recognised: false,
        }))
    }

    pub fn mode(&self) -> Mode {
        let known = &self.harness.arguments;
        let mut mode = Mode::Interactive;
        let mut before_operands = true;
        let mut words = self.options();
        while let Some(word) = words.next() {
            let is_flag = word.starts_with('-');
            let name = if is_flag { word.split('=').next().unwrap_or(word) } else { word };
            if !is_flag && !std::mem::take(&mut before_operands) {
                continue;
            } else if known.daemon == Some(name) {
                return Mode::Daemon;
            } else if HELP_FLAGS.contains(&name) || known.utilities.contains(&name) {
                return Mode::Utility;
            } else if known.batch.contains(&name) {
                mode = Mode::Batch;
                before_operands = false;
            } else if known.with_value.contains(&word) || known.session_name.contains(&word) {
                words.next();
            }
        }
        mode
    }

    /// Whether its tools are sure to run under this very process, though it has a daemon.
    pub fn avoids_daemon(&self) -> bool {
        let known = &self.harness.arguments;
        let is_flag =
            |word: &str| known.without_daemon.contains(&word.split('=').next().unwrap_or(word));
        known.daemon.is_some() && (self.mode() == Mode::Batch || self.options().any(is_flag))
    }

    /// The value of the harness's own `--name`.
    pub fn session_name(&self) -> Option<&'a str> {
        let flags = self.harness.arguments.session_name;
        let mut words = self.options();
        while let Some(word) = words.next() {
            match word.split_once('=') {
                Some((flag, value)) if flags.contains(&flag) => return Some(value),
                _ if flags.contains(&word) => return words.next(),
                _ => {}
            }
        }
        None
    }

    fn options(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        self.arguments.iter().map(String::as_str).take_while(|&word| word != "--")
    }
}

fn harness_of(word: &str) -> Option<&'static Harness> {
    if word.starts_with('-') || word.contains('=') {
        return None;
    }
    let unversioned = word.rsplit_once('@').filter(|(name, version)| {
        !name.is_empty() && !name.ends_with('/') && !version.contains('/')
    });
    let word = unversioned.map_or(word, |(name, _)| name);
    let name = command_name(word);
    let stem = [".exe", ".js", ".mjs"].into_iter().find_map(|ending| name.strip_suffix(ending));
    let in_package = |package: &&str| {
        word == *package
            || word.rsplit_once("node_modules/").is_some_and(|(_, path)| {
                let entry = matches!(stem, Some("cli" | "index" | "npm-loader"));
                entry && path.strip_prefix(package).is_some_and(|rest| rest.starts_with('/'))
            })
    };
    ALL.into_iter().find(|harness| {
        harness.commands.contains(&stem.unwrap_or(name))
            || harness.packages.iter().any(in_package)
            // Native installers keep each release under its version number.
            || word.rsplit_once("/versions/").is_some_and(|(home, release)| {
                harness.commands.contains(&command_name(home))
                    && (release == name || stem == Some("index"))
            })
    })
}

pub fn command_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

pub fn is_shell(path: &str) -> bool {
    SHELLS.contains(&command_name(path).trim_start_matches('-'))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn recognise(line: &str) -> Option<(&'static str, Mode)> {
        let command = shlex::split(line).unwrap();
        Launch::recognise(&command).map(|launch| (launch.harness.name, launch.mode()))
    }

    #[test]
    fn a_harness_is_known_by_any_path_and_through_runners() {
        for (line, name) in [
            ("/opt/bin/claude", "claude"),
            ("/u/.local/share/claude/versions/2.1.3", "claude"),
            ("npx -y @anthropic-ai/claude-code@latest", "claude"),
            ("node /x/node_modules/@anthropic-ai/claude-code/cli.js", "claude"),
            ("env -u X A=b/claude bunx --bun @openai/codex", "codex"),
            ("npx --package @google/gemini-cli gemini", "gemini"),
            ("pnpm dlx @github/copilot", "copilot"),
            ("npx opencode-ai@1.2", "opencode"),
            ("cursor-agent", "cursor"),
        ] {
            assert_eq!(recognise(line), Some((name, Mode::Interactive)), "{line}");
        }
    }

    #[test]
    fn a_harness_named_in_an_argument_is_not_the_program() {
        for line in ["vim claude", "env A=1 man codex", "npx eslint gemini", "sh -c claude", ""] {
            assert_eq!(recognise(line), None, "{line}");
        }
    }

    #[test]
    fn the_kind_of_run_is_read_from_the_arguments() {
        for (line, mode) in [
            ("claude -p mcp", Mode::Batch),
            ("claude mcp list", Mode::Utility),
            ("claude --name mcp", Mode::Interactive),
            ("claude -- -p", Mode::Interactive),
            ("codex -m big exec hi", Mode::Batch),
            ("codex -p work", Mode::Interactive),
            ("codex resume --last", Mode::Interactive),
            ("codex app-server --listen unix://", Mode::Daemon),
            ("gemini --prompt=hi", Mode::Batch),
            ("copilot --version", Mode::Utility),
        ] {
            assert_eq!(recognise(line).unwrap().1, mode, "{line}");
        }
    }
}
