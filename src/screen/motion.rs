//! The screen's only memory: when each row came, and which rows keep changing.
//!
//! A row is followed by its letters, which a spinner or a timer leaves alone. So a spinner is
//! known by what it does, whatever its glyphs and its pace, and even if only its colours turn.

use std::collections::{HashMap, HashSet};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::time::Duration;

use super::conversation::{durations, is_caption};
use super::layout::letters;
use super::{Layout, Row};
use crate::state::Time;

/// The longest pause between two frames of anything that counts as moving.
const FRAME_LIMIT: Duration = Duration::from_millis(2500);
/// The same for a spinner whose program is too busy to draw.
const STALL_LIMIT: Duration = Duration::from_secs(5);
/// The same for one that only changes its colours, as a tool's row also does once it has ended.
const SHIMMER_LIMIT: Duration = Duration::from_millis(500);
/// So many frames of one row, or changes anywhere, over so long, are more than a redraw.
const SPINNER_FRAMES: u32 = 3;
const STREAM_FRAMES: u32 = 5;
const LEAST_SPAN: Duration = Duration::from_millis(250);
const TICK: Duration = Duration::from_secs(1);
const CYCLE_LIMIT: usize = 32;
const ROW_LIMIT: usize = 2048;

/// Who has changed the screen since the last look.
#[derive(Clone, Copy, PartialEq)]
pub enum Cause {
    /// A key, the wheel or a resize has just come.
    User,
    Program,
}

#[derive(Default)]
pub struct Motion {
    rows: Vec<Age>,
    runs: HashMap<u64, Run>,
    /// The program's changes to the conversation, whichever rows they are in.
    stream: Option<Pace>,
}

/// A row's text, its letters, and when that came onto the screen. Scrolling changes none of them.
#[derive(Clone, Copy)]
struct Age {
    text: u64,
    letters: u64,
    since: Time,
    colours: u64,
}

/// Frames that have followed one another closely.
#[derive(Clone, Copy)]
struct Pace {
    first: Time,
    last: Time,
    gap: Duration,
    frames: u32,
}

/// The frames of one row, each in the place of the one before.
struct Run {
    pace: Pace,
    /// The different frames that it has had, less their digits, and the present one.
    figures: Vec<u64>,
    figure: u64,
    /// The present frame is one that it has had before, but not the one that it came with.
    is_mid_cycle: bool,
    is_captioned: bool,
    is_in_footer: bool,
    /// It came as a caption, or with a time that had just begun, so it is taken to tick until it
    /// has failed to.
    is_timer: bool,
}

impl Pace {
    fn step(old: Option<Self>, now: Time) -> Self {
        match old.filter(|old| now <= old.last + FRAME_LIMIT) {
            Some(old) => {
                Self { last: now, gap: now - old.last, frames: old.frames.saturating_add(1), ..old }
            }
            None => Self { first: now, last: now, gap: Duration::ZERO, frames: 1 },
        }
    }

    fn lasts(&self, frames: u32) -> bool {
        self.frames >= frames && self.last >= self.first + LEAST_SPAN
    }
}

impl Run {
    fn step(&mut self, figure: u64, now: Time) {
        self.pace = Pace::step(Some(self.pace), now);
        let place = self.figures.iter().position(|&old| old == figure);
        (self.figure, self.is_mid_cycle) = (figure, place > Some(0));
        if place.is_none() && self.figures.len() < CYCLE_LIMIT {
            self.figures.push(figure);
        }
    }

    /// It does more than count or blink.
    fn spins(&self) -> bool {
        self.figures.len() >= 3
    }
}

impl Motion {
    /// What has moved since before `began` is a clock or a logo, and no part of the stream.
    pub fn note(&mut self, layout: &Layout, cause: Cause, began: Time, now: Time) {
        let mut old: HashMap<u64, Vec<&Age>> = HashMap::new();
        self.rows.iter().rev().for_each(|age| old.entry(age.text).or_default().push(age));
        let rows = &layout.view.rows;
        let age = |(at, row): (usize, &Row)| {
            let text = hash(&row.text);
            let known = old.get_mut(&text).and_then(Vec::pop).copied();
            known.unwrap_or_else(|| Age {
                text,
                letters: key_of(at, row),
                since: now,
                colours: row.colours,
            })
        };
        let mut ages: Vec<Age> = rows.iter().enumerate().map(age).collect();
        let gone: HashSet<u64> = old.values().flatten().map(|age| age.letters).collect();
        let input = layout.input.clone().unwrap_or(rows.len()..rows.len());
        let draft = layout.draft_row().unwrap_or(rows.len());
        let is_draft = |at: usize| at == draft || input.contains(&at) && at == layout.view.cursor.0;

        let present: HashSet<u64> = ages.iter().map(|age| age.letters).collect();
        // A clock stays known through a frame that lacks it. The work's own spinner ends by going.
        let stays = |key: &u64, run: &Run| present.contains(key) || run.pace.first < began;
        let limit = |run: &Run| if run.spins() { STALL_LIMIT } else { FRAME_LIMIT };
        self.runs.retain(|key, run| stays(key, run) && now <= run.pace.last + limit(run));
        let mut has_streamed = false;
        for (at, row) in rows.iter().enumerate() {
            let Age { letters: key, since, colours, .. } = ages[at];
            ages[at].colours = row.colours;
            let is_recoloured = colours != row.colours && began <= since && at < input.start;
            if since != now && !is_recoloured || is_picture(row) || is_draft(at) {
                continue;
            }
            let figure = hash(&(
                row.text.replace(char::is_numeric, ""),
                is_recoloured.then_some(row.colours),
            ));
            let is_full = self.runs.len() >= ROW_LIMIT;
            let is_same = |run: &&mut Run| match is_recoloured {
                true => now <= run.pace.last + SHIMMER_LIMIT,
                false => gone.contains(&key) || run.pace.first < began,
            };
            let known = self.runs.get_mut(&key).filter(is_same);
            let is_in_footer = at >= input.end || at > draft && !row.is_rule();
            let only_counts = known.as_ref().is_some_and(|run| run.figure == figure);
            // A status line has its timer in the footer (claude-2.1.200-status-line-timer), or
            // among other figures (hermes-api-error).
            let has_figures =
                row.text.split(' ').filter(|word| word.contains(char::is_numeric)).count() > 2;
            let is_status_line = only_counts && (is_in_footer || has_figures);
            if is_status_line || known.as_ref().is_some_and(|run| run.pace.last == now) || is_full {
                continue;
            }
            if let Some(run) = known.filter(|run| run.spins() || cause == Cause::Program) {
                run.step(figure, now);
                // A notice may fade out long after the work.
                run.is_captioned &= !is_recoloured || row.text.ends_with('…');
            } else if !is_recoloured {
                let is_timer = at < input.start
                    && !has_figures
                    && (is_caption(row) || durations(&row.text).any(|seconds| seconds <= 1.0));
                let run = Run {
                    pace: Pace::step(None, now),
                    figures: vec![figure],
                    figure,
                    is_mid_cycle: false,
                    is_captioned: is_captioned(row),
                    is_in_footer,
                    is_timer,
                };
                self.runs.insert(key, run);
            }
            has_streamed |= !is_recoloured
                && self.runs.get(&key).is_some_and(|run| began <= run.pace.first)
                && (at < input.start || row.is_rule() && at < input.end);
        }
        if has_streamed && cause == Cause::Program {
            self.stream = Some(Pace::step(self.stream, now));
        }

        self.rows = ages;
    }

    /// When this row's text came onto the screen.
    pub fn since(&self, row: usize) -> Time {
        self.rows.get(row).map_or(Time::ZERO, |age| age.since)
    }

    pub fn last_change(&self) -> Time {
        self.stream.map_or(Time::ZERO, |pace| pace.last)
    }

    /// Whether this row has been redrawn in place, as one with a timer is.
    pub fn is_ticking(&self, row: usize) -> bool {
        self.rows
            .get(row)
            .and_then(|age| self.runs.get(&age.letters))
            .is_some_and(|run| run.pace.frames > 1)
    }

    /// Whether a row that began to move after `began` has just turned or ticked again.
    pub fn ticks(&self, began: Time, now: Time) -> bool {
        self.lasting(began).any(|run| run.pace.last == now && run.pace.frames > 1)
    }

    /// The same, for a spinner with a caption only.
    pub fn spins(&self, began: Time, counts_footer: bool, now: Time) -> bool {
        let is_spinner =
            |run: &Run| run.spins() && run.is_captioned && (counts_footer || !run.is_in_footer);
        self.lasting(began).any(|run| run.pace.last == now && is_spinner(run))
    }

    pub fn streams(&self, now: Time) -> bool {
        self.stream.is_some_and(|pace| pace.last == now && pace.lasts(STREAM_FRAMES))
    }

    /// When all that began to move after `began` has missed its next frame, and has been still
    /// for the `least` time.
    pub fn still_at(&self, began: Time, counts_timers: bool, least: Duration) -> Time {
        let gap = |run: &Run| {
            if run.is_timer && run.pace.frames <= SPINNER_FRAMES {
                run.pace.gap.max(TICK)
            } else {
                run.pace.gap
            }
        };
        let runs = self.lasting(began).filter(|run| run.spins() || counts_timers);
        let next_frames = runs.map(|run| run.pace.last + least.max(gap(run) * 5 / 4));
        next_frames.chain(self.stream.map(|pace| pace.last + least)).max().unwrap_or_default()
    }

    /// The end of work is drawn, so a screen that has stopped on a spinner in mid-turn has only
    /// stalled (omp-approve-all).
    pub fn stalled_until(&self, began: Time) -> Option<Time> {
        let drawn = self.rows.iter().map(|age| age.since).max();
        let stands = |run: &Run| run.is_mid_cycle && Some(run.pace.last) == drawn;
        let stopped = self
            .lasting(began)
            .filter(|run| run.spins() && run.pace.lasts(STREAM_FRAMES) && stands(run));
        stopped.map(|run| run.pace.last + STALL_LIMIT).max()
    }

    /// What has streamed so far is no sign of work from now on.
    pub fn restart(&mut self, now: Time) {
        self.stream = Some(Pace::step(None, now));
    }

    fn lasting(&self, began: Time) -> impl Iterator<Item = &Run> {
        self.runs.values().filter(move |run| {
            began <= run.pace.first && (run.is_timer || run.pace.lasts(SPINNER_FRAMES))
        })
    }
}

fn hash(value: &impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

/// A row with no letters is known by its place.
fn key_of(at: usize, row: &Row) -> u64 {
    let letters = letters(&row.text);
    if letters.is_empty() { hash(&at) } else { hash(&letters) }
}

/// Or an empty row. A picture in Braille dots, unlike a spinner, takes many of them.
fn is_picture(row: &Row) -> bool {
    row.text.is_empty() || row.text.matches(|c| matches!(c, '\u{2801}'..='\u{28ff}')).count() >= 5
}

/// Whether it has words, and so few signs before them that it is no logo.
fn is_captioned(row: &Row) -> bool {
    row.text.chars().position(char::is_alphabetic).is_some_and(|signs| signs <= 4)
}
