//! `status --watch` on a terminal. It is drawn on a change, a key or a resize, and when the time
//! shown for an agent moves on.

use std::io::{self, Write};
use std::os::fd::AsFd;
use std::os::unix::net::UnixStream;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use anyhow::Result;
use crossterm::terminal::{self, Clear, ClearType, EnterAlternateScreen, LeaveAlternateScreen};
use crossterm::{cursor, execute, queue};

use unicode_segmentation::UnicodeSegmentation;
use unicode_width::UnicodeWidthStr;

use super::table::{Table, cut};
use crate::channel::{self, Entry, Watcher};
use crate::cli::attention;
use crate::os::Interest;
use crate::pty;
use crate::settings::Focus;

const KEYS: &str = "↑ ↓ choose · Enter go there · d dismiss · m mute · q quit";
const ENDING_SIGNALS: [i32; 3] = [libc::SIGINT, libc::SIGTERM, libc::SIGHUP];

/// Holds the terminal, and gives it back on every way out.
struct Display {
    /// The chosen agent's key, so that the choice follows it when the order changes.
    chosen: Option<String>,
    footer: String,
}

pub fn run(watcher: &mut Watcher, focus: &Focus) -> Result<()> {
    let has_ended = Arc::new(AtomicBool::new(false));
    let (signals, waker) = UnixStream::pair()?;
    for signal in ENDING_SIGNALS {
        signal_hook::flag::register(signal, Arc::clone(&has_ended))?;
    }
    for signal in ENDING_SIGNALS.into_iter().chain([libc::SIGWINCH]) {
        signal_hook::low_level::pipe::register(signal, waker.try_clone()?)?;
    }
    let (mut screen, stdin) = (Display::enter()?, io::stdin());
    loop {
        let (entries, shells) = super::without_idle_shells(channel::merge(watcher.entries()));
        screen.draw(&entries, shells)?;
        let interests = [stdin.as_fd(), signals.as_fd()].map(Interest::read);
        let (_, [keyboard, signal]) = watcher.sleep(interests, next_tick(&entries));
        if signal.read {
            rustix::io::read(&signals, &mut [0; 64])?;
        }
        if has_ended.load(Ordering::Relaxed) || keyboard.hung_up {
            return Ok(());
        }
        if keyboard.read {
            let mut keys = [0; 256];
            let length = rustix::io::read(&stdin, &mut keys)?;
            if length == 0 || !screen.press(&keys[..length], &entries, focus) {
                return Ok(());
            }
        }
    }
}

/// The whole question, error or reply, in rows that fit, with a blank one on each side.
fn detail(entry: &Entry, columns: usize) -> Vec<String> {
    let summary = &entry.summary;
    let text = if summary.detail.is_empty() { &summary.message } else { &summary.detail };
    let mut rows = vec![String::new()];
    for line in text.lines().map(crate::text::clean).chain([String::new()]) {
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
    if text.is_empty() { Vec::new() } else { rows }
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

impl Display {
    fn enter() -> io::Result<Self> {
        terminal::enable_raw_mode()?;
        let screen = Self { chosen: None, footer: KEYS.to_owned() };
        execute!(io::stdout(), EnterAlternateScreen, cursor::Hide)?;
        Ok(screen)
    }

    fn position(&self, entries: &[Entry]) -> usize {
        entries.iter().position(|entry| Some(entry.row_key()) == self.chosen).unwrap_or(0)
    }

    fn draw(&self, entries: &[Entry], idle_shells: usize) -> io::Result<()> {
        let (columns, rows) = pty::window_size().unwrap_or((80, 24));
        let lines = Table::of(entries, idle_shells)
            .lines(usize::from(columns).saturating_sub(3), super::has_colour());
        let chosen = self.position(entries);
        let mut detail =
            entries.get(chosen).map(|entry| detail(entry, columns.into())).unwrap_or_default();
        // The choices are at its end. The list keeps what it needs, or a third.
        let spare = usize::from(rows).saturating_sub(2 + lines.len().min(usize::from(rows) / 3));
        if detail.len() > spare {
            detail.drain(..detail.len() - spare);
            detail.iter_mut().take(1).for_each(|row| "  …".clone_into(row));
        }
        let (chosen, room) = (1 + chosen, usize::from(rows).saturating_sub(2 + detail.len()));
        let is_in_view = |at: usize| at == 0 || at + room > chosen && at <= chosen.max(room);
        let mut out = Vec::new();
        for (row, (at, line)) in
            (0..).zip(lines.iter().enumerate().filter(|&(at, _)| is_in_view(at)))
        {
            queue!(out, cursor::MoveTo(0, row), Clear(ClearType::CurrentLine))?;
            write!(out, "{} {line}", if at == chosen { '>' } else { ' ' })?;
        }
        queue!(out, Clear(ClearType::FromCursorDown))?;
        for (row, line) in (0..rows.saturating_sub(1)).rev().zip(detail.iter().rev()) {
            queue!(out, cursor::MoveTo(0, row))?;
            write!(out, "{line}")?;
        }
        queue!(out, cursor::MoveTo(0, rows.saturating_sub(1)))?;
        write!(out, "{}", cut(&self.footer, columns.into()))?;
        io::stdout().write_all(&out).and_then(|()| io::stdout().flush())
    }

    /// Returns false to quit.
    fn press(&mut self, mut keys: &[u8], entries: &[Entry], focus: &Focus) -> bool {
        KEYS.clone_into(&mut self.footer);
        while let Some((&first, mut rest)) = keys.split_first() {
            let mut key = first;
            if let [0x1b, b'[' | b'O', arrow @ (b'A' | b'B'), after @ ..] = keys {
                (key, rest) = (if *arrow == b'A' { b'k' } else { b'j' }, after);
            }
            keys = rest;
            let at = self.position(entries);
            let choose = |at: usize| entries.get(at).or(entries.last()).map(Entry::row_key);
            let outcome = match (key, entries.get(at)) {
                (b'q' | 0x03 | 0x04, _) => return false,
                (b'k' | b'j', _) => {
                    self.chosen = choose(if key == b'j' { at + 1 } else { at.saturating_sub(1) });
                    Ok(())
                }
                (b'\r' | b'\n', Some(entry)) => crate::focus::go_to(entry, focus),
                // The choice moves on, so that one after another can be dismissed.
                (b'd', Some(entry)) => {
                    attention::dismiss(entry).map(|()| self.chosen = choose(at + 1))
                }
                (b'm', Some(entry)) => attention::mute(entry, !entry.summary.is_muted),
                _ => Ok(()),
            };
            if let Err(error) = outcome {
                self.footer = crate::text::clean(&error.root_cause().to_string());
            }
        }
        true
    }
}

impl Drop for Display {
    fn drop(&mut self) {
        let _ = execute!(io::stdout(), cursor::Show, LeaveAlternateScreen);
        let _ = terminal::disable_raw_mode();
    }
}
