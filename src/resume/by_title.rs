//! Asks a harness which of its sessions has a conversation's title. OpenCode keeps its sessions in
//! a database, and tells no id when one is only opened, but its title says which that is.

use std::process::Command;
use std::time::Duration;

use serde::Deserialize;

use super::session::is_id;
use super::{Conversation, Plan};
use crate::harness::{Catalog, Launch};
use crate::os;
use crate::os::log::OrLog;

/// A harness may have to start its server first.
const TIME_LIMIT: Duration = Duration::from_secs(30);

#[derive(Deserialize)]
struct Session {
    id: String,
    title: String,
}

/// The command that lists the sessions, if the conversation has a title and no id.
pub fn lister(
    conversation: &Conversation,
    program: &[String],
    catalog: &Catalog,
) -> Option<Vec<String>> {
    let list = &catalog.named(&conversation.harness)?.resume.as_ref()?.list;
    // A subcommand or a directory after the harness's name would take the list's words for its own.
    Launch::recognise(program.last_chunk::<1>()?, catalog)?;
    let is_needed = conversation.session.is_none() && !conversation.topic.is_empty();
    (is_needed && !list.is_empty()).then(|| [program, list].concat())
}

/// The id of the only session with that title.
pub fn session_by_title(plan: &Plan, title: &str) -> Option<String> {
    let (program, arguments) = plan.lister.as_ref()?.split_first()?;
    let mut command = Command::new(program);
    plan.prepare(command.args(arguments));
    let output =
        os::output_of(&mut command, "", Some(TIME_LIMIT)).or_log("list a harness's sessions")?;
    let mut sessions: Vec<Session> = serde_json::from_str(&output).ok()?;
    let start = title.strip_suffix("...").or(title.strip_suffix('…'));
    sessions
        .retain(|it| it.title == title || start.is_some_and(|start| it.title.starts_with(start)));
    sessions.pop().map(|only| only.id).filter(|id| sessions.is_empty() && is_id(id))
}
