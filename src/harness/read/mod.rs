//! Turns what a program emits, and the user's keys, into evidence, by the program's definition.

mod hook;
mod message;
mod reply;
mod rules;
mod screen;

use std::sync::Arc;

pub use hook::{HookReading, read_hook};
use screen::ScreenReader;
pub use screen::{Keyboard, Manner};

use super::{Catalog, Definition, Meaning};
use crate::screen::View;
use crate::settings::TitleRules;
use crate::state::timing::DOUBLE_PRESS;
use crate::state::{Activity, Evidence, Observation, Outcome, Source, State, Time};
use crate::stream::{Input, Key};

pub struct Reader {
    pub definition: Option<&'static Definition>,
    screen: ScreenReader,
    /// The last press of Esc during a turn, and how many came in a row.
    escapes: (Time, u8),
}

impl Reader {
    pub fn new(
        definition: Option<&'static Definition>,
        catalog: &'static Catalog,
        manner: Manner,
    ) -> Self {
        let screen = ScreenReader::new(definition, catalog, manner);
        Self { definition, screen, escapes: (Time::ZERO, 0) }
    }

    /// The definitions have been read again.
    pub fn redefine(
        &mut self,
        definition: Option<&'static Definition>,
        catalog: &'static Catalog,
        manner: Manner,
    ) {
        self.definition = definition.or(self.definition);
        self.screen.redefine(self.definition, catalog, manner);
    }

    /// The start of the last prompt, as it stood in the input.
    pub fn prompt(&self) -> &str {
        self.screen.prompt()
    }

    /// The evidence in a clean title, and its topic. `by_prefix` is the user's `[harness.NAME]`.
    pub fn title<'a>(
        &mut self,
        title: &'a str,
        by_prefix: Option<&TitleRules>,
    ) -> (Option<Observation>, &'a str) {
        let prefixes = by_prefix
            .into_iter()
            .flatten()
            .flat_map(|(&state, all)| all.iter().map(move |one| (state, one)));
        let matches =
            prefixes.filter_map(|(state, prefix)| Some((state, title.strip_prefix(prefix)?)));
        if let Some((state, rest)) = matches.min_by_key(|(_, rest)| rest.len()) {
            return (
                Some(Observation::new(Source::Title, evidence_of(state), "config")),
                rest.trim_start(),
            );
        }
        let mut rules = self.definition.into_iter().flat_map(|definition| definition.title.iter());
        let found =
            rules.find_map(|(name, rule)| Some((name, rule, rule.r#match.as_ref()?.find(title)?)));
        let Some((name, rule, groups)) = found else {
            let rest = Evidence::Shows(Some(Activity::Resting));
            return (by_prefix.map(|_| Observation::new(Source::Title, rest, "config")), title);
        };
        let evidence = match rule.means {
            _ if rule.after_prompt && !self.screen.is_prompted() => None,
            Meaning::Working | Meaning::Delegated => Some(evidence_of(State::Working)),
            Meaning::Question => Some(evidence_of(State::Question)),
            Meaning::Idle => Some(Evidence::Shows(Some(Activity::Resting))),
            Meaning::Done | Meaning::Background => Some(evidence_of(State::Done)),
            Meaning::Error => Some(evidence_of(State::Error)),
            Meaning::Interrupted => Some(evidence_of(State::Idle)),
            Meaning::Cleared => Some(Evidence::Cleared),
            _ => None,
        };
        let name = ["title.", name].concat();
        let observation = evidence.map(|evidence| {
            let mut observation = Observation::new(Source::Title, evidence, &name);
            observation.cue.is_users =
                self.definition.is_some_and(|it| it.users_rules.contains(&name));
            observation
        });
        (observation, groups.name("topic").map_or("", |topic| topic.as_str()))
    }

    /// The evidence in an OSC 9;4, by its state digit.
    pub fn progress(&self, digit: u8) -> Option<Observation> {
        // The bar has no common meaning, but a stranger that has taken a prompt uses it for its turns.
        let known = self.definition.filter(|it| it.progress || !it.read_as_stranger);
        let is_of_turn = known.map_or(self.screen.is_prompted(), |definition| definition.progress);
        let evidence = match digit {
            0 if known.is_none() => Evidence::Shows(None),
            0 => Evidence::Shows(Some(Activity::Resting)),
            2 => evidence_of(State::Error),
            _ => evidence_of(State::Working),
        };
        is_of_turn.then(|| Observation::new(Source::Progress, evidence, "progress"))
    }

    pub fn input(&mut self, input: Input, state: State, now: Time) -> Option<Observation> {
        self.screen.input(input, now);
        let Input::Key(key) = input else { return None };
        // An Esc in a menu or an editor is no interrupt.
        let is_working = state == State::Working && !self.screen.is_covered();
        let cancels = screen::cancels(input) && (is_working || state == State::Question);
        let evidence = if cancels {
            let earlier = if now < self.escapes.0 + DOUBLE_PRESS { self.escapes.1 } else { 0 };
            self.escapes = (now, earlier.saturating_add(1));
            let needed = self.definition.map_or(0, |definition| definition.escapes);
            let is_enough = needed > 0 && (key == Key::Interrupt || self.escapes.1 >= needed);
            if state == State::Question || is_enough {
                Evidence::Ended(Outcome::Interrupted)
            } else {
                Evidence::Expects(Some(Outcome::Interrupted))
            }
        } else {
            Evidence::Pressed { answers: matches!(key, Key::Enter | Key::Digit) }
        };
        Some(Observation::new(Source::Key, evidence, ""))
    }

    /// Returns only what differs from the last look.
    pub fn screen(&mut self, view: &Arc<View>, keyboard: Keyboard, now: Time) -> Vec<Observation> {
        self.screen.read(view, keyboard, now)
    }

    /// The last look as the screen rules see it. `hides_typing` leaves out what the user has typed.
    pub fn describe(&self, hides_typing: bool, now: Time) -> String {
        self.screen.describe(hides_typing, now)
    }

    /// When the same view has to be read again, since stillness tells something too.
    pub fn deadline(&self) -> Option<Time> {
        self.screen.deadline
    }
}

/// The sentence that says when a rule such as `shape.motion` holds.
pub fn sentence_of(rule: &str) -> Option<&'static str> {
    let name = rule.strip_prefix("shape.")?;
    screen::RULES.iter().find(|rule| rule.name == name).map(|rule| rule.sentence)
}

/// What it means that a source names a state outright.
pub fn evidence_of(state: State) -> Evidence {
    match state {
        State::Working => Evidence::Shows(Some(Activity::Working)),
        State::Question => Evidence::Shows(Some(Activity::Blocked)),
        State::Done => Evidence::Ended(Outcome::Finished),
        State::Error => Evidence::Ended(Outcome::Failed),
        State::Idle => Evidence::Ended(Outcome::Interrupted),
    }
}
