//! What holds of a turn in any order of evidence.

use std::time::Duration;

use proptest::prelude::*;
use proptest::sample::select;

use super::Turn;
use crate::state::Activity::{Blocked, Resting, Working};
use crate::state::Outcome::{Failed, Finished, Interrupted};
use crate::state::Source::{Hook, Key, Progress, Report, Screen, Title};
use crate::state::{Evidence, Observation, Source, State, Time, Wait};

const LASTING: [Source; 4] = [Report, Title, Progress, Screen];

fn step() -> impl Strategy<Value = (Source, Evidence, u64)> {
    let mut all = vec![
        (Hook, Evidence::Started),
        (Hook, Evidence::Continued),
        (Hook, Evidence::Cleared),
        (Screen, Evidence::Lingers),
        (Key, Evidence::Ended(Interrupted)),
    ];
    for source in LASTING.into_iter().chain([Hook]) {
        let shown = [None, Some(Resting), Some(Working), Some(Blocked)];
        all.extend(shown.map(|activity| (source, Evidence::Shows(activity))));
        for outcome in [Finished, Failed, Interrupted] {
            all.push((source, Evidence::Ended(outcome)));
            all.push((source, Evidence::Expects(Some(outcome))));
        }
    }
    for is_so in [false, true] {
        all.push((Key, Evidence::Pressed { answers: is_so }));
        all.push((Screen, Evidence::Replied { asks: is_so }));
        for wait in [Wait::Subagent, Wait::Dialog { id: is_so.to_string(), by_key: is_so }] {
            all.extend([(Hook, Evidence::Opened(wait.clone())), (Hook, Evidence::Closed(wait))]);
        }
    }
    (select(all), select(vec![0, 20, 400, 3000]))
        .prop_map(|((source, evidence), pause)| (source, evidence, pause))
}

/// The turn once nothing more is due.
fn after(steps: impl IntoIterator<Item = (Source, Evidence, u64)>) -> Turn {
    let (mut turn, mut now) = (Turn::default(), Time::ZERO);
    for (source, evidence, pause) in steps {
        now += Duration::from_millis(pause);
        turn.observe(Observation::new(source, evidence, "rule"), now);
    }
    for _ in 0..4 {
        now = turn.deadline().map_or(now, |due| due.max(now));
        turn.advance(now);
    }
    turn
}

proptest! {
    #![proptest_config(crate::testing::seeded(2000))]

    #[test]
    fn an_ended_turn_comes_to_rest(
        steps in proptest::collection::vec(step(), 0..24),
        ending in Just(vec![Report, Title, Progress, Screen, Hook]).prop_shuffle(),
        outcome in select(vec![Finished, Failed, Interrupted]),
    ) {
        let ends = |source| match source {
            Hook => (Hook, Evidence::Ended(outcome), 10),
            _ => (source, Evidence::Shows(Some(Resting)), 10),
        };
        let turn = after(steps.into_iter().chain(ending.into_iter().map(ends)));
        prop_assert!(!turn.claim().state.is_mid_turn() && turn.deadline().is_none(), "{:?}", turn);
    }

    #[test]
    fn an_open_dialog_outranks_work(
        steps in proptest::collection::vec(step(), 0..24),
        workers in proptest::collection::vec(select(vec![Report, Hook, Title, Progress]), 0..4),
    ) {
        let work = workers.into_iter().map(|source| (source, Evidence::Shows(Some(Working)), 10));
        let dialog = (Screen, Evidence::Shows(Some(Blocked)), 10);
        let turn = after(steps.into_iter().chain([dialog]).chain(work));
        prop_assert_eq!(turn.claim().state, State::Question);
    }

    #[test]
    fn the_screen_and_keys_give_no_done_without_a_reply(
        steps in proptest::collection::vec(step(), 0..64),
    ) {
        let is_unsure = |(source, evidence, _): &(Source, Evidence, u64)| {
            matches!(source, Screen | Key)
                && !matches!(evidence, Evidence::Ended(Finished) | Evidence::Expects(Some(Finished)))
        };
        prop_assert_ne!(after(steps.into_iter().filter(is_unsure)).claim().state, State::Done);
    }
}

#[test]
fn a_dialog_that_is_told_as_the_turn_ends_comes_before_any_done() {
    let (mut turn, mut states) = (Turn::default(), Vec::new());
    let dialog = Wait::Dialog { id: String::new(), by_key: true };
    for (millis, source, evidence) in [
        (0, Screen, Evidence::Shows(Some(Resting))),
        (0, Title, Evidence::Shows(Some(Working))),
        (1000, Title, Evidence::Shows(Some(Resting))),
        (1300, Hook, Evidence::Opened(dialog)),
    ] {
        turn.observe(Observation::new(source, evidence, ""), Duration::from_millis(millis));
    }
    while let Some(due) = turn.deadline() {
        turn.advance(due);
        states.push(turn.claim().state);
    }
    assert_eq!(states, [State::Question]);
}
