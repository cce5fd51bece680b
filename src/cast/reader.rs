//! Reads asciicast v2 and v3, a line at a time.

use std::io::{BufRead, Read};

use anyhow::{Context, Result, anyhow, bail, ensure};
use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::Marker;
use crate::state::Time;
use crate::supervisor::{Event, Start};

const LINE_LIMIT: u64 = 64 << 20;
/// About 30 years, which keeps all arithmetic on times far from overflow.
const TIME_LIMIT: f64 = 1e9;

#[derive(Deserialize)]
pub struct Header {
    version: u64,
    pub command: Option<String>,
    pub ray_wrap: Option<Start>,
    width: Option<u64>,
    height: Option<u64>,
    /// Version 3 has the size here.
    #[serde(default)]
    term: serde_json::Value,
}

impl Header {
    /// The harness's name or the command's, if ray-wrap has made the recording.
    pub fn program(&self) -> Option<&str> {
        Some(&self.ray_wrap.as_ref()?.identity.program)
    }

    pub fn size(&self) -> (u16, u16) {
        let side = |v2: Option<u64>, v3: &str, usual| {
            v2.or(self.term[v3].as_u64()).unwrap_or(usual).try_into().unwrap_or(u16::MAX)
        };
        (side(self.width, "cols", 80), side(self.height, "rows", 24))
    }
}

pub(super) enum Line {
    Output(String),
    Input(String),

    Marker(Marker),
}

pub struct Parser<R> {
    source: R,
    line: Vec<u8>,
    number: usize,
    /// Version 3 gives each time as an interval.
    intervals: bool,
    seconds: f64,
}

impl<R: BufRead> Parser<R> {
    pub fn open(source: R) -> Result<(Header, Self)> {
        let mut reader =
            Self { source, line: Vec::new(), number: 0, intervals: false, seconds: 0.0 };
        let header: Header =
            reader.next("an asciicast header")?.context("line 1: the file is empty")?;
        let (line, version) = (reader.number, header.version);
        ensure!(
            matches!(version, 2 | 3),
            "line {line}: asciicast version {version}; only 2 and 3 can be read"
        );
        reader.intervals = version == 3;
        Ok((header, reader))
    }

    pub fn line_number(&self) -> usize {
        self.number
    }

    pub(super) fn event(&mut self) -> Result<Option<(Time, Line)>> {
        while let Some((seconds, code, data)) =
            self.next::<(f64, String, String)>("an asciicast event")?
        {
            let line = self.number;
            // Time never runs backwards for the supervisor.
            self.seconds =
                if self.intervals { self.seconds + seconds } else { self.seconds.max(seconds) };
            ensure!(
                seconds >= 0.0 && self.seconds <= TIME_LIMIT,
                "line {line}: the time is out of range"
            );
            let event = match code.as_str() {
                "o" => Some(Line::Output(data)),
                "i" => Some(Line::Input(data)),
                "r" => data.split_once('x').and_then(|(columns, rows)| {
                    let size = (columns.parse().ok()?, rows.parse().ok()?);
                    Some(Line::Marker(Marker::Event(Event::Resize(size))))
                }),
                "m" => {
                    Marker::parse(&data).with_context(|| format!("line {line}"))?.map(Line::Marker)
                }
                "x" => Marker::parse(&format!("exit {data}"))?.map(Line::Marker),
                _ => None,
            };
            if let Some(event) = event {
                return Ok(Some((Time::from_secs_f64(self.seconds), event)));
            }
        }
        Ok(None)
    }

    fn next<T: DeserializeOwned>(&mut self, what: &str) -> Result<Option<T>> {
        loop {
            self.line.clear();
            self.number += 1;
            let number = self.number;
            let length =
                self.source.by_ref().take(LINE_LIMIT + 1).read_until(b'\n', &mut self.line)?;
            if length == 0 {
                return Ok(None);
            }
            if length as u64 > LINE_LIMIT && !self.line.ends_with(b"\n") {
                bail!("line {number}: longer than the limit of {} MiB", LINE_LIMIT >> 20);
            }
            let line =
                self.line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&self.line).trim_ascii();
            if line.is_empty() || line.starts_with(b"#") {
                continue;
            }
            return serde_json::from_slice(line).map(Some).map_err(|error| {
                let text = error.to_string();
                let cause = text.rsplit_once(" at line ").map_or(text.as_str(), |(cause, _)| cause);
                if error.is_eof() {
                    anyhow!("line {number}: cut short")
                } else {
                    anyhow!("line {number}: not {what} ({})", crate::text::shorten(cause, 80))
                }
            });
        }
    }
}
