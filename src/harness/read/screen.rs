//! Turns each look at the screen into evidence: first by its shape, then by the rules' words.
//!
//! What the user has done tells the rest. Work follows a prompt, and a menu that follows a key
//! is one that they opened themselves.

use std::cell::OnceCell;
use std::ops::Range;
use std::time::Duration;

use super::reply::replied;
use super::rules::{Match, ScreenRules};
use super::{Keyboard, Situation};
use crate::harness::{Catalog, Definition, Kind, Meaning};
use crate::screen::{Dialog, Layout, Motion, Row, View};
use crate::state::Activity::{Blocked, Resting, Working};
use crate::state::{Activity, Cue, Evidence, Observation, Outcome, QuestionKind, Source, Time};
use crate::stream::{Input, Key};
use crate::text::{clean, clean_lines};

/// What is drawn this soon after a key is the key's doing.
const ECHO: Duration = Duration::from_millis(300);
const MENU_DELAY: Duration = Duration::from_secs(1);
/// How long after Enter work may begin to show.
const EXPECTATION: Duration = Duration::from_secs(5);
/// How long the screen has to be still for a turn to be over, with and without a hint gone too.
const STILL_AFTER_HINT: Duration = Duration::from_millis(120);
const STILL: Duration = Duration::from_millis(700);
/// A status row with a timer changes at least this often.
const STATUS_TICK: Duration = Duration::from_millis(2200);
/// On a loaded machine, one that is known to be a timer can stall for this long.
const STALLED_TICK: Duration = Duration::from_secs(8);

pub struct ScreenReader {
    definition: Option<&'static Definition>,
    catalog: &'static Catalog,
    is_interactive: bool,
    rules: OnceCell<ScreenRules>,
    motion: Motion,
    user: User,
    has_had_input: bool,
    /// When the row of a hint above the input last ticked.
    ticked: Option<Time>,
    /// What was there before any work, or is the user's own doing: it says nothing until it goes.
    idle_hints: Vec<String>,
    has_own_menu: bool,
    /// The line prompt that is open, as it was before the user began to answer.
    prompt: Option<Cue>,
    work: Work,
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
            has_had_input: false,
            ticked: None,
            idle_hints: Vec::new(),
            has_own_menu: false,
            prompt: None,
            work: Work::default(),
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
        self.user.has_keys |= matches!(input, Input::Key(_));
        match input {
            Input::Focus(_) => {}
            Input::Key(Key::Enter) => {
                let has_draft = std::mem::take(&mut self.user.has_draft);
                self.user.entered = Some(now);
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
                self.user.has_draft |= matches!(input, Input::Key(Key::Other | Key::Digit));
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
        self.user.has_command = layout.draft().starts_with('/');
        self.work.is_disturbed |= activity == Some(Blocked);
        let shows =
            Observation { source: Source::Screen, evidence: Evidence::Shows(activity), cue };
        let comes_to_rest = was > Some(Resting) && activity <= Some(Resting);
        if comes_to_rest {
            self.motion.rest();
            self.user.entered = None;
        }
        let (outcome, cue) = self.outcome(&layout).unzip();
        let outcome = Observation {
            source: Source::Screen,
            evidence: Evidence::Expects(outcome),
            cue: cue.unwrap_or_default(),
        };
        let reply = replied(
            Source::Screen,
            "shape.reply",
            &prose(&view.rows[self.reply(&layout).unwrap_or_default()], view.columns),
        );
        let has_failed =
            |said: &Observation| said.evidence == Evidence::Expects(Some(Outcome::Failed));
        let plain = |evidence| Observation::new(Source::Screen, evidence, "");
        let mut news = Vec::new();
        if self.said[1].as_ref().is_some_and(has_failed)
            && !has_failed(&outcome)
            && self.user.entered.is_some()
        {
            news.push(plain(Evidence::Cleared));
        }
        let failure = (comes_to_rest && has_failed(&outcome))
            .then(|| Observation { evidence: Evidence::Ended(Outcome::Failed), ..outcome.clone() });
        for (slot, observation) in [(1, outcome), (2, reply), (0, shows)] {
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

    fn activity(
        &mut self,
        layout: &Layout,
        situation: Situation,
        now: Time,
    ) -> (Option<Activity>, Cue) {
        let was = self.shown();
        let is_in_turn = was > Some(Resting) && self.work.is_seen;
        let is_expected = is_in_turn
            || self.user.has_prompted
                && (situation.is_mid_turn && situation.has_spoken
                    || is_within(self.user.entered, EXPECTATION, now));
        self.motion.note(
            layout,
            is_expected,
            self.user.has_prompted,
            is_within(self.user.acted, ECHO, now),
            now,
        );
        if let Some(cue) =
            self.line_prompt(layout, situation, now).or_else(|| self.dialog(layout, situation, now))
        {
            self.motion.restart(now);
            return (Some(Blocked), cue);
        }
        // A menu of the user's own has an `esc to cancel` too.
        if let Some(cue) =
            self.hint(layout, is_expected, situation, now).filter(|_| !self.has_own_menu)
        {
            self.work.has_hint = true;
            // Only what moves once the hint has gone shows that work goes on without it.
            self.motion.restart(now);
            self.work.is_seen |= self.user.has_prompted;
            return (Some(Working), cue);
        }
        let shape = |name: &str| Cue { rule: format!("shape.{name}"), ..Cue::default() };
        let still_at =
            self.motion.still_at(if self.work.has_hint { STILL_AFTER_HINT } else { STILL });
        // After a dialog, the work that it held up needs a moment to show.
        let answered =
            self.user.entered.max(self.user.acted).filter(|_| is_in_turn && !self.work.has_hint);
        let still_at = still_at.max(
            answered
                .filter(|_| was == Some(Blocked) || self.work.is_disturbed)
                .map_or(Time::ZERO, |time| time + STILL),
        );
        // Lines that only scroll by are as likely a REPL's or a log's.
        let counts_any_motion = is_expected && (is_in_turn || !self.work.is_command);
        let begins = self.motion.spins(counts_any_motion, now)
            || counts_any_motion && layout.is_framed && self.motion.streams(now);
        let is_told_over =
            matches!(self.outcome(layout), Some((Outcome::Failed | Outcome::Interrupted, _)))
                && !self.motion.spins(true, now);
        if self.user.has_prompted && begins && !is_in_turn
            || is_in_turn && now < still_at && !is_told_over
        {
            self.work.is_seen = true;
            self.deadline = Some(still_at.max(now + STILL_AFTER_HINT));
            return (Some(Working), shape("motion"));
        }
        let takes_keys = situation.keyboard != Keyboard::Unread
            && (situation.expects_keys || layout.has_shell_prompt());
        match layout.input {
            Some(_) => (Some(Resting), shape("input")),
            // A line program between two prompts, however quiet.
            None if !takes_keys
                && self.has_had_input
                && !situation.has_spoken
                && (was == Some(Working) || !self.is_agent() || is_expected) =>
            {
                (Some(Working), shape("no-input"))
            }
            None if takes_keys && !self.has_had_input && !self.is_agent() => {
                (Some(Resting), shape("input"))
            }
            None => (None, Cue::default()),
        }
    }

    /// A yes/no, choice or password prompt, at the end of a line program's output.
    fn line_prompt(&mut self, layout: &Layout, situation: Situation, now: Time) -> Option<Cue> {
        let (at, column) = layout.view.cursor;
        let is_answered =
            column == 0 && Some(self.motion.since(at.saturating_sub(1))) <= self.user.entered;
        let line =
            layout.last_line().filter(|_| situation.keyboard != Keyboard::Unread && !is_answered);
        let open = self
            .prompt
            .take()
            .filter(|cue| line.is_some_and(|line| line.text.starts_with(&cue.detail)));
        let is_typed = self.user.has_draft
            && is_within(
                self.user.acted,
                MENU_DELAY,
                self.motion.since(layout.view.cursor.0).max(self.user.acted.unwrap_or_default()),
            );
        let is_at_shell = self.user.has_draft
            && self.definition.is_some_and(|definition| definition.kind == Kind::Shell);
        let found = || {
            self.find(Meaning::Question, layout, now)
                .into_iter()
                .map(|found| found.cue)
                .find(|cue| line.is_some_and(|line| cue.detail == clean(&line.text)))
        };
        self.prompt = open.or_else(|| (line.is_some() && !is_typed && !is_at_shell).then(found)?);
        self.prompt.clone()
    }

    fn dialog(&mut self, layout: &Layout, situation: Situation, now: Time) -> Option<Cue> {
        let is_last_line = |found: &Match| {
            layout.last_line().is_some_and(|line| found.cue.detail == clean(&line.text))
        };
        let by_words = || {
            self.find(Meaning::Question, layout, now)
                .into_iter()
                .find(|found| self.is_agent() && !is_last_line(found))
        };
        let Some(dialog) =
            layout.dialog.as_ref().filter(|dialog| self.is_believable(dialog, layout, situation))
        else {
            let found = by_words();
            self.has_own_menu = false;
            return found.map(|found| found.cue);
        };
        if self.shown() != Some(Blocked) && self.has_had_input {
            let follows_key = is_within(self.user.entered.max(self.user.acted), MENU_DELAY, now);
            let follows_typing = layout.input.is_some()
                && is_within(self.user.acted, MENU_DELAY, now)
                && !dialog.is_overlay;
            self.has_own_menu |=
                follows_typing || follows_key && !situation.is_mid_turn && !dialog.asks_consent;
        }
        let rows = dialog.rows(layout.view);
        let question = rows
            .iter()
            .take_while(|row| **row != layout.view.rows[dialog.choices.start].text)
            .filter(|row| row.contains('?'))
            .last();
        (!self.has_own_menu).then(|| Cue {
            rule: format!("shape.{}", dialog.shape),
            message: clean(
                question
                    .map(|row| {
                        row.split_inclusive("? ")
                            .next()
                            .filter(|start| start.len() > 2)
                            .unwrap_or(row)
                    })
                    .or(rows.first().copied())
                    .unwrap_or_default(),
            ),
            detail: clean_lines(&rows.join("\n")),
            kind: Some(if dialog.asks_consent {
                QuestionKind::Permission
            } else {
                QuestionKind::Question
            }),
        })
    }

    /// A pager or an editor can display any text, but it shows its cursor or no selection.
    fn is_believable(&self, dialog: &Dialog, layout: &Layout, situation: Situation) -> bool {
        let is_agent = self.is_agent() || self.work.is_seen;
        let is_drawn = dialog.is_styled && !layout.view.shows_cursor;
        situation.keyboard != Keyboard::Unread
            && (is_agent || is_drawn)
            && (layout.input.is_none() || !dialog.is_overlay || situation.is_mid_turn)
    }

    /// Words such as `esc to interrupt`.
    fn hint(
        &mut self,
        layout: &Layout,
        is_expected: bool,
        situation: Situation,
        now: Time,
    ) -> Option<Cue> {
        let found = self.find(Meaning::Working, layout, now);
        let in_footer = |found: &&Match| matches!(found.status, Some((_, true)));
        let is_typed = self.user.has_draft && is_within(self.user.acted, ECHO, now);
        let is_unexpected =
            !is_expected && (!self.is_agent() || is_within(self.user.acted, MENU_DELAY, now));
        let is_at_rest = self.shown() != Some(Working);
        let is_idle_hint = |found: &&Match| {
            self.idle_hints.contains(&found.cue.detail)
                || is_at_rest
                    && (is_unexpected && in_footer(found) || is_typed && !situation.is_mid_turn)
        };
        self.idle_hints =
            found.iter().filter(is_idle_hint).map(|found| found.cue.detail.clone()).collect();
        let hint = found.into_iter().find(|found| {
            // Above a bare prompt it is what a REPL has printed.
            let is_plausible = self.has_had_input && (layout.is_framed || layout.input.is_none());
            !self.idle_hints.contains(&found.cue.detail) && (self.is_agent() || is_plausible)
        })?;
        if let Some((row, false)) = hint.status {
            let since = self.motion.since(row);
            if self.motion.is_ticking(row, &layout.view.rows[row]) {
                self.ticked = Some(since);
            }
            self.deadline = Some(since + self.patience_with(since));
        }
        // Without the spinner and the timer, which would make every look news.
        Some(Cue {
            rule: hint.cue.rule,
            detail: self.said[0]
                .as_ref()
                .filter(|said| {
                    said.evidence == Evidence::Shows(Some(Working)) && !said.cue.detail.is_empty()
                })
                .map_or(hint.cue.detail, |said| said.cue.detail.clone()),
            ..Cue::default()
        })
    }

    /// How the turn has ended, if it has.
    fn outcome(&self, layout: &Layout) -> Option<(Outcome, Cue)> {
        let reply = self.reply(layout)?;
        let first = |means| {
            self.rules()
                .matches(means, layout, &|_, _| true)
                .into_iter()
                .next()
                .map(|found| found.cue)
        };
        let interrupted = self.work.is_disturbed.then(|| first(Meaning::Interrupted)).flatten();
        let finished = || {
            let is_new = |at: usize| {
                !layout.view.rows[at].text.is_empty() && self.work.began <= self.motion.since(at)
            };
            let by_shape = reply
                .clone()
                .any(is_new)
                .then(|| Cue { rule: "shape.reply".to_owned(), ..Cue::default() });
            first(Meaning::Done)
                .or(by_shape)
                .filter(|_| self.work.is_seen)
                .map(|cue| (Outcome::Finished, cue))
        };
        interrupted
            .map(|cue| (Outcome::Interrupted, cue))
            .or_else(|| Some((Outcome::Failed, first(Meaning::Error)?)))
            .or_else(finished)
    }

    /// `None` if what the screen holds may be anything.
    fn reply(&self, layout: &Layout) -> Option<Range<usize>> {
        let is_conversation =
            layout.dialog.is_none() && layout.input.is_some() == self.has_had_input;
        (is_conversation && (self.is_agent() || self.work.is_seen)).then(|| layout.reply())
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

    /// How long a hint that was drawn at that time counts without changing.
    fn patience_with(&self, since: Time) -> Duration {
        if self.ticked == Some(since) { STALLED_TICK } else { STATUS_TICK }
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

/// The rows as the text that they were drawn from, as far as that bears on a question.
fn prose(rows: &[Row], columns: usize) -> String {
    let line = |row: &Row| {
        let text = if row.start > columns / 3 { "" } else { row.left_part() };
        // The bullet that begins a reply is no part of it.
        let text = text
            .strip_prefix(['●', '⏺', '✦', '•'])
            .filter(|_| row.start <= 1)
            .map_or(text, str::trim_start);
        let is_answered = text.split_once('?').is_some_and(|(_, rest)| rest.contains("]:"));
        if row.has_only_coloured_marks || is_answered {
            text.replace('?', "")
        } else {
            text.to_owned()
        }
    };
    rows.iter().map(line).collect::<Vec<_>>().join("\n")
}
