//! Finds the rule that a title matches. A spinner shows the same few titles over and over, so the
//! latest answers are kept.

use std::collections::VecDeque;
use std::ops::Range;

use crate::harness::Definition;
use crate::harness::definition::TitleRule;

/// More than a spinner has frames.
const RECENT_LIMIT: usize = 16;

#[derive(Clone)]
pub struct TitleMatch {
    pub name: &'static str,
    pub rule: &'static TitleRule,
    pub topic: Range<usize>,
}

/// For one definition only.
#[derive(Default)]
pub struct TitleMatcher {
    recent: VecDeque<(String, Option<TitleMatch>)>,
}

impl TitleMatcher {
    pub fn find(&mut self, definition: &'static Definition, title: &str) -> Option<TitleMatch> {
        if let Some((_, found)) = self.recent.iter().find(|(known, _)| known == title) {
            return found.clone();
        }
        let found = definition.title.iter().find_map(|(name, rule)| {
            let topic = rule.r#match.as_ref()?.find(title)?.name("topic");
            Some(TitleMatch { name, rule, topic: topic.map_or(0..0, |topic| topic.range()) })
        });
        self.recent.truncate(RECENT_LIMIT - 1);
        self.recent.push_front((title.to_owned(), found.clone()));
        found
    }
}
