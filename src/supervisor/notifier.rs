//! Decides when a state becomes a notification: once, with its text, and only while it is unseen.

use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::settings::Notifications;
use crate::state::{Source, State, Summary, Time, Visibility};

/// The least time between two for one agent.
const INTERVAL: Duration = Duration::from_secs(1);
/// The user of a terminal that has the focus may be looking, and gets this long to show it.
const FOCUS_DELAY: Duration = Duration::from_secs(15);
/// A report or a title tells of a dialog or an error just before its words are drawn.
const MESSAGE_DELAY: Duration = Duration::from_secs(1);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Occasion {
    First,
    Reminder,
}

/// By any key that tells agents apart.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Notifiers(BTreeMap<String, Notifier>);

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Notifier {
    /// The state that is being followed, and when it began.
    subject: (State, Time),
    /// What is still to be sent, and from when.
    next: Option<(Occasion, Time)>,
    deadline: Option<Time>,
    not_before: Time,
    /// A digest of the last error that was sent. An error that a menu hides for a while is not
    /// another.
    last_error: Option<u64>,
}

impl Notifiers {
    pub fn of(&mut self, key: &str) -> &mut Notifier {
        self.0.entry(key.to_owned()).or_default()
    }

    pub fn retain(&mut self, is_there: impl Fn(&str) -> bool) {
        self.0.retain(|key, _| is_there(key));
    }

    pub fn deadline(&self) -> Option<Time> {
        self.0.values().filter_map(|notifier| notifier.deadline).min()
    }
}

impl Notifier {
    /// Counts this state as told.
    pub fn pass_over(&mut self, summary: &Summary) {
        self.subject = (summary.state, summary.since);
        self.next = None;
        self.deadline = None;
    }

    /// Takes the state for the one that it is following, if only its start differs.
    pub fn ignore_start(&mut self, summary: &Summary) {
        self.subject.1 = summary.since;
    }

    /// Sets no deadline until the next call of `due`.
    pub fn pause(&mut self) {
        self.deadline = None;
    }

    /// For a last state, which cannot wait out the interval.
    pub fn hurry(&mut self) {
        self.not_before = Time::ZERO;
    }

    /// Whether `due` has anything to decide.
    pub fn has_news(&self, summary: &Summary) -> bool {
        self.next.is_some() || self.subject != (summary.state, summary.since)
    }

    /// What to send now. Call it after each change, and at the deadline.
    pub fn due(
        &mut self,
        summary: &Summary,
        settings: &Notifications,
        now: Time,
    ) -> Option<Occasion> {
        let error =
            (summary.state == State::Error && summary.source != Source::Signal).then(|| {
                let mut hasher = DefaultHasher::new();
                (&summary.message, summary.turn_began).hash(&mut hasher);
                hasher.finish()
            });
        if self.subject != (summary.state, summary.since) {
            self.subject = (summary.state, summary.since);
            let delay = if summary.visibility == Visibility::Focused {
                FOCUS_DELAY
            } else {
                Duration::ZERO
            };
            self.next = Some((Occasion::First, summary.since + delay));
        }
        let is_news = summary.unseen && summary.source != Source::Unread && !is_expected(summary);
        let is_wanted = settings.wanted_for(summary.state) && is_news && !summary.is_muted;
        let is_old = error.is_some() && error == self.last_error;
        self.next.take_if(|(occasion, _)| !is_wanted || is_old && *occasion == Occasion::First);
        let lacks_words = summary.state >= State::Question
            && summary.message.is_empty()
            && settings.include_message
            && matches!(summary.source, Source::Report | Source::Title | Source::Progress);
        let earliest = self.not_before.max(if lacks_words {
            summary.since + MESSAGE_DELAY
        } else {
            Time::ZERO
        });
        self.deadline = self.next.map(|(_, from)| from.max(earliest));
        self.deadline.filter(|&due| due <= now)?;
        let (occasion, _) = self.next.take()?;
        let remind = settings.remind_seconds.0;
        if occasion == Occasion::First && !remind.is_zero() {
            self.next = Some((Occasion::Reminder, now + remind.max(INTERVAL)));
        }
        self.deadline = self.next.map(|(_, from)| from);
        self.not_before = now + INTERVAL;
        self.last_error = error.or(self.last_error);
        Some(occasion)
    }
}

/// Whether a program has ended well just as its user quit it, or at once, as `claude --version`
/// does.
fn is_expected(summary: &Summary) -> bool {
    let is_brief = summary.elapsed.is_some_and(|it| it <= u64::from(summary.is_harness));
    (summary.state, summary.source) == (State::Done, Source::Process)
        && summary.visibility != Visibility::Hidden
        && (summary.follows_look || is_brief)
}

#[cfg(test)]
mod tests {
    use super::Occasion::{First, Reminder};
    use super::*;
    use crate::settings::Seconds;

    /// The seconds at which something is sent, given the state from each of these seconds on.
    fn sent(changes: &[(u64, Summary)]) -> Vec<(u64, Occasion)> {
        let remind_seconds = Seconds(Duration::from_secs(60));
        let settings = Notifications { enabled: true, remind_seconds, ..Notifications::default() };
        let mut notifier = Notifier::default();
        let at = |second| {
            let (_, summary) = changes.iter().rfind(|(from, _)| *from <= second)?;
            Some((second, notifier.due(summary, &settings, Time::from_secs(second))?))
        };
        (0..200).filter_map(at).collect()
    }

    fn state(state: State, since: u64) -> Summary {
        let (since, message) = (Time::from_secs(since), "Why?".to_owned());
        Summary {
            state,
            since,
            message,
            source: Source::Report,
            unseen: true,
            ..Summary::default()
        }
    }

    #[test]
    fn a_terminal_with_the_focus_waits_and_what_has_been_seen_is_dropped() {
        let focused = Summary { visibility: Visibility::Focused, ..state(State::Question, 1) };
        assert_eq!(sent(&[(1, focused.clone())]), [(16, First), (76, Reminder)]);
        let seen = Summary { unseen: false, ..focused.clone() };
        assert_eq!(sent(&[(1, focused.clone()), (15, seen.clone())]), []);
        assert_eq!(sent(&[(1, focused), (75, seen)]), [(16, First)]);
    }

    #[test]
    fn an_exit_that_its_user_expects_is_no_news() {
        let exit = |elapsed, follows_look, visibility| {
            let (source, done) = (Source::Process, state(State::Done, 1));
            let summary =
                Summary { source, elapsed: Some(elapsed), follows_look, visibility, ..done };
            sent(&[(1, summary)]).len()
        };
        assert_eq!([exit(0, false, Visibility::Shown), exit(9, true, Visibility::Unknown)], [0, 0]);
        assert_eq!(
            [exit(0, false, Visibility::Hidden), exit(9, false, Visibility::Unknown)],
            [2, 2]
        );
    }

    #[test]
    fn one_with_no_words_waits_a_moment_for_them() {
        let wordless = Summary { message: String::new(), ..state(State::Question, 1) };
        assert_eq!(sent(&[(1, wordless), (3, state(State::Idle, 3))]), [(2, First)]);
    }

    #[test]
    fn an_error_that_comes_back_is_told_again_only_after_another_turn() {
        let hidden =
            [(1, state(State::Error, 1)), (3, state(State::Idle, 3)), (5, state(State::Error, 5))];
        assert_eq!(sent(&hidden), [(1, First)]);
        let again = Summary { turn_began: Some(Time::from_secs(4)), ..state(State::Error, 5) };
        assert_eq!(
            sent(&[hidden[0].clone(), (5, again)]),
            [(1, First), (5, First), (65, Reminder)]
        );
    }
}
