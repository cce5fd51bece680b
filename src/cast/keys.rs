//! What a recording keeps of the user's keys: enough to replay the state, and too little to tell
//! the length or the shape of what was typed.

use std::time::Duration;

use crate::state::{QuestionKind, Summary, Time};
use crate::stream::{Input, Key, ScreenModes};

const TYPING_INTERVAL: Duration = Duration::from_millis(250);

#[derive(Default)]
pub struct KeyFilter {
    /// When typing was last marked, since the last key of another kind.
    marked: Option<Time>,
    /// The program has drawn something since then. At a hidden answer it does not.
    is_echoed: bool,
    expects_keys: bool,
    scrolled: Option<Time>,
}

impl KeyFilter {
    pub fn output(&mut self, modes: ScreenModes) {
        self.is_echoed = true;
        self.expects_keys = modes.expects_keys;
    }

    /// What to mark, if anything. `summary` is the state in which the key finds the agent.
    pub fn admit(&mut self, input: Input, summary: &Summary, now: Time) -> Option<Input> {
        let Input::Key(key @ (Key::Digit | Key::Slash | Key::Other)) = input else {
            return self.admit_other(input, now);
        };
        let is_at_dialog = summary.is_at_dialog();
        let key = match (self.marked, key) {
            (None, Key::Digit) if is_at_dialog && has_choices(summary) => return Some(input),
            (None, Key::Slash) if !is_at_dialog && self.expects_keys => Key::Slash,
            (None, _) => Key::Other,
            (Some(last), _) if self.is_echoed && !is_at_dialog && last + TYPING_INTERVAL <= now => {
                Key::Other
            }
            (Some(_), _) => return None,
        };
        self.marked = Some(now);
        self.is_echoed = false;
        Some(Input::Key(key))
    }

    fn admit_other(&mut self, input: Input, now: Time) -> Option<Input> {
        if matches!(input, Input::Key(Key::Enter | Key::Escape | Key::Interrupt)) {
            self.marked = None;
        }
        let is_repeat = input == Input::Scroll
            && self.scrolled.is_some_and(|last| now < last + TYPING_INTERVAL);
        if input == Input::Scroll && !is_repeat {
            self.scrolled = Some(now);
        }
        (!is_repeat).then_some(input)
    }
}

fn has_choices(summary: &Summary) -> bool {
    let is_second =
        |row: &str| row.trim_start_matches(|c: char| !c.is_alphanumeric()).starts_with("2. ");
    summary.kind == Some(QuestionKind::Permission) || summary.detail.lines().any(is_second)
}
