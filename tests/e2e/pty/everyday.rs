//! A real editor under each of the common shells.

use super::probe::is_raw;
use crate::support::{Machine, Terminal, lacks};

/// Waits for the cursor's row to be a fresh prompt.
#[track_caller]
fn prompt(terminal: &mut Terminal) {
    terminal.until("the prompt was back", |t| t.screen().trim_end().ends_with("prompt>"));
}

fn edits_across_ctrl_z(machine: &Machine, shell: &str) {
    let mut terminal = machine.terminal(&format!("PS1='prompt> ' exec {shell}"));
    prompt(&mut terminal);
    machine.write("note", "first\n");
    terminal.send("ray-wrap -- vim -u NONE -i NONE -n -N --cmd 'set title' note\r");
    terminal.expect("first");
    terminal.until("its title was the topic", |t| {
        t.titles().last().is_some_and(|title| title.starts_with("proj — note"))
    });
    terminal.send("osecond\x1b\x1a");
    terminal.expect("\x1b[?1049l");
    terminal.expect("prompt>");
    terminal.send("fg\r");
    terminal.expect("second");
    assert!(is_raw(&terminal));
    terminal.send("othird\x1b:wq\r");
    terminal.expect("\x1b[?1049l");
    terminal.expect("prompt>");
    assert_eq!(machine.read("note"), "first\nsecond\nthird\n");
}

#[test]
fn vim_under_bash() {
    if lacks("vim") {
        return;
    }
    edits_across_ctrl_z(&Machine::new(), "bash --norc --noprofile -i");
}

#[test]
fn vim_under_zsh() {
    if lacks("vim") || lacks("zsh") {
        return;
    }
    edits_across_ctrl_z(&Machine::new(), "zsh -f -i");
}

#[test]
fn vim_under_fish() {
    if lacks("vim") || lacks("fish") {
        return;
    }
    // Or it starts a process that reads every manual page.
    let machine = Machine::new();
    machine.write("~/.local/share/fish/generated_completions/none", "");
    edits_across_ctrl_z(&machine, "fish -N -i -C 'function fish_prompt; echo -n $PS1; end'");
}
