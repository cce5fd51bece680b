//! The screen that the program has drawn, and the shapes on it. It knows no harness.
//!
//! Output is only queued as it passes. It is rendered when the program pauses, with bounded work
//! a second: of a flood, only the end is.

mod dialog;
mod layout;
mod motion;
mod view;

use std::collections::VecDeque;
use std::time::Duration;

use avt::ansi::Function;

pub use dialog::Dialog;
pub use layout::Layout;
pub use motion::Motion;
pub use view::{Row, View};

use crate::state::Time;

/// Columns and rows. A larger screen is not read.
const SIZE_LIMIT: (u16, u16) = (1000, 500);
/// After this long without output, a frame has ended.
const PAUSE: Duration = Duration::from_millis(20);
/// The least time between two looks, and the most that output waits for one.
const INTERVAL: Duration = Duration::from_millis(100);
const PATIENCE: Duration = Duration::from_millis(150);
const PATIENCE_IN_FLOOD: Duration = Duration::from_secs(1);
/// More than a frame of any full-screen program. Twice this is queued at most.
const KEPT_BYTES: usize = 128 * 1024;
/// The cells that one look may clear or move: a few milliseconds' work.
const CELL_BUDGET: usize = 4_000_000;

pub struct Screen {
    size: (u16, u16),
    /// Made at the first look, which a short run never comes to.
    emulator: Option<Box<(avt::Parser, avt::Terminal)>>,
    queue: VecDeque<u8>,
    /// When the first and the last of the queued output came.
    queued: Option<(Time, Time)>,
    is_flooded: bool,
    last_look: Time,
}

impl Screen {
    pub fn new(size: (u16, u16)) -> Self {
        Self {
            size,
            emulator: None,
            queue: VecDeque::new(),
            queued: None,
            is_flooded: false,
            last_look: Time::ZERO,
        }
    }

    pub fn output(&mut self, bytes: &[u8], now: Time) {
        if self.queue.len() + bytes.len() > 2 * KEPT_BYTES {
            let cut = self.queue.len().saturating_sub(KEPT_BYTES);
            // From where the parser will find its feet.
            let start = self.queue.range(cut..).position(|byte| matches!(byte, b'\n' | 0x1b));
            self.queue.drain(..cut + start.unwrap_or(0));
            self.is_flooded = true;
        }
        self.queue.extend(bytes);
        self.queued = Some((self.queued.map_or(now, |(first, _)| first), now));
    }

    pub fn resize(&mut self, size: (u16, u16)) {
        if size == self.size {
            return;
        }
        // What is queued was drawn for the old size.
        self.render();
        self.size = size;
        match self.emulator.as_deref_mut() {
            Some((_, terminal)) if is_readable(size) => {
                terminal.resize(size.0.into(), size.1.into())
            }
            _ => self.emulator = None,
        }
    }

    /// Whether more has come since the last look than is kept.
    pub fn is_flooded(&self) -> bool {
        self.is_flooded
    }

    pub fn deadline(&self) -> Option<Time> {
        let (first, last) = self.queued?;
        let patience = if self.is_flooded { PATIENCE_IN_FLOOD } else { PATIENCE };
        Some((last + PAUSE).min(first + patience).max(self.last_look + INTERVAL))
    }

    /// An empty view if the screen is too large.
    pub fn look(&mut self, now: Time) -> View {
        self.render();
        (self.queued, self.is_flooded, self.last_look) = (None, false, now);
        self.emulator.as_deref().map(|(_, terminal)| View::of(terminal)).unwrap_or_default()
    }

    fn render(&mut self) {
        let (columns, rows) = (usize::from(self.size.0), usize::from(self.size.1));
        if self.emulator.is_none() && is_readable(self.size) {
            self.emulator = avt::Terminal::new(columns, rows)
                .ok()
                .map(|terminal| Box::new((avt::Parser::new(), terminal)));
        }
        let queue = self.queue.make_contiguous();
        // The next output may complete a character.
        let unfinished = queue.utf8_chunks().last().map_or(0, |chunk| chunk.invalid().len());
        let whole = queue.len() - unfinished;
        if let Some((parser, terminal)) = self.emulator.as_deref_mut() {
            let (text, mut spent) = (String::from_utf8_lossy(&queue[..whole]), 0);
            // Past the budget only what is cheap is done, which leaves the last rows right.
            terminal.execute(parser.feed(&text).filter(|function| {
                let cells = cost(function, columns, rows);
                spent += cells;
                cells == 0 || spent <= CELL_BUDGET
            }));
        }
        self.queue.drain(..whole);
    }
}

fn is_readable((columns, rows): (u16, u16)) -> bool {
    (1..=SIZE_LIMIT.0).contains(&columns) && (1..=SIZE_LIMIT.1).contains(&rows)
}

/// The cells that a few bytes can touch, where those are more than a row.
fn cost(function: &Function, columns: usize, rows: usize) -> usize {
    use avt::ansi::DecMode;
    let is_screen = |mode: &DecMode| {
        matches!(mode, DecMode::AltScreenBuffer | DecMode::SaveCursorAltScreenBuffer)
    };
    match function {
        Function::Ed(_) | Function::Decaln | Function::Ris => columns * rows,
        Function::Decset(modes) | Function::Decrst(modes)
            if modes.as_slice().iter().any(is_screen) =>
        {
            columns * rows
        }
        Function::Su(count) | Function::Sd(count) | Function::Il(count) | Function::Dl(count) => {
            columns * rows.min(usize::from(*count))
        }
        Function::Rep(count) => 8 * usize::from(*count),
        _ => 0,
    }
}
