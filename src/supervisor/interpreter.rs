//! Gives each event to the reader of the program that is in the foreground, and the evidence
//! that comes of it to the agent.

use std::time::Duration;

use super::agent::words;
use super::far::FarTitle;
use super::{Agent, Event, Foreground, Identity};
use crate::harness::{Catalog, Definition, Keyboard, Kind, Reader, Situation, evidence_of};
use crate::screen::View;
use crate::settings::Settings;
use crate::state::{Evidence, Exit, Observation, Outcome, Source, State, Time};
use crate::stream::{Input, Key, Report, Sequence};
use crate::text::clean;
use crate::title::{Place, topic};

/// An end this soon after Ctrl-C is the user's doing, whatever the exit code.
const INTERRUPT_MEMORY: Duration = Duration::from_secs(2);
const SIGINT: i32 = 2;

pub struct Interpreter {
    pub agent: Agent,
    pub settings: Settings,
    pub place: Place,
    catalog: &'static Catalog,
    launched: Identity,
    reader: Reader,
    /// The known program that was last seen in the foreground; empty for any other.
    job: String,
    keyboard: Keyboard,
    /// The last look, and whether the program then expected keys.
    screen: Option<(View, bool)>,
    /// As the program wrote it, and what it was taken for.
    title: (Vec<u8>, Option<Evidence>),
    /// Its root report, whose progress goes outward with our state.
    pub root: Report,
    /// The far side tells its state by its title, as tmux does.
    has_far_title: bool,
    /// The name that a harness or the far side has given, as opposed to the user.
    borrowed_name: String,
    interrupted_at: Option<Time>,
}

impl Interpreter {
    pub fn new(
        who: &Identity,
        settings: Settings,
        place: Place,
        catalog: &'static Catalog,
        now: Time,
    ) -> Self {
        // A shell that runs a script is no shell to us.
        let is_as_defined = |definition: &&Definition| {
            who.interactive || !matches!(definition.kind, Kind::Shell | Kind::Viewer)
        };
        let definition = catalog
            .named(&who.program)
            .filter(is_as_defined)
            .filter(|definition| is_used(definition, &settings));
        let launched =
            Identity { interactive: who.interactive && definition.is_some(), ..who.clone() };
        Self {
            agent: Agent::new(&launched, definition.is_some_and(Definition::is_agent), now),
            reader: Reader::new(definition, catalog, launched.interactive, launched.prompted),
            job: definition.map(|_| who.program.clone()).unwrap_or_default(),
            launched,
            settings,
            place,
            catalog,
            keyboard: Keyboard::Unknown,
            screen: None,
            title: Default::default(),
            root: Report::default(),
            has_far_title: false,
            borrowed_name: String::new(),
            interrupted_at: None,
        }
    }

    pub fn definition(&self) -> Option<&'static Definition> {
        self.reader.definition
    }

    /// Returns whether the agent may have changed.
    pub fn handle(&mut self, event: Event, now: Time) -> bool {
        match event {
            Event::Sequence(sequence) => return self.sequence(sequence, now),
            Event::Screen(view, expects_keys) => {
                self.screen = Some((view, expects_keys));
                return self.read_screen(now);
            }
            Event::Input(input) => return self.input(input, now),
            Event::Message(message) => {
                let is_ours = self.agent.receive(message, &self.settings, self.catalog, now);
                self.follow_agent(now);
                return is_ours;
            }
            Event::Foreground(foreground) => self.foreground(foreground, now),
            Event::Place(place) => self.place = place,
            Event::Config(settings, catalog) => {
                (self.settings, self.catalog) = (*settings, catalog);
                let had_one = self.definition().is_some();
                let definition =
                    catalog.named(self.agent.program()).filter(|new| had_one || new.is_agent());
                self.reader.redefine(definition, catalog);
                self.read_screen(now);
            }
            Event::Exit(exit, text) => self.exit(exit, text, now),
        }
        true
    }

    /// When the last look has to be read again.
    pub fn deadline(&self) -> Option<Time> {
        self.reader.deadline().filter(|_| self.screen.is_some() && self.reads_screen())
    }

    pub fn reads_screen(&self) -> bool {
        !self.has_far_title
            && (self.settings.title.guess || self.definition().is_some_and(Definition::is_agent))
    }

    pub fn read_screen(&mut self, now: Time) -> bool {
        let Some((view, expects_keys)) = self.screen.as_ref().filter(|_| self.reads_screen())
        else {
            return false;
        };
        let situation = Situation {
            keyboard: self.keyboard,
            expects_keys: *expects_keys,
            is_mid_turn: self.agent.summary().in_turn,
            has_spoken: [Source::Report, Source::Hook, Source::Title]
                .into_iter()
                .any(|source| self.agent.has_heard(source)),
        };
        let observations = self.reader.screen(view, situation, now);
        let is_news = !observations.is_empty();
        for observation in observations {
            let text = match observation.evidence {
                Evidence::Shows(Some(_)) | Evidence::Ended(_) => {
                    words([&observation.cue.rule, &observation.cue.message, ""])
                }
                _ => String::new(),
            };
            self.agent.observe(observation, &text, &self.settings, now);
        }
        is_news
    }

    fn sequence(&mut self, sequence: Sequence, now: Time) -> bool {
        match sequence {
            Sequence::Title(title) if title == self.title.0 => return false,
            Sequence::Title(title) => {
                title.clone_into(&mut self.title.0);
                self.read_title(now);
            }
            Sequence::Progress(digit) => {
                let Some(observation) = self.reader.progress(digit) else { return false };
                self.agent.observe(observation, &format!("9;4;{digit}"), &self.settings, now);
            }
            Sequence::Report(report) => self.report(report, now),
            Sequence::ShellPrompt => {
                self.agent.tracker().end_running_reports();
                if self.root.state.is_some_and(State::is_mid_turn) {
                    self.clear_root(now);
                }
            }
            Sequence::Reset => {
                self.agent.tracker().report("", None, "", now);
                self.agent.focused = None;
                if self.root.state.is_some() {
                    self.clear_root(now);
                }
            }
            Sequence::FocusReportsOff => self.agent.focused = None,
            Sequence::Query | Sequence::TitlePushed | Sequence::TitlePopped => return false,
        }
        true
    }

    fn read_title(&mut self, now: Time) {
        let title = clean(&String::from_utf8_lossy(&self.title.0));
        if self.reader.kind() == Some(Kind::Remote) && self.read_far_title(&title, now) {
            return;
        }
        let commands = self
            .definition()
            .filter(|definition| definition.is_agent())
            .into_iter()
            .flat_map(|definition| &definition.commands);
        let program = self.agent.program().to_owned();
        let by_prefix =
            [&program].into_iter().chain(commands).find_map(|name| self.settings.harness.get(name));
        let (observation, text) = self.reader.title(&title, by_prefix);
        let text = topic(text, &self.settings.title.states);
        let text = if text.eq_ignore_ascii_case(&program) { "" } else { text };
        let had_topic =
            !std::mem::replace(&mut self.agent.labels().title, text.to_owned()).is_empty();
        // A title with no topic means a new conversation only if there was one before.
        let Some(observation) =
            observation.filter(|seen| had_topic || seen.evidence != Evidence::Cleared)
        else {
            return;
        };
        let is_news = self.title.1.replace(observation.evidence.clone()).as_ref()
            != Some(&observation.evidence);
        if is_news || matches!(observation.evidence, Evidence::Shows(_) | Evidence::Cleared) {
            self.agent.observe(observation, if is_news { &title } else { "" }, &self.settings, now);
        }
    }

    /// Returns whether it is a title of ray-wrap's.
    fn read_far_title(&mut self, title: &str, now: Time) -> bool {
        let far = FarTitle::parse(title, &self.settings.title.states);
        if !self.root.wrapper.is_empty() || far.state == State::Idle && !self.has_far_title {
            return false;
        }
        self.has_far_title = true;
        self.borrow_name(far.name);
        let labels = self.agent.labels();
        (labels.title, labels.relays) = (far.rest.to_owned(), "title".to_owned());
        let evidence = evidence_of(far.state);
        if self.title.1.replace(evidence.clone()).as_ref() != Some(&evidence) {
            self.agent.observe(
                Observation::new(Source::Screen, Evidence::Shows(None), ""),
                "",
                &self.settings,
                now,
            );
            self.agent.observe(
                Observation::new(Source::Report, evidence, "far title"),
                title,
                &self.settings,
                now,
            );
        }
        true
    }

    fn report(&mut self, report: &Report, now: Time) {
        let by_app =
            |app: &str| self.catalog.find(app, |definition| definition.app.as_deref() == Some(app));
        let is_known = self.launched.named || self.definition().is_some_and(Definition::is_agent);
        if let Some(definition) =
            (!is_known && report.app != self.root.app).then(|| by_app(&report.app)).flatten()
        {
            self.agent.become_program(&definition.name);
            self.follow_agent(now);
        }
        let message = clean(&report.message);
        let text = words([report.state.map_or("clear", State::name), &report.id, &message]);
        self.agent.note(Source::Report, &text, now);
        self.agent.hear(Source::Report);
        if !report.id.is_empty() || report.state.is_none() {
            self.agent.tracker().report(&report.id, report.state, &message, now);
            // That it runs is no longer the best that is known of it.
            self.agent.observe(
                Observation::new(Source::Process, Evidence::Shows(None), ""),
                "",
                &self.settings,
                now,
            );
        }
        match report.state {
            None if report.id.is_empty() => self.clear_root(now),
            Some(state) if report.id.is_empty() => {
                if !report.wrapper.is_empty() {
                    self.borrow_name(&clean(&report.title));
                    if !is_known && !report.app.is_empty() {
                        self.agent.labels().harness.clone_from(&report.app);
                    }
                }
                self.agent.labels().relays.clone_from(&report.wrapper);
                let mut observation =
                    Observation::new(Source::Report, evidence_of(state), "report")
                        .saying(message, String::new());
                observation.cue.kind = report.kind;
                self.agent.observe(observation, "", &self.settings, now);
                self.root = report.clone();
            }
            _ => {}
        }
    }

    fn clear_root(&mut self, now: Time) {
        if !std::mem::take(&mut self.root).wrapper.is_empty() {
            self.borrow_name("");
            let program = self.agent.program().to_owned();
            let labels = self.agent.labels();
            (labels.harness, labels.relays) = (program, String::new());
        }
        for evidence in [evidence_of(State::Idle), Evidence::Shows(None)] {
            self.agent.observe(
                Observation::new(Source::Report, evidence, "report"),
                "",
                &self.settings,
                now,
            );
        }
    }

    /// A name that the user has given stays.
    fn borrow_name(&mut self, name: &str) {
        let labels = self.agent.labels();
        if labels.name == self.borrowed_name {
            name.clone_into(&mut labels.name);
            name.clone_into(&mut self.borrowed_name);
        }
    }

    fn input(&mut self, input: Input, now: Time) -> bool {
        let summary = self.agent.summary();
        let state = if summary.soft || !summary.in_turn { State::Idle } else { summary.state };
        let observation = self.reader.input(input, state, now);
        let key = match input {
            Input::Focus(focused) => return self.agent.focused.replace(focused) != Some(focused),
            Input::Scroll => return false,
            Input::Key(key) => key,
        };
        self.agent.focused = self.agent.focused.map(|_| true);
        self.interrupted_at = (key == Key::Interrupt).then_some(now);
        self.agent.tracker().touch(key != Key::Click);
        // What the last job left behind is old news once the next is typed.
        if key == Key::Enter && self.reader.kind() == Some(Kind::Shell) && state == State::Idle {
            self.agent.end_job();
            self.root = Report::default();
        }
        let bears = state != State::Idle
            && !matches!(key, Key::Other | Key::Click)
            && (key != Key::Digit || state == State::Question);
        if let Some(observation) = observation {
            let text = if bears { format!("{key:?}").to_lowercase() } else { String::new() };
            self.agent.observe(observation, &text, &self.settings, now);
        }
        true
    }

    fn foreground(&mut self, Foreground { identity, keyboard }: &Foreground, now: Time) {
        self.keyboard = *keyboard;
        let definition = self
            .catalog
            .named(&identity.program)
            .filter(|definition| is_used(definition, &self.settings));
        let job = definition.map_or("", |_| &identity.program);
        let is_pinned = self.launched.named
            || self.catalog.named(&self.launched.program).is_some_and(Definition::is_agent);
        if !is_pinned && job != self.job {
            self.switch_job(identity, definition, now);
            job.clone_into(&mut self.job);
        }
        self.read_screen(now);
    }

    fn switch_job(&mut self, who: &Identity, definition: Option<&'static Definition>, now: Time) {
        let is_shell = definition.is_some_and(|definition| definition.kind == Kind::Shell);
        let was_told_of =
            self.definition().is_some_and(|old| definition.is_some_and(|new| old.name == new.name));
        // What a harness has said before it was noticed is its own, and stays.
        let leaves_known = !self.job.is_empty() && self.reader.kind() != Some(Kind::Shell);
        let was_harness = self.definition().is_some_and(Definition::is_agent) && !was_told_of;
        if leaves_known || is_shell && (self.agent.summary().in_turn || was_harness) {
            self.agent.end_job();
            (self.root, self.has_far_title) = Default::default();
            let labels = self.agent.labels();
            for label in
                [&mut labels.task, &mut labels.model, &mut labels.effort, &mut labels.relays]
                    .into_iter()
                    .filter(|_| leaves_known)
            {
                label.clear();
            }
        }
        let name = definition
            .filter(|definition| definition.is_agent())
            .map_or(&self.launched.program, |definition| &definition.name);
        if was_harness && definition.is_none() && !leaves_known {
            return;
        }
        self.agent.become_program(name);
        self.agent.note(
            Source::Process,
            if definition.is_some() { &who.program } else { "another job" },
            now,
        );
        if self.root.wrapper.is_empty() {
            self.borrow_name(&who.name);
        }
        let has_spoken = self.root.state.is_some() || self.agent.has_heard(Source::Hook);
        match definition.is_some() && who.interactive {
            false if !has_spoken => self.agent.start_job(now),
            _ => self.agent.observe(
                Observation::new(Source::Process, Evidence::Shows(None), ""),
                "",
                &self.settings,
                now,
            ),
        }
        if !was_told_of {
            self.use_definition(definition, who.interactive, who.prompted, now);
        }
    }

    /// A hook or a report can tell which harness it is before its process is seen.
    fn follow_agent(&mut self, now: Time) {
        let is_current =
            self.definition().is_some_and(|definition| definition.name == self.agent.program());
        let told = (!is_current).then(|| self.catalog.named(self.agent.program())).flatten();
        if let Some(definition) = told.filter(|definition| definition.is_agent()) {
            let prompted = self.agent.tracker().is_mid_turn() && self.agent.has_heard(Source::Hook);
            self.use_definition(Some(definition), true, prompted, now);
        }
    }

    fn use_definition(
        &mut self,
        definition: Option<&'static Definition>,
        interactive: bool,
        prompted: bool,
        now: Time,
    ) {
        self.reader = Reader::new(definition, self.catalog, interactive, prompted);
        self.title.1 = None;
        // The title may have come before the program was noticed; at a shell it is the last job's.
        if self.reader.kind() == Some(Kind::Shell) {
            self.agent.labels().title.clear();
        } else if !self.title.0.is_empty() {
            self.read_title(now);
        }
    }

    fn exit(&mut self, exit: Exit, text: &str, now: Time) {
        let interrupted = self.interrupted_at.is_some_and(|at| match exit {
            Exit::Signal(signal) => signal == SIGINT,
            Exit::Code(code) => code == 128 + SIGINT || now < at + INTERRUPT_MEMORY,
        });
        let outcome = match exit {
            _ if interrupted => Outcome::Interrupted,
            Exit::Code(0) => Outcome::Finished,
            _ => Outcome::Failed,
        };
        (self.root, self.screen) = Default::default();
        self.agent.exit(outcome, text, now);
    }
}

fn is_used(definition: &Definition, settings: &Settings) -> bool {
    settings.title.guess || matches!(definition.kind, Kind::Agent | Kind::Remote)
}
