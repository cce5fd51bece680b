//! `resume`.

mod list;
mod start;

use std::process::ExitCode;

use anyhow::{Result, bail};
use serde_json::Value;

pub use start::call;

use super::{WrongCall, say};
use crate::channel::Runtime;
use crate::os::warn;
use crate::resume::{self, Conversation, CutOff, Plan, Store, Surroundings};
use crate::state::State;

#[derive(clap::Args)]
pub struct Arguments {
    /// The conversations' names or ids; with none, they are listed
    #[arg(value_name = "AGENT")]
    agents: Vec<String>,
    /// Resume all that were lost last, each in a new tmux window or tab
    #[arg(long, conflicts_with_all = ["agents", "forget"])]
    all: bool,
    /// Drop those from the list, or all
    #[arg(long)]
    forget: bool,
    /// List them as an array of objects
    #[arg(long, conflicts_with_all = ["agents", "all", "forget"])]
    json: bool,
}

/// A conversation that was cut off, and what would bring it back.
struct Listed {
    conversation: Conversation,
    plan: Plan,
    /// 1 for the last loss, 2 for the one before, and so on.
    loss: Option<usize>,
    /// The conversation's state, while its harness carries it on in the background.
    background: Option<State>,
    is_stored: bool,
}

pub fn run(arguments: &Arguments) -> Result<ExitCode> {
    let check = Store::check();
    check.as_ref().err().into_iter().for_each(warn);
    let store = Store::open().ok();
    let listed = listed();
    let mut chosen: Vec<&Listed> = Vec::new();
    for name in &arguments.agents {
        let one = choose(&listed, name)?;
        chosen.retain(|other| other.conversation.id != one.conversation.id);
        chosen.push(one);
    }
    match (&chosen[..], &store) {
        ([], Some(store)) if arguments.forget => {
            store.ids().iter().filter(|id| !store.is_running(id)).for_each(|id| store.forget(id));
        }
        (_, Some(store)) if arguments.forget => {
            chosen.iter().for_each(|it| store.forget(&it.conversation.id));
        }
        ([one], _) => return start::here(one),
        ([_, ..], _) => start::in_tabs(chosen)?,
        _ if arguments.json => say(listed.iter().map(list::object).collect::<Value>())?,
        _ if listed.is_empty() && check.is_err() => return Ok(ExitCode::FAILURE),
        _ if listed.is_empty() => say("No conversation was cut off.")?,
        _ if arguments.all => {
            let (last, older): (Vec<_>, Vec<_>) =
                listed.iter().filter(|it| it.loss.is_some()).partition(|it| it.loss == Some(1));
            if last.is_empty() {
                say(
                    "No conversation was cut off; `ray-wrap resume` lists those in the background.",
                )?;
            }
            start::in_tabs(last)?;
            if !older.is_empty() {
                say(format!(
                    "{} older; `ray-wrap resume --all` again goes further back",
                    older.len()
                ))?;
            }
        }
        _ => list::print(&listed)?,
    }
    Ok(ExitCode::SUCCESS)
}

/// The last to be cut off comes first.
fn listed() -> Vec<Listed> {
    let (catalog, here) = (crate::config::catalog(), Surroundings::here(crate::live::find_program));
    let running = Runtime::existing().map(|runtime| runtime.entries()).unwrap_or_default();
    let (all, problems) = resume::cut_off(catalog, &running);
    problems.iter().for_each(warn);
    let (mut listed, mut loss, mut later) = (Vec::new(), 0, None::<Conversation>);
    for cut_off in all {
        let Some(plan) =
            Plan::of(&cut_off.conversation, cut_off.standing.is_some(), catalog, &here)
        else {
            let Conversation { name, harness, .. } = &cut_off.conversation;
            warn(format!("skipped {name}: no definition says how {harness} resumes"));
            continue;
        };
        let CutOff { conversation, standing, is_stored } = cut_off;
        // A conversation that its user has sent to the background was not lost.
        let is_lost = is_stored && !conversation.is_quit;
        if is_lost
            && later.replace(conversation.clone()).is_none_or(|it| !it.is_lost_with(&conversation))
        {
            loss += 1;
        }
        let background = standing.map(|standing| standing.state);
        listed.push(Listed {
            conversation,
            plan,
            loss: is_lost.then_some(loss),
            background,
            is_stored,
        });
    }
    listed.sort_by_key(|it| (it.loss.is_none(), it.loss));
    listed
}

fn choose<'a>(listed: &'a [Listed], name: &str) -> Result<&'a Listed> {
    let is_it = |Listed { conversation: it, .. }: &&Listed| {
        it.name == name || it.id == name || it.session.as_deref() == Some(name)
    };
    match listed.iter().filter(is_it).collect::<Vec<_>>()[..] {
        [] => bail!("no conversation called `{name}` was cut off; `ray-wrap resume` lists them"),
        [one] => Ok(one),
        ref several => {
            let lines = list::table(several).join("\n");
            Err(WrongCall(format!("several conversations match; name one by its id:\n{lines}"))
                .into())
        }
    }
}
