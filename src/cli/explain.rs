//! `explain`.

use std::process::ExitCode;

use anyhow::{Context, Result};

use super::{say, select};
use crate::channel::{Entry, Runtime};
use crate::harness::sentence_of;
use crate::state::{Source, State, Visibility};
use crate::title::duration;

const SOURCES: [Source; 5] =
    [Source::Report, Source::Hook, Source::Title, Source::Progress, Source::Screen];

#[derive(clap::Args)]
pub struct Arguments {
    /// The agent's id, name, pid, pane or terminal; without it, this terminal's or the only one
    #[arg(value_name = "AGENT")]
    name: Option<String>,
    /// Also print its screen as rules see it: each row with its regions and the rules that match
    #[arg(long)]
    screen: bool,
}

pub fn run(arguments: &Arguments) -> Result<ExitCode> {
    let entry = select::one(arguments.name.as_deref())?;

    let (summary, now) = (&entry.summary, crate::os::clock::now());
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
    let grounds = &entry.grounds;
    if !grounds.rule.is_empty() {
        let sentence = sentence_of(&grounds.rule).map(|sentence| format!(" ({sentence})"));
        say(format!("rule: {}{}", grounds.rule, sentence.unwrap_or_default()))?;
    }
    grounds.rows.lines().try_for_each(|row| say(format!("  | {row}")))?;
    let silent: Vec<&str> = SOURCES
        .into_iter()
        .filter(|source| !grounds.heard.contains(source))
        .map(Source::name)
        .collect();
    if !silent.is_empty() {
        say(format!("silent so far: {}", silent.join(", ")))?;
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
    if arguments.screen {
        say(format!("\nThe screen:\n{}", screen_of(&entry)?.trim_end()))?;
    }
    Ok(ExitCode::SUCCESS)
}

fn screen_of(entry: &Entry) -> Result<String> {
    let name = entry.name();
    let wrapper = entry.wrapper.filter(|_| !entry.has_exited());
    let wrapper = wrapper
        .with_context(|| format!("{name} runs under no wrapper, so its screen is not read"))?;
    let runtime = Runtime::existing().context("the runtime directory has gone")?;
    runtime.ask_for_screen(wrapper).with_context(|| format!("cannot get the screen of {name}"))
}

/// The usual reasons for a state or a title that surprises.
fn remarks(entry: &Entry) -> impl Iterator<Item = String> {
    let summary = &entry.summary;
    let harness = crate::config::catalog().named(&summary.harness);
    let needs_setup = harness.filter(|harness| {
        harness.one_run.is_none() && !entry.grounds.heard.contains(&Source::Hook)
    });
    let setup = needs_setup.and_then(|harness| {
        let (name, without) = (&harness.name, &harness.setup.as_ref()?.without);
        Some(format!("With no hooks, {without}. `ray-wrap setup {name}` adds them."))
    });
    let remarks = [
        (summary.is_soft(), "The reply asks a question; `question-mark = false` ignores that."),
        (
            summary.state == State::Done && summary.unseen,
            "`done` can wait until you have seen it: until you type there, or come back to it.",
        ),
        (
            harness.is_none() && summary.source == Source::Process && entry.wrapper.is_some(),
            "The program has said nothing of its state. If it is a known harness, name it with --harness; a definition can teach ray-wrap any other.",
        ),
        (summary.visibility == Visibility::Hidden, "The tab or window is in the background."),
        (summary.is_muted, "It is muted; `ray-wrap mute --off` undoes that."),
        (summary.source == Source::Signal, "`ray-wrap signal clear` removes what was set by hand."),
        (!entry.look.enabled, "Titles are off: `enabled = false` under [title]."),
    ];
    remarks
        .into_iter()
        .filter(|(applies, _)| *applies)
        .map(|(_, text)| text.to_owned())
        .chain(setup)
}
