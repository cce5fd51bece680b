//! kitty's remote control, spoken directly: `kitty @` can take a second to start.

use std::io::{self, BufReader, ErrorKind, Read, Write};
use std::os::unix::net::{SocketAddr, UnixStream};
use std::path::PathBuf;

use serde_json::{Value, json};

use super::ways::ANSWER_TIMEOUT;
use crate::os::process::Process;
use crate::terminals::Location;
use crate::{os, pty};

pub const WINDOW: &str = "KITTY_WINDOW_ID";
const SETTING: &str = "allow_remote_control";
const READ_LIMIT: u64 = 16 << 20;
const START: &str = "\x1bP@kitty-cmd";

pub fn go_to(location: &Location) -> io::Result<()> {
    let window = format!("id:{}", location.get(WINDOW).unwrap_or_default());
    call(location, "focus-window", &json!({ "match": window })).map(drop)
}

/// The id of the window that the user is in, or of the one below it if that is our own overlay.
/// Only a socket can tell.
pub fn focused_window(location: &Location) -> Option<String> {
    socket(location)?;
    let listing = call(location, "ls", &json!({})).ok()?;
    let listing: Value = serde_json::from_str(listing.as_str()?).ok()?;
    let is_focused = |item: &&Value| item["is_focused"] == true;
    let tabs = &listing.as_array()?.iter().find(is_focused)?["tabs"];
    let tab = tabs.as_array()?.iter().find(is_focused)?;
    let windows = tab["windows"].as_array()?;
    let focused = windows.iter().find(is_focused)?;
    if focused["pid"] != std::process::id() {
        return Some(focused["id"].to_string());
    }
    let history = tab["active_window_history"].as_array()?.iter().rev();
    let mut ids = history.chain(windows.iter().map(|window| &window["id"]));
    ids.find(|id| **id != focused["id"]).map(Value::to_string)
}

/// Returns the id of the new tab's window, which only a socket tells.
pub fn open_tab(location: &Location, directory: &str) -> io::Result<Option<String>> {
    let tab = json!({ "args": [], "type": "tab", "cwd": directory, "keep_focus": true });
    Ok(match call(location, "launch", &tab)? {
        Value::Null => None,
        id => Some(id.to_string().replace('"', "")),
    })
}

/// `window` is a match, such as `id:4`.
pub fn type_line(location: &Location, window: &str, line: &str) -> io::Result<()> {
    let text = json!({ "match": window, "data": format!("text:{line}\r") });
    // Old versions never answer this command.
    send(location, "send-text", &text, false).map(drop)
}

/// Returns the answer's data.
fn call(location: &Location, command: &str, payload: &Value) -> io::Result<Value> {
    let Some(stream) = send(location, command, payload, true)? else { return Ok(Value::Null) };
    stream.set_read_timeout(Some(ANSWER_TIMEOUT))?;
    let mut reader = BufReader::new(stream.take(READ_LIMIT));
    reader.read_exact(&mut [0; START.len()]).map_err(|_| ErrorKind::TimedOut)?;
    let answer = serde_json::Deserializer::from_reader(reader).into_iter::<Value>().next();
    let mut answer = answer.and_then(Result::ok).ok_or(ErrorKind::TimedOut)?;
    if answer["ok"] == true {
        Ok(answer["data"].take())
    } else {
        Err(ErrorKind::PermissionDenied.into())
    }
}

/// Returns the socket, if the request went through one.
fn send(
    location: &Location,
    command: &str,
    payload: &Value,
    wants_answer: bool,
) -> io::Result<Option<UnixStream>> {
    let request = |no_response: bool| {
        let body = json!({ "cmd": command, "version": [0, 26, 0], "no_response": no_response, "payload": payload });
        format!("{START}{body}\x1b\\")
    };
    let Some(address) = socket(location) else {
        // A response would be typed into the agent, so only the settings tell if it will work.
        let tty = location.tty.as_deref().filter(|_| listens_on_tty(location));
        let tty = pty::open_terminal(tty.ok_or(ErrorKind::PermissionDenied)?)?;
        rustix::io::write(tty, request(true).as_bytes())?;
        return Ok(None);
    };
    let mut stream = UnixStream::connect_addr(&address)?;
    stream.write_all(request(!wants_answer).as_bytes())?;
    Ok(Some(stream))
}

/// kitty listens on a socket only if remote control is on.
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

/// The last word on the setting counts, in kitty's config file or on its command line.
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
