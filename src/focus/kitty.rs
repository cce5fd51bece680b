//! kitty's remote control, spoken directly: `kitty @` can take a second to start.

use std::io::{self, BufRead, BufReader, ErrorKind, Read, Write};
use std::os::unix::net::{SocketAddr, UnixStream};
use std::path::{Path, PathBuf};

use serde_json::json;

use super::{ANSWER_TIMEOUT, Location};
use crate::os::process::Process;
use crate::{os, pty};

const SETTING: &str = "allow_remote_control";
const READ_LIMIT: u64 = 1 << 20;

pub fn focus(location: &Location) -> io::Result<()> {
    let window = format!("id:{}", location.get("KITTY_WINDOW_ID").unwrap_or_default());
    call(location, "focus-window", &json!({ "match": window }))
}

pub fn open_tab(location: &Location, command: &[&str], directory: &Path) -> io::Result<()> {
    let cwd = directory.to_string_lossy();
    call(
        location,
        "launch",
        &json!({ "args": command, "type": "tab", "cwd": cwd, "keep_focus": true }),
    )
}

fn call(location: &Location, command: &str, payload: &serde_json::Value) -> io::Result<()> {
    let request = |no_response: bool| {
        let body = json!({ "cmd": command, "version": [0, 26, 0], "no_response": no_response, "payload": payload });
        format!("\x1bP@kitty-cmd{body}\x1b\\")
    };
    let Some(address) = socket(location) else {
        // A response would be typed into the agent, so only the settings tell if it will work.
        let tty = location
            .tty
            .as_deref()
            .filter(|_| listens_on_tty(location))
            .ok_or(ErrorKind::PermissionDenied)?;
        return Ok(rustix::io::write(pty::open_terminal(tty)?, request(true).as_bytes()).map(drop)?);
    };
    let mut stream = UnixStream::connect_addr(&address)?;
    stream.set_read_timeout(Some(ANSWER_TIMEOUT))?;
    stream.write_all(request(false).as_bytes())?;
    let mut response = Vec::new();
    let read = BufReader::new(stream.take(READ_LIMIT)).read_until(b'\\', &mut response);
    read.map_err(|_| ErrorKind::TimedOut)?;
    let is_done = String::from_utf8_lossy(&response).replace(' ', "").contains("\"ok\":true");
    if is_done { Ok(()) } else { Err(ErrorKind::PermissionDenied.into()) }
}

/// It only listens on a socket if remote control is on.
pub fn is_open(location: &Location) -> bool {
    socket(location).is_some() || listens_on_tty(location)
}

fn socket(location: &Location) -> Option<SocketAddr> {
    let path = location.get("KITTY_LISTEN_ON")?.strip_prefix("unix:")?;
    #[cfg(target_os = "linux")]
    if let Some(name) = path.strip_prefix('@') {
        use std::os::linux::net::SocketAddrExt;
        return SocketAddr::from_abstract_name(name).ok();
    }
    SocketAddr::from_pathname(path).ok()
}

/// By the last word on it in kitty's config file, or on its command line.
fn listens_on_tty(location: &Location) -> bool {
    let kitty = location.get("KITTY_PID").and_then(|pid| Process::of(pid.parse().ok()?));
    let arguments = kitty.map(|kitty| kitty.arguments()).unwrap_or_default();
    let named =
        arguments.iter().skip_while(|word| *word != "--config" && *word != "-c").nth(1).cloned();
    let directory = os::variable("KITTY_CONFIG_DIRECTORY")
        .map(PathBuf::from)
        .or_else(|| Some(os::config_home()?.join("kitty")));
    let file = named.map(PathBuf::from).or(directory.map(|directory| directory.join("kitty.conf")));
    let config = file.and_then(|file| os::read_text(&file, READ_LIMIT).ok()).unwrap_or_default();
    let lines = config.lines().chain(arguments.iter().map(String::as_str));
    let value = lines.filter_map(|line| line.trim().strip_prefix(SETTING)).next_back();
    value.is_some_and(|value| {
        ["yes", "y", "true", "password"].contains(&value.trim_matches([' ', '\t', '=']))
    })
}
