//! Which harnesses are installed, and whether their hooks will reach us. None of them is run.

use std::path::Path;

use super::Finding;
use crate::harness::{self, Harness};
use crate::setup::Edit;
use crate::system;

pub fn check() -> Vec<Finding> {
    let mut findings: Vec<Finding> = harness::ALL.into_iter().filter_map(check_one).collect();
    if findings.is_empty() {
        findings.push(Finding::Fine("no known harness is on PATH".into()));
    }
    if system::on_path(Path::new("ray-wrap")).next().is_none() {
        let directory = system::executable().parent().unwrap_or(Path::new("")).display();
        let text = "ray-wrap is not on PATH, so an agent cannot call `ray-wrap phase`";
        findings.push(Finding::Advice(text.into(), format!("add {directory} to PATH")));
    }
    findings
}

fn check_one(harness: &Harness) -> Option<Finding> {
    let name = harness.name;
    let on_path = |command: &&str| system::on_path(Path::new(command)).next().is_some();
    let is_installed = harness.commands.iter().any(on_path);
    let setup = format!("run `ray-wrap setup {name}`");
    let (add, remove) =
        match Edit::plan(harness, false).and_then(|add| Ok((add, Edit::plan(harness, true)?))) {
            Ok(edits) => edits,
            Err(error) => {
                let fix = format!("repair the file, then {setup} if you want permanent hooks");
                return is_installed.then(|| Finding::Problem(format!("{name}: {error:#}"), fix));
            }
        };
    let path = add.path.display();
    Some(match (add.changes_nothing(), !remove.changes_nothing()) {
        (_, false) if !is_installed => return None,
        _ if add.disables_hooks() => Finding::Advice(
            format!("{name}: {path} turns all hooks off"),
            "remove `disableAllHooks` to have tasks and question marks seen".into(),
        ),
        (true, _) => Finding::Fine(format!("{name}: hooks are in {path}")),
        (false, true) => {
            Finding::Problem(format!("{name}: the hooks in {path} are out of date"), setup)
        }
        _ if harness.one_run.is_some() => {
            Finding::Fine(format!("{name}: hooks are added for each run"))
        }
        _ => Finding::Advice(
            format!("{name}: no hooks, so not every end of a turn is told apart"),
            setup,
        ),
    })
}
