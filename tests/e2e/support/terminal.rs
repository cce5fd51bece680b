use std::fs::File;
use std::io::{Read, Write};
use std::path::Path;
use std::time::Instant;

use filedescriptor::{FileDescriptor, POLLIN, POLLOUT, poll, pollfd};
use portable_pty::{CommandBuilder, PtySize, native_pty_system};
use rustix::process::{Pid, Signal, WaitOptions, WaitStatus, kill_process, waitpid};

use super::TIMEOUT;

/// The terminal's side of a PTY. It reads only while a test waits for something.
pub struct Terminal {
    /// `None` once it has hung up.
    pub master: Option<File>,
    /// The session leader.
    pub pid: Pid,
    pub output: Vec<u8>,
    /// Where the next `expect` starts to look.
    cursor: usize,
    status: Option<WaitStatus>,
}

impl Terminal {
    pub(super) fn open(script: &str, environment: &[(&str, String)], directory: &Path) -> Self {
        let pair = native_pty_system().openpty(PtySize::default()).unwrap();
        let mut command = CommandBuilder::new("/bin/sh");
        command.args(["-c", script]);
        command.env_clear();
        environment.iter().for_each(|(name, value)| command.env(name, value));
        command.cwd(directory);
        let pid = pair.slave.spawn_command(command).unwrap().process_id().unwrap();
        let master =
            FileDescriptor::dup(&pair.master.as_raw_fd().unwrap()).unwrap().as_file().unwrap();
        rustix::io::ioctl_fionbio(&master, true).unwrap();
        let pid = Pid::from_raw(pid as i32).unwrap();
        Self { master: Some(master), pid, output: Vec::new(), cursor: 0, status: None }
    }

    /// Goes on reading meanwhile, as a real terminal does.
    #[track_caller]
    pub fn send(&mut self, keys: impl AsRef<[u8]>) {
        let (mut keys, start) = (keys.as_ref(), Instant::now());
        while !keys.is_empty() {
            match self.master.as_ref().unwrap().write(keys) {
                Ok(length) => keys = &keys[length..],
                Err(_) => drop(self.pump(POLLOUT)),
            }
            assert!(start.elapsed() < TIMEOUT, "the keys were not taken\n{}", self.tail());
        }
    }

    /// Has a shell run a line, and waits until it has.
    #[track_caller]
    pub fn run(&mut self, line: &str) {
        self.send(format!("{line}; echo '<'ran'>'\n"));
        self.expect("<ran>");
    }

    /// Waits for bytes that come after those last expected.
    #[track_caller]
    pub fn expect(&mut self, text: impl AsRef<[u8]>) {
        let text = text.as_ref();
        let find =
            |terminal: &Self| memchr::memmem::find(&terminal.output[terminal.cursor..], text);
        self.until(&format!("{:?} came", String::from_utf8_lossy(text)), |t| find(t).is_some());
        self.cursor += find(self).unwrap() + text.len();
    }

    /// Waits until this is the latest title.
    #[track_caller]
    pub fn expect_title(&mut self, title: &str) {
        self.until(&format!("the title was {title:?}"), |t| {
            t.titles().last().is_some_and(|t| t == title)
        });
    }

    #[track_caller]
    pub fn until(&mut self, what: &str, mut holds: impl FnMut(&Self) -> bool) {
        let start = Instant::now();
        while !holds(self) {
            assert!(start.elapsed() < TIMEOUT, "gave up waiting until {what}\n{}", self.tail());
            self.pump(0);
        }
    }

    /// Waits for the session leader to end, and reads all that is left.
    #[track_caller]
    pub fn wait(&mut self) -> WaitStatus {
        let start = Instant::now();
        while self.status.is_none() {
            assert!(start.elapsed() < TIMEOUT, "it never ended\n{}", self.tail());
            self.pump(0);
            self.status =
                waitpid(Some(self.pid), WaitOptions::NOHANG).unwrap().map(|ended| ended.1);
        }
        while self.pump(0) {}
        self.status.unwrap()
    }

    pub fn text(&self) -> String {
        String::from_utf8_lossy(&self.output).into_owned()
    }

    pub fn titles(&self) -> Vec<String> {
        let text = self.text();
        let strings = text.split("\x1b]").skip(1);
        let titles = strings.filter_map(|rest| rest.strip_prefix("0;").or(rest.strip_prefix("2;")));
        titles.filter_map(|rest| Some(rest.split_once(['\x07', '\x1b'])?.0.to_owned())).collect()
    }

    /// What an independent terminal emulator draws of the output.
    pub fn screen(&self) -> String {
        let mut emulator = avt::Terminal::new(80, 24).unwrap();
        emulator.feed(self.text());
        let rows = emulator.screen().visible_rows().map(|row| row.text().trim_end().to_owned());
        rows.collect::<Vec<_>>().join("\n")
    }

    pub fn signal(&self, signal: Signal) {
        kill_process(self.pid, signal).unwrap();
    }

    /// Returns whether anything was read.
    fn pump(&mut self, also: i16) -> bool {
        let pause = std::time::Duration::from_millis(10);
        let Some(mut master) = self.master.as_ref() else {
            std::thread::sleep(pause);
            return false;
        };
        let fd = std::os::fd::AsRawFd::as_raw_fd(master);
        let _ = poll(&mut [pollfd { fd, events: POLLIN | also, revents: 0 }], Some(pause));
        let mut buffer = [0; 1 << 16];
        let read = master.read(&mut buffer);
        if read.as_ref().map_or_else(|e| e.kind() != std::io::ErrorKind::WouldBlock, |&n| n == 0) {
            std::thread::sleep(pause / 5);
        }
        let length = read.unwrap_or(0);
        self.output.extend_from_slice(&buffer[..length]);
        length > 0
    }

    fn tail(&self) -> String {
        let tail = &self.output[self.output.len().saturating_sub(1500)..];
        format!("the last output: {:?}", String::from_utf8_lossy(tail))
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        self.master = None;
        if self.status.is_none() {
            let _ = kill_process(self.pid, Signal::KILL);
            let _ = waitpid(Some(self.pid), WaitOptions::empty());
        }
    }
}
