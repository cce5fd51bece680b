//! The markers that carry what the output stream cannot.

use std::fmt;

use anyhow::{Context, Result};
use serde::Serialize;

use crate::harness::{Payload, mend_surrogates};
use crate::settings::Settings;
use crate::state::{Exit, State};
use crate::stream::{Input, Key};
use crate::supervisor::{Foreground, Message};
use crate::title::Place;

#[derive(Clone, Debug, PartialEq)]
pub enum Marker {
    /// Of the harness that the header names.
    Hook {
        event: String,
        payload: Payload,
    },
    /// What the screen shows; any of these is right.
    Truth(Vec<State>),
    Message(Message),
    Input(Input),
    /// Only format 1 writes it, where `Place` now stands.
    Branch(String),
    Place(Place),
    Foreground(Foreground),
    Settings(Box<Settings>),
    Exit(Exit),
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
            "message" => serde_json::from_str(rest).ok().map(Self::Message),
            "key" => {
                serde_json::from_value::<Key>(rest.into()).ok().map(Input::Key).map(Self::Input)
            }
            "focus" if matches!(rest, "in" | "out") => {
                Some(Self::Input(Input::Focus(rest == "in")))
            }
            "scroll" if rest.is_empty() => Some(Self::Input(Input::Scroll)),
            "place" => serde_json::from_str(rest).ok().map(Self::Place),
            "foreground" => serde_json::from_str(rest).ok().map(Self::Foreground),
            "settings" => serde_json::from_str(rest).ok().map(Self::Settings),
            "branch" => Some(Self::Branch(rest.to_owned())),
            "exit" => rest.parse().ok().map(Exit::Code).map(Self::Exit),
            "killed" => rest.parse().ok().map(Exit::Signal).map(Self::Exit),
            _ => None,
        })
    }
}

impl fmt::Display for Marker {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Hook { event, payload } => write!(f, "hook {event} {}", json(payload)),
            Self::Truth(states) => {
                let names: Vec<&str> = states.iter().map(|state| state.name()).collect();
                write!(f, "truth {}", names.join("|"))
            }
            Self::Message(message) => write!(f, "message {}", json(message)),
            Self::Input(Input::Key(key)) => write!(f, "key {}", json(key).trim_matches('"')),
            Self::Input(Input::Focus(true)) => f.write_str("focus in"),
            Self::Input(Input::Focus(false)) => f.write_str("focus out"),
            Self::Input(Input::Scroll) => f.write_str("scroll"),
            Self::Place(place) => write!(f, "place {}", json(place)),
            Self::Foreground(foreground) => write!(f, "foreground {}", json(foreground)),
            Self::Settings(settings) => write!(f, "settings {}", json(settings)),
            Self::Branch(branch) => write!(f, "branch {branch}"),
            Self::Exit(Exit::Code(code)) => write!(f, "exit {code}"),
            Self::Exit(Exit::Signal(signal)) => write!(f, "killed {signal}"),
        }
    }
}

fn json(value: &impl Serialize) -> String {
    serde_json::to_string(value).unwrap_or_default()
}
