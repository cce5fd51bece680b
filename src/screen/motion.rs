//! Tells the motion of work from what moves anyway: a clock, a logo, a blinking cursor, the echo
//! of the user's keys.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::time::Duration;

use super::{Layout, Row};
use crate::state::Time;

/// The longest pause between two frames of anything that counts as moving.
const FRAME_LIMIT: Duration = Duration::from_millis(1300);
/// So many frames of one row, or changes anywhere, over so long, are more than a redraw.
const SPINNER_FRAMES: u32 = 3;
const STREAM_FRAMES: u32 = 5;
const LEAST_SPAN: Duration = Duration::from_millis(250);
const ROW_LIMIT: usize = 2048;

#[derive(Default)]
pub struct Motion {
    /// For each row, its text and when that came onto the screen. Scrolling changes neither.
    rows: Vec<(u64, Time)>,
    /// By a row's letters, which a spinner or a clock leaves alone.
    moving: HashMap<u64, Run>,
    /// Of all changes that are not ambient.
    overall: Option<Run>,
}

/// Frames that have followed one another closely.
#[derive(Clone, Copy)]
struct Run {
    first: Time,
    last: Time,
    gap: Duration,
    frames: u32,
    /// It began when no work was to be expected.
    is_ambient: bool,
    /// Each frame has replaced the one before, and the row has a glyph that spinners use.
    is_in_place: bool,
    has_spinner: bool,
}

impl Run {
    fn step(run: Option<Self>, is_ambient: bool, now: Time) -> Self {
        match run.filter(|run| now <= run.last + FRAME_LIMIT) {
            Some(run) => {
                Self { last: now, gap: now - run.last, frames: run.frames.saturating_add(1), ..run }
            }
            None => Self {
                first: now,
                last: now,
                gap: Duration::ZERO,
                frames: 1,
                is_ambient,
                is_in_place: false,
                has_spinner: false,
            },
        }
    }

    fn lasts(&self, frames: u32) -> bool {
        self.frames >= frames && self.last >= self.first + LEAST_SPAN
    }
}

impl Motion {
    /// `expected` says whether work may be going on, and `prompted` whether any ever was.
    /// `by_user` says that a key or a resize may have caused the changes.
    pub fn note(
        &mut self,
        layout: &Layout,
        expected: bool,
        prompted: bool,
        by_user: bool,
        now: Time,
    ) {
        let mut old: HashMap<u64, Vec<Time>> = HashMap::new();
        for &(text, since) in self.rows.iter().rev() {
            old.entry(text).or_default().push(since);
        }
        let rows = &layout.view.rows;
        let texts = rows.iter().map(|row| hash(&row.text));
        let seen: Vec<(u64, Option<Time>)> =
            texts.map(|text| (text, old.get_mut(&text).and_then(Vec::pop))).collect();
        let has_gone = |at: usize| {
            self.rows
                .get(at)
                .is_some_and(|(text, _)| old.get(text).is_some_and(|left| !left.is_empty()))
        };
        let is_typed_in = |at: usize| {
            layout.input.as_ref().is_some_and(|input| input.contains(&at)) && !rows[at].is_rule()
        };
        self.moving.retain(|_, run| now <= run.last + FRAME_LIMIT);
        let mut has_changed = false;
        for (at, row) in rows
            .iter()
            .enumerate()
            .filter(|&(at, row)| seen[at].1.is_none() && has_news(row) && !is_typed_in(at))
        {
            let (key, has_spinner) = (letters(at, row), has_spinner(row));
            let known = self.moving.get(&key).copied();
            if known.is_some_and(|run| run.last == now) || self.moving.len() >= ROW_LIMIT {
                continue;
            }
            // Work that resumes by itself, as for a queued prompt, has a spinner.
            let run = Run::step(known, !(expected || prompted && has_spinner), now);
            self.moving.insert(
                key,
                Run {
                    is_in_place: known.is_some() && has_gone(at) && (has_spinner || !by_user),
                    has_spinner,
                    ..run
                },
            );
            has_changed |= !run.is_ambient;
        }
        if has_changed {
            let run = Run::step(self.overall, false, now);
            self.overall = Some(Run { frames: run.frames - u32::from(by_user), ..run });
        }
        self.rows = seen.into_iter().map(|(text, since)| (text, since.unwrap_or(now))).collect();
    }

    /// When this row's text came onto the screen.
    pub fn since(&self, row: usize) -> Time {
        self.rows.get(row).map_or(Time::ZERO, |&(_, since)| since)
    }

    /// Whether this row has been redrawn in place, as a status line with a timer is.
    pub fn is_ticking(&self, at: usize, row: &Row) -> bool {
        self.moving.get(&letters(at, row)).is_some_and(|run| run.is_in_place)
    }

    /// Whether some row turns in place. Unless `expected`, it needs a spinner's glyph too.
    pub fn spins(&self, expected: bool, now: Time) -> bool {
        let spins = |run: &Run| {
            !run.is_ambient
                && run.is_in_place
                && run.lasts(SPINNER_FRAMES)
                && (expected || run.has_spinner)
        };
        self.moving.values().any(|run| run.last == now && spins(run))
    }

    pub fn streams(&self, now: Time) -> bool {
        self.overall.is_some_and(|run| run.last == now && run.lasts(STREAM_FRAMES))
    }

    /// When the screen counts as still, given the least that it has to be so for.
    pub fn still_at(&self, least: Duration) -> Time {
        self.overall.map_or(Time::ZERO, |run| {
            // One frame tells no pace.
            let pace = if run.frames > 2 { run.gap } else { Duration::ZERO };
            run.last + (pace + pace / 2).max(least)
        })
    }

    pub fn restart(&mut self, now: Time) {
        self.overall = Some(Run::step(None, false, now));
    }

    /// The turn is over, so its frames must not count towards the next.
    pub fn rest(&mut self) {
        self.overall = None;
        self.moving.retain(|_, run| run.is_ambient);
    }
}

fn hash(value: &impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

/// A row with none, as in a logo, is known by its place.
fn letters(at: usize, row: &Row) -> u64 {
    let letters: String = row.text.chars().filter(|c| c.is_alphabetic()).collect();
    if letters.is_empty() { hash(&at) } else { hash(&letters) }
}

/// A picture in Braille dots, unlike a spinner, takes many of them.
fn has_news(row: &Row) -> bool {
    !row.text.is_empty() && row.text.matches(|c| matches!(c, '\u{2801}'..='\u{28ff}')).count() < 5
}

fn has_spinner(row: &Row) -> bool {
    let is_spinner = |c: char| matches!(c, '\u{2801}'..='\u{28ff}' | '◐'..='◓' | '◜'..='◟' | '✢'..='✽' | '\u{1f311}'..='\u{1f318}');
    row.text.chars().take(6).filter(|&c| is_spinner(c)).count() == 1
}
