//! One run of a harness, and its entry in the store.

use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use super::background::{self, Parked};
use super::launch::{Choices, KeptLaunch, SeenLaunch, Variables, environment, selected};
use super::quit::is_quit;
use super::session::{Files, Finder, Look, is_id};
use super::{Clues, Conversation, Lease, Store};
use crate::channel::Pane;
use crate::os::clock;
use crate::os::log::OrLog;
use crate::os::process::{Process, ProcessId};
use crate::state::{Exit, Left, State, Summary, Time};
use crate::{title, tmux};

/// A file's time is coarser than the clock, and a shell's job is noticed only once it runs.
const START_MARGIN: Duration = Duration::from_secs(3);
/// A harness that has no files to tell by is taken to be back once it has run this long.
const START_TIME: Duration = Duration::from_secs(5);
/// How long after a key the footer or the title may change for it.
const ECHO_TIME: Duration = Duration::from_secs(3);
/// A harness that is told to end may come to rest this long before it exits.
const LAST_WORDS: Duration = Duration::from_secs(2);
/// A shorter value of a selector is a number in a list, a word such as `latest`, or part of an id.
const SHORTEST_ID: usize = 20;

pub struct Run {
    launch: SeenLaunch,
    /// The process of a shell's or a script's job, whose end only this tells.
    pub job: Option<ProcessId>,
    began: SystemTime,
    pane: Option<Pane>,
    /// The variables of the harness's own process, which its launcher may have changed.
    variables: Option<Variables>,
    finder: Finder,
    parked: Parked,
    choices: Choices,
    /// How the job that this run only attaches to was started.
    attached: Option<KeptLaunch>,
    /// The directory in which it began to work.
    workplace: Option<PathBuf>,
    conversation: Conversation,
    /// The entry that this run takes up. It stays as it is until its conversation is back.
    resumed: Option<(Lease, Conversation)>,
    /// The run's own entry, as it is in the store.
    saved: Option<(Lease, Conversation)>,
    /// The conversation has had a prompt, or is an earlier one.
    is_worth_keeping: bool,
    /// The state at the last look, and how the agent was left before that state.
    summary: Summary,
    left_before: Left,
    turn: Option<Time>,
    /// A title that has been seen to be a prompt, and so is no topic.
    prompt_title: Option<String>,
}

impl Run {
    pub fn new(
        mut launch: SeenLaunch,
        wrapper_flags: Vec<String>,
        pane: Option<Pane>,
        resumed: Option<(Lease, Conversation)>,
    ) -> Self {
        let old = resumed.as_ref().map(|(_, old)| old.clone());
        let attached = old.as_ref().filter(|_| launch.attaches()).map(|old| old.launch.clone());
        if launch.attaches() {
            launch.hidden_by = Some("the harness's own background".to_owned());
        }
        let selected =
            selected(&launch.parts, launch.resume).filter(|id| is_id(id)).map(str::to_owned);
        let stored = old.as_ref().and_then(|old| old.session.as_ref());
        let is_whole = |id: &String| {
            Some(id) == stored
                || id.len() >= SHORTEST_ID && id.contains(|c: char| c.is_ascii_digit())
        };
        let now = clock::unix_seconds(clock::now());
        let fresh = Conversation { began: now, time: now, ..Conversation::default() };
        Self {
            finder: Finder::new(selected.filter(is_whole), launch.has_selector()),
            conversation: Conversation {
                harness: launch.definition.name.clone(),
                wrapper_flags,
                is_prompted: launch.has_selector(),
                cut_off: None,
                is_quit: false,
                ..old.unwrap_or(fresh)
            },
            is_worth_keeping: launch.has_selector() || resumed.is_some(),
            launch,
            job: None,
            began: SystemTime::now() - START_MARGIN,
            pane,
            variables: None,
            parked: Parked::default(),
            choices: Choices::default(),
            attached,
            workplace: None,
            resumed,
            saved: None,
            summary: Summary::default(),
            left_before: Left::Idle,
            turn: None,
            prompt_title: None,
        }
    }

    pub fn harness(&self) -> &str {
        &self.conversation.harness
    }

    /// `front` is the job in the foreground. The wrapper's own program is always there.
    pub fn is_in_front(&self, front: Option<ProcessId>) -> bool {
        self.job.is_none() || self.job == front
    }

    pub fn parked_state(&self) -> Option<State> {
        self.parked.state
    }

    pub fn session(&self) -> Option<&str> {
        self.finder.id.as_deref()
    }

    /// Another job has the terminal, so the inference forgets what this one has told.
    pub fn leave_foreground(&mut self) {
        self.finder.forget_told();
    }

    /// `own` is the harness's process, and `processes` are all those of its job.
    pub fn update(
        &mut self,
        clues: &Clues,
        (own, processes): (Option<&Process>, &[Process]),
        rows: &dyn Fn() -> Vec<String>,
    ) {
        let is_new_state = self.summary.since != clues.summary.since;
        if is_new_state {
            self.left_before = Left::of(&self.summary);
        }
        let follows_key = clues.key.is_some_and(|(_, at)| clock::now() < at + ECHO_TIME);
        // A new conversation has no title at first, and must not be looked up by the old one.
        let has_lost_title = clues.summary.title.is_empty() && !self.summary.title.is_empty();
        if follows_key && has_lost_title && !self.launch.resume.list.is_empty() {
            self.conversation.topic.clear();
        }
        self.summary.clone_from(&clues.summary);
        if clues.is_changing || !self.finder.is_sure() || self.parked.is_parked() {
            self.look(clues, (own, processes), rows, false);
        }
        if follows_key && !clues.summary.in_turn {
            self.choices.see(&rows(), self.launch.resume);
        }
        self.note(clues);
        if is_new_state && self.is_worth_keeping {
            let place = self.pane.as_ref().map(tmux::place_of);
            self.conversation.tmux = place.and_then(|new| new.or(self.conversation.tmux.take()));
        }
        self.save();
    }

    /// The harness has ended. `clues` are those from before that, if it was in the foreground.
    pub fn end(
        mut self,
        clues: Option<&Clues>,
        exit: Option<Exit>,
        rows: &dyn Fn() -> Vec<String>,
    ) {
        let now = clues.map_or_else(clock::now, |clues| clues.time);
        let own = clues.filter(|clues| clues.summary.harness == self.harness());
        let last = own.map_or(&self.summary, |clues| &clues.summary).clone();
        let is_quit = is_quit(clues.and_then(Clues::last_key), &last, exit, now);
        // A selector that names no conversation makes the harness fail before it has opened any.
        let has_opened = self.turn.is_some() || self.finder.is_confirmed || !last.title.is_empty();
        if !has_opened && matches!(exit, Some(Exit::Code(1 | 2))) {
            return self.forget();
        }
        let is_unlooked = last.since != self.summary.since;
        let left_before = if is_unlooked { Left::of(&self.summary) } else { self.left_before };
        own.iter().for_each(|clues| self.note(clues));
        let is_untouched =
            clues.and_then(|clues| clues.key).is_none_or(|(_, at)| at + LAST_WORDS < now);
        if self.conversation.left == Left::Idle && now < last.since + LAST_WORDS && is_untouched {
            self.conversation.left = left_before;
        }
        self.conversation.cut_off = Some(clock::unix_seconds(now));
        // The entry follows a conversation that has just been moved to the background.
        let mut later = self.conversation.clone();
        let goes_on = background::catch_up(&mut later, self.launch.definition).is_some();
        if goes_on && later.session != self.conversation.session {
            self.finder.id.clone_from(&later.session);
            self.conversation.session = later.session;
        }
        if is_quit && !goes_on {
            return self.forget();
        }
        // The harness comes to rest as it hands its turn over.
        if goes_on && left_before.is_mid_turn() && now < last.since + START_TIME {
            self.conversation.left = left_before;
        }
        self.conversation.is_quit = is_quit;
        // The entry is saved before the last search, which the exit does not wait long for.
        self.save();
        if let Some(clues) = own.filter(|_| self.finder.id.is_none() || is_unlooked && !goes_on) {
            self.look(clues, (None, &[]), rows, true);
            self.conversation.session.clone_from(&self.finder.id);
            self.save();
        }
    }

    /// An entry that it was to resume and has not stays, as when a picker is closed again.
    fn forget(self) {
        if let (Some((lease, _)), Ok(store)) = (&self.saved, Store::open()) {
            store.forget(&lease.id);
        }
    }

    fn look(
        &mut self,
        clues: &Clues,
        (own, processes): (Option<&Process>, &[Process]),
        rows: &dyn Fn() -> Vec<String>,
        is_last: bool,
    ) {
        let definition = self.launch.definition;
        let seen = own.map(|own| Variables::from_iter(own.variables()));
        self.variables = seen.filter(|seen| !seen.is_empty()).or(self.variables.take());
        let variables = self.variables.clone().unwrap_or_else(environment);
        let files =
            Files::new(&definition.session, &variables, &self.launch.parts, &self.launch.directory);
        let files = own.into_iter().fold(files, Files::seen_by);
        // Mistral Vibe's engine is a child in a group of its own. Codex's may be a daemon that
        // serves others too.
        let has_engine =
            definition.daemon.subcommand.is_none() && definition.session.open_file.is_some();
        let children = processes.iter().filter(|_| has_engine).flat_map(Process::children);
        let processes: Vec<Process> =
            processes.iter().copied().chain(children.filter_map(Process::of)).collect();
        let before = self.finder.id.clone();
        let look =
            Look { files: &files, processes: &processes, began: self.began, clues, rows, is_last };
        self.finder.look(&look);
        let pid_file = || processes.iter().find_map(|process| files.pid_file(process, self.began));
        if let Some(table) = &definition.background
            && let Some(own) = pid_file()
        {
            self.parked.look(table, &files, &own);
        }
        if let Some(id) = self.finder.id.as_ref().filter(|&id| Some(id) != before.as_ref()) {
            // An id from a pid file may be that of a session with nothing in it yet.
            let is_saved = files.has_saved(id).unwrap_or(files.has_transcripts());
            self.conversation.is_prompted = is_saved || before.is_none() && self.turn.is_some();
        }
    }

    fn note(&mut self, clues: &Clues) {
        let Clues { summary, place, told, .. } = clues;
        let conversation = &mut self.conversation;
        if let Some(began) = clues.turn().filter(|&began| Some(began) != self.turn) {
            self.turn = Some(began);
            conversation.time = clock::unix_seconds(began);
            conversation.is_prompted = true;
        }
        conversation.is_prompted |= clues.turn().is_some() && summary.in_turn;
        conversation.session.clone_from(&self.finder.id);
        // A harness with no files to tell by has a title only for a conversation that it has saved.
        let is_titled = !self.launch.resume.list.is_empty() && !summary.title.is_empty();
        self.is_worth_keeping |= conversation.is_prompted || is_titled;
        self.choices.hear(&told.mode, &told.model, self.launch.resume);
        if !self.is_worth_keeping {
            return;
        }
        // A harness files a conversation under the directory that it began in, and may move later.
        let here = PathBuf::from(&place.directory);
        self.workplace = self.workplace.take().or(self.turn.map(|_| here.clone()));
        (conversation.launch, conversation.directory) =
            self.launch.kept(&self.choices, self.workplace.as_ref().unwrap_or(&here));
        if let Some(launch) = &self.attached {
            conversation.launch.clone_from(launch);
        }
        conversation.name = title::name(summary, place);
        conversation.is_named = !summary.name.is_empty();
        conversation.is_muted = summary.is_muted;
        // A dialog at its start, and a launcher that is yet to be seen through, are no turn.
        if self.turn.is_some() || !summary.in_turn {
            conversation.left = Left::of(summary);
        }
        // Some harnesses take the prompt itself for a title.
        let start = summary.title.trim_end_matches(['.', '…']);
        let is_prompt = |prompt: &String| {
            !prompt.is_empty() && (prompt.starts_with(start) || start.starts_with(prompt))
        };
        if [&told.prompt, &summary.task].into_iter().any(is_prompt) && !start.is_empty() {
            self.prompt_title = Some(summary.title.clone());
        }
        if !start.is_empty() && self.prompt_title.as_ref() != Some(&summary.title) {
            conversation.topic.clone_from(&summary.title);
        }
    }

    /// Whether the run may have an entry. It takes over the one that it resumes once that
    /// conversation is back, and leaves that one on the list if it has come up in another.
    fn settle_resumed(&mut self) -> bool {
        let Some((_, old)) = &self.resumed else { return true };
        let (finder, new) = (&self.finder, &self.conversation);
        let has_its_topic = !old.topic.is_empty() && old.topic == self.summary.title;
        let has_come_to_rest = !self.launch.definition.session.has_files()
            && !self.summary.in_turn
            && self.began.elapsed().is_ok_and(|time| time > START_MARGIN + START_TIME);
        let is_open = self.turn.is_some()
            || finder.is_confirmed && (new.is_prompted || !old.is_prompted)
            || finder.id.is_some() && (has_its_topic || has_come_to_rest);
        let is_other = old.is_prompted
            && old.session.as_ref().zip(finder.id.as_ref()).is_some_and(|(old, new)| old != new);
        match self.resumed.take_if(|_| is_open) {
            Some((lease, _)) if is_other => lease.release(),
            entry => self.saved = entry,
        }
        is_open
    }

    fn save(&mut self) {
        let is_due = self.is_worth_keeping && self.settle_resumed();
        if is_due && self.saved.as_ref().is_none_or(|(_, saved)| *saved != self.conversation) {
            self.write().or_log("save a conversation for `resume`");
        }
    }

    fn write(&mut self) -> std::io::Result<()> {
        let store = Store::create()?;
        let (lease, saved) = match self.saved.take() {
            Some(entry) => self.saved.insert(entry),
            None => self.saved.insert((store.claim_new()?, Conversation::default())),
        };
        store.save(lease, &self.conversation)?;
        let before = std::mem::replace(saved, self.conversation.clone());
        if let Some(id) = saved.session.as_ref().filter(|&id| Some(id) != before.session.as_ref()) {
            store.supersede(id);
        }
        Ok(())
    }
}
