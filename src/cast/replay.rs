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
    /// The state or the title has changed.
    Change(&'a Findings),
    Key,
    /// The screen as the rules see it, where the options ask for that.
    Screen(&'a str),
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
    /// The harness to read the recording as, in place of the one that it names.
    pub harness: Option<&'a str>,
    /// The screen is told at each change of state, and at these times, which are in order.
    pub screens: bool,
    pub screens_at: &'a [Time],
}

impl Default for Options<'_> {
    fn default() -> Self {
        Self {
            catalog: Catalog::built_in(),
            hooks: true,
            harness: None,
            screens: false,
            screens_at: &[],
        }
    }
}

struct Replay<'a, F> {
    supervisor: Supervisor,
    inference: Inference,
    harness: String,
    listener: Listener<'a, F>,
}

/// Passes happenings on until one of them fails.
struct Listener<'a, F> {
    options: Options<'a>,
    shown: Option<(State, String)>,
    tell: F,
    result: Result<()>,
}

/// `otherwise` serves for a recording that ray-wrap did not make.
pub fn replay(
    (header, mut reader): (Header, Parser<impl BufRead>),
    otherwise: impl FnOnce() -> (Settings, Place),
    options: Options,
    tell: impl FnMut(Time, Happening) -> Result<()>,
) -> Result<()> {
    let start = start(header, otherwise, options);
    let harness = start.identity.program.clone();
    let inference = Inference::new(start, options.catalog, Outlet::default(), Time::ZERO);
    let supervisor = Supervisor::new(inference.findings().clone(), Outlet::default(), Time::ZERO);
    let mut listener = Listener { options, shown: None, tell, result: Ok(()) };
    listener.change(&inference, Time::ZERO);
    let mut replay = Replay { supervisor, inference, harness, listener };
    let (mut screens, mut end) = (options.screens_at.iter().peekable(), Time::ZERO);
    while replay.listener.result.is_ok() {
        let next = reader.event().inspect_err(|_| replay.pass_time(end))?;
        let Some((now, line)) = next else { break };
        while let Some(&at) = screens.next_if(|&&at| at < now) {
            replay.show_screen(at);
        }
        replay.apply(line, now, reader.line_number());
        end = now;
    }
    screens.for_each(|&at| replay.show_screen(at));
    // The last frame has yet to be read.
    replay.pass_time(end + SETTLING_TIME);
    replay.listener.result
}

/// How long a replay goes on after its last line, so that an ended turn is concluded.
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
    fn pass_time(&mut self, until: Time) {
        self.inference
            .pass_time(until, &mut |inference, time| self.listener.change(inference, time));
    }

    fn show_screen(&mut self, at: Time) {
        self.pass_time(at);
        self.listener.hear(at, Happening::Screen(&self.inference.describe_screen(false, at)));
    }

    fn apply(&mut self, line: Line, now: Time, number: usize) {
        // A mark and a key are judged by the state that they find.
        self.pass_time(now);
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
                return self
                    .listener
                    .hear(now, Happening::Truth { expected: &expected, state, line: number });
            }
        }
        let is_hook = |event: &Event| matches!(event, Event::Message(message) if matches!(message.command, Command::Hook(_)));
        events.retain(|event| self.listener.options.hooks || !is_hook(event));
        for event in events {
            if let Event::Input(Input::Key(_)) = event {
                self.listener.hear(now, Happening::Key);
            }
            self.inference
                .step(event, now, &mut |inference, time| self.listener.change(inference, time));
        }
    }
}

impl<F: FnMut(Time, Happening) -> Result<()>> Listener<'_, F> {
    fn hear(&mut self, time: Time, happening: Happening) {
        if self.result.is_ok() {
            self.result = (self.tell)(time, happening);
        }
    }

    fn change(&mut self, inference: &Inference, time: Time) {
        let findings = inference.findings();
        let (state, title) = (findings.summary.state, &findings.title);
        let before = self.shown.replace((state, title.clone()));
        if before != self.shown {
            self.hear(time, Happening::Change(findings));
        }
        if self.options.screens && before.is_some_and(|(before, _)| before != state) {
            self.hear(time, Happening::Screen(&inference.describe_screen(false, time)));
        }
    }
}
