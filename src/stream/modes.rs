//! The terminal modes that a program has turned on, so that they can be turned off for it
//! if it is killed.

use std::fmt::Write;

use super::Sequence;

const FOCUS: u16 = 1004;
const ALTERNATE_SCREENS: [u16; 3] = [47, 1047, 1049];
const ON_BY_DEFAULT: [u16; 2] = [7, 25];
/// The tracked modes, in the order of undoing: synchronised output first, since it hides all that
/// follows.
const TRACKED: [u16; 20] = [
    2026, 1, 9, 1000, 1001, 1002, 1003, FOCUS, 1005, 1006, 1015, 1016, 2004, 2031, 2048, 47, 1047,
    1049, 7, 25,
];

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Modes {
    /// One bit for each of `TRACKED`, set while it differs from the default.
    changed: u32,
    /// The main and the alternate screen each have their own stack of kitty keyboard flags.
    keyboards: [KeyProtocol; 2],
    modify_other_keys: bool,
    pub application_keypad: bool,
    /// What the sequence just read means to the supervisor.
    pub sequence: Option<Sequence<'static>>,
}

/// The modes that bear on how the screen is read.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ScreenModes {
    pub is_alternate: bool,
    pub hides_cursor: bool,
    /// A synchronized update has begun and not ended, so terminals still show the frame before.
    pub is_mid_frame: bool,
    /// Something is switched on that only a program which reads keys would want.
    pub expects_keys: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
struct KeyProtocol {
    pushes: u16,
    set_in_place: bool,
}

impl KeyProtocol {
    fn undo(self, out: &mut String) {
        if self.pushes > 0 {
            let _ = write!(out, "\x1b[<{}u", self.pushes);
        }
        if self.set_in_place {
            out.push_str("\x1b[=0u");
        }
    }
}

impl Modes {
    /// The sequences that put the terminal back to its defaults; empty if it is there.
    pub fn undo(&self) -> String {
        let mut out = String::new();
        if self.on_alternate_screen() {
            self.keyboards[1].undo(&mut out);
            out.push_str("\x1b[r");
        }
        for mode in TRACKED.into_iter().filter(|&mode| self.is_changed(mode)) {
            let action = if ON_BY_DEFAULT.contains(&mode) { 'h' } else { 'l' };
            let _ = write!(out, "\x1b[?{mode}{action}");
        }
        self.keyboards[0].undo(&mut out);
        if self.modify_other_keys {
            out.push_str("\x1b[>4m");
        }
        if self.application_keypad {
            out.push_str("\x1b>");
        }
        if !out.is_empty() {
            out.push_str("\x1b[m");
        }
        out
    }

    pub fn of_screen(&self) -> ScreenModes {
        ScreenModes {
            is_alternate: self.on_alternate_screen(),
            hides_cursor: self.is_changed(25),
            is_mid_frame: self.is_changed(2026),
            expects_keys: self.expects_keys(),
        }
    }

    fn expects_keys(&self) -> bool {
        let has_keyboard_protocol =
            self.keyboards.iter().any(|keyboard| *keyboard != KeyProtocol::default());
        self.on_alternate_screen()
            || has_keyboard_protocol
            || [1, 1000, FOCUS, 2004].into_iter().any(|mode| self.is_changed(mode))
    }

    fn is_changed(&self, mode: u16) -> bool {
        self.changed & bit(mode) != 0
    }

    fn on_alternate_screen(&self) -> bool {
        ALTERNATE_SCREENS.into_iter().any(|mode| self.is_changed(mode))
    }

    fn keyboard(&mut self) -> &mut KeyProtocol {
        &mut self.keyboards[usize::from(self.on_alternate_screen())]
    }

    pub fn set(&mut self, mode: u16, on: bool) {
        if on != ON_BY_DEFAULT.contains(&mode) {
            self.changed |= bit(mode);
        } else if ALTERNATE_SCREENS.contains(&mode) {
            self.changed &= !ALTERNATE_SCREENS.into_iter().map(bit).sum::<u32>();
        } else {
            self.changed &= !bit(mode);
        }
        if mode == FOCUS && !on {
            self.sequence = Some(Sequence::FocusReportsOff);
        }
    }
}

fn bit(mode: u16) -> u32 {
    let search = |mode| TRACKED.iter().position(|&it| it == mode).map_or(0, |index| 1 << index);
    // TUIs switch these around every frame, and for a constant the compiler does the search.
    match mode {
        25 => search(25),
        2026 => search(2026),
        _ => search(mode),
    }
}

impl vte::Perform for Modes {
    fn csi_dispatch(&mut self, params: &vte::Params, marker: &[u8], _: bool, action: char) {
        let mut values = params.iter().map(|param| param.first().copied().unwrap_or(0));
        let first = values.next().unwrap_or(0);
        match (marker, action) {
            (b"?", 'h' | 'l') => {
                std::iter::once(first).chain(values).for_each(|mode| self.set(mode, action == 'h'));
            }
            (b">", 'u') => self.keyboard().pushes = self.keyboard().pushes.saturating_add(1),
            (b"<", 'u') => {
                self.keyboard().pushes = self.keyboard().pushes.saturating_sub(first.max(1));
            }
            (b"=", 'u') if self.keyboard().pushes == 0 => self.keyboard().set_in_place = first != 0,
            (b">", 'm') if first == 4 => self.modify_other_keys = values.next().unwrap_or(0) != 0,
            // A second parameter of 1 means the icon's name alone.
            (b"", 't') if values.next() == Some(1) => {}
            (b"", 't') if first == 22 => self.sequence = Some(Sequence::TitlePushed),
            (b"", 't') if first == 23 => self.sequence = Some(Sequence::TitlePopped),
            _ => {}
        }
    }
}
