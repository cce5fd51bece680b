//! Knows whether the terminal is in the middle of a sequence or a character.
//!
//! ESC starts afresh from any state, so only what follows the last ESC needs reading.

use super::{BEL, CAN, ESC, SUB};

/// How safe it is to insert a sequence of our own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Gap {
    /// Inside a sequence or a character.
    None,
    /// After a whole character, which a repeat (`CSI b`) or a combining mark may still refer to.
    AfterText,
    Clean,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Boundary {
    #[default]
    Clean,
    AfterText,
    Character {
        missing: u8,
    },
    Escape,
    EscapeIntermediate,
    Csi,
    Osc,
    String,
}

impl Boundary {
    pub fn gap(self) -> Gap {
        match self {
            Self::Clean => Gap::Clean,
            Self::AfterText => Gap::AfterText,
            _ => Gap::None,
        }
    }

    pub fn advance(&mut self, mut bytes: &[u8]) {
        if let Some(at) = memchr::memrchr(ESC, bytes) {
            *self = Self::Escape;
            bytes = &bytes[at + 1..];
        }
        loop {
            let skip = match self {
                Self::Osc => memchr::memchr3(BEL, CAN, SUB, bytes).unwrap_or(bytes.len()),
                Self::String => memchr::memchr2(CAN, SUB, bytes).unwrap_or(bytes.len()),
                // A character has at most four bytes, so text before those cannot matter.
                Self::Clean | Self::AfterText => bytes.len().saturating_sub(4),
                _ => 0,
            };
            let Some((&byte, rest)) = bytes[skip..].split_first() else { return };
            *self = self.step(byte);
            bytes = rest;
        }
    }

    fn step(self, byte: u8) -> Self {
        match (self, byte) {
            (_, CAN | SUB) | (Self::Osc, BEL) => Self::Clean,
            (Self::Escape, b'[') => Self::Csi,
            (Self::Escape, b']') => Self::Osc,
            // `ESC k` names a window in tmux and GNU screen.
            (Self::Escape, b'P' | b'X' | b'^' | b'_' | b'k') => Self::String,
            (Self::Escape, 0x20..=0x2f) => Self::EscapeIntermediate,
            (Self::Escape | Self::EscapeIntermediate, 0x30..=0x7e) => Self::Clean,
            (Self::Csi, 0x40..=0x7e) => Self::Clean,
            (Self::Escape | Self::EscapeIntermediate | Self::Csi | Self::Osc | Self::String, _) => {
                self
            }
            (Self::Character { missing: missing @ 2.. }, 0x80..=0xbf) => {
                Self::Character { missing: missing - 1 }
            }
            (_, 0x00..=0x1f) => Self::Clean,
            (_, 0xc2..=0xdf) => Self::Character { missing: 1 },
            (_, 0xe0..=0xef) => Self::Character { missing: 2 },
            (_, 0xf0..=0xf4) => Self::Character { missing: 3 },
            _ => Self::AfterText,
        }
    }
}
