//! Conversations that a harness carries on without their terminal, read from its own files.
//!
//! Claude Code moves one to a *job*, which is a process with a pid file of its own. Codex's daemon
//! simply goes on with the turn, and its transcript tells how far that is.

use std::path::Path;
use std::time::{Duration, SystemTime};

use serde_json::Value;

use super::launch::environment;
use super::session::files::{self, Dated, Files, matches, read_dated, text_at};
use super::session::is_id;
use super::{Conversation, KeptLaunch, plan};
use crate::harness::{Background, Catalog, Definition, Launch};
use crate::os::process::Process;
use crate::os::{self, clock};
use crate::state::{Left, State, Time};

const TAIL_BYTES: u64 = 256 * 1024;
/// How long a job may take to start.
const START_LIMIT: Duration = Duration::from_secs(15);

/// How a conversation stands while its harness still has it.
#[derive(Clone, Debug, PartialEq)]
pub struct Standing {
    pub state: State,
    /// When the harness last wrote of it, in Unix seconds.
    pub since: u64,
}

/// Brings an entry up to date with what has happened since its terminal went. Returns how it
/// stands, if its harness still has it.
pub fn catch_up(conversation: &mut Conversation, definition: &Definition) -> Option<Standing> {
    let table = definition.background.as_ref()?;
    let files = plan::files(conversation, definition);
    let (state, written, is_held) = match &table.jobs {
        Some(_) => of_job(conversation, table, &files)?,
        None => of_daemon(conversation, definition, table, &files)?,
    };
    match state {
        State::Done if conversation.left.is_mid_turn() => conversation.left = Left::Done,
        State::Error => conversation.left = Left::Error,
        State::Idle if conversation.left.is_mid_turn() => conversation.left = Left::Idle,
        _ => {}
    }
    let is_seen = state == State::Done && conversation.left == Left::Idle;
    is_held.then_some(Standing {
        state: if is_seen { State::Idle } else { state },
        since: seconds(written),
    })
}

/// The state, when it was written, and whether the job's process still runs.
fn of_job(
    conversation: &mut Conversation,
    table: &Background,
    files: &Files,
) -> Option<(State, SystemTime, bool)> {
    let record = record_of(conversation.session.as_deref()?, table, files);
    let moved = record.as_ref().and_then(|(record, _)| files.id_in(record));
    conversation.session = moved.or(conversation.session.take());
    let job = jobs(table, files).find(|(job, _)| files.id_in(job) == conversation.session);
    state_of_job(job, record, table)
}

fn state_of_job(
    job: Option<Dated>,
    record: Option<Dated>,
    table: &Background,
) -> Option<(State, SystemTime, bool)> {
    let state_of = |(value, written): Dated| Some((table.state_in(&value.to_string())?, written));
    let (runs, own, recorded) = (job.is_some(), job.and_then(state_of), record.and_then(state_of));
    // A job's record comes before its process, and that is at rest before it takes the turn up.
    let starting = recorded.filter(|&(state, written)| {
        state == State::Working && written.elapsed().is_ok_and(|age| age < START_LIMIT)
    });
    let known = own.filter(|(state, _)| state.is_mid_turn()).or(starting).or(own).or(recorded);
    let (state, written) = known.or(runs.then(|| (State::Idle, SystemTime::now())))?;
    Some((state, written, runs || starting.is_some()))
}

/// The record of the job that has the session, or has come from it.
fn record_of(id: &str, table: &Background, files: &Files) -> Option<Dated> {
    let is_its = |record: &Value| {
        text_at(record, &table.moved_from_at) == Some(id)
            || files.id_in(record).as_deref() == Some(id)
    };
    let records = matches(&files.directory, table.jobs.as_ref()?);
    records.filter_map(|path| read_dated(&path)).find(|it| is_its(&it.0))
}

/// The pid files of the jobs that run, each with its time.
fn jobs<'a>(table: &'a Background, files: &'a Files) -> impl Iterator<Item = Dated> {
    files.pid_files().filter(|dated @ (file, _)| {
        let is_spare = table.spare.as_ref().is_some_and(|it| it.is_in_all_of(&file.to_string()));
        text_at(file, &files.table.job_at).is_some() && !is_spare && process_in(dated).is_some()
    })
}

/// The state, when it was written, and whether the daemon still runs.
fn of_daemon(
    conversation: &Conversation,
    definition: &Definition,
    table: &Background,
    files: &Files,
) -> Option<(State, SystemTime, bool)> {
    let launch =
        Launch { definition, command: "", arguments: &conversation.launch.flags, recognised: true };
    let id = conversation
        .session
        .as_ref()
        .filter(|_| conversation.left.is_mid_turn() && !launch.avoids_daemon())?;
    let path = matches(&files.directory, &table.transcript.as_ref()?.replace("{id}", id)).next()?;
    let written = files::modified(&path)?;
    let last = os::read_tail(&path, TAIL_BYTES)
        .ok()?
        .lines()
        .rev()
        .find_map(|line| table.state_in(line))?;
    // A transcript does not say that a dialog is open, or has been answered.
    let has_gone_on = conversation.cut_off.is_some_and(|cut| seconds(written) > cut);
    let state = match conversation.left {
        _ if has_gone_on || !last.is_mid_turn() => last,
        Left::Dialog => State::Question,
        _ => State::Working,
    };
    let pid_file =
        table.daemon_pid_file.as_ref().and_then(|name| read_dated(&files.directory.join(name)));
    let daemon = pid_file.as_ref().and_then(process_in);
    // A daemon that has been started since knows nothing of a turn that was under way.
    let has_open =
        |daemon: Process| daemon.open_files().iter().any(|it| os::is_same_file(it, &path));
    Some((state, written, daemon.is_some_and(|daemon| !state.is_mid_turn() || has_open(daemon))))
}

/// The jobs of the user's usual account, whether or not they ever ran under a wrapper.
pub fn all_jobs(catalog: &Catalog) -> Vec<(Conversation, Standing)> {
    let mut found = Vec::new();
    for definition in catalog.with_table("background") {
        let Some(table) = definition.background.as_ref().filter(|it| it.jobs.is_some()) else {
            continue;
        };
        let files = Files::new(&definition.session, &environment(), &[], Path::new("/"));
        for (job, written) in jobs(table, &files) {
            let text = |pointer: &str| job[pointer].as_str().unwrap_or_default();
            let directory = Path::new(text("cwd"));
            let conversation = Conversation {
                id: text_at(&job, &files.table.job_at).unwrap_or_default().to_owned(),
                harness: definition.name.clone(),
                name: directory.file_name().unwrap_or_default().to_string_lossy().into_owned(),
                topic: text("name").to_owned(),
                directory: directory.to_owned(),
                time: seconds(written),
                session: files.id_in(&job),
                launch: KeptLaunch {
                    program: Vec::from_iter(definition.commands.first().cloned()),
                    ..KeptLaunch::default()
                },
                ..Conversation::default()
            };
            let record = conversation.session.as_ref().and_then(|id| record_of(id, table, &files));
            let state =
                state_of_job(Some((job, written)), record, table).map_or(State::Idle, |it| it.0);
            found.push((conversation, Standing { state, since: seconds(written) }));
        }
    }
    found.retain(|(conversation, _)| conversation.session.is_some() && is_id(&conversation.id));
    found
}

/// Follows the job that a running harness has moved its conversation to. Its terminal then shows a
/// list of jobs, and reports that its own turn has ended.
#[derive(Default)]
pub struct Parked {
    /// When the move was first seen, until the job has been.
    awaited: Option<Time>,
    job: Option<String>,
    /// The state that the wrapper is to show for the job.
    pub state: Option<State>,
}

impl Parked {
    pub fn is_parked(&self) -> bool {
        self.job.is_some()
    }

    /// `own` is the harness's own pid file.
    pub fn look(&mut self, table: &Background, files: &Files, own: &Value) {
        let name = text_at(own, &files.table.moved_at).map(str::to_owned);
        if std::mem::replace(&mut self.job, name) != self.job {
            self.awaited = Some(clock::now());
        }
        let is_it = |name: &str| {
            jobs(table, files).find(|(job, _)| text_at(job, &files.table.job_at) == Some(name))
        };
        let job = self.job.as_deref().and_then(is_it);
        let text = job.map(|(job, _)| job.to_string()).unwrap_or_default();
        let state = table.state_in(&text);
        self.awaited.take_if(|since| {
            state.is_some_and(State::is_mid_turn) || *since + START_LIMIT < clock::now()
        });
        // Until the job has taken the turn up, the old pid file still says whether there is one.
        let before = self
            .awaited
            .filter(|_| self.job.is_some())
            .and_then(|_| table.state_in(&own.to_string()));
        // A job that is on the screen reports for itself how its turn has ended.
        let is_alone = table.alone.as_ref().is_some_and(|alone| alone.is_in_all_of(&text));
        self.state = match before.filter(|state| state.is_mid_turn()).or(state) {
            Some(state) if state.is_mid_turn() => Some(state),
            state => state.filter(|_| is_alone && self.state.is_some()),
        };
    }
}

/// A pid file from before the last restart names a pid that another process may have by now.
fn process_in((pid_file, written): &Dated) -> Option<Process> {
    let is_current = written.elapsed().unwrap_or_default() < clock::uptime();
    Process::of(pid_file["pid"].as_i64()?.try_into().ok()?).filter(|_| is_current)
}

fn seconds(time: SystemTime) -> u64 {
    time.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default().as_secs()
}
