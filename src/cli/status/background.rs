//! Rows for the conversations that go on in their harness's own background.

use std::time::Duration;

use crate::channel::Entry;
use crate::os::{self, clock};
use crate::resume::{self, CutOff};
use crate::state::{Left, Source, State, Summary};
use crate::text::clean;
use crate::title::Place;

/// No wrapper tells of their changes, so a live list looks this often while one is at work.
const POLL_INTERVAL: Duration = Duration::from_secs(2);

/// Adds those rows to the running agents'. Returns how many other conversations can be resumed.
pub fn add_rows(entries: &mut Vec<Entry>) -> usize {
    let (all, _) = resume::cut_off(crate::config::catalog(), entries);
    let rows: Vec<Entry> = all.iter().filter_map(row).collect();
    let resumable = all.len() - rows.len();
    entries.extend(rows);
    let names: Vec<String> = entries.iter().map(Entry::name).collect();
    for (entry, name) in entries.iter_mut().zip(&names) {
        if let Some(id) = &entry.background {
            let is_shared = names.iter().filter(|other| *other == name).count() > 1;
            entry.id = Some((if is_shared { id } else { name }.clone(), 0));
        }
    }
    entries.sort_by_key(|entry| entry.summary.urgency());
    resumable
}

pub fn next_look(entries: &[Entry]) -> Option<Duration> {
    let is_at_work =
        |entry: &Entry| entry.background.is_some() && entry.summary.state == State::Working;
    entries.iter().any(is_at_work).then_some(POLL_INTERVAL)
}

fn row(CutOff { conversation, standing, .. }: &CutOff) -> Option<Entry> {
    let standing = standing.as_ref()?;
    let now = clock::now();
    let age = Duration::from_secs(clock::unix_seconds(now).saturating_sub(standing.since));
    Some(Entry {
        background: Some(clean(&conversation.id)),
        summary: Summary {
            state: standing.state,
            source: Source::Resume,
            since: now.saturating_sub(age),
            unseen: conversation.left != Left::Idle,
            is_muted: conversation.is_muted,
            name: clean(&conversation.name),
            title: clean(&conversation.topic),
            harness: conversation.harness.clone(),
            session: conversation.session.clone()?,
            ..Summary::default()
        },
        place: Place {
            directory: conversation.directory.to_string_lossy().into_owned(),
            home: os::home().unwrap_or_default().to_string_lossy().into_owned(),
            ..Place::default()
        },
        ..Entry::default()
    })
}
