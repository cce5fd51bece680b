//! Compares the states of a replay with the recording's `truth` marks and its keys.

use super::Happening;
use crate::state::{Source, State, Time};

pub enum Fault {
    /// The state differs from the mark in this line of the recording.
    Miss { line: usize, state: State, expected: Vec<State> },
    /// The state came and went, with no mark and no key to bear it out.
    FalseState { state: State, next: State },
}

#[derive(Default)]
pub struct Check {
    pub marks: usize,
    /// The faults, each with the time of the mark, or the time at which the false state began.
    pub faults: Vec<(Time, Fault)>,
    shown: Option<Shown>,
    has_had_key: bool,
}

/// The present state.
struct Shown {
    state: State,
    since: Time,
    /// A mark or the start of the run accounts for it, or it is the work that a key has begun.
    is_expected: bool,
    /// The user has reacted to it.
    has_key: bool,
}

impl Check {
    pub fn note(&mut self, now: Time, happening: &Happening) {
        match *happening {
            Happening::Key => {
                self.has_had_key = true;
                if let Some(shown) = &mut self.shown {
                    shown.has_key = true;
                }
            }
            Happening::Truth { expected, state, line } => {
                self.marks += 1;
                if !expected.contains(&state) {
                    let expected = expected.to_vec();
                    self.faults.push((now, Fault::Miss { line, state, expected }));
                } else if let Some(shown) = &mut self.shown {
                    shown.is_expected = true;
                }
            }
            Happening::Screen(_) => {}
            Happening::Change(findings) => {
                self.change(findings.summary.state, findings.summary.source, now)
            }
        }
    }

    /// Call at the end. A recording with no keys has nothing to bear out the work after a prompt,
    /// so only its marks count.
    pub fn finish(&mut self) {
        self.faults.retain(|(_, fault)| self.has_had_key || matches!(fault, Fault::Miss { .. }));
    }

    pub fn misses(&self) -> usize {
        self.faults.iter().filter(|(_, fault)| matches!(fault, Fault::Miss { .. })).count()
    }

    fn change(&mut self, state: State, source: Source, now: Time) {
        let is_expected = match &self.shown {
            None => true,
            Some(old) if old.state == state => return,
            Some(old) => {
                // A result expires by itself, and a program may exit while it rests.
                let has_run_out = old.state == State::Done && state == State::Idle
                    || old.state <= State::Done
                        && source == Source::Process
                        && state != State::Working;
                if !(old.is_expected || old.has_key || has_run_out) {
                    let fault = Fault::FalseState { state: old.state, next: state };
                    self.faults.push((old.since, fault));
                }
                state == State::Idle && !self.has_had_key || state == State::Working && old.has_key
            }
        };
        self.shown = Some(Shown { state, since: now, is_expected, has_key: false });
    }
}

/// The states of a mark, as the recording has them.
pub fn names(states: &[State]) -> String {
    states.iter().map(|state| state.name()).collect::<Vec<_>>().join("|")
}
