//! Starts what was cut off: one conversation here, or several in new tabs.

use std::io::{self, IsTerminal, Write};
use std::os::unix::process::CommandExt;
use std::process::{Command, ExitCode};

use anyhow::{Context, Result, bail};

use super::{Listed, list};
use crate::cli::say;
use crate::focus::{self, Tab};
use crate::os::{self, warn};
use crate::resume::{Conversation, Plan, Surroundings, session_by_title};
use crate::text::clean;

/// Returns only if the conversation is not started.
pub fn here(listed: &Listed) -> Result<ExitCode> {
    if !listed.plan.missing.is_empty() && !ask(listed)? {
        return Ok(ExitCode::FAILURE);
    }
    let by_title = with_session_by_title(listed);
    let listed = by_title.as_ref().unwrap_or(listed);
    let Listed { conversation, plan, .. } = listed;
    list::notes(listed).iter().for_each(warn);
    let mut wrapper = Command::new(os::executable());
    plan.prepare(wrapper.arg0("ray-wrap").args(&conversation.wrapper_flags));
    wrapper.args(conversation.is_named.then(|| format!("--name={}", conversation.name)));
    wrapper.args(listed.is_stored.then(|| format!("--resumes={}", conversation.id))).arg("--");
    Err(wrapper.args(&plan.command).exec().into())
}

fn with_session_by_title(listed: &Listed) -> Option<Listed> {
    let session = Some(session_by_title(&listed.plan, &listed.conversation.topic)?);
    let conversation = Conversation { session, is_prompted: true, ..listed.conversation.clone() };
    let here = Surroundings::here(crate::live::find_program);
    let plan = Plan::of(&conversation, false, crate::config::catalog(), &here)?;
    Some(Listed { conversation, plan, ..*listed })
}

/// Returns whether the user has said yes.
fn ask(Listed { conversation, plan, .. }: &Listed) -> Result<bool> {
    let mut lines = vec![format!("{} would not come back as the same agent:", conversation.name)];
    lines.extend(plan.missing.iter().map(|missing| format!("- {missing}")));
    lines.extend(
        plan.held_back.iter().map(|flag| format!("- so {flag} is left out, as it widens rights")),
    );
    let mut text: String = lines.iter().map(|line| clean(line) + "\n").collect();
    let directory = clean(&list::from_home(&plan.directory));
    if !plan.selector.is_empty() {
        text += &format!(
            "To start it your own way, add to your command:\n    {}\n",
            quoted(&plan.selector)
        );
    }
    text += &format!("ray-wrap can run this, in {directory}:\n    {}\n", command_line(plan));
    io::stderr().write_all(text.as_bytes())?;
    if !io::stdin().is_terminal() || !io::stderr().is_terminal() {
        bail!("nothing is run without a yes, and there is no terminal to ask on");
    }
    io::stderr().write_all(b"Run it? [y/N] ")?;
    let mut answer = String::new();
    io::stdin().read_line(&mut answer)?;
    Ok(["y", "yes"].contains(&&*answer.trim().to_lowercase()))
}

fn command_line(plan: &Plan) -> String {
    let mut words = Vec::from_iter((!plan.variables.is_empty()).then(|| "env".to_owned()));
    for (name, _) in plan.variables.iter().filter(|(_, value)| value.is_none()) {
        words.extend(["-u".to_owned(), name.clone()]);
    }
    words.extend(
        plan.variables
            .iter()
            .filter_map(|(name, value)| Some(format!("{name}={}", value.as_ref()?))),
    );
    words.extend(plan.command.clone());
    quoted(&words)
}

/// A control character is shown by its escape, so that no word can hide another.
fn quoted(words: &[String]) -> String {
    let is_plain = |c: char| c.is_alphanumeric() || "_-./:=@,+".contains(c);
    let quote = |word: &String| {
        if !word.is_empty() && word.chars().all(is_plain) {
            word.clone()
        } else {
            format!("'{}'", word.replace('\'', r"'\''"))
        }
    };
    let line = words.iter().map(quote).collect::<Vec<_>>().join(" ");
    line.chars()
        .map(|c| if c.is_control() { c.escape_default().collect() } else { String::from(c) })
        .collect()
}

/// Each tab's own shell runs `resume` for one conversation, and asks there if it has to.
pub fn in_tabs(mut listed: Vec<&Listed>) -> Result<()> {
    listed.sort_by_key(|Listed { conversation, .. }| {
        let place = conversation.tmux.as_ref();
        let pane = place.map(|it| (it.session.clone(), it.window_index, it.pane_index));
        (pane.is_none(), pane, conversation.began)
    });
    for Listed { conversation, plan, .. } in listed {
        let words = call(&conversation.id);
        focus::open_tab(&Tab {
            words: &words,
            directory: &plan.directory,
            tmux: conversation.tmux.as_ref(),
        })
        .context("cannot open a window or a tab here; run `ray-wrap resume ID` in each")?;
        let asks = if plan.missing.is_empty() { "" } else { ", which may ask first in its tab" };
        say(clean(&format!("resuming {}{asks}", conversation.name)))?;
    }
    Ok(())
}

/// The words that resume a conversation in a new shell, which may get neither this one's `PATH` nor
/// its store.
pub fn call(id: &str) -> Vec<String> {
    let state = os::variable("XDG_STATE_HOME").map(|path| format!("XDG_STATE_HOME={path}"));
    let env = state.into_iter().flat_map(|setting| ["env".to_owned(), setting]);
    env.chain([os::lasting_executable().display().to_string(), "resume".to_owned(), id.to_owned()])
        .collect()
}
