//! One look at the screen: its rows as text, with the little that is needed of their style.

use std::ops::Range;

use avt::{Color, Pen};

use super::clusters::Clusters;
use super::panel;

#[derive(Clone, Debug, Default)]
pub struct View {
    pub rows: Vec<Row>,
    pub columns: usize,
    /// The cursor's row and column.
    pub cursor: (usize, usize),
    pub shows_cursor: bool,
    pub is_alternate: bool,
    /// The program has switched on modes that only one which reads keys would.
    pub expects_keys: bool,
    /// A panel that lies over the rows: the number of its first row, and its own part of each.
    pub panel: Option<(usize, Vec<Row>)>,
}

#[derive(Clone, Debug, Default)]
pub struct Row {
    /// The text, without the spaces and the borders at its sides.
    pub text: String,
    /// The columns at which that text begins and ends.
    pub start: usize,
    pub end: usize,
    /// The text goes on in the next row.
    pub is_wrapped: bool,
    /// A border runs down its left side.
    pub is_boxed: bool,
    /// The row's border, its first character or its first letter is red.
    pub is_red: bool,
    /// The style of its first letter.
    pub pen: Pen,
    /// A digest of its colours, which are all that some spinners change.
    pub colours: u64,
    /// The row's letters lie on more than one background, as where one button is selected.
    pub has_highlight: bool,
    /// Every `?` in it has a colour of its own, as code has.
    pub has_only_coloured_marks: bool,
}

impl View {
    /// The rows in this range that have any text.
    pub fn filled(
        &self,
        rows: Range<usize>,
    ) -> impl DoubleEndedIterator<Item = (usize, &Row)> + Clone {
        rows.filter_map(|at| Some((at, self.rows.get(at).filter(|row| !row.text.is_empty())?)))
    }

    pub fn filled_below(&self, at: usize) -> usize {
        self.filled(at + 1..self.rows.len()).count()
    }

    /// Whether anything is below an input that begins at `at`, but for more of its draft.
    pub fn has_footer(&self, at: usize) -> bool {
        let is_draft = |below: usize| self.shows_cursor && below <= self.cursor.0;
        self.filled(at + 1..self.rows.len()).any(|(below, row)| row.is_rule() || !is_draft(below))
    }

    /// Whether a rule stands above this row, other than the last border of a table or a box.
    pub fn is_under_rule(&self, at: usize) -> bool {
        let above = at.checked_sub(1).and_then(|above| self.rows.get(above));
        above.is_some_and(|row| row.is_rule() && !row.text.starts_with(['└', '╰', '┗', '╚']))
    }

    pub fn is_over_rule(&self, at: usize) -> bool {
        self.rows.get(at + 1).is_some_and(Row::is_rule)
    }

    pub fn of(terminal: &avt::Terminal, clusters: &Clusters) -> Self {
        let position = terminal.cursor_position();
        let screen = terminal.screen();
        let cells: Vec<&[avt::Cell]> = screen.visible_rows().map(|row| row.cells()).collect();
        let panel = panel::find(&cells).map(|(rows, columns)| {
            let part = |row: &&[avt::Cell]| Row::of(&row[columns.clone()], clusters);
            (rows.start, cells[rows].iter().map(part).collect())
        });
        Self {
            rows: cells.iter().map(|row| Row::of(row, clusters)).collect(),
            panel,
            columns: terminal.size().0,
            cursor: (position.row.try_into().unwrap_or(0), position.col),
            shows_cursor: terminal.cursor().visible,
            is_alternate: terminal.active_screen_kind() == avt::ScreenKind::Alternate,
            expects_keys: false,
        }
    }
}

impl Row {
    fn of(cells: &[avt::Cell], clusters: &Clusters) -> Self {
        let is_content = |cell: &avt::Cell| !cell.char().is_whitespace() && !is_side(cell.char());
        let first_drawn = cells.iter().find(|cell| !cell.char().is_whitespace());
        let is_boxed = first_drawn.is_some_and(|cell| is_side(cell.char()));
        let Some(start) = cells.iter().position(is_content) else {
            return Self { is_boxed, ..Self::default() };
        };
        let end = cells.iter().rposition(is_content).map_or(start, |last| last + 1);
        // The second half of a wide character has no width.
        let content = || cells[start..end].iter().filter(|cell| cell.width() > 0);
        let mut letters = content().filter(|cell| cell.char().is_alphabetic()).map(avt::Cell::pen);
        let pen = *letters.next().unwrap_or(cells[start].pen());
        let ground = |pen: &Pen| (pen.background(), pen.is_inverse());
        let mut marks =
            content().filter(|cell| cell.char() == '?').map(|cell| cell.pen().foreground());
        let mut text = String::new();
        let drawn = content().map(|cell| if cell.char() == '\u{a0}' { ' ' } else { cell.char() });
        drawn.for_each(|c| clusters.expand(c, &mut text));
        Self {
            text,
            start,
            end,
            is_wrapped: end == cells.len(),
            is_boxed,
            is_red: first_drawn
                .map(avt::Cell::pen)
                .into_iter()
                .chain([cells[start].pen(), &pen])
                .any(is_red),
            pen,
            colours: content()
                .fold(0, |sum, cell| sum.wrapping_mul(31).wrapping_add(ink(cell.pen()))),
            has_highlight: letters.any(|other| ground(other) != ground(&pen)),
            has_only_coloured_marks: marks
                .all(|colour| colour.is_some() && colour != pen.foreground()),
        }
    }

    /// Whether the row is a horizontal line, perhaps with a label in it.
    pub fn is_rule(&self) -> bool {
        let is_line = |c: char| matches!(c, '─' | '━' | '═' | '╌' | '┄' | '▀' | '▄' | '▔' | '▁');
        let run = self.text.chars().skip(1).take(3).filter(|&c| is_line(c)).count();
        let drawn = self.text.chars().filter(|&c| is_line(c)).count();
        run >= 1 && drawn >= 8
            || self.text.len() >= 16 && self.text.bytes().all(|byte| byte == b'-')
    }

    /// The sign that the row begins with, such as a prompt, a bullet or a marker, and what follows that.
    pub fn lead(&self) -> Option<(&str, &str)> {
        let (word, rest) = self.text.split_once(' ').unwrap_or((&self.text, ""));
        let mut signs = word.chars();
        // Any one character but those that can be a word or a number.
        let is_sign =
            signs.next().is_some_and(|c| !c.is_ascii_alphanumeric()) && signs.next().is_none();
        is_sign.then(|| (word, rest.trim_start()))
    }

    /// The text without what stands apart at its right, such as a time or a sidebar.
    pub fn left_part(&self) -> &str {
        let after_bullet = self.text.char_indices().nth(6).map_or(self.text.len(), |(at, _)| at);
        let gap =
            self.text[after_bullet..].find("    ").map_or(self.text.len(), |at| after_bullet + at);
        self.text[..gap].trim_end_matches(|c: char| c == ' ' || is_side(c))
    }
}

/// A row's letters, which a spinner, a timer or a counter leaves alone.
pub fn letters(text: &str) -> String {
    text.chars().filter(|c| c.is_alphabetic()).collect()
}

/// Whether the character draws a border or a scroll bar.
fn is_side(c: char) -> bool {
    matches!(c, '│' | '┃' | '║' | '┆' | '┊' | '╎' | '█'..='▐' | '▕')
}

fn ink(pen: &Pen) -> u64 {
    match pen.foreground() {
        Some(Color::Indexed(index)) => 1 + u64::from(index),
        Some(Color::RGB(rgb)) => u32::from_be_bytes([1, rgb.r, rgb.g, rgb.b]).into(),
        None => 0,
    }
}

fn is_red(pen: &Pen) -> bool {
    const LEVELS: [u8; 6] = [0, 95, 135, 175, 215, 255];
    let [red, green, blue] = match pen.foreground() {
        Some(Color::Indexed(index @ 16..232)) => {
            [36, 6, 1].map(|unit| LEVELS[usize::from((index - 16) / unit % 6)])
        }
        Some(Color::Indexed(index)) => return index == 1 || index == 9,
        Some(Color::RGB(rgb)) => [rgb.r, rgb.g, rgb.b],
        None => return false,
    }
    .map(i32::from);
    // Orange has much more green than blue, and purple has much blue. Neither counts as red.
    red >= 150 && red - green >= 60 && red - blue >= 50 && green - blue <= 20
}
