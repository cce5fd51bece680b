//! Runs the user's notification command.

use std::process::{Child, Command};

use crate::settings::Notifications;
use crate::supervisor::Notice;

pub const AGENT_VARIABLE: &str = "RAY_WRAP_AGENT";

/// No shell is involved, and the texts travel in variables, so they stay text.
pub fn run_command(notice: &Notice, agent: &str, settings: &Notifications) -> Option<Child> {
    let (program, arguments) = settings.command.as_ref()?.split_first()?;
    let mut command = Command::new(program);
    command.args(arguments).envs(variables(notice, agent));
    crate::os::spawn_detached(&mut command).ok()
}

pub fn variables<'a>(notice: &'a Notice, agent: &'a str) -> [(&'static str, &'a str); 4] {
    [
        ("RAY_WRAP_STATE", notice.state.name()),
        ("RAY_WRAP_NAME", &notice.name),
        ("RAY_WRAP_MESSAGE", &notice.message),
        (AGENT_VARIABLE, agent),
    ]
}
