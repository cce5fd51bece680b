//! The rules by which a program is at rest.

use super::facts::{Facts, Finding};
use crate::harness::definition::Meaning;

pub fn always(_: &Facts) -> Option<Finding> {
    Finding::when(true)
}

pub fn users(facts: &Facts) -> Option<Finding> {
    let found = facts.frame.matches(Meaning::Idle).find(|found| found.cue.is_users)?;
    Some(Finding::of(found.cue.clone()))
}

pub fn worded(facts: &Facts) -> Option<Finding> {
    Some(Finding::of(facts.frame.matches(Meaning::Idle).next()?.cue.clone()))
}

pub fn input(facts: &Facts) -> Option<Finding> {
    Finding::when(facts.layout.input.is_some())
}

pub fn takes_keys(facts: &Facts) -> Option<Finding> {
    Finding::when(facts.memory.takes_keys(facts.layout))
}
