//! Finds a panel: a shaded or bordered rectangle that lies over the middle of the screen.

use std::ops::Range;

use avt::Cell;

/// The least columns at a panel's left. A shaded prompt or a table in a reply has fewer.
const MARGIN: usize = 6;
const LEAST_COLUMNS: usize = 16;
const LEAST_ROWS: usize = 3;

/// The rows and the columns of the tallest panel.
pub fn find(rows: &[&[Cell]]) -> Option<(Range<usize>, Range<usize>)> {
    let is_panel =
        |columns: &Range<usize>| columns.start >= MARGIN && columns.len() >= LEAST_COLUMNS;
    let spans = rows
        .iter()
        .map(|row| shaded(row).filter(is_panel).or_else(|| bordered(row).filter(is_panel)));
    let spans: Vec<_> = spans.enumerate().collect();
    let stacks =
        spans.chunk_by(|(_, one), (_, next)| one == next).filter(|it| it.len() >= LEAST_ROWS);
    stacks
        .filter_map(|stack| Some((stack[0].0..stack[0].0 + stack.len(), stack[0].1.clone()?)))
        .max_by_key(|(rows, _)| rows.len())
}

/// The columns that have another background than the row's left edge. A sidebar reaches the right
/// edge, and is none.
fn shaded(row: &[Cell]) -> Option<Range<usize>> {
    let edge = row.first()?.pen().background();
    let start = row.iter().position(|cell| cell.pen().background() != edge)?;
    let shade = row[start].pen().background();
    let end = row.iter().rposition(|cell| cell.pen().background() == shade)? + 1;
    (end < row.len()).then_some(start..end)
}

fn bordered(row: &[Cell]) -> Option<Range<usize>> {
    let is_border = |cell: &Cell| matches!(cell.char(), '│' | '┃' | '║');
    let start = row.iter().position(is_border)?;
    Some(start..row.iter().rposition(is_border)? + 1)
}
