//! Decides which program the job is, and when it has ended. Nothing else decides either.
//!
//! 1. A harness that the command line names stays what it is.
//! 2. Otherwise the job is the process in the foreground, or the harness that a hook or a status
//!    report names, which can come before its process is noticed.
//! 3. A known program has ended once another takes its place. A shell or an unknown program hands
//!    on what it has heard, since that may already be the next one's.
//! 4. A result that nobody has seen outlasts its program at a shell, until the next command. So it
//!    makes no difference whether a probe has caught that program before it ended.

use super::{Agent, Given, Job, KnownProgram};
use crate::harness::{Catalog, Definition, Kind, Manner};
use crate::state::{Activity, Evidence, Observation, Source, State, Time};
use crate::supervisor::Identity;

impl Agent {
    /// `kind` is `None` for a program with no definition.
    pub(in crate::supervisor) fn see(&mut self, who: &Identity, kind: Option<Kind>, now: Time) {
        let process = kind.map(|kind| KnownProgram { name: who.program.clone(), kind });
        if self.is_pinned || process == self.job.process {
            return;
        }
        let was_known = self.job.process.as_ref().is_some_and(|old| old.kind != Kind::Shell);
        let told = self.job.told.as_ref().map(|(told, _)| told);
        // A harness that has told its name may run under one that is not known.
        let is_as_told =
            told.is_some() && (told == process.as_ref() || kind.is_none() && !was_known);
        let has_ended = !is_as_told && (was_known || told.is_some());
        if has_ended && kind == Some(Kind::Shell) && self.has_unseen_result() {
            self.forget_job();
        } else if has_ended {
            self.replace_job();
        } else if kind == Some(Kind::Shell) && self.tracker.is_mid_turn() {
            self.restart_job();
        }
        if kind == Some(Kind::Agent) {
            self.given.harness.clear();
        }
        self.log.add(
            Source::Process,
            if kind.is_some() { &who.program } else { "another job" },
            now,
        );
        self.job.name.clone_from(&who.name);
        self.begin_process(who, process, now);
    }

    /// A new process is at work until a better source speaks, unless it is known to begin by
    /// waiting.
    pub(super) fn begin_process(
        &mut self,
        who: &Identity,
        process: Option<KnownProgram>,
        now: Time,
    ) {
        let has_spoken = self.job.reported.is_some() || self.job.has_heard(Source::Hook);
        let waits = process.is_some() && who.interactive;
        self.job.manner = Manner { is_interactive: waits, ..who.manner() };
        self.job.process = process;
        self.job.host = who.host.clone();
        self.presume((!waits && !has_spoken).then_some(Activity::Working), now);
    }

    /// A hook or a status report has named a harness. One that is at work is not displaced, since
    /// the other is then its tool.
    pub(in crate::supervisor) fn tell(&mut self, harness: &str, source: Source, now: Time) {
        let is_harness = self.job.is(Kind::Agent);
        if self.is_pinned || is_harness && (source == Source::Report || self.tracker.is_mid_turn())
        {
            return;
        }
        if is_harness {
            let process = self.job.process.take();
            self.replace_job();
            self.job.process = process;
        }
        self.given.harness.clear();
        self.job.told =
            Some((KnownProgram { name: harness.to_owned(), kind: Kind::Agent }, source));
        self.presume(None, now);
    }

    /// A definition may have been written for the command since it began.
    pub(in crate::supervisor) fn redefine(&mut self, catalog: &Catalog) {
        if self.job.program().is_none()
            && catalog.named(&self.command).is_some_and(Definition::is_agent)
        {
            self.job.process = Some(KnownProgram { name: self.command.clone(), kind: Kind::Agent });
            self.is_pinned = true;
        }
    }

    /// What it is taken to be doing for no better reason than that it runs.
    pub(in crate::supervisor) fn presume(&mut self, activity: Option<Activity>, now: Time) {
        let presumed = Observation::new(Source::Process, Evidence::Shows(activity), "process");
        self.tracker.observe(presumed, now);
    }

    fn has_unseen_result(&self) -> bool {
        self.summary.unseen && self.summary.state != State::Idle && !self.tracker.is_mid_turn()
    }

    /// A known program has gone, and its state with it. A state from `signal` stays.
    pub(super) fn replace_job(&mut self) {
        self.forget_job();
        self.tracker.restart();
    }

    /// Forgets what the program has told of itself, and the labels that were given for it.
    fn forget_job(&mut self) {
        let Given { name, step, is_muted, .. } = std::mem::take(&mut self.given);
        self.given = Given { name, step, is_muted, ..Given::default() };
        self.job = Job::default();
    }

    /// What a shell's last command has said is over, and the shell goes on.
    pub(in crate::supervisor) fn restart_job(&mut self) {
        let Job { process, manner, .. } = std::mem::take(&mut self.job);
        self.job = Job { process, manner, ..Job::default() };
        self.tracker.restart();
    }
}
