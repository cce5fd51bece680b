//! The shell lines by which tmux starts a refresh. They have to work after ray-wrap has been
//! moved, and to clean up after it has been removed.

use std::process::{Child, Command};

use anyhow::Result;

use super::client::{Words, literal, words};
use super::hooks;
use crate::channel::{LIFELINE, Runtime, Server};
use crate::os;
use crate::os::log::OrLog;
use crate::os::process::ProcessId;

/// Starts a refresh and returns at once.
pub fn request_refresh(runtime: &Runtime, server: &Server) -> Option<Child> {
    os::spawn_detached(Command::new(os::executable()).args(arguments(runtime, server)))
        .or_log("start an update of tmux")
}

fn arguments(runtime: &Runtime, server: &Server) -> [String; 4] {
    [
        "tmux-refresh".to_owned(),
        server.socket.clone(),
        server.pid.to_string(),
        runtime.path().display().to_string(),
    ]
}

pub fn shell_command(runtime: &Runtime, server: &Server) -> Result<String> {
    let arguments = shlex::try_join(arguments(runtime, server).iter().map(String::as_str))?;
    let [program, socket] = [os::lasting_executable(), server.socket.clone().into()]
        .map(|path| hooks::quoted(&path.to_string_lossy()));
    let (tmux, undo) = (format!("tmux -u -S {socket}"), hooks::UNDO);
    let is_missing = "[ $? = 127 ]";
    // tmux would cover a pane with any output or failure.
    Ok(format!(
        "exec >/dev/null 2>&1; {program} {arguments}; {is_missing} && ray-wrap {arguments}; \
         {is_missing} && {tmux} display-message -p '#{{{undo}}}' | {tmux} source-file -; true"
    ))
}

/// Has tmux refresh once the wrapper has ended, even if it and its session leader are killed.
pub fn watch(runtime: &Runtime, wrapper: ProcessId, shell_command: &str) -> Option<Words> {
    let path = runtime.private().ok()?.path().join(format!("{wrapper}.{LIFELINE}"));
    let fifo = hooks::quoted(&path.to_string_lossy());
    // Opened for writing too for a moment, or with no wrapper left it would wait to open.
    let wait =
        format!("(test -p {fifo} && exec 3<>{fifo} 4<{fifo} 3>&- && read _ <&4) 2>/dev/null");
    Some(words(["run-shell", "-b", &literal(&format!("{wait}; {shell_command}"))]))
}

/// The command that has the server keep these, for when ray-wrap has been removed.
pub fn keep_undo(commands: &[Words]) -> Words {
    // Words go in single quotes, since tmux 3.4 prints a backslash before some dollar signs.
    let text = |command: &Words| command.iter().map(|word| hooks::quoted(word) + " ").collect();
    let script = commands.iter().map(text).collect::<Vec<String>>().join("; ");
    words(["set-environment", "-gh", hooks::UNDO, &script])
}
