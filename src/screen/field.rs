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
    is_boxed: bool,
    has_footer: bool,
    /// What stands before the draft: `❯`, `User:`, or nothing.
    lead: String,
    /// The row with no draft in it.
    empty: String,
    /// The first character of the present draft, which stands in for a lead where there is none.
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
        (!is_question).then(|| Self {
            start: row.start,
            is_boxed: row.is_boxed,
            has_footer: view.has_footer(at),
            initial: row.text.chars().next().filter(|_| lead.is_empty()),
            empty: old.text.clone(),
            lead,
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
            && (1..=FOOTER_ROWS).contains(&view.filled_below(at));
        (self.is_boxed || self.has_footer)
            && (has_only_cursor || self.draft_in(&view.rows[at]).is_some())
    }
}

impl Field {
    /// `is_typing` says that keys have just been pressed, while nothing else changes the screen.
    pub fn learn(&mut self, last: &Arc<Look>, view: &View, is_typing: bool) {
        self.trial.take_if(|trial| view.rows.iter().all(|row| trial.draft_in(row).is_none()));
        self.before = is_typing.then(|| self.before.take().unwrap_or_else(|| Arc::clone(last)));
        let (Some(before), None) = (&self.before, &self.trial) else { return };
        let old = &before.view.rows;
        let is_new = |&(at, row): &(usize, &Row)| {
            at < old.len() && old.iter().all(|old| old.text != row.text)
        };
        let changed: Vec<_> = view.filled(0..view.rows.len()).filter(is_new).collect();
        if changed.iter().any(|(_, row)| self.has_lead_of(row)) {
            return;
        }
        // Hints come and go with a draft, so something has to single its row out.
        let is_alone = changed.len() == 1;
        let places = changed.into_iter().filter_map(|(at, _)| {
            let place = Landing::of(view, at, &old[at])?;
            let has_sign = !place.lead.is_empty() && !place.lead.contains(char::is_alphanumeric);
            let is_in_input = Some(at) == before.draft_row;
            let rank = [is_in_input, at == view.cursor.0, has_sign || is_alone];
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

    /// Whether the row is the prompt that was `sent`, perhaps after a sign, a label or the input's
    /// own lead.
    pub fn repeats(&self, row: &Row, sent: &str) -> bool {
        let text = row.left_part();
        let Some((before, after)) = text.split_once(sent).filter(|_| !sent.is_empty()) else {
            return false;
        };
        let is_lead = before.is_empty()
            || before.trim_end().split(' ').count() == 1
                && before.ends_with(' ')
                && !before.trim_end().ends_with(|c: char| c.is_ascii_alphanumeric());
        // `Hello!` is the reply to `Hello`.
        let is_whole = after.len() < 4 && (!after.contains(['!', '.']));
        is_whole && (is_lead || self.draft_in(row).is_some_and(|it| it.starts_with(sent)))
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
