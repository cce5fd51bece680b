//! The agents as aligned lines that fit a width. The message gets the room first, and each other
//! column is shown only if it then fits.

use crossterm::style::{Color, Stylize};
use unicode_segmentation::UnicodeSegmentation;
use unicode_width::UnicodeWidthStr;

use crate::channel::{Entry, Pane};
use crate::state::State;
use crate::text::{clean, cut};
use crate::title::duration;

const GAP: &str = "  ";
/// A longer message does not keep the other columns out.
const MESSAGE_CLAIM: usize = 72;
/// A long id is cut before the message gets less than this.
const MESSAGE_FLOOR: usize = 44;
const ID_FLOOR: usize = 18;
/// A topic or a branch is cut to this, unless there is room for all.
const COLUMN_CLAIM: usize = 32;
/// The least room in which a topic follows its message.
const TOPIC_FLOOR: usize = 12;
const BEFORE_TOPIC: &str = " · ";

pub struct Table<'a> {
    entries: &'a [Entry],
    idle_shells: usize,
}

struct Column {
    heading: &'static str,
    cells: Vec<String>,
    width: usize,
}

impl Column {
    fn new(heading: &'static str, cells: impl Iterator<Item = String>) -> Self {
        let cells: Vec<String> = cells.collect();
        let widest = cells.iter().map(|cell| cell.width()).max().filter(|&width| width > 0);
        Self { heading, width: widest.map_or(0, |width| width.max(heading.len())), cells }
    }

    /// The heading is row 0.
    fn padded(&self, row: usize) -> String {
        let text = row.checked_sub(1).map_or(self.heading, |row| &self.cells[row]);
        let text =
            if self.heading == "ID" { cut_id(text, self.width) } else { cut(text, self.width) };
        format!("{text}{}{GAP}", " ".repeat(self.width.saturating_sub(text.width())))
    }
}

impl<'a> Table<'a> {
    pub fn of(entries: &'a [Entry], idle_shells: usize) -> Self {
        Self { entries, idle_shells }
    }

    /// The heading, then a line for each agent.
    pub fn lines(&self, limit: usize, colour: bool) -> Vec<String> {
        let plural = if self.idle_shells == 1 { "" } else { "s" };
        let shells = (self.idle_shells > 0)
            .then(|| cut(&format!("({} idle shell{plural} not shown)", self.idle_shells), limit));
        if self.entries.is_empty() {
            return [cut("No agents. Start one with `ray-wrap -- claude`.", limit)]
                .into_iter()
                .chain(shells)
                .collect();
        }
        let messages: Vec<String> = self.entries.iter().map(|it| it.summary.words()).collect();
        let columns = self.columns(&messages, limit);
        let start = |row| columns.iter().map(|column| column.padded(row)).collect::<String>();
        let room = limit.saturating_sub(start(0).width());
        let has_topics = columns.iter().any(|column| column.heading == "TOPIC");
        let rows = (1..).zip(self.entries).zip(&messages).map(|((row, entry), message)| {
            let topic = if has_topics { String::new() } else { topic(entry) };
            let (message, topic) = message_and_topic(message, &topic, room);
            let line = start(row) + &message;
            let line = cut(if topic.is_empty() { line.trim_end() } else { &line }, limit);
            if colour { coloured(entry, &line, &topic) } else { line + &topic }
        });
        [cut(&(start(0) + "MESSAGE"), limit)].into_iter().chain(rows).chain(shells).collect()
    }

    /// The columns before the message.
    fn columns(&self, messages: &[String], limit: usize) -> Vec<Column> {
        let column = |heading, cell: &dyn Fn(&Entry) -> String| {
            Column::new(heading, self.entries.iter().map(cell))
        };
        let now = crate::os::clock::now();
        let state = column("STATE", &state);
        let age = column("FOR", &|it| duration(now.saturating_sub(it.summary.since).as_secs()));
        let mut id = column("ID", &Entry::id);
        let room = limit.saturating_sub(state.width + age.width + 3 * GAP.len());
        let wanted = messages.iter().map(|it| it.width()).fold("MESSAGE".len(), usize::max);
        id.width = id.width.min(room.saturating_sub(wanted.min(MESSAGE_FLOOR)).max(ID_FLOOR));
        let mut room = room.saturating_sub(id.width + wanted.min(MESSAGE_CLAIM));
        let is_ample = room > 6 * COLUMN_CLAIM;
        let mut admit = |column: &dyn Fn() -> Column| {
            let mut column = (room > GAP.len() + "HOST".len()).then(column)?;
            column.width = if is_ample { column.width } else { column.width.min(COLUMN_CLAIM) };
            room = room.checked_sub(column.width + GAP.len()).filter(|_| column.width > 0)?;
            Some(column)
        };
        // The optional columns are admitted in the order of their worth.
        let phase = admit(&|| column("PHASE", &|it| it.summary.phase.clone()));
        let host = admit(&|| column("HOST", &|it| it.summary.host.clone()));
        let topics = admit(&|| column("TOPIC", &topic));
        // The topics get what is left beside each message, if they have no column.
        let is_full = topics.is_none() && self.entries.iter().any(|it| !topic(it).is_empty());
        let mut admit = |column: &dyn Fn() -> Column| if is_full { None } else { admit(column) };
        let pane = admit(&|| {
            let locations = crate::tmux::locations(self.entries);
            let cell = |pane: &Pane| locations.get(pane).unwrap_or(&pane.id).clone();
            column("PANE", &|it| it.pane.as_ref().map(cell).unwrap_or_default())
        });
        let harness = admit(&|| column("HARNESS", &|it| it.summary.harness.clone()));
        let branch = admit(&|| column("BRANCH", &|it| clean(&it.place.branch)));
        let columns =
            [Some(state), Some(id), Some(age), host, phase, harness, branch, pane, topics];
        columns.into_iter().flatten().collect()
    }
}

/// A reply that asks is told from a dialog, which blocks the agent.
fn state_word(entry: &Entry) -> &'static str {
    if entry.summary.is_soft() { "reply" } else { entry.summary.state.name() }
}

pub fn state(entry: &Entry) -> String {
    let marks = [
        (entry.has_exited(), " (exited)"),
        (entry.background.is_some(), " (background)"),
        (entry.summary.is_muted, " (muted)"),
    ];
    let marks = marks.into_iter().filter_map(|(applies, mark)| applies.then_some(mark));
    [state_word(entry)].into_iter().chain(marks).collect()
}

/// The harness's title for the conversation, or else the task.
pub fn topic(entry: &Entry) -> String {
    let mut texts = [&entry.summary.title, &entry.summary.task].into_iter();
    texts.find(|text| !text.is_empty() && **text != entry.name()).cloned().unwrap_or_default()
}

/// The message, and as much of the topic as fits after it.
fn message_and_topic(message: &str, topic: &str, room: usize) -> (String, String) {
    let left = room.saturating_sub(message.width() + BEFORE_TOPIC.width());
    let topic = match message {
        _ if topic.is_empty() => String::new(),
        "" => cut(topic, room),
        _ if left >= TOPIC_FLOOR.min(topic.width()) => BEFORE_TOPIC.to_owned() + &cut(topic, left),
        _ => String::new(),
    };
    (cut(message, room), topic)
}

fn coloured(entry: &Entry, line: &str, topic: &str) -> String {
    let colour = match entry.summary.state {
        State::Error => Color::DarkRed,
        State::Question if entry.summary.is_soft() => Color::DarkMagenta,
        State::Question => Color::DarkYellow,
        State::Working => Color::DarkCyan,
        State::Done => Color::DarkGreen,
        State::Idle => Color::Reset,
    };
    let word = state_word(entry);
    let topic = if topic.is_empty() { String::new() } else { topic.dim().to_string() };
    match line.strip_prefix(word) {
        Some(rest) => format!("{}{rest}{topic}", word.with(colour)),
        None => format!("{line}{topic}"),
    }
}

/// Ids tend to differ at their ends, so the middle goes.
fn cut_id(id: &str, limit: usize) -> String {
    if id.width() <= limit {
        return id.to_owned();
    }
    let mut used = 0;
    let end = id.grapheme_indices(true).rev().take_while(|(_, cluster)| {
        used += cluster.width();
        used <= limit / 2
    });
    let (start, end) = id.split_at(end.last().map_or(id.len(), |(at, _)| at));
    cut(start, limit - end.width()) + end
}
