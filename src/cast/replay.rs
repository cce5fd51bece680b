//! Runs a recording through the supervisor, as a live run would have.

use std::io::BufRead;

use anyhow::Result;

use super::reader::{Event, Header};
use super::{Circumstances, Marker, Reader};
use crate::settings::Settings;
use crate::state::{Source, State, Time};
use crate::supervisor::{Command, Hook, Identity, Message, Outlet, Supervisor};
use crate::title::{Place, clean};

pub enum Happening<'a> {
    Change { state: State, source: Source, title: &'a str },
    Truth { expected: &'a [State], state: State, line: usize },
}

struct Replay<F> {
    supervisor: Supervisor,
    harness: String,
    hooks: bool,
    shown: Option<(State, String)>,
    tell: F,
}

/// `otherwise` serves for a recording that ray-wrap did not make.
pub fn replay(
    source: impl BufRead,
    otherwise: impl FnOnce() -> (Settings, Place),
    hooks: bool,
    tell: impl FnMut(Time, Happening) -> Result<()>,
) -> Result<()> {
    let (header, mut reader) = Reader::open(source)?;
    let Circumstances { mut identity, settings, place } = circumstances(header, otherwise);
    (identity.name, identity.program) = (clean(&identity.name), clean(&identity.program));
    let supervisor = Supervisor::new(&identity, settings, place, Outlet::default(), Time::ZERO);
    let mut replay = Replay { supervisor, harness: identity.program, hooks, shown: None, tell };
    replay.settle(Time::ZERO)?;
    while let Some((now, event)) = reader.event()? {
        while let Some(deadline) = replay.supervisor.deadline().filter(|&deadline| deadline <= now)
        {
            replay.settle(deadline)?;
        }
        replay.apply(event, now, reader.line_number())?;
        replay.settle(now)?;
    }
    Ok(())
}

fn circumstances(header: Header, otherwise: impl FnOnce() -> (Settings, Place)) -> Circumstances {
    header.ray_wrap.unwrap_or_else(|| {
        let command = shlex::split(&header.command.unwrap_or_default()).unwrap_or_default();
        let (settings, place) = otherwise();
        Circumstances { identity: Identity::of(&command, None, None, true), settings, place }
    })
}

impl<F: FnMut(Time, Happening) -> Result<()>> Replay<F> {
    fn apply(&mut self, event: Event, now: Time, line: usize) -> Result<()> {
        let (supervisor, unsent) = (&mut self.supervisor, &mut Vec::new());
        match event {
            Event::Output(text) => {
                supervisor.output(text.as_bytes(), now, unsent);
                supervisor.answer_queries(false, now, unsent);
            }
            Event::Input(text) => supervisor.input(text.as_bytes(), now, unsent, &mut |_| {}),
            Event::Marker(Marker::Input(input)) => drop(supervisor.hear(input, now)),
            Event::Marker(Marker::Hook { event, payload }) => {
                let hook = Hook { harness: self.harness.clone(), event, payload, one_run: false };
                self.deliver(&Command::Hook(hook).into(), now);
            }
            Event::Marker(Marker::Message(message)) => self.deliver(&message, now),
            Event::Marker(Marker::Branch(branch)) => {
                supervisor.set_place(Place { branch, ..supervisor.place().clone() });
            }
            Event::Marker(Marker::Exit(exit)) => drop(supervisor.finish(exit, now, unsent)),
            Event::Marker(Marker::Truth(expected)) => {
                let state = supervisor.summary().state;
                return (self.tell)(now, Happening::Truth { expected: &expected, state, line });
            }
        }
        Ok(())
    }

    fn deliver(&mut self, message: &Message, now: Time) {
        if self.hooks || !matches!(message.command, Command::Hook(_)) {
            self.supervisor.message(message, now);
        }
    }

    fn settle(&mut self, now: Time) -> Result<()> {
        self.supervisor.settle(now, None);
        anyhow::ensure!(
            !self.supervisor.is_broken(),
            "internal error at {now:?} into the recording"
        );
        let (summary, title) = (self.supervisor.summary(), self.supervisor.title());
        if self.shown.as_ref().is_some_and(|shown| shown.0 == summary.state && shown.1 == title) {
            return Ok(());
        }
        self.shown = Some((summary.state, title.to_owned()));
        (self.tell)(now, Happening::Change { state: summary.state, source: summary.source, title })
    }
}
