//! Runs a recording through the supervisor, as a live run would have.

use std::io::BufRead;

use anyhow::Result;

use super::reader::{Header, Line};
use super::{Marker, Parser};
use crate::harness::Catalog;
use crate::settings::Settings;
use crate::state::{State, Time};
use crate::stream::Input;
use crate::supervisor::{
    Command, Event, Findings, Hook, Identity, Inference, Outlet, Start, Supervisor,
};
use crate::text::clean;
use crate::title::Place;

pub enum Happening<'a> {
    /// Of the state or the title.
    Change(&'a Findings),
    Key,
    Truth {
        expected: &'a [State],
        state: State,
        line: usize,
    },
}

#[derive(Clone, Copy)]
pub struct Options<'a> {
    pub catalog: &'static Catalog,
    pub hooks: bool,
    /// In place of what the recording says it is.
    pub harness: Option<&'a str>,
}

impl Default for Options<'_> {
    fn default() -> Self {
        Self { catalog: Catalog::built_in(), hooks: true, harness: None }
    }
}

struct Replay<'a, F> {
    supervisor: Supervisor,
    inference: Inference,
    options: Options<'a>,
    harness: String,
    shown: Option<(State, String)>,
    now: Time,
    tell: F,
}

/// `otherwise` serves for a recording that ray-wrap did not make.
pub fn replay(
    source: impl BufRead,
    otherwise: impl FnOnce() -> (Settings, Place),
    options: Options,
    tell: impl FnMut(Time, Happening) -> Result<()>,
) -> Result<()> {
    let (header, mut reader) = Parser::open(source)?;
    let start = start(header, otherwise, options);
    let harness = start.identity.program.clone();
    let inference = Inference::new(start, options.catalog, Outlet::default(), Time::ZERO);
    let supervisor = Supervisor::new(inference.findings().clone(), Outlet::default(), Time::ZERO);
    let mut replay =
        Replay { supervisor, inference, options, harness, shown: None, now: Time::ZERO, tell };
    replay.settle(Time::ZERO)?;
    while let Some((now, line)) = reader.event()? {
        replay.pass_time(now)?;
        replay.apply(line, now, reader.line_number())?;
        replay.settle(now)?;
    }
    // The last frame has yet to be read.
    replay.pass_time(replay.now + SETTLING_TIME)
}

/// Long enough for a turn that has ended to be concluded.
const SETTLING_TIME: Time = Time::from_millis(400);

fn start(
    mut header: Header,
    otherwise: impl FnOnce() -> (Settings, Place),
    options: Options,
) -> Start {
    let command = shlex::split(header.command.as_deref().unwrap_or_default()).unwrap_or_default();
    let identity = || Identity::of(&command, options.harness, None, true, options.catalog);
    let mut start = header.ray_wrap.take().unwrap_or_else(|| {
        let (settings, place) = otherwise();
        Start { identity: identity(), settings, place, ..Start::default() }
    });
    let recorded = start.identity;
    // A definition may have been written since the run.
    let is_redefined = options.harness.is_some()
        || !recorded.interactive
            && !recorded.named
            && options
                .catalog
                .listings()
                .iter()
                .any(|listing| listing.file.is_some() && listing.name == identity().program);
    start.identity = Identity {
        name: clean(&recorded.name),
        ..if is_redefined {
            Identity { prompted: recorded.prompted, ..identity() }
        } else {
            Identity { program: clean(&recorded.program), ..recorded }
        }
    };
    Start { size: header.size(), ..start }
}

impl<F: FnMut(Time, Happening) -> Result<()>> Replay<'_, F> {
    fn pass_time(&mut self, until: Time) -> Result<()> {
        while let Some(deadline) = self.inference.deadline().filter(|&deadline| deadline <= until) {
            self.settle(deadline.max(self.now))?;
        }
        Ok(())
    }

    fn apply(&mut self, line: Line, now: Time, number: usize) -> Result<()> {
        let (findings, unsent, mut events) =
            (self.inference.findings(), &mut Vec::new(), Vec::new());
        match line {
            Line::Output(text) => self.supervisor.output(text.as_bytes(), now, unsent, &mut events),
            Line::Input(text) => self.supervisor.input(text.as_bytes(), now, unsent, &mut events),
            Line::Marker(Marker::Event(event)) => events.push(event),
            Line::Marker(Marker::Hook { event, payload }) => {
                let harness = self.harness.clone();
                let hook = Hook { harness, event, payload, one_run: false, caller: None };
                events.push(Event::Message(Box::new(Command::Hook(hook).into())));
            }
            Line::Marker(Marker::Branch(branch)) => {
                events.push(Event::Place(Place { branch, ..findings.place.clone() }));
            }
            Line::Marker(Marker::Truth(expected)) => {
                let state = findings.summary.state;
                return (self.tell)(
                    now,
                    Happening::Truth { expected: &expected, state, line: number },
                );
            }
        }
        let is_hook = |event: &Event| matches!(event, Event::Message(message) if matches!(message.command, Command::Hook(_)));
        for event in events.into_iter().filter(|event| self.options.hooks || !is_hook(event)) {
            if let Event::Input(Input::Key(_)) = event {
                (self.tell)(now, Happening::Key)?;
            }
            self.inference.handle(event, now);
        }
        Ok(())
    }

    fn settle(&mut self, now: Time) -> Result<()> {
        self.now = now;
        self.inference.advance(now);
        let findings = self.inference.findings();
        let (state, title) = (findings.summary.state, &findings.title);
        if self.shown.as_ref().is_some_and(|shown| shown.0 == state && shown.1 == *title) {
            return Ok(());
        }
        self.shown = Some((state, title.clone()));
        (self.tell)(now, Happening::Change(findings))
    }
}
