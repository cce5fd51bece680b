//! Keeps an entry in the store for each harness that runs under a wrapper. It reads and writes
//! files, so a worker runs it.

use std::path::PathBuf;

use super::launch::{FindProgram, Pinned, SeenLaunch, Variables, environment, split_at_harness};
use super::run::Run;
use super::{Clues, Conversation, Lease};
use crate::channel::Pane;
use crate::harness::{Catalog, Definition, Launch, Mode, command_name, is_shell};
use crate::os::process::{Process, ProcessId};
use crate::state::{Exit, State};

/// How the wrapper was started.
pub struct Origin {
    pub command: Vec<String>,
    pub find_program: FindProgram,
    pub directory: PathBuf,
    /// The value of `--harness`.
    pub harness: Option<String>,
    /// The wrapper's own flags that carry over.
    pub flags: Vec<String>,
    pub pane: Option<Pane>,
}

/// A harness that has been found in the foreground.
pub struct Seen<'a> {
    pub launch: Launch<'a>,
    /// The harness's first process, and the last of those that it has started to be itself.
    pub first: &'a Process,
    pub last: &'a Process,
}

pub struct Keeper {
    origin: Origin,
    /// The entry that the wrapper takes up, until its harness has been found.
    resumed: Option<(Lease, Conversation)>,
    /// A shell can have several jobs, all but one of them stopped.
    runs: Vec<Run>,
    /// The job that was last in the foreground, and so had the last key.
    front: Option<ProcessId>,
    rows: Box<dyn Fn() -> Vec<String> + Send>,
}

impl Keeper {
    /// `rows` gives the text on the screen.
    pub fn new(
        origin: Origin,
        resumed: Option<(Lease, Conversation)>,
        rows: impl Fn() -> Vec<String> + Send + 'static,
    ) -> Self {
        Self { origin, resumed, runs: Vec::new(), front: None, rows: Box::new(rows) }
    }

    /// `processes` are those of the job in the foreground. Returns the session's id, if the
    /// inference has another.
    pub fn update(
        &mut self,
        clues: &Clues,
        seen: Option<Seen<'_>>,
        processes: &[Process],
        catalog: &'static Catalog,
    ) -> Option<String> {
        for run in self.runs.extract_if(.., |run| run.job.is_some_and(ProcessId::has_ended)) {
            let clues = Some(clues).filter(|_| run.job == self.front);
            run.end(clues, None, &self.rows);
        }
        let job = seen.as_ref().map(|seen| seen.first.id);
        self.front = job;
        let is_in_front = |run: &Run| run.is_in_front(job);
        self.runs.iter_mut().filter(|run| !is_in_front(run)).for_each(Run::leave_foreground);
        if !self.runs.iter().any(is_in_front) {
            let run = self.begin(clues, seen.as_ref(), catalog)?;
            self.runs.push(run);
        }
        // The inference may not yet know that the job which told it this has been stopped.
        let is_stale = self
            .runs
            .iter()
            .any(|run| !is_in_front(run) && run.session() == Some(&clues.told.session));
        let run = self.runs.iter_mut().find(|run| is_in_front(run))?;
        if is_stale || run.harness() != clues.summary.harness {
            return None;
        }
        run.update(clues, (seen.map(|seen| seen.last), processes), &self.rows);
        let id = run.session().unwrap_or_default();
        (id != clues.summary.session).then(|| id.to_owned())
    }

    /// The state of the job to which the harness in the foreground has moved its conversation.
    pub fn parked_state(&self) -> Option<State> {
        self.runs.iter().find(|run| run.is_in_front(self.front))?.parked_state()
    }

    /// The wrapper is about to exit.
    pub fn end(&mut self, clues: &Clues, exit: Option<Exit>) {
        for run in self.runs.drain(..) {
            let is_in_front = run.is_in_front(self.front);
            run.end(Some(clues).filter(|_| is_in_front), exit, &self.rows);
        }
    }

    fn begin(
        &mut self,
        clues: &Clues,
        seen: Option<&Seen>,
        catalog: &'static Catalog,
    ) -> Option<Run> {
        // A wrapper on the far side keeps its own entry.
        let told = if clues.summary.relay.is_some() { "" } else { &clues.summary.harness };
        if let Some(launch) = self.own_launch(seen, told, catalog) {
            return Some(self.run(launch));
        }
        let Seen { launch, first, last } = seen?;
        let definition = catalog.named(launch.name())?;
        // The harness's own command line may be an interpreter's, with a path that an update
        // removes.
        let program = definition.commands.get(..1)?;
        let variables = Variables::from_iter(first.variables());
        let directory = first.directory().or(last.directory())?;
        let mut launch =
            SeenLaunch::new(definition, (program, launch.arguments), &variables, directory)?;
        launch.hidden_by = Some(self.starter());
        let mut run = self.run(launch);
        run.job = Some(first.id);
        Some(run)
    }

    /// The launch, if the wrapper's own command says all of it. `told` is the harness that the
    /// inference has heard from, which may run where its process cannot be seen.
    fn own_launch(
        &self,
        seen: Option<&Seen>,
        told: &str,
        catalog: &'static Catalog,
    ) -> Option<SeenLaunch> {
        let Origin { command, find_program, directory, harness, .. } = &self.origin;
        let named = Launch::of(command, harness.as_deref(), catalog);
        let recognised = named.filter(|launch| launch.recognised && launch.definition.is_agent());
        let name = recognised.or(seen.map(|seen| seen.launch)).map_or(told, |launch| launch.name());
        let definition: &Definition = catalog.named(name)?;
        let words = match recognised {
            Some(launch) => Some(command.split_at(command.len() - launch.arguments.len())),
            None => {
                let arguments = seen.map_or(&[][..], |seen| seen.launch.arguments);
                split_at_harness(command, definition, arguments, catalog)
            }
        };
        // With `--harness`, a script may run it where no process of it will ever be seen.
        let is_only_named =
            words.is_none() && seen.is_none() && harness.is_some() && !told.is_empty();
        let (program, arguments) = words.or(definition
            .commands
            .get(..1)
            .filter(|_| is_only_named)
            .map(|it| (it, &[][..])))?;
        let launch = Launch { definition, command: program.last()?, arguments, recognised: true };
        let mut seen = (launch.mode() == Mode::Interactive).then(|| {
            SeenLaunch::new(definition, (program, arguments), &environment(), directory.clone())
        })??;
        let names = program.iter().take(1).chain(program.last().filter(|_| program.len() > 1));
        seen.files = names.filter_map(|name| Pinned::of(name, *find_program, directory)).collect();
        seen.hidden_by = is_only_named.then(|| self.starter());
        Some(seen)
    }

    fn starter(&self) -> String {
        let name = self.origin.command.first().map_or("", |word| command_name(word));
        if is_shell(name) { "a shell or a script".to_owned() } else { format!("`{name}`") }
    }

    fn run(&mut self, launch: SeenLaunch) -> Run {
        let named = self.origin.harness.iter().map(|name| format!("--harness={name}"));
        let flags = self.origin.flags.iter().cloned().chain(named).collect();
        Run::new(launch, flags, self.origin.pane.clone(), self.resumed.take())
    }
}
