//! The conversations that no wrapper runs: those in the store, and the harnesses' own jobs.

use super::background::{self, Standing};
use super::launch::{parts, selected};
use super::{Conversation, Lease, Store};
use crate::channel::Entry;
use crate::harness::{Catalog, Launch};
use crate::state::Left;

pub struct CutOff {
    pub conversation: Conversation,
    /// How it stands, while its harness carries it on in the background.
    pub standing: Option<Standing>,
    /// False for a job that has no entry in the store.
    pub is_stored: bool,
}

/// Returns them with the last to be cut off first, and a line for each file that cannot be used.
/// `running` are the agents that wrappers show.
pub fn cut_off(catalog: &Catalog, running: &[Entry]) -> (Vec<CutOff>, Vec<String>) {
    let store = Store::open();
    let (stored, problems) = store.as_ref().map(Store::cut_off).unwrap_or_default();
    let mut all = Vec::new();
    for mut conversation in stored {
        let standing = catch_up(&mut conversation, catalog);
        let is_over = conversation.is_quit && standing.is_none() && conversation.left != Left::Done;
        match &store {
            Ok(store) if is_over => store.forget(&conversation.id),
            _ => all.push(CutOff { conversation, standing, is_stored: true }),
        }
    }
    for (conversation, standing) in background::all_jobs(catalog) {
        if all.iter().all(|other| other.conversation.session != conversation.session) {
            all.push(CutOff { conversation, standing: Some(standing), is_stored: false });
        }
    }
    // A conversation that was opened by hand has no new entry until it is known to be back.
    all.retain(|CutOff { conversation, .. }| {
        let mut running = running.iter().filter(|agent| !agent.has_exited());
        !running.any(|agent| conversation.session.as_ref() == Some(&agent.summary.session))
    });
    (all, problems)
}

/// Claims an entry for a run that takes it up.
pub fn claim(id: &str, catalog: &Catalog) -> std::io::Result<(Lease, Conversation)> {
    let store = Store::open()?;
    let lease = store.claim(id)?;
    let mut conversation = store.read(id).map_err(std::io::Error::other)?;
    // A turn that still goes on was not cut off.
    if catch_up(&mut conversation, catalog).is_some_and(|it| it.state.is_mid_turn()) {
        conversation.left = Left::Idle;
    }
    Ok((lease, conversation))
}

/// Claims the entry of the conversation that a command opens by its id, if that was cut off.
pub fn claim_selected(launch: Launch<'_>, catalog: &Catalog) -> Option<(Lease, Conversation)> {
    let resume = launch.definition.resume.as_ref()?;
    let parts = parts(launch.arguments, launch.definition, resume);
    let id = selected(&parts, resume)?;
    let (stored, _) = Store::open().ok()?.cut_off();
    claim(&stored.iter().find(|old| old.session.as_deref() == Some(id))?.id, catalog).ok()
}

fn catch_up(conversation: &mut Conversation, catalog: &Catalog) -> Option<Standing> {
    background::catch_up(conversation, catalog.named(&conversation.harness)?)
}
