//! Writes asciicast v2. The first failed write ends the recording, and nothing else.

use std::fs::{File, Permissions};
use std::io::{self, Seek, Write};
use std::os::unix::fs::{OpenOptionsExt, PermissionsExt};
use std::path::Path;

use serde_json::json;

use super::{Circumstances, Marker};
use crate::state::Time;

pub struct Recorder {
    file: File,
    start: Time,
    /// The start of a character that the next output completes.
    partial: Vec<u8>,
    pub failure: Option<io::Error>,
}

impl Recorder {
    pub fn create(
        path: &Path,
        command: &[String],
        (width, height): (u16, u16),
        circumstances: &Circumstances,
        start: Time,
    ) -> io::Result<Self> {
        // Non-blocking, so that a FIFO whose reader stalls cannot stall the program.
        let mut options = File::options();
        options.write(true).create(true).truncate(true).mode(0o600).custom_flags(libc::O_NONBLOCK);
        let mut file = options.open(path)?;
        if file.metadata()?.is_file() {
            file.set_permissions(Permissions::from_mode(0o600))?;
        }
        let header = json!({
            "version": 2,
            "width": width,
            "height": height,
            "timestamp": crate::clock::unix_seconds(start),
            "command": shlex::try_join(command.iter().map(String::as_str)).unwrap_or_default(),
            "env": { "TERM": crate::system::variable("TERM") },
            "ray_wrap": circumstances,
        });
        let failure = file.write_all(format!("{header}\n").as_bytes()).err();
        Ok(Self { file, start, partial: Vec::new(), failure })
    }

    /// The format holds text, so bytes that are not UTF-8 become U+FFFD.
    pub fn output(&mut self, bytes: &[u8], now: Time) {
        self.partial.extend_from_slice(bytes);
        let tail = self.partial.utf8_chunks().last().map_or(0, |chunk| chunk.invalid().len());
        let rest = self.partial.split_off(self.partial.len() - tail);
        let whole = std::mem::replace(&mut self.partial, rest);
        if !whole.is_empty() {
            self.event("o", &String::from_utf8_lossy(&whole), now);
        }
    }

    pub fn resize(&mut self, columns: u16, rows: u16, now: Time) {
        self.event("r", &format!("{columns}x{rows}"), now);
    }

    pub fn marker(&mut self, marker: &Marker, now: Time) {
        self.event("m", &marker.to_string(), now);
    }

    fn event(&mut self, code: &str, data: &str, now: Time) {
        if self.failure.is_some() {
            return;
        }
        let seconds = now.saturating_sub(self.start).as_micros() as f64 / 1e6;
        let end = self.file.stream_position();
        self.failure =
            self.file.write_all(format!("{}\n", json!([seconds, code, data])).as_bytes()).err();
        if let (Some(_), Ok(end)) = (&self.failure, end) {
            // Without the half-written line, what was recorded can still be replayed.
            let _ = self.file.set_len(end);
        }
    }
}
