//! Where a harness keeps its sessions, and which id each of its files has.

use std::io::{BufReader, Read};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde::Deserialize;
use serde_json::Value;

use super::is_id;
use crate::harness::SessionFiles;
use crate::os;
use crate::os::process::Process;
use crate::resume::launch::{Part, Variables};

const JSON_LIMIT: u64 = 1 << 20;

/// What a JSON file holds, and when it was written.
pub type Dated = (Value, SystemTime);

pub struct Files<'a> {
    pub table: &'a SessionFiles,
    pub directory: PathBuf,
    /// The directory that is searched for transcripts, and the glob from there.
    transcripts: Option<(PathBuf, &'a str)>,
}

impl<'a> Files<'a> {
    /// `variables`, `flags` and `working_directory` are the harness's own.
    pub fn new(
        table: &'a SessionFiles,
        variables: &Variables,
        flags: &[Part],
        working_directory: &Path,
    ) -> Self {
        let named_by = |name: &str| {
            let given = flags.iter().filter(|flag| flag.name() == name).flat_map(Part::values);
            let value = given.last().or(variables.get(name).map(String::as_str));
            Some(working_directory.join(value.filter(|value| !value.is_empty())?))
        };
        let moved = table.moved_by.as_deref().and_then(named_by);
        let home = || named_by("HOME").or_else(os::home).unwrap_or_default();
        let directory =
            moved.map_or_else(|| home().join(&table.directory), |path| path.join(&table.moved_to));
        let elsewhere =
            table.transcripts_by.iter().find_map(|(name, glob)| Some((named_by(name)?, &**glob)));
        let usual = table.transcripts.as_deref().map(|glob| (directory.clone(), glob));
        Self { table, directory, transcripts: elsewhere.or(usual) }
    }

    /// A sandbox may have another directory mounted at the same path.
    pub fn seen_by(mut self, process: &Process) -> Self {
        let searched = self.transcripts.as_mut().map(|(directory, _)| directory);
        for directory in searched.into_iter().chain([&mut self.directory]) {
            let inside = process.path_inside(directory);
            if inside.is_dir() && !os::is_same_file(&inside, directory) {
                *directory = inside;
            }
        }
        self
    }

    pub fn has_transcripts(&self) -> bool {
        self.transcripts.is_some()
    }

    /// What the process's pid file holds. `began` is no later than the process's start.
    pub fn pid_file(&self, process: &Process, began: SystemTime) -> Option<Value> {
        let name = self.table.pid_file.as_ref()?.replace("{pid}", &process.id.pid.to_string());
        let path = self.directory.join(name);
        // Qwen Code's outlives its process, whose pid may be ours by now.
        (modified(&path)? >= began).then(|| first_value(&path))?
    }

    /// All of them, each with its time.
    pub fn pid_files(&self) -> impl Iterator<Item = Dated> {
        let globs = self.table.pid_file.iter().map(|name| name.replace("{pid}", "*"));
        globs.flat_map(|glob| matches(&self.directory, &glob)).filter_map(|path| read_dated(&path))
    }

    /// The pid file of the job that the conversation has moved to, or else the same one. `None`
    /// while that job has no process.
    pub fn follow_move(&self, pid_file: Value) -> Option<Value> {
        let Some(job) = text_at(&pid_file, &self.table.moved_at) else { return Some(pid_file) };
        self.pid_files()
            .map(|(other, _)| other)
            .find(|other| text_at(other, &self.table.job_at) == Some(job))
    }

    pub fn id_in(&self, value: &Value) -> Option<String> {
        text_at(value, &self.table.id_at).filter(|id| is_id(id)).map(str::to_owned)
    }

    /// The sessions that the processes keep open, each with its file.
    pub fn open(&self, processes: &[Process]) -> Vec<(String, PathBuf)> {
        let Some(pattern) = &self.table.open_file else { return Vec::new() };
        let of_process = |process: &Process| {
            let with_id = |path: PathBuf| {
                let id = pattern.group("id", &path.to_string_lossy()).filter(|id| is_id(id))?;
                Some((id, if path.exists() { path } else { process.path_inside(&path) }))
            };
            process.open_files().into_iter().filter_map(with_id).collect::<Vec<_>>()
        };
        let mut open: Vec<_> = processes.iter().flat_map(of_process).collect();
        open.sort();
        open.dedup_by(|a, b| a.0 == b.0);
        open
    }

    /// All transcripts, the newest first.
    pub fn transcripts(&self) -> Vec<(SystemTime, PathBuf)> {
        let paths = self.transcripts.iter().flat_map(|(directory, glob)| matches(directory, glob));
        let mut dated: Vec<_> = paths.filter_map(|path| Some((modified(&path)?, path))).collect();
        dated.sort_by(|a, b| b.cmp(a));
        dated
    }

    pub fn id_of(&self, transcript: &Path) -> Option<String> {
        match &self.table.id_in_path {
            Some(pattern) => {
                pattern.group("id", &transcript.to_string_lossy()).filter(|id| is_id(id))
            }
            None => self.id_in(&first_value(transcript)?),
        }
    }

    /// Whether the file is a subagent's or a side chat's.
    pub fn is_aside(&self, transcript: &Path) -> bool {
        let Some(pattern) = &self.table.aside else { return false };
        let line = os::read_first_line(transcript, JSON_LIMIT).unwrap_or_default();
        pattern.is_in_all_of(&line)
            && !self.table.aside_unless.as_ref().is_some_and(|unless| unless.is_in_all_of(&line))
    }

    /// Whether the harness has anything of that session; `None` if that cannot be told.
    pub fn has_saved(&self, id: &str) -> Option<bool> {
        let glob = self.table.saved.as_ref()?.replace("{id}", id);
        Some(matches(&self.directory, &glob).next().is_some())
    }
}

pub fn modified(path: &Path) -> Option<SystemTime> {
    path.metadata().and_then(|file| file.modified()).ok()
}

pub fn text_at<'a>(value: &'a Value, pointer: &Option<String>) -> Option<&'a str> {
    value.pointer(pointer.as_ref()?)?.as_str()
}

pub fn matches(directory: &Path, glob: &str) -> impl Iterator<Item = PathBuf> + use<> {
    let directory = glob::Pattern::escape(directory.to_string_lossy().trim_end_matches('/'));
    glob::glob(&format!("{directory}/{glob}")).into_iter().flatten().flatten()
}

pub fn read_dated(path: &Path) -> Option<Dated> {
    first_value(path).zip(modified(path))
}

fn first_value(path: &Path) -> Option<Value> {
    let file = BufReader::new(os::open_plain(path).ok()?.take(JSON_LIMIT));
    Value::deserialize(&mut serde_json::Deserializer::from_reader(file)).ok()
}
