//! Learns the input from the user's typing: where that lands, and which rows move with it.

use super::input::has_footer;
use super::layout::{filled, letters};
use super::{Layout, Row, View};

/// How many rows above the input may belong to it.
const HEADING_ROWS: usize = 6;

#[derive(Default)]
pub struct Field {
    /// Where a prompt was last sent from.
    known: Option<Landing>,
    /// Where the present draft has landed, if that is somewhere else.
    trial: Option<Landing>,
    /// The rows of the last look before the user began to type.
    before: Vec<Row>,
    /// The draft's row at that look, and at the last.
    row_before: Option<usize>,
    row: Option<usize>,
    /// The letters of the last rows above the input, nearest first: now, and at the last prompt.
    above: Vec<String>,
    above_prompt: Vec<String>,
    /// The letters of those that belong to the input, as a mode's name or an invitation does.
    heading: Vec<String>,
    prompts: usize,
}

/// Where the keys that have just been pressed may have landed.
#[derive(Clone, Copy, PartialEq)]
pub enum Typing {
    Nowhere,
    /// As when the user types ahead, while other rows change by themselves.
    InInput,
    Anywhere,
}

/// How the input's first row looks, whatever is in it.
struct Landing {
    row: usize,
    start: usize,
    is_boxed: bool,
    has_footer: bool,
    /// What stands before the draft: `❯`, `User:`, or nothing.
    lead: String,
    /// The row with no draft in it.
    empty: String,
    /// Where it has no lead, the first character of the present draft stands in for one.
    initial: Option<char>,
}

impl Landing {
    /// `old` is the row in whose place typing has put the one at `at`.
    fn of(view: &View, at: usize, old: &Row) -> Option<Self> {
        let row = &view.rows[at];
        let first = |text: &str| text.split(' ').next().unwrap_or_default().to_owned();
        let is_sign = |word: &String| !word.ends_with(|c: char| c.is_ascii_alphanumeric());
        let lead = match row.text.starts_with(old.left_part()) {
            true => old.left_part().to_owned(),
            false => Some(first(&old.text))
                .filter(|word| is_sign(word) && *word == first(&row.text))
                .unwrap_or_default(),
        };
        // Words before the typing are a script's question, unless they are a chat's `You:`.
        let is_question =
            lead.contains(char::is_alphabetic) && (lead.contains([' ', '?']) || !view.expects_keys);
        (!is_question && (old.text.is_empty() || old.start.abs_diff(row.start) <= 1)).then(|| {
            Self {
                row: at,
                start: row.start,
                is_boxed: row.is_boxed,
                has_footer: has_footer(view, at),
                initial: row.text.chars().next().filter(|_| lead.is_empty()),
                empty: old.text.clone(),
                lead,
            }
        })
    }

    /// What follows the lead, whose figures may have changed, as in `[2]>`.
    fn draft_in<'a>(&self, row: &'a Row) -> Option<&'a str> {
        // A drawn cursor may push a placeholder one column on.
        let is_placed = row.start.abs_diff(self.start) <= usize::from(self.lead.is_empty());
        if row.text.is_empty() || !is_placed || row.is_boxed != self.is_boxed {
            return None;
        }
        if self.lead.is_empty() {
            let is_draft = self.initial.is_some_and(|initial| row.text.starts_with(initial));
            return (row.text == self.empty).then_some("").or(is_draft.then_some(&row.text));
        }
        let mut parts = self.lead.split(char::is_numeric).filter(|part| !part.is_empty());
        let rest = parts.try_fold(&*row.text, |rest, part| {
            rest.trim_start_matches(char::is_numeric).strip_prefix(part)
        });
        rest.map(str::trim_start).filter(|rest| rest.len() < row.text.len())
    }

    fn is_at(&self, view: &View, at: usize) -> bool {
        let has_only_cursor = self.lead.is_empty()
            && view.shows_cursor
            && view.cursor == (at, self.start)
            && has_footer(view, at);
        let row = &view.rows[at];
        let has_only_box = self.is_boxed
            && at == self.row
            && row.is_boxed
            && row.text.is_empty()
            && view.is_under_rule(at);
        (self.is_boxed || self.has_footer)
            && (has_only_cursor || has_only_box || self.draft_in(row).is_some())
    }
}

impl Field {
    pub fn learn(&mut self, view: &View, typing: Typing) {
        self.trial.take_if(|trial| view.rows.iter().all(|row| trial.draft_in(row).is_none()));
        if typing == Typing::Nowhere {
            self.row_before = self.row;
            return self.before.clone_from(&view.rows);
        }
        if self.trial.is_some() {
            return;
        }
        let is_new = |&(at, row): &(usize, &Row)| {
            at < self.before.len() && self.before.iter().all(|old| old.text != row.text)
        };
        let changed: Vec<_> = filled(view, 0..view.rows.len()).filter(is_new).collect();
        if changed.iter().any(|(_, row)| self.has_lead_of(row)) {
            return;
        }
        // Hints come and go with a draft, so something has to single its row out.
        let is_alone = changed.len() == 1;
        let places = changed.into_iter().filter_map(|(at, _)| {
            let place = Landing::of(view, at, &self.before[at])?;
            let has_sign = !place.lead.is_empty() && !place.lead.contains(char::is_alphanumeric);
            let is_in_input = Some(at) == self.row_before;
            let rank = [is_in_input, at == view.cursor.0, has_sign || is_alone];
            (is_in_input || typing == Typing::Anywhere && rank.contains(&true))
                .then_some((rank, place))
        });
        self.trial = places.max_by_key(|&(rank, _)| rank).map(|(_, place)| place);
    }

    /// The user has pressed Enter, which has sent a prompt or else has answered something.
    pub fn enter(&mut self, is_sent: bool) {
        let trial = self.trial.take();
        if is_sent {
            self.known =
                trial.or(self.known.take()).map(|place| Landing { initial: None, ..place });
            self.above_prompt = std::mem::take(&mut self.above);
            self.prompts += 1;
        }
    }

    /// The rows of the heading. The conversation ends up above a prompt's echo, so what stood above
    /// the input and is not found there has moved with the input.
    pub fn heading(&mut self, layout: &Layout) -> Vec<usize> {
        let above = layout.status().take(HEADING_ROWS).map(|(at, row)| (at, letters(&row.text)));
        let above: Vec<(usize, String)> = above.collect();
        if !self.above_prompt.is_empty()
            && let Some(echo) = layout.echo
        {
            let mut moved = std::mem::take(&mut self.above_prompt);
            let earlier: Vec<String> =
                filled(layout.view, 0..echo).map(|(_, row)| letters(&row.text)).collect();
            let kept = moved.iter().position(|row| !row.is_empty() && earlier.contains(row));
            // With none in sight, the conversation may only have scrolled away.
            if let Some(count) = kept.or((self.prompts == 1).then_some(HEADING_ROWS)) {
                moved.truncate(count);
                moved.retain(|row| !row.is_empty());
                self.heading = moved;
            }
        }
        let rows = above.iter().filter(|(_, row)| self.heading.contains(row)).map(|&(at, _)| at);
        let rows = rows.collect();
        self.row = layout.draft_row();
        // The echo of a prompt that is sent again cannot be told from the one before.
        let is_repeat = |(_, row): (usize, &Row)| row.text.contains(layout.draft);
        if let Some(input) = &layout.input {
            let is_fresh = !filled(layout.view, 0..input.start).any(is_repeat);
            self.above = above.into_iter().filter(|_| is_fresh).map(|(_, row)| row).collect();
        }
        rows
    }

    /// What this row holds, if it has the input's look.
    pub fn draft_in<'a>(&self, row: &'a Row) -> Option<&'a str> {
        self.places().find_map(|place| place.draft_in(row))
    }

    /// Whether this row has the look of the input with no draft in it.
    pub fn is_empty(&self, row: &Row) -> bool {
        row.text.is_empty()
            || self.places().any(|place| row.text == place.empty || place.draft_in(row) == Some(""))
    }

    pub fn has_lead_of(&self, row: &Row) -> bool {
        self.places().any(|place| !place.lead.is_empty() && place.draft_in(row).is_some())
    }

    /// Whether that row is the input, for one with a box or a footer, which needs no cursor.
    pub fn is_at(&self, view: &View, at: usize) -> bool {
        self.places().any(|place| place.is_at(view, at))
    }

    fn places(&self) -> impl Iterator<Item = &Landing> {
        self.trial.iter().chain(&self.known)
    }
}
