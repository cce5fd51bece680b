//! `resume`.

use std::os::unix::process::CommandExt;
use std::process::{Command, ExitCode};

use anyhow::{Context, Result, anyhow, bail, ensure};
use serde_json::{Value, json};

use super::{WrongCall, say};
use crate::channel::Runtime;
use crate::harness::Catalog;
use crate::os::{self, clock, warn};
use crate::resume::{Conversation, Store};
use crate::text::clean;
use crate::{focus, title};

#[derive(clap::Args)]
pub struct Arguments {
    /// Its name or its id; without it, the conversations are listed
    agent: Option<String>,
    /// Resume them all, each in a new tmux window or tab
    #[arg(long, conflicts_with_all = ["agent", "forget"])]
    all: bool,
    /// Drop that one from the list, or all
    #[arg(long)]
    forget: bool,
    /// List them as an array of objects
    #[arg(long, conflicts_with_all = ["agent", "all", "forget"])]
    json: bool,
}

pub fn run(arguments: &Arguments) -> Result<ExitCode> {
    let (store, catalog) = (Store::open().ok(), crate::config::catalog());
    let conversations = store.as_ref().map(|store| cut_off(store, catalog)).unwrap_or_default();
    let chosen = arguments.agent.as_deref().map(|name| choose(&conversations, name)).transpose()?;
    match (chosen, &store) {
        (Some(conversation), Some(store)) if arguments.forget => store.forget(&conversation.id),
        (None, Some(store)) if arguments.forget => {
            store.ids().iter().filter(|id| !store.is_running(id)).for_each(|id| store.forget(id));
        }
        (Some(conversation), _) => return Err(run_here(conversation, catalog)),
        (None, _) if arguments.json => {
            say(conversations.iter().map(|it| object(it, catalog)).collect::<Value>())?;
        }
        (None, _) if conversations.is_empty() => say("No conversation was cut off.")?,
        (None, _) if arguments.all => open_all(&conversations)?,
        (None, _) => list(&conversations, catalog)?,
    }
    Ok(ExitCode::SUCCESS)
}

fn cut_off(store: &Store, catalog: &Catalog) -> Vec<Conversation> {
    let (mut conversations, problems) = store.cut_off();
    problems.iter().for_each(warn);
    // One that has been resumed by hand has no entry of its own before its first prompt.
    let agents = Runtime::existing().map(|runtime| runtime.entries()).unwrap_or_default();
    conversations.retain(|conversation| {
        let is_known = conversation.command(catalog).is_some();
        if !is_known {
            warn(format!(
                "skipped {}: no definition says how {} resumes",
                conversation.name, conversation.harness
            ));
        }
        let mut running = agents.iter().filter(|agent| !agent.has_exited());
        is_known
            && !running.any(|agent| conversation.session.as_ref() == Some(&agent.summary.session))
    });
    conversations
}

fn choose<'a>(conversations: &'a [Conversation], name: &str) -> Result<&'a Conversation> {
    let is_it = |it: &&Conversation| {
        it.name == name || it.id == name || it.session.as_deref() == Some(name)
    };
    match conversations.iter().filter(is_it).collect::<Vec<_>>()[..] {
        [] => bail!("no conversation called `{name}` was cut off; `ray-wrap resume` lists them"),
        [one] => Ok(one),
        ref several => {
            let lines: String = several.iter().map(|it| format!("\n{}", heading(it))).collect();
            Err(WrongCall(format!("several conversations match; name one by its id:{lines}"))
                .into())
        }
    }
}

/// Returns only on failure.
fn run_here(conversation: &Conversation, catalog: &Catalog) -> anyhow::Error {
    let directory = &conversation.directory;
    if let Err(error) = std::env::set_current_dir(directory) {
        return anyhow!("{}: {}", directory.display(), os::describe(&error));
    }
    notes(conversation, catalog).iter().for_each(warn);
    let mut wrapper = Command::new(os::executable());
    wrapper.arg0("ray-wrap").env("PWD", directory).args(&conversation.wrapper_flags);
    wrapper.args(conversation.is_named.then(|| format!("--name={}", conversation.name)));
    wrapper.arg(format!("--resumes={}", conversation.id)).arg("--");
    wrapper.args(conversation.command(catalog).unwrap_or_default()).exec().into()
}

/// Through the user's shell, whose start-up files set the variables that an agent needs, and which
/// stays to show why a resume has failed.
fn open_all(conversations: &[Conversation]) -> Result<()> {
    let executable = os::lasting_executable().display().to_string();
    let state = os::variable("XDG_STATE_HOME").map(|path| format!("XDG_STATE_HOME={path}"));
    let mut failures = 0;
    for conversation in conversations.iter().rev() {
        if !conversation.directory.is_dir() {
            warn(format!(
                "skipped {}: {} has gone",
                conversation.name,
                conversation.directory.display()
            ));
            failures += 1;
            continue;
        }
        let call = ["env"].into_iter().chain(state.as_deref()).chain([
            &executable,
            "resume",
            "--",
            &conversation.id,
        ]);
        let words: Vec<String> = call.map(str::to_owned).collect();
        focus::open_tab(&focus::Tab {
            words: &words,
            directory: &conversation.directory,
            tmux: None,
        })
        .context("cannot open a window or a tab here; run `ray-wrap resume ID` in each")?;
        say(clean(&format!("resuming {}", conversation.name)))?;
    }
    ensure!(failures == 0, "{failures} could not be resumed");
    Ok(())
}

fn list(conversations: &[Conversation], catalog: &Catalog) -> Result<()> {
    for conversation in conversations {
        say(heading(conversation))?;
        say(format!("    {}", clean(&command_line(conversation, catalog))))?;
        notes(conversation, catalog)
            .iter()
            .try_for_each(|note| say(format!("    ({})", clean(note))))?;
    }
    Ok(say(
        "\n`ray-wrap resume NAME` runs one here, by its name or id; `--all` opens a window for each.",
    )?)
}

fn heading(
    Conversation { id, name, harness, directory, topic, time, .. }: &Conversation,
) -> String {
    let age = title::duration(clock::unix_seconds(clock::now()).saturating_sub(*time));
    clean(&format!("{id}  {name}  {harness}  {}  {age} ago  {topic}", directory.display()))
}

fn command_line(conversation: &Conversation, catalog: &Catalog) -> String {
    let words = conversation.command(catalog).unwrap_or_default();
    shlex::try_join(words.iter().map(String::as_str)).unwrap_or_default()
}

fn notes(conversation: &Conversation, catalog: &Catalog) -> Vec<String> {
    let resume = catalog.named(&conversation.harness).and_then(|harness| harness.resume.as_ref());
    let way = match resume.is_some_and(|resume| !resume.picker.is_empty()) {
        true => "choose it in the picker",
        false => "choose it with the harness's own command once that has started",
    };
    let unknown =
        conversation.session.is_none().then(|| format!("its id is not known for sure, so {way}"));
    let dropped = &conversation.dropped_flags;
    let dropped = (!dropped.is_empty()).then(|| format!("not carried over: {}", dropped.join(" ")));
    unknown.into_iter().chain(dropped).collect()
}

fn object(conversation: &Conversation, catalog: &Catalog) -> Value {
    json!({
        "id": conversation.id,
        "name": conversation.name,
        "harness": conversation.harness,
        "directory": conversation.directory.to_string_lossy(),
        "topic": Some(&conversation.topic).filter(|topic| !topic.is_empty()),
        "since": conversation.time,
        "session_id": conversation.session,
        "command": conversation.command(catalog),
        "dropped_flags": conversation.dropped_flags,
    })
}
