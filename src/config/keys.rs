//! Every config key, and the setting that it sets.

use serde::de::DeserializeOwned;
use toml::Spanned;
use toml::de::{DeValue, ValueDeserializer};

use crate::settings::Settings;
use crate::state::State;
use crate::text::spelling;

const WORD_LIMIT: usize = 64;
const VOCABULARY_LIMIT: usize = 256;

pub type Value<'a> = Spanned<DeValue<'a>>;
type Setter = fn(&mut Settings, &Value) -> Result<(), String>;

macro_rules! keys {
    ($($name:literal => $($field:ident).+),* $(,)?) => {
        &[$(($name, |settings, value| {
            settings.$($field).+ = parse(value)?;
            Ok(())
        })),*]
    };
}

const KEYS: &[(&str, Setter)] = keys! {
    "project" => project,
    "title.enabled" => title.enabled,
    "title.format" => title.format,
    "title.max-length" => title.max_length,
    "title.message-max-length" => title.message_max_length,
    "title.directory-style" => title.directory_style,
    "title.repository-style" => title.repository_style,
    "title.agent-style" => title.agent_style,
    "title.done-ttl-seconds" => title.done_ttl_seconds,
    "title.done-until-seen" => title.done_until_seen,
    "title.question-mark" => title.question_mark,
    "title.guess" => title.guess,
    "title.reassert-seconds" => title.reassert_seconds,
    "title.on-exit" => title.on_exit,
    "title.status-reports" => title.status_reports,
    "title.states.working" => title.states.working,
    "title.states.question" => title.states.question,
    "title.states.reply" => title.states.reply,
    "title.states.done" => title.states.done,
    "title.states.error" => title.states.error,
    "title.states.idle" => title.states.idle,
    "notifications.enabled" => notifications.enabled,
    "notifications.protocol" => notifications.protocol,
    "notifications.states" => notifications.states,
    "notifications.include-message" => notifications.include_message,
    "notifications.pass-through" => notifications.pass_through,
    "notifications.remind-seconds" => notifications.remind_seconds,
    "notifications.command" => notifications.command,
    "focus.command" => focus.command,
    "phases.words" => phases.words,
    "phases.attention" => phases.attention,
    "phases.instruct" => phases.instruct,
};

/// A cloned repository must not run code or instruct the agent.
pub const USER_ONLY: [&str; 3] = ["notifications.command", "focus.command", "phases.instruct"];

pub fn names() -> impl Iterator<Item = &'static str> {
    KEYS.iter().map(|&(name, _)| name)
}

/// Whether `path` holds further keys.
pub fn is_table(path: &[&str]) -> bool {
    matches!(
        path,
        ["title"]
            | ["title", "states"]
            | ["notifications"]
            | ["focus"]
            | ["phases"]
            | ["harness"]
            | ["harness", _]
    )
}

pub fn set(settings: &mut Settings, path: &[&str], value: &Value) -> Result<(), String> {
    let key = path.join(".");
    let in_key = |cause: String| format!("`{key}`: {cause}");
    if is_table(path) {
        return Err(in_key("expected a table".to_owned()));
    }
    if let ["harness", program, state] = *path {
        let Some(state) = State::from_name(state) else {
            let nearest = spelling::nearest(state, State::ALL.map(State::name));
            return Err(format!("unknown key `{key}`; did you mean `{nearest}`?"));
        };
        let prefixes = parse(value).map_err(in_key)?;
        settings.harness.entry(program.to_owned()).or_default().insert(state, prefixes);
        return Ok(());
    }
    if key == super::WORDS_KEY {
        parse(value).and_then(|words: Vec<String>| check_words(&words)).map_err(in_key)?;
    }
    match KEYS.iter().find(|(name, _)| *name == key) {
        Some((_, setter)) => setter(settings, value).map_err(in_key),
        None => Err(format!("unknown key `{key}`; did you mean `{}`?", nearest(&key))),
    }
}

pub fn check_words(words: &[String]) -> Result<(), String> {
    let is_word = |word: &&String| {
        (1..=WORD_LIMIT).contains(&word.len())
            && !word.contains(|c: char| c.is_whitespace() || c.is_control())
    };
    if !(1..=VOCABULARY_LIMIT).contains(&words.len()) {
        return Err(format!("expected 1 to {VOCABULARY_LIMIT} words"));
    }
    match words.iter().find(|word| !is_word(word)) {
        Some(word) => Err(format!("{word:?} is not one word of at most {WORD_LIMIT} bytes")),
        None => Ok(()),
    }
}

/// A right key in the wrong table is the likeliest mistake; after that, a slip of the fingers.
fn nearest(key: &str) -> &'static str {
    let leaf = |key: &str| key.rsplit('.').next().map(str::to_owned);
    let tables = ["title", "title.states", "notifications", "focus", "phases", "harness"];
    let misplaced: Vec<&str> = names().filter(|name| leaf(name) == leaf(key)).collect();
    if misplaced.is_empty() {
        spelling::nearest(key, names().chain(tables))
    } else {
        spelling::nearest(key, misplaced)
    }
}

fn parse<T: DeserializeOwned>(value: &Value) -> Result<T, String> {
    T::deserialize(ValueDeserializer::from(value.clone())).map_err(|error| error.message().into())
}
