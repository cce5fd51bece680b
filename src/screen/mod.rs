//! The screen that the program has drawn, and the shapes on it. It knows no harness.
//!
//! `Screen` draws the output, and gives a `View` of its rows. A `Layout` finds the input, the
//! `Dialog` and the reply in a view, with the help of `Words`. `Look` remembers the last view,
//! and `Field`, `Heading` and `Motion` learn from what has changed since.
//!
//! Output is only queued as it passes. It is rendered when the program pauses, with bounded work
//! a second: of a flood, only the end is.

mod clusters;
mod conversation;
mod dialog;
mod emulator;
mod field;
mod heading;
mod input;
mod layout;
mod look;
mod motion;
mod panel;
mod view;
mod words;

use std::collections::VecDeque;
use std::time::Duration;

pub use dialog::{CUT, Dialog};
use emulator::Emulator;
pub use field::Field;
pub use heading::Heading;
pub use input::Landmarks;
pub use layout::Layout;
pub use look::Look;
pub use motion::{Motion, Watch};
pub use view::{Row, View, letters};
pub use words::Words;

use crate::state::Time;
use crate::stream::ScreenModes;

/// The pause in the output that ends a frame.
const PAUSE: Duration = Duration::from_millis(20);
/// The least time between two looks.
const LOOK_INTERVAL: Duration = Duration::from_millis(100);
/// The most that output waits for a look: as a rule, and in a flood or an unfinished frame.
const LOOK_DELAY: Duration = Duration::from_millis(150);
const LONG_LOOK_DELAY: Duration = Duration::from_secs(1);
/// How much output is kept for a look, which is more than a frame of any full-screen program.
pub const KEPT_BYTES: usize = 192 * 1024;
/// What a queued piece of output takes beyond its bytes.
pub const PIECE_BYTES: usize = 64;

pub struct Screen {
    size: (u16, u16),
    /// The emulator is made at the first look, which a short run never comes to, and not at all for
    /// a screen that is too large.
    emulator: Option<Box<Emulator>>,
    /// Output that has yet to be drawn, each piece with the modes after it.
    queue: VecDeque<(Vec<u8>, ScreenModes)>,
    queued_bytes: usize,
    /// The modes before the queue, if output before it was skipped.
    skipped: Option<ScreenModes>,
    modes: ScreenModes,
    /// When the first and the last output since the last look came.
    unread: Option<(Time, Time)>,
    last_look: Time,
}

impl Screen {
    pub fn new(size: (u16, u16)) -> Self {
        Self {
            size,
            emulator: None,
            queue: VecDeque::new(),
            queued_bytes: 0,
            skipped: None,
            modes: ScreenModes::default(),
            unread: None,
            last_look: Time::ZERO,
        }
    }

    pub fn output(&mut self, bytes: Vec<u8>, modes: ScreenModes, now: Time) {
        self.queued_bytes += PIECE_BYTES + bytes.len();
        self.queue.push_back((bytes, modes));
        while self.queued_bytes > KEPT_BYTES
            && let Some((bytes, modes)) = self.queue.pop_front()
        {
            self.queued_bytes -= PIECE_BYTES + bytes.len();
            self.skipped = Some(modes);
        }
        self.modes = modes;
        self.unread = Some((self.unread.map_or(now, |(first, _)| first), now));
    }

    pub fn skip(&mut self, modes: ScreenModes) {
        self.queue.clear();
        self.queued_bytes = 0;
        self.skipped = Some(modes);
    }

    pub fn resize(&mut self, size: (u16, u16)) {
        if size != self.size {
            // What is queued was drawn for the old size.
            self.draw();
            self.size = size;
            self.emulator = self.emulator.take().and_then(|emulator| emulator.resized(size));
        }
    }

    pub fn modes(&self) -> ScreenModes {
        self.modes
    }

    /// Whether more has come since the last look than is kept.
    pub fn is_flooded(&self) -> bool {
        self.skipped.is_some()
    }

    /// When to look. `None` if nothing has come since the last look.
    pub fn deadline(&self) -> Option<Time> {
        let (first, last) = self.unread?;
        let due = match (self.modes.is_mid_frame, self.is_flooded()) {
            (true, _) => first + LONG_LOOK_DELAY,
            (false, true) => (last + PAUSE).min(first + LONG_LOOK_DELAY),
            (false, false) => (last + PAUSE).min(first + LOOK_DELAY),
        };
        Some(due.max(self.last_look + LOOK_INTERVAL))
    }

    /// Draws what is queued. The view is empty if the screen is too large.
    pub fn look(&mut self, now: Time) -> View {
        self.draw();
        self.unread = None;
        self.last_look = now;
        let view = self.emulator.as_deref().map(Emulator::view).unwrap_or_default();
        View { expects_keys: self.modes.expects_keys, ..view }
    }

    fn draw(&mut self) {
        let (queue, skipped) = (std::mem::take(&mut self.queue), self.skipped.take());
        self.queued_bytes = 0;
        self.emulator = self.emulator.take().or_else(|| Emulator::new(self.size));
        if let Some(emulator) = &mut self.emulator {
            emulator.draw(skipped, queue.iter().map(|(bytes, _)| bytes.as_slice()));
        }
    }
}
