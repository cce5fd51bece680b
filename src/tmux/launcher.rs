//! The shell lines by which tmux starts a refresh. They have to work after ray-wrap has been
//! moved, and to clean up after it has been removed.

use std::process::{Child, Command};

use anyhow::Result;

use super::client::{Words, literal, words};
use super::hooks;
use crate::channel::{LIFELINE, Runtime, Server};
use crate::os;
use crate::os::process::ProcessId;

/// The kind of file that holds the commands which give everything back.
const UNDO: &str = "undo";

/// Starts a refresh and returns at once.
pub fn request_refresh(runtime: &Runtime, server: &Server) -> Option<Child> {
    os::spawn_detached(Command::new(os::executable()).args(arguments(runtime, server))).ok()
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
    let [program, socket, undo] =
        [os::lasting_executable(), server.socket.clone().into(), runtime.file(server.id(), UNDO)]
            .map(|path| hooks::quoted(&path.to_string_lossy()));
    let is_missing = "[ $? = 127 ]";
    // tmux would cover a pane with any output or failure.
    Ok(format!(
        "exec >/dev/null 2>&1; {program} {arguments}; {is_missing} && ray-wrap {arguments}; \
         {is_missing} && tmux -S {socket} source-file {undo}; true"
    ))
}

/// Has tmux refresh once the wrapper has ended, even if it and its session leader are killed.
pub fn watch(runtime: &Runtime, wrapper: ProcessId, shell_command: &str) -> Words {
    let fifo = hooks::quoted(&runtime.file(wrapper, LIFELINE).to_string_lossy());
    // Opened for writing too for a moment, or with no wrapper left it would wait to open.
    let wait =
        format!("(test -p {fifo} && exec 3<>{fifo} 4<{fifo} 3>&- && read _ <&4) 2>/dev/null");
    words(["run-shell", "-b", &literal(&format!("{wait}; {shell_command}"))])
}

/// With no commands, there is nothing to give back any more.
pub fn keep_undo(runtime: &Runtime, server: &Server, commands: &[Words]) {
    let line = |command: &Words| {
        command.iter().map(|word| hooks::quoted(word) + " ").collect::<String>() + "\n"
    };
    let _ = match commands {
        [] => std::fs::remove_file(runtime.file(server.id(), UNDO)),
        _ => runtime.write(
            &format!("{}.{UNDO}", server.id()),
            commands.iter().map(line).collect::<String>().as_bytes(),
        ),
    };
}
