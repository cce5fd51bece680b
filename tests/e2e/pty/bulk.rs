//! Large sequences that are not ours go through unchanged.

use crate::support::Machine;

#[track_caller]
fn passes(sequence: &str) {
    let machine = Machine::new();
    machine.write("sequence", sequence);
    let mut terminal = machine.terminal("exec ray-wrap -- cat sequence");
    assert_eq!(terminal.wait().exit_status(), Some(0));
    assert!(memchr::memmem::find(&terminal.output, sequence.as_bytes()).is_some());
    assert_eq!(terminal.titles().last().unwrap(), "✓ proj");
}

#[test]
fn a_clipboard_write_of_four_megabytes() {
    passes(&format!("\x1b]52;c;{}\x07", "cmF5".repeat(1 << 20)));
}

#[test]
fn a_sixel_image() {
    passes(&format!("\x1bPq#0;2;100;0;0{}\x1b\\", "#0~~@@vv!14~$-".repeat(40_000)));
}

#[test]
fn a_kitty_image() {
    passes(&format!("\x1b_Ga=T,f=100;{}\x1b\\", "iVBO".repeat(150_000)));
}

#[test]
fn tmux_passthrough_with_a_title_inside() {
    passes(&format!("\x1bPtmux;\x1b\x1b]0;{}\x07\x1b\\", "inner".repeat(20_000)));
}
