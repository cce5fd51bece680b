//! Help, completions and the manual page.

use crate::support::{Machine, lacks};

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
