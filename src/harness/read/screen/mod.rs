//! Turns each look at the screen into evidence. It knows nothing of the other sources.
//!
//! 1. A change that follows a key is the user's; any other is the program's. The *input* is where
//!    typing lands.
//! 2. A *question* is a dialog or a prompt that the program has put where the input was.
//! 3. *Work* follows a prompt, and is what the program keeps changing by itself, a hint such as
//!    `esc to interrupt`, an input that has yet to come back, or at the least a reply.
//! 4. What the user lays over the screen, such as a menu or a transcript, changes nothing.
//! 5. The *outcome* is what was drawn since the prompt, as it stood before the user's next key.
//!
//! `frame` parses one screen. `user`, `screen::Motion` and `screen::Field` remember. `level`
//! decides by `question` (2 and 4), then by `hint` and `work` (3); `outcome` has 5.

mod frame;
#[cfg(test)]
mod frame_tests;
mod hint;
mod level;
mod outcome;
mod question;
mod typed;
mod user;
mod work;

use std::cell::OnceCell;

use super::rules::ScreenRules;
use super::{Keyboard, Manner};
use crate::harness::{Catalog, Definition, Kind, Meaning};
use crate::screen::{Field, Landmarks, Layout, Motion, Typing, View};
use crate::state::Activity::{Blocked, Resting, Working};
use crate::state::{Activity, Cue, Evidence, Observation, Outcome, Source, Time};
use crate::stream::{Input, Key};
use frame::Frame;
use typed::Typed;
use user::{Act, User};

pub struct ScreenReader {
    definition: Option<&'static Definition>,
    catalog: &'static Catalog,
    rules: OnceCell<ScreenRules>,
    manner: Manner,
    user: User,
    motion: Motion,
    typed: Typed,
    /// Where typing has landed.
    field: Field,
    input: InputSeen,
    /// `None` until a prompt has been sent.
    exchange: Option<Exchange>,
    /// The start of the last prompt, as it stood in the input.
    pub sent: String,
    /// The last row of the last reply, and the same from before a command. One that takes it off
    /// the screen has cleared the conversation.
    last_words: Option<String>,
    old_words: Option<String>,
    /// Hints that were there before any work, which say nothing until they go.
    idle_hints: Vec<String>,
    /// The user has opened a menu or a view.
    is_covered: bool,
    /// The last look lacked the input.
    was_hidden: bool,
    /// The program has waited for keys: by its screen, and by the system's word.
    has_rested: bool,
    has_read_keys: bool,
    /// It has answered words with words, so a short prompt is no code either.
    has_conversed: bool,

    told: Told,
    pub deadline: Option<Time>,
}

/// What the input was when it was last seen.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
enum InputSeen {
    #[default]
    Never,
    /// A shell's or a REPL's.
    Line,
    Framed,
}

/// A prompt, and what has been seen since.
#[derive(Clone, Copy, Default)]
struct Exchange {
    began: Time,
    /// Text was sent, and not only Enter.
    has_prompt: bool,
    /// Such as `/clear`, after which things change without any work.
    is_command: bool,
    /// Motion, a hint or a dialog has shown work.
    has_work: bool,
    has_hint: bool,
    /// There has been a dialog or an Esc, without which no turn is interrupted.
    is_disturbed: bool,
    /// When the screen came to rest again.
    ended: Option<Time>,
}

/// What has been said, so that only news is.
#[derive(Default)]
struct Told {
    level: Option<Observation>,
    outcome: Option<Observation>,
    reply: Option<Observation>,
}

impl ScreenReader {
    pub fn new(
        definition: Option<&'static Definition>,
        catalog: &'static Catalog,
        manner: Manner,
    ) -> Self {
        Self {
            definition,
            catalog,
            rules: OnceCell::new(),
            manner,
            user: User::default(),
            motion: Motion::default(),
            typed: Typed::default(),
            field: Field::default(),
            input: InputSeen::Never,
            exchange: manner.is_prompted.then(Exchange::default),
            sent: String::new(),
            last_words: None,
            old_words: None,
            idle_hints: Vec::new(),
            is_covered: false,
            was_hidden: false,
            has_rested: false,
            has_read_keys: false,
            has_conversed: false,
            told: Told::default(),
            deadline: None,
        }
    }

    pub fn redefine(&mut self, definition: Option<&'static Definition>, catalog: &'static Catalog) {
        (self.definition, self.catalog, self.rules) = (definition, catalog, OnceCell::new());
    }

    pub fn is_prompted(&self) -> bool {
        self.exchange.is_some()
    }

    pub fn input(&mut self, input: Input, now: Time) {
        if let Input::Key(key) = input {
            self.typed.key(key, now);
            let cancels = matches!(key, Key::Escape | Key::Interrupt);
            self.exchange.iter_mut().for_each(|exchange| exchange.is_disturbed |= cancels);
        }
        if let Some(act) = self.user.input(input, now) {
            self.act(act, now);
        }
    }

    fn act(&mut self, act: Act, now: Time) {
        let is_sent = match act {
            Act::Typed | Act::Moved => return,
            _ if self.shown() == Some(Blocked) => false,
            Act::Confirmed => self.is_agent() && !self.is_covered,
            Act::Prompted | Act::Commanded => self.is_agent() || self.has_rested,
        };
        self.field.enter(is_sent && act != Act::Confirmed);
        if is_sent && act != Act::Confirmed {
            self.sent = std::mem::take(&mut self.user.draft);
            self.typed.send(if self.is_agent() { "" } else { &self.sent });
        }
        // One that is sent during the work only joins it.
        if is_sent && !self.is_at_work() {
            self.exchange = Some(Exchange {
                began: now,
                has_prompt: act == Act::Prompted,
                is_command: act == Act::Commanded,
                ..Exchange::default()
            });
            self.old_words = self.last_words.clone().filter(|_| act != Act::Prompted);
        }
    }

    pub fn read(&mut self, view: &View, keyboard: Keyboard, now: Time) -> Vec<Observation> {
        let frame = self.parse(view, keyboard, now);
        let was = self.shown();
        let (evidence, cue) = self.level(&frame, keyboard, now);
        let activity = activity_of(&evidence);
        self.has_rested |= activity == Some(Resting) || frame.layout.input.is_some();
        let comes_to_rest = was > Some(Resting) && activity <= Some(Resting);
        if let Some(exchange) = &mut self.exchange {
            if activity == Some(Blocked) && exchange.ended.is_none() {
                exchange.is_disturbed = true;
                exchange.has_work |= !exchange.is_command;
            }
            exchange.ended = if comes_to_rest {
                Some(now)
            } else {
                exchange.ended.filter(|_| activity <= Some(Resting))
            };
        }
        let mut news = self.ending(&frame);
        let has_failed = self.has_told(Outcome::Failed);
        news.extend(tell(
            &mut self.told.level,
            Observation { source: Source::Screen, evidence, cue },
        ));
        if comes_to_rest && has_failed {
            let failure = self.told.outcome.clone();
            news.extend(
                failure.map(|it| Observation { evidence: Evidence::Ended(Outcome::Failed), ..it }),
            );
        }
        if comes_to_rest && frame.matches(Meaning::Background).next().is_some() {
            news.push(Observation::new(Source::Screen, Evidence::Lingers, ""));
        }
        news
    }

    /// Parses the screen, and brings the memories up to date.
    fn parse<'a>(&mut self, view: &'a View, keyboard: Keyboard, now: Time) -> Frame<'a> {
        let pattern = self.definition.and_then(|definition| definition.input.as_ref());
        let is_input = |text: &str| pattern.is_some_and(|pattern| pattern.is_in(text));
        self.field.learn(view, self.typing(view, keyboard, now));
        self.has_read_keys |= keyboard == Keyboard::Read;
        let mut layout = Layout::of(
            view,
            &Landmarks {
                is_input: pattern.map(|_| &is_input as &dyn Fn(&str) -> bool),
                field: &self.field,
                sent: &self.sent,
                has_draft: self.user.has_draft,
                is_read: keyboard == Keyboard::Read && !self.is_agent() && !self.is_remote(),
            },
        );
        // A build that prints `> ` waits for nothing.
        if keyboard == Keyboard::Unread && !(layout.is_framed && self.is_agent()) {
            (layout.input, layout.line, layout.dialog) = (None, None, None);
        }
        layout.input.take_if(|_| self.is_unread(keyboard) && !self.is_agent());
        if let Some(act) = self.user.guess_enter(&layout, now) {
            self.act(act, now);
        }
        layout.heading = self.field.heading(&layout);
        self.user.look(&layout);
        self.typed.look(&layout, self.shown() > Some(Resting), now);

        self.motion.note(&layout, self.user.cause(now), self.began(), now);
        if layout.input.is_some() {
            self.input = if layout.is_framed { InputSeen::Framed } else { InputSeen::Line };
        }
        Frame::parse(
            layout,
            self.rules.get_or_init(|| ScreenRules::of(self.definition, self.catalog)),
            &|at| now < self.motion.since(at) + hint::HINT_LIMIT,
        )
    }

    fn typing(&self, view: &View, keyboard: Keyboard, now: Time) -> Typing {
        // Keys that nobody reads are echoed too, and a dialog may have a field of its own.
        let is_read = keyboard == Keyboard::Read || view.expects_keys || self.is_agent();
        match self.user.recent_act(now).filter(|_| is_read && self.user.has_draft) {
            None => Typing::Nowhere,
            Some(Act::Typed) if self.shown() <= Some(Resting) => Typing::Anywhere,
            Some(_) => Typing::InInput,
        }
    }

    fn is_agent(&self) -> bool {
        self.manner.is_interactive
            && self
                .definition
                .is_some_and(|definition| definition.is_agent() && !definition.read_as_stranger)
    }

    /// Its keyboard is always read, whatever the far program does.
    fn is_remote(&self) -> bool {
        self.definition.is_some_and(|definition| definition.kind == Kind::Remote)
    }

    fn shown(&self) -> Option<Activity> {
        activity_of(&self.told.level.as_ref()?.evidence)
    }

    fn is_at_work(&self) -> bool {
        self.shown() > Some(Resting) && self.exchange.is_some_and(|exchange| exchange.has_work)
    }
}

fn activity_of(evidence: &Evidence) -> Option<Activity> {
    match evidence {
        Evidence::Shows(activity) => *activity,
        _ => Some(Working),
    }
}

fn shape(name: &str) -> Cue {
    Cue { rule: format!("shape.{name}"), ..Cue::default() }
}

/// Returns it if it is news.
fn tell(told: &mut Option<Observation>, observation: Observation) -> Option<Observation> {
    (told.replace(observation.clone()).as_ref() != Some(&observation)).then_some(observation)
}
