//! The live list of `status --watch` and `next --pick`. It is drawn on a change, a key or a resize,
//! and when the time shown for an agent moves on.

use std::io::{self, Write};
use std::ops::ControlFlow;
use std::os::fd::AsFd;
use std::os::unix::net::UnixStream;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use anyhow::Result;
use crossterm::style::Stylize;
use crossterm::terminal::{self, Clear, ClearType, EnterAlternateScreen, LeaveAlternateScreen};
use crossterm::{cursor, execute, queue};
use unicode_segmentation::UnicodeSegmentation;
use unicode_width::UnicodeWidthStr;

use super::background;
use super::keys::{self, Key};
use super::table::{self, Table};
use crate::channel::{Entry, Watcher};
use crate::cli::attention;
use crate::os::Interest;
use crate::pty;
use crate::settings::Focus;
use crate::text::clean;
use crate::text::cut;

const KEYS: &str = "Enter or 1-9 go · / filter · d dismiss · u unread · m mute · q quit";
const ENDING_SIGNALS: [i32; 3] = [libc::SIGINT, libc::SIGTERM, libc::SIGHUP];
/// The columns for a row's digit and the pointer, and the last one, which stays empty.
const MARGINS: usize = 5;

#[derive(Clone, Copy, PartialEq)]
pub enum Mode {
    Watch,
    /// The list closes once it has gone somewhere.
    Pick,
}

/// Holds the terminal, and gives it back on every way out.
struct Display<'a> {
    mode: Mode,
    focus: &'a Focus,
    /// The chosen agent's key, so that the choice follows it when the order changes.
    chosen: Option<String>,
    /// What has been typed since `/`.
    filter: Option<String>,
    /// Why the last key did nothing.
    complaint: Option<String>,
}

pub fn run(watcher: &mut Watcher, focus: &Focus, mode: Mode) -> Result<()> {
    let has_ended = Arc::new(AtomicBool::new(false));
    let (signals, waker) = UnixStream::pair()?;
    for signal in ENDING_SIGNALS {
        signal_hook::flag::register(signal, Arc::clone(&has_ended))?;
    }
    for signal in ENDING_SIGNALS.into_iter().chain([libc::SIGWINCH]) {
        signal_hook::low_level::pipe::register(signal, waker.try_clone()?)?;
    }
    let (mut screen, stdin) = (Display::enter(mode, focus)?, io::stdin());
    loop {
        let mut entries = watcher.agents();
        background::add_rows(&mut entries);
        let (entries, shells) = super::without_idle_shells(entries);
        screen.draw(&screen.matching(&entries), shells)?;
        let interests = [stdin.as_fd(), signals.as_fd()].map(Interest::read);
        let timeout = next_tick(&entries).into_iter().chain(background::next_look(&entries)).min();
        let (_, [keyboard, signal]) = watcher.sleep(interests, timeout);
        if signal.read {
            rustix::io::read(&signals, &mut [0; 64])?;
        }
        if has_ended.load(Ordering::Relaxed) || keyboard.hung_up {
            return Ok(());
        }
        if keyboard.read {
            let mut bytes = [0; 256];
            let length = rustix::io::read(&stdin, &mut bytes)?;
            let mut keys = keys::parse(&bytes[..length]).into_iter();
            if length == 0 || keys.try_for_each(|key| screen.press(key, &entries)).is_break() {
                return Ok(());
            }
        }
    }
}

/// What the row has no room for, then the whole question, error or reply, in rows that fit.
fn detail(entry: &Entry, columns: usize) -> (String, Vec<String>) {
    let summary = &entry.summary;
    let home = Some(&entry.place.home).filter(|home| home.len() > 1);
    let below_home = home.and_then(|home| entry.place.directory.strip_prefix(home));
    let directory = below_home.map_or(entry.place.directory.clone(), |rest| format!("~{rest}"));
    let facts = [&table::topic(entry), &summary.harness, &summary.host, &directory];
    let facts = facts.into_iter().chain([&entry.place.branch]).filter(|fact| !fact.is_empty());
    let about = facts.map(|fact| clean(fact)).collect::<Vec<_>>().join(" · ");
    let mut rows = Vec::new();
    for line in summary.full_text().lines().map(clean) {
        let mut row = String::new();
        for piece in line.split_inclusive(' ').flat_map(|word| {
            if word.width() + 3 > columns { word.graphemes(true).collect() } else { vec![word] }
        }) {
            if row.width() + piece.width() + 3 > columns {
                rows.push(format!("  {}", std::mem::take(&mut row)));
            }
            row += piece;
        }
        rows.push(format!("  {row}"));
    }
    (cut(&format!("  {about}"), columns.saturating_sub(1)), rows)
}

fn next_tick(entries: &[Entry]) -> Option<Duration> {
    let until_tick = |entry: &Entry| {
        let age = crate::os::clock::now().saturating_sub(entry.summary.since);
        let unit = if age.as_secs() < 60 { 1 } else { 60 };
        Duration::from_secs((age.as_secs() / unit + 1) * unit) - age
    };
    // A hundred agents' seconds need not each have a redraw of their own.
    entries.iter().map(until_tick).min().map(|tick| tick.max(Duration::from_secs(1)))
}

fn dim(text: &str) -> String {
    if super::has_colour() { text.dim().to_string() } else { text.to_owned() }
}

impl<'a> Display<'a> {
    fn enter(mode: Mode, focus: &'a Focus) -> io::Result<Self> {
        terminal::enable_raw_mode()?;
        let screen = Self { mode, focus, chosen: None, filter: None, complaint: None };
        execute!(io::stdout(), EnterAlternateScreen, cursor::Hide)?;
        Ok(screen)
    }

    /// The agents that have each word of the filter somewhere.
    fn matching(&self, entries: &[Entry]) -> Vec<Entry> {
        let filter = self.filter.as_deref().unwrap_or_default().to_lowercase();
        let matches = |entry: &&Entry| {
            let (it, place) = (&entry.summary, &entry.place);
            let own = [entry.id(), table::state(entry), it.words()].join(" ");
            let texts =
                [&own, &it.title, &it.task, &it.harness, &it.host, &it.phase, &place.branch];
            let text = texts.map(|text| text.to_lowercase()).join(" ");
            filter.split_whitespace().all(|word| text.contains(word))
        };
        entries.iter().filter(|entry| filter.is_empty() || matches(entry)).cloned().collect()
    }

    fn position(&self, entries: &[Entry]) -> usize {
        entries.iter().position(|entry| Some(entry.row_key()) == self.chosen).unwrap_or(0)
    }

    fn draw(&self, entries: &[Entry], idle_shells: usize) -> io::Result<()> {
        let (columns, rows) = pty::window_size().unwrap_or((80, 24));
        let (columns, height) = (usize::from(columns), usize::from(rows));
        let lines = match entries {
            [] if self.filter.is_some() => vec![cut("No agent matches.", columns)],
            _ => Table::of(entries, idle_shells)
                .lines(columns.saturating_sub(MARGINS), super::has_colour()),
        };
        let chosen = self.position(entries);
        // The list keeps what it needs, or half. The rest is for the chosen agent.
        let spare = height.saturating_sub(2 + lines.len().min(height / 2));
        let mut below = Vec::new();
        if let Some(entry) = entries.get(chosen).filter(|_| spare >= 4) {
            let (about, mut text) = detail(entry, columns);
            // What a dialog is about stands at its start, and a reply's question at its end.
            if text.len() + 2 > spare && entry.summary.is_at_dialog() {
                text.splice(spare - 3.., ["  …".to_owned()]);
            } else if text.len() + 2 > spare {
                text.drain(..text.len() + 2 - spare);
                text.iter_mut().take(1).for_each(|row| "  …".clone_into(row));
            }
            below = [String::new(), dim(&about)].into_iter().chain(text).collect();
            below.push(String::new());
        }
        let (chosen, room) = (1 + chosen, height.saturating_sub(2 + below.len()));
        let is_in_view = |at: usize| at == 0 || at + room > chosen && at <= chosen.max(room);
        let mut out = Vec::new();
        for (row, (at, line)) in
            (0..).zip(lines.iter().enumerate().filter(|&(at, _)| is_in_view(at)))
        {
            queue!(out, cursor::MoveTo(0, row), Clear(ClearType::CurrentLine))?;
            let has_digit = (1..=entries.len().min(9)).contains(&at) && self.filter.is_none();
            let digit = if has_digit { dim(&at.to_string()) } else { " ".to_owned() };
            let pointer = if at == chosen && !entries.is_empty() { '>' } else { ' ' };
            write!(out, "{digit} {pointer} {line}")?;
        }
        queue!(out, Clear(ClearType::FromCursorDown))?;
        let more = entries.len().saturating_sub(chosen.max(room));
        if let Some(gap) = below.first_mut().filter(|_| more > 0) {
            *gap = dim(&cut(&format!("    ↓ {more} more"), columns));
        }
        for (row, line) in (0..rows.saturating_sub(1)).rev().zip(below.iter().rev()) {
            queue!(out, cursor::MoveTo(0, row))?;
            write!(out, "{line}")?;
        }
        let footer = match (&self.complaint, &self.filter) {
            (Some(complaint), _) => cut(complaint, columns),
            (None, Some(filter)) => cut(&format!("/{filter}▏  Enter go · Esc show all"), columns),
            (None, None) => dim(&cut(KEYS, columns)),
        };
        queue!(out, cursor::MoveTo(0, rows.saturating_sub(1)))?;
        write!(out, "{footer}")?;
        io::stdout().write_all(&out).and_then(|()| io::stdout().flush())
    }

    fn press(&mut self, key: Key, all: &[Entry]) -> ControlFlow<()> {
        let outcome = self.obey(key, &self.matching(all));
        self.complaint = outcome.as_ref().err().map(|error| clean(&error.root_cause().to_string()));
        outcome.unwrap_or(ControlFlow::Continue(()))
    }

    fn obey(&mut self, key: Key, entries: &[Entry]) -> Result<ControlFlow<()>> {
        let at = self.position(entries);
        let choose = |at: usize| entries.get(at).or(entries.last()).map(Entry::row_key);
        match (key, &mut self.filter, entries.get(at)) {
            (Key::Quit, ..) | (Key::Escape | Key::Text('q'), None, _) => {
                return Ok(ControlFlow::Break(()));
            }
            (Key::Up, ..) | (Key::Text('k'), None, _) => self.chosen = choose(at.saturating_sub(1)),
            (Key::Down, ..) | (Key::Text('j'), None, _) => self.chosen = choose(at + 1),
            (Key::Enter, _, Some(entry)) => return self.go_to(entry),
            (Key::Text(letter), Some(filter), _) => filter.push(letter),
            (Key::Backspace, Some(filter), _) if !filter.is_empty() => _ = filter.pop(),
            // The choice stays, so that a letter can then act on what was found.
            (Key::Escape | Key::Backspace, Some(_), _) => {
                self.filter = None;
                self.chosen = choose(at);
            }
            (Key::Text('/'), None, _) => {
                self.filter = Some(String::new());
                self.chosen = None;
            }
            (Key::Text(digit @ '1'..='9'), None, _) => {
                if let Some(entry) = entries.get(usize::from(digit as u8 - b'1')) {
                    return self.go_to(entry);
                }
            }
            (Key::Text('d'), None, Some(entry)) => {
                attention::dismiss(entry)?;
                // The choice moves on, so that one after another can be dismissed.
                self.chosen = choose(at + 1);
            }
            (Key::Text('u'), None, Some(entry)) => {
                attention::unread(entry, self.mode == Mode::Pick)?;
                self.chosen = choose(at);
            }
            (Key::Text('m'), None, Some(entry)) => attention::mute(entry, !entry.summary.is_muted)?,
            _ => {}
        }
        Ok(ControlFlow::Continue(()))
    }

    fn go_to(&mut self, entry: &Entry) -> Result<ControlFlow<()>> {
        self.chosen = Some(entry.row_key());
        crate::cli::next::go_to(entry, self.focus)?;
        self.filter = None;
        Ok(if self.mode == Mode::Pick { ControlFlow::Break(()) } else { ControlFlow::Continue(()) })
    }
}

impl Drop for Display<'_> {
    fn drop(&mut self) {
        let _ = execute!(io::stdout(), cursor::Show, LeaveAlternateScreen);
        let _ = terminal::disable_raw_mode();
    }
}
