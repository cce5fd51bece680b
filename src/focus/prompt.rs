//! Tells whether a new tab's shell is at its prompt. A line that is typed sooner can be thrown
//! away by a start-up file, or be taken for the answer to its question.

use rustix::termios::{self, InputModes, LocalModes, SpecialCodeIndex};

use super::processes::{self, Listed};
use crate::harness::is_shell;
use crate::os::process::Process;
use crate::pty;

/// The shells whose line editor is waited for.
const EDITING: [&str; 3] = ["bash", "zsh", "fish"];
/// How the names of zsh's and fish's start-up files end.
const START_UP_FILES: [&str; 5] = ["zshenv", "zprofile", "zshrc", "zlogin", ".fish"];

/// Whether a line editor reads the terminal.
pub fn is_editing(tty: &str) -> bool {
    let modes = pty::open_terminal(tty).ok().and_then(|tty| termios::tcgetattr(tty).ok());
    modes.is_some_and(|modes| {
        let local = modes.local_modes;
        // A question for one key, as `read -n1` asks, leaves Ctrl-V and Enter to the kernel. A
        // relay or a full-screen program takes the signals too.
        let takes_keys = modes.special_codes[SpecialCodeIndex::VLNEXT] == libc::_POSIX_VDISABLE
            || !local.contains(LocalModes::IEXTEN)
                && !modes.input_modes.contains(InputModes::ICRNL);
        !local.intersects(LocalModes::ICANON | LocalModes::ECHO)
            && local.contains(LocalModes::ISIG)
            && takes_keys
    })
}

/// The full test, which lists the processes. The shell may run behind a relay such as `ray-wrap --
/// zsh`, or have no line editor that is known.
pub fn is_ready(tty: &str) -> bool {
    let all = processes::list();
    let is_here = |process: &&Listed| process.tty.as_deref() == Some(tty);
    let mut family: Vec<&Listed> = all.iter().filter(is_here).collect();
    let mut next = 0;
    while let Some(parent) = family.get(next).map(|process| process.pid) {
        family.extend(all.iter().filter(|it| it.parent == parent && !is_here(it)));
        next += 1;
    }
    let mut editors = family.iter().filter(|process| EDITING.contains(&&*process.program));
    if editors.clone().next().is_some() {
        let has_editor = |shell: &&Listed| shell.tty.as_deref().is_some_and(is_editing);
        return !editors.clone().any(|shell| is_starting(shell.pid)) && editors.any(has_editor);
    }
    // Anything but a shell belongs to the start-up files, and may be a multiplexer's client.
    let is_plain =
        |it: &&Listed| is_shell(&it.program) || ["login", "ray-wrap"].contains(&&*it.program);
    is_editing(tty)
        || family.iter().any(|process| is_shell(&process.program)) && family.iter().all(is_plain)
}

/// fish's `read` and zsh's `vared` ask with the line editor itself. Both shells keep a start-up
/// file open while they run it, which bash does not.
fn is_starting(shell: i32) -> bool {
    let files = Process::of(shell).map(|shell| shell.open_files()).unwrap_or_default();
    let mut names = files.iter().map(|file| file.to_string_lossy());
    names.any(|name| START_UP_FILES.iter().any(|end| name.ends_with(end)))
}
