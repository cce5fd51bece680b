//! Makes a server show what the runtime directory says.

use std::collections::BTreeSet;
use std::process::{Child, Command};
use std::time::Duration;

use anyhow::Result;

use super::aggregate::Aggregate;
use super::client::{Client, Words, literal, words};
use super::memo::{Memo, Turn};
use super::session::Title;
use super::snapshot::Snapshot;
use super::{hooks, notifications, stored};
use crate::channel::{Entry, Runtime, Server};
use crate::state::{Notifier, Time};
use crate::{clock, system};

/// Long enough for tmux to draw a title.
const REDRAW: Duration = Duration::from_millis(50);
/// A call fails if a session or window closes under it.
const ATTEMPTS: usize = 3;

/// Starts a refresh and returns at once.
pub fn request_refresh(runtime: &Runtime, server: &Server) -> Option<Child> {
    let [program, arguments @ ..] = command_line(runtime, server);
    system::spawn_detached(Command::new(program).args(arguments)).ok()
}

fn command_line(runtime: &Runtime, server: &Server) -> [String; 5] {
    [
        system::executable().display().to_string(),
        "tmux-refresh".to_owned(),
        server.socket.clone(),
        server.pid.to_string(),
        runtime.path().display().to_string(),
    ]
}

pub fn refresh(runtime: &Runtime, server: &Server) -> Result<()> {
    let Some((turn, memo)) = Turn::wait(runtime, server)? else { return Ok(()) };
    let line = shlex::try_join(command_line(runtime, server).iter().map(String::as_str))?;
    // tmux would cover a pane with any output or failure.
    let shell_command = format!("{line} >/dev/null 2>&1 || true");
    let client = Client::patient(server);
    let mut refresh = Refresh { runtime, server, client, shell_command, memo };
    let has_agents = (0..ATTEMPTS).find_map(|_| refresh.attempt().ok()).unwrap_or(false);
    if !has_agents {
        let _ = std::fs::remove_file(runtime.server_file(server, "next"));
    }
    Ok(turn.leave(has_agents.then_some(&refresh.memo))?)
}

struct Refresh<'a> {
    runtime: &'a Runtime,
    server: &'a Server,
    client: Client<'a>,
    shell_command: String,
    memo: Memo,
}

impl Refresh<'_> {
    /// Returns whether the server has any agent.
    fn attempt(&mut self) -> Result<bool> {
        // In this order, a pane that the snapshot lacks has closed, and is not just new.
        let mut entries = self.runtime.entries_as_stored();
        entries.retain(|entry| entry.pane.as_ref().is_some_and(|pane| pane.server == *self.server));
        let mut snapshot = Snapshot::take(&self.client)?;
        let now = clock::now();
        let advance = |entry| stored::advance(self.runtime, entry, &snapshot, now);
        let entries: Vec<Entry> = entries.into_iter().filter_map(advance).collect();

        let aggregate = Aggregate::of(&snapshot, &entries);
        notifications::send_due(&mut self.memo.notifiers, &aggregate, &snapshot, now);
        let titles = snapshot.sessions.iter().map(|session| aggregate.title(session)).collect();
        let mut commands = symbols(&aggregate, &snapshot);
        let afterwards = self.show_titles(&mut snapshot, titles, &mut commands)?;
        let timer = self.timer(&entries, now);
        commands.extend(timer.map(|due| {
            let seconds = format!("{:.3}", due.saturating_sub(now).as_secs_f64() + 0.002);
            words(["run-shell", "-b", "-d", &seconds, &literal(&self.shell_command)])
        }));
        let hooks = snapshot.sessions.first().map_or("", |session| &session.hooks);
        let new_hooks = !entries.is_empty() && !hooks.contains('1');
        if entries.is_empty() {
            commands.extend(hooks::remove(hooks));
        } else if new_hooks || !commands.is_empty() {
            commands.extend(hooks::add_missing(hooks, &self.shell_command));
        }

        self.client.run(&commands)?;
        self.memo.timer = timer.or(self.memo.timer);
        if !afterwards.is_empty() {
            std::thread::sleep(REDRAW);
            self.client.run(&afterwards)?;
        }
        if new_hooks {
            // Nothing has told us of what happened between the snapshot and now.
            request_refresh(self.runtime, self.server);
        }
        Ok(!entries.is_empty())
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
            let brought_ours = ttys.iter().any(|tty| self.memo.titled_clients.contains(tty));
            if !session.is_taken() && (title.is_some() || brought_ours && !session.sets_titles) {
                commands.extend(session.take(&self.client, &self.shell_command)?);
            }
            match title {
                Some(title) => {
                    commands.extend(session.show(&title));
                    titled_clients.extend(ttys);
                }
                None if !session.is_taken() => {}
                None if session.user_sets_titles || ttys.is_empty() => {
                    commands.extend(session.give_back());
                }
                None => {
                    commands
                        .extend(session.show(&Title { before_users: true, ..Title::default() }));
                    afterwards.extend(session.give_back());
                }
            }
        }
        self.memo.titled_clients = titled_clients;
        Ok(afterwards)
    }

    /// When a new timer has to fire, if the one that is running will not do.
    fn timer(&self, entries: &[Entry], now: Time) -> Option<Time> {
        let notifications = self.memo.notifiers.values().filter_map(Notifier::deadline);
        let due = entries.iter().filter_map(stored::deadline).chain(notifications).min()?;
        self.memo.timer.is_none_or(|running| running <= now || due < running).then_some(due)
    }
}

fn symbols(aggregate: &Aggregate, snapshot: &Snapshot) -> Vec<Words> {
    const OPTION: &str = "@ray-wrap-symbol";
    let mut done = BTreeSet::new();
    let windows = snapshot.panes.iter().filter(|pane| done.insert(&pane.window));
    let changes = windows.filter_map(|pane| match literal(aggregate.symbol(&pane.window)) {
        symbol if symbol == pane.symbol => None,
        symbol if symbol.is_empty() => {
            Some(words(["set-option", "-wqu", "-t", &pane.window, OPTION]))
        }
        symbol => Some(words(["set-option", "-wq", "-t", &pane.window, OPTION, &symbol])),
    });
    changes.collect()
}
