//! The end of the log of failures.

use std::time::Duration;

use super::Finding;
use crate::os::log;
use crate::title::duration;

const SHOWN: usize = 5;
const RECENT: Duration = Duration::from_secs(7 * 24 * 3600);

/// A past failure is a note, never a problem: its cause may have been mended since.
pub fn check() -> Vec<Finding> {
    let failures = log::read();
    let mut latest: Vec<&log::Failure> = Vec::new();
    for failure in failures.iter().rev().filter(|failure| failure.age < RECENT) {
        if latest.len() < SHOWN && latest.iter().all(|later| later.text != failure.text) {
            latest.push(failure);
        }
    }
    let Some(path) = log::path().filter(|_| !latest.is_empty()) else {
        return vec![Finding::Fine("no failure was logged in the last week".into())];
    };
    let line = |failure: &&log::Failure| {
        Finding::Note(format!("{} ago: {}", duration(failure.age.as_secs()), failure.text))
    };
    let place = Finding::Note(format!("the whole log is {}", path.display()));
    latest.iter().rev().map(line).chain([place]).collect()
}
