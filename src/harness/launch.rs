//! Recognises a program, and the kind of run, in a command line.

use super::{Catalog, Definition, Kind};

/// Programs that run the first of their arguments that is not an option.
const RUNNERS: [&str; 23] = [
    "env",
    "npx",
    "bunx",
    "pnpx",
    "npm",
    "pnpm",
    "yarn",
    "bun",
    "node",
    "deno",
    "python",
    "uv",
    "uvx",
    "pipx",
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
const RUNNER_WORDS: [&str; 5] = ["exec", "dlx", "x", "run", "tool"];
const RUNNER_FLAGS_WITH_VALUE: [&str; 9] =
    ["-u", "--unset", "-C", "--chdir", "-n", "-p", "--package", "--registry", "--from"];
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
    pub definition: &'a Definition,
    /// The word that names it.
    pub command: &'a str,
    /// The harness's own arguments.
    pub arguments: &'a [String],
    /// False if only `--harness` says so, and the arguments may be some script's.
    pub recognised: bool,
}

/// A word of the command line.
enum Word<'a> {
    /// With its value, if it is known to take one.
    Flag(&'a str, Option<&'a str>),
    Operand(&'a str),
}

impl<'a> Launch<'a> {
    pub fn recognise(command: &'a [String], catalog: &'a Catalog) -> Option<Self> {
        let mut words = command.iter().enumerate();
        while let Some((at, word)) = words.next() {
            // A login shell's name begins with a dash.
            let word = if at == 0 { word.trim_start_matches('-') } else { word };
            let is_runner = RUNNERS.contains(
                &command_name(word)
                    .to_lowercase()
                    .trim_end_matches(|c: char| c.is_ascii_digit() || c == '.'),
            );
            if let Some(definition) = definition_of(word, catalog) {
                let launch = Self {
                    definition,
                    command: word,
                    arguments: &command[at + 1..],
                    recognised: true,
                };
                // A shell with a script only runs that.
                if definition.kind != Kind::Shell || launch.mode() == Mode::Interactive {
                    return Some(launch);
                }
            }
            let belongs_to_runner = word.starts_with('-') && word != "-c"
                || word.contains('=')
                || RUNNER_WORDS.contains(&word);
            if at > 0 && RUNNER_FLAGS_WITH_VALUE.contains(&word) {
                words.next();
            } else if !(is_runner
                || at == 0 && is_renamed_node(command)
                || at > 0 && belongs_to_runner)
            {
                return None;
            }
        }
        None
    }

    /// The launch of `command`, where `named` is what `--harness` says it is.
    pub fn of(command: &'a [String], named: Option<&str>, catalog: &'a Catalog) -> Option<Self> {
        let recognised = Self::recognise(command, catalog);
        let Some(name) = named else { return recognised };
        let (definition, (first, rest)) = (catalog.named(name)?, command.split_first()?);
        let arguments = if is_shell(first) { &[] } else { rest };
        let unrecognised = Self { definition, command: first, arguments, recognised: false };
        recognised.filter(|launch| launch.definition.name == definition.name).or(Some(unrecognised))
    }

    /// What `{harness}` shows: an agent's name, or else the command's.
    pub fn name(&self) -> &'a str {
        match self.definition.commands.first() {
            _ if self.definition.is_agent() => &self.definition.name,
            Some(usual) if !self.recognised => usual,
            _ => command_name(self.command),
        }
    }

    pub fn mode(&self) -> Mode {
        let known = &self.definition.arguments;
        let mut mode = Mode::Interactive;
        let mut is_first_operand = true;
        for word in self.words() {
            let name = match word {
                Word::Flag(flag, _) => flag,
                Word::Operand(operand) if std::mem::take(&mut is_first_operand) => operand,
                Word::Operand(_) => continue,
            };
            let asks_for_help = self.definition.is_agent() && HELP_FLAGS.contains(&name);
            if self.definition.daemon.subcommand.as_deref() == Some(name) {
                return Mode::Daemon;
            } else if asks_for_help || has(&known.utilities, name) {
                return Mode::Utility;
            } else if has(&known.batch, name) {
                mode = Mode::Batch;
                is_first_operand = false;
            }
        }
        let is_kept_open = self.has_flag(&known.prompt);
        if known.prompt_is_batch && self.first_operand().is_some() && !is_kept_open {
            Mode::Batch
        } else {
            mode
        }
    }

    /// Whether it is sure to begin by waiting for the user.
    pub fn waits_for_user(&self) -> bool {
        match self.definition.kind {
            Kind::Agent if self.definition.read_as_stranger => self.arguments.is_empty(),
            Kind::Agent => self.mode() == Mode::Interactive && !self.has_machine_output(),
            Kind::Shell | Kind::Viewer => self.mode() == Mode::Interactive,
            Kind::Follower | Kind::Remote => false,
        }
    }

    /// Whether it begins with a turn that nobody has typed.
    pub fn has_prompt(&self) -> bool {
        let is_prose = |word: &String| word.contains(' ') && !word.starts_with(['-', '{']);
        self.has_flag(&self.definition.arguments.prompt) || self.arguments.iter().any(is_prose)
    }

    /// Whether it may begin with a turn, counting any word that is no flag's.
    pub fn may_have_prompt(&self) -> bool {
        self.has_prompt()
            || self.first_operand().is_some()
            || self.arguments.iter().any(|word| word == "--")
    }

    /// Whether a word of it could be a subcommand of a later version, before which no flag may go.
    pub fn may_have_subcommand(&self) -> bool {
        self.first_operand().is_some_and(|operand| !operand.contains(char::is_whitespace))
    }

    pub fn has_machine_output(&self) -> bool {
        self.has_flag(&self.definition.arguments.machine_output)
    }

    /// Whether its tools are sure to run under this very process, though it has a daemon.
    pub fn avoids_daemon(&self) -> bool {
        let daemon = &self.definition.daemon;
        daemon.subcommand.is_some() && (self.mode() == Mode::Batch || self.has_flag(&daemon.unless))
    }

    /// The value of the harness's own `--name`.
    pub fn session_name(&self) -> Option<&'a str> {
        self.words().find_map(|word| match word {
            Word::Flag(flag, value) if has(&self.definition.arguments.name, flag) => value,
            _ => None,
        })
    }

    /// The machine that it logs in to, without the user, whose part may hold a password.
    pub fn host(&self) -> Option<&'a str> {
        let destination =
            self.first_operand().filter(|_| self.definition.arguments.host_is_operand)?;
        destination.rsplit(['@', '/']).find(|part| !part.is_empty())
    }

    fn first_operand(&self) -> Option<&'a str> {
        self.words()
            .find_map(|word| if let Word::Operand(operand) = word { Some(operand) } else { None })
    }

    fn has_flag(&self, flags: &[String]) -> bool {
        self.words().any(|word| matches!(word, Word::Flag(flag, _) if has(flags, flag)))
    }

    fn words(&self) -> impl Iterator<Item = Word<'a>> + use<'a> {
        let (known, resume) = (&self.definition.arguments, self.definition.resume.as_ref());
        let mut words =
            self.arguments.iter().map(String::as_str).take_while(|&word| word != "--").peekable();
        std::iter::from_fn(move || {
            let word = words.next()?;
            let kept = resume.into_iter().flat_map(|it| [&it.options, &it.lists, &it.keys]);
            let mut with_value =
                [&known.with_value, &known.prompt, &known.name].into_iter().chain(kept);
            let takes_value = with_value.any(|flags| has(flags, word));
            Some(match word.split_once('=') {
                _ if !word.starts_with('-') => Word::Operand(word),
                Some((flag, value)) => Word::Flag(flag, Some(value)),
                // Some values are optional, as that of Claude Code's `--resume` is.
                None => {
                    Word::Flag(word, words.next_if(|next| takes_value && !next.starts_with('-')))
                }
            })
        })
    }
}

/// Cursor's launcher runs Node under whatever name it was called by, such as `agent`.
fn is_renamed_node(command: &[String]) -> bool {
    let script = command.iter().skip(1).find(|word| !word.starts_with('-'));
    script.is_some_and(|path| {
        path.starts_with('/') && path.contains("/versions/") && path.ends_with("/index.js")
    })
}

fn has(words: &[String], word: &str) -> bool {
    words.iter().any(|known| known == word)
}

fn definition_of<'a>(word: &str, catalog: &'a Catalog) -> Option<&'a Definition> {
    if word.starts_with('-') || word.contains('=') {
        return None;
    }
    let unversioned = word.rsplit_once('@').filter(|(name, version)| {
        !name.is_empty() && !name.ends_with('/') && !version.contains('/')
    });
    let word = unversioned.map_or(word, |(name, _)| name);
    let name = command_name(word);
    let stem = [".exe", ".js", ".mjs"].into_iter().find_map(|ending| name.strip_suffix(ending));
    let in_package = || {
        let (_, path) = word
            .rsplit_once("node_modules/")
            .filter(|_| matches!(stem, Some("cli" | "index" | "npm-loader")))?;
        let (end, _) = path.match_indices('/').nth(usize::from(path.starts_with('@')))?;
        catalog.by_package(&path[..end])
    };
    // Native installers keep each release under its version number.
    let in_versions = || {
        let (home, _) = word
            .rsplit_once("/versions/")
            .filter(|&(_, release)| release == name || stem == Some("index"))?;
        catalog.by_command(command_name(home))
    };
    // A package's last part may be another's command.
    let as_package = (!word.starts_with('/')).then(|| catalog.by_package(word)).flatten();
    as_package
        .or_else(|| catalog.by_command(stem.unwrap_or(name)))
        .or_else(|| catalog.by_script(name))
        .or_else(in_package)
        .or_else(in_versions)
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

    fn recognise(line: &str) -> Option<(String, Mode)> {
        let command = shlex::split(line).unwrap();
        Launch::recognise(&command, Catalog::built_in())
            .map(|launch| (launch.name().to_owned(), launch.mode()))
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
            ("agent --use-system-ca /u/cursor-agent/versions/2026.10.01-e3/index.js", "cursor"),
            ("/venv/bin/python3.12 /venv/bin/aider --model big", "aider"),
            ("uvx --from aider-chat aider", "aider"),
            ("-zsh", "zsh"),
            ("bash --rcfile mine", "bash"),
            ("vim claude", "vim"),
        ] {
            assert_eq!(recognise(line), Some((name.to_owned(), Mode::Interactive)), "{line}");
        }
    }

    #[test]
    fn a_harness_named_in_an_argument_is_not_the_program() {
        for line in [
            "wc claude",
            "env A=1 cat codex",
            "bash build.sh",
            "npx eslint gemini",
            "sh -c claude",
            "",
        ] {
            assert_eq!(recognise(line), None, "{line}");
        }
    }

    #[test]
    fn the_kind_of_run_is_read_from_the_arguments() {
        for (line, mode) in [
            ("claude -p mcp", Mode::Batch),
            ("claude mcp list", Mode::Utility),
            ("claude --name mcp", Mode::Interactive),
            ("claude --worktree auth", Mode::Interactive),
            ("claude --resume -p hi", Mode::Batch),
            ("qwen hello", Mode::Batch),
            ("qwen -i hello", Mode::Interactive),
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
