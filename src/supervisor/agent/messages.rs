//! What commands and hooks do to an agent.

use super::{Agent, words};
use crate::harness::{self, Catalog, HookReading, Kind, Meaning, read_hook};
use crate::settings::Settings;
use crate::state::{Source, State, Time};
use crate::supervisor::{Command, Hook, Manual, Message};
use crate::text::clean;

impl Agent {
    /// Returns whether the message was about this agent.
    pub fn receive(
        &mut self,
        message: &Message,
        settings: &Settings,
        catalog: &Catalog,
        now: Time,
    ) -> bool {
        match &message.command {
            Command::Hook(hook) => {
                return self.receive_hook(hook, message.shared.is_some(), settings, catalog, now);
            }
            Command::Signal(manual) => self.receive_manual(manual, now),
            Command::Phase { word, name } => {
                self.tracker.set_phase(&clean(word), settings.phases.attention.contains(word));
                set_label(&mut self.given.name, name.as_deref());
                self.log.add(Source::Phase, &clean(word), now);
            }
            Command::Rename { name } => self.given.name = clean(name),
            Command::Step { stem } => self.given.step = clean(stem),
            Command::Visibility { visibility } => self.presence.show_in_tmux(*visibility, now),
            Command::Touch => self.touch(true, now),
            Command::Mute { on } => self.given.is_muted = *on,
            Command::Dismiss { window: None } => {
                self.tracker.dismiss();
                self.log.add(Source::Signal, "dismissed", now);
            }
            Command::Dismiss { window: Some(index) } => {
                let windows = self.job.far.iter_mut().flat_map(|far| &mut far.windows);
                windows.for_each(|window| window.is_dismissed |= window.index == *index);
            }
            Command::Unread { is_covered } => {
                self.tracker.unread(now);
                self.presence.unsee(*is_covered);
                self.log.add(Source::Unread, "marked as unread", now);
            }
            Command::Publish | Command::Screen | Command::Reload => {}
        }
        true
    }

    /// Returns whether a step was on show.
    pub(in crate::supervisor) fn end_step(&mut self) -> bool {
        !std::mem::take(&mut self.given.step).is_empty()
    }

    fn receive_manual(&mut self, manual: &Manual, now: Time) {
        let (id, message) = (clean(&manual.id), clean(manual.message.as_deref().unwrap_or("")));
        self.tracker.signal(&id, manual.state, &message, now);
        set_label(&mut self.given.harness, manual.harness.as_deref());
        set_label(&mut self.given.model, manual.agent.as_deref());
        set_label(&mut self.given.effort, manual.effort.as_deref());
        set_label(&mut self.given.task, manual.task.as_deref());
        let state = manual.state.map_or("clear", State::name);
        self.log.add(Source::Signal, &words([state, &id, &message]), now);
    }

    fn receive_hook(
        &mut self,
        hook: &Hook,
        is_shared: bool,
        settings: &Settings,
        catalog: &Catalog,
        now: Time,
    ) -> bool {
        let Some(definition) = catalog.named(&hook.harness) else { return false };
        // An agent that only borrows these hooks, as several do Claude Code's, keeps its own name.
        let caller = clean(hook.caller.as_deref().unwrap_or(&definition.name));
        let name = self.program_name();
        let is_nameless = name.is_empty() || harness::is_shell(name);
        if name != caller
            && !is_shared
            && (hook.caller.is_some() || is_nameless || self.job.is(Kind::Agent))
        {
            self.tell(&caller, Source::Hook, now);
        }
        if self.program_name() != caller && (is_shared || self.job.is(Kind::Agent)) {
            return false;
        }
        let job = &mut self.job;
        let is_watched = job.has_heard(Source::Screen) || job.has_heard(Source::Progress);
        let HookReading { meaning, mut observations, task } =
            read_hook(definition, catalog, &hook.event, &hook.payload, is_watched);
        let (payload, fields) = (&hook.payload, &definition.payload);
        let session = payload.any(&fields.session);
        let before = job.ownership.session().to_owned();
        let is_ours = match is_shared {
            true => {
                let began = self.tracker.work_began.filter(|_| self.tracker.is_mid_turn());
                job.ownership.admits_shared(session, meaning, began, now)
            }
            false if job.ownership.is_duplicate(hook.one_run) => return false,
            false => job.ownership.admits(session, meaning, job.is_turn_hooked),
        };
        if job.ownership.session() != before {
            job.session = clean(job.ownership.session());
            job.chosen_session = None;
        }
        if !is_ours {
            // Two prompts came at once, and the first may not have been ours either.
            let disowned = job.ownership.session().is_empty() && !before.is_empty();
            if disowned {
                job.task.clear();
            }
            return disowned;
        }
        if payload.any(&fields.subagent).is_empty() {
            let known = |text| Some(text).filter(|text: &&str| !text.is_empty());
            set_label(&mut job.model, known(payload.any(&fields.model)));
            set_label(&mut job.effort, known(payload.any(&fields.effort)));
            set_label(&mut job.mode, known(payload.any(&fields.mode)));
        }
        if let Some(task) = task {
            job.task = task;
            self.given.task = String::new();
        }
        job.is_turn_hooked |= matches!(meaning, Meaning::Prompt | Meaning::Working);
        // A daemon's prompt is known to be ours only because the turn has begun already.
        if is_shared && meaning == Meaning::Prompt {
            observations.clear();
        }
        job.hear(Source::Hook);
        if meaning != Meaning::Nothing {
            self.note(Source::Hook, &clean(&hook.event), now);
        }
        for observation in observations {
            self.observe(observation, "", settings, now);
        }
        true
    }
}

fn set_label(label: &mut String, text: Option<&str>) {
    if let Some(text) = text {
        *label = clean(text);
    }
}
