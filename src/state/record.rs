//! One claim about the state, how long it lasts, and a bounded set of them.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::{Source, State, Time, Visibility};

pub const RECORD_LIMIT: usize = 256;
/// A shorter look, with no key, does not count as having seen a state.
const GLANCE: Duration = Duration::from_secs(1);

#[derive(Clone, Copy, Debug)]
pub struct Lifetimes {
    pub done: Duration,
    pub until_seen: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Record {
    /// As claimed. An expired `done` stays here, so that repeating it does not revive it.
    pub state: State,
    pub source: Source,
    pub message: String,
    pub expired: bool,
    /// A key has come since it was set.
    pub touched: bool,
    since: Time,
    was_hidden: bool,
    shown_at: Option<Time>,
    watched_at: Option<Time>,
}

impl Record {
    pub fn new(state: State, source: Source, now: Time) -> Self {
        Self { state, source, since: now, ..Self::default() }
    }

    /// Keeps the record's age if the state is the same.
    pub fn set(&mut self, state: State, source: Source, message: &str, now: Time) {
        if self.state != state {
            *self = Self::new(state, source, now);
        }
        self.source = source;
        message.clone_into(&mut self.message);
    }

    pub fn current(&self) -> State {
        if self.expired { State::Idle } else { self.state }
    }

    /// A count that has begun starts over if the terminal is hidden again within a glance.
    pub fn show(&mut self, visibility: Visibility, now: Time) {
        if visibility == Visibility::Hidden {
            self.was_hidden = true;
            self.shown_at.take_if(|shown| now < *shown + GLANCE && !self.touched);
            self.watched_at.take_if(|watched| now < *watched + GLANCE && !self.touched);
        }
        if matches!(visibility, Visibility::Shown | Visibility::Watched) {
            self.shown_at.get_or_insert(now);
        }
        // Whoever switches to a window is looking at it.
        if visibility == Visibility::Watched || visibility == Visibility::Shown && self.was_hidden {
            self.watched_at.get_or_insert(now);
        }
    }

    pub fn has_been_shown(&self) -> bool {
        self.shown_at.is_some()
    }

    /// When a `done` turns idle. `unknown_since` is set while there is no way to know whether
    /// the user can see it.
    pub fn expiry(&self, lifetimes: Lifetimes, unknown_since: Option<Time>) -> Option<Time> {
        let start = if lifetimes.until_seen {
            self.shown_at.or(unknown_since.map(|unknown| unknown.max(self.since)))
        } else {
            Some(self.since)
        };
        start?.checked_add(lifetimes.done)
    }

    /// When a soft question turns idle.
    pub fn expiry_once_watched(&self, lifetimes: Lifetimes) -> Option<Time> {
        self.watched_at?.checked_add(lifetimes.done)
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
