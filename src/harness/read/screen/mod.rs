//! Turns each look at the screen into evidence. It knows nothing of the other sources.
//!
//! ```text
//! keys, a look ─▶ Memory ─▶ Facts ─▶ the table of rules ─▶ question, work or rest
//!                             └────▶ outcome ───────────▶ how the turn ends, and its reply
//! ```
//!
//! `Program` says which rules of the `table` are read. The rules themselves are in `question`,
//! `hint`, `work` and `rest`. `Typed` keeps the user's own words out of all that is told.

mod describe;
#[cfg(test)]
mod examples;
mod facts;
mod frame;
#[cfg(test)]
mod frame_tests;
mod hint;
mod memory;
mod outcome;
mod program;
mod question;
mod rest;
mod sign;
mod table;
mod typed;
mod user;
mod work;

use std::cell::LazyCell;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::rules::{Regions, ScreenRules};
use crate::harness::Catalog;
use crate::harness::definition::{Definition, Meaning};
use crate::screen::View;
use crate::state::{Activity, Cue, Evidence, Observation, Outcome, Source, Time};
use crate::stream::Input;
use facts::Facts;
use frame::Frame;
use memory::{Memory, Origin};
use outcome::Ending;
use program::Program;
use sign::Sign;
pub use table::RULES;
use typed::Typed;
pub use user::{Keyboard, cancels};

/// What the command line says of a run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Manner {
    pub is_interactive: bool,
    pub is_prompted: bool,
    /// The command line has a word that may be the subcommand of another program of this name.
    pub may_be_namesake: bool,
}

/// The rules are gathered at the first look, which a short run never comes to.
type LazyRules = LazyCell<ScreenRules, Box<dyn FnOnce() -> ScreenRules + Send>>;

pub struct ScreenReader {
    rules: LazyRules,
    memory: Memory,
    typed: Typed,
    told: Told,
    /// When the same view has to be read again, since stillness tells something too.
    pub deadline: Option<Time>,
}

/// What has been said, so that only news is.
#[derive(Default)]
struct Told {
    level: Option<Observation>,
    outcome: Option<Observation>,
    reply: Option<Observation>,
    is_delegated: bool,
    /// The last row of the last reply.
    last_words: Option<String>,
}

impl ScreenReader {
    pub fn new(
        definition: Option<&'static Definition>,
        catalog: &'static Catalog,
        manner: Manner,
    ) -> Self {
        let program = Program::of(definition, manner.is_interactive);
        Self {
            rules: rules_of(definition, catalog),
            memory: Memory::new(program, manner.is_prompted, manner.may_be_namesake),
            typed: Typed::default(),
            told: Told::default(),
            deadline: None,
        }
    }

    pub fn redefine(
        &mut self,
        definition: Option<&'static Definition>,
        catalog: &'static Catalog,
        manner: Manner,
    ) {
        self.rules = rules_of(definition, catalog);
        self.memory.program = Program::of(definition, manner.is_interactive);
    }

    pub fn is_prompted(&self) -> bool {
        self.memory.exchange.is_some()
    }

    /// Whether the user has opened a menu, a view or an editor.
    pub fn is_covered(&self) -> bool {
        self.memory.is_covered
    }

    /// The start of the last prompt, as it stood in the input.
    pub fn prompt(&self) -> &str {
        &self.memory.sent
    }

    pub fn input(&mut self, input: Input, now: Time) {
        if let Input::Key(key) = input {
            self.typed.key(key, &self.memory.look, now);
        }
        if self.memory.note_input(input, now) {
            self.typed.send(secret(&self.memory));
        }
    }

    /// Returns only what differs from the last look.
    pub fn read(&mut self, view: &Arc<View>, keyboard: Keyboard, now: Time) -> Vec<Observation> {
        let Self { rules, memory, typed, told, .. } = self;
        let last = Arc::clone(&memory.look);
        let (layout, has_sent) = memory.note_look(view, rules, keyboard, now);
        if has_sent {
            typed.send(secret(memory));
        }
        typed.look(&last, &layout, memory.activity() > Some(Activity::Resting), now);
        let frame = &Frame::parse(layout, rules, memory, now);
        let layout = &frame.layout;

        let decision =
            table::decide(&Facts { frame, layout, memory, now }, |name| rules.is_off(name));
        self.deadline = decision.deadline;
        let mut level = level_of(decision.shown.clone());
        // A prompt's cue is its line as it was before the answer began.
        if !matches!(decision.shown, Some((Sign::Prompt, _))) {
            typed.withhold(&mut level.cue, view);
        }
        let comes_to_rest = memory.note_decision(decision.shown, now);

        let mut news = Vec::new();
        if let Some(mut ending) = outcome::ending(&Facts { frame, layout, memory, now }) {
            typed.withhold(&mut ending.outcome.cue, view);
            typed.withhold(&mut ending.reply.cue, view);
            news = told.ending(ending, frame);
        }
        news.extend(tell(&mut told.level, level));
        if comes_to_rest {
            news.extend(told.end());
            news.extend(
                frame.matches(Meaning::Background).next().map(|_| on_screen(Evidence::Lingers)),
            );
        }
        let is_delegated = frame.matches(Meaning::Delegated).next().is_some();
        if is_delegated && !told.is_delegated {
            news.push(on_screen(Evidence::Delegated));
        }
        told.is_delegated = is_delegated;
        news
    }

    /// The last look as the screen rules see it. `hides_typing` leaves out what the user has typed.
    pub fn describe(&self, hides_typing: bool, now: Time) -> String {
        let (memory, view) = (&self.memory, &self.memory.look.view);
        let rules = &*self.rules;
        let is_fresh = &|at| memory.is_fresh(at, now);
        let mut layout = memory.layout(view, rules);
        layout.unsaid = memory.unsaid(&layout, rules);
        let frame = Frame::parse(layout, rules, memory, now);
        let is_hidden = |at: usize| {
            let is_in_input = frame.layout.input.as_ref().is_some_and(|input| input.contains(&at));
            let row = &view.rows[at];
            let is_bare = row.is_rule() || rules.words.prompt_signs.has(&row.text);
            let is_programs = is_bare || is_in_input && !memory.user.has_draft;
            hides_typing && !is_programs && self.typed.is_typed(&row.text, view)
        };
        let regions = Regions { layout: &frame.layout, reply: frame.reply.clone(), is_fresh };
        describe::describe(&frame, &regions, &is_hidden)
    }
}

impl Told {
    fn ending(
        &mut self,
        Ending { outcome, reply, is_conversation, exchange }: Ending,
        frame: &Frame,
    ) -> Vec<Observation> {
        let mut news = Vec::from_iter(tell(&mut self.reply, reply));
        news.extend(tell(&mut self.outcome, outcome));
        let rows = &frame.layout.view.rows;
        let has_gone = |words: &mut String| !rows.iter().any(|row| row.text.contains(&**words));
        match exchange.origin {
            _ if !is_conversation => {}
            // A command that takes the last reply off the screen has cleared the conversation.
            Origin::Command | Origin::Unseen
                if !exchange.has_work && exchange.began > Time::ZERO =>
            {
                news.extend(
                    self.last_words.take_if(has_gone).map(|_| on_screen(Evidence::Cleared)),
                );
            }
            _ => {
                self.last_words =
                    frame.reply.clone().next_back().map(|at| rows[at].left_part().to_owned())
            }
        }
        news
    }

    /// An error, or an outcome by the user's own rule, ends the turn once the screen has come to
    /// rest, whatever a title still shows.
    fn end(&self) -> Option<Observation> {
        let told = self.outcome.as_ref()?;
        let Evidence::Expects(Some(outcome)) = told.evidence else { return None };
        (outcome == Outcome::Failed || told.cue.is_users)
            .then(|| Observation { evidence: Evidence::Ended(outcome), ..told.clone() })
    }
}

fn rules_of(definition: Option<&'static Definition>, catalog: &'static Catalog) -> LazyRules {
    LazyCell::new(Box::new(move || ScreenRules::of(definition, catalog)))
}

/// What was last sent, unless it is known to be a prompt. To a stranger it may be a password.
fn secret(memory: &Memory) -> &str {
    if memory.program == Program::Agent { "" } else { &memory.sent }
}

fn level_of(shown: Option<(Sign, Cue)>) -> Observation {
    let (sign, cue) = shown.unzip();
    let evidence = match sign {
        Some(Sign::Hint | Sign::Behaviour | Sign::Presumed) => Evidence::SeemsAtWork,
        _ => Evidence::Shows(sign.map(Sign::activity)),
    };
    Observation { source: Source::Screen, evidence, cue: cue.unwrap_or_default() }
}

fn on_screen(evidence: Evidence) -> Observation {
    Observation::new(Source::Screen, evidence, "")
}

/// Returns the observation if it is news.
fn tell(told: &mut Option<Observation>, observation: Observation) -> Option<Observation> {
    (told.replace(observation.clone()).as_ref() != Some(&observation)).then_some(observation)
}
