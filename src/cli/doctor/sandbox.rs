//! A harness's sandbox can forbid its tools and hooks to write to the runtime directory.

use std::io::ErrorKind;
use std::path::Path;

use super::{Finding, harnesses};
use crate::channel::{self, Runtime, Target};
use crate::harness::Catalog;
use crate::os;

pub fn check(catalog: &Catalog) -> Vec<Finding> {
    let is_forbidden = |error: std::io::Error| {
        matches!(error.kind(), ErrorKind::PermissionDenied | ErrorKind::ReadOnlyFilesystem)
    };
    let cut_off =
        Target::named_wrapper().filter(|fifo| channel::connect(fifo).is_err_and(is_forbidden));
    let directory = cut_off.as_deref().and_then(Path::parent).map(Path::to_owned);
    let Some(directory) = directory.or_else(|| Some(Runtime::existing()?.path().to_owned())) else {
        return Vec::new();
    };
    let settings = catalog
        .agents()
        .filter(|agent| cut_off.is_some() || harnesses::is_installed(agent))
        .filter_map(|agent| {
            let setting = agent
                .setup
                .as_ref()
                .map(|setup| &setup.sandbox)
                .filter(|setting| !setting.is_empty())?;
            Some(format!(
                "for {}, {}",
                agent.name,
                setting.replace("{directory}", &directory.to_string_lossy())
            ))
        });
    let fix = settings.collect::<Vec<_>>().join("; ");
    if cut_off.is_some() {
        vec![Finding::Problem("a sandbox cuts this command off from its wrapper, so `signal` and `phase` do nothing here".into(), fix)]
    } else if os::is_like_macos() && !fix.is_empty() {
        vec![Finding::Advice("if you turn on a harness's sandbox, its tools may be unable to call `signal` and `phase`".into(), fix)]
    } else {
        Vec::new()
    }
}
