//! What each window and each session shows, given its agents.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use super::session::Title;
use super::snapshot::{PaneRow, SessionRow, Snapshot};
use crate::channel::Entry;
use crate::os;
use crate::os::place;
use crate::title::{self, Place, TitleContext, TmuxValues};

pub struct Aggregate<'a> {
    snapshot: &'a Snapshot,
    by_pane: HashMap<&'a str, Vec<&'a Entry>>,
    /// For each window's id, the agent that sets the window's state.
    pub leaders: BTreeMap<&'a str, (&'a PaneRow, &'a Entry)>,
}

impl<'a> Aggregate<'a> {
    pub fn of(snapshot: &'a Snapshot, entries: &'a [Entry]) -> Self {
        let mut by_pane: HashMap<&str, Vec<&Entry>> = HashMap::new();
        let running = entries.iter().filter(|entry| !entry.suspended);
        for (pane, entry) in running.filter_map(|entry| Some((entry.pane.as_ref()?, entry))) {
            by_pane.entry(&pane.id).or_default().push(entry);
        }
        let rank = |(pane, entry): (&PaneRow, &Entry)| {
            (
                entry.summary.state,
                !entry.summary.is_soft(),
                pane.active,
                Reverse(entry.summary.since),
            )
        };
        let mut leaders = BTreeMap::new();
        for pane in &snapshot.panes {
            let own = by_pane.get(pane.id.as_str()).into_iter().flatten();
            for &entry in own.filter(|entry| entry.window.is_none()) {
                let leader = leaders.entry(pane.window.as_str()).or_insert((pane, entry));
                if rank((pane, entry)) > rank(*leader) {
                    *leader = (pane, entry);
                }
            }
        }
        Self { snapshot, by_pane, leaders }
    }

    pub fn symbol(&self, window: &str) -> &'a str {
        self.leader(window).map_or("", |entry| entry.look.states.for_agent(&entry.summary))
    }

    /// `None` for a session with no agent that wants a title.
    pub fn title(&self, session: &SessionRow) -> Option<Title> {
        let titled = |pane: &PaneRow| self.leader(&pane.window).filter(|e| e.look.enabled);
        self.windows(session).find_map(titled)?;
        let current = self.snapshot.current_pane(&session.id)?;
        let elsewhere = self.elsewhere(session);
        let Some(leader) = titled(current) else {
            let text = if elsewhere.is_empty() { elsewhere } else { format!("[{elsewhere}] ") };
            return Some(Title { text, before_users: true });
        };
        let tmux = TmuxValues {
            session: &session.name,
            window: &current.window_name,
            window_index: &current.window_index,
            pane: &current.index,
            elsewhere: &elsewhere,
        };
        let place =
            Place { project: leader.place.project.clone(), ..self.place_of(current, leader) };
        let place = place.for_agent(&leader.summary);
        let around = TitleContext { place: &place, tmux: Some(tmux) };
        let text = title::compose(&leader.summary, around, &leader.look);
        Some(Title { text, before_users: false })
    }

    fn leader(&self, window: &str) -> Option<&'a Entry> {
        self.leaders.get(window).map(|&(_, entry)| entry)
    }

    /// Each window, as its active pane.
    fn windows(&self, session: &SessionRow) -> impl Iterator<Item = &'a PaneRow> {
        self.snapshot.panes.iter().filter(|pane| pane.active && pane.session == session.id)
    }

    fn elsewhere(&self, session: &SessionRow) -> String {
        // All of a window's agents count, since its leader may be muted or at work while another
        // waits.
        let most_urgent = |window: &PaneRow| {
            let panes = self.snapshot.panes.iter().filter(|pane| pane.window == window.window);
            let agents = panes.filter_map(|pane| self.by_pane.get(pane.id.as_str())).flatten();
            agents
                .filter(|entry| entry.summary.needs_user())
                .max_by_key(|entry| (entry.summary.state, !entry.summary.is_soft()))
        };
        let others = self.windows(session).filter(|window| !window.window_active);
        let mut waiting: Vec<_> =
            others.filter_map(|window| Some((window, *most_urgent(window)?))).collect();
        waiting.sort_by_key(|(_, entry)| (Reverse(entry.summary.state), entry.summary.is_soft()));
        let mark = |(window, entry): (&PaneRow, &Entry)| {
            entry.look.states.for_agent(&entry.summary).trim().to_owned() + &window.window_index
        };
        waiting.into_iter().map(mark).collect::<Vec<_>>().join(" ")
    }

    /// tmux resolves links in a path, where an agent knows it as the user typed it.
    fn place_of(&self, pane: &PaneRow, leader: &Entry) -> Place {
        let path = Path::new(&pane.path);
        let own = self.by_pane.get(pane.id.as_str()).and_then(|entries| entries.first());
        let typed = Path::new(&own.unwrap_or(&leader).place.directory);
        let is_typed = pane.path.is_empty() || os::is_same_file(typed, path);
        place::of(if is_typed { typed } else { path }, None)
    }
}
