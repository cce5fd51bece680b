//! Applies one TOML file, key by key, so that one bad key costs only itself.

use std::path::Path;

use toml::de::DeTable;

use super::keys::{self, Value};
use super::{Config, Problem, WORDS_KEY};
use crate::settings::NoticeProtocol;
use crate::state::State;

const AIBOX_FORMAT: &str = "{state_symbol}{project}:{window} — {directory}";
/// Past this the rest is not read: each problem takes a pass over the file, to find its line.
const PROBLEM_LIMIT: usize = 100;

#[derive(Clone, Copy, PartialEq)]
pub enum FileKind {
    User,
    Project,
    Aibox,
}

struct Loader<'a> {
    config: &'a mut Config,
    path: &'a Path,
    text: &'a str,
    kind: FileKind,
}

pub fn apply(config: &mut Config, path: &Path, text: &str, kind: FileKind) {
    if let Err(cause) = super::limits::check(text) {
        return config.problems.push(Problem { file: path.to_owned(), line: None, cause });
    }
    let mut reader = Loader { config, path, text, kind };
    match DeTable::parse(text) {
        Ok(table) if kind == FileKind::Aibox => reader.aibox(table.get_ref()),
        Ok(table) => reader.table(&[], table.get_ref()),
        Err(error) => {
            reader.complain(error.span().map_or(0, |span| span.start), error.message().to_owned());
        }
    }
}

impl Loader<'_> {
    fn aibox(&mut self, root: &DeTable) {
        let find = |path: &[&str]| -> Option<&Value> {
            let first = root.get(path[0])?;
            path[1..].iter().try_fold(first, |value, key| value.get_ref().get(*key))
        };
        if let Some(name) = find(&["aibox", "project_name"]).or(find(&["container", "name"])) {
            self.entry(&["project"], name.span().start, name);
        }
        if let Some(title) = find(&["customization", "tmux", "title"]) {
            let settings = &mut self.config.settings.title;
            settings.format = AIBOX_FORMAT.parse().unwrap_or_default();
            settings.done_until_seen = false;
            settings.window_is_harness = true;
            settings.repository_is_remote = true;
            self.credit_aibox(&["title.format", "title.done-until-seen"]);
            self.entry(&["title"], title.span().start, title);
        }
        if let Some(notifications) = find(&["customization", "tmux", "notifications"]) {
            self.config.settings.notifications.protocol = NoticeProtocol::Osc9;
            self.config.settings.notifications.by_window = true;
            self.config.settings.notifications.states = vec![State::Question, State::Error];
            self.credit_aibox(&["notifications.protocol", "notifications.states"]);
            self.entry(&["notifications"], notifications.span().start, notifications);
        }
    }

    fn credit_aibox(&mut self, keys: &[&str]) {
        let origin = format!("aibox's default, for {}", self.path.display());
        self.config.origins.extend(keys.iter().map(|&key| (key.to_owned(), origin.clone())));
    }

    fn table(&mut self, path: &[&str], table: &DeTable) {
        for (key, value) in table {
            if self.config.problems.len() >= PROBLEM_LIMIT {
                return;
            }
            self.entry(&[path, &[key.get_ref()]].concat(), key.span().start, value);
        }
    }

    fn entry(&mut self, path: &[&str], offset: usize, value: &Value) {
        if let Some(table) = value.get_ref().as_table().filter(|_| keys::is_table(path)) {
            return self.table(path, table);
        }
        let key = path.join(".");
        if self.kind != FileKind::User && keys::USER_ONLY.contains(&key.as_str()) {
            return self.complain(offset, format!("`{key}` counts only in your own config file"));
        }
        if let Err(cause) = keys::set(&mut self.config.settings, path, value) {
            return self.complain(offset, cause);
        }
        match key.as_str() {
            "title.format" => {
                self.config.settings.title.window_is_harness = self.kind == FileKind::Aibox;
            }
            "project" => {
                self.config.settings.project =
                    self.config.settings.project.as_deref().map(crate::text::clean)
            }
            "notifications.states" => {
                let mut seen = std::collections::BTreeSet::new();
                self.config.settings.notifications.states.retain(|&state| seen.insert(state));
            }
            WORDS_KEY => self.config.words_from_project = self.kind != FileKind::User,
            _ => {}
        }
        self.config.origins.insert(key, self.path.display().to_string());
    }

    fn complain(&mut self, offset: usize, cause: String) {
        if self.config.problems.len() < PROBLEM_LIMIT {
            let line = 1 + self.text.bytes().take(offset).filter(|&byte| byte == b'\n').count();
            let file = self.path.to_owned();
            self.config.problems.push(Problem { file, line: Some(line), cause });
        }
    }
}
