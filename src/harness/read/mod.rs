//! Turns what a program emits, and the user's keys, into evidence, by the program's definition.

mod hook;
mod reply;
mod rules;
mod screen;

use std::time::Duration;

use serde::{Deserialize, Serialize};

pub use hook::{HookReading, read_hook};
use screen::ScreenReader;

use super::{Catalog, Definition, Meaning};
use crate::screen::View;
use crate::settings::TitleRules;
use crate::state::{Activity, Evidence, Observation, Outcome, Source, State, Time};
use crate::stream::{Input, Key};
use crate::text::clean;

/// How long one press of Esc counts towards a double one.
const DOUBLE_PRESS: Duration = Duration::from_secs(2);

/// Whether the program in the foreground waits for keys.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Keyboard {
    /// It takes single keys, or is reading a line.
    Read,
    Unread,
    /// It may be polling for a line, or this is another recorder's recording.
    #[default]
    #[serde(other)]
    Unknown,
}

/// What the command line says of a run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Manner {
    pub is_interactive: bool,
    pub is_prompted: bool,
    /// It has a word that may be a subcommand, and so may be another program of the same name.
    pub may_be_namesake: bool,
}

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
    pub fn redefine(&mut self, definition: Option<&'static Definition>, catalog: &'static Catalog) {
        self.definition = definition.or(self.definition);

        self.screen.redefine(self.definition, catalog);
    }

    /// The start of the last prompt, as it stood in the input.
    pub fn prompt(&self) -> &str {
        &self.screen.sent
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
            Meaning::Working => Some(evidence_of(State::Working)),
            Meaning::Question => Some(evidence_of(State::Question)),
            Meaning::Idle => Some(Evidence::Shows(Some(Activity::Resting))),
            Meaning::Done | Meaning::Background => Some(evidence_of(State::Done)),
            Meaning::Error => Some(evidence_of(State::Error)),
            Meaning::Interrupted => Some(evidence_of(State::Idle)),
            Meaning::Cleared => Some(Evidence::Cleared),
            _ => None,
        };
        let observation = evidence
            .map(|evidence| Observation::new(Source::Title, evidence, &["title.", name].concat()));
        (observation, groups.name("topic").map_or("", |topic| topic.as_str()))
    }

    /// OSC 9;4, by its state digit.
    pub fn progress(&self, digit: u8) -> Option<Observation> {
        // It has no common meaning, but a stranger that has taken a prompt uses it for its turns.
        let is_of_turn =
            self.definition.map_or(self.screen.is_prompted(), |definition| definition.progress);
        let evidence = match digit {
            0 if self.definition.is_none() => Evidence::Shows(None),
            0 => Evidence::Shows(Some(Activity::Resting)),
            2 => evidence_of(State::Error),
            _ => evidence_of(State::Working),
        };
        is_of_turn.then(|| Observation::new(Source::Progress, evidence, "progress"))
    }

    pub fn input(&mut self, input: Input, state: State, now: Time) -> Option<Observation> {
        self.screen.input(input, now);
        let Input::Key(key) = input else { return None };
        let cancels = matches!(key, Key::Escape | Key::Interrupt)
            && matches!(state, State::Working | State::Question);
        let evidence = if cancels {
            let earlier = if now < self.escapes.0 + DOUBLE_PRESS { self.escapes.1 } else { 0 };
            self.escapes = (now, earlier.saturating_add(1));
            let needed = self.definition.map_or(0, |definition| definition.escapes);
            match state == State::Question
                || needed > 0 && (key == Key::Interrupt || self.escapes.1 >= needed)
            {
                true => Evidence::Ended(Outcome::Interrupted),
                false => Evidence::Expects(Some(Outcome::Interrupted)),
            }
        } else {
            Evidence::Pressed { answers: matches!(key, Key::Enter | Key::Digit) }
        };
        Some(Observation::new(Source::Key, evidence, ""))
    }

    /// Only what differs from the last look.
    pub fn screen(&mut self, view: &View, keyboard: Keyboard, now: Time) -> Vec<Observation> {
        self.screen.read(view, keyboard, now)
    }

    /// When the same view has to be read again, since stillness tells something too.
    pub fn deadline(&self) -> Option<Time> {
        self.screen.deadline
    }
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

/// An error is often the provider's JSON, with the words inside.
fn innermost_message(text: &str) -> String {
    let value = text.rsplit_once("\"message\":").and_then(|(_, rest)| {
        serde_json::Deserializer::from_str(rest).into_iter::<String>().next()?.ok()
    });
    value.map_or_else(|| text.to_owned(), |words| clean(&words))
}
