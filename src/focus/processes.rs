//! The processes and their terminals, by `ps`: it also sees the `login` that macOS runs as root.

use std::process::Command;

use super::ways::run;
use crate::harness::command_name;
use crate::os::log::OrLog;

pub struct Listed {
    pub pid: i32,
    pub parent: i32,
    pub user: u32,
    pub tty: Option<String>,
    pub program: String,
    pub arguments: Vec<String>,
}

pub fn list() -> Vec<Listed> {
    let columns = ["pid=", "ppid=", "uid=", "tty=", "args="].map(|column| ["-o", column]);
    let listing = run(Command::new("ps").arg("-A").args(columns.concat())).or_log("run ps");
    listing.unwrap_or_default().lines().filter_map(parse).collect()
}

fn parse(line: &str) -> Option<Listed> {
    let mut words = line.split_whitespace();
    Some(Listed {
        pid: words.next()?.parse().ok()?,
        parent: words.next()?.parse().ok()?,
        user: words.next()?.parse().ok()?,
        tty: Some(words.next()?).filter(|tty| !tty.starts_with('?')).map(|it| format!("/dev/{it}")),
        // A login shell's name begins with a dash.
        program: command_name(words.next()?.trim_start_matches('-')).to_owned(),
        arguments: words.map(str::to_owned).collect(),
    })
}
