//! Help, completions and the manual page, and that the written manual agrees with the binary.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use regex_lite::Regex;
use serde_json::Value;

use crate::support::{Machine, eventually, lacks};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");
/// The key for `ray-wrap [OPTIONS] -- CMD` among the commands.
const WRAPPER: &str = "";

fn page(path: impl AsRef<Path>) -> String {
    fs::read_to_string(Path::new(ROOT).join(path)).unwrap()
}

/// The pages that describe today's product. The changelog also tells of what is gone.
fn manual() -> Vec<PathBuf> {
    let docs = fs::read_dir(Path::new(ROOT).join("docs")).unwrap().map(|file| file.unwrap().path());
    let docs = docs.filter(|path| path.extension() == Some("md".as_ref()));
    docs.chain([Path::new(ROOT).join("README.md")]).collect()
}

/// The first group of each match.
fn find_all<'a>(pattern: &str, text: &'a str) -> Vec<&'a str> {
    let pattern = Regex::new(pattern).unwrap();
    pattern.captures_iter(text).map(|groups| groups.get(1).unwrap().as_str()).collect()
}

fn without_fenced_blocks(text: &str) -> String {
    text.split("```").step_by(2).collect()
}

/// Each command that `--help` shows, with the flags that its own help shows.
fn commands(machine: &Machine) -> BTreeMap<String, BTreeSet<String>> {
    let flags = |help: &str| {
        find_all(r"(?m)^ +(?:-\w, )?(--[a-z-]+)", help).into_iter().map(str::to_owned).collect()
    };
    let help = machine.ok("ray-wrap --help");
    let names = find_all(r"(?m)^  ([a-z]+)  ", &help);
    assert!(names.contains(&"status") && names.contains(&"completions"), "{help}");
    let described =
        |name: &str| (name.to_owned(), flags(&machine.ok(&format!("ray-wrap help {name}"))));
    names.into_iter().map(described).chain([(WRAPPER.to_owned(), flags(&help))]).collect()
}

/// The command and the flags of each call: after `ray-wrap`, or in a span such as `next --back`.
fn calls<'a>(text: &'a str, is_command: impl Fn(&str) -> bool) -> Vec<(&'a str, Vec<&'a str>)> {
    let call = |words: &'a str| {
        let words = words.split(" -- ").next().unwrap();
        let first = words.split_whitespace().next().filter(|word| is_command(word));
        (first.unwrap_or(WRAPPER), find_all(r"[ \[](--[a-z][a-z-]*)", words))
    };
    let prose = text.split("```").step_by(2);
    let spans = prose.flat_map(|prose| find_all("`([^`\n]+)`", prose)).map(call);
    let whole = find_all(r"ray-wrap( [^`|;&#')\n]*)", text).into_iter().map(call);
    whole.chain(spans.filter(|(command, _)| *command != WRAPPER)).collect()
}

#[test]
fn the_manual_has_every_command_and_flag() {
    let commands = commands(&Machine::new());
    let mut documented: BTreeMap<&str, BTreeSet<&str>> = BTreeMap::new();
    let pages: Vec<String> = manual().iter().map(page).collect();
    for section in pages.iter().flat_map(|page| page.split("\n## ")) {
        // A table of flags belongs to the commands that its section names.
        let listed = find_all("`(--[a-z-]+)", section);
        for (command, flags) in calls(section, |word| commands.contains_key(word)) {
            documented.entry(command).or_default().extend(flags.iter().chain(&listed));
        }
    }
    let mut missing = Vec::new();
    for (command, flags) in &commands {
        let known = documented.get(command.as_str());
        let known = known.unwrap_or_else(|| panic!("the manual lacks `{command}`"));
        let is_common = |flag: &str| command != WRAPPER && ["--help", "--config"].contains(&flag);
        let lacking =
            flags.iter().filter(|flag| !known.contains(flag.as_str()) && !is_common(flag));
        missing.extend(lacking.map(|flag| format!("{command} {flag}")));
    }
    assert!(missing.is_empty(), "the manual lacks {missing:?}");
}

#[test]
fn the_binary_has_every_flag_of_the_manual() {
    let commands = commands(&Machine::new());
    let mut checked = 0;
    for path in manual() {
        for (command, flags) in calls(&page(&path), |word| commands.contains_key(word)) {
            for flag in flags {
                assert!(commands[command].contains(flag), "{path:?}: ray-wrap {command} {flag}");
                checked += 1;
            }
        }
    }
    assert!(checked > 50, "only {checked} flags were found");
}

#[track_caller]
fn assert_fields_are_documented(object: &Value, path: &str) {
    let text = page(path);
    let section = text.split("\n## ").find(|section| section.starts_with("JSON\n")).unwrap();
    let cells = find_all(r"(?m)^\| (`[^|]+)", section);
    let documented: BTreeSet<&str> =
        cells.into_iter().flat_map(|cell| find_all(r"`(\w+)`", cell)).collect();
    let printed: BTreeSet<&str> = object.as_object().unwrap().keys().map(String::as_str).collect();
    assert_eq!(documented, printed, "{path}");
}

#[test]
fn the_manual_has_the_json_fields_of_status() {
    let machine = Machine::new();
    let _terminal = machine.wrapped_shell("");
    eventually("it was listed", || !machine.status().is_empty());
    assert_fields_are_documented(&machine.status()[0], "docs/commands.md");
}

#[test]
fn the_manual_has_the_json_fields_of_resume() {
    let machine = Machine::new();
    super::resume::cut_off(&machine, "api");
    let listed: Value = serde_json::from_str(&machine.ok("ray-wrap resume --json")).unwrap();
    assert_fields_are_documented(&listed[0], "docs/resuming.md");
}

#[test]
fn the_readme_counts_the_known_harnesses() {
    let machine = Machine::new();
    let list = machine.ok("ray-wrap harnesses");
    // The list also has the definitions of shells, editors and the like, and the shared rules.
    let is_harness = |name: &&str| {
        let definition = machine.ok(&format!("ray-wrap harnesses {name}"));
        let keys = definition.split("\n[").next().unwrap();
        *name != "any"
            && find_all(r#"(?m)^kind = "(\w+)""#, keys).iter().all(|&kind| kind == "agent")
    };
    let count =
        find_all(r"(?m)^(\S+) .*\(built in\)$", &list).into_iter().filter(is_harness).count();
    assert_eq!(find_all(r"knows \[(\d+) harnesses\]", &page("README.md")), [count.to_string()]);
}

#[test]
fn the_readme_has_the_scores_of_their_page() {
    let (readme, scores) = (page("README.md"), page("docs/harnesses.md"));
    let claims = readme.split_once("## What to expect").unwrap().1;
    let headlines = find_all(r"(\d+ of \d+|\d+%)", claims);
    assert!(!headlines.is_empty());
    assert!(headlines.iter().all(|&score| scores.contains(score)), "{headlines:?}");
}

/// The anchor that GitHub gives to a heading.
fn anchor(heading: &str) -> String {
    let kept = heading.chars().filter(|&letter| letter.is_alphanumeric() || " -_".contains(letter));
    kept.collect::<String>().to_lowercase().replace(' ', "-")
}

#[test]
fn every_link_of_the_manual_resolves() {
    let others = ["CHANGELOG.md", "fixtures/README.md", "tests/lab/README.md"];
    let mut broken = Vec::new();
    for path in manual().into_iter().chain(others.map(|path| Path::new(ROOT).join(path))) {
        let text = without_fenced_blocks(&page(&path));
        for link in find_all(r"\]\(([^):]+)\)", &text) {
            let (file, wanted) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { path.clone() } else { path.with_file_name(file) };
            let has_anchor = || {
                let text = without_fenced_blocks(&page(&target));
                find_all("(?m)^#+ (.*)", &text).into_iter().any(|heading| anchor(heading) == wanted)
            };
            if !(target.exists() && (wanted.is_empty() || has_anchor())) {
                broken.push(format!("{}: {link}", path.display()));
            }
        }
    }
    assert!(broken.is_empty(), "{broken:#?}");
}

#[test]
fn help_and_the_manual_describe_every_command() {
    let machine = Machine::new();
    let (help, manual) = (machine.ok("ray-wrap --help"), machine.ok("ray-wrap man"));
    assert!(help.lines().all(|line| line.chars().count() <= 80), "{help}");
    let commands: Vec<&str> = manual.lines().filter_map(|line| line.strip_prefix(".SS ")).collect();
    assert!(commands.len() >= 15);
    let is_described = |command: &&str| {
        help.lines().any(|line| {
            line.starts_with(&format!("  {command} ")) && line.split_whitespace().count() > 3
        })
    };
    assert!(commands.iter().all(is_described), "{help}");
}

#[test]
fn a_mistyped_command_gets_a_suggestion() {
    let machine = Machine::new();
    let output = machine.sh("ray-wrap stauts");
    assert!(output.code == Some(127) && output.stderr.contains("`ray-wrap status`"), "{output:?}");
    assert!(!machine.sh("ray-wrap no-such-agent").stderr.contains("did you mean"));
}

#[test]
fn after_two_dashes_a_word_is_a_program_even_if_it_is_a_command() {
    let machine = Machine::new();
    machine.program("status", "echo mine \"$@\"");
    assert_eq!(machine.ok("ray-wrap -- status --help"), "mine --help\n");
    assert_eq!(machine.ok("ray-wrap --name n echo status --name -- x"), "status --name -- x\n");
    assert_eq!(machine.sh("ray-wrap --name n status").code, Some(2));
}

#[test]
fn each_shell_completes_our_commands_and_the_wrapped_one() {
    let machine = Machine::new();
    machine.program("zebra-agent", "");
    machine.write("~/.bashrc", "PS1='ready>'; eval \"$(ray-wrap completions bash)\"");
    machine.ok("mkdir ~/functions; ray-wrap completions zsh >~/functions/_ray-wrap");
    machine.write(
        "~/.zshrc",
        "PS1='ready>'; fpath=(~/functions $fpath); autoload -U compinit; compinit -u",
    );
    for shell in ["bash", "zsh"].into_iter().filter(|shell| !lacks(shell)) {
        for (typed, completed) in [
            ("ray-wrap compl\t", "ray-wrap completions"),
            ("ray-wrap --phases -- zebr\t", "-- zebra-agent"),
        ] {
            let mut terminal = machine.terminal(&format!("exec {shell} -i"));
            terminal.expect("ready>");
            terminal.send(typed);
            terminal.until(completed, |terminal| terminal.screen().contains(completed));
        }
    }
    if !lacks("fish") {
        let complete = |line: &str| {
            machine.ok(&format!(
                "fish -c 'ray-wrap completions fish | source; complete -C \"{line}\"'"
            ))
        };
        assert!(complete("ray-wrap compl").starts_with("completions"));
        assert!(complete("ray-wrap -- zebr").contains("zebra-agent"));
    }
}
