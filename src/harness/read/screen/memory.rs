//! All that the screen's reader remembers. It is brought up to date before any rule is read, and
//! told of the decision afterwards.

use std::sync::Arc;

use super::program::Program;
use super::sign::Sign;
use super::user::{Act, Keyboard, User, cancels, is_prose};
use crate::harness::read::rules::ScreenRules;
use crate::screen::{Field, Heading, Landmarks, Layout, Look, Motion, View, Watch};
use crate::state::Activity::{self, Blocked, Resting};
use crate::state::timing::{REDRAW, STALL, STILL};
use crate::state::{Cue, Time};
use crate::stream::Input;

pub struct Memory {
    pub program: Program,
    /// The command line has a word that may be the subcommand of another program of this name.
    pub may_be_namesake: bool,
    pub user: User,
    pub keyboard: Keyboard,
    /// The last look, and what has been learnt from those before it.
    pub look: Arc<Look>,
    pub motion: Motion,
    field: Field,
    heading: Heading,
    pub input: InputSeen,
    /// The user has opened a menu or a view.
    pub is_covered: bool,
    /// The last prompt and what has followed it, once one has been sent.
    pub exchange: Option<Exchange>,
    /// The start of the last prompt, as it stood in the input.
    pub sent: String,
    /// When the user last pressed Enter with no dialog open, or a key that closed one.
    pub last_sent: Time,
    /// The system has said at some time that the program waits for keys.
    pub has_read_keys: bool,
    /// The program has worked on a prompt in words, so a short prompt is no code either.
    pub has_conversed: bool,
    /// The last decision.
    pub shown: Option<(Sign, Cue)>,
}

/// What the input was when it was last seen.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum InputSeen {
    Never,
    /// A bare prompt, as a shell or a REPL has.
    Line,
    Framed,
}

/// A prompt, and what has been seen since.
#[derive(Clone, Copy, Default)]
pub struct Exchange {
    pub began: Time,
    pub origin: Origin,
    /// Behaviour, a hint or a dialog has shown work.
    pub has_work: bool,
    /// A hint has shown since the prompt, or since the last dialog.
    pub has_hint: bool,
    /// There has been a dialog or an Esc, without which no turn is interrupted.
    pub is_disturbed: bool,
    /// When the screen came to rest again.
    pub ended: Option<Time>,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Origin {
    Prompt,
    /// After a command such as `/clear`, things change without any work.
    Command,
    /// A bare Enter, or a prompt on the command line.
    #[default]
    Unseen,
}

impl Memory {
    pub fn new(program: Program, is_prompted: bool, may_be_namesake: bool) -> Self {
        Self {
            program,
            may_be_namesake,
            user: User::default(),
            keyboard: Keyboard::Unknown,
            look: Arc::default(),
            motion: Motion::default(),
            field: Field::default(),
            heading: Heading::default(),
            input: InputSeen::Never,
            is_covered: false,
            exchange: is_prompted.then(Exchange::default),
            sent: String::new(),
            last_sent: Time::ZERO,
            has_read_keys: false,
            has_conversed: false,
            shown: None,
        }
    }

    pub fn activity(&self) -> Option<Activity> {
        self.shown.as_ref().map(|(sign, _)| sign.activity())
    }

    /// Whether this row has changed so lately that it may be a status. A reply that quotes a hint
    /// stands still.
    pub fn is_fresh(&self, row: usize, now: Time) -> bool {
        now < self.look.since(row) + STALL
    }

    /// Whether `row` came after the prompt had been echoed, and so is no part of it.
    pub fn follows_echo(&self, echo: Option<usize>, row: usize) -> bool {
        let sent = self.exchange.map_or(Time::ZERO, |exchange| exchange.began);
        echo.map_or(Time::ZERO, |at| self.look.since(at)).max(sent + REDRAW) < self.look.since(row)
    }

    pub fn began(&self) -> Time {
        self.exchange.map_or(Time::MAX, |exchange| exchange.began)
    }

    pub fn has_work(&self) -> bool {
        self.exchange.is_some_and(|exchange| exchange.has_work)
    }

    pub fn is_at_work(&self) -> bool {
        self.activity() > Some(Resting) && self.has_work()
    }

    /// Whether work is going on, or is about to.
    pub fn is_expected(&self, now: Time) -> bool {
        let is_open = |exchange: Exchange| match exchange.ended {
            // A frame that is half drawn looks like rest (hermes-deny).
            Some(ended) => now <= ended + STILL,
            None => now <= exchange.began + STALL,
        };
        self.is_at_work() || self.exchange.is_some_and(is_open)
    }

    /// Whether the program reads no keys. The system cannot tell a poll of the terminal from a poll
    /// of the network, so a program that polls after it has been seen to read counts as busy.
    pub fn is_unread(&self) -> bool {
        self.keyboard == Keyboard::Unread
            || self.keyboard == Keyboard::Unknown && self.has_read_keys
    }

    /// Whether the screen is that of a program which waits for keys.
    pub fn takes_keys(&self, layout: &Layout) -> bool {
        self.keyboard != Keyboard::Unread && (layout.view.expects_keys || layout.has_shell_prompt())
    }

    /// Returns whether the key has sent a prompt.
    pub fn note_input(&mut self, input: Input, now: Time) -> bool {
        if let Some(exchange) = &mut self.exchange {
            exchange.is_disturbed |= cancels(input);
        }
        self.user.input(input, now).is_some_and(|act| self.note_act(act, now))
    }

    fn note_act(&mut self, act: Act, now: Time) -> bool {
        let answers_dialog = self.activity() == Some(Blocked);
        let origin = match act {
            Act::Typed | Act::Moved => return false,
            _ if answers_dialog => None,
            // The arrow that picks a choice in the user's own menu has recalled no prompt.
            Act::Prompted if self.look.dialog.is_some() && self.look.draft_row.is_none() => {
                Some(Origin::Command)
            }
            Act::Prompted => Some(Origin::Prompt),
            Act::Commanded => Some(Origin::Command),
            // A bare Enter may send a prompt that the agent has suggested.
            Act::Confirmed => {
                (self.program == Program::Agent && !self.is_covered).then_some(Origin::Unseen)
            }
        };
        let has_sent_text = origin.is_some_and(|origin| origin != Origin::Unseen);
        self.field.enter(has_sent_text);
        if has_sent_text {
            self.has_conversed |= self.has_work() && is_prose(&self.sent);
            self.heading.note_prompt();
            self.sent = std::mem::take(&mut self.user.draft);
        }
        // A prompt that is sent during the work only joins it.
        if let Some(origin) = origin.filter(|_| !self.is_at_work()) {
            self.exchange = Some(Exchange { began: now, origin, ..Exchange::default() });
        }
        if !answers_dialog {
            self.last_sent = now;
        }
        has_sent_text
    }

    /// Returns the parts of the screen, and whether a prompt has been seen to leave the input.
    pub fn note_look<'a>(
        &mut self,
        view: &'a Arc<View>,
        rules: &'a ScreenRules,
        keyboard: Keyboard,
        now: Time,
    ) -> (Layout<'a>, bool) {
        self.keyboard = keyboard;
        self.has_read_keys |= keyboard == Keyboard::Read;
        self.field.learn(&self.look, view, self.is_typing(now));
        let mut look = self.look.next(Arc::clone(view), now);
        let mut layout = self.layout(view, rules);
        let is_unread = self.is_unread();
        let guessed = self.user.guess_send(&layout, &self.look, is_unread, now);
        let has_sent = guessed.is_some_and(|act| self.note_act(act, now));
        self.heading.learn(&layout);
        layout.unsaid = self.unsaid(&layout, rules);
        self.user.note_draft(&layout);
        if layout.input.is_some() {
            self.input = if layout.is_framed { InputSeen::Framed } else { InputSeen::Line };
        }
        look.draft_row = layout.draft_row();
        look.dialog = layout.dialog.clone();
        self.is_covered = self.is_covered_at(&look, now);
        let watch = Watch {
            began: self.began(),
            is_by_user: self.user.is_acting(now),
            is_wary: self.program != Program::Agent,
        };
        self.motion.note(&look, &layout, watch, now);
        self.look = Arc::new(look);
        (layout, has_sent)
    }

    /// The parts of a screen, by all that has been learnt so far.
    pub fn layout<'a>(&self, view: &'a View, rules: &'a ScreenRules) -> Layout<'a> {
        let is_input = |text: &str| rules.input.is_some_and(|pattern| pattern.is_in(text));
        let landmarks = Landmarks {
            words: &rules.words,
            is_input: rules.input.map(|_| &is_input as &dyn Fn(&str) -> bool),
            field: &self.field,
            sent: &self.sent,
            is_read: self.keyboard == Keyboard::Read && self.program == Program::Stranger,
            has_had_input: self.input > InputSeen::Never,
            open_choice: self
                .look
                .dialog
                .as_ref()
                .map(|dialog| &self.look.view.rows[dialog.choices.start]),
        };
        let mut layout = Layout::of(view, &landmarks);
        // A build that prints `> ` waits for nothing.
        if self.is_unread() && self.program != Program::Agent {
            layout.input = None;
        }
        if self.keyboard == Keyboard::Unread {
            layout.line = None;
            layout.dialog = None;
        }
        layout
    }

    /// The rows above the input that are no part of the reply.
    pub fn unsaid(&self, layout: &Layout, rules: &ScreenRules) -> Vec<usize> {
        let named = layout.status().filter(|(_, row)| rules.is_not_reply(row)).map(|(at, _)| at);
        named.chain(self.heading.rows(layout)).collect()
    }

    /// Whether what changes now is the echo of the user's typing.
    fn is_typing(&self, now: Time) -> bool {
        // A menu or a dialog may have a field of its own.
        !self.is_covered
            && self.user.recent_act(now) == Some(Act::Typed)
            && self.activity() <= Some(Resting)
    }

    /// Whether the user's own menu or view has the input's place at this new look.
    fn is_covered_at(&self, look: &Look, now: Time) -> bool {
        let hides = |look: &Look| {
            look.dialog.is_some() || look.draft_row.is_none() && self.input == InputSeen::Framed
        };
        let is_asked_for = match (self.user.recent_act(now), &look.dialog) {
            // One dialog leads to the next, as when a program is first set up.
            _ if self.activity() == Some(Blocked) || self.input == InputSeen::Never => false,
            (Some(Act::Commanded | Act::Moved), Some(_)) => true,
            // A dialog of the program's can come while the next prompt is being typed. The user's
            // own menu leaves the input in sight.
            (Some(Act::Typed | Act::Confirmed), Some(_)) => {
                !self.is_at_work() || look.draft_row.is_some()
            }
            (Some(Act::Commanded | Act::Moved | Act::Typed), None) => !hides(&self.look),
            _ => false,
        };
        let asks_consent = look.dialog.as_ref().is_some_and(|dialog| dialog.asks_consent);
        hides(look) && !asks_consent && (self.is_covered || is_asked_for)
    }

    /// Returns whether the screen has just come to rest.
    pub fn note_decision(&mut self, shown: Option<(Sign, Cue)>, now: Time) -> bool {
        let (before, sign) = (self.activity(), shown.as_ref().map(|&(sign, _)| sign));
        let after = sign.map(Sign::activity);
        self.shown = shown;
        let comes_to_rest = before > Some(Resting) && after <= Some(Resting);
        // A dialog that stays on the screen after the key that answered it is only text.
        if before == Some(Blocked) && after != before {
            self.last_sent = self.user.last_time().unwrap_or_default();
        }
        let is_worded = matches!(sign, Some(Sign::Stated | Sign::Hint));
        // Only what moves once a hint or a dialog has gone shows that the work goes on without it.
        if is_worded || matches!(sign, Some(Sign::Prompt | Sign::Dialog)) {
            self.motion.restart(now);
        }
        if let Some(exchange) = &mut self.exchange {
            let is_asking = after == Some(Blocked);
            exchange.is_disturbed |= is_asking;
            exchange.has_hint = is_worded || exchange.has_hint && !is_asking;
            // A prompt on the command line may wait behind a dialog, as on trusting a folder, and a
            // REPL may answer code with a question.
            let is_approval = sign == Some(Sign::Dialog) || is_asking && is_prose(&self.sent);
            exchange.has_work |= is_worded
                || sign == Some(Sign::Behaviour)
                || is_approval && exchange.origin == Origin::Prompt;
            exchange.ended = match after {
                _ if comes_to_rest => Some(now),
                None | Some(Resting) => exchange.ended,
                _ => None,
            };
        }
        comes_to_rest
    }
}
