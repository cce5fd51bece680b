//! Keeps a running agent's entry in the store up to date. It reads and writes files, so a worker
//! runs it.

use std::hash::{BuildHasher, RandomState};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use super::{Conversation, Lease, Store, flags, session};
use crate::channel::Runtime;
use crate::harness::{Definition, Launch, Mode};
use crate::os::clock;
use crate::os::process::{Process, ProcessId};
use crate::state::{State, Summary, Time};
use crate::title::{self, Place};

/// A file's time is coarser than the clock, and a prompt may be stored just before it shows.
const TIME_MARGIN: Duration = Duration::from_secs(2);

/// What the inference knows that bears on the entry.
#[derive(Clone)]
pub struct Clues {
    pub summary: Summary,
    pub place: Place,
    /// The start of the last prompt, as it stood in the input.
    pub prompt: String,
}

pub struct Keeper {
    wrapper_flags: Vec<String>,
    began: SystemTime,
    run: Option<Run>,
}

/// One run of a harness: the wrapper's own program, or a job of its shell.
struct Run {
    definition: &'static Definition,
    /// For a shell's job, whose end only this tells.
    process: Option<ProcessId>,
    conversation: Conversation,
    /// The claim, and the entry as it is in the store.
    saved: Option<(Lease, Conversation)>,
    /// It has had a prompt, or has taken up an earlier conversation.
    is_worth_keeping: bool,
    /// The last turn that has been seen, and the state in which its transcript was found.
    turn: Option<Time>,
    found_at: Option<Time>,
    /// A title that has been seen to be a prompt, and so is no topic.
    prompt_title: Option<String>,
}

impl Keeper {
    pub fn new(wrapper_flags: Vec<String>) -> Self {
        Self { wrapper_flags, began: SystemTime::now() - TIME_MARGIN, run: None }
    }

    /// `launcher` is what comes before the harness's own word, and `resumed` the entry that this
    /// run takes up.
    pub fn begin(
        &mut self,
        launch: Launch<'_>,
        definition: &'static Definition,
        launcher: &[String],
        resumed: Option<(Lease, Conversation)>,
    ) {
        let Some(resume) =
            definition.resume.as_ref().filter(|_| launch.mode() == Mode::Interactive)
        else {
            return;
        };
        let arguments = if launch.recognised { launch.arguments } else { &[] };
        let flags = flags::sort(arguments, resume);
        // Not a variable, which may be a secret.
        let launcher = launcher.iter().filter(|word| !word.contains('=')).cloned();
        let program = match (
            launch.recognised,
            launch.command.contains('/') && Path::new(launch.command).exists(),
        ) {
            (false, _) => definition.commands.iter().take(1).cloned().collect(),
            (true, false) => launcher.chain([launch.command.to_owned()]).collect(),
            (true, true) => launcher
                .chain(std::path::absolute(launch.command).map(|path| path.display().to_string()))
                .collect(),
        };
        let fresh = Conversation {
            harness: definition.name.clone(),
            wrapper_flags: self.wrapper_flags.clone(),
            program,
            flags: flags.kept,
            dropped_flags: flags.dropped,
            is_prompted: launch.resumes(),
            time: clock::unix_seconds(clock::now()),
            ..Conversation::default()
        };
        self.run = Some(Run {
            definition,
            process: None,
            conversation: resumed.as_ref().map_or(fresh, |(_, old)| old.clone()),
            is_worth_keeping: resumed.is_some(),
            saved: resumed,
            turn: None,
            found_at: None,
            prompt_title: None,
        });
    }

    /// Notes the harness that a wrapped shell or script has in the foreground, if any.
    pub fn follow(&mut self, job: Option<(&Process, Launch<'_>, &'static Definition)>) {
        let has_ended = |run: &mut Run| run.process.is_some_and(ProcessId::has_ended);
        // The shell outlives it, so it has been quit, or has failed before the user's eyes.
        self.run.take_if(has_ended).into_iter().for_each(Run::forget);
        if let Some((process, launch, definition)) = job.filter(|_| self.run.is_none()) {
            // By its usual command, since its process may be an interpreter's with a versioned
            // path.
            let command = definition.commands.first().map_or("", String::as_str);
            self.begin(Launch { command, ..launch }, definition, &[], None);
            self.run.iter_mut().for_each(|run| run.process = Some(process.id));
        }
    }

    /// `processes` are those of the job in the foreground. Returns the session's id, if the
    /// inference has another.
    pub fn update(&mut self, clues: &Clues, processes: &[Process]) -> Option<String> {
        let run = self.run.as_mut().filter(|run| run.definition.name == clues.summary.harness)?;
        let told = &clues.summary.session;
        let of = |processes: &[Process]| {
            session::of_processes(&run.definition.session, processes, self.began)
        };
        // Mistral Vibe's engine is a child in a group of its own. Codex's may be a daemon that
        // serves others too.
        let children = processes
            .iter()
            .filter(|_| run.definition.daemon.subcommand.is_none())
            .flat_map(Process::children);
        let id = of(processes)
            .or_else(|| of(&children.filter_map(Process::of).collect::<Vec<_>>()))
            .or_else(|| run.by_transcript(clues))
            .or_else(|| Some(told.clone()).filter(|id| session::is_id(id)))
            .or_else(|| run.conversation.session.clone());
        run.note(clues, id.filter(|id| !id.is_empty()));
        let id = run.conversation.session.clone().unwrap_or_default();
        (id != *told && (told.is_empty() || session::is_id(told))).then_some(id)
    }

    /// The wrapper is about to exit.
    pub fn end(&mut self, clues: &Clues, is_quit: bool) {
        // A picker that is closed again has resumed nothing.
        let has_failed = |run: &Run| {
            run.saved.is_some() && run.turn.is_none() && run.conversation.session.is_none()
        };
        match self.run.take_if(|run| is_quit && !has_failed(run)) {
            Some(run) => run.forget(),
            None => _ = self.update(clues, &[]),
        }
    }
}

impl Run {
    /// Empty if the last id is now known to be out of date, and `None` if nothing is learnt.
    fn by_transcript(&mut self, Clues { summary, prompt, .. }: &Clues) -> Option<String> {
        let files = &self.definition.session;
        let began = summary.turn_began.filter(|_| files.transcripts.is_some())?;
        let is_over = summary.state == State::Done || summary.is_soft();
        if !(is_over || summary.in_turn) || self.found_at == Some(summary.since) {
            return None;
        }
        let reply =
            if is_over { summary.detail.lines().next_back().unwrap_or_default() } else { "" };
        let since = clock::wall_time(began) - TIME_MARGIN;
        let search = |quotes: &[&str]| session::written_since(files, since, quotes);
        let mut written = search(&[prompt, reply]);
        // The input may have shown a paste or an attachment by a placeholder.
        if is_over && !written.iter().any(|(_, is_ours)| *is_ours) {
            written = search(&[reply]);
        }
        let others = Runtime::existing().map(|runtime| runtime.entries()).unwrap_or_default();
        let is_taken = |id: &str| {
            others.iter().any(|other| {
                other.summary.session == id
                    && other.wrapper != Some(ProcessId::own())
                    && !other.has_exited()
            })
        };
        let known = self.conversation.session.as_ref();
        let ours: Vec<&String> = written
            .iter()
            .filter(|(id, is_ours)| *is_ours && !is_taken(id))
            .map(|(id, _)| id)
            .collect();
        let found = known
            .filter(|id| ours.contains(id))
            .or(ours.first().copied().filter(|_| ours.len() == 1));
        self.found_at = found.map(|_| summary.since);
        let is_outdated = is_over
            && !written.is_empty()
            && known.is_some_and(|known| written.iter().all(|(id, _)| id != known));
        found.cloned().or(is_outdated.then(String::new))
    }

    fn note(&mut self, Clues { summary, place, prompt }: &Clues, id: Option<String>) {
        let conversation = &mut self.conversation;
        let is_new_turn =
            std::mem::replace(&mut self.turn, summary.turn_began) != summary.turn_began;
        let is_switch =
            id.is_some() && conversation.session.is_some() && id != conversation.session;
        conversation.is_prompted =
            conversation.is_prompted && !is_switch || is_new_turn || summary.in_turn;
        conversation.session = id;
        self.is_worth_keeping |= conversation.is_prompted;
        if !self.is_worth_keeping {
            return;
        }
        // A harness files a conversation under the directory that it began in, and may move later.
        if conversation.directory.as_os_str().is_empty() {
            conversation.directory = PathBuf::from(&place.directory);
        }
        if let Some(began) = summary.turn_began.filter(|_| is_new_turn) {
            conversation.time = clock::unix_seconds(began);
        }
        (conversation.name, conversation.is_named) =
            (title::name(summary, place), !summary.name.is_empty());
        // Some harnesses take the prompt itself for a title.
        let start = summary.title.trim_end_matches(['.', '…']);
        let is_prompt = |prompt: &String| {
            !prompt.is_empty() && (prompt.starts_with(start) || start.starts_with(prompt))
        };
        if !start.is_empty()
            && ![prompt, &summary.task].into_iter().any(is_prompt)
            && self.prompt_title.as_ref() != Some(&summary.title)
        {
            conversation.topic.clone_from(&summary.title);
        } else if !start.is_empty() {
            self.prompt_title = Some(summary.title.clone());
        }
        if self.saved.as_ref().is_none_or(|(_, saved)| saved != conversation) {
            self.save();
        }
    }

    fn save(&mut self) -> Option<()> {
        let store = Store::create().ok()?;
        let new = || {
            Some((
                store.claim(&format!("{:08x}", RandomState::new().hash_one(()) as u32))?,
                Conversation::default(),
            ))
        };
        let (claim, old) = self.saved.take().or_else(new)?;
        let is_saved = store.save(&claim, &self.conversation).is_ok();
        if let Some(id) = self
            .conversation
            .session
            .as_ref()
            .filter(|&id| is_saved && Some(id) != old.session.as_ref())
        {
            store.supersede(&claim, id);
        }
        self.saved = Some((claim, if is_saved { self.conversation.clone() } else { old }));
        Some(())
    }

    fn forget(self) {
        if let Some((claim, _)) = self.saved
            && let Ok(store) = Store::open()
        {
            store.forget(&claim.id);
        }
    }
}
