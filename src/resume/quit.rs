//! Whether a harness that has ended was quit by its user. Only a key can do that.

use std::time::Duration;

use crate::state::{Exit, Source, State, Summary, Time};

/// An end this soon after a key is that key's doing, though the harness may seem to work as it
/// leaves.
const AT_ONCE: Duration = Duration::from_secs(2);
/// How long a harness may take to shut down its servers and run its last hooks.
const SHUTDOWN: Duration = Duration::from_secs(10);
const SIGINT: i32 = 2;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum LastKey {
    Interrupt,
    /// Ctrl-D, or Enter after a slash command or after nothing. Other text may be for the model.
    Command,
    Other,
}

/// `key` is the last one, unless the terminal has closed or SIGTERM has come since. `last` is the
/// state before the end. The `exit` of a shell's job is not known.
pub fn is_quit(
    key: Option<(LastKey, Time)>,
    last: &Summary,
    exit: Option<Exit>,
    now: Time,
) -> bool {
    let Some((key, pressed)) = key else { return false };
    let is_at_once = now <= pressed + AT_ONCE;
    let is_clean = match exit {
        None | Some(Exit::Code(0)) => true,
        Some(Exit::Signal(signal)) => key == LastKey::Interrupt && signal == SIGINT,
        Some(Exit::Code(code)) => key == LastKey::Interrupt && (is_at_once || code == 128 + SIGINT),
    };
    // A key that has sent a prompt, answered a dialog or stopped a turn has done its work.
    let has_acted = last.since > pressed && last.source != Source::Process;
    let has_surely_acted = has_acted
        && last.state != State::Idle
        && matches!(last.source, Source::Report | Source::Hook);
    let is_shutting_down = key != LastKey::Other
        && now <= pressed + SHUTDOWN
        && !(has_acted && last.since + AT_ONCE < now);
    is_clean && !has_surely_acted && (is_at_once || is_shutting_down)
}

#[cfg(test)]
mod tests {
    use super::LastKey::{Command, Interrupt, Other};
    use super::*;

    #[test]
    fn only_an_end_that_a_key_led_to_is_a_quit() {
        let second = Time::from_secs;
        let state = |state, source, since| Summary { state, source, since, ..Summary::default() };
        let at_rest = state(State::Done, Source::Hook, second(1));
        let prompted = state(State::Working, Source::Hook, second(101));
        let stopped = state(State::Idle, Source::Key, second(101));
        for (key, last, exit, seconds_later, expected) in [
            (None, &at_rest, Exit::Code(0), 0, false),
            (Some(Command), &at_rest, Exit::Code(0), 6, true),
            (Some(Command), &at_rest, Exit::Code(0), 60, false),
            (Some(Command), &at_rest, Exit::Code(1), 0, false),
            (Some(Command), &at_rest, Exit::Signal(9), 0, false),
            (Some(Command), &prompted, Exit::Code(0), 1, false),
            (Some(Other), &at_rest, Exit::Code(0), 1, true),
            (Some(Other), &at_rest, Exit::Code(0), 3, false),
            (Some(Interrupt), &at_rest, Exit::Signal(SIGINT), 0, true),
            (Some(Interrupt), &stopped, Exit::Code(1), 1, true),
            (Some(Interrupt), &stopped, Exit::Code(0), 6, false),
        ] {
            let key = key.map(|key| (key, second(100)));
            let found = is_quit(key, last, Some(exit), second(100 + seconds_later));
            assert_eq!(found, expected, "{key:?}, then {exit:?} after {seconds_later} s");
        }
    }
}
