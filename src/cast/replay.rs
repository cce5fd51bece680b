//! Runs a recording through the supervisor, as a live run would have.

use std::io::BufRead;

use anyhow::Result;

use super::reader::{Header, Line};
use super::{Marker, Reader};
use crate::harness::Catalog;
use crate::settings::Settings;
use crate::state::{State, Time};
use crate::supervisor::{
    Circumstances, Command, Event, Hook, Identity, Message, Outlet, Supervisor,
};
use crate::text::clean;
use crate::title::Place;

pub enum Happening<'a> {
    /// Of the state or the title.
    Change(&'a Supervisor),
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
    let (header, mut reader) = Reader::open(source)?;
    let circumstances = circumstances(header, otherwise, options);
    let harness = circumstances.identity.program.clone();
    let supervisor = Supervisor::new(circumstances, options.catalog, Outlet::default(), Time::ZERO);
    let mut replay = Replay { supervisor, options, harness, shown: None, now: Time::ZERO, tell };
    replay.settle(Time::ZERO)?;
    while let Some((now, line)) = reader.event()? {
        replay.pass_time(now)?;
        replay.apply(line, now, reader.line_number())?;
        replay.settle(now)?;
    }
    // The last frame has yet to be read.
    replay.pass_time(replay.now + AFTERMATH)
}

/// Long enough for a turn that has ended to be concluded.
const AFTERMATH: Time = Time::from_millis(400);

fn circumstances(
    mut header: Header,
    otherwise: impl FnOnce() -> (Settings, Place),
    options: Options,
) -> Circumstances {
    let command = shlex::split(header.command.as_deref().unwrap_or_default()).unwrap_or_default();
    let identity = || Identity::of(&command, options.harness, None, true, options.catalog);
    let mut circumstances = header.ray_wrap.take().unwrap_or_else(|| {
        let (settings, place) = otherwise();
        Circumstances { identity: identity(), settings, place, ..Circumstances::default() }
    });
    let recorded = circumstances.identity;
    // A definition may have been written since the run.
    let is_redefined = options.harness.is_some()
        || !recorded.interactive
            && !recorded.named
            && options
                .catalog
                .listings()
                .iter()
                .any(|listing| listing.file.is_some() && listing.name == identity().program);
    circumstances.identity = Identity {
        name: clean(&recorded.name),
        ..if is_redefined {
            identity()
        } else {
            Identity { program: clean(&recorded.program), ..recorded }
        }
    };
    Circumstances { size: header.size(), ..circumstances }
}

impl<F: FnMut(Time, Happening) -> Result<()>> Replay<'_, F> {
    fn pass_time(&mut self, until: Time) -> Result<()> {
        while let Some(deadline) = self.supervisor.deadline().filter(|&deadline| deadline <= until)
        {
            self.settle(deadline.max(self.now))?;
        }
        Ok(())
    }

    fn apply(&mut self, line: Line, now: Time, number: usize) -> Result<()> {
        let (supervisor, unsent) = (&mut self.supervisor, &mut Vec::new());
        match line {
            Line::Output(text) => {
                supervisor.output(text.as_bytes(), now, unsent);
                supervisor.answer_queries(false, now, unsent);
            }
            Line::Input(text) => supervisor.input(text.as_bytes(), now, unsent, &mut |_| {}),
            Line::Resize(size) => supervisor.resize(size, now),
            Line::Marker(Marker::Input(input)) => supervisor.handle(Event::Input(input), now),
            Line::Marker(Marker::Hook { event, payload }) => {
                let hook = Hook {
                    harness: self.harness.clone(),
                    event,
                    payload,
                    one_run: false,
                    caller: None,
                };
                self.deliver(&Command::Hook(hook).into(), now);
            }
            Line::Marker(Marker::Message(message)) => self.deliver(&message, now),
            Line::Marker(Marker::Branch(branch)) => {
                supervisor.handle(Event::Place(Place { branch, ..supervisor.place().clone() }), now)
            }
            Line::Marker(Marker::Place(place)) => supervisor.handle(Event::Place(place), now),
            Line::Marker(Marker::Foreground(foreground)) => {
                supervisor.handle(Event::Foreground(&foreground), now)
            }
            Line::Marker(Marker::Settings(settings)) => {
                supervisor.handle(Event::Config(settings, self.options.catalog), now)
            }
            Line::Marker(Marker::Exit(exit)) => {
                supervisor.finish(exit, &crate::os::describe_exit(exit), now, unsent);
            }
            Line::Marker(Marker::Truth(expected)) => {
                let state = supervisor.summary().state;
                return (self.tell)(
                    now,
                    Happening::Truth { expected: &expected, state, line: number },
                );
            }
        }
        Ok(())
    }

    fn deliver(&mut self, message: &Message, now: Time) {
        if self.options.hooks || !matches!(message.command, Command::Hook(_)) {
            self.supervisor.handle(Event::Message(message), now);
        }
    }

    fn settle(&mut self, now: Time) -> Result<()> {
        self.now = now;
        self.supervisor.look(now);
        self.supervisor.settle(now, None);
        anyhow::ensure!(
            !self.supervisor.is_broken(),
            "internal error at {now:?} into the recording"
        );
        let (state, title) = (self.supervisor.summary().state, self.supervisor.title());
        if self.shown.as_ref().is_some_and(|shown| shown.0 == state && shown.1 == title) {
            return Ok(());
        }
        self.shown = Some((state, title.to_owned()));
        (self.tell)(now, Happening::Change(&self.supervisor))
    }
}
