//! What `resume` would run for an entry in this shell, and whether it has to ask first.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;

use super::Conversation;
use super::by_title;
use super::launch::{FindProgram, Part, Role, Variables, as_setting, environment, parts};
use super::session::Files;
use crate::harness::{Catalog, Definition, Resume};
use crate::os;

/// What the shell that resumes has to offer.
pub struct Surroundings {
    variables: Variables,
    confinement: Vec<String>,
    find_program: FindProgram,
}

pub struct Plan {
    pub directory: PathBuf,
    /// The variables to change first. One with no value is to be unset.
    pub variables: BTreeMap<String, Option<String>>,
    pub command: Vec<String>,
    /// The words that open the conversation, which the user can add to a command of their own.
    pub selector: Vec<String>,
    /// A sentence for each way in which this would not be the same agent. With any, it must ask.
    pub missing: Vec<String>,
    /// The flags and variables that widen its rights, and are left out for that reason.
    pub held_back: Vec<String>,
    /// The command that may yet tell the session's id, by its title.
    pub lister: Option<Vec<String>>,
}

impl Surroundings {
    pub fn here(find_program: FindProgram) -> Self {
        Self { variables: environment(), confinement: os::confinement(), find_program }
    }
}

impl Plan {
    /// `None` if no definition says how its harness resumes.
    /// One that `is_in_background` is only attached to.
    pub fn of(
        conversation: &Conversation,
        is_in_background: bool,
        catalog: &Catalog,
        here: &Surroundings,
    ) -> Option<Self> {
        let definition = catalog.named(&conversation.harness)?;
        let resume = definition.resume.as_ref()?;
        let mut launch = conversation.launch.clone();
        let mut missing = launch.missing.clone();
        // The definition may have learnt since that a stored word is a prompt, or has done its work.
        let mut flags = parts(&launch.flags, definition, resume);
        flags.retain(|flag| !matches!(flag.role, Role::Spent | Role::Selector | Role::Doubtful));
        launch.flags = flags.iter().flat_map(|flag| flag.words.clone()).collect();

        let account = launch.account.as_ref();
        let mut changes =
            account.map(|account| account.changes(&here.variables)).unwrap_or_default();
        for name in &changes.withheld {
            missing.push(format!("{name} is a secret, and this shell does not hold the same"));
        }
        if account.is_none() && flags.iter().any(|flag| flag.widens(resume)) {
            missing.push("an older ray-wrap saved it, and kept no sandbox or variable".to_owned());
        }
        if launch.confinement.iter().any(|way| !here.confinement.contains(way)) {
            missing.push("ray-wrap itself ran in a sandbox, which cannot be seen".to_owned());
        }
        let directory = nearest_left(&conversation.directory);
        if directory != conversation.directory {
            missing.push(format!("{} has gone", conversation.directory.display()));
        }
        for gone in launch.files.iter().filter(|file| file.is_script && !file.path.exists()) {
            missing.push(format!("the script {} has gone", gone.path.display()));
        }
        let first = launch.files.iter().filter_map(|file| file.directory_to_add(here.find_program));
        let mut path: Vec<String> =
            first.map(|directory| directory.display().to_string()).collect();
        if !path.is_empty() {
            path.dedup();
            path.extend(here.variables.get("PATH").cloned());
            changes.variables.insert("PATH".to_owned(), Some(path.join(":")));
        }

        let mut plan = Self {
            selector: selector(conversation, definition, resume),
            directory,
            variables: changes.variables,
            command: launch.program,
            missing,
            held_back: Vec::new(),
            lister: None,
        };
        let attach = definition.background.as_ref().map(|table| &table.arguments);
        if let Some((words, id)) =
            attach.filter(|it| !it.is_empty()).zip(conversation.session.as_ref())
            && is_in_background
        {
            // The agent runs already, so nothing of its start can be missing.
            plan.selector = words.iter().map(|word| word.replace("{id}", id)).collect();
            plan.missing.clear();
            flags.clear();
        }
        if !plan.missing.is_empty() {
            plan.hold_back(&mut flags, resume, &here.variables);
        }
        plan.lister = by_title::lister(conversation, &plan.command, catalog);
        // A subcommand goes first. A flag whose value is optional does no harm before other flags.
        plan.command.extend(plan.selector.clone());
        plan.command.extend(flags.into_iter().flat_map(|flag| flag.words));
        Some(plan)
    }

    /// Gives a command the plan's directory and variables.
    pub fn prepare(&self, command: &mut Command) {
        command.current_dir(&self.directory).env("PWD", &self.directory);
        for (name, value) in &self.variables {
            match value {
                Some(value) => command.env(name, value),
                None => command.env_remove(name),
            };
        }
    }

    fn hold_back(&mut self, flags: &mut Vec<Part>, resume: &Resume, variables: &Variables) {
        let widens = |setting: &str| Part::new(Role::Flag, &[setting]).widens(resume);
        let wide = flags.extract_if(.., |flag| flag.widens(resume));
        self.held_back.extend(wide.map(|flag| flag.words.join(" ")));
        let is_variable = |word: &str| as_setting(word).is_some() && !word.starts_with('-');
        self.held_back
            .extend(self.command.extract_if(.., |word| is_variable(word) && widens(word)));
        let mut in_force: BTreeMap<_, _> =
            variables.iter().map(|(name, value)| (name.clone(), Some(value.clone()))).collect();
        in_force.extend(self.variables.clone());
        for (name, value) in in_force {
            if value.is_some_and(|value| widens(&format!("{name}={value}"))) {
                self.held_back.push(name.clone());
                self.variables.insert(name, None);
            }
        }
    }
}

/// The harness's files, as they were while it ran.
pub fn files<'a>(conversation: &Conversation, definition: &'a Definition) -> Files<'a> {
    let launch = &conversation.launch;
    let mut variables = launch.account.as_ref().map_or_else(environment, |it| it.variables.clone());
    let settings = launch.program.iter().filter_map(|word| as_setting(word));
    variables.extend(settings.map(|(name, value)| (name.to_owned(), value.to_owned())));
    let flags = definition.resume.as_ref().map(|resume| parts(&launch.flags, definition, resume));
    Files::new(&definition.session, &variables, &flags.unwrap_or_default(), &conversation.directory)
}

fn selector(conversation: &Conversation, definition: &Definition, resume: &Resume) -> Vec<String> {
    let is_empty = |id: &str| {
        !conversation.is_prompted && files(conversation, definition).has_saved(id) == Some(false)
    };
    match &conversation.session {
        Some(id) if is_empty(id) => Vec::new(),
        Some(id) => resume.arguments.iter().map(|word| word.replace("{id}", id)).collect(),
        None => resume.picker.clone(),
    }
}

/// Above a worktree that has gone, the repository is a better place to work than its `worktrees`.
fn nearest_left(directory: &Path) -> PathBuf {
    let is_hidden =
        |path: &&Path| path.file_name().is_some_and(|it| it.as_encoded_bytes().starts_with(b"."));
    let nearest = directory.ancestors().find(|path| path.is_dir()).unwrap_or(Path::new("/"));
    let above_hidden = nearest.ancestors().take(2).find(is_hidden).and_then(Path::parent);
    above_hidden
        .filter(|above| nearest != directory && above.join(".git").exists())
        .unwrap_or(nearest)
        .to_owned()
}
