//! What is kept of the way in which an agent was started, and what is missing from that.
//!
//! `parts` gives each of the harness's arguments a role, `secrets` tells what must not be stored,
//! `account` holds the variables, `pinned` the programs' files, and `narrowing` follows what the user has changed since. A word
//! that is not kept is a prompt, a selector, or is named in `missing`.

mod account;
mod narrowing;
mod parts;
mod pinned;
mod secrets;

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

pub use account::{Account, Variables, environment};
pub use narrowing::Choices;
pub use parts::{Part, Role, parts};
pub use pinned::{FindProgram, Pinned};
pub use secrets::as_setting;

use crate::harness::{Catalog, Definition, Launch, Resume, command_name, is_shell};
use crate::os;

/// Programs that take a whole command line in one word, so that words after it go nowhere.
const LINE_RUNNERS: [&str; 7] = ["su", "runuser", "sg", "script", "flock", "nix-shell", "tmux"];

/// A launch as it is stored.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct KeptLaunch {
    /// All that goes before the selector: any launcher, the harness, and its subcommand.
    pub program: Vec<String>,
    pub flags: Vec<String>,
    /// The names of the flags that are not kept.
    pub dropped_flags: Vec<String>,
    /// The files that the first word and the harness's name led to.
    #[serde(default)]
    pub files: Vec<Pinned>,
    /// An entry of version 1 has none.
    #[serde(default)]
    pub account: Option<Account>,
    /// The ways in which the wrapper itself was confined.
    #[serde(default)]
    pub confinement: Vec<String>,
    /// A sentence for each part that could not be kept or seen.
    #[serde(default)]
    pub missing: Vec<String>,
}

/// A launch as it was seen, with every word accounted for. It holds secrets, and stays in memory.
pub struct SeenLaunch {
    pub definition: &'static Definition,
    pub resume: &'static Resume,
    /// Any launcher, and the harness's own word.
    program: Vec<String>,
    pub parts: Vec<Part>,
    pub directory: PathBuf,
    pub files: Vec<Pinned>,
    account: Account,
    confinement: Vec<String>,
    /// What has hidden the start from the wrapper, if anything.
    pub hidden_by: Option<String>,
}

impl SeenLaunch {
    /// `None` if the harness cannot be resumed.
    pub fn new(
        definition: &'static Definition,
        (program, arguments): (&[String], &[String]),
        environment: &Variables,
        directory: PathBuf,
    ) -> Option<Self> {
        let resume = definition.resume.as_ref()?;
        let parts = parts(arguments, definition, resume);
        let account = Account::of(definition, resume, &parts, environment);
        Some(Self {
            definition,
            resume,
            program: program.to_vec(),
            parts,
            directory,
            files: Vec::new(),
            account,
            confinement: os::confinement(),
            hidden_by: None,
        })
    }

    pub fn has_selector(&self) -> bool {
        self.parts.iter().any(|part| part.role == Role::Selector)
    }

    /// Whether it only shows a job that runs in the harness's background, by that job's own flags.
    pub fn attaches(&self) -> bool {
        let word = self.definition.background.as_ref().and_then(|table| table.arguments.first());
        self.parts.iter().any(|part| Some(part.name()) == word.map(String::as_str))
    }

    /// Returns the directory to run it in too. `workplace` is where the harness has been at work.
    pub fn kept(&self, choices: &Choices, workplace: &Path) -> (KeptLaunch, PathBuf) {
        let is_listed = |name: &str| {
            parts::fits(name, &self.resume.secrets) && !parts::fits(name, &self.resume.variables)
        };
        let (harness, launcher) = self.program.split_last().unzip();
        let (mut program, secrets) = secrets::withhold(launcher.unwrap_or_default(), is_listed);
        program.extend(harness.cloned());
        let mut kept = KeptLaunch {
            program,
            files: self.files.clone(),
            account: Some(self.account.clone()),
            confinement: self.confinement.clone(),
            ..KeptLaunch::default()
        };
        kept.missing.extend(self.hidden_by.iter().map(|starter| {
            format!("it was started by {starter}, whose sandbox and settings cannot be seen")
        }));
        kept.missing.extend(secrets.iter().map(|name| secret_is_missing(name)));
        let mut parts = self.parts.clone();
        choices.apply(&mut parts, self.resume);
        let mut last_name = "";
        for part in &parts {
            kept.add(part, last_name, self);
            last_name = part.name();
        }
        if kept.words().any(|word| word.contains(char::REPLACEMENT_CHARACTER)) {
            kept.missing.push("a word or a variable is not UTF-8".to_owned());
        }
        // A link may lead to another project by the time of the resume.
        let physical = |path: &Path| path.canonicalize().unwrap_or(path.to_owned());
        // A word such as Codex's `-C api` leads there again, and only from where it was typed.
        let leads_there = |word: &String| {
            let path = as_setting(word).map_or(&**word, |(_, value)| value);
            !path.is_empty() && os::is_same_file(&self.directory.join(path), workplace)
        };
        if os::is_same_file(&self.directory, workplace) || kept.words().any(leads_there) {
            return (kept, physical(&self.directory));
        }
        kept.anchor(&self.directory);
        (kept, physical(workplace))
    }
}

impl KeptLaunch {
    fn add(&mut self, part: &Part, after: &str, launch: &SeenLaunch) {
        let words = if part.role == Role::Operand { &mut self.program } else { &mut self.flags };
        words.extend(part.kept(launch.resume));
        // A short flag may have its value attached.
        let name = match part.name() {
            long if long.starts_with("--") || part.role != Role::Unknown => long.to_owned(),
            short => short.chars().take(2).collect(),
        };
        let (name, sentence) = match part.role {
            Role::Unknown => {
                let harness = &launch.definition.name;
                (
                    name.clone(),
                    format!("{name} is not a flag that the definition of {harness} knows"),
                )
            }
            Role::Secret if name.starts_with('-') => (name.clone(), secret_is_missing(&name)),
            Role::Secret => return self.missing.push(secret_is_missing(&name)),
            Role::Doubtful => {
                (after.to_owned(), format!("the last value of {after} reads like a prompt"))
            }
            Role::Flag | Role::Operand | Role::Selector | Role::Spent => return,
        };
        self.dropped_flags.push(name);
        self.missing.push(sentence);
    }

    fn words(&self) -> impl Iterator<Item = &String> {
        let variables = self.account.iter().flat_map(|account| account.variables.values());
        self.program.iter().chain(&self.flags).chain(variables)
    }

    /// Makes each relative path absolute, so that it means what it meant in `directory`.
    fn anchor(&mut self, directory: &Path) {
        let anchor = |value: &mut String, start: usize, name: &str| {
            let path = &value[start..];
            // `--agent docs` names no directory, though there may be one.
            let is_path = path.contains(['/', '.']) || name.to_lowercase().contains("dir");
            let whole = directory.join(path);
            if is_path && !path.is_empty() && whole.exists() {
                let whole = whole.display().to_string();
                value.replace_range(start.., &whole);
            }
        };
        let (mut flag, launcher_length) = (String::new(), self.program.len());
        for (at, word) in self.program.iter_mut().chain(&mut self.flags).enumerate() {
            match as_setting(word).map(|(name, _)| name.to_owned()) {
                Some(name) => anchor(word, name.len() + 1, &name),
                None if word.starts_with('-') && at >= launcher_length => flag.clone_from(word),
                None => anchor(word, usize::from(word.starts_with('@')), &flag),
            }
        }
        let variables = self.account.iter_mut().flat_map(|account| &mut account.variables);
        variables.for_each(|(name, value)| anchor(value, 0, &name.replace("HOME", "DIR")));
    }
}

/// What the selector names, which may be an id, and may be a title or a number.
pub fn selected<'a>(parts: &'a [Part], resume: &Resume) -> Option<&'a str> {
    let mut selectors = parts.iter().filter(|part| part.role == Role::Selector);
    let forks = selectors.clone().any(|part| part.fits(&resume.forks));
    selectors.find_map(|part| part.values().next()).filter(|_| !forks)
}

fn secret_is_missing(name: &str) -> String {
    format!("the value of {name} may be a secret, and was not stored")
}

/// Splits a command after the word that names the harness, if its launcher hands on the rest.
/// `arguments` are those that the harness's process shows, which are none where it has set its own
/// title or cannot be seen.
pub fn split_at_harness<'a>(
    command: &'a [String],
    definition: &Definition,
    arguments: &[String],
    catalog: &Catalog,
) -> Option<(&'a [String], &'a [String])> {
    let is_harness = |&at: &usize| {
        Launch::recognise(&command[at..=at], catalog)
            .is_some_and(|launch| launch.definition.name == definition.name)
            && (arguments.is_empty() || command[at + 1..] == *arguments)
    };
    let at = (1..command.len()).rev().find(is_harness)?;
    let runs_line = |word: &String| is_shell(word) || LINE_RUNNERS.contains(&command_name(word));
    let before = command[at - 1].as_str();
    let is_line = command[..at].iter().any(runs_line)
        && (["--command", "--run"].contains(&before)
            || before.starts_with('-') && !before.starts_with("--") && before.ends_with('c'));
    (!is_line).then(|| command.split_at(at + 1))
}
