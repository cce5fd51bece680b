//! The rules that decide what a screen shows, in the order in which they are read.
//!
//! Each rule is a pure function of the `Facts`. `docs/states.md` prints this table, and
//! `fixtures/rules.toml` has an example for each rule that fails without it.

use super::facts::{Facts, Finding};
use super::program::Program::{self, Agent, Remote, Shell, Stranger, Viewer};
use super::sign::Sign;
use super::{hint, question, rest, work};
use crate::state::{Cue, Time};

pub struct Rule {
    pub name: &'static str,
    pub sentence: &'static str,
    /// The kinds of program that the rule is read for.
    programs: &'static [Program],
    sign: Sign,
    holds: fn(&Facts) -> Option<Finding>,
}

const STRANGERS: &[Program] = &[Stranger, Remote];
const CHATS: &[Program] = &[Agent, Stranger, Remote];
const ALL: &[Program] = &[Agent, Stranger, Remote, Shell];

pub const RULES: &[Rule] = &[
    Rule {
        name: "viewer",
        sentence: "An editor, a pager or a monitor is idle, whatever it displays.",
        programs: &[Viewer],
        sign: Sign::Rest,
        holds: rest::always,
    },
    Rule {
        name: "open-prompt",
        sentence: "A question at the end of a line stays open while you type the answer.",
        programs: ALL,
        sign: Sign::Prompt,
        holds: question::open_prompt,
    },
    Rule {
        name: "your-question",
        sentence: "One of your own screen rules means `question`.",
        programs: ALL,
        sign: Sign::Dialog,
        holds: question::users,
    },
    Rule {
        name: "your-rest",
        sentence: "One of your own screen rules means `idle`.",
        programs: ALL,
        sign: Sign::Rest,
        holds: rest::users,
    },
    Rule {
        name: "worded-prompt",
        sentence: "The cursor waits after well-known words, such as `[y/N]` or `Password:`.",
        programs: ALL,
        sign: Sign::Prompt,
        holds: question::worded_prompt,
    },
    Rule {
        name: "prompt",
        sentence: "The program reads keys, and has stopped after a colon or a question mark.",
        programs: &[Stranger],
        sign: Sign::Prompt,
        holds: question::prompt,
    },
    Rule {
        name: "dialog",
        sentence: "Choices, buttons or a form have come that you did not ask for.",
        programs: CHATS,
        sign: Sign::Dialog,
        holds: question::dialog,
    },
    Rule {
        name: "worded-dialog",
        sentence: "A built-in screen rule means `question`.",
        programs: CHATS,
        sign: Sign::Dialog,
        holds: question::worded_dialog,
    },
    Rule {
        name: "your-work",
        sentence: "One of your own screen rules means `working`.",
        programs: ALL,
        sign: Sign::Stated,
        holds: hint::users,
    },
    Rule {
        name: "shell",
        sentence: "A shell that asks nothing is idle.",
        programs: &[Shell],
        sign: Sign::Rest,
        holds: rest::always,
    },
    Rule {
        name: "worded-rest",
        sentence: "A built-in screen rule means `idle`.",
        programs: CHATS,
        sign: Sign::Rest,
        holds: rest::worded,
    },
    Rule {
        name: "worded-work",
        sentence: "A screen rule in the harness's definition means `working`.",
        programs: CHATS,
        sign: Sign::Stated,
        holds: hint::stated,
    },
    Rule {
        name: "hint",
        sentence: "A hint such as `esc to interrupt` has come with the prompt.",
        programs: CHATS,
        sign: Sign::Hint,
        holds: hint::inherited,
    },
    Rule {
        name: "still-moving",
        sentence: "Work has been seen, and something that began with the prompt still moves.",
        programs: CHATS,
        sign: Sign::Behaviour,
        holds: work::still_moving,
    },
    Rule {
        name: "motion",
        sentence: "Soon after a prompt, a row turns or counts, or text streams in above a framed input.",
        programs: CHATS,
        sign: Sign::Behaviour,
        holds: work::motion,
    },
    Rule {
        name: "spinner",
        sentence: "A spinner with a caption has begun by itself, as for a queued prompt.",
        programs: CHATS,
        sign: Sign::Behaviour,
        holds: work::spinner,
    },
    Rule {
        name: "covered",
        sentence: "You have opened a menu, a view or an editor over the work.",
        programs: CHATS,
        sign: Sign::Presumed,
        holds: work::covered,
    },
    Rule {
        name: "no-reply",
        sentence: "An input in a box has taken your words, and nothing has come for up to 20 seconds, or only a notice for up to 2.",
        programs: STRANGERS,
        sign: Sign::Presumed,
        holds: work::no_reply,
    },
    Rule {
        name: "reply",
        sentence: "A reply has come, although nothing moved.",
        programs: &[Agent],
        sign: Sign::Behaviour,
        holds: work::reply,
    },
    Rule {
        name: "answer",
        sentence: "Your words have been answered in a box, or with a sentence after a second or more.",
        programs: STRANGERS,
        sign: Sign::Behaviour,
        holds: work::answer,
    },
    Rule {
        name: "input",
        sentence: "The input is there.",
        programs: CHATS,
        sign: Sign::Rest,
        holds: rest::input,
    },
    Rule {
        name: "input-gone",
        sentence: "In the middle of the work, something that does not move has taken the input's place, and keys are read.",
        programs: STRANGERS,
        sign: Sign::Standstill,
        holds: question::input_gone,
    },
    Rule {
        name: "no-input",
        sentence: "The input has gone with the prompt, and has yet to come back.",
        programs: CHATS,
        sign: Sign::Presumed,
        holds: work::no_input,
    },
    Rule {
        name: "no-keys",
        sentence: "A program with no input has stopped reading keys, or has an agent's name and never reads any.",
        programs: CHATS,
        sign: Sign::Presumed,
        holds: work::no_keys,
    },
    Rule {
        name: "takes-keys",
        sentence: "A program with no input has turned on the modes for reading keys.",
        programs: STRANGERS,
        sign: Sign::Rest,
        holds: rest::takes_keys,
    },
];

pub struct Decision {
    /// The first rule that holds. With none, the screen has no opinion.
    pub shown: Option<(Sign, Cue)>,
    /// When the same screen may be decided otherwise.
    pub deadline: Option<Time>,
}

/// `is_off` picks the rules that the program's definition has turned off, by name.
pub fn decide(facts: &Facts, is_off: impl Fn(&str) -> bool) -> Decision {
    let is_read =
        |rule: &&Rule| rule.programs.contains(&facts.memory.program) && !is_off(rule.name);
    let (mut shown, mut deadline) = (None, Time::MAX);
    for rule in RULES.iter().filter(is_read) {
        let Some(Finding { mut cue, from, until }) = (rule.holds)(facts) else { continue };
        if facts.now < from {
            deadline = deadline.min(from);
        } else if facts.now < until {
            if cue.rule.is_empty() {
                cue.rule = format!("shape.{}", rule.name);
            }
            shown = Some((rule.sign, cue));
            deadline = deadline.min(until);
            break;
        }
    }
    Decision { shown, deadline: (deadline < Time::MAX).then_some(deadline) }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::state::Activity;

    #[test]
    fn a_definition_can_name_each_rule() {
        let names: Vec<&str> = RULES.iter().map(|rule| rule.name).collect();
        assert_eq!(names, crate::harness::definition::SHAPES);
    }

    #[test]
    fn the_manual_lists_the_rules_in_their_order() {
        let line = |rule: &Rule| {
            let programs = match rule.programs {
                ALL => "all but viewers",
                CHATS => "agents, strangers",
                STRANGERS => "strangers",
                [Stranger] => "local strangers",
                [Agent] => "agents",
                [Shell] => "shells",
                _ => "viewers",
            };
            let state = match rule.sign.activity() {
                Activity::Blocked => "question",
                Activity::Working => "working",
                Activity::Resting => "at rest",
            };
            format!("| `{}` | {programs} | {state} | {} |\n", rule.name, rule.sentence)
        };
        let table: String = RULES.iter().map(line).collect();
        assert!(include_str!("../../../../docs/states.md").contains(&table), "{table}");
    }
}
