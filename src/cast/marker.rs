//! The markers that carry what the output stream cannot.

use anyhow::{Context, Result};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::harness::{Payload, mend_surrogates};
use crate::state::{Exit, State};
use crate::stream::{Input, Key};
use crate::supervisor::Event;

pub enum Marker {
    Event(Event),
    /// A hook of the harness that the header names.
    Hook {
        event: String,
        payload: Payload,
    },
    /// What the screen shows; any of these is right.
    Truth(Vec<State>),
    /// A checkout, as recordings of format 1 have it.
    Branch(String),
}

impl Marker {
    /// `None` for a marker that is someone's own note.
    pub fn parse(text: &str) -> Result<Option<Self>> {
        let (kind, rest) = text.split_once(' ').unwrap_or((text, ""));
        Ok(match kind {
            "hook" => {
                let (event, json) = rest.split_once(' ').unwrap_or((rest, "{}"));
                let payload = serde_json::from_str(&mend_surrogates(json))
                    .context("the hook's payload is no JSON object")?;
                Some(Self::Hook { event: event.to_owned(), payload })
            }
            "truth" => {
                let state = |name: &str| {
                    State::from_name(name.trim())
                        .with_context(|| format!("{name:?} is not a state"))
                };
                Some(Self::Truth(rest.split('|').map(state).collect::<Result<_>>()?))
            }
            "branch" => Some(Self::Branch(rest.to_owned())),
            _ => event_of(kind, rest).map(Self::Event),
        })
    }
}

fn event_of(kind: &str, rest: &str) -> Option<Event> {
    fn parse<T: DeserializeOwned>(json: &str) -> Option<T> {
        serde_json::from_str(json).ok()
    }
    let ended = |exit| Event::Exit(exit, crate::os::describe_exit(exit));
    Some(match (kind, rest) {
        ("message", _) => Event::Message(parse(rest)?),
        ("key", _) => Event::Input(Input::Key(serde_json::from_value::<Key>(rest.into()).ok()?)),
        ("focus", "in" | "out") => Event::Input(Input::Focus(rest == "in")),
        ("hangup", "") => Event::HangUp,
        ("session", _) => Event::Session(rest.to_owned()),
        ("scroll", "") => Event::Input(Input::Scroll),
        ("place", _) => Event::Place(parse(rest)?),
        ("foreground", _) => Event::Foreground(parse(rest)?),
        ("settings", _) => Event::Settings(parse(rest)?),
        ("exit", _) => ended(Exit::Code(rest.parse().ok()?)),
        ("killed", _) => ended(Exit::Signal(rest.parse().ok()?)),
        _ => return None,
    })
}

/// The inverse of `event_of`. `None` for an event that the output holds, or that has a line of
/// another kind.
pub fn text_of(event: &Event) -> Option<String> {
    fn json(value: &impl Serialize) -> String {
        serde_json::to_string(value).unwrap_or_default()
    }
    Some(match event {
        Event::Message(message) => format!("message {}", json(message)),
        Event::Input(Input::Key(key)) => format!("key {}", json(key).trim_matches('"')),
        Event::Input(Input::Focus(true)) => "focus in".to_owned(),
        Event::Input(Input::Focus(false)) => "focus out".to_owned(),
        Event::Input(Input::Scroll) => "scroll".to_owned(),
        Event::Session(id) => format!("session {id}"),
        Event::HangUp => "hangup".to_owned(),
        Event::Place(place) => format!("place {}", json(place)),
        Event::Foreground(foreground) => format!("foreground {}", json(foreground)),
        Event::Settings(settings) => format!("settings {}", json(&settings.without_commands())),
        Event::Exit(Exit::Code(code), _) => format!("exit {code}"),
        Event::Exit(Exit::Signal(signal), _) => format!("killed {signal}"),
        _ => return None,
    })
}
