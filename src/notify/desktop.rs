//! The desktop's own notifier. The helper that shows a banner sleeps for as long as its state
//! lasts, to hear of a click and to take the banner down at the end.

use std::io::{self, Read};
use std::os::fd::AsFd;
use std::process::{Child, ChildStdout, Command, Stdio};
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process};

use crate::channel::{Entry, Runtime, Watcher};
use crate::os::log::OrLog;
use crate::os::{self, Interest, clock};
use crate::supervisor::Notice;

/// A notification daemon may have to be started first.
const ANSWER_WAIT: Duration = Duration::from_secs(10);
/// How long notify-send gets to take its banner down.
const CLOSE_WAIT: Duration = Duration::from_secs(1);
const SERVICE: &str = "org.freedesktop.Notifications";
const OBJECT: &str = "/org/freedesktop/Notifications";
/// The action that a click on the banner itself invokes.
const CLICK: &str = "default";
const APPLESCRIPT: &str =
    "on run argv\ndisplay notification (item 3 of argv) with title (item 2 of argv)\nend run";

pub enum Outcome {
    /// The banner was shown, or its state had ended already.
    Over,
    /// The notifier exits 0 whether or not it may show anything.
    Unsure,
    Clicked(Box<Entry>),
}

/// A notify-send that waits for a click.
struct Banner {
    child: Child,
    /// `None` once it has been read to its end.
    output: Option<ChildStdout>,
    /// The banner's id on one line, and the action that was chosen on the next.
    printed: String,
}

/// Shows a banner until the agent leaves the notice's state, or `lifetime` has passed.
pub fn show(notice: &Notice, key: &str, lifetime: Option<Duration>) -> io::Result<Outcome> {
    if os::is_like_macos() {
        // The first word ends osascript's options. Its banners cannot be taken down.
        let words = ["-e", APPLESCRIPT, "ray-wrap", &notice.heading(), &notice.message];
        return run("osascript", &words).map(|_| Outcome::Unsure);
    }
    let watcher = Runtime::existing().and_then(|runtime| Watcher::of_agent(runtime, key).ok());
    let Some((entry, mut watcher)) = watcher.and_then(|mut it| Some((it.entries().pop()?, it)))
    else {
        // With no entry, as after a tab has closed with its program, the banner is all that is left.
        return show_plain(notice);
    };
    let holds = |entry: &Entry| {
        let mut far = entry.summary.far_agents();
        !entry.summary.is_muted
            && (entry.summary.since == notice.since || far.any(|(it, _)| it.since == notice.since))
    };
    if !holds(&entry) {
        return Ok(Outcome::Over);
    }
    let (mut banner, end) = (Banner::start(notice)?, lifetime.map(|it| clock::now() + it));
    loop {
        let left = end.map(|end| end.saturating_sub(clock::now()));
        let output = Interest::read(banner.output.as_ref().map(AsFd::as_fd));
        let (_, [output, _]) = watcher.sleep([output, Interest::default()], left);
        if (output.read || output.hung_up) && !banner.read()? {
            // Before version 0.7.10 it knows neither of the options.
            return show_plain(notice);
        }
        let is_over = left == Some(Duration::ZERO);
        let Some(entry) = watcher.entries().pop().filter(|entry| holds(entry) && !is_over) else {
            return Ok(Outcome::Over);
        };
        if banner.printed.lines().any(|line| line == CLICK) {
            return Ok(Outcome::Clicked(Box::new(entry)));
        }
    }
}

fn show_plain(notice: &Notice) -> io::Result<Outcome> {
    os::output_of(&mut notify_send(&[], notice), "", Some(ANSWER_WAIT)).map(|_| Outcome::Over)
}

fn notify_send(options: &[&str], notice: &Notice) -> Command {
    // notify-send expands backslashes in the body, and the daemon reads it as markup.
    let escapes = [("&", "&amp;"), ("<", "&lt;"), (">", "&gt;"), ("\\", "\\\\")];
    let body =
        escapes.iter().fold(notice.message.clone(), |text, (old, new)| text.replace(old, new));
    let mut command = Command::new("notify-send");
    command.args(options).args(["--app-name=ray-wrap", "--", &notice.heading(), &body]);
    command
}

impl Banner {
    fn start(notice: &Notice) -> io::Result<Self> {
        let mut command =
            notify_send(&["--print-id", &format!("--action={CLICK}=Go there")], notice);
        let mut child = command.stdout(Stdio::piped()).spawn()?;
        Ok(Self { output: child.stdout.take(), child, printed: String::new() })
    }

    /// Returns false if notify-send has failed.
    fn read(&mut self) -> io::Result<bool> {
        let mut buffer = [0; 256];
        let length = self.output.as_mut().map_or(Ok(0), |output| output.read(&mut buffer))?;
        self.printed += &String::from_utf8_lossy(&buffer[..length]);
        if length > 0 {
            return Ok(true);
        }
        self.output = None;
        Ok(self.child.wait()?.success())
    }
}

impl Drop for Banner {
    fn drop(&mut self) {
        let is_running = |child: &mut Child| matches!(child.try_wait(), Ok(None));
        let id = self.printed.lines().next().and_then(|id| id.parse().ok());
        match id {
            Some(id) => close(id),
            // Version 0.8.1 prints the id only as it exits, and closes its banner when interrupted.
            None if is_running(&mut self.child) => {
                kill_process(Pid::from_child(&self.child), Signal::INT).or_log("close a banner");
            }
            None => {}
        }
        if !os::eventually(CLOSE_WAIT, || !is_running(&mut self.child)) {
            self.child.kill().or_log("end notify-send");
        }
    }
}

/// A banner that has gone already makes some daemons answer with an error, so none is logged.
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
