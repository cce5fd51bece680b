//! The one meaning of *seen*. The user has seen a state if, after it began, they have pressed a key
//! or used the mouse in its terminal, or have arrived there and stayed for a second.
//!
//! A terminal that merely has the focus has not been looked at: its user may be at lunch.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::Time;

/// A shorter stay is only a glance, as on the way to another tab.
const STAY: Duration = Duration::from_secs(1);

/// How long after a key the user counts as still looking, when a program ends.
pub const ATTENTION_SPAN: Duration = Duration::from_secs(2);

/// Where the terminal stands on the user's screen, from the least to the most prominent.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Visibility {
    #[default]
    Unknown,
    Hidden,
    /// The agent's tmux window is the current one, but the outer terminal may be in the background.
    Shown,
    /// Recordings may have it under its other name.
    #[serde(alias = "watched")]
    Focused,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Presence {
    /// What tmux says, which outranks the terminal's own reports.
    in_tmux: Option<Visibility>,
    /// The last focus report, and whether the program has turned those off since.
    has_focus: Option<bool>,
    is_focus_stale: bool,
    /// An arrival whose second has yet to pass.
    arrived: Option<Time>,
    last_look: Option<Time>,
    /// The visit during which the user has asked to see a result again. Nothing in it is a look.
    unseeing: Option<Visit>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
enum Visit {
    /// An overlay has the focus, and will give it back.
    Covered,
    UnderWay,
}

impl Presence {
    pub fn visibility(&self) -> Visibility {
        self.in_tmux.unwrap_or(match self.has_focus.filter(|_| !self.is_focus_stale) {
            Some(true) => Visibility::Focused,
            Some(false) => Visibility::Hidden,
            None => Visibility::Unknown,
        })
    }

    /// The last time at which the user is known to have looked.
    pub fn last_look(&self) -> Option<Time> {
        self.last_look
    }

    pub fn has_seen(&self, since: Time) -> bool {
        self.last_look > Some(since) && !self.is_unseeing()
    }

    /// Counts nothing as seen until the user comes back. `is_covered` is set if they are here, in
    /// an overlay that has taken the focus.
    pub fn unsee(&mut self, is_covered: bool) {
        self.last_look = None;
        self.arrived = None;
        self.unseeing = match self.visibility() {
            _ if is_covered => Some(Visit::Covered),
            Visibility::Shown | Visibility::Focused => Some(Visit::UnderWay),
            Visibility::Hidden | Visibility::Unknown => None,
        };
    }

    pub fn is_unseeing(&self) -> bool {
        self.unseeing.is_some()
    }

    /// From now on a look counts again.
    pub fn end_unseeing(&mut self) {
        if self.unseeing.take().is_some() {
            self.last_look = None;
            self.arrived = None;
        }
    }

    /// Whether the user has been here so lately that they see what happens now.
    pub fn is_attending(&self, now: Time) -> bool {
        self.last_look.is_some_and(|look| now <= look + ATTENTION_SPAN)
    }

    /// A key or the mouse.
    pub fn touch(&mut self, now: Time) {
        self.last_look = Some(now);
        self.arrived = None;
        self.has_focus = self.has_focus.map(|_| true);
        self.unseeing = self.unseeing.map(|_| Visit::UnderWay);
    }

    pub fn focus(&mut self, has_focus: bool, now: Time) {
        // Some terminals repeat the focus whenever a program asks for reports, and tmux always
        // does.
        let is_news = self.has_focus.replace(has_focus) != Some(has_focus);
        self.is_focus_stale = false;
        if is_news && self.in_tmux.is_none() {
            self.move_about(has_focus, now);
        }
    }

    pub fn end_focus_reports(&mut self) {
        self.is_focus_stale = true;
        // Nothing would tell any more that the user has left.
        if self.in_tmux.is_none() {
            self.end_unseeing();
        }
    }

    pub fn show_in_tmux(&mut self, visibility: Visibility, now: Time) {
        match self.in_tmux.replace(visibility) {
            // The first word from tmux tells of no move.
            None => self.arrived = None,
            Some(before) if visibility > before => self.move_about(true, now),
            Some(_) if visibility == Visibility::Hidden => self.move_about(false, now),
            Some(before) if visibility < before && self.unseeing == Some(Visit::UnderWay) => {
                self.end_unseeing()
            }
            Some(_) => {}
        }
    }

    /// When to call `advance`.
    pub fn deadline(&self) -> Option<Time> {
        Some(self.arrived? + STAY)
    }

    pub fn advance(&mut self, now: Time) {
        self.last_look = self.arrived.take_if(|arrived| *arrived + STAY <= now).max(self.last_look);
    }

    fn move_about(&mut self, arrives: bool, now: Time) {
        self.advance(now);
        self.arrived = arrives.then_some(now);
        if arrives {
            self.unseeing = self.unseeing.map(|_| Visit::UnderWay)
        } else {
            self.end_unseeing()
        }
    }
}
