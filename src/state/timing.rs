//! The spans of time by which screens and turns are judged. Each is a fact about how programs
//! draw, and every rule that rests on that fact uses the same span.

use std::time::Duration;

/// One redraw is over within this, whether it echoes a key or is drawn in parts.
pub const REDRAW: Duration = Duration::from_millis(300);
/// A spinner or a stream of text that has not changed for this long has stopped.
pub const STILL: Duration = Duration::from_millis(400);
/// The sources that tell of one moment do so within this long of each other.
pub const SETTLE: Duration = Duration::from_millis(500);
/// A program that has drawn nothing for this long, and reads keys, is waiting for one.
pub const WAITING: Duration = Duration::from_millis(700);
/// A program acts on a key within this long, unless it has to ask a model.
pub const RESPONSE: Duration = Duration::from_secs(1);
/// A timer on the screen is expected to count at this pace, until it has shown its own.
pub const TICK: Duration = Duration::from_secs(1);
/// A screen or a title may take this long to catch up with a start, a prompt or the end of a turn.
pub const LAG: Duration = Duration::from_secs(2);
/// Two presses of Esc within this long are a double press.
pub const DOUBLE_PRESS: Duration = Duration::from_secs(2);
/// Two changes that are further apart than this are not frames of one motion.
pub const FRAME_LIMIT: Duration = Duration::from_millis(2500);
/// A program that is at work may be too busy to show it for this long.
pub const STALL: Duration = Duration::from_secs(5);
/// A model may take this long to begin its reply.
pub const SILENCE: Duration = Duration::from_secs(20);
