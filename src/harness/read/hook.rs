//! Turns a hook into evidence, by the first rule that fits it.

use super::message::innermost_message;
use super::reply::replied;
use crate::harness::definition::{HookRule, Until};
use crate::harness::{Catalog, Definition, Meaning, Payload};
use crate::state::{Activity, Evidence, Observation, Outcome, Source, Wait};
use crate::text::{clean, clean_lines};

#[derive(Default)]
pub struct HookReading {
    pub meaning: Meaning,
    pub observations: Vec<Observation>,
    /// The first line of a prompt.
    pub task: Option<String>,
}

/// `is_watched` says whether some other source will show when the harness gives up retrying.
pub fn read_hook(
    definition: &Definition,
    catalog: &Catalog,
    event: &str,
    payload: &Payload,
    is_watched: bool,
) -> HookReading {
    let fits = |rule: &HookRule| {
        let holds = |(pointer, pattern): (&String, &crate::harness::pattern::Pattern)| {
            payload.texts(pointer).into_iter().any(|text| pattern.is_in_all_of(text))
        };
        rule.on.iter().any(|known| known == event) && rule.when.iter().all(holds)
    };
    let Some((name, rule)) = definition.hook.iter().find(|(_, rule)| fits(rule)) else {
        return HookReading::default();
    };
    let (name, text) = (format!("hook.{name}"), &payload.lines(&rule.text));
    let plain = |evidence| Observation::new(Source::Hook, evidence, &name);
    let worded = |evidence| {
        let words = match rule.means {
            _ if text.is_empty() => rule.message.clone(),
            // A command may hold JSON with a message too.
            Meaning::Question => text.clone(),
            _ => innermost_message(text),
        };
        let mut observation = plain(evidence).saying(clean(&words), clean_lines(&words));
        observation.cue.kind = rule.kind;
        observation
    };
    let id = rule.id.as_ref().map_or("", |pointer| payload.text(pointer)).to_owned();
    let dialog = Wait::Dialog { id, by_key: rule.until == Until::Key };
    let reply = || {
        (!text.is_empty())
            .then(|| replied(Source::Hook, &name, text, &catalog.words(Some(definition))))
            .into_iter()
    };
    let finished = plain(Evidence::Ended(Outcome::Finished));
    let observations = match rule.means {
        Meaning::Nothing | Meaning::SessionStart => Vec::new(),
        Meaning::Prompt => vec![plain(Evidence::Started)],
        Meaning::Working => vec![plain(Evidence::Shows(Some(Activity::Working)))],
        Meaning::Continued => vec![plain(Evidence::Continued)],
        Meaning::Question => vec![worded(Evidence::Opened(dialog))],
        Meaning::Answered => vec![plain(Evidence::Closed(dialog))],
        Meaning::Refused => vec![
            plain(Evidence::Expects(Some(Outcome::Interrupted))),
            plain(Evidence::Closed(dialog)),
        ],
        Meaning::Idle => vec![plain(Evidence::Shows(Some(Activity::Resting)))],
        Meaning::Reply => reply().collect(),
        Meaning::Done => reply().chain([finished]).collect(),
        Meaning::Background => reply().chain([finished, plain(Evidence::Lingers)]).collect(),
        Meaning::Delegated => {
            reply().chain([Evidence::Continued, Evidence::Delegated].map(plain)).collect()
        }
        Meaning::Retry if is_watched => vec![worded(Evidence::Expects(Some(Outcome::Failed)))],
        Meaning::Error | Meaning::Retry => vec![worded(Evidence::Ended(Outcome::Failed))],
        Meaning::Interrupted => vec![plain(Evidence::Ended(Outcome::Interrupted))],
        Meaning::SubagentStart => vec![plain(Evidence::Opened(Wait::Subagent))],
        Meaning::SubagentEnd => vec![plain(Evidence::Closed(Wait::Subagent))],
        Meaning::Cleared | Meaning::SessionEnd => vec![plain(Evidence::Cleared)],
    };
    let task =
        (rule.means == Meaning::Prompt).then(|| clean(text.lines().next().unwrap_or_default()));
    HookReading { meaning: rule.means, observations, task }
}
