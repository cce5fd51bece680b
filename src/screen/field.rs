//! Learns the input from where the user's typing lands.

use std::sync::Arc;

use super::look::Look;
use super::view::{Row, View};

/// The most rows with text below an input that only its cursor shows. An editor has more.
const FOOTER_ROWS: usize = 6;

#[derive(Default)]
pub struct Field {
    /// Where a prompt was last sent from.
    known: Option<Landing>,
    /// Where the present draft has landed, if that is somewhere else.
    trial: Option<Landing>,
    /// While the user types: the last look before they began.
    before: Option<Arc<Look>>,
}

/// How the input's first row looks, whatever is in it.
struct Landing {
    start: usize,
    has_footer: bool,
    /// What stands before the draft: `❯`, `User:`, or nothing.
    lead: String,
    /// The row with no draft in it.
    empty: String,
    /// The first character of the present draft, which stands in for a lead where there is none.
    initial: Option<char>,
}

impl Landing {
    /// Typing has put the row at `at` in the place of one that was there `before`.
    fn of(view: &View, at: usize, before: &Look) -> Option<Self> {
        let (row, old) = (&view.rows[at], before.view.rows.get(at)?);
        let first = |text: &str| text.split(' ').next().unwrap_or_default().to_owned();
        let lead = if row.text.starts_with(old.left_part()) {
            old.left_part().to_owned()
        } else {
            // The typing has taken a placeholder's place, and has left the sign before it.
            Some(first(&old.text)).filter(|word| *word == first(&row.text)).unwrap_or_default()
        };
        // Words before the typing are a script's question, unless they are a chat's `You:`, or
        // were known as an input, as `(Pdb)` is.
        let is_question =
            lead.contains(char::is_alphabetic) && (lead.contains([' ', '?']) || !view.expects_keys);
        (!is_question || before.draft_row == Some(at)).then(|| Self {
            start: row.start,
            has_footer: view.has_footer(at),
            initial: row.text.chars().next(),
            empty: old.text.clone(),
            lead,
        })
    }

    /// What follows the lead, whose figures may have changed, as in `[2]>`.
    fn draft_in<'a>(&self, row: &'a Row) -> Option<&'a str> {
        // A drawn cursor may push a placeholder one column on.
        let is_placed = row.start.abs_diff(self.start) <= usize::from(self.lead.is_empty());
        if row.text.is_empty() || !is_placed {
            return None;
        }
        if self.lead.is_empty() {
            let is_draft = self.initial.is_some_and(|initial| row.text.starts_with(initial));
            return (row.text == self.empty).then_some("").or(is_draft.then_some(&row.text));
        }
        let mut parts = self.lead.split(char::is_numeric);
        let rest = parts.try_fold(&*row.text, |rest, part| {
            rest.trim_start_matches(char::is_numeric).strip_prefix(part)
        });
        rest.map(str::trim_start).filter(|rest| rest.len() < row.text.len())
    }

    fn is_at(&self, view: &View, at: usize) -> bool {
        let has_only_cursor = self.lead.is_empty()
            && view.shows_cursor
            && view.cursor == (at, self.start)
            && (1..=FOOTER_ROWS).contains(&view.filled_below(at));
        self.has_footer && (has_only_cursor || self.draft_in(&view.rows[at]).is_some())
    }
}

impl Field {
    /// `is_typing` says that keys have just been pressed, while nothing else changes the screen.
    pub fn learn(&mut self, last: &Arc<Look>, view: &View, is_typing: bool) {
        self.trial.take_if(|trial| view.rows.iter().all(|row| trial.draft_in(row).is_none()));
        self.before = is_typing.then(|| self.before.take().unwrap_or_else(|| Arc::clone(last)));
        let (Some(before), None) = (&self.before, &self.trial) else { return };
        let old = &before.view.rows;
        let is_new = |(_, row): &(usize, &Row)| old.iter().all(|old| old.text != row.text);
        let changed: Vec<_> = view.filled(0..view.rows.len()).filter(is_new).collect();
        // A menu of commands can push the known input up, and take its row (kimi-pace).
        if changed.iter().any(|(_, row)| self.has_lead_of(row)) {
            return;
        }
        // Hints come and go with a draft, so something has to single its row out. Beside a known
        // input, a lone change is the program's own.
        let is_alone = changed.len() == 1 && before.draft_row.is_none();
        let places = changed.into_iter().filter_map(|(at, _)| {
            let place = Landing::of(view, at, before)?;
            let is_in_input = Some(at) == before.draft_row;
            let rank = [is_in_input, at == view.cursor.0, is_alone];
            rank.contains(&true).then_some((rank, place))
        });
        self.trial = places.max_by_key(|&(rank, _)| rank).map(|(_, place)| place);
    }

    /// The user has pressed Enter, which has sent a prompt or else has answered something.
    pub fn enter(&mut self, is_sent: bool) {
        let trial = self.trial.take();
        if is_sent {
            self.known =
                trial.or(self.known.take()).map(|place| Landing { initial: None, ..place });
        }
    }

    /// What this row holds, if it has the input's look.
    pub fn draft_in<'a>(&self, row: &'a Row) -> Option<&'a str> {
        self.places().find_map(|place| place.draft_in(row))
    }

    pub fn has_lead_of(&self, row: &Row) -> bool {
        self.places().any(|place| !place.lead.is_empty() && place.draft_in(row).is_some())
    }

    /// Whether that row is the input, for one with a footer, which needs no cursor.
    pub fn is_at(&self, view: &View, at: usize) -> bool {
        self.places().any(|place| place.is_at(view, at))
    }

    fn places(&self) -> impl Iterator<Item = &Landing> {
        self.trial.iter().chain(&self.known)
    }
}
