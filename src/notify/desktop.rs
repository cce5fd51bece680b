//! The desktop's own notifier. It can hang or be missing, so a helper process calls it: `ray-wrap
//! banner`. A banner's id is kept in the private directory, to take it down when its state ends.

use std::io;
use std::process::{Child, Command};
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::channel::{Entry, Runtime};
use crate::state::Time;
use crate::supervisor::Notice;
use crate::{os, pty};

pub const COMMAND: &str = "banner";
/// A notification daemon may have to be started first.
const ANSWER_WAIT: Duration = Duration::from_secs(10);
const SERVICE: &str = "org.freedesktop.Notifications";
const OBJECT: &str = "/org/freedesktop/Notifications";
const APPLESCRIPT: &str =
    "on run argv\ndisplay notification (item 3 of argv) with title (item 2 of argv)\nend run";

#[derive(Serialize, Deserialize)]
pub enum Request {
    Show { notice: Notice, key: String, bell_ttys: Vec<String> },
    Close { id: u32 },
}

/// One that is on the screen.
#[derive(Serialize, Deserialize)]
struct Banner {
    id: u32,
    /// The start of the state that it tells of.
    since: Time,
}

pub(super) fn request(notice: &Notice, entry: &Entry, bell_ttys: Vec<String>) -> Option<Child> {
    os::spawn_own(COMMAND, &Request::Show { notice: notice.clone(), key: entry.key(), bell_ttys })
}

/// Takes the agent's banner down, unless `entry` is still in the state that it tells of.
pub fn close_outdated(runtime: &Runtime, key: &str, entry: Option<&Entry>) -> Option<()> {
    let (private, name) = (runtime.private().ok()?, file_name(key));
    let Banner { id, since } = serde_json::from_slice(&private.read(&name, 256)?).ok()?;
    let holds = entry.is_some_and(|entry| {
        entry.summary.since == since
            || entry.summary.far_agents().any(|(window, _)| window.since == since)
    });
    if !holds && private.remove(&name) {
        // A wrapper lives long, and would collect a zombie for each.
        let mut helper = os::spawn_own(COMMAND, &Request::Close { id })?;
        let _ = std::thread::Builder::new().spawn(move || helper.wait());
    }
    Some(())
}

pub fn carry_out(request: Request) {
    match request {
        Request::Close { id } => close(id),
        Request::Show { notice, key, bell_ttys } => match show(&notice) {
            Ok(id) => _ = id.and_then(|id| keep(&key, &Banner { id, since: notice.since })),
            Err(_) => bell_ttys.iter().for_each(|tty| pty::write_to(tty, "\x07")),
        },
    }
}

fn keep(key: &str, banner: &Banner) -> Option<()> {
    let runtime = Runtime::existing()?;
    // A reminder takes the place of the first.
    close_outdated(&runtime, key, None);
    // With no entry, as after a tab has closed with its program, the banner is all that is left.
    runtime.entry(key)?;
    runtime.private().ok()?.write(&file_name(key), &serde_json::to_vec(banner).ok()?).ok()?;
    // The state may have ended while the banner went up.
    close_outdated(&runtime, key, runtime.entry(key).as_ref())
}

fn file_name(key: &str) -> String {
    format!("{key}.banner")
}

/// Returns its id, where the desktop gives one.
fn show(notice: &Notice) -> io::Result<Option<u32>> {
    let heading = notice.heading();
    if os::is_like_macos() {
        // The first word ends osascript's options. Its banners cannot be taken down.
        return run("osascript", &["-e", APPLESCRIPT, "ray-wrap", &heading, &notice.message])
            .map(|_| None);
    }
    // notify-send expands backslashes in the body, and the daemon reads it as markup.
    let escapes = [("&", "&amp;"), ("<", "&lt;"), (">", "&gt;"), ("\\", "\\\\")];
    let body =
        escapes.iter().fold(notice.message.clone(), |text, (old, new)| text.replace(old, new));
    let words = ["--print-id", "--app-name=ray-wrap", "--", &heading, &body];
    match run("notify-send", &words) {
        // Before version 0.8 it prints no id.
        Err(error) if error.to_string().contains(words[0]) => {
            run("notify-send", &words[1..]).map(|_| None)
        }
        answer => answer.map(|id| id.trim().parse().ok()),
    }
}

fn close(id: u32) {
    let (method, destination) =
        (format!("{SERVICE}.CloseNotification"), format!("--dest={SERVICE}"));
    let by_gdbus = [
        "call",
        "--session",
        &destination,
        "--object-path",
        OBJECT,
        "--method",
        &method,
        &id.to_string(),
    ];
    let by_dbus_send =
        ["--session", "--print-reply", &destination, OBJECT, &method, &format!("uint32:{id}")];
    let _ = run("dbus-send", &by_dbus_send).or_else(|_| run("gdbus", &by_gdbus));
}

fn run(program: &str, arguments: &[&str]) -> io::Result<String> {
    os::output_of(Command::new(program).args(arguments), "", Some(ANSWER_WAIT))
}
