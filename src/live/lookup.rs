//! Finds the program as a shell would, but passes over whatever would only call us again, such
//! as a script named `claude` that runs `ray-wrap -- claude`.

use std::ffi::OsString;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use rustix::fs::Access;

use super::NotStarted;
use crate::pty::Program;
use crate::{harness, os};

/// The scripts that the enclosing wrappers have started, outermost first.
const SCRIPTS_VARIABLE: &str = "RAY_WRAP_SCRIPTS";
/// How many wrappers enclose the program. It ends a loop that no search can avoid, such as one
/// through `env`, before that has used up the machine's PTYs.
const DEPTH_VARIABLE: &str = "RAY_WRAP_DEPTH";
const DEPTH_LIMIT: u32 = 20;
/// A shim is a few lines long.
const SHIM_BYTES: u64 = 4096;

pub fn program(command: &[OsString]) -> Result<Program, NotStarted> {
    let not_found = || NotStarted::Program(io::ErrorKind::NotFound.into());
    let (name, arguments) = command.split_first().ok_or_else(not_found)?;
    let mut started: Vec<PathBuf> =
        std::env::var_os(SCRIPTS_VARIABLE).iter().flat_map(std::env::split_paths).collect();
    let path = if name.as_encoded_bytes().contains(&b'/') {
        PathBuf::from(name)
    } else {
        search(Path::new(name), &started).ok_or_else(not_found)?
    };
    let depth = os::variable(DEPTH_VARIABLE).and_then(|depth| depth.parse().ok()).unwrap_or(0);
    if depth >= DEPTH_LIMIT {
        return Err(NotStarted::Wrapper(format!(
            "{} is inside {DEPTH_LIMIT} wrappers; if a script calls ray-wrap on itself, \
             give it the real program's path",
            name.display()
        )));
    }
    let mut variables = vec![
        (DEPTH_VARIABLE.to_owned(), Some((depth + 1).to_string().into())),
        (super::surroundings::CALL_VARIABLE.to_owned(), None),
        (super::refusal::FIRST_START_VARIABLE.to_owned(), None),
    ];
    let is_text = script(&path).is_some();
    if is_text {
        started.push(path.clone());
        variables.push((SCRIPTS_VARIABLE.to_owned(), std::env::join_paths(started).ok()));
    }
    Ok(Program { path, name: own_name(name), arguments: arguments.to_vec(), is_text, variables })
}

/// A terminal asks for a login shell by a dash before the name of what it starts, which is us.
fn own_name(name: &OsString) -> OsString {
    let (text, call) = (name.to_string_lossy(), super::own_call());
    let is_login = call.first().is_some_and(|ours| ours.as_encoded_bytes().starts_with(b"-"));
    if is_login && harness::is_shell(&text) {
        format!("-{}", harness::command_name(&text)).into()
    } else {
        name.clone()
    }
}

/// A file that cannot be run is the last choice, so that the error says why.
fn search(name: &Path, started: &[PathBuf]) -> Option<PathBuf> {
    let leads_back = |path: &PathBuf| {
        let is_us = name != Path::new("ray-wrap") && os::is_same_file(path, &os::executable());
        let calls_us = |text: String| {
            wraps(&text, &name.to_string_lossy())
                || text.contains("ray-wrap") && started.contains(path)
        };
        is_us || script(path).is_some_and(calls_us)
    };
    let mut unrunnable = None;
    for path in os::on_path(name).filter(|path| !leads_back(path)) {
        if rustix::fs::access(&path, Access::EXEC_OK).is_ok() {
            return Some(path);
        }
        unrunnable.get_or_insert(path);
    }
    unrunnable
}

/// The start of the file, if it is text.
fn script(path: &Path) -> Option<String> {
    let mut start = Vec::with_capacity(SHIM_BYTES as usize);
    let file = path.is_file().then(|| std::fs::File::open(path))?.ok()?;
    file.take(SHIM_BYTES).read_to_end(&mut start).ok()?;
    // As for a shell, only the first line counts: an installer may carry an archive.
    let first_line = start.split(|&byte| byte == b'\n').next()?;
    (!first_line.contains(&0)).then(|| String::from_utf8_lossy(&start).into_owned())
}

/// Whether a line of the script runs ray-wrap on `name`.
fn wraps(script: &str, name: &str) -> bool {
    script.lines().filter(|line| line.contains("ray-wrap")).filter_map(shlex::split).any(|words| {
        let mut rest = words.iter().skip_while(|word| !word.ends_with("ray-wrap")).skip(1);
        if rest.clone().any(|word| word == "--") {
            rest.skip_while(|word| *word != "--").nth(1).is_some_and(|word| word == name)
        } else {
            rest.next().is_some_and(|word| word == name)
        }
    })
}
