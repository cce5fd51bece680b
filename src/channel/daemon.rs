//! Finds the wrapper of a tool that a harness's shared daemon runs. Such a tool has the variables
//! of whichever terminal started the daemon, so they cannot be believed.

use std::path::Path;

use super::{Entry, Origin, Runtime, Target};
use crate::harness::Definition;
use crate::os::process::ProcessId;
use crate::os::variable;

/// Set for a harness that was told to keep away from its daemon.
pub const UNSHARED_VARIABLE: &str = "RAY_WRAP_UNSHARED";

/// `inherited` is the target that the caller's variables name.
pub fn redirect(inherited: Target) -> Target {
    let is_certain = match Origin::of_caller(inherited.wrapper()) {
        Origin::Shared(_) => true,
        Origin::Hidden if variable(UNSHARED_VARIABLE).is_none() => false,
        _ => return inherited,
    };
    let of_daemon = |harness: &'static Definition| {
        Some((&harness.name, harness.daemon.session_variables.iter().find_map(|it| variable(it))?))
    };
    let Some((harness, session)) =
        crate::config::catalog().with_table("daemon").find_map(of_daemon)
    else {
        return inherited;
    };
    let Some(runtime) = Runtime::existing() else { return inherited };
    let mut wrappers = runtime.entries();
    wrappers.retain(|entry| {
        entry.wrapper.is_some() && !entry.has_exited() && entry.summary.harness == *harness
    });
    let named = inherited.wrapper();
    let names_harness = named.is_some() && wrappers.iter().any(|entry| entry.wrapper == named);
    // Another agent may run this one as a tool of its own.
    let may_be_direct = !is_certain && !names_harness;
    match owner(&wrappers, &session).filter(|_| !(may_be_direct && named.is_some())) {
        Some(pid) => Target::Wrapper(runtime.fifo(pid)),
        None if may_be_direct => inherited,
        None => Target::Nowhere,
    }
}

/// The wrapper whose hooks named this session, or else the only one that can be running a tool
/// in this directory.
fn owner(wrappers: &[Entry], session: &str) -> Option<ProcessId> {
    if let Some(owner) = wrappers.iter().find(|entry| entry.summary.session == session) {
        return owner.wrapper;
    }
    let here = std::env::current_dir().ok()?;
    let mut possible = wrappers.iter().filter(|entry| {
        let directory = Path::new(&entry.place.directory).canonicalize();
        entry.summary.in_turn
            && entry.summary.session.is_empty()
            && directory.is_ok_and(|directory| here.starts_with(directory))
    });
    possible.next().filter(|_| possible.next().is_none())?.wrapper
}
