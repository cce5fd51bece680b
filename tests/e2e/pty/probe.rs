//! Small programs to wrap, and ways to look at a run from outside.

use rustix::process::{Pid, Signal, kill_process};
use rustix::termios::{LocalModes, tcgetattr};

use crate::support::{Machine, Terminal, eventually};

/// What goes before a command to run it bare, and to run it wrapped.
pub const BOTH_WAYS: [&str; 2] = ["", "ray-wrap --"];

/// Puts a Perl program on `PATH`. It has `say`, `raw()`, `key()`, `take(COUNT)` and
/// `await_file(NAME)`, and leaves its pid in the file `NAME.pid`.
pub fn perl(machine: &Machine, name: &str, code: &str) {
    let prelude = r#"
        use POSIX; use feature 'say'; $| = 1;
        sub raw { system 'stty raw -echo -iexten </dev/tty' }
        sub take {
            my $got = '';
            sysread(STDIN, $got, $_[0] - length $got, length $got) || $!{EINTR} || die "no input"
                while length $got < $_[0];
            $got
        }
        sub key { sprintf '<%02x>', ord take(1) }
        sub await_file { select undef, undef, undef, 0.01 until -e $_[0] or !-e "$ENV{HOME}/bin" }
    "#;
    machine.write(&format!("~/{name}.pl"), format!("{prelude}\n{code}"));
    let home = machine.home.display();
    machine.program(name, &format!("echo $$ >{name}.pid; exec perl {home}/{name}.pl \"$@\""));
}

/// Waits for a line with a pid in a file of the project.
#[track_caller]
pub fn pid_in(machine: &Machine, file: &str) -> Pid {
    eventually(&format!("{file} was written"), || {
        machine.peek(file).unwrap_or_default().ends_with('\n')
    });
    Pid::from_raw(machine.read(file).trim().parse().unwrap()).unwrap()
}

pub fn kill(pid: Pid, signal: Signal) {
    kill_process(pid, signal).unwrap();
}

fn ps(machine: &Machine, field: &str, pid: Pid) -> String {
    machine.sh(&format!("ps -o {field}= -p {}", pid.as_raw_nonzero())).stdout.trim().to_owned()
}

pub fn parent_of(machine: &Machine, pid: Pid) -> Pid {
    Pid::from_raw(ps(machine, "ppid", pid).parse().unwrap()).unwrap()
}

/// A zombie counts: in a container there may be nobody to collect it.
pub fn has_ended(machine: &Machine, pid: Pid) -> bool {
    ps(machine, "stat", pid).chars().next().is_none_or(|state| state == 'Z')
}

pub fn is_stopped(machine: &Machine, pid: Pid) -> bool {
    ps(machine, "stat", pid).starts_with('T')
}

pub fn is_asleep(machine: &Machine, pid: Pid) -> bool {
    ps(machine, "stat", pid).starts_with('S')
}

pub fn is_in_front(machine: &Machine, pid: Pid) -> bool {
    ps(machine, "stat", pid).contains('+')
}

pub fn is_raw(terminal: &Terminal) -> bool {
    let modes = tcgetattr(terminal.master.as_ref().unwrap()).unwrap();
    !modes.local_modes.intersects(LocalModes::ICANON | LocalModes::ISIG)
}

/// All that a script writes to its terminal. With `TERM=dumb` the wrapper adds nothing.
#[track_caller]
pub fn transcript(machine: &Machine, script: &str) -> String {
    let mut terminal = machine.terminal(&format!("export TERM=dumb; {script}"));
    terminal.wait();
    terminal.text()
}

/// Runs a script with `$WRAP` empty and with the wrapper in it, and returns what both wrote.
#[track_caller]
pub fn same_both_ways(machine: &Machine, script: &str) -> String {
    let [bare, wrapped] =
        BOTH_WAYS.map(|wrap| transcript(machine, &format!("export WRAP='{wrap}'; {script}")));
    assert_eq!(wrapped, bare, "{script}");
    bare
}

/// Apart from the exit states, which are kept for a minute, and the note of a tmux server's socket.
pub fn runtime_files(machine: &Machine) -> Vec<String> {
    let directories = ["~/run/ray-wrap", "~/run/private-ray-wrap"].map(|path| machine.path(path));
    assert!(directories[0].is_dir());
    let files = directories.iter().flat_map(std::fs::read_dir).flatten().flatten();
    let names = files.map(|file| file.file_name().into_string().unwrap());
    names.filter(|name| name != "ended" && !name.ends_with(".socket")).collect()
}
