//! The helper that takes a notification out of a multiplexer or an editor, or to the desktop.

use std::process::Command;

use crate::channel::{Entry, Runtime};
use crate::notify::desktop::{self, Outcome};
use crate::notify::{self, Errand};
use crate::settings::NoticeProtocol;
use crate::supervisor::Notice;
use crate::{focus, os, pty};

pub fn carry_out(Errand { notice, key, protocol, locations, lifetime }: Errand) {
    let (mut for_desktop, mut bell_ttys) = (locations.is_empty(), Vec::new());
    for location in locations {
        let (protocol, tty) = match focus::outermost(&location) {
            Some(outer) => (protocol.or(outer.protocol()), outer.tty),
            None => (protocol.or(location.protocol_without_terminal()), location.tty),
        };
        if protocol == NoticeProtocol::Desktop {
            for_desktop = true;
            bell_ttys.extend(tty);
        } else if let Some(tty) = tty {
            pty::write_to(&tty, &notice.sequence(protocol));
        }
    }
    if !for_desktop {
        return;
    }
    match desktop::show(&notice, &key, lifetime) {
        Ok(Outcome::Over) => return,
        Ok(Outcome::Clicked(entry)) => return go_to(&notice, &entry),
        Ok(Outcome::Unsure) => {}
        // A notifier's own complaint may quote the message.
        Err(error) if error.kind() == std::io::ErrorKind::Other => {
            os::log::failure("show a banner", "the desktop's notifier failed; is a daemon running?")
        }
        Err(error) => os::log::failure("run the desktop's notifier", error),
    }
    bell_ttys.iter().for_each(|tty| pty::write_to(tty, "\x07"));
}

/// `next` gets a notification's variables, by which it knows that its user is in no pane.
fn go_to(notice: &Notice, entry: &Entry) {
    let mut next = Command::new(os::executable());
    let config = Runtime::existing().and_then(|runtime| runtime.seat(entry)?.config_file);
    if let Some(file) = config.filter(|file| file.exists()) {
        next.arg("--config").arg(file);
    }
    notify::tell(next.args(["next", "--", &entry.handle()]), notice, entry);
    // The command's complaint holds the title, which has no place in the log.
    if os::output_of(&mut next, "", None).is_err() {
        os::log::failure("follow a click on a banner", "`ray-wrap next` fails for that agent");
    }
}
