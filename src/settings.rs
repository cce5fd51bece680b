//! The settings as data, with their defaults. `config` finds and reads them.

use std::collections::BTreeMap;
use std::num::NonZeroUsize;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::state::{Lifetimes, State, Summary};
use crate::text::Format;

const DEFAULT_FORMAT: &str = "{state_symbol}{?[{elsewhere}] }{name}{? - {phase}}{? — {title}}";
const DEFAULT_WORDS: [&str; 6] =
    ["investigating", "fixing", "verifying", "blocked", "waiting-review", "done"];

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Settings {
    pub project: Option<String>,
    pub title: TitleSettings,
    pub notifications: Notifications,
    pub focus: Focus,
    pub phases: Phases,
    pub harness: BTreeMap<String, TitleRules>,
}

impl Settings {
    pub fn without_commands(&self) -> Self {
        let mut settings = self.clone();
        settings.notifications.command = None;
        settings.focus.command = None;
        settings
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
pub struct TitleSettings {
    pub enabled: bool,
    pub format: Format,
    pub max_length: NonZeroUsize,
    pub message_max_length: usize,
    pub directory_style: DirectoryStyle,
    pub repository_style: Style,
    pub agent_style: Style,
    pub done_ttl_seconds: Seconds,
    pub done_until_seen: bool,
    pub question_mark: bool,
    pub guess: bool,
    pub reassert_seconds: Seconds,
    pub on_exit: OnExit,
    pub status_reports: bool,
    pub states: Symbols,
    /// This field is no config key. It is true while the format comes from `aibox.toml`, which
    /// takes tmux for granted.
    pub window_is_harness: bool,
    /// This field is no config key either. aibox names a repository after its remote.
    pub repository_is_remote: bool,
}

impl Default for TitleSettings {
    fn default() -> Self {
        Self {
            enabled: true,
            format: DEFAULT_FORMAT.parse().unwrap_or_default(),
            max_length: const { NonZeroUsize::new(60).unwrap() },
            message_max_length: 32,
            directory_style: DirectoryStyle::Basename,
            repository_style: Style::Basename,
            agent_style: Style::Basename,
            done_ttl_seconds: Seconds(Duration::from_secs(10)),
            done_until_seen: true,
            question_mark: true,
            guess: true,
            reassert_seconds: Seconds(Duration::ZERO),
            on_exit: OnExit::Auto,
            status_reports: true,
            states: Symbols::default(),
            window_is_harness: false,
            repository_is_remote: false,
        }
    }
}

impl TitleSettings {
    pub fn lifetimes(&self) -> Lifetimes {
        Lifetimes { done: self.done_ttl_seconds.0, until_seen: self.done_until_seen }
    }
}

/// A whole or fractional number of seconds.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(try_from = "f64")]
pub struct Seconds(pub Duration);

impl TryFrom<f64> for Seconds {
    type Error = &'static str;

    fn try_from(seconds: f64) -> Result<Self, Self::Error> {
        let within = (0.0..=1e9).contains(&seconds);
        within.then(|| Self(Duration::from_secs_f64(seconds))).ok_or("expected 0 to 1e9 seconds")
    }
}

impl Serialize for Seconds {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.0.subsec_nanos() {
            0 => serializer.serialize_u64(self.0.as_secs()),
            _ => serializer.serialize_f64(self.0.as_secs_f64()),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum DirectoryStyle {
    Basename,
    Abbreviated,
    Full,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Style {
    Basename,
    Full,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum OnExit {
    Auto,
    Restore,
    Keep,
}

/// Text that the user chose for a title: clean, but with its spaces as written.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "String")]
pub struct Symbol(String);

impl From<String> for Symbol {
    fn from(text: String) -> Self {
        Self(crate::text::truncate_bytes(&crate::text::clean_literal(&text), 256).to_owned())
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Symbols {
    pub working: Symbol,
    pub question: Symbol,
    pub done: Symbol,
    pub error: Symbol,
    pub idle: Symbol,
    /// The symbol for a reply that asks. Without one, that is shown as any question.
    pub reply: Option<Symbol>,
}

impl Default for Symbols {
    fn default() -> Self {
        let [working, question, done, error, idle] =
            ["● ", "❓ ", "✓ ", "! ", ""].map(|symbol| Symbol(symbol.to_owned()));
        Self { working, question, done, error, idle, reply: None }
    }
}

impl Symbols {
    pub fn for_agent(&self, agent: &Summary) -> &str {
        let reply = self.reply.as_ref().filter(|_| agent.is_soft());
        reply.map_or(self.of(agent.state), |reply| &reply.0)
    }

    /// Each symbol, with the state that it stands for.
    pub fn all(&self) -> impl Iterator<Item = (State, &str)> {
        let reply = self.reply.iter().map(|reply| (State::Question, reply.0.as_str()));
        State::ALL.into_iter().map(|state| (state, self.of(state))).chain(reply)
    }

    pub fn of(&self, state: State) -> &str {
        match state {
            State::Working => &self.working.0,
            State::Question => &self.question.0,
            State::Done => &self.done.0,
            State::Error => &self.error.0,
            State::Idle => &self.idle.0,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
pub struct Notifications {
    pub enabled: bool,
    pub protocol: NoticeProtocol,
    pub states: Vec<State>,
    pub include_message: bool,
    /// A harness's own notifications are left in its output.
    pub pass_through: bool,
    pub remind_seconds: Seconds,
    /// As aibox has it: of a tmux window's state, not of each agent's.
    pub by_window: bool,
    pub command: Option<Vec<String>>,
}

impl Default for Notifications {
    fn default() -> Self {
        Self {
            enabled: false,
            protocol: NoticeProtocol::Auto,
            states: vec![State::Question, State::Error, State::Done],
            include_message: true,
            pass_through: false,
            remind_seconds: Seconds(Duration::ZERO),
            by_window: false,
            command: None,
        }
    }
}

impl Notifications {
    pub fn is_only_voice(&self) -> bool {
        self.enabled && !self.pass_through
    }

    pub fn wanted_for(&self, state: State) -> bool {
        self.enabled && self.states.contains(&state)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum NoticeProtocol {
    Auto,
    #[serde(rename = "osc-9")]
    Osc9,
    #[serde(rename = "osc-99")]
    Osc99,
    #[serde(rename = "osc-777")]
    Osc777,
    Desktop,
    #[default]
    Bell,
    None,
}

impl NoticeProtocol {
    /// `auto` is what `Auto` stands for where the notification goes.
    pub fn or(self, auto: Self) -> Self {
        if self == Self::Auto { auto } else { self }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Phases {
    pub words: Vec<String>,
    pub attention: Vec<String>,
    pub instruct: bool,
}

impl Default for Phases {
    fn default() -> Self {
        Self {
            words: DEFAULT_WORDS.map(str::to_owned).into(),
            attention: vec!["blocked".to_owned(), "waiting-review".to_owned()],
            instruct: false,
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Focus {
    /// Takes the user to an agent's terminal, in place of what ray-wrap would do.
    pub command: Option<Vec<String>>,
}

/// How a program's titles begin in each state.
pub type TitleRules = BTreeMap<State, Vec<String>>;
