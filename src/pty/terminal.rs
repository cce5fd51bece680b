//! The user's real terminal, and the PTY that stands in for it.

use std::io::{self, stderr, stdin, stdout};
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, OwnedFd};
use std::time::Duration;

use portable_pty::{PtySize, native_pty_system};
use rustix::fs::{Mode, OFlags};
use rustix::termios::{
    self, InputModes, LocalModes, OptionalActions, OutputModes, SpecialCodeIndex, Termios, Winsize,
};

use crate::os::process::Process;
use crate::os::{Interest, signals, wait};

const TYPE_AHEAD_LIMIT: usize = 4096;

/// For each standard descriptor, whether it is the terminal and so is replaced by the PTY.
#[derive(Clone, Copy)]
pub struct Streams {
    pub(super) on_terminal: [bool; 3],
    keyboard: KeyAccess,
}

/// Whose the terminal's keys are.
#[derive(Clone, Copy, PartialEq)]
pub enum KeyAccess {
    Own,
    /// The program may read the terminal, but so may its neighbours in a pipe or a script.
    Shared,
    None,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Standing {
    Foreground,
    Background,
    /// The session has ended, and the terminal is ours no more.
    Detached,
}

impl Streams {
    pub fn detect() -> Self {
        let is_controlling = |fd: BorrowedFd| termios::tcgetpgrp(fd).is_ok();
        let device = |fd: BorrowedFd| rustix::fs::fstat(fd).ok().map(|file| file.st_rdev);
        let (input, output, errors) = (stdin(), stdout(), stderr());
        let output = output.as_fd();
        let on_terminal = [input.as_fd(), output, errors.as_fd()].map(|fd| {
            termios::isatty(fd)
                && (device(fd) == device(output) || is_controlling(fd) && is_controlling(output))
        });
        let through_dev_tty = !termios::isatty(&input) && is_controlling(output);
        let keyboard = match (on_terminal[0], through_dev_tty) {
            (true, _) if is_background_job_of_script() && is_controlling(output) => {
                KeyAccess::Shared
            }
            (true, _) => KeyAccess::Own,
            (false, true) => KeyAccess::Shared,
            (false, false) => KeyAccess::None,
        };
        Self { on_terminal, keyboard }
    }

    pub fn has_pty(self) -> bool {
        self.on_terminal[1]
    }

    pub fn has_typed_input(self) -> bool {
        self.on_terminal[0] && self.has_pty()
    }

    pub fn without_pty(self) -> Self {
        Self { on_terminal: [false; 3], keyboard: KeyAccess::None }
    }
}

/// A shell without job control keeps its `&` jobs in its own group, and has them ignore the keys'
/// signals. bash may still leave such a job the terminal as its input.
fn is_background_job_of_script() -> bool {
    [libc::SIGINT, libc::SIGQUIT].into_iter().all(signals::is_ignored)
        && Process::lineage().take(3).any(|ancestor| {
            ancestor.id.pid != std::process::id() as i32
                && ancestor.group == rustix::process::getpgrp().as_raw_nonzero().get()
                && !ancestor.is_known_to_ignore(libc::SIGINT)
        })
}

/// Columns and rows.
pub fn window_size() -> Option<(u16, u16)> {
    let size = termios::tcgetwinsize(stdout()).ok().filter(|size| size.ws_col > 0)?;
    Some((size.ws_col, size.ws_row))
}

/// The device of the first standard descriptor that is a terminal.
pub fn name() -> Option<String> {
    let name = |fd: BorrowedFd| termios::ttyname(fd, Vec::new()).ok()?.into_string().ok();
    [stdout().as_fd(), stdin().as_fd(), stderr().as_fd()].into_iter().find_map(name)
}

/// Opened anew, so that it can be non-blocking: the flag on descriptors 0 to 2 is the shell's too.
pub fn open(path: impl rustix::path::Arg) -> io::Result<OwnedFd> {
    let flags = OFlags::RDWR | OFlags::NOCTTY | OFlags::CLOEXEC | OFlags::NONBLOCK;
    Ok(rustix::fs::open(path, flags, Mode::empty())?)
}

/// A terminal that takes nothing just now goes without.
pub fn write_to(tty: &str, text: &str) {
    let _ = open(tty).map(|terminal| rustix::io::write(terminal, text.as_bytes()));
}

/// A terminal that is not our controlling one has no job control, and so no background.
pub fn is_foreground(terminal: impl AsFd) -> bool {
    termios::tcgetpgrp(terminal).ok().is_none_or(|group| group == rustix::process::getpgrp())
}

pub struct Terminal {
    pub device: OwnedFd,
    pub keyboard: KeyAccess,
    is_controlling: bool,
    raw: bool,
}

impl Terminal {
    pub fn open(streams: Streams) -> io::Result<Self> {
        let by_name = || open(termios::ttyname(stdout(), Vec::new())?);
        // After `su`, the device belongs to another user.
        let controlling =
            || termios::tcgetpgrp(stdout()).map_err(Into::into).and_then(|_| open("/dev/tty"));
        let device = by_name()
            .or_else(|_| controlling())
            .or_else(|_| stdout().as_fd().try_clone_to_owned())?;
        let is_controlling = termios::tcgetpgrp(&device).is_ok();
        Ok(Self { device, keyboard: streams.keyboard, is_controlling, raw: false })
    }

    pub fn standing(&self) -> Standing {
        match termios::tcgetpgrp(&self.device) {
            Ok(group) if group != rustix::process::getpgrp() => Standing::Background,
            Err(_) if self.is_controlling => Standing::Detached,
            _ => Standing::Foreground,
        }
    }

    pub fn is_raw(&self) -> bool {
        self.raw
    }

    pub fn adds_carriage_returns(&self) -> bool {
        let both = OutputModes::OPOST | OutputModes::ONLCR;
        self.modes().is_ok_and(|modes| modes.output_modes.contains(both))
    }

    pub fn modes(&self) -> io::Result<Termios> {
        Ok(termios::tcgetattr(&self.device)?)
    }

    pub fn size(&self) -> Option<Winsize> {
        termios::tcgetwinsize(&self.device).ok()
    }

    /// Returns what was typed ahead, which has been echoed already. Does nothing unless the
    /// keyboard is ours.
    pub fn enter_raw_mode(&mut self) -> Vec<u8> {
        if self.keyboard != KeyAccess::Own {
            return Vec::new();
        }
        // Left to raw mode, a typed end-of-file would turn into a NUL.
        let mut typed = self.typed_lines();
        self.raw = crossterm::terminal::enable_raw_mode().is_ok();
        self.read_waiting(&mut typed);
        typed
    }

    /// In the background the modes are the shell's, and setting them would stop us.
    pub fn leave_raw_mode(&mut self) {
        if std::mem::take(&mut self.raw) && self.standing() != Standing::Background {
            let _ = crossterm::terminal::disable_raw_mode();
        }
    }

    /// Takes the keys that have come but were not passed on. Only raw mode gives half a line.
    pub fn take_waiting(&self, timeout: Duration) -> Vec<u8> {
        let mut keys = Vec::new();
        if self.raw {
            wait([Interest::read(self.device.as_fd())], Some(timeout));
            self.read_waiting(&mut keys);
        }
        keys
    }

    pub fn can_push_back(&self) -> bool {
        // The right is checked before the pointer, so a null pointer asks without pushing.
        self.raw
            && (self.push(None) || io::Error::last_os_error().raw_os_error() == Some(libc::EFAULT))
    }

    /// Leaves raw mode, and puts keys that have been echoed already into the terminal's input.
    /// Returns how many it took.
    pub fn push_back(&mut self, keys: &[u8]) -> usize {
        self.leave_raw_mode();
        let Ok(modes) = self.modes() else { return 0 };
        // The keys must not act a second time: a Ctrl-S would freeze the terminal.
        let mut inert = modes.clone();
        inert.local_modes -=
            LocalModes::ECHO | LocalModes::ECHONL | LocalModes::ISIG | LocalModes::IEXTEN;
        inert.input_modes -= InputModes::IXON;
        let _ = termios::tcsetattr(&self.device, OptionalActions::Now, &inert);
        let taken = keys.iter().take_while(|key| self.push(Some(key))).count();
        let _ = termios::tcsetattr(&self.device, OptionalActions::Now, &modes);
        taken
    }

    fn push(&self, key: Option<&u8>) -> bool {
        let key = key.map_or(std::ptr::null(), std::ptr::from_ref);
        // SAFETY: the request reads one byte, and fails harmlessly on a null pointer.
        unsafe { libc::ioctl(self.device.as_raw_fd(), libc::TIOCSTI as _, key) == 0 }
    }

    /// Lasts until raw mode is left.
    pub fn allow_signal_keys(&self) {
        let ours = self.raw && self.standing() == Standing::Foreground;
        if let Some(mut modes) = self.modes().ok().filter(|_| ours) {
            modes.local_modes.insert(LocalModes::ISIG);
            let _ = termios::tcsetattr(&self.device, OptionalActions::Now, &modes);
        }
    }

    pub fn has_line(&self) -> bool {
        self.has_input()
            && self.modes().is_ok_and(|modes| modes.local_modes.contains(LocalModes::ICANON))
    }

    /// The whole lines that wait, each with the key that ended it.
    pub fn typed_lines(&self) -> Vec<u8> {
        let mut typed = Vec::new();
        while typed.len() < TYPE_AHEAD_LIMIT && self.has_line() {
            let start = typed.len();
            let (true, Ok(modes)) = (self.read_waiting(&mut typed), self.modes()) else { break };
            if !typed[start..].ends_with(b"\n") {
                typed.push(modes.special_codes[SpecialCodeIndex::VEOF]);
            }
        }
        typed
    }

    /// Returns whether the read worked.
    fn read_waiting(&self, typed: &mut Vec<u8>) -> bool {
        let mut keys = [0; TYPE_AHEAD_LIMIT];
        self.has_input()
            && rustix::io::read(&self.device, &mut keys)
                .map(|length| typed.extend_from_slice(&keys[..length]))
                .is_ok()
    }

    fn has_input(&self) -> bool {
        let [ready] = wait([Interest::read(self.device.as_fd())], Some(Duration::ZERO));
        ready.read && !ready.hung_up
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        self.leave_raw_mode();
    }
}

pub struct Pty {
    pub master: OwnedFd,
    pub slave: OwnedFd,
    pub path: std::path::PathBuf,
    pub modes: Termios,
}

impl Pty {
    pub fn like(terminal: &Terminal) -> io::Result<Self> {
        let pair = native_pty_system().openpty(PtySize::default()).map_err(io::Error::other)?;
        let (Some(master), Some(name)) = (pair.master.as_raw_fd(), pair.master.tty_name()) else {
            return Err(io::Error::other("the PTY has no name"));
        };
        // SAFETY: `pair` keeps it open until the copy is made.
        let master = unsafe { BorrowedFd::borrow_raw(master) }.try_clone_to_owned()?;
        rustix::io::ioctl_fionbio(&master, true)?;
        let slave = open(&name)?;
        rustix::io::ioctl_fionbio(&slave, false)?;
        let modes = terminal.modes()?;
        termios::tcsetattr(&slave, OptionalActions::Now, &modes)?;
        if let Some(size) = terminal.size() {
            termios::tcsetwinsize(&slave, size)?;
        }
        Ok(Self { master, slave, path: name, modes })
    }

    /// Gives the program input that the real terminal has echoed already. Returns what is left.
    pub fn type_silently<'a>(&self, typed: &'a [u8]) -> &'a [u8] {
        let mut silent = self.modes.clone();
        silent.local_modes.remove(LocalModes::ECHO | LocalModes::ECHONL);
        if typed.is_empty()
            || termios::tcsetattr(&self.slave, OptionalActions::Now, &silent).is_err()
        {
            return typed;
        }
        let written = rustix::io::write(&self.master, typed).unwrap_or(0);
        // Linux takes it in a moment later, or as soon as someone asks whether there is input.
        wait([Interest::read(self.slave.as_fd())], Some(Duration::ZERO));
        let _ = termios::tcsetattr(&self.slave, OptionalActions::Now, &self.modes);
        &typed[written..]
    }
}

pub fn front(master: &OwnedFd, slave: &std::path::Path) -> Option<super::ForegroundJob> {
    let group = termios::tcgetpgrp(master).ok()?.as_raw_nonzero().get();
    let takes_keys = !termios::tcgetattr(master).ok()?.local_modes.contains(LocalModes::ICANON);
    // Linux lets one reader in at a time, so a read of nothing fails while another is blocked.
    // That shows even `sudo` waiting, whose process we may not look into.
    let has_reader = || {
        open(slave).is_ok_and(|slave| {
            rustix::io::read(slave, &mut [0_u8; 0]) == Err(rustix::io::Errno::AGAIN)
        })
    };
    Some(super::ForegroundJob {
        group,
        is_read: takes_keys || !crate::os::is_like_macos() && has_reader(),
    })
}

pub fn same_modes(a: &Termios, b: &Termios) -> bool {
    // macOS sets these two by itself.
    let chosen = |modes: &Termios| modes.local_modes - LocalModes::PENDIN - LocalModes::FLUSHO;
    (a.input_modes, a.output_modes, chosen(a)) == (b.input_modes, b.output_modes, chosen(b))
}
