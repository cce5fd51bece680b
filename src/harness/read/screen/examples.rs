//! Plays the examples in `fixtures/rules.toml`, which says how they are written.

use serde::Deserialize;
use serde_json::json;

use super::table::RULES;
use crate::cast::{Happening, Options, Parser, replay};
use crate::harness::{Catalog, UserFile};
use crate::state::Time;

/// The seconds that each step takes.
const STEP: f64 = 0.2;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    rule: toml::Table,
    case: toml::Table,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Example {
    command: Option<String>,
    #[serde(default)]
    definition: String,
    steps: Vec<String>,
    states: String,
    message: Option<String>,
}

/// A recording, as it is made from steps.
#[derive(Default)]
struct Script {
    lines: String,
    time: f64,
    /// The conversation and the footer of the last `chat`.
    said: String,
    footer: String,
}

impl Script {
    fn step(&mut self, step: &str) {
        let (verb, text) = step.split_once(' ').unwrap_or((step, ""));
        match verb {
            "wait" => self.time += text.parse::<f64>().unwrap(),
            "key" | "hook" | "foreground" => self.line("m", step),
            "keyboard" => self.line("m", &format!(r#"foreground {{"keyboard":"{text}"}}"#)),
            "title" => self.line("o", &format!("\x1b]0;{text}\x07")),
            "report" => self.line("o", &format!("\x1b]7501;state={text}\x07")),
            "print" => self.line("o", &expand(text)),
            "draw" => {
                let cursor = if text.contains('_') { "\x1b8\x1b[?25h" } else { "\x1b[?25l" };
                self.line(
                    "o",
                    &format!("\x1b[H\x1b[J{}{cursor}", expand(text).replace('_', "\x1b7")),
                );
            }
            "chat" => {
                let (said, footer) = text.split_once(" || ").unwrap_or((text, "zebra"));
                self.said = said.to_owned();
                self.footer = footer.to_owned();
                self.chat("");
            }
            "type" => {
                self.step("key other");
                self.chat(text);
            }
            "send" => {
                self.step(&format!("type {text}"));
                self.step("key enter");
            }
            "turn" => {
                for (count, glyph) in "◐◓◑◒".chars().cycle().take(10).enumerate() {
                    self.step(
                        &text.replace('◐', &glyph.to_string()).replace('#', &count.to_string()),
                    );
                }
            }
            _ => panic!("no such step: {step}"),
        }
    }

    fn chat(&mut self, draft: &str) {
        self.step(&format!("draw {}\n\n=\n> {draft}_\n=\n{}", self.said, self.footer));
    }

    fn line(&mut self, code: &str, data: &str) {
        self.time += STEP;
        self.lines += &format!("{}\n", json!([self.time, code, data]));
    }
}

fn expand(text: &str) -> String {
    let rows: Vec<String> = text
        .split('\n')
        .map(|row| if row == "=" { "─".repeat(40) } else { row.to_owned() })
        .collect();
    rows.join("\r\n")
}

/// The states of an example and the last message, with this text as the user's `any.toml`.
fn play(example: &Example, any: &str) -> (String, String) {
    let command = example.command.as_deref().unwrap_or("zebra");
    let mut script = Script::default();
    example.steps.iter().for_each(|step| script.step(step));
    script.step("wait 2");
    script.step("print ");
    let header = json!({ "version": 2, "width": 80, "height": 30, "command": command });

    let name = command.split(' ').next().unwrap();
    let files = [(name, example.definition.as_str()), ("any", any)]
        .into_iter()
        .filter(|(_, text)| !text.is_empty());
    let files = files.map(|(name, text)| UserFile {
        name: name.to_owned(),
        path: String::new(),
        text: text.to_owned(),
    });
    let catalog = Box::leak(Box::new(Catalog::new(files.collect())));
    assert!(
        catalog.listings().iter().all(|listing| listing.flaw().is_none()),
        "{}",
        example.definition
    );

    let (mut states, mut message) = (Vec::new(), String::new());
    let tell = |time: Time, happening: Happening| {
        if let Happening::Change(findings) = happening {
            let state = findings.summary.state.name();
            println!("{:5.2} {state} {}", time.as_secs_f64(), findings.grounds.rule);
            states.push(state);
            message.clone_from(&findings.summary.message);
        }
        Ok(())
    };
    let recording = format!("{header}\n{}", script.lines);
    let recording = Parser::open(recording.as_bytes()).unwrap();
    replay(recording, Default::default, Options { catalog, ..Options::default() }, tell).unwrap();
    states.dedup();
    (states.join(" "), message)
}

fn file() -> File {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/fixtures/rules.toml");
    toml::from_str(&std::fs::read_to_string(path).unwrap()).unwrap()
}

fn parse(example: &toml::Value) -> Example {
    example.clone().try_into().unwrap()
}

#[test]
fn each_example_has_its_states() {
    let File { rule, case } = file();
    let fault = |(name, example): (&String, &toml::Value)| {
        println!("{name}:");
        let example = parse(example);
        let (states, message) = play(&example, "");
        let is_right = states == example.states && example.message.is_none_or(|it| it == message);
        (!is_right).then(|| format!("{name}: {states}, with {message:?}"))
    };
    let faults: Vec<String> = rule.iter().chain(&case).filter_map(fault).collect();
    assert!(faults.is_empty(), "{faults:#?}");
}

#[test]
fn each_rule_has_an_example_that_fails_without_it() {
    let examples = file().rule;
    let is_needed = |name: &&str| {
        examples.get(*name).map(parse).is_some_and(|example| {
            play(&example, &format!("shape.{name} = false")).0 != example.states
        })
    };
    let needless: Vec<&str> =
        RULES.iter().map(|rule| rule.name).filter(|name| !is_needed(name)).collect();
    assert!(needless.is_empty(), "{needless:?}");
}
