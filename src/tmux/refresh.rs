//! Makes a server show what the runtime directory says.

use std::collections::BTreeSet;

use std::time::Duration;

use anyhow::Result;

use super::aggregate::Aggregate;
use super::client::{Client, Words, literal, words};
use super::ledger::{Lease, Ledger};
use super::session::Title;
use super::snapshot::{SessionRow, Snapshot};
use super::{hooks, launcher, notifications, stored};
use crate::channel::{Entry, Runtime, Server};
use crate::os::clock;
use crate::state::Time;

/// How long tmux is given to draw a title.
const REDRAW: Duration = Duration::from_millis(50);
/// A call fails if a session or window closes under it.
const ATTEMPTS: usize = 3;
const SYMBOL: &str = "@ray-wrap-symbol";

/// Events that change nothing, as when a hundred windows close, are answered ever more slowly.
const BACKOFF_STEP: Duration = Duration::from_millis(40);
const BACKOFF_LIMIT: Duration = Duration::from_millis(200);
const FREE_REFRESHES: u32 = 2;

pub fn refresh(runtime: &Runtime, server: &Server) -> Result<()> {
    let Some((lease, mut ledger)) = Lease::wait(runtime, server)? else { return Ok(()) };
    let since_last = clock::now().saturating_sub(ledger.last);
    if since_last > BACKOFF_LIMIT {
        ledger.fruitless = 0;
    }
    let backoff = BACKOFF_STEP * ledger.fruitless.saturating_sub(FREE_REFRESHES);
    std::thread::sleep(backoff.min(BACKOFF_LIMIT).saturating_sub(since_last));
    ledger.last = clock::now();

    let (client, shell_command) =
        (Client::patient(server), launcher::shell_command(runtime, server)?);
    let mut refresh = Refresh { runtime, server, client, shell_command, ledger };
    let outcome =
        (1..ATTEMPTS).fold(refresh.attempt(), |last, _| last.or_else(|_| refresh.attempt()));
    let has_agents = outcome.unwrap_or_else(|error| {
        // Every server's end fails its last refresh.
        if server.is_running() {
            crate::os::log::failure("update tmux", error);
        }
        false
    });

    Ok(lease.leave(has_agents.then_some(&refresh.ledger))?)
}

struct Refresh<'a> {
    runtime: &'a Runtime,
    server: &'a Server,
    client: Client<'a>,
    shell_command: String,
    ledger: Ledger,
}

impl Refresh<'_> {
    /// Returns whether the server has any agent.
    fn attempt(&mut self) -> Result<bool> {
        // In this order, a pane that the snapshot lacks has closed, and is not just new.
        let mut entries = self.runtime.entries_as_stored();
        entries.retain(|entry| entry.pane.as_ref().is_some_and(|pane| pane.server == *self.server));
        let mut snapshot = Snapshot::take(&self.client)?;
        // Another server has taken the socket, and what it shows is none of our business.
        if snapshot.sessions.iter().any(|session| session.server != self.server.pid.to_string()) {
            entries
                .iter()
                .filter(|entry| entry.wrapper.is_none())
                .for_each(|entry| self.runtime.withdraw(entry));
            return Ok(false);
        }
        let now = clock::now();
        let advance = |entry| stored::advance(self.runtime, entry, &snapshot, now);
        let mut entries: Vec<Entry> = entries.into_iter().filter_map(advance).collect();
        self.ledger.awaited = stored::await_keys(&entries, &snapshot, &self.ledger.awaited);
        entries.extend(entries.iter().flat_map(Entry::far_rows).collect::<Vec<_>>());

        let aggregate = Aggregate::of(&snapshot, &entries);
        notifications::send_due(
            self.runtime,
            &mut self.ledger.notifiers,
            &entries,
            &aggregate,
            &snapshot,
            now,
        );
        let titles = snapshot.sessions.iter().map(|session| aggregate.title(session)).collect();
        let mut commands = symbols(&aggregate, &snapshot);
        let afterwards = self.show_titles(&mut snapshot, titles, &mut commands)?;
        let timer = self.timer(&entries, now);
        commands.extend(timer.map(|due| {
            let seconds = format!("{:.3}", due.saturating_sub(now).as_secs_f64() + 0.002);
            words(["run-shell", "-b", "-d", &seconds, &literal(&self.shell_command)])
        }));
        let watched = self.watch_wrappers(&entries, &mut commands);
        let mut hooks =
            snapshot.sessions.first().map(|session| session.hooks.clone()).unwrap_or_default();
        let new_hooks = !entries.is_empty() && !hooks.contains('1');
        let has_moved = !entries.is_empty() && self.ledger.shell_command != self.shell_command;
        let taken = || snapshot.sessions.iter().filter(|session| session.is_taken());
        if has_moved {
            hooks = hooks.replace('1', "0");
            commands.splice(..0, taken().map(|session| session.set_refresh(&self.shell_command)));
        }
        if entries.is_empty() && hooks.contains('1') {
            commands.extend(hooks::remove());
        } else if !entries.is_empty() && (new_hooks || has_moved || !commands.is_empty()) {
            commands.extend(hooks::add_missing(&hooks, &self.shell_command));
            let symbols =
                entries.iter().filter_map(|entry| snapshot.pane(&entry.pane.as_ref()?.id));
            let undo = taken()
                .flat_map(SessionRow::give_back)
                .chain(symbols.map(|pane| unset_symbol(&pane.window)));
            commands.push(launcher::keep_undo(&undo.chain(hooks::remove()).collect::<Vec<_>>()));
        }

        self.client.apply(&commands)?;
        self.ledger.fruitless =
            if commands.is_empty() { self.ledger.fruitless.saturating_add(1).min(100) } else { 0 };
        self.ledger.watched = watched;
        self.ledger.shell_command = self.shell_command.clone();
        self.ledger.timer = timer.or(self.ledger.timer);
        if !afterwards.is_empty() {
            std::thread::sleep(REDRAW);
            self.client.apply(&afterwards)?;
        }
        if new_hooks {
            // Nothing has told us of what happened between the snapshot and now.
            launcher::request_refresh(self.runtime, self.server);
        }
        Ok(!entries.is_empty())
    }

    /// Returns all that are then watched.
    fn watch_wrappers(&self, entries: &[Entry], commands: &mut Vec<Words>) -> Vec<String> {
        let wrappers = || {
            entries.iter().filter(|entry| entry.window.is_none()).filter_map(|entry| entry.wrapper)
        };
        let new = wrappers().filter(|wrapper| !self.ledger.watched.contains(&wrapper.to_string()));
        commands.extend(
            new.filter_map(|wrapper| launcher::watch(self.runtime, wrapper, &self.shell_command)),
        );
        wrappers().map(|wrapper| wrapper.to_string()).collect()
    }

    /// Returns the commands that have to wait for a redraw: turning titles off leaves the last
    /// one in the terminal, so a plain one is shown first.
    fn show_titles(
        &mut self,
        snapshot: &mut Snapshot,
        titles: Vec<Option<Title>>,
        commands: &mut Vec<Words>,
    ) -> Result<Vec<Words>> {
        let (mut afterwards, mut titled_clients) = (Vec::new(), Vec::new());
        for (session, title) in snapshot.sessions.iter_mut().zip(titles) {
            let clients = snapshot.clients.iter().filter(|client| client.session == session.id);
            let ttys: Vec<String> = clients.map(|client| client.tty.clone()).collect();
            let brought_ours = ttys.iter().any(|tty| self.ledger.titled_clients.contains(tty));
            if !session.is_taken() && (title.is_some() || brought_ours && !session.sets_titles) {
                commands.extend(session.take(&self.client, &self.shell_command)?);
            }
            match title {
                Some(title) => {
                    commands.extend(session.show(&title));
                    titled_clients.extend(ttys);
                }
                None if !session.is_taken() => {}
                None if session.user_had_titles || session.user_set_titles || ttys.is_empty() => {
                    commands.extend(session.give_back());
                }
                None => {
                    commands
                        .extend(session.show(&Title { before_users: true, ..Title::default() }));
                    afterwards.extend(session.give_back());
                }
            }
        }
        self.ledger.titled_clients = titled_clients;
        Ok(afterwards)
    }

    /// When a new timer has to fire, if the one that is running will not do.
    fn timer(&self, entries: &[Entry], now: Time) -> Option<Time> {
        let notifications = self.ledger.notifiers.deadline();
        let due = entries.iter().filter_map(stored::deadline).chain(notifications).min()?;
        self.ledger.timer.is_none_or(|running| running <= now || due < running).then_some(due)
    }
}

fn symbols(aggregate: &Aggregate, snapshot: &Snapshot) -> Vec<Words> {
    let mut done = BTreeSet::new();
    let windows = snapshot.panes.iter().filter(|pane| done.insert(&pane.window));
    let changes = windows.filter_map(|pane| match literal(aggregate.symbol(&pane.window)) {
        symbol if symbol == pane.symbol => None,
        symbol if symbol.is_empty() => Some(unset_symbol(&pane.window)),
        symbol => Some(words(["set-option", "-wq", "-t", &pane.window, SYMBOL, &symbol])),
    });
    changes.collect()
}

fn unset_symbol(window: &str) -> Words {
    words(["set-option", "-wqu", "-t", window, SYMBOL])
}
