//! Changes the reader when another program comes to the foreground.

use super::{Interpreter, is_used};
use crate::harness::{Definition, Keyboard, Kind, Manner, Reader};
use crate::state::{Evidence, Observation, Source, Time};
use crate::supervisor::{Foreground, Identity};

impl Interpreter {
    pub(super) fn foreground(&mut self, Foreground { identity, keyboard }: &Foreground, now: Time) {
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
            self.agent.labels().host.clone_from(&identity.host);
        }
        if !is_pinned
            && *keyboard != Keyboard::Unread
            && let Some(shell) = definition.filter(|definition| definition.kind == Kind::Shell)
        {
            self.end_reports(shell, now);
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
            self.end_job();
            let labels = self.agent.labels();
            for label in [&mut labels.task, &mut labels.model, &mut labels.effort]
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
            self.use_definition(definition, who.manner(), now);
        }
    }

    /// What a program has printed speaks for it only while it runs. Its `done` or `error` stays
    /// until the next command.
    fn end_reports(&mut self, shell: &'static Definition, now: Time) {
        let has_reported = self.root.state.is_some();
        self.shell_prompt(now);
        self.agent.labels().relay = None;
        // The `app` of a report has made a harness of the shell.
        if has_reported && self.reader.kind() != Some(Kind::Shell) {
            self.agent.become_program(&self.launched.program);
            self.use_definition(
                Some(shell),
                Manner { is_interactive: true, ..Manner::default() },
                now,
            );
        }
    }

    /// A hook or a report can tell which harness it is before its process is seen.
    pub(super) fn follow_agent(&mut self, now: Time) {
        let is_current =
            self.definition().is_some_and(|definition| definition.name == self.agent.program());
        let told = (!is_current).then(|| self.catalog.named(self.agent.program())).flatten();
        if let Some(definition) = told.filter(|definition| definition.is_agent()) {
            let prompted = self.agent.tracker().is_mid_turn() && self.agent.has_heard(Source::Hook);
            self.use_definition(
                Some(definition),
                Manner { is_interactive: true, is_prompted: prompted, may_be_namesake: false },
                now,
            );
        }
    }

    fn use_definition(
        &mut self,
        definition: Option<&'static Definition>,
        manner: Manner,
        now: Time,
    ) {
        self.reader = Reader::new(definition, self.catalog, manner);
        self.title.evidence = None;
        // The title may have come before the program was noticed; at a shell it is the last job's.
        if self.reader.kind() == Some(Kind::Shell) {
            self.agent.labels().title.clear();
        } else if !self.title.written.is_empty() {
            self.read_title(now);
        }
    }
}
