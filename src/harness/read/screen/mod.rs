//! Turns each look at the screen into evidence: first by its shape, then by the rules' words.
//!
//! What the user has done tells the rest. Work follows a prompt, and a menu that follows a key
//! is one that they opened themselves.

mod activity;
mod outcome;
mod question;
mod typed;

use std::cell::OnceCell;
use std::time::Duration;

use super::reply::replied;
use super::rules::{Match, ScreenRules};
use super::{Keyboard, Situation};
use crate::harness::{Catalog, Definition, Kind, Meaning};
use crate::screen::{Layout, Motion, Row, View};
use crate::state::Activity::{Blocked, Resting, Working};
use crate::state::{Activity, Cue, Evidence, Observation, Outcome, Source, Time};
use crate::stream::{Input, Key};
use outcome::prose;
use typed::Typed;

const MENU_DELAY: Duration = Duration::from_secs(1);
/// How long after Enter work may begin to show.
const EXPECTATION: Duration = Duration::from_secs(5);

pub struct ScreenReader {
    definition: Option<&'static Definition>,
    catalog: &'static Catalog,
    is_interactive: bool,
    rules: OnceCell<ScreenRules>,
    motion: Motion,
    user: User,
    typed: Typed,
    /// The start of what is in the input, and of what was there at the last Enter.
    draft: String,
    pub sent: String,
    has_had_input: bool,
    /// When the row of a hint above the input last ticked.
    ticked: Option<Time>,
    /// What was there before any work, or is the user's own doing: it says nothing until it goes.
    idle_hints: Vec<String>,
    has_own_menu: bool,
    /// The line prompt that is open, as it was before the user began to answer.
    prompt: Option<Cue>,
    work: Work,
    /// When the last turn's error appeared. A menu can hide it; only an Enter removes it.
    error_since: Option<Time>,
    /// What was last said of the activity, the outcome and the reply.
    said: [Option<Observation>; 3],
    pub deadline: Option<Time>,
}

#[derive(Default)]
struct User {
    has_keys: bool,
    /// What was typed at the last look, as long as no key has been seen.
    echo: String,
    /// A prompt has been sent, so that what moves may be work.
    has_prompted: bool,
    /// Text has been typed since the last Enter.
    has_draft: bool,
    /// That text is a command such as `/clear`, after which things move without any work.
    has_command: bool,
    entered: Option<Time>,
    /// The last key but Enter, turn of the wheel or resize.
    acted: Option<Time>,
}

/// What has been seen since the last prompt.
#[derive(Default)]
struct Work {
    began: Time,
    is_command: bool,
    is_seen: bool,
    has_hint: bool,
    /// There has been a dialog or an Esc, without which no turn is interrupted.
    is_disturbed: bool,
}

impl ScreenReader {
    pub fn new(
        definition: Option<&'static Definition>,
        catalog: &'static Catalog,
        is_interactive: bool,
        has_prompted: bool,
    ) -> Self {
        Self {
            definition,
            is_interactive,
            catalog,
            rules: OnceCell::new(),
            motion: Motion::default(),
            user: User { has_prompted, ..User::default() },
            typed: Typed::default(),
            draft: String::new(),
            sent: String::new(),
            has_had_input: false,
            ticked: None,
            idle_hints: Vec::new(),
            has_own_menu: false,
            prompt: None,
            work: Work::default(),
            error_since: None,
            said: Default::default(),
            deadline: None,
        }
    }

    pub fn redefine(&mut self, definition: Option<&'static Definition>, catalog: &'static Catalog) {
        (self.definition, self.catalog, self.rules) = (definition, catalog, OnceCell::new());
    }

    pub fn is_prompted(&self) -> bool {
        self.user.has_prompted
    }

    pub fn input(&mut self, input: Input, now: Time) {
        if let Input::Key(key) = input {
            self.user.has_keys = true;
            self.typed.key(key, now);
        }
        match input {
            Input::Focus(_) => {}
            Input::Key(Key::Enter) => {
                let has_draft = std::mem::take(&mut self.user.has_draft);
                self.user.entered = Some(now);
                if has_draft && self.shown() != Some(Blocked) {
                    self.sent = std::mem::take(&mut self.draft);
                }
                if self.shown() < Some(Working)
                    || !self.work.is_seen && self.shown() == Some(Working)
                {
                    self.user.has_prompted |= self.is_agent() || has_draft && self.has_had_input;
                    self.work =
                        Work { began: now, is_command: self.user.has_command, ..Work::default() };
                }
            }
            _ => {
                self.user.acted = Some(now);
                // Enter can come before the draft has been drawn.
                self.user.has_command |= !self.user.has_draft && input == Input::Key(Key::Slash);
                self.user.has_draft |=
                    matches!(input, Input::Key(Key::Other | Key::Digit | Key::Slash | Key::Move));
                self.work.is_disturbed |= matches!(input, Input::Key(Key::Escape | Key::Interrupt));
            }
        }
    }

    pub fn read(&mut self, view: &View, situation: Situation, now: Time) -> Vec<Observation> {
        self.deadline = None;
        let pattern = self.definition.and_then(|definition| definition.input.as_ref());
        let is_input = |row: &Row| {
            pattern
                .is_some_and(|pattern| pattern.is_in(&format!("{:1$}{2}", "", row.start, row.text)))
        };
        let mut layout = Layout::of(view, pattern.map(|_| &is_input as &dyn Fn(&Row) -> bool));
        // A build that prints `> ` waits for nothing.
        layout.input.take_if(|_| situation.keyboard == Keyboard::Unread && !layout.is_framed);
        self.guess_enter(&layout, now);
        self.typed.look(&layout, situation.is_mid_turn, now);
        layout.draft().split("    ").next().unwrap_or_default().clone_into(&mut self.draft);
        let was = self.shown();
        let (activity, cue) = match self.definition.map(|definition| definition.kind) {
            Some(Kind::Viewer) => (Some(Resting), Cue::default()),
            Some(Kind::Follower) => (None, Cue::default()),
            Some(Kind::Shell) => self
                .line_prompt(&layout, situation, now)
                .map_or((Some(Resting), Cue::default()), |cue| (Some(Blocked), cue)),
            _ => self.activity(&layout, situation, now),
        };
        self.has_had_input |= layout.input.is_some();
        // A turn can be too brief to show here, though another source has told of it.
        self.work.is_seen |= situation.is_mid_turn
            && situation.has_spoken
            && self.user.entered.is_some()
            && !self.work.is_command
            && activity != Some(Blocked)
            && was != Some(Blocked);
        let is_undrawn = self.user.has_draft && layout.draft().is_empty();
        self.user.has_command =
            layout.draft().starts_with('/') || self.user.has_command && is_undrawn;
        self.work.is_disturbed |= activity == Some(Blocked);
        let shows =
            Observation { source: Source::Screen, evidence: Evidence::Shows(activity), cue };
        let comes_to_rest = was > Some(Resting) && activity <= Some(Resting);
        if comes_to_rest {
            self.motion.rest();
            self.user.entered = None;
        }
        let (outcome, cue) = self.outcome(&layout).unzip();
        let mut cue = cue.unwrap_or_default();
        self.typed.withhold(&mut cue);
        let outcome =
            Observation { source: Source::Screen, evidence: Evidence::Expects(outcome), cue };
        let reply = replied(
            Source::Screen,
            "shape.reply",
            &prose(&view.rows[self.reply(&layout).unwrap_or_default()], view.columns),
        );
        let has_failed = outcome.evidence == Evidence::Expects(Some(Outcome::Failed));
        let plain = |evidence| Observation::new(Source::Screen, evidence, "");
        let mut news = Vec::new();
        if has_failed {
            self.error_since.get_or_insert(now);
        } else if self.error_since.take_if(|since| Some(*since) < self.user.entered).is_some() {
            news.push(plain(Evidence::Cleared));
        } else if comes_to_rest {
            self.error_since = None;
        }
        let failure = (comes_to_rest && has_failed)
            .then(|| Observation { evidence: Evidence::Ended(Outcome::Failed), ..outcome.clone() });
        for (slot, mut observation) in [(1, outcome), (2, reply), (0, shows)] {
            // A line's prompt is kept as it was before the answer began.
            if self.prompt.as_ref() != Some(&observation.cue) {
                self.typed.withhold(&mut observation.cue);
            }
            if self.said[slot].as_ref() != Some(&observation) {
                self.said[slot] = Some(observation.clone());
                news.push(observation);
            }
        }
        news.extend(failure);
        if comes_to_rest && !self.find(Meaning::Background, &layout, now).is_empty() {
            news.push(plain(Evidence::Lingers));
        }
        news
    }

    /// Most recordings from other tools have no keys. There, a draft that leaves the input was sent.
    fn guess_enter(&mut self, layout: &Layout, now: Time) {
        if self.user.has_keys {
            return;
        }
        let draft = layout.typed();
        if !self.user.echo.is_empty() && !draft.starts_with(&self.user.echo) {
            self.user.has_draft = true;
            self.input(Input::Key(Key::Enter), now);
            self.user.has_keys = false;
        }
        draft.clone_into(&mut self.user.echo);
    }

    fn find(&self, means: Meaning, layout: &Layout, now: Time) -> Vec<Match> {
        let is_live = |at: usize, row: &Row| {
            let is_new = self.shown() <= Some(Resting)
                && is_within(self.user.entered, EXPECTATION, now)
                && self.user.entered <= Some(self.motion.since(at));
            let is_ticking = self.motion.is_ticking(at, row)
                || is_new
                || self.shown() > Some(Resting) && self.work.has_hint;
            means != Meaning::Working
                || is_ticking
                    && now < self.motion.since(at) + self.patience_with(self.motion.since(at))
        };
        self.rules().matches(means, layout, &is_live)
    }

    fn rules(&self) -> &ScreenRules {
        self.rules.get_or_init(|| ScreenRules::of(self.definition, self.catalog))
    }

    fn is_agent(&self) -> bool {
        self.is_interactive
            && self
                .definition
                .is_some_and(|definition| definition.is_agent() && !definition.read_as_stranger)
    }

    fn shown(&self) -> Option<Activity> {
        match self.said[0].as_ref()?.evidence {
            Evidence::Shows(activity) => activity,
            _ => None,
        }
    }
}

fn is_within(time: Option<Time>, span: Duration, now: Time) -> bool {
    time.is_some_and(|time| now <= time + span)
}
