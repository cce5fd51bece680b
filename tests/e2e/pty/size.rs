//! The program sees the terminal's rows, columns and pixels.

use rustix::termios::{Winsize, tcsetwinsize};

use super::probe::perl;
use super::shell::Shell;
use crate::support::{Machine, Terminal};

const GET_SIZE: &str = if cfg!(target_os = "linux") { "0x5413" } else { "0x40087468" };

/// `size` shows it at the start and on each signal that it is given the name of.
fn machine() -> Machine {
    let machine = Machine::new();
    let code = r#"
        sub show { ioctl STDOUT, GET_SIZE, my $size = "\0" x 8; say "size ", join " ", unpack "S4", $size }
        $SIG{$ARGV[0]} = \&show; show; await_file 'end'"#;
    perl(&machine, "size", &code.replace("GET_SIZE", GET_SIZE));
    machine
}

fn resize(terminal: &Terminal, [ws_row, ws_col, ws_xpixel, ws_ypixel]: [u16; 4]) {
    let size = Winsize { ws_row, ws_col, ws_xpixel, ws_ypixel };
    tcsetwinsize(terminal.master.as_ref().unwrap(), size).unwrap();
}

#[test]
fn at_the_start_and_on_each_resize() {
    let machine = machine();
    for input in ["", "</dev/null"] {
        let mut terminal =
            machine.terminal(&format!("read go; exec ray-wrap -- size WINCH {input}"));
        resize(&terminal, [31, 101, 808, 620]);
        terminal.send("\n");
        terminal.expect("size 31 101 808 620");
        resize(&terminal, [50, 200, 1600, 1000]);
        terminal.expect("size 50 200 1600 1000");
        resize(&terminal, [0, 0, 0, 0]);
        terminal.expect("size 0 0 0 0");
    }
}

#[test]
fn a_resize_while_suspended_is_there_when_the_program_wakes() {
    let machine = machine();
    let mut shell = Shell::bash(&machine);
    shell.send("ray-wrap -- size CONT\n");
    shell.expect("size 24 80");
    shell.suspend();
    resize(&shell, [40, 120, 960, 800]);
    shell.send("fg\n");
    shell.expect("size 40 120 960 800");
}

#[cfg(target_os = "linux")]
#[test]
fn narrowing_a_full_screen_takes_no_more_memory_than_the_screen() {
    let machine = Machine::new();
    let code = r#"<STDIN>; print(("x" x 499 . "\n") x 149, "Go on? [y/N] "); <STDIN>"#;
    perl(&machine, "full", code);
    let mut terminal = machine.terminal("read go; exec ray-wrap -- full");
    let status = format!("/proc/{}/status", terminal.pid.as_raw_nonzero());
    let peak_kilobytes = || -> u64 {
        let status = std::fs::read_to_string(&status).unwrap();
        status.split_once("VmHWM:").unwrap().1.split_whitespace().next().unwrap().parse().unwrap()
    };
    resize(&terminal, [150, 500, 0, 0]);
    terminal.send("\n");
    terminal.expect_title("● proj");
    terminal.send("\n");
    terminal.expect_title("❓ proj");
    let before = peak_kilobytes();
    for columns in [1, 80] {
        resize(&terminal, [150, columns, 0, 0]);
        // The wrapper has seen the resize once it has taken a later command.
        machine.ok(&format!("ray-wrap rename {} w{columns}", terminal.pid.as_raw_nonzero()));
        terminal.until("it was renamed", |it| it.text().contains(&format!("w{columns}\x07")));
    }
    assert!(peak_kilobytes() < before + 8000, "{before} kB, then {}", peak_kilobytes());
}
