//! The value of each placeholder.

use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::settings::{DirectoryStyle, Style, TitleSettings};
use crate::state::Summary;
use crate::text::{Placeholder, clean, shorten};

/// Where an agent works. The texts are as found, not yet clean.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Place {
    pub project: String,
    pub directory: String,
    pub home: String,
    /// The name of the repository's root.
    pub repository: String,
    /// The remote's `owner/name`.
    pub remote: String,
    pub branch: String,
}

#[derive(Clone, Copy, Debug)]
pub struct TmuxValues<'a> {
    pub session: &'a str,
    pub window: &'a str,
    pub window_index: &'a str,
    pub pane: &'a str,
    pub elsewhere: &'a str,
}

#[derive(Clone, Copy, Debug)]
pub struct TitleContext<'a> {
    pub place: &'a Place,
    pub tmux: Option<TmuxValues<'a>>,
}

impl Place {
    /// Of an agent on another machine, nothing here is true but the name that it goes by.
    pub fn for_agent(&self, agent: &Summary) -> Self {
        if agent.host.is_empty() {
            self.clone()
        } else {
            Self { project: self.project.clone(), ..Self::default() }
        }
    }
}

pub fn name(agent: &Summary, place: &Place) -> String {
    if agent.name.is_empty() { clean(&place.project) } else { agent.name.clone() }
}

pub fn compose(agent: &Summary, around: TitleContext, settings: &TitleSettings) -> String {
    let value = |placeholder| value(placeholder, agent, around, settings);
    settings.format.fill(value, settings.max_length.get())
}

fn value(
    placeholder: Placeholder,
    agent: &Summary,
    TitleContext { place, tmux }: TitleContext,
    settings: &TitleSettings,
) -> String {
    let from_tmux = |pick: fn(TmuxValues<'_>) -> &str| clean(tmux.map_or("", pick));
    let model = || match settings.agent_style {
        Style::Full if !agent.model.is_empty() && !agent.effort.is_empty() => {
            format!("{} {}", agent.model, agent.effort)
        }
        _ => agent.model.clone(),
    };
    match placeholder {
        Placeholder::StateSymbol => settings.states.for_agent(agent).to_owned(),
        Placeholder::State => agent.state.name().to_owned(),
        Placeholder::Name => name(agent, place),
        Placeholder::Project => clean(&place.project),
        Placeholder::Phase => agent.phase.clone(),
        Placeholder::Step => agent.step.clone(),
        Placeholder::Title if !agent.step.is_empty() => format!("ray: {}", agent.step),
        Placeholder::Title => without_name(&agent.title, &name(agent, place)).to_owned(),
        Placeholder::Harness => agent.harness.clone(),
        Placeholder::Agent => model(),
        Placeholder::AgentSuffix if agent.harness.is_empty() => String::new(),
        Placeholder::AgentSuffix if agent.model.is_empty() => format!(" — {}", agent.harness),
        Placeholder::AgentSuffix => format!(" — {}@{}", model(), agent.harness),
        Placeholder::Task => shorten(&agent.task, settings.message_max_length),
        Placeholder::Message => shorten(&agent.message, settings.message_max_length),
        Placeholder::Directory => clean(&directory(place, settings.directory_style)),
        Placeholder::DirectoryPath => clean(&place.directory),
        Placeholder::Repository => match settings.repository_style {
            Style::Full if !place.remote.is_empty() => clean(&place.remote),
            _ if settings.repository_is_remote && !place.remote.is_empty() => {
                clean(place.remote.rsplit('/').next().unwrap_or_default())
            }
            _ => clean(&place.repository),
        },
        Placeholder::Branch => clean(&place.branch),
        Placeholder::Elapsed => agent.elapsed.map(duration).unwrap_or_default(),
        Placeholder::Window if tmux.is_none() && settings.window_is_harness => {
            agent.harness.clone()
        }
        Placeholder::Session => from_tmux(|tmux| tmux.session),
        Placeholder::Window => from_tmux(|tmux| tmux.window),
        Placeholder::WindowIndex => from_tmux(|tmux| tmux.window_index),
        Placeholder::Pane => from_tmux(|tmux| tmux.pane),
        Placeholder::Elsewhere => {
            let far =
                agent.far_windows.iter().filter(|window| !window.is_dismissed && !agent.is_muted);
            let far = far.map(|window| {
                format!("{}{}", settings.states.of(window.state).trim(), window.index)
            });
            // The windows of another tmux come after a bar, as their numbers are not this one's.
            let lists = [from_tmux(|tmux| tmux.elsewhere), far.collect::<Vec<_>>().join(" ")];
            lists.into_iter().filter(|list| !list.is_empty()).collect::<Vec<_>>().join(" | ")
        }
    }
}

/// The title may be the name alone, or an inner wrapper's, which begins with it.
fn without_name<'a>(title: &'a str, name: &str) -> &'a str {
    match title.strip_prefix(name) {
        Some("") => "",
        Some(rest) => rest.strip_prefix(" — ").unwrap_or(title),
        None => title,
    }
}

fn directory(place: &Place, style: DirectoryStyle) -> String {
    let path = Path::new(&place.directory);
    let below_home = path.strip_prefix(&place.home).ok().filter(|_| place.home.len() > 1);
    match (style, path.file_name(), below_home) {
        (DirectoryStyle::Basename, Some(name), _) => name.to_string_lossy().into_owned(),
        (DirectoryStyle::Abbreviated, _, Some(rest)) if rest == Path::new("") => "~".to_owned(),
        (DirectoryStyle::Abbreviated, _, Some(rest)) => format!("~/{}", rest.display()),
        _ => place.directory.clone(),
    }
}

pub fn duration(seconds: u64) -> String {
    match seconds {
        0..60 => format!("{seconds}s"),
        60..3600 => format!("{}m", seconds / 60),
        _ => format!("{}h{:02}m", seconds / 3600, seconds / 60 % 60),
    }
}
