//! Scores the inference on every recording under `fixtures/`, whole and with sources taken away.
//! A bug report that comes with a recording becomes a test by being put there.
//!
//! `cargo test scores -- --nocapture` prints the scores.

use std::collections::BTreeMap;
use std::path::Path;

use regex_lite::Regex;
use serde_json::Value;

use super::fixtures::recordings;
use super::{Happening, Options, replay};
use crate::state::Source::{self, Hook, Key, Progress, Report, Screen, Title};
use crate::state::State;

#[derive(Default)]
struct Score {
    marks: usize,
    wrong: Vec<String>,
}

/// The recording as it would be had these sources said nothing.
fn without(path: &Path, sources: &[Source], is_stranger: bool) -> String {
    let file = std::fs::read_to_string(path).unwrap();
    let mut lines = file.lines();
    let mut header: Value = serde_json::from_str(lines.next().unwrap()).unwrap();
    let lacks = |source| sources.contains(&source);
    if is_stranger {
        header["command"] = "stranger".into();
    }
    if lacks(Screen) {
        // Wider than any screen that is read.
        header["width"] = 2000.into();
    }
    let numbers = [(Report, "7501"), (Title, "[012]"), (Progress, "9;4")];
    let numbers: Vec<&str> = numbers.iter().filter(|(it, _)| lacks(*it)).map(|it| it.1).collect();
    let strings = format!("\x1b\\]({});[^\x07\x1b]*(\x07|\x1b\\\\)", numbers.join("|"));
    let strings = Regex::new(&strings).unwrap();
    let (mut out, mut held) = (format!("{header}\n"), String::new());
    for line in lines {
        let (time, mut code, mut data): (f64, String, String) = serde_json::from_str(line).unwrap();
        let source = match code.as_str() {
            "m" if data.starts_with("hook") => Some(Hook),
            "i" => Some(Key),
            "r" => Some(Screen),
            _ => None,
        };
        if source.is_some_and(lacks) {
            code = "gone".to_owned();
        } else if code == "o" && !numbers.is_empty() {
            data.insert_str(0, &std::mem::take(&mut held));
            let is_open =
                |&at: &usize| !data[at..].contains('\x07') && !data[at..].contains("\x1b\\");
            held = data.split_off(data.rfind("\x1b]").filter(is_open).unwrap_or(data.len()));
            if data.contains("\x1b]") {
                data = strings.replace_all(&data, "").into_owned();
            }
        }
        out += &format!("{}\n", serde_json::json!([time, code, data]));
    }
    out
}

/// By harness. To a stranger, an error may read as a turn that has ended.
fn scores(directory: &str, sources: &[Source], is_stranger: bool) -> BTreeMap<String, Score> {
    let mut scores = BTreeMap::<String, Score>::new();
    for path in recordings().iter().filter(|path| path.parent().unwrap().ends_with(directory)) {
        let name = path.file_stem().unwrap().to_str().unwrap();
        let score = scores.entry(name.split('-').next().unwrap().to_owned()).or_default();
        let file = without(path, sources, is_stranger);
        replay(file.as_bytes(), Default::default, Options::default(), |_, happening| {
            if let Happening::Truth { expected, state, line } = happening {
                let has_ended =
                    is_stranger && expected.contains(&State::Error) && state <= State::Done;
                score.marks += 1;
                if !expected.contains(&state) && !has_ended {
                    score.wrong.push(format!("{name}:{line}: {state:?}, not {expected:?}"));
                }
            }
            Ok(())
        })
        .unwrap();
    }
    scores
}

#[track_caller]
fn reaches(percent: usize, directory: &str, sources: &[Source], is_stranger: bool) {
    let scores = scores(directory, sources, is_stranger);
    let marks: usize = scores.values().map(|score| score.marks).sum();
    let wrong: Vec<&String> = scores.values().flat_map(|score| &score.wrong).collect();
    let each = scores
        .iter()
        .map(|(name, it)| format!("{name} {}/{}", it.marks - it.wrong.len(), it.marks));
    let each = each.collect::<Vec<_>>().join(", ");
    println!("without {sources:?}: {}/{marks} ({each})", marks - wrong.len());
    assert!(marks > 0 && 100 * (marks - wrong.len()) >= percent * marks, "{wrong:#?}");
}

#[test]
fn every_mark_is_right_with_all_sources() {
    reaches(100, "harnesses", &[], false);
}

#[test]
fn no_other_program_shows_a_false_state() {
    reaches(100, "programs", &[], false);
}

#[test]
fn reports_hooks_titles_progress_and_keys_can_each_be_spared() {
    for source in [Report, Hook, Title, Progress, Key] {
        reaches(98, "harnesses", &[source], false);
    }
}

/// Most harnesses say nothing in any other way, and none tells of a dialog at its start.
#[test]
fn without_the_screen_the_others_carry_the_harnesses_that_have_them() {
    let scores = scores("harnesses", &[Screen], false);
    let scores = ["claude", "codex", "copilot", "gemini", "opencode"].map(|name| &scores[name]);
    let marks: usize = scores.iter().map(|score| score.marks).sum();
    let wrong: Vec<&String> = scores.iter().flat_map(|score| &score.wrong).collect();
    println!("without the screen: {}/{marks}", marks - wrong.len());
    assert!(100 * (marks - wrong.len()) >= 95 * marks, "{wrong:#?}");
}

#[test]
fn the_screen_and_the_keys_are_enough() {
    reaches(95, "harnesses", &[Report, Hook, Title, Progress], false);
}

#[test]
fn a_harness_is_read_with_its_name_hidden() {
    reaches(90, "harnesses", &[Report, Hook, Title], true);
}
