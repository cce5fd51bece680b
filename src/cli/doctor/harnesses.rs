//! Says which harnesses are installed, and whether their hooks are harmless and reach us.

use std::path::Path;

use anyhow::Result;

use super::Finding;
use crate::channel::{Entry, Runtime};
use crate::harness::{Catalog, Definition, Setup, Version};
use crate::setup::{Goal, HookFile, Installed};
use crate::state::Source;
use crate::{live, os, pty};

pub fn check(catalog: &Catalog) -> Vec<Finding> {
    let entries = Runtime::existing().map(|runtime| runtime.entries()).unwrap_or_default();
    let mut findings = Vec::new();
    for (definition, version) in versions_in_use(catalog) {
        findings.extend(check_version(definition, version));
        findings.extend(check_one(definition, version, &entries));
    }
    if findings.is_empty() {
        findings.push(Finding::Fine("no known harness is on PATH".into()));
    }
    if os::on_path(Path::new("ray-wrap")).next().is_none() {
        let executable = os::executable();
        let directory = executable.parent().unwrap_or(Path::new("")).display();
        let text = "ray-wrap is not on PATH, so an agent cannot call `ray-wrap phase`, and hooks stop if it moves";
        findings.push(Finding::Advice(text.into(), format!("add {directory} to PATH")));
    }
    findings
}

pub fn is_installed(definition: &Definition) -> bool {
    definition.commands.iter().any(|command| os::on_path(Path::new(command)).next().is_some())
}

/// Asks all harnesses at once, since one can take seconds to print its version.
fn versions_in_use(catalog: &Catalog) -> Vec<(&Definition, Option<Version>)> {
    std::thread::scope(|scope| {
        let asked: Vec<_> = catalog
            .agents()
            .map(|it| (it, it.tested.map(|_| scope.spawn(|| os::release::in_use(it)))))
            .collect();
        asked.into_iter().map(|(it, answer)| (it, answer.and_then(|it| it.join().ok()?))).collect()
    })
}

fn check_version(definition: &Definition, version: Option<Version>) -> Option<Finding> {
    let (name, tested) = (&definition.name, definition.tested?);
    let Some(version) = version else {
        let text = format!("{name}: it did not tell its version; the newest tested is {tested}");
        return is_installed(definition).then_some(Finding::Note(text));
    };
    (version.major() > tested.major()).then(|| {
        Finding::Advice(
            format!(
                "{name}: version {version} is a major version beyond {tested}, the newest that was tested, so its states and `resume` may be wrong"
            ),
            "upgrade ray-wrap; if a title is wrong, `ray-wrap explain` names the rule".into(),
        )
    })
}

fn check_one(
    definition: &Definition,
    version: Option<Version>,
    entries: &[Entry],
) -> Option<Finding> {
    let name = &definition.name;
    let Some(setup) = &definition.setup else {
        return is_installed(definition)
            .then(|| Finding::Fine(format!("{name}: it needs no hooks")));
    };
    let runs_no_hooks = |version: &Version| setup.until.is_some_and(|until| until <= *version);
    let finding = match version.filter(runs_no_hooks) {
        Some(version) => check_unused_hooks(definition, setup, version).map(Some),
        None => check_hooks(definition, setup, entries),
    };
    finding.unwrap_or_else(|error| {
        let fix = format!(
            "repair the file, then run `ray-wrap setup {name}` if you want permanent hooks"
        );
        is_installed(definition).then(|| Finding::Problem(format!("{name}: {error:#}"), fix))
    })
}

/// A version that runs no hooks of ours still opens their file, and may fail on an old one.
fn check_unused_hooks(definition: &Definition, setup: &Setup, version: Version) -> Result<Finding> {
    let (name, file) = (&definition.name, HookFile::of(definition, setup)?);
    // A file that ray-wrap did not write is none of its business.
    let has_hooks = file.plan(Goal::Remove).is_ok_and(|removal| !removal.changes_nothing());
    Ok(if has_hooks && !file.plan(Goal::Add(Some(version)))?.changes_nothing() {
        let path = file.path.display();
        Finding::Problem(
            format!(
                "{name}: the hooks in {path} are out of date, and version {version} may fail to load them"
            ),
            format!("run `ray-wrap setup {name}`, or add `--remove` if you use no older version"),
        )
    } else {
        Finding::Fine(format!("{name}: version {version} needs no hooks"))
    })
}

fn why_no_hooks(definition: &Definition) -> Option<String> {
    let program =
        definition.commands.iter().find_map(|name| os::on_path(Path::new(name)).next())?;
    live::why_no_hooks(definition, &program, Runtime::existing().as_ref())
}

fn check_hooks(
    definition: &Definition,
    setup: &Setup,
    entries: &[Entry],
) -> Result<Option<Finding>> {
    let (name, file) = (&definition.name, HookFile::of(definition, setup)?);
    let (removal, path) = (file.plan(Goal::Remove)?, file.path.display());
    let (has_hooks, rerun) = (!removal.changes_nothing(), format!("run `ray-wrap setup {name}`"));
    if !has_hooks && !is_installed(definition) {
        return Ok(None);
    }
    let installed = file.installed(removal.before.as_deref().unwrap_or_default());
    let version = has_hooks.then(|| file.version()).flatten();
    let unknown = version.and_then(|version| {
        Some((installed.iter().find(|hook| !setup.takes(&hook.event, version))?, version))
    });
    let is_lost = |hook: &&Installed| {
        !Path::new(&hook.executable).exists()
            && (hook.needs_executable || os::on_path(Path::new("ray-wrap")).next().is_none())
    };
    let noisy = installed.iter().find(|hook| {
        definition
            .one_run
            .as_ref()
            .is_some_and(|one_run| one_run.phase_event.as_ref() == Some(&hook.event))
    });
    let is_unheard = |entry: &&Entry| {
        // A run that has ended cannot be started again, and a single turn gets no hooks.
        entry.summary.harness == *name
            && !entry.has_exited()
            && entry.grounds.has_had_turn
            && !entry.grounds.heard.contains(&Source::Hook)
    };
    let expects_hooks = has_hooks || definition.one_run.is_some();
    let loss = if setup.without.is_empty() {
        "`status` cannot show its task or model"
    } else {
        &setup.without
    };

    Ok(Some(if let Some((hook, version)) = unknown {
        Finding::Problem(
            format!(
                "{name}: version {version} does not know the hook {} in {path}, and may ignore all your settings there",
                hook.event
            ),
            rerun,
        )
    } else if let Some(hook) = installed.iter().find(is_lost) {
        Finding::Problem(
            format!(
                "{name}: the hooks in {path} are out of date: they call {}, which is gone",
                hook.executable
            ),
            rerun,
        )
    } else if let Some(hook) = noisy {
        Finding::Problem(
            format!("{name}: the hook {} in {path} adds lines to its JSON output", hook.event),
            rerun,
        )
    } else if let Some((key, path)) = file.switched_off(&installed).filter(|_| expects_hooks) {
        Finding::Advice(
            format!("{name}: hooks are switched off, so {loss}"),
            format!("change `{key}` in {}", path.display()),
        )
    } else if let Some(why) = why_no_hooks(definition).filter(|_| !has_hooks) {
        Finding::Advice(
            format!("{name}: no hooks are added for a run, since {why}, so {loss}"),
            rerun,
        )
    } else if let Some(fd) = pty::obstructing_descriptor().filter(|_| expects_hooks && !has_hooks) {
        Finding::Advice(
            format!(
                "{name}: this shell passes a pipe or a socket on as descriptor {fd}, which turns the hooks for each run off, so {loss}"
            ),
            format!("close it with `exec {fd}<&-` in the shell's start-up file, or {rerun}"),
        )
    } else if let Some(entry) = entries.iter().find(is_unheard).filter(|_| expects_hooks) {
        let text = format!(
            "{name}: `{}` has been through a turn, but its hooks were never heard, so {loss}",
            entry.name()
        );
        Finding::Advice(
            text,
            format!(
                "start it again; if that does not help, {rerun}, and see whether it waits for you to approve the hooks"
            ),
        )
    } else if has_hooks && !file.plan(Goal::Add(version))?.changes_nothing() {
        Finding::Advice(format!("{name}: the hooks in {path} work, but are out of date"), rerun)
    } else if has_hooks {
        Finding::Fine(format!("{name}: hooks are in {path}"))
    } else if expects_hooks {
        Finding::Fine(format!("{name}: hooks are added for each run"))
    } else {
        Finding::Advice(format!("{name}: it has no hooks, so {loss}"), rerun)
    }))
}
