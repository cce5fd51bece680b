//! What the wrapper does differently when code from `init` has called it. The user has not asked
//! for this one run to be wrapped, so it steps aside where it could only be in the way.

use std::ffi::OsString;
use std::io::IsTerminal;

use crate::channel::Target;
use crate::harness::{Catalog, Kind, Launch};
use crate::os::process::Process;

const SSH_FLAGS_WITHOUT_SESSION: [char; 7] = ['f', 'N', 'W', 'O', 'G', 'Q', 'V'];

pub fn wants_no_wrapper(command: &[OsString], catalog: &Catalog) -> bool {
    let words: Vec<String> = command.iter().map(|word| word.to_string_lossy().into()).collect();
    is_tool_call(catalog) || Launch::recognise(&words, catalog).is_some_and(is_plumbing)
}

/// Agents copy the user's functions into their tools' shells. Any one sign alone could be a user's
/// own call: in a wrapped shell, in cron, or in a terminal that an agent's application hosts.
fn is_tool_call(catalog: &Catalog) -> bool {
    let is_agent = |process: Process| {
        Launch::recognise(&process.arguments(), catalog).is_some_and(|it| it.definition.is_agent())
    };
    match (Target::named_wrapper().is_some(), crate::pty::open_terminal("/dev/tty").is_err()) {
        (true, true) => true,
        (false, false) => false,
        _ => Process::lineage().skip(1).any(is_agent),
    }
}

/// Whether a program such as `ssh` shows no far terminal in this run, as in `ssh host ls | wc`, a
/// completion or a tunnel. After `ssh -f`, a daemon must also keep the real terminal.
fn is_plumbing(launch: Launch) -> bool {
    launch.definition.kind == Kind::Remote && !std::io::stdout().is_terminal()
        || launch.name() == "ssh" && ssh_flags(launch).contains(SSH_FLAGS_WITHOUT_SESSION)
}

/// The letters of ssh's own options. They may follow the host, but not a word of the far command.
fn ssh_flags(launch: Launch) -> String {
    let takes_value =
        |letter: char| launch.definition.arguments.with_value.contains(&format!("-{letter}"));
    let (mut words, mut flags, mut has_host) = (launch.arguments.iter(), String::new(), false);
    while let Some(word) = words.next().filter(|word| *word != "--") {
        if let Some(letters) = word.strip_prefix('-') {
            let own = letters.split_inclusive(takes_value).next().unwrap_or_default();
            flags += own;
            if own == letters && own.ends_with(takes_value) {
                words.next();
            }
        } else if std::mem::replace(&mut has_host, true) {
            break;
        }
    }
    flags
}
