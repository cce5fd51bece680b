//! Writes asciicast v2, on a worker. The first failed write ends the recording, and nothing else.

use std::fs::{File, Permissions};
use std::io::{self, Seek, Write};
use std::os::unix::fs::{OpenOptionsExt, PermissionsExt};
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use serde_json::json;

use super::keys::KeyFilter;
use super::marker;
use crate::os::Worker;
use crate::state::{Summary, Time};

use crate::supervisor::{Event, Start};
use crate::text::Decoder;

/// How much may wait for a slow disk, and how long the exit waits for it.
const BACKLOG_BYTES: usize = 64 << 20;
const FLUSH_TIMEOUT: Duration = Duration::from_secs(2);

pub struct Recorder {
    disk: Worker<Disk>,
    /// Whole lines that the worker has yet to take.
    backlog: Arc<Mutex<Vec<u8>>>,
    is_overrun: bool,
    began: Time,
    keys: KeyFilter,
    decoder: Decoder,
}

struct Disk {
    file: File,
    failure: Option<io::Error>,
}

impl Disk {
    fn write(&mut self, lines: &[u8]) {
        if self.failure.is_some() {
            return;
        }
        let start = self.file.stream_position();
        self.failure = self.file.write_all(lines).err();
        if let (Some(_), Ok(start), Ok(end)) = (&self.failure, start, self.file.stream_position()) {
            // Without the half-written line, what was recorded can still be replayed.
            let written = lines.get(..end.saturating_sub(start) as usize).unwrap_or_default();
            let whole = memchr::memrchr(b'\n', written).map_or(0, |at| at + 1);
            let _ = self.file.set_len(start + whole as u64);
        }
    }
}

impl Recorder {
    pub fn create(path: &Path, start: &Start, now: Time) -> io::Result<Self> {
        // Non-blocking, so that a FIFO whose reader stalls cannot stall the program.
        let mut options = File::options();
        options.write(true).create(true).truncate(true).mode(0o600).custom_flags(libc::O_NONBLOCK);
        let file = options.open(path)?;
        if file.metadata()?.is_file() {
            file.set_permissions(Permissions::from_mode(0o600))?;
        }
        // No argument is kept, and no command of the user's: either may hold a token.
        let start = Start { settings: start.settings.without_commands(), ..start.clone() };
        let header = json!({
            "version": 2,
            "width": start.size.0,
            "height": start.size.1,
            "timestamp": crate::os::clock::unix_seconds(now),
            "command": shlex::try_quote(&start.identity.program).unwrap_or_default(),
            "env": { "TERM": crate::os::variable("TERM") },
            "ray_wrap": start,
        });
        let mut disk = Disk { file, failure: None };
        disk.write(format!("{header}\n").as_bytes());
        Ok(Self {
            disk: Worker::new(disk),
            backlog: Arc::default(),
            is_overrun: false,
            began: now,
            keys: KeyFilter::default(),
            decoder: Decoder::default(),
        })
    }

    /// Returns why the recording is not whole, if it is not.
    pub fn close(mut self) -> Option<io::Error> {
        if self.disk.finish(FLUSH_TIMEOUT) && !self.is_overrun {
            self.disk.run_here(|disk| disk.failure.take())
        } else {
            Some(io::Error::other("the disk did not keep up"))
        }
    }

    /// `summary` is the state in which the event finds the agent.
    pub fn record(&mut self, event: &Event, summary: &Summary, now: Time) {
        match event {
            Event::Output(bytes, modes) => {
                self.keys.output(*modes);
                let text = self.decoder.decode(bytes);
                if !text.is_empty() {
                    self.event("o", &text, now);
                }
            }
            Event::Resize((columns, rows)) => self.event("r", &format!("{columns}x{rows}"), now),
            Event::Input(input) => {
                if let Some(input) = self.keys.admit(*input, summary, now) {
                    self.marker(&Event::Input(input), now);
                }
            }
            _ => self.marker(event, now),
        }
    }

    fn marker(&mut self, event: &Event, now: Time) {
        if let Some(text) = marker::text_of(event) {
            self.event("m", &text, now);
        }
    }

    fn event(&mut self, code: &str, data: &str, now: Time) {
        let seconds = now.saturating_sub(self.began).as_micros() as f64 / 1e6;
        let line = format!("{}\n", json!([seconds, code, data]));
        let mut backlog = self.backlog.lock().unwrap_or_else(PoisonError::into_inner);
        self.is_overrun |= backlog.len() > BACKLOG_BYTES;
        if self.is_overrun {
            return;
        }
        let is_first = backlog.is_empty();
        backlog.extend_from_slice(line.as_bytes());
        drop(backlog);
        if is_first {
            let backlog = Arc::clone(&self.backlog);
            self.disk.send(move |disk| {
                let lines =
                    std::mem::take(&mut *backlog.lock().unwrap_or_else(PoisonError::into_inner));
                disk.write(&lines);
            });
        }
    }
}
