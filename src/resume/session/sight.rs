//! Tells which conversation the screen shows, after a key that may have led to another.
//!
//! A harness's picker sends no hook and writes no file. So a conversation whose last words have
//! left the screen is in doubt, until they are back or those of another transcript show.

use std::path::PathBuf;
use std::time::Duration;

use super::transcript::{Quote, Shown, Transcript};
use super::{Candidates, Look};
use crate::os::clock;
use crate::resume::Clues;

/// How many of the newest transcripts are compared with the screen, and how much of each.
const TRANSCRIPT_LIMIT: usize = 300;
const TAIL_BYTES: u64 = 32 * 1024;

/// How long after the key a harness may take to draw the other conversation.
const SWITCH_TIME: Duration = Duration::from_secs(5);

#[derive(Default)]
pub struct Sight {
    /// A conversation, and words of it that the screen has shown.
    landmark: Option<(String, Vec<Quote>)>,
    /// The launch takes up a conversation, which has yet to be found.
    is_opening: bool,
    /// The last search found no conversation on the screen.
    is_lost: bool,
    /// The title at the last look that left no doubt.
    topic: String,
    /// The screen at the last look, and at the last search.
    screen: Shown,
    searched: Shown,
}

impl Sight {
    pub fn new(is_opening: bool) -> Self {
        Self { is_opening, ..Self::default() }
    }

    /// A turn or a switch has changed what the screen shows.
    pub fn forget(&mut self) {
        self.landmark = None;
        self.topic.clear();
    }

    pub fn is_in_doubt(&self, clues: &Clues) -> bool {
        let is_opening = self.is_opening && clues.turn().is_none();
        let is_recent = |at: &_| self.is_lost || clock::now() < *at + SWITCH_TIME;
        let has_chosen = clues.chosen_at.filter(is_recent) > clues.turn();
        !clues.summary.in_turn && (is_opening || has_chosen || self.has_other_topic(clues))
    }

    fn has_other_topic(&self, clues: &Clues) -> bool {
        let (title, since) = (&clues.summary.title, clues.summary.since);
        // A harness may rename a conversation by itself, but not for a key.
        let follows_key = clues.key.is_some_and(|(_, at)| at > since);
        follows_key && !self.topic.is_empty() && !title.is_empty() && self.topic != *title
    }

    /// Notes what the screen shows of the conversation that is known to be on it.
    pub(super) fn learn(&mut self, look: &Look, id: Option<&String>) {
        let clues = look.clues;
        self.is_lost = id.is_none();
        if clues.summary.in_turn {
            return self.forget();
        }
        let Some(id) = id else { return };
        if !clues.summary.title.is_empty() {
            clues.summary.title.clone_into(&mut self.topic);
        }
        if self.landmark.as_ref().is_none_or(|(known, _)| known != id) {
            let mut quotes = Quote::of_last_lines(clues.reply());
            let screen =
                if quotes.is_empty() { Shown::default() } else { Shown::of(&(look.rows)()) };
            quotes.retain(|quote| screen.row_of(quote).is_some());
            self.landmark = Some((id.clone(), quotes)).filter(|(_, quotes)| !quotes.is_empty());
        }
    }

    pub(super) fn search(
        &mut self,
        look: &Look,
        last_sure: Option<&String>,
        open: &[(String, PathBuf)],
    ) -> Option<Candidates> {
        let screen = Shown::of(&(look.rows)());
        let is_still = std::mem::replace(&mut self.screen, screen.clone()) == screen;
        let is_due = look.is_last || is_still && (look.clues.is_changing || self.is_opening);
        if is_due && screen != self.searched {
            self.searched = screen.clone();
            let mut found = shown_lowest(look, &screen, open);
            let ids = found.iter().map(|(id, _)| id.clone()).collect::<Vec<_>>();
            found.retain(|(id, _)| ids.len() == 1 || Some(id) == last_sure);
            if !ids.is_empty() {
                self.is_opening = false;
                self.landmark = found.pop().or(self.landmark.take());
                return Some(Candidates::sure(ids));
            }
            self.is_opening &= look.clues.is_changing || look.clues.chosen_at.is_none();
        }
        match &self.landmark {
            Some((id, quotes)) => {
                let is_shown = quotes.iter().any(|quote| screen.row_of(quote).is_some());
                Some(Candidates::sure(is_shown.then(|| id.clone())))
            }
            None => self.has_other_topic(look.clues).then(|| Candidates::sure([])),
        }
    }
}

/// The transcripts whose last words the screen shows. Of several, the lowest was opened last.
fn shown_lowest(
    look: &Look,
    screen: &Shown,
    open: &[(String, PathBuf)],
) -> Vec<(String, Vec<Quote>)> {
    let paths: Vec<PathBuf> = match open {
        [] => look.files.transcripts().into_iter().map(|(_, path)| path).collect(),
        open => open.iter().map(|(_, path)| path.clone()).collect(),
    };
    let on_screen = |path: &PathBuf| {
        let quotes = Transcript::read(path, TAIL_BYTES)?.quotes_on(screen)?;
        Some((look.files.id_of(path).filter(|_| !look.files.is_aside(path))?, quotes))
    };
    let mut found: Vec<_> = paths.iter().take(TRANSCRIPT_LIMIT).filter_map(on_screen).collect();
    let row = |quotes: &[Quote]| quotes.iter().filter_map(|quote| screen.row_of(quote)).max();
    let lowest = found.iter().map(|(_, quotes)| row(quotes)).max();
    found.retain(|(_, quotes)| Some(row(quotes)) == lowest);
    found.sort_by(|a, b| a.0.cmp(&b.0));
    found.dedup_by(|a, b| a.0 == b.0);
    found
}
