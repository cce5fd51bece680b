//! Finds the id of the conversation that a running agent's user is in.
//!
//! Each source gives the candidates that it knows of, or is silent, and `choose` takes the best
//! source's. Every source rests on something that ties an id to this very agent. Being the newest
//! does not.
//!
//! | Source, the best first | Speaks when |
//! |---|---|
//! | Its pid file | The id in it has changed. |
//! | Its hooks | They have told another id. |
//! | Its pid file | It has one. |
//! | Its open files | It has opened another between turns. |
//! | `turn` | A transcript has the turn's prompt and reply. |
//! | `sight` | The user may have switched conversations. |
//! | Its open files | One has been written in this turn, or is the only one and all that there is to go by. |
//! | Its hooks | A turn has begun, or the conversation was cleared. |

pub mod files;
mod sight;
mod transcript;
mod turn;

use std::path::PathBuf;
use std::time::SystemTime;

pub use files::Files;

use super::Clues;
use crate::os::process::Process;
use crate::state::Time;
use sight::Sight;
use turn::TurnSearch;

const ID_LIMIT: usize = 128;

/// An id becomes an argument, and whatever runs in the agent's sandbox can send one.
pub fn is_id(id: &str) -> bool {
    let is_allowed = |c: char| c.is_ascii_alphanumeric() || "_-.".contains(c);
    id.len() <= ID_LIMIT
        && id.starts_with(|c: char| c.is_ascii_alphanumeric())
        && id.chars().all(is_allowed)
}

/// What a source says. With no ids, it knows only that the last one no longer holds.
#[derive(Debug, PartialEq)]
struct Candidates {
    ids: Vec<String>,
    /// Only a prompt ties them to this agent, and another agent may have been sent the same.
    is_provisional: bool,
}

impl Candidates {
    fn sure(ids: impl IntoIterator<Item = String>) -> Self {
        Self { ids: ids.into_iter().collect(), is_provisional: false }
    }
}

/// Of several candidates, only the one that was sure before can be ours.
fn choose(candidates: &Candidates, last_sure: Option<&String>) -> Option<String> {
    match &candidates.ids[..] {
        [one] => Some(one.clone()),
        several => last_sure.filter(|id| several.contains(id)).cloned(),
    }
}

/// All that the sources look at.
pub struct Look<'a> {
    pub files: &'a Files<'a>,
    /// The harness's own processes, none of which started before `began`.
    pub processes: &'a [Process],
    pub began: SystemTime,
    pub clues: &'a Clues,
    pub rows: &'a dyn Fn() -> Vec<String>,
    /// The harness has ended, so no look will follow.
    pub is_last: bool,
}

#[derive(Default)]
pub struct Finder {
    pub id: Option<String>,
    /// A source has spoken for that id, which may at first be only the launch's.
    pub is_confirmed: bool,
    last_sure: Option<String>,
    /// What the pid file, the hooks and the open files said at the last look.
    named: Option<String>,
    told: String,
    open: Vec<(String, PathBuf)>,
    /// The hooks' word outranks a pid file that has not changed since.
    is_told: bool,
    turn_began: Option<Time>,
    turn: TurnSearch,
    sight: Sight,
}

impl Finder {
    /// `id` is the one that the launch names. A launch that `takes_up` a conversation has it looked
    /// for on the screen.
    pub fn new(id: Option<String>, takes_up: bool) -> Self {
        Self { last_sure: id.clone(), id, sight: Sight::new(takes_up), ..Self::default() }
    }

    pub fn look(&mut self, look: &Look) {
        if let Some(candidates) = self.candidates(look) {
            self.id = choose(&candidates, self.last_sure.as_ref());
            self.is_confirmed = self.id.is_some();
            if self.id.is_some() && !candidates.is_provisional {
                self.last_sure.clone_from(&self.id);
            }
        }
        self.sight.learn(look, self.id.as_ref());
    }

    /// Whether only a change can bring another id.
    pub fn is_sure(&self) -> bool {
        self.is_confirmed && self.id == self.last_sure
    }

    /// The hooks' silence is then no sign that the conversation was cleared.
    pub fn forget_told(&mut self) {
        self.told.clear();
    }

    fn candidates(&mut self, look: &Look) -> Option<Candidates> {
        let Look { files, processes, clues, .. } = look;
        let is_new_turn = clues.turn().is_some() && clues.turn() != self.turn_began;
        if is_new_turn {
            self.turn_began = clues.turn();
            self.turn.begin();
        }
        let is_retold = std::mem::replace(&mut self.told, clues.told.session.clone()) != self.told;
        let pid_file = processes.iter().find_map(|process| files.pid_file(process, look.began));
        let named = pid_file.and_then(|file| files.id_in(&files.follow_move(file)?));
        let before = named.clone().and_then(|id| self.named.replace(id));
        if before.is_some() && before != named {
            self.is_told = false;
            return Some(Candidates::sure(named));
        }
        let told = (is_retold || is_new_turn).then(|| self.told_id(files)).flatten();
        if is_retold {
            self.is_told = told.is_some();
        }
        if is_retold && told.is_some() {
            self.turn.end();
            return Some(Candidates::sure(told));
        }
        // The pid file goes as its process ends, and that says nothing of the conversation.
        if self.named.is_some() {
            return named.filter(|_| !self.is_told).map(|id| Candidates::sure([id]));
        }
        if let Some(opened) = self.newly_opened(look) {
            self.turn.end();
            self.sight.forget();
            return Some(opened);
        }
        // Copilot's open file is a lock, which stays behind when its picker opens another session.
        let mut open = self.open.clone();
        open.retain(|(_, path)| files.id_of(path).is_some());
        if let Some(found) = self.turn.search(look, self.last_sure.as_ref(), &open) {
            return Some(found);
        }
        if self.sight.is_in_doubt(clues) {
            let seen = self.sight.search(look, self.last_sure.as_ref(), &open);
            if seen.is_some() {
                self.turn.end();
                return seen;
            }
        }
        let is_cleared = is_retold && self.told.is_empty();
        self.among_open(look)
            .or(told.map(|id| Candidates::sure([id])))
            .or(is_cleared.then(|| Candidates::sure([])))
    }

    /// A side chat's hooks are like any other's, and only its transcript tells it apart.
    fn told_id(&self, files: &Files) -> Option<String> {
        let id = Some(&self.told).filter(|id| is_id(id))?;
        let is_aside = files.table.aside.is_some()
            && self.last_sure.as_ref() != Some(id)
            && files
                .transcripts()
                .iter()
                .any(|(_, path)| files.id_of(path).as_ref() == Some(id) && files.is_aside(path));
        (!is_aside).then(|| id.clone())
    }

    fn newly_opened(&mut self, look: &Look) -> Option<Candidates> {
        let mut open = look.files.open(look.processes);
        open.retain(|(_, path)| !look.files.is_aside(path));
        let before = std::mem::replace(&mut self.open, open);
        let new = self.open.iter().filter(|file| !before.contains(file)).map(|(id, _)| id.clone());
        let is_at_rest = !look.clues.summary.in_turn && !self.turn.is_open();
        Some(Candidates::sure(new)).filter(|new| is_at_rest && !new.ids.is_empty())
    }

    /// After `/clear`, Codex keeps the old conversation open too, and writes no more to it.
    fn among_open(&self, Look { clues, files, .. }: &Look) -> Option<Candidates> {
        let since = clues.turn().filter(|_| self.turn.is_open()).map(turn::written_from);
        let is_written = |path: &PathBuf| since.is_some() && files::modified(path) >= since;
        let has_no_better = self.last_sure.is_none() || since.is_some() && !files.has_transcripts();
        let is_only = self.open.len() == 1 && has_no_better;
        let ids = self.open.iter().filter(|(_, path)| is_only || is_written(path));
        let candidates = Candidates::sure(ids.map(|(id, _)| id.clone()));
        Some(candidates).filter(|candidates| !candidates.ids.is_empty() && !self.is_told)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn of_two_candidates_only_the_one_that_was_sure_is_chosen() {
        let chosen = |ids: &str, last_sure: &str| {
            let candidates = Candidates::sure(ids.split_whitespace().map(str::to_owned));
            choose(&candidates, Some(&last_sure.to_owned())).unwrap_or_default()
        };
        assert_eq!([chosen("a", "b"), chosen("a b", "b")], ["a", "b"]);
        assert_eq!([chosen("a b", "c"), chosen("", "a")], ["", ""]);
    }
}
