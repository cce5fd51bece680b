//! Lists an agent once, however many wrappers show it.

use super::Entry;
use crate::state::Relay;

/// Far windows get rows of their own. Of two nested wrappers, the inner knows the agent and the
/// outer the terminal.
pub fn merge(mut entries: Vec<Entry>) -> Vec<Entry> {
    let relaying =
        entries.iter().filter(|entry| entry.summary.relay.is_some() && !entry.has_exited());
    for key in relaying.map(Entry::key).collect::<Vec<_>>() {
        let Some(at) = entries.iter().position(|entry| entry.key() == key) else { continue };
        let outer = entries.remove(at);
        match entries.iter_mut().find(|inner| shows(&outer, inner)) {
            Some(inner) if inner.pane.is_none() => {
                inner.shown_by = outer.shown_by.or(Some(key));
                inner.tty = outer.tty;
                inner.pane = outer.pane;
            }
            Some(_) => {}
            None => entries.insert(at, outer),
        }
    }
    entries.extend(entries.iter().flat_map(Entry::far_rows).collect::<Vec<_>>());
    entries.sort_by_key(|entry| entry.summary.urgency());
    entries
}

fn shows(outer: &Entry, inner: &Entry) -> bool {
    match &outer.summary.relay {
        Some(Relay::Tmux { is_local }) => {
            inner.pane.is_some()
                && inner.pane != outer.pane
                && (*is_local || inner.name() == outer.name())
        }
        // Reports that come through prove no nesting, since `cat` can show a log of them.
        Some(Relay::Wrapper(id)) => inner.wrapper.is_some_and(|wrapper| {
            wrapper.to_string() == *id
                && (inner.outer == outer.wrapper || outer.summary.is_remote || !wrapper.is_local())
        }),
        None => false,
    }
}
