//! Finds the rows that keep changing by themselves.
//!
//! A row is followed by its letters, which a spinner or a timer leaves alone. So a spinner is
//! known by what it does, whatever its glyphs and its pace, and even if only its colours turn.

use std::collections::{HashMap, HashSet};
use std::time::Duration;

use super::conversation::{durations, is_caption};
use super::layout::Layout;
use super::look::{Look, Trace, hash};
use super::view::Row;
use crate::state::Time;
use crate::state::timing::{FRAME_LIMIT, REDRAW, STALL, STILL, TICK};

/// The frames of one row, and the changes anywhere, that count as motion if they take longer than
/// a redraw.
const SPINNER_FRAMES: u32 = 3;
const STREAM_FRAMES: u32 = 5;
const CYCLE_LIMIT: usize = 32;
const ROW_LIMIT: usize = 2048;
/// The key under which the input's sign and frame are followed, as if they were one row.
const INPUT_KEY: u64 = 0;

/// What is known of the change between two looks.
#[derive(Clone, Copy)]
pub struct Watch {
    /// When the last prompt was sent. What has moved since before is a clock or a logo.
    pub began: Time,
    /// A key, the wheel or a resize has just come.
    pub is_by_user: bool,
    /// A status line and the input's own look count too, since nothing else may show the work.
    pub is_wary: bool,
}

#[derive(Default)]
pub struct Motion {
    runs: HashMap<u64, Run>,
    /// The program's changes to the conversation, whichever rows they are in.
    stream: Option<Pace>,
    /// A digest of the input's sign and of its frame's colours.
    input_figure: u64,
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
    /// The different frames that the row has had, less their digits.
    figures: Vec<u64>,
    /// The present frame is one that it has had before, but not the one that it came with.
    is_mid_cycle: bool,
    /// The row came as a caption, or with a time that had just begun, so it is taken to tick until
    /// it has failed to.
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
        self.frames >= frames && self.last >= self.first + REDRAW
    }
}

impl Run {
    fn new(figure: u64, now: Time) -> Self {
        Self {
            pace: Pace::step(None, now),
            figures: vec![figure],
            is_mid_cycle: false,
            is_timer: false,
        }
    }

    fn step(&mut self, figure: u64, now: Time) {
        self.pace = Pace::step(Some(self.pace), now);
        let place = self.figures.iter().position(|&old| old == figure);
        self.is_mid_cycle = place > Some(0);
        if place.is_none() && self.figures.len() < CYCLE_LIMIT {
            self.figures.push(figure);
        }
    }

    /// Whether the row began to move after `began`, and has done more than be redrawn.
    fn lasts_since(&self, began: Time) -> bool {
        began <= self.pace.first && (self.is_timer || self.pace.lasts(SPINNER_FRAMES))
    }

    /// Whether the row does more than count or blink.
    fn spins(&self) -> bool {
        self.figures.len() >= 3
    }
}

impl Motion {
    pub fn note(&mut self, look: &Look, layout: &Layout, watch: Watch, now: Time) {
        let present: HashSet<u64> = look.rows.iter().map(|it| it.key).chain([INPUT_KEY]).collect();
        // A clock stays known through a frame that lacks it. The work's own spinner ends by going.
        let stays = |key: &u64, run: &Run| present.contains(key) || run.pace.first < watch.began;
        self.runs.retain(|key, run| stays(key, run) && now <= run.pace.last + STALL);

        let mut has_streamed = false;
        for at in 0..look.rows.len() {
            has_streamed |= self.note_row(at, look, layout, watch, now);
        }
        if has_streamed && !watch.is_by_user {
            self.stream = Some(Pace::step(self.stream, now));
        }
        if watch.is_wary {
            self.note_input(look, layout, watch, now);
        }
    }

    /// Returns whether the row is a new part of the conversation.
    fn note_row(
        &mut self,
        at: usize,
        look: &Look,
        layout: &Layout,
        watch: Watch,
        now: Time,
    ) -> bool {
        let (rows, Trace { key, since, is_recoloured }) = (&layout.view.rows, look.rows[at]);
        let (row, input) = (&rows[at], layout.input.clone().unwrap_or(rows.len()..rows.len()));
        let is_recoloured = is_recoloured && at < input.start;
        if since != now && !is_recoloured || row.text.is_empty() || is_picture(row) {
            return false;
        }
        if Some(at) == look.draft_row || self.runs.len() >= ROW_LIMIT {
            return false;
        }
        let figure =
            hash(&(row.text.replace(char::is_numeric, ""), is_recoloured.then_some(row.colours)));
        // A user's status line has its timer in the footer (claude-2.1.200-status-line-timer).
        let is_status_line = look.is_in_footer(at) && !watch.is_wary;
        let goes_on = |run: &&mut Run| {
            if is_recoloured {
                // A tool's row changes colour too when it ends, but only once.
                now <= run.pace.last + STILL
            } else if run.pace.first < watch.began {
                // A row that was drawn once, or had stopped before the prompt, is no clock
                // (tunacode-api-error).
                let Pace { frames, last, gap, .. } = run.pace;
                frames > 1 && watch.began <= last + gap + TICK || now < watch.began
            } else {
                look.gone.contains(&key)
            }
        };
        match self.runs.get_mut(&key).filter(goes_on) {
            Some(run) if run.pace.last == now || is_status_line && run.figures == [figure] => {
                return false;
            }
            // What counts the user's keys is no timer, but a clock stays one while they type.
            Some(run) if run.spins() || !watch.is_by_user || run.pace.first < watch.began => {
                run.step(figure, now)
            }
            _ if is_recoloured => {}
            _ => {
                let has_just_begun = durations(&row.text).any(|seconds| seconds <= 1.0);
                let is_timer = !is_status_line && (is_caption(row) || has_just_begun);
                self.runs.insert(key, Run { is_timer, ..Run::new(figure, now) });
            }
        }
        !is_recoloured
            && at < input.start
            && self.runs.get(&key).is_some_and(|run| watch.began <= run.pace.first)
    }

    /// Some programs show their work only by a pulse in the input's sign, its frame or its footer.
    fn note_input(&mut self, look: &Look, layout: &Layout, watch: Watch, now: Time) {
        let (Some(input), Some(draft)) = (layout.input.clone(), layout.draft_row()) else { return };
        let rows = &layout.view.rows;
        let sign = rows[draft].text.chars().next().filter(|c| !c.is_alphanumeric());
        // A placeholder's colours are left out, since a drawn cursor may blink in it.
        let is_plain = |row: &&Row| row.is_rule() || !row.text.contains(char::is_alphanumeric);
        let colours: Vec<u64> =
            rows[input.clone()].iter().filter(is_plain).map(|row| row.colours).collect();
        let figure = hash(&(sign, colours));
        let footer_shimmers = look.rows[input.end..].iter().any(|trace| trace.is_recoloured);
        if std::mem::replace(&mut self.input_figure, figure) == figure && !footer_shimmers {
            return;
        }
        // One change before the prompt, or by a key, is not yet the start of a pulse.
        let is_start =
            |run: &Run| !watch.is_by_user && !(run.pace.first..=now).contains(&watch.began);
        match self.runs.get_mut(&INPUT_KEY) {
            Some(run) if run.pace.frames > 1 || is_start(run) => run.step(figure, now),
            _ => _ = self.runs.insert(INPUT_KEY, Run::new(figure, now)),
        }
    }

    pub fn last_change(&self) -> Time {
        self.stream.map_or(Time::ZERO, |pace| pace.last)
    }

    /// Whether this row has been redrawn in place, as one with a timer is.
    pub fn is_ticking(&self, look: &Look, row: usize) -> bool {
        look.rows
            .get(row)
            .and_then(|trace| self.runs.get(&trace.key))
            .is_some_and(|run| run.pace.frames > 1)
    }

    /// Whether a row that began to move after `began` has just turned or ticked again.
    pub fn ticks(&self, began: Time, now: Time) -> bool {
        self.lasting(began).any(|run| run.pace.last == now && run.pace.frames > 1)
    }

    /// The rows that are spinners with a caption, began after `began`, and have just turned again.
    pub fn spinners(&self, look: &Look, began: Time, now: Time) -> impl Iterator<Item = usize> {
        let turns = move |run: &Run| run.lasts_since(began) && run.spins() && run.pace.last == now;
        (0..look.rows.len()).filter(move |&at| {
            self.runs.get(&look.rows[at].key).is_some_and(turns)
                && is_captioned(&look.view.rows[at])
        })
    }

    pub fn streams(&self, now: Time) -> bool {
        self.stream.is_some_and(|pace| pace.last == now && pace.lasts(STREAM_FRAMES))
    }

    /// When all that began to move after `began` has missed its next frame, and is still.
    pub fn still_at(&self, began: Time, counts_timers: bool) -> Time {
        let gap = |run: &Run| {
            if run.is_timer && run.pace.frames <= SPINNER_FRAMES {
                run.pace.gap.max(TICK)
            } else {
                run.pace.gap
            }
        };
        let runs = self.lasting(began).filter(|run| run.spins() || counts_timers);
        let next_frames = runs.map(|run| run.pace.last + STILL.max(gap(run) * 5 / 4));
        next_frames.chain(self.stream.map(|pace| pace.last + STILL)).max().unwrap_or_default()
    }

    /// The end of work is drawn, so a screen that has stopped on a spinner in mid-turn has only
    /// stalled (omp-approve-all).
    pub fn stalled_until(&self, look: &Look, began: Time) -> Option<Time> {
        let drawn = look.rows.iter().map(|trace| trace.since).max();
        let stands = |run: &Run| run.is_mid_cycle && Some(run.pace.last) == drawn;
        let stopped = self.lasting(began).filter(|run| run.spins() && stands(run));
        stopped.map(|run| run.pace.last + STALL).max()
    }

    /// What has streamed so far is no sign of work from now on.
    pub fn restart(&mut self, now: Time) {
        self.stream = Some(Pace::step(None, now));
    }

    fn lasting(&self, began: Time) -> impl Iterator<Item = &Run> {
        self.runs.values().filter(move |run| run.lasts_since(began))
    }
}

/// Whether the row is part of a picture in Braille dots, which takes more of them than a spinner.
fn is_picture(row: &Row) -> bool {
    row.text.matches(|c| matches!(c, '\u{2801}'..='\u{28ff}')).count() >= 5
}

/// Whether the row has words, and so few signs before them that it is no logo.
fn is_captioned(row: &Row) -> bool {
    row.text.chars().position(char::is_alphabetic).is_some_and(|signs| signs <= 4)
}
