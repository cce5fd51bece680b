//! Finds out what really runs in the PTY's foreground, and where. It reads `/proc` and git's
//! files, so a worker runs it, and only after the program has done something.

use std::path::{Path, PathBuf};

use super::mailbox::{Letter, Postbox};
use crate::harness::{Catalog, Keyboard, Kind, Launch};
use crate::os::changes::{self, Change};
use crate::os::place::{self, Repository};
use crate::os::process::Process;
use crate::pty::ForegroundJob;
use crate::resume::{Clues, Keeper, Seen};
use crate::state::{Exit, State};
use crate::supervisor::{Command, Event, Foreground, Identity, Manual};
use crate::title::Place;

/// A build can have thousands of processes, and a harness is never deep among them.
const PROCESS_LIMIT: usize = 48;
const PARKED_ID: &str = "background";

pub struct Prober {
    pub catalog: &'static Catalog,
    postbox: Postbox,
    /// A run with no terminal has nothing to resume.
    keeper: Option<Keeper>,
    parked_state: Option<State>,
    /// The foreground as the inference was last told of it.
    foreground: Option<Foreground>,
    pub place: Place,
    /// The group that was in the foreground at the last probe.
    group: Option<i32>,
    start: PathBuf,
    /// The project's name in the config, which holds below `start`.
    pub project: Option<String>,
    has_been_shell: bool,
    /// The last probe passed over a job, so one more means a loop of them.
    was_fleeting: bool,
    /// A shell at its prompt is to be told of, even if it was the last that was told.
    pub owes_prompt: bool,
    /// Whether a checkout has to show at once, and the repository that is watched for one.
    pub watches_branch: bool,
    watched: Option<PathBuf>,
}

impl Prober {
    pub fn new(
        catalog: &'static Catalog,
        postbox: Postbox,
        place: Place,
        project: Option<String>,
        watches_branch: bool,
        keeper: Option<Keeper>,
    ) -> Self {
        let (start, foreground) = (PathBuf::from(&place.directory), None);
        Self {
            catalog,
            postbox,
            keeper,
            parked_state: None,
            foreground,
            place,
            group: None,
            start,
            project,
            has_been_shell: false,
            was_fleeting: false,
            owes_prompt: false,
            watches_branch,
            watched: None,
        }
    }

    /// A probe also brings the entry for `resume` up to date.
    pub fn probe(&mut self, front: Option<ForegroundJob>, mut clues: Clues) {
        let processes = front.map(|front| members(front.group)).unwrap_or_default();
        let commands: Vec<Vec<String>> = processes.iter().map(Process::arguments).collect();
        let job = front.and_then(|front| known_job(front, &processes, &commands, self.catalog));
        let directory = front.and_then(|front| self.probe_job(front, &processes, job.as_ref()));
        let here = PathBuf::from(&self.place.directory);
        let place = match directory.filter(|there| !crate::os::is_same_file(there, &here)) {
            Some(there) => self.move_to(&there),
            None => Place {
                branch: Repository::containing(&here)
                    .map(|found| found.branch())
                    .unwrap_or_default(),
                ..self.place.clone()
            },
        };
        if self.watches_branch {
            self.watch_branch(Path::new(&place.directory));
        }
        if place != self.place {
            self.place = place.clone();
            self.postbox.tell(Event::Place(place));
        }
        clues.place.clone_from(&self.place);
        let agent = job.filter(|job| job.launch.definition.is_agent());
        let update = |keeper: &mut Keeper| keeper.update(&clues, agent, &processes, self.catalog);
        if let Some(id) = self.keeper.as_mut().and_then(update) {
            self.postbox.tell(Event::Session(id));
        }
        self.show_parked(self.keeper.as_ref().and_then(Keeper::parked_state));
    }

    /// A conversation that has moved to the harness's background counts as a state with an id.
    fn show_parked(&mut self, state: Option<State>) {
        if std::mem::replace(&mut self.parked_state, state) != state {
            let signal = Manual { state, id: PARKED_ID.to_owned(), ..Manual::default() };
            self.postbox.tell(Event::Message(Box::new(Command::Signal(signal).into())));
        }
        if state == Some(State::Working) {
            self.postbox.post(Letter::ProbeAgain);
        }
    }

    pub fn end(&mut self, mut clues: Clues, exit: Option<Exit>) {
        clues.place.clone_from(&self.place);
        if let Some(keeper) = &mut self.keeper {
            keeper.end(&clues, exit);
        }
    }

    /// Returns the directory to follow.
    fn probe_job(
        &mut self,
        front: ForegroundJob,
        processes: &[Process],
        job: Option<&Seen>,
    ) -> Option<PathBuf> {
        let is_new = self.group.replace(front.group) != Some(front.group);

        // A shell's first job may have begun before the shell was ever seen at its prompt.
        let starter = processes.first().filter(|_| is_new).and_then(|job| Process::of(job.parent));
        self.has_been_shell |= starter.is_some_and(|starter| starter.id.pid != starter.session);
        let keyboard = match front.is_read {
            true => Keyboard::Read,
            false if processes.iter().any(Process::may_be_polling) => Keyboard::Unknown,
            false => Keyboard::Unread,
        };
        let first = job.map(|job| (job.first, job.launch));
        let identity =
            first.map(|(_, launch)| Identity::of_launch(launch, true)).unwrap_or_default();
        // macOS tells nothing of another user's process, such as `sudo`.
        let is_hidden = processes.is_empty() && Process::group_exists(front.group);
        // An `ls` at a shell is over before anyone could read a title.
        let is_brief = is_new && first.is_none() && self.has_been_shell;
        let is_fleeting = is_brief && !std::mem::replace(&mut self.was_fleeting, true)
            || processes.is_empty() && !is_hidden;
        self.was_fleeting &= first.is_none();
        let foreground = Foreground { identity, keyboard };
        let is_at_prompt = keyboard != Keyboard::Unread
            && first.is_some_and(|(_, launch)| launch.definition.kind == Kind::Shell);
        let is_owed = is_at_prompt && std::mem::take(&mut self.owes_prompt);
        if !is_fleeting && (Some(&foreground) != self.foreground.as_ref() || is_owed) {
            self.foreground = Some(foreground.clone());
            self.postbox.tell(Event::Foreground(foreground));
        }
        let of_job =
            || processes.first().filter(|_| self.has_been_shell && !is_fleeting)?.directory();
        let Some(job) = job else { return of_job() };
        self.has_been_shell |= job.launch.definition.kind == Kind::Shell;
        match job.launch.definition.kind {
            // Behind its launcher, the last is the one that changes directory.
            Kind::Agent => job.last.directory(),
            Kind::Shell => job.first.directory(),
            _ => None,
        }
    }

    fn move_to(&self, there: &Path) -> Place {
        // tmux and terminals take a pane's directory from us.
        let _ = std::env::set_current_dir(there);
        let is_below_start = self.start.canonicalize().is_ok_and(|start| there.starts_with(start));
        let place = place::of(there, self.project.as_deref().filter(|_| is_below_start));
        // A harness in a worktree is still at work on the same project.
        if self.has_been_shell {
            place
        } else {
            Place { project: self.place.project.clone(), ..place }
        }
    }

    fn watch_branch(&mut self, directory: &Path) {
        let git_directory = Repository::containing(directory).map(|found| found.git_directory);
        if git_directory != self.watched {
            let watch = |path| changes::watch(&[(path, Change::Within)]);
            self.postbox.post(Letter::Checkouts(git_directory.as_deref().and_then(watch)));
            self.watched = git_directory;
        }
    }
}

/// The program with a definition that the processes are a run of. `commands` are their own.
fn known_job<'a>(
    front: ForegroundJob,
    processes: &'a [Process],
    commands: &'a [Vec<String>],
    catalog: &'a Catalog,
) -> Option<Seen<'a>> {
    let known = processes
        .iter()
        .zip(commands)
        .filter_map(|(process, command)| Some((process, Launch::recognise(command, catalog)?)));
    // An agent's tools and a build's steps are in the group too, and are not the job.
    let mut known = known.filter(|(process, launch)| match launch.definition.kind {
        Kind::Agent => launch.waits_for_user(),
        Kind::Viewer => process.id.pid == front.group || front.is_read,
        // A shell's jobs have groups of their own, and what is in its group only draws its prompt.
        Kind::Shell => process.id.pid == front.group,
        Kind::Follower | Kind::Remote => process.id.pid == front.group,
    });
    let (first, launch) = known.next()?;
    let last = known.rfind(|(_, other)| other.name() == launch.name());
    Some(Seen { launch, first, last: last.map_or(first, |(last, _)| last) })
}

/// The group's processes, each before its children.
fn members(group: i32) -> Vec<Process> {
    let Some(leader) = Process::of(group) else { return Vec::new() };
    // The rest of a pipeline are the leader's siblings.
    let siblings = Process::of(leader.parent).map(|parent| parent.children()).unwrap_or_default();
    let in_group = |pids: Vec<i32>| {
        pids.into_iter()
            .take(PROCESS_LIMIT)
            .filter_map(Process::of)
            .filter(|process| process.id != leader.id)
            .filter(|process| process.group == group || process.reads_terminal_from_outside())
    };
    let mut members: Vec<Process> = [leader].into_iter().chain(in_group(siblings)).collect();
    let mut next = 0;
    while let Some(member) = members.get(next).filter(|_| members.len() < PROCESS_LIMIT) {
        members.extend(in_group(member.children()));
        next += 1;
    }
    members
}
