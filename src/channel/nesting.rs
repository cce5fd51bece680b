//! Lists an agent once, however many wrappers show it.

use super::Entry;

/// Of two nested wrappers, the inner knows the agent and the outer the terminal.
pub fn merge(mut entries: Vec<Entry>) -> Vec<Entry> {
    let relaying = entries.iter().filter(|entry| !entry.summary.relays.is_empty());
    for key in relaying.map(Entry::key).collect::<Vec<_>>() {
        let Some(at) = entries.iter().position(|entry| entry.key() == key) else { continue };
        let outer = entries.remove(at);
        match entries.iter_mut().find(|inner| shows(&outer, inner)) {
            Some(inner) if inner.pane.is_none() => {
                inner.shown_by = outer.shown_by.or(Some(key));
                (inner.tty, inner.pane) = (outer.tty, outer.pane);
            }
            Some(_) => {}
            None => entries.insert(at, outer),
        }
    }
    entries
}

fn shows(outer: &Entry, inner: &Entry) -> bool {
    if outer.summary.relays == "title" {
        return outer.summary.is_remote && inner.pane.is_some() && inner.name() == outer.name();
    }
    // That its reports came through is not enough: so does a log of them that `cat` shows.
    inner.wrapper.is_some_and(|wrapper| {
        wrapper.to_string() == outer.summary.relays
            && (inner.outer == outer.wrapper || outer.summary.is_remote || !wrapper.is_local())
    })
}
