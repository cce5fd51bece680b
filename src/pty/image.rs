//! The `exec` itself, made ready beforehand so that a forked child need not allocate.
//!
//! `execvp` is no use: with glibc it hands a binary for another machine to `sh`, and with musl
//! it refuses a script that has no `#!` line. A shell does the opposite of each.

use std::ffi::{CString, OsStr, OsString};
use std::io;
use std::os::unix::ffi::OsStrExt;

use super::Program;

const SHELL: &std::ffi::CStr = c"/bin/sh";

pub struct Image {
    path: CString,
    arguments: Strings,
    /// The arguments for `SHELL`, if the file is text.
    as_script: Option<Strings>,
    environment: Strings,
}

impl Image {
    pub fn of(program: &Program) -> io::Result<Self> {
        let arguments = || program.arguments.iter().map(OsString::as_os_str);
        let is_changed =
            |name: &OsStr| program.variables.iter().any(|(other, _)| name == other.as_str());
        let kept = std::env::vars_os().filter(|(name, _)| !is_changed(name));
        let set = program
            .variables
            .iter()
            .filter_map(|(name, value)| Some((name.into(), value.clone()?)));
        let environment = kept.chain(set).map(|(name, value)| [name, value].join(OsStr::new("=")));
        let for_shell = [OsStr::new("sh"), program.path.as_os_str()].into_iter().chain(arguments());
        Ok(Self {
            path: CString::new(program.path.as_os_str().as_bytes())?,
            arguments: Strings::of([program.name.as_os_str()].into_iter().chain(arguments()))?,
            as_script: program.is_text.then(|| Strings::of(for_shell)).transpose()?,
            environment: Strings::of(environment)?,
        })
    }

    /// Returns only on failure. It makes only async-signal-safe calls.
    pub fn exec(&self) -> io::Error {
        let exec = |path: &std::ffi::CStr, arguments: &Strings| {
            // SAFETY: each list is of C strings that it owns, and ends in a null pointer.
            unsafe {
                libc::execve(
                    path.as_ptr(),
                    arguments.pointers.as_ptr(),
                    self.environment.pointers.as_ptr(),
                )
            };
            io::Error::last_os_error()
        };
        match (exec(&self.path, &self.arguments), &self.as_script) {
            (error, Some(script)) if error.raw_os_error() == Some(libc::ENOEXEC) => {
                exec(SHELL, script)
            }
            (error, _) => error,
        }
    }
}

/// A list of strings as C has it.
struct Strings {
    pointers: Vec<*const libc::c_char>,
    _owned: Vec<CString>,
}

// SAFETY: the pointers lead only to the strings that it owns, which never change.
unsafe impl Send for Strings {}
// SAFETY: as for `Send`.
unsafe impl Sync for Strings {}

impl Strings {
    fn of(strings: impl Iterator<Item = impl AsRef<OsStr>>) -> io::Result<Self> {
        let owned = strings.map(|string| CString::new(string.as_ref().as_bytes()));
        let owned: Vec<CString> = owned.collect::<Result<_, _>>()?;
        let pointers = owned.iter().map(|string| string.as_ptr()).chain([std::ptr::null()]);
        Ok(Self { pointers: pointers.collect(), _owned: owned })
    }
}
