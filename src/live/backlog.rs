//! The events that wait for the inference. The relay never waits for room here, so when the
//! inference falls behind, those that later ones have put out of date are dropped.

use std::collections::{HashSet, VecDeque};
use std::mem::{Discriminant, discriminant};

use crate::screen::{KEPT_BYTES, PIECE_BYTES};
use crate::state::Time;
use crate::stream::{Input, ScreenModes};
use crate::supervisor::Event;

/// The most bytes of all that is not output.
const BYTE_LIMIT: usize = 512 * 1024;
/// About what an event takes beyond its texts.
const EVENT_BYTES: usize = 256;
/// Past this, commands wait in the wrapper's FIFO.
const MESSAGE_LIMIT: usize = 32;

#[derive(Default)]
pub struct Backlog {
    output: VecDeque<(Time, Vec<u8>, ScreenModes)>,
    output_bytes: usize,
    /// The modes before `output`, if its start has been dropped.
    skipped: Option<ScreenModes>,
    events: VecDeque<(Time, Event)>,
    event_bytes: usize,
    messages: usize,
}

impl Backlog {
    pub fn len(&self) -> usize {
        usize::from(self.skipped.is_some()) + self.output.len() + self.events.len()
    }

    pub fn has_room_for_messages(&self) -> bool {
        self.messages < MESSAGE_LIMIT
    }

    pub fn push(&mut self, event: Event, now: Time) {
        if let Event::Output(bytes, modes) = event {
            self.output_bytes += PIECE_BYTES + bytes.len();
            self.output.push_back((now, bytes, modes));
            while self.output_bytes > KEPT_BYTES {
                self.skipped = self.pop_output().map(|(_, _, modes)| modes);
            }
            return;
        }
        self.messages += usize::from(matches!(event, Event::Message(_)));
        self.event_bytes += weight(&event);
        self.events.push_back((now, event));
        if self.event_bytes > BYTE_LIMIT {
            self.drop_outdated();
        }
    }

    /// The oldest. It allocates nothing, so that running out of memory cannot leave the backlog
    /// locked.
    pub fn pop(&mut self) -> Option<(Time, Event)> {
        let next_event = self.events.front().map_or(Time::MAX, |&(time, _)| time);
        match self.output.front() {
            Some(&(time, ..)) if time <= next_event => match self.skipped.take() {
                Some(modes) => Some((time, Event::Skipped(modes))),
                None => {
                    self.pop_output().map(|(_, bytes, modes)| (time, Event::Output(bytes, modes)))
                }
            },
            _ => {
                let (time, event) = self.events.pop_front()?;
                self.messages -= usize::from(matches!(event, Event::Message(_)));
                self.event_bytes -= weight(&event);
                Some((time, event))
            }
        }
    }

    /// Whether one is waiting that puts this one out of date.
    pub fn supersedes(&self, event: &Event) -> bool {
        let own = subject(event);
        own.is_some() && self.events.iter().any(|(_, later)| subject(later) == own)
    }

    fn pop_output(&mut self) -> Option<(Time, Vec<u8>, ScreenModes)> {
        self.output
            .pop_front()
            .inspect(|(_, bytes, _)| self.output_bytes -= PIECE_BYTES + bytes.len())
    }

    /// Leaves about half the limit at most, so that its cost is spread over many events.
    fn drop_outdated(&mut self) {
        let (mut seen, mut bytes, mut verdicts) = (HashSet::new(), 0, Vec::new());
        for (_, event) in self.events.iter().rev() {
            let is_kept = subject(event).is_none_or(|subject| {
                // Only reports with ever new ids have more subjects than there is room for.
                (subject.id.is_empty() || bytes < BYTE_LIMIT / 2) && seen.insert(subject)
            });
            bytes += if is_kept { weight(event) } else { 0 };
            verdicts.push(is_kept);
        }
        self.events.retain(|_| verdicts.pop().unwrap_or(true));
        self.event_bytes = bytes;
    }
}

/// What an event is about. Of several about the same, the last says what holds now.
#[derive(PartialEq, Eq, Hash)]
struct Subject<'a> {
    kind: Discriminant<Event>,
    input: Option<Input>,
    id: &'a str,
}

/// `None` for an event that must not be dropped.
fn subject(event: &Event) -> Option<Subject<'_>> {
    let (input, id) = match event {
        Event::Message(_) | Event::Exit(..) => return None,
        Event::Input(input) => (Some(*input), ""),
        Event::Report(report) => (None, report.id.as_str()),
        _ => (None, ""),
    };
    Some(Subject { kind: discriminant(event), input, id })
}

fn weight(event: &Event) -> usize {
    match event {
        Event::Title(title) => EVENT_BYTES + title.len(),
        Event::Report(report) => EVENT_BYTES + report.message.len() + report.title.len(),
        // Messages have a limit of their own.
        Event::Message(_) => 0,
        _ => EVENT_BYTES,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::state::State;
    use crate::stream::Report;

    fn report(id: &str, state: State) -> Event {
        Event::Report(Box::new(Report { state: Some(state), id: id.into(), ..Report::default() }))
    }

    #[test]
    fn a_flood_of_titles_costs_no_other_event() {
        let mut backlog = Backlog::default();
        backlog.push(report("build", State::Error), Time::ZERO);
        (0..100_000).for_each(|n| backlog.push(Event::Title(format!("{n}").into()), Time::ZERO));
        assert!(backlog.len() <= BYTE_LIMIT / EVENT_BYTES);
        let events: Vec<Event> = std::iter::from_fn(|| Some(backlog.pop()?.1)).collect();
        assert!(matches!(&events[0], Event::Report(report) if report.id == "build"));
        assert!(matches!(events.last(), Some(Event::Title(title)) if title == b"99999"));
    }

    #[test]
    fn a_flood_of_new_ids_is_bounded_and_keeps_the_root() {
        let mut backlog = Backlog::default();
        backlog.push(report("", State::Question), Time::ZERO);
        (0..100_000).for_each(|n| backlog.push(report(&n.to_string(), State::Idle), Time::ZERO));
        assert!(backlog.len() <= BYTE_LIMIT / EVENT_BYTES);
        assert!(matches!(backlog.pop(), Some((_, Event::Report(root))) if root.id.is_empty()));
    }
}
