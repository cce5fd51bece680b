//! `explain`.

use std::process::ExitCode;

use anyhow::{Context, Result};

use super::{say, select};
use crate::channel::{Entry, Runtime, Target};
use crate::state::{Sight, Source, State};
use crate::title::duration;

#[derive(clap::Args)]
pub struct Arguments {
    /// The agent's name, pid or pane id; without it, this terminal's agent or the only one
    name: Option<String>,
}

pub fn run(arguments: &Arguments) -> Result<ExitCode> {
    let name = arguments.name.as_deref();
    let mut entries = Runtime::existing().map(|runtime| runtime.entries()).unwrap_or_default();
    let here = Target::of_caller();
    let is_here = |entry: &Entry| match &here {
        Target::Pane(pane) => entry.pane.as_ref() == Some(pane),
        _ => entry.pid.is_some_and(|pid| here.wrapper_pid() == Some(pid as i32)),
    };
    match name {
        Some(name) => entries.retain(|entry| select::is_called(entry, name)),
        None if entries.iter().any(is_here) => entries.retain(is_here),
        None => {}
    }
    let entry = select::at_most_one(entries)?.with_context(|| select::not_found(name))?;

    let (summary, now) = (&entry.summary, crate::clock::now());
    let ago = |time| duration(now.saturating_sub(time).as_secs());
    let (state, source) = (summary.state.name(), summary.source.name());
    say(format!("{}: {state} for {}, by {source}", entry.name(), ago(summary.since)))?;
    for (label, text) in
        [("harness", &summary.harness), ("phase", &summary.phase), ("message", &summary.message)]
    {
        if !text.is_empty() {
            say(format!("{label}: {text}"))?;
        }
    }
    say("")?;
    let decider = entry.evidence.iter().rposition(|evidence| evidence.decided.is_some());
    for (at, evidence) in entry.evidence.iter().enumerate() {
        let outcome =
            evidence.decided.map(|state| format!(" → {}", state.name())).unwrap_or_default();
        let mark = if Some(at) == decider { "  (decided the state)" } else { "" };
        let (when, source) = (ago(evidence.time), evidence.source.name());
        say(format!("{when:>6} ago  {source:8}  {}{outcome}{mark}", evidence.text))?;
    }
    for remark in remarks(&entry) {
        say(format!("\n{remark}"))?;
    }
    Ok(ExitCode::SUCCESS)
}

/// The usual reasons for a state or a title that surprises.
fn remarks(entry: &Entry) -> impl Iterator<Item = String> {
    let summary = &entry.summary;
    let harness = crate::harness::by_name(&summary.harness);
    let no_hooks = entry.evidence.iter().all(|evidence| evidence.source != Source::Hook);
    let needs_setup = harness.filter(|harness| harness.one_run.is_none() && no_hooks);
    let setup = needs_setup.map(|harness| {
        format!(
            "No recent hook. `ray-wrap setup {}` adds what titles and reports lack.",
            harness.name
        )
    });
    let remarks = [
        (summary.soft, "The reply ended in a question mark; `question-mark = false` ignores that."),
        (
            summary.state == State::Done && summary.sight == Sight::Hidden,
            "The terminal is out of sight, and `done` can wait until you have seen it.",
        ),
        (
            harness.is_none() && summary.source == Source::Process && entry.pid.is_some(),
            "The program has said nothing of its state. If it is a harness, name it with --harness.",
        ),
        (summary.source == Source::Signal, "`ray-wrap signal clear` removes what was set by hand."),
        (!entry.settings.title.enabled, "Titles are off: `enabled = false` under [title]."),
    ];
    remarks
        .into_iter()
        .filter(|(applies, _)| *applies)
        .map(|(_, text)| text.to_owned())
        .chain(setup)
}
