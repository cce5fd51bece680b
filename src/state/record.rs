//! One claim about the state, how long it lasts, and a bounded set of them.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::{Presence, Source, State, Time};

pub const RECORD_LIMIT: usize = 256;
#[derive(Clone, Copy, Debug)]
pub struct Lifetimes {
    pub done: Duration,
    pub until_seen: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Record {
    /// As claimed. An expired `done` stays here, so that repeating it does not revive it.
    pub state: State,
    pub source: Source,
    pub message: String,
    pub expired: bool,
    /// A key has come since it was set.
    pub touched: bool,
    since: Time,
    seen_at: Option<Time>,
}

impl Record {
    pub fn new(state: State, source: Source, now: Time) -> Self {
        Self { state, source, since: now, ..Self::default() }
    }

    /// Keeps the record's age if the state is the same.
    pub fn set(&mut self, state: State, source: Source, message: &str, now: Time) {
        // Once an error has been dismissed, only another is news.
        let is_another = self.expired && state == State::Error && self.message != message;
        if self.state != state || is_another {
            *self = Self::new(state, source, now);
        }
        self.source = source;
        message.clone_into(&mut self.message);
    }

    pub fn current(&self) -> State {
        if self.expired { State::Idle } else { self.state }
    }

    pub fn note(&mut self, presence: &Presence) {
        if self.seen_at.is_none() && presence.has_seen(self.since) {
            self.seen_at = presence.last_look();
        }
    }

    /// When a `done`, or with `asks` a reply's question, turns idle.
    pub fn expiry(&self, lifetimes: Lifetimes, asks: bool) -> Option<Time> {
        let start = if lifetimes.until_seen || asks { self.seen_at? } else { self.since };
        start.checked_add(lifetimes.done)
    }
}

/// Records by id, least recently set first. The empty id is the root.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Records(pub Vec<(String, Record)>);

impl Records {
    pub fn set(&mut self, id: &str, state: State, source: Source, message: &str, now: Time) {
        let mut entry = match self.0.iter().position(|(known, _)| known == id) {
            Some(at) => self.0.remove(at),
            None => (id.to_owned(), Record::new(state, source, now)),
        };
        entry.1.set(state, source, message, now);
        if self.0.len() == RECORD_LIMIT {
            self.0.remove(0);
        }
        self.0.push(entry);
    }

    /// Removes a record and all below it.
    pub fn clear(&mut self, id: &str) {
        let is_within = |known: &str| {
            known.strip_prefix(id).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
        };
        self.0.retain(|(known, _)| !id.is_empty() && !is_within(known));
    }

    /// Unlike `clear("")`, leaves the records with an id.
    pub fn clear_root(&mut self) {
        self.0.retain(|(id, _)| !id.is_empty());
    }

    pub fn get(&self, id: &str) -> Option<&Record> {
        self.0.iter().find(|(known, _)| known == id).map(|(_, record)| record)
    }
}
