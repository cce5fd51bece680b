//! One terminal's agent: who it is, what it is doing, and why we think so.
//!
//! A wrapper keeps it in memory. For a tmux pane with no wrapper it is stored between calls.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::evidence::{Evidence, Log};
use super::ownership::Ownership;
use super::{Command, Hook, Manual, Message};
use crate::harness::{self, Harness, Launch, Mode};
use crate::settings::{Settings, TitleRules};
use crate::state::{
    Exit, Glyph, Key, Mark, Sight, Signal, Source, State, Summary, Time, Tracker, Verdict,
};
use crate::stream::{Input, Report, Sighting};
use crate::title::{clean, topic};

/// An end this soon after Ctrl-C is the user's doing, whatever the exit code.
const INTERRUPT_MEMORY: Duration = Duration::from_secs(2);

/// What a command line says about the program.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Identity {
    /// A harness's name, or the command's.
    pub program: String,
    pub name: String,
    /// A known harness that starts by waiting for the user.
    pub interactive: bool,
}

impl Identity {
    pub fn of(command: &[String], harness: Option<&str>, name: Option<&str>, typed: bool) -> Self {
        let launch = Launch::of(command, harness);
        let command_name = harness::command_name(command.first().map_or("", String::as_str));
        Self {
            program: clean(launch.map(|l| l.harness.name).or(harness).unwrap_or(command_name)),
            name: clean(name.or(launch.and_then(|launch| launch.session_name())).unwrap_or("")),
            interactive: typed && launch.is_some_and(|launch| launch.mode() == Mode::Interactive),
        }
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Agent {
    /// The harness whose titles and hooks are read, or else the command's name.
    program: String,
    /// A shell or script can run one harness after another; a harness stays what it is.
    launched_as_harness: bool,
    /// The labels, and the state as of the last `settle`.
    summary: Summary,
    /// `--agent` and the like outrank what hooks say.
    model_is_manual: bool,
    tracker: Tracker,
    ownership: Ownership,
    focused: Option<bool>,
    in_tmux: Option<Sight>,
    interrupted_at: Option<Time>,
    past_startup: bool,
    log: Log,
}

impl Agent {
    pub fn new(who: &Identity, now: Time) -> Self {
        let state = if who.interactive { State::Idle } else { State::Working };
        let (name, harness) = (who.name.clone(), who.program.clone());
        let mut agent = Self {
            program: who.program.clone(),
            launched_as_harness: harness::by_name(&who.program).is_some(),
            summary: Summary { state, since: now, name, harness, ..Summary::default() },
            tracker: Tracker::new(state, now),
            ..Self::default()
        };
        agent.summary.elapsed = (state == State::Working).then_some(0);
        agent.log.add(Source::Process, "started", now);
        agent.log.credit(state, Source::Process, now);
        agent
    }

    pub fn harness(&self) -> Option<&'static Harness> {
        harness::by_name(&self.program)
    }

    pub fn verdict(&self) -> Verdict<'_> {
        self.tracker.verdict()
    }

    pub fn summary(&self) -> Summary {
        self.summary.clone()
    }

    pub fn evidence(&self) -> Vec<Evidence> {
        self.log.0.iter().cloned().collect()
    }

    pub fn is_past_startup(&self) -> bool {
        self.past_startup
    }

    /// Whether nothing is left to show of an agent that only commands told of.
    pub fn is_blank(&self) -> bool {
        let Summary { name, phase, .. } = &self.summary;
        self.program.is_empty()
            && !self.tracker.has_manual_records()
            && name.is_empty()
            && phase.is_empty()
    }

    pub fn deadline(&self, settings: &Settings) -> Option<Time> {
        self.tracker.deadline(settings.title.lifetimes())
    }

    /// Call after each change, and at the deadline.
    pub fn settle(&mut self, settings: &Settings, now: Time) {
        let sight = self.in_tmux.unwrap_or(match self.focused {
            Some(true) => Sight::Watched,
            Some(false) => Sight::Hidden,
            None => Sight::Unknown,
        });
        self.tracker.set_sight(sight, now);
        self.tracker.settle(settings.title.lifetimes(), now);
        let (verdict, summary) = (self.tracker.verdict(), &mut self.summary);
        if verdict.state != summary.state {
            let began = self.tracker.work_began;
            summary.elapsed = began.map(|began| now.saturating_sub(began).as_secs());
            (summary.since, summary.unseen) = (now, true);
            self.log.credit(verdict.state, verdict.source, now);
        }
        (summary.state, summary.source, summary.soft) =
            (verdict.state, verdict.source, verdict.soft);
        summary.sight = sight;
        summary.in_turn = self.tracker.is_mid_turn();
        summary.session = clean(self.ownership.session());
        summary.unseen &= matches!(sight, Sight::Hidden | Sight::Unknown);
        verdict.message.clone_into(&mut summary.message);
        self.tracker.phase().clone_into(&mut summary.phase);
        self.past_startup |= verdict.state == State::Working;
    }

    /// This and the methods below return whether anything may have changed.
    pub fn see(&mut self, sighting: Sighting, settings: &Settings, now: Time) -> bool {
        match sighting {
            Sighting::Title(title) => return self.see_title(title, settings, now),
            Sighting::Progress(progress) if self.harness().is_some_and(|h| h.means_progress) => {
                let glyph = match progress {
                    0 => Glyph::Resting,
                    2 => Glyph::Is(State::Error),
                    _ => Glyph::Is(State::Working),
                };
                return self.see_glyph(glyph, Source::Progress, &format!("9;4;{progress}"), now);
            }
            Sighting::Report(report) => self.see_report(report, now),
            Sighting::ShellPrompt => self.tracker.shell_prompt(),
            Sighting::Reset => {
                self.tracker.terminal_reset();
                self.focused = None;
            }
            Sighting::FocusReportsOff => self.focused = None,
            _ => return false,
        }
        true
    }

    fn see_title(&mut self, title: &[u8], settings: &Settings, now: Time) -> bool {
        let title = clean(&String::from_utf8_lossy(title));
        let harness = self.harness();
        let (glyph, text) = (settings.harness.get(&self.program))
            .and_then(|rules| read_by_rules(&title, rules, harness.is_some()))
            .or_else(|| harness.map(|harness| (harness.read_title)(&title)))
            .unwrap_or((None, &title));
        let text = topic(text, &settings.title.states);
        let own_name = |name: &str| text.eq_ignore_ascii_case(name);
        let is_own_name = own_name(&self.program) || harness.is_some_and(|h| own_name(h.own_title));
        let text = if is_own_name { "" } else { text };
        let renamed = self.summary.title != text;
        text.clone_into(&mut self.summary.title);
        if renamed && is_own_name && harness.is_some() {
            self.tracker.start_afresh(now);
            self.log.add(Source::Title, &title, now);
        }
        glyph.is_some_and(|glyph| self.see_glyph(glyph, Source::Title, &title, now)) || renamed
    }

    fn see_glyph(&mut self, glyph: Glyph, source: Source, text: &str, now: Time) -> bool {
        let news = self.tracker.see(glyph, source, now);
        if news {
            self.log.add(source, text, now);
        }
        news
    }

    fn see_report(&mut self, report: &Report, now: Time) {
        if let Some(harness) = harness::by_app(&report.app).filter(|_| !self.launched_as_harness) {
            self.adopt(harness);
        }
        let message = clean(&report.message);
        self.tracker.report(&report.id, report.state, &message, now);
        self.past_startup |= report.state.is_some_and(|state| state != State::Question);
        let state = report.state.map_or("clear", State::name);
        self.log.add(Source::Report, &words([state, &report.id, &message]), now);
    }

    fn adopt(&mut self, harness: &Harness) {
        harness.name.clone_into(&mut self.program);
        harness.name.clone_into(&mut self.summary.harness);
    }

    pub fn see_startup_dialog(&mut self, message: &str, now: Time) -> bool {
        self.tracker.see_startup_dialog(message, now);
        self.log.add(Source::Screen, message, now);
        true
    }

    pub fn see_mark(&mut self, mark: Mark, text: &str, now: Time) -> bool {
        let news = self.tracker.read(mark, now);
        if news {
            self.log.add(Source::Screen, text, now);
        }
        news
    }

    pub fn hear_input(&mut self, input: Input, now: Time) -> bool {
        let key = match input {
            Input::Focus(focused) => return self.focused.replace(focused) != Some(focused),
            Input::Key(key) => key,
        };
        let refocused = self.focused.take_if(|focused| !*focused).is_some();
        if refocused {
            self.focused = Some(true);
        }
        let was_interrupted = self.interrupted_at.is_some();
        self.interrupted_at = (key == Key::Interrupt).then_some(now);
        let habits = self.harness().map(|harness| harness.keys).unwrap_or_default();
        let bears = self.tracker.press(key, habits, now);
        if bears {
            self.log.add(Source::Key, &format!("{key:?}").to_lowercase(), now);
        }
        bears || refocused || was_interrupted || key == Key::Interrupt
    }

    pub fn receive(&mut self, message: &Message, settings: &Settings, now: Time) -> bool {
        match &message.command {
            Command::Hook(hook) => {
                return self.hear_hook(hook, message.shared.as_deref(), settings, now);
            }
            Command::Signal(manual) => self.hear_manual(manual, now),
            Command::Phase { word, name } => {
                self.tracker.set_phase(&clean(word), settings.phases.attention.contains(word));
                set_label(&mut self.summary.name, name.as_deref());
                self.log.add(Source::Phase, &clean(word), now);
            }
            Command::Step { stem } => self.summary.step = clean(stem),
            Command::Sight { sight } => self.in_tmux = Some(*sight),
        }
        true
    }

    fn hear_manual(&mut self, manual: &Manual, now: Time) {
        let (id, message) = (clean(&manual.id), clean(manual.message.as_deref().unwrap_or("")));
        self.tracker.signal(&id, manual.state, &message, now);
        set_label(&mut self.summary.harness, manual.harness.as_deref());
        set_label(&mut self.summary.model, manual.agent.as_deref());
        set_label(&mut self.summary.effort, manual.effort.as_deref());
        set_label(&mut self.summary.task, manual.task.as_deref());
        self.model_is_manual |= manual.agent.is_some();
        let state = manual.state.map_or("clear", State::name);
        self.log.add(Source::Signal, &words([state, &id, &message]), now);
    }

    fn hear_hook(
        &mut self,
        hook: &Hook,
        shared: Option<&str>,
        settings: &Settings,
        now: Time,
    ) -> bool {
        let Some(harness) = harness::by_name(&hook.harness) else { return false };
        let mut signal = hook.signal();
        let (session, mid_turn) = (hook.payload.session(), self.tracker.is_mid_turn());
        if harness.name != self.program {
            let busy_with_another = self.harness().is_some() && mid_turn;
            if self.launched_as_harness || busy_with_another || shared.is_some() {
                return false;
            }
            self.adopt(harness);
            self.ownership = Ownership::default();
            self.tracker.restart(State::Idle, "", now);
        }
        let is_ours = match shared {
            Some(_) => {
                let began = self.tracker.work_began.filter(|_| mid_turn);
                self.ownership.admits_shared(session, signal.as_ref(), began, now)
            }
            None if self.ownership.is_duplicate(hook.one_run) => return false,
            None => self.ownership.admits(session, signal.as_ref(), self.tracker.hooked_mid_turn()),
        };
        if !is_ours {
            // Two prompts came at once, and the first may not have been ours either.
            let disowned = self.ownership.session().is_empty() && !self.summary.session.is_empty();
            if disowned {
                self.summary.task.clear();
            }
            return disowned;
        }
        if !self.model_is_manual && !hook.payload.is_of_subagent() {
            let known = |text| Some(text).filter(|text: &&str| !text.is_empty());
            set_label(&mut self.summary.model, known(hook.payload.model()));
            set_label(&mut self.summary.effort, known(hook.payload.effort()));
        }
        match &mut signal {
            None => return true,
            Some(Signal::Prompt { task }) => set_label(&mut self.summary.task, Some(task)),
            Some(Signal::Finished { question } | Signal::Replied { question }) => {
                question.take_if(|_| !settings.title.question_mark);
            }
            Some(Signal::AskedAfterAll { .. }) if !settings.title.question_mark => return false,
            Some(_) => {}
        }
        // A daemon's prompt is known to be ours only because the turn has begun already.
        let known = shared.is_some() && matches!(signal, Some(Signal::Prompt { .. }));
        signal.iter().filter(|_| !known).for_each(|signal| self.tracker.hear(signal, now));
        self.log.add(Source::Hook, &clean(&hook.event), now);
        true
    }

    pub fn exit(&mut self, exit: Exit, now: Time) -> bool {
        let interrupted = self.interrupted_at.is_some_and(|at| match exit {
            Exit::Signal(signal) => signal == libc::SIGINT,
            Exit::Code(code) => code == 128 + libc::SIGINT || now < at + INTERRUPT_MEMORY,
        });
        let text = exit.to_string();
        match exit {
            _ if interrupted => self.tracker.exit(State::Idle, "", now),
            Exit::Code(0) => self.tracker.exit(State::Done, "", now),
            _ => self.tracker.exit(State::Error, &text, now),
        }
        self.log.add(Source::Process, &text, now);
        true
    }

    /// The harness whose hooks told of this agent has gone. What `signal` said stays.
    pub fn forget_harness(&mut self, now: Time) {
        self.tracker.restart(State::Idle, "", now);
        self.tracker.set_phase("", false);
        self.ownership = Ownership::default();
        self.program.clear();
        self.summary = Summary { state: self.summary.state, ..Summary::default() };
    }
}

/// `None` leaves a title that no rule matches to the harness's adapter, if `has_adapter`.
fn read_by_rules<'a>(
    title: &'a str,
    rules: &TitleRules,
    has_adapter: bool,
) -> Option<(Option<Glyph>, &'a str)> {
    let prefixes = rules.iter().flat_map(|(&state, all)| all.iter().map(move |one| (state, one)));
    let matches = prefixes.filter_map(|(state, prefix)| Some((state, title.strip_prefix(prefix)?)));
    match matches.min_by_key(|(_, rest)| rest.len()) {
        Some((state, rest)) => Some((Some(Glyph::Is(state)), rest.trim_start())),
        None => (!has_adapter).then_some((Some(Glyph::Resting), title)),
    }
}

fn set_label(label: &mut String, text: Option<&str>) {
    if let Some(text) = text {
        *label = clean(text);
    }
}

fn words(parts: [&str; 3]) -> String {
    parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(" ")
}
