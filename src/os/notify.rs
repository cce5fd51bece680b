//! Runs the user's notification command.

use std::process::{Child, Command};

use crate::settings::Notifications;
use crate::supervisor::Notice;

/// No shell is involved, and the texts travel in variables, so they stay text.
pub fn run_command(notice: &Notice, agent: &str, settings: &Notifications) -> Option<Child> {
    let (program, arguments) = settings.command.as_ref()?.split_first()?;
    let mut command = Command::new(program);
    command.args(arguments).envs([
        ("RAY_WRAP_STATE", notice.state.name()),
        ("RAY_WRAP_NAME", &notice.name),
        ("RAY_WRAP_MESSAGE", &notice.message),
        ("RAY_WRAP_AGENT", agent),
    ]);
    crate::os::spawn_detached(&mut command).ok()
}
