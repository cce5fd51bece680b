//! Draws output as a terminal would, in bounded time and memory.

use avt::ansi::{DecMode, Function};

use super::View;
use super::clusters::Clusters;
use crate::stream::ScreenModes;
use crate::text::Decoder;

/// Columns and rows. A larger screen is not read.
const SIZE_LIMIT: (u16, u16) = (1000, 500);
/// The cells that one look may clear or move: a few milliseconds' work.
const CELL_BUDGET: usize = 4_000_000;

pub struct Emulator {
    decoder: Decoder,
    parser: avt::Parser,
    terminal: avt::Terminal,
    clusters: Clusters,
}

impl Emulator {
    pub fn new(size: (u16, u16)) -> Option<Box<Self>> {
        let (columns, rows) = readable(size)?;
        let terminal = avt::Terminal::new(columns, rows).ok()?;
        Some(Box::new(Self {
            decoder: Decoder::default(),
            parser: avt::Parser::new(),
            terminal,
            clusters: Clusters::default(),
        }))
    }

    pub fn resized(mut self: Box<Self>, size: (u16, u16)) -> Option<Box<Self>> {
        let (columns, rows) = readable(size)?;
        let (mut old_columns, old_rows) = self.terminal.size();
        // avt keeps the room of the whole rest of a row for each piece that it cuts off, and drops
        // the pieces that scroll away only at the end. Halving makes two pieces of a row at most.
        while old_columns > 2 * columns {
            old_columns = old_columns.div_ceil(2);
            self.terminal.resize(old_columns, old_rows);
        }
        // avt would widen the rows first, even those that the lower screen has no room for.
        if columns > 2 * old_columns {
            self.terminal.resize(old_columns, rows.min(old_rows));
        }
        self.terminal.resize(columns, rows);
        Some(self)
    }

    pub fn view(&self) -> View {
        View::of(&self.terminal, &self.clusters)
    }

    /// `skipped` has the modes in which the output before these pieces ended, if that is missing.
    pub fn draw<'a>(
        &mut self,
        skipped: Option<ScreenModes>,
        pieces: impl Iterator<Item = &'a [u8]>,
    ) {
        let bytes = pieces.collect::<Vec<_>>().concat();
        let mut start = 0;
        if let Some(modes) = skipped {
            self.restore(modes);
            // After a gap, start where the parser will find its feet.
            start = memchr::memchr2(b'\n', 0x1b, &bytes).unwrap_or(0);
        }
        let text = self.decoder.decode(&bytes[start..]);
        self.execute(&without_sizing(&text));
    }

    fn restore(&mut self, modes: ScreenModes) {
        self.decoder = Decoder::default();
        self.parser = avt::Parser::new();
        let is_alternate = self.terminal.active_screen_kind() == avt::ScreenKind::Alternate;
        match (is_alternate, modes.is_alternate) {
            (false, true) => self.terminal.feed("\x1b[?1049h"),
            (true, false) => self.terminal.feed("\x1b[r\x1b[?1049l"),
            _ => {}
        }
        // The skipped output may have given up a scrolling region, as a progress bar does at its end.
        self.terminal.feed("\x1b7\x1b[r\x1b8");
        self.terminal.feed(if modes.hides_cursor { "\x1b[?25l" } else { "\x1b[?25h" });
    }

    fn execute(&mut self, text: &str) {
        let ((columns, rows), mut budget) = (self.terminal.size(), CELL_BUDGET);
        for mut function in self.parser.feed(text) {
            if let Function::Print(text) = &mut function
                && !text.is_ascii()
            {
                *text = self.clusters.compose(text).into();
            }
            // Past the budget only what is cheap is done, which leaves the last rows right.
            let cells = cost(&function, columns, rows);
            if cells <= budget {
                budget -= cells;
                // Functions go one at a time, since avt frees the rows that scroll away only at the
                // end of a call.
                self.terminal.execute(function);
            }
        }
    }
}

/// kitty draws the text of `OSC 66 ; SIZE ; TEXT`. Its terminator, left alone, draws nothing.
fn without_sizing(text: &str) -> String {
    let mut parts = text.split("\x1b]66;");
    let first = parts.next();
    let sized = parts.map(|part| part.split_once(';').map_or(part, |(_, rest)| rest));
    first.into_iter().chain(sized).collect()
}

fn readable((columns, rows): (u16, u16)) -> Option<(usize, usize)> {
    ((1..=SIZE_LIMIT.0).contains(&columns) && (1..=SIZE_LIMIT.1).contains(&rows))
        .then_some((columns.into(), rows.into()))
}

/// The cells that a few bytes can touch, where those are more than a row.
fn cost(function: &Function, columns: usize, rows: usize) -> usize {
    let is_screen = |mode: &DecMode| {
        matches!(mode, DecMode::AltScreenBuffer | DecMode::SaveCursorAltScreenBuffer)
    };
    match function {
        Function::Ed(_) | Function::Decaln | Function::Ris => columns * rows,
        Function::Decset(modes) | Function::Decrst(modes) => {
            columns * rows * modes.as_slice().iter().filter(|mode| is_screen(mode)).count()
        }
        Function::Su(count) | Function::Sd(count) | Function::Il(count) | Function::Dl(count) => {
            columns * rows.min(usize::from(*count))
        }
        Function::Rep(count) => 8 * usize::from(*count),
        _ => 0,
    }
}
