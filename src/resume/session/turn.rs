//! Finds the transcript that has been written during a turn, and holds its prompt and its reply.

use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use super::files::modified;
use super::transcript::{Quote, Shown, Transcript};
use super::{Candidates, Look};
use crate::channel::Runtime;
use crate::os::clock;
use crate::os::process::ProcessId;
use crate::state::Time;

/// A file's time is coarser than the clock, and a prompt may be stored just before it shows.
const TIME_MARGIN: Duration = Duration::from_secs(2);
const TAIL_BYTES: u64 = 128 * 1024;
/// After each listing of all transcripts, this many times as long passes before the next.
const REST_FACTOR: u32 = 4;
/// Once a turn is well under way, the listings are rarer still.
const LONG_REST: (Duration, u32) = (Duration::from_secs(3), 100);

pub fn written_from(began: Time) -> SystemTime {
    clock::wall_time(began) - TIME_MARGIN
}

#[derive(Default)]
pub struct TurnSearch {
    /// The last turn has yet to be tied to a session for good.
    is_open: bool,
    /// The id and the transcript that were last found, which is read before any listing.
    found: Option<(String, PathBuf)>,
    /// The state of the last listing, by its start, and when the next may come in that state.
    rest: Option<(Time, Time)>,
    /// What that listing found.
    listed: Vec<(String, PathBuf)>,
}

/// How much of the turn a transcript holds.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Fit {
    Nothing,
    Prompt,
    /// The turn's last words are on the screen, though each is too short to tell by.
    Shown,
    /// The input may have shown a paste or an attachment by a placeholder.
    Reply,
    Both,
}

impl TurnSearch {
    pub fn begin(&mut self) {
        self.is_open = true;
    }

    pub fn end(&mut self) {
        self.is_open = false;
    }

    pub fn is_open(&self) -> bool {
        self.is_open
    }

    /// A harness that has transcripts `open` can be in no other.
    pub(super) fn search(
        &mut self,
        look: &Look,
        last_sure: Option<&String>,
        open: &[(String, PathBuf)],
    ) -> Option<Candidates> {
        let summary = &look.clues.summary;
        let since = written_from(look.clues.turn().filter(|_| self.is_open)?);
        // A key between turns may have led to another conversation.
        if look.clues.chosen_at > look.clues.turn() && !summary.in_turn {
            self.is_open = false;
        }
        let is_worth_a_look = summary.in_turn || look.clues.is_changing || look.is_last;
        if !look.files.has_transcripts() || !is_worth_a_look {
            return None;
        }
        let prompt = Quote::of(&look.clues.told.prompt);
        let reply = Quote::of_last_lines(look.clues.reply());
        // During a turn, the rows are those from before it.
        let is_shown = !summary.in_turn && self.is_open;
        let screen = if is_shown { Shown::of(&(look.rows)()) } else { Shown::default() };
        let fit_of = |path: &Path| {
            let transcript = Transcript::read(path, TAIL_BYTES)?;
            let shown = transcript.quotes_on(&screen).map_or(Fit::Nothing, |_| Fit::Shown);
            Some((fit(&transcript, prompt.as_ref(), &reply).max(shown), transcript))
        };
        let enough = if reply.is_empty() { Fit::Prompt } else { Fit::Both };
        if let Some((id, path)) = self.found.as_ref().filter(|(id, _)| Some(id) == last_sure)
            && modified(path) >= Some(since)
            && fit_of(path).is_some_and(|(fit, _)| fit >= enough)
        {
            self.is_open &= summary.in_turn;
            return Some(Candidates::sure([id.clone()]));
        }
        let written = self.written(look, since, open);
        let mut fits: Vec<_> = written.iter().filter_map(|it| Some((fit_of(&it.1)?, it))).collect();
        let best = fits.iter().map(|((fit, _), _)| *fit).max()?;
        fits.retain(|((fit, _), _)| *fit == best && best > Fit::Nothing);
        // A turn of a side chat or a subagent leaves its parent the conversation to resume.
        let has_aside = fits.iter().any(|(_, (_, path))| look.files.is_aside(path));
        fits.retain(|(_, (_, path))| !look.files.is_aside(path));
        let is_provisional = best == Fit::Prompt;
        if is_provisional {
            // Pi stores nothing before its first reply, so the only candidate may be another's.
            let is_new = |id: &String| Some(id) != last_sure && !self.has_found(id);
            let has_gone_on = |transcript: &Transcript| {
                prompt.as_ref().is_none_or(|it| !it.is_long() && !transcript.ends_with(it))
            };
            let is_anothers = |((_, transcript), (id, _)): &((_, Transcript), &(String, _))| {
                open.is_empty() && is_new(id) && (has_gone_on(transcript) || is_taken(id))
            };
            if fits.iter().all(is_anothers) {
                fits.clear();
            }
        }
        if let [(_, file)] = fits[..] {
            self.found = Some(file.clone());
            self.is_open &= is_provisional;
        }
        let ids: Vec<String> = fits.iter().map(|(_, (id, _))| id.clone()).collect();
        let is_outdated = !reply.is_empty()
            && !has_aside
            && open.is_empty()
            && last_sure.is_some_and(|sure| written.iter().all(|(id, _)| id != sure));
        (!ids.is_empty() || is_outdated).then_some(Candidates { ids, is_provisional })
    }

    fn has_found(&self, id: &str) -> bool {
        self.found.as_ref().is_some_and(|(found, _)| found == id)
    }

    /// The last listing stands in for another that would come too soon.
    fn written(
        &mut self,
        look: &Look,
        since: SystemTime,
        open: &[(String, PathBuf)],
    ) -> Vec<(String, PathBuf)> {
        if !open.is_empty() {
            return open.iter().filter(|it| modified(&it.1) >= Some(since)).cloned().collect();
        }
        let (state, start) = (look.clues.summary.since, clock::now());
        if !look.is_last && self.rest.is_some_and(|(of, until)| of == state && start < until) {
            return self.listed.clone();
        }
        let recent = look.files.transcripts().into_iter().take_while(|(time, _)| *time >= since);
        self.listed =
            recent.filter_map(|(_, path)| Some((look.files.id_of(&path)?, path))).collect();
        let end = clock::now();
        let (least, factor) =
            if look.clues.is_changing { (Duration::ZERO, REST_FACTOR) } else { LONG_REST };
        self.rest = Some((state, end + least.max(end.saturating_sub(start) * factor)));
        self.listed.clone()
    }
}

fn fit(transcript: &Transcript, prompt: Option<&Quote>, reply: &[Quote]) -> Fit {
    let mut lines = reply.iter().filter(|line| transcript.holds(line)).peekable();
    match (prompt.is_some_and(|prompt| transcript.holds(prompt)), lines.peek().is_some()) {
        (true, true) => Fit::Both,
        (true, false) => Fit::Prompt,
        (false, _) if lines.any(Quote::is_long) => Fit::Reply,
        (false, _) => Fit::Nothing,
    }
}

fn is_taken(id: &str) -> bool {
    let others = Runtime::existing().map(|runtime| runtime.entries()).unwrap_or_default();
    others.iter().any(|other| {
        other.summary.session == id
            && other.wrapper != Some(ProcessId::own())
            && !other.has_exited()
    })
}
