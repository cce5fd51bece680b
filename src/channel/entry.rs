//! What is published about one agent: what `status`, `explain` and tmux show. A sandbox may have
//! written it, so it names no command and no variable.

use serde::{Deserialize, Serialize};

use super::{Pane, Stored};
use crate::os::process::ProcessId;
use crate::os::tty::Mark;
use crate::settings::TitleSettings;
use crate::state::{QuestionKind, State, Summary, Time};
use crate::supervisor::{Grounds, LogEntry};
use crate::text::{clean, clean_lines};
use crate::title::{self, Place};

/// The version of the runtime files. A file of any other version is not read, so a new one hides
/// the agents that ran before an upgrade. A new field has a default, and needs no new version.
const VERSION: u32 = 4;
const EARLIER_LIMIT: usize = 32;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "u32", into = "u32")]
pub struct Version;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Entry {
    pub version: Version,
    /// `None` for a pane that has no wrapper.
    pub wrapper: Option<ProcessId>,
    /// The wrapper that this one was started under.
    pub outer: Option<ProcessId>,
    pub tty: Option<String>,
    pub pane: Option<Pane>,
    /// The program is stopped, so its pane is the shell's.
    pub suspended: bool,
    /// When the program ended, once it has.
    pub ended_at: Option<Time>,
    /// Outside tmux, the shell in whose terminal an exit state stays on show.
    pub shell: Option<ProcessId>,
    /// The times of that terminal or pane, once its prompt has been drawn. A later read is a key.
    pub quiet: Option<Mark>,
    pub summary: Summary,
    /// The states before, oldest first, so that a watcher misses none that was brief.
    pub earlier: Vec<Moment>,
    pub place: Place,
    pub look: TitleSettings,
    pub notifies_by_window: bool,
    pub evidence: Vec<LogEntry>,
    pub grounds: Grounds,
    /// For a pane with no wrapper. It has a file of its own.
    #[serde(skip)]
    pub stored: Option<Box<Stored>>,
    /// The key of the outer wrapper whose terminal this agent is shown in.
    #[serde(skip)]
    pub shown_by: Option<String>,
    /// The index of the wrapper's far window that this row stands for.
    #[serde(skip)]
    pub window: Option<u32>,
    /// The id by which `resume` opens it, if it goes on in its harness's background.
    #[serde(skip)]
    pub background: Option<String>,
    /// What the list calls it, and its number among those of its name. Only a list's rows have it.
    #[serde(skip)]
    pub id: Option<(String, u32)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Moment {
    pub state: State,
    pub kind: Option<QuestionKind>,
    pub unseen: bool,
    pub since: Time,
}

impl Entry {
    /// How its files' names begin. That is with the process which it cannot outlive.
    pub fn key(&self) -> String {
        match (self.shell, self.wrapper) {
            (Some(shell), Some(wrapper)) => format!("{shell}.run{}", wrapper.pid),
            (_, Some(wrapper)) => wrapper.to_string(),
            (_, None) => self.pane.as_ref().map(Pane::key).unwrap_or_default(),
        }
    }

    /// Tells it from every other row of `status`.
    pub fn row_key(&self) -> String {
        let key = self.background.clone().unwrap_or_else(|| self.key());
        self.window.map_or(key.clone(), |index| format!("{key}:{index}"))
    }

    /// A row for each of its far windows that needs the user.
    pub fn far_rows(&self) -> impl Iterator<Item = Self> {
        self.summary.far_agents().map(|(window, summary)| Self {
            summary,
            window: Some(window.index),
            earlier: Vec::new(),
            evidence: Vec::new(),
            grounds: Grounds::default(),
            ..self.clone()
        })
    }

    /// Whether the user has typed where it has exited, or has closed that terminal.
    pub fn is_left_behind(&self) -> bool {
        let is_here = self.shell.is_none_or(ProcessId::is_local);
        let uses = self
            .quiet
            .zip(self.tty.as_deref())
            .filter(|_| is_here)
            .map(|(mark, tty)| mark.uses(tty.as_ref()));
        uses.is_some_and(|uses| uses.is_none_or(|(is_read, _)| is_read))
    }

    pub fn pid(&self) -> Option<i32> {
        self.wrapper.map(|wrapper| wrapper.pid)
    }

    pub fn name(&self) -> String {
        title::name(&self.summary, &self.place)
    }

    pub fn id(&self) -> String {
        self.id.as_ref().map_or_else(|| self.name(), |(id, _)| id.clone())
    }

    /// Whether that is its id, whole or as a narrow list cuts it, or was when it shared its name.
    pub fn has_id(&self, text: &str) -> bool {
        let is_it = |(id, number): &(String, u32)| {
            let cut = text.split_once('…');
            text == id
                || cut.is_some_and(|(start, end)| id.starts_with(start) && id.ends_with(end))
                || *number > 0 && text == format!("{}.{number}", self.name())
        };
        self.id.as_ref().is_some_and(is_it)
    }

    /// The shortest way to name it to a command. A pane outlives its wrapper.
    pub fn handle(&self) -> String {
        let pid = self.pid().filter(|_| !self.has_exited() || self.pane.is_none());
        let pane = || Some(self.pane.as_ref()?.id.clone());
        pid.map(|pid| pid.to_string()).or_else(pane).unwrap_or_default()
    }

    /// Whether this is only the state that a program has left behind.
    pub fn has_exited(&self) -> bool {
        self.ended_at.is_some()
    }

    pub fn show(&mut self, summary: &Summary, evidence: Vec<LogEntry>, grounds: &Grounds) {
        let Summary { state, kind, unseen, since, .. } = self.summary;
        if since != summary.since && since != Time::ZERO {
            self.earlier.push(Moment { state, kind, unseen, since });
        }
        if self.earlier.len() > EARLIER_LIMIT {
            // The last time of each state stays, whatever has come since.
            let recurs = |at: &usize| {
                self.earlier[at + 1..].iter().any(|later| later.state == self.earlier[*at].state)
            };
            self.earlier.remove((0..EARLIER_LIMIT).find(recurs).unwrap_or(0));
        }
        self.summary = summary.clone();
        self.evidence = evidence;
        self.grounds = grounds.clone();
    }

    /// Whether tmux would show the same for both.
    pub fn looks_like(&self, other: &Self) -> bool {
        (&self.summary, &self.place, &self.look, self.suspended)
            == (&other.summary, &other.place, &other.look, other.suspended)
    }

    /// The entry as it was at that time, less the words. `None` if it was not there yet.
    pub fn at(&self, time: Time) -> Option<Self> {
        let mut entry = self.clone();
        if time < self.summary.since {
            let &Moment { state, kind, unseen, since } =
                self.earlier.iter().rfind(|moment| moment.since <= time)?;
            let (message, detail, last_result) = Default::default();
            entry.summary = Summary {
                state,
                kind,
                unseen,
                since,
                message,
                detail,
                last_result,
                ..entry.summary
            };
            entry.ended_at = None;
        }
        Some(entry)
    }

    /// Makes sure of all that the rest of ray-wrap takes for granted, whoever wrote the file.
    pub(super) fn vetted(mut self, key: &str, now: Time) -> Option<Self> {
        self.summary.clean();
        self.summary.since = self.summary.since.min(now);
        self.earlier.truncate(EARLIER_LIMIT);
        self.summary.far_windows.iter_mut().for_each(|window| window.since = window.since.min(now));
        self.evidence.iter_mut().for_each(|entry| entry.text = clean(&entry.text));
        self.grounds.rule = clean(&self.grounds.rule);
        self.grounds.rows = clean_lines(&self.grounds.rows);
        (self.key() == key && self.pane.as_ref().is_none_or(Pane::has_valid_id)).then_some(self)
    }
}

impl TryFrom<u32> for Version {
    type Error = &'static str;

    fn try_from(version: u32) -> Result<Self, Self::Error> {
        (version == VERSION).then_some(Self).ok_or("another version of ray-wrap wrote it")
    }
}

impl From<Version> for u32 {
    fn from(_: Version) -> Self {
        VERSION
    }
}
