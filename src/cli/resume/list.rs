//! The list of what was cut off, as a table and as JSON.

use std::path::Path;

use anyhow::Result;
use serde_json::{Value, json};
use unicode_width::UnicodeWidthStr;

use super::Listed;
use crate::cli::say;
use crate::os::{self, clock};
use crate::state::Left;
use crate::text::{clean, cut, cut_start};
use crate::{pty, title};

const HEADINGS: [&str; 7] = ["ID", "NAME", "HARNESS", "LEFT", "AGE", "DIRECTORY", "TOPIC"];
/// The widest that a column gets. The topic has the rest of the line.
const WIDTH_LIMITS: [usize; 6] = [8, 14, 8, 7, 6, 16];
const DIRECTORY: usize = 5;
const GAP: &str = "  ";
const INDENT: &str = "    ";
const USUAL_WIDTH: usize = 80;

/// The last loss comes last, nearest the prompt.
pub fn print(listed: &[Listed]) -> Result<()> {
    let all: Vec<&Listed> = listed.iter().rev().collect();
    let mut lines = table(&all).into_iter();
    lines.next().map(say).transpose()?;
    for (at, (one, line)) in all.iter().zip(lines).enumerate() {
        let is_first = at == 0 || all[at - 1].loss != one.loss;
        if is_first && all[0].loss != Some(1) {
            say(match one.loss {
                Some(1) => "-- lost last",
                Some(_) => "-- lost earlier",
                None => "-- sent to the background",
            })?;
        }
        say(line)?;
        let missing = one.plan.missing.iter().map(|missing| format!("asks first: {missing}"));
        for note in missing.chain(notes(one)) {
            wrap(&clean(&note), width() - INDENT.len())
                .iter()
                .try_for_each(|line| say(format!("{INDENT}{line}")))?;
        }
    }
    Ok(say("\n`ray-wrap resume NAME` runs one here; `--all` opens a tab for each lost last.")?)
}

/// What the user has to know, though there is no need to ask.
pub fn notes(Listed { conversation, plan, background, .. }: &Listed) -> Vec<String> {
    let way = if plan.lister.is_some() {
        "it is opened only if no other session has its title"
    } else if plan.selector.is_empty() {
        "choose it with the harness's own command"
    } else {
        "choose it in the picker"
    };
    let unknown = conversation.session.is_none();
    let launch = &conversation.launch;
    // An entry of version 1 does not say why it dropped a flag.
    let has_dropped = !launch.dropped_flags.is_empty() && launch.missing.is_empty();
    let notes = [
        background.map(|state| format!("it is in its harness's background ({})", state.name())),
        unknown.then(|| format!("its id is not known for sure, so {way}")),
        has_dropped.then(|| format!("not carried over: {}", launch.dropped_flags.join(" "))),
    ];
    notes.into_iter().flatten().collect()
}

/// The headings, and a line for each.
pub fn table(listed: &[&Listed]) -> Vec<String> {
    let rows: Vec<[String; 7]> = [HEADINGS.map(str::to_owned)]
        .into_iter()
        .chain(listed.iter().map(|it| cells(it)))
        .collect();
    let spare = width().saturating_sub(USUAL_WIDTH) / 4;
    let widths = std::array::from_fn::<_, 6, _>(|column| {
        let widest = rows.iter().map(|row| row[column].width()).max().unwrap_or(0);
        widest.min(WIDTH_LIMITS[column] + spare)
    });
    let line = |row: &[String; 7]| {
        let mut line = String::new();
        for (column, (cell, &width)) in row.iter().zip(&widths).enumerate() {
            let cell = if column == DIRECTORY { cut_start(cell, width) } else { cut(cell, width) };
            line += &format!("{cell}{}{GAP}", " ".repeat(width.saturating_sub(cell.width())));
        }
        cut((line + &row[6]).trim_end(), width())
    };
    rows.iter().map(line).collect()
}

fn cells(Listed { conversation: it, .. }: &Listed) -> [String; 7] {
    let age = title::duration(clock::unix_seconds(clock::now()).saturating_sub(it.time));
    let directory = from_home(&it.directory);
    [&it.id, &it.name, &it.harness, left(it.left), &age, &directory, &it.topic].map(clean)
}

fn left(left: Left) -> &'static str {
    match left {
        Left::Idle => "idle",
        Left::Done => "done",
        Left::Reply => "asking",
        Left::Error => "error",
        Left::Working | Left::Dialog => "working",
    }
}

pub fn from_home(path: &Path) -> String {
    let below =
        os::home().and_then(|home| Some(Path::new("~").join(path.strip_prefix(home).ok()?)));
    below.as_deref().unwrap_or(path).components().as_path().display().to_string()
}

pub fn object(Listed { conversation, plan, loss, background, .. }: &Listed) -> Value {
    json!({
        "id": conversation.id,
        "name": conversation.name,
        "harness": conversation.harness,
        "directory": conversation.directory.to_string_lossy(),
        "topic": Some(&conversation.topic).filter(|topic| !topic.is_empty()),
        "since": conversation.time,
        "loss": loss,
        "background": background.is_some(),
        "left": left(conversation.left),
        "session_id": conversation.session,
        "command": plan.command,
        "variables": plan.variables,
        "missing": plan.missing,
        "dropped_flags": conversation.launch.dropped_flags,
    })
}

fn width() -> usize {
    pty::window_size().map_or(USUAL_WIDTH, |(columns, _)| usize::from(columns).max(USUAL_WIDTH / 2))
}

fn wrap(text: &str, limit: usize) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for word in text.split(' ') {
        match lines.last_mut().filter(|line| line.width() + 1 + word.width() <= limit) {
            Some(line) => *line += &format!(" {word}"),
            None => lines.push(cut_start(word, limit)),
        }
    }
    lines
}
