//! Takes the user to a location, and remembers where they came from.

use std::fs::File;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail, ensure};
use rustix::fs::OFlags;

use super::ways::{Call, require, run};
use super::{clients, kitty, zellij};
use crate::channel::{Entry, Pane, Runtime, Server};
use crate::os::log::OrLog;
use crate::settings::{Focus, Notifications};
use crate::supervisor::{Notice, Occasion};
use crate::terminals::{Kind, Location, Terminal, Way};
use crate::title::{self, TitleContext};
use crate::{os, tmux};

pub const UNKNOWN: &str = "this terminal has no known way to be raised; set `[focus] command`";
/// The programs that raise any window under X11.
pub const RAISERS: [[&str; 2]; 2] = [["xdotool", "windowactivate"], ["wmctrl", "-ia"]];
/// The private file that holds the last `Trip`.
const TRIP_FILE: &str = "last-trip";
const TRIP_LIMIT: u64 = 1 << 20;
const TURN_WAIT: Duration = Duration::from_secs(1);

#[derive(Default, serde::Serialize, serde::Deserialize)]
struct Trip {
    /// What was current in each multiplexer and terminal on the way, the innermost first.
    from: Vec<Location>,
    to: Option<Location>,
}

/// One journey to a location.
struct Traveller<'a> {
    /// The tab's title, by which Ghostty 1.3 finds it.
    title: &'a str,
    /// The user's own command, and the agent that it is told of.
    command: Option<(&'a [String], &'a Entry)>,
    left: Vec<Location>,
    /// The outermost terminal has told which of its tabs was current.
    knows_tab: bool,
}

pub fn go_to(entry: &Entry, settings: &Focus) -> Result<()> {
    let around = TitleContext { place: &entry.place, tmux: None };
    let title = title::compose(&entry.summary, around, &entry.look);
    let place = entry.tty.as_deref().map(|tty| format!(" on {tty}")).unwrap_or_default();
    let command = settings.command.as_deref().map(|command| (command, entry));
    let _turn = await_turn();
    make_trip(&[Location::of(entry)], &title, command)
        .with_context(|| format!("cannot go to {} (titled \"{title}\"{place})", entry.id()))
}

/// Returns to where the last trip came from. That is a trip too, so a second call undoes it.
pub fn go_back() -> Result<()> {
    let _turn = await_turn();
    let from = last_trip().from;
    ensure!(!from.is_empty(), "there is nowhere to go back to");
    make_trip(&from, "", None).context("cannot go back")
}

/// Whether this process is a kitty overlay on the tab in which the agent is on show.
pub fn is_covered(entry: &Entry) -> bool {
    let is_on_show = entry.pane.as_ref().is_none_or(|pane| {
        tmux::current_pane(&pane.server).as_ref() == Some(pane) && !tmux::is_callers(&pane.server)
    });
    let Some(outer) = clients::outermost(&Location::of(entry)).filter(|_| is_on_show) else {
        return false;
    };
    kitty::focused_window(&outer).is_some_and(|window| outer.get(kitty::WINDOW) == Some(&window))
}

fn make_trip(stops: &[Location], title: &str, command: Option<(&[String], &Entry)>) -> Result<()> {
    let (callers_pane, own) = (callers_pane(), Location::own());
    let mut traveller = Traveller { title, command, left: Vec::new(), knows_tab: false };
    // Only the last stop has to be reached. A pane on the way may have closed.
    let outcomes: Vec<Result<()>> = stops.iter().map(|it| traveller.travel(it.clone())).collect();
    outcomes.into_iter().next_back().transpose()?;
    let Traveller { mut left, knows_tab, .. } = traveller;
    // A key or a click starts `next` with no terminal. The user is then probably where they last
    // went.
    let is_typed = own.tty.is_some() && own.tabbed_terminal().is_some();
    match callers_pane {
        Some(pane) => {
            left.retain(|location| location.pane.as_ref().is_some_and(|it| *it != pane));
            left.push(Location::in_pane(pane));
        }
        None if knows_tab => {}
        None if is_typed => left.push(own),
        None if left.is_empty() => left.extend(last_trip().to),
        None => {}
    }
    let to = stops.first().cloned();
    // Going to where the user is already must not lose the way back.
    let is_there = |location: &Location| stops.iter().any(|stop| stop.is_same(location));
    if !left.iter().all(is_there) || last_trip().from.is_empty() {
        left.retain(|location| !is_there(location));
        left.dedup_by(|one, other| one.is_same(other));
        keep(&Trip { from: left, to }).or_log("keep the way back for `next --back`");
    }
    Ok(())
}

/// The pane that the user is in, if the call has come from tmux.
fn callers_pane() -> Option<Pane> {
    tmux::current_pane(&Server::of_caller().filter(tmux::is_callers)?)
}

/// A key that is pressed as soon as a trip shows must find that trip kept.
fn await_turn() -> Option<File> {
    let private = Runtime::existing()?.private().ok()?;
    let lock = private.file(&format!("{TRIP_FILE}.lock"), OFlags::RDWR | OFlags::CREATE).ok()?;
    os::eventually(TURN_WAIT, || lock.try_lock().is_ok()).then_some(lock)
}

fn last_trip() -> Trip {
    let read = || Runtime::existing()?.private().ok()?.read(TRIP_FILE, TRIP_LIMIT);
    read().and_then(|json| serde_json::from_slice(&json).ok()).unwrap_or_default()
}

fn keep(trip: &Trip) -> std::io::Result<()> {
    Runtime::create()?.private()?.write(TRIP_FILE, &serde_json::to_vec(trip)?)
}

impl Traveller<'_> {
    fn travel(&mut self, mut location: Location) -> Result<()> {
        let (mut in_pane, mut is_here, mut shortfall) = (false, false, Ok(()));
        for _ in 0..clients::DEPTH {
            // The tab is known by the editor's own terminal.
            let editor = location.terminal().filter(|it| it.kind == Kind::Editor);
            location = editor.and_then(|it| clients::client(it, &location)).unwrap_or(location);
            let multiplexer = location.tabbed_terminal().filter(|it| it.kind == Kind::Multiplexer);
            let Some(multiplexer) = multiplexer else { break };
            // A session has one current window, so its other clients are moved too.
            let beside = location.pane.as_ref().filter(|_| matches!(multiplexer.go, Way::Tmux));
            self.left.extend(beside.and_then(tmux::shown_beside).map(Location::in_pane));
            self.left.extend(current(multiplexer, &location));
            shortfall = shortfall.and(select(multiplexer, &location));
            in_pane = true;
            is_here = is_here || is_callers(multiplexer, &location);
            match clients::client(multiplexer, &location) {
                Some(client) => location = client,
                None => return shortfall.and_then(|()| unattached(multiplexer, &location)),
            }
        }
        let raised = match self.command {
            Some((command, entry)) => run_users(command, entry, &location),
            // Many live in one multiplexer in one window, and have no tab to go to.
            None if is_here || in_pane && location.tabbed_terminal().is_none() => {
                self.raise(&location).or(Ok(()))
            }
            None => self.raise(&location),
        };
        shortfall.and(raised)
    }

    fn raise(&mut self, location: &Location) -> Result<()> {
        let terminal = location.tabbed_terminal().context(UNKNOWN)?;
        let before = current(terminal, location);
        self.knows_tab |= before.is_some();
        self.left.extend(before);
        let call = Call { title: self.title, ..Call::to(terminal, location) };
        match terminal.go {
            Way::Kitty => kitty::go_to(location).map_err(|it| call.failure(Way::Kitty, &it))?,
            way => _ = call.ask(way)?,
        }
        match location.get("WINDOWID").filter(|_| !terminal.raises) {
            Some(window) => raise_window(location, window),
            None => Ok(()),
        }
    }
}

/// The tab or pane that the user is in, of a terminal that tells.
fn current(terminal: &Terminal, location: &Location) -> Option<Location> {
    match terminal.go {
        Way::Tmux => tmux::current_pane(&location.pane.as_ref()?.server).map(Location::in_pane),
        Way::Zellij => Some(location.with(zellij::PANE, &zellij::focused_pane(location).ok()?)),
        Way::Kitty => Some(location.with(kitty::WINDOW, &kitty::focused_window(location)?)),
        _ => None,
    }
}

fn select(multiplexer: &Terminal, location: &Location) -> Result<()> {
    let own = |variable| location.get(variable).unwrap_or_default();
    match (multiplexer.go, &location.pane) {
        (Way::Tmux, Some(pane)) => tmux::go_to(pane),
        (Way::Zellij, _) => zellij::go_to(location),
        _ => {
            require(&["screen"])?;
            let words = ["-S", own("STY"), "-X", "select", own("WINDOW")];
            // With STY set, screen would act on the caller's own window.
            let answer = run(location.command("screen").env_remove("STY").args(words));
            answer.map(drop).map_err(|error| anyhow!("screen: {}", os::describe(&error)))
        }
    }
}

/// Whether the user has made this call from inside that multiplexer.
fn is_callers(multiplexer: &Terminal, location: &Location) -> bool {
    let is_shared = |name| os::variable(name).as_deref() == location.get(name);
    match (multiplexer.go, &location.pane) {
        (Way::Tmux, Some(pane)) => tmux::is_callers(&pane.server),
        (Way::Zellij, _) => is_shared("ZELLIJ_SESSION_NAME"),
        _ => is_shared("STY"),
    }
}

/// Fails if a session whose client was not found is known to have none: the user has seen nothing.
fn unattached(multiplexer: &Terminal, location: &Location) -> Result<()> {
    let own = |variable| location.get(variable).unwrap_or_default();
    let attach = match (multiplexer.go, &location.pane) {
        (Way::Tmux, Some(pane)) => tmux::attach_command(pane),
        (Way::Zellij, _) => zellij::is_detached(location)
            .then(|| format!("zellij attach {}", own("ZELLIJ_SESSION_NAME"))),
        _ => is_screen_detached(location).then(|| format!("screen -r {}", own("STY"))),
    };
    match attach {
        Some(attach) => bail!("no terminal shows its {} session; run `{attach}`", multiplexer.name),
        None => Ok(()),
    }
}

fn is_screen_detached(location: &Location) -> bool {
    let session = location.get("STY").unwrap_or_default();
    let listing = run(location.command("screen").args(["-ls", session]));
    listing.is_ok_and(|listing| listing.contains("(Detached)"))
}

fn raise_window(location: &Location, window: &str) -> Result<()> {
    require(&RAISERS.map(|[program, _]| program))?;
    let [program, option] = RAISERS[usize::from(require(&RAISERS[0][..1]).is_err())];
    ensure!(window.parse::<u64>().is_ok(), UNKNOWN);
    let answer = run(location.command(program).args([option, window]));
    answer.map(drop).map_err(|error| anyhow!("{program}: {}", os::describe(&error)))
}

/// No shell is involved, and the texts travel in variables, so they stay text.
fn run_users(command: &[String], entry: &Entry, location: &Location) -> Result<()> {
    let (program, arguments) = command.split_first().context("`[focus] command` is empty")?;
    let notice =
        Notice::of(&entry.summary, &entry.place, &Notifications::default(), Occasion::First);
    let mut command = location.command(program);
    crate::notify::tell(command.args(arguments), &Notice { id: entry.id(), ..notice }, entry);
    command.env("RAY_WRAP_TTY", location.tty.as_deref().unwrap_or_default());
    run(&mut command).map(drop).map_err(|error| anyhow!("{program}: {}", os::describe(&error)))
}
