//! The two byte streams between a program and its terminal.
//!
//! Output is split into bytes to pass on and sequences. Input is only watched. Nothing is
//! ever rebuilt from a parse: what passes is a slice of what came.

mod banner;
mod boundary;
mod filter;
mod input;
mod modes;
#[cfg(any(test, feature = "internals"))]
pub mod oracle;
mod report;
mod scan;

pub use boundary::Gap;
pub use filter::{Filter, Sequence};
pub use input::{Input, InputWatcher, Key, typed_mask};
pub use modes::ScreenModes;
pub use report::{QUERY, Report};

const BEL: u8 = 0x07;
const CAN: u8 = 0x18;
const SUB: u8 = 0x1a;
const ESC: u8 = 0x1b;
/// The string terminator. Its ESC also ends any other unfinished sequence or character.
pub const ST: &[u8] = b"\x1b\\";
