//! The agents as aligned lines that fit a width.

use crossterm::style::{Color, Stylize};
use unicode_segmentation::UnicodeSegmentation;
use unicode_width::UnicodeWidthStr;

use crate::channel::Entry;
use crate::state::State;
use crate::title::duration;

const HEADINGS: [&str; 10] =
    ["STATE", "NAME", "HOST", "PHASE", "HARNESS", "BRANCH", "FOR", "WHERE", "TOPIC", "MESSAGE"];
/// These are never cut, since other commands take them.
const WHOLE: [&str; 2] = ["STATE", "WHERE"];
const GAP: &str = "  ";
/// The message and the topic give way first, down to this; then whichever column is widest.
const MESSAGE_FLOOR: usize = 16;

type Cells = [String; HEADINGS.len()];

pub struct Table {
    rows: Vec<(State, Cells)>,
    idle_shells: usize,
}

impl Table {
    pub fn of(entries: &[Entry], idle_shells: usize) -> Self {
        let (locations, now) = (crate::tmux::locations(entries), crate::os::clock::now());
        let row = |entry: &Entry| {
            let summary = &entry.summary;
            let pane =
                entry.pane.as_ref().map(|pane| locations.get(pane).unwrap_or(&pane.id).as_str());
            let tty = entry.tty.as_deref().map(|tty| tty.trim_start_matches("/dev/"));
            let cells = [
                format!(
                    "{}{}{}",
                    summary.state.name(),
                    if entry.has_exited() { " (exited)" } else { "" },
                    if summary.is_muted { " (muted)" } else { "" }
                ),
                entry.name(),
                summary.host.clone(),
                summary.phase.clone(),
                summary.harness.clone(),
                crate::text::clean(&entry.place.branch),
                duration(now.saturating_sub(summary.since).as_secs()),
                pane.or(tty).map_or_else(|| entry.handle(), crate::text::clean),
                [&summary.title, &summary.task]
                    .into_iter()
                    .find(|text| !text.is_empty() && **text != entry.name())
                    .cloned()
                    .unwrap_or_default(),
                summary.words().to_owned(),
            ];
            (summary.state, cells)
        };
        Self { rows: entries.iter().map(row).collect(), idle_shells }
    }

    /// The heading, then a line for each agent.
    pub fn lines(&self, limit: usize, colour: bool) -> Vec<String> {
        let plural = if self.idle_shells == 1 { "" } else { "s" };
        let shells = (self.idle_shells > 0)
            .then(|| cut(&format!("({} idle shell{plural} not shown)", self.idle_shells), limit));
        if self.rows.is_empty() {
            return [cut("No agents. Start one with `ray-wrap -- claude`.", limit)]
                .into_iter()
                .chain(shells)
                .collect();
        }
        let widths = self.widths(limit);
        let line = |cells: &Cells| {
            let padded =
                cells.iter().zip(widths).filter(|&(_, width)| width > 0).map(|(cell, width)| {
                    let text = cut(cell, width);
                    format!("{text}{}", " ".repeat(width.saturating_sub(text.width())))
                });
            cut(padded.collect::<Vec<_>>().join(GAP).trim_end(), limit)
        };
        let rows = self.rows.iter().map(|(state, cells)| {
            let line = line(cells);
            match (line.strip_prefix(state.name()), colour_of(*state).filter(|_| colour)) {
                (Some(rest), Some(colour)) => format!("{}{rest}", state.name().with(colour)),
                _ => line,
            }
        });
        [line(&HEADINGS.map(str::to_owned))].into_iter().chain(rows).chain(shells).collect()
    }

    fn widths(&self, limit: usize) -> [usize; HEADINGS.len()] {
        let mut widths: [usize; HEADINGS.len()] = std::array::from_fn(|column| {
            let cells = self.rows.iter().map(|(_, cells)| cells[column].width());
            cells
                .max()
                .filter(|&width| width > 0)
                .map_or(0, |width| width.max(HEADINGS[column].len()))
        });
        let gaps = widths.iter().filter(|&&width| width > 0).count().saturating_sub(1);
        let excess = |widths: &[usize]| {
            widths.iter().sum::<usize>().saturating_sub(limit.saturating_sub(GAP.len() * gaps))
        };
        for _ in 0..excess(&widths) {
            let may_shrink =
                |&column: &usize| widths[column] > 1 && !WHOLE.contains(&HEADINGS[column]);
            let is_long_text =
                |column: usize| column + 2 >= widths.len() && widths[column] > MESSAGE_FLOOR;
            let widest = (0..widths.len())
                .filter(may_shrink)
                .max_by_key(|&column| (is_long_text(column), widths[column]));
            let Some(widest) = widest else { break };
            widths[widest] -= 1;
        }
        widths
    }
}

fn colour_of(state: State) -> Option<Color> {
    match state {
        State::Error => Some(Color::DarkRed),
        State::Question => Some(Color::DarkYellow),
        State::Working => Some(Color::DarkCyan),
        State::Done => Some(Color::DarkGreen),
        State::Idle => None,
    }
}

/// At most `limit` columns, the closing `…` included.
pub fn cut(text: &str, limit: usize) -> String {
    if text.width() <= limit {
        return text.to_owned();
    }
    let mut used = 1;
    let kept = text.graphemes(true).take_while(|cluster| {
        used += cluster.width();
        used <= limit
    });
    kept.chain((limit > 0).then_some("…")).collect()
}
