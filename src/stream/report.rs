//! OSC 7501, the Program Status Protocol: reading a program's reports and writing our own.

use std::fmt::Write;

use base64::Engine;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};

use crate::state::State;

/// The query, which is also its own answer.
pub const QUERY: &[u8] = b"\x1b]7501;?\x1b\\";

const KEY_LIMIT: usize = 16;
const MESSAGE_LIMIT: usize = 2048;
const TITLE_LIMIT: usize = 192;
const ID_LIMIT: usize = 128;
const ID_DEPTH: usize = 8;
const SEGMENT_LIMIT: usize = 32;
const KINDS: [&str; 3] = ["permission", "question", "auth"];

const BASE64: GeneralPurpose = GeneralPurpose::new(
    &base64::alphabet::STANDARD,
    GeneralPurposeConfig::new().with_decode_padding_mode(DecodePaddingMode::Indifferent),
);

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Report {
    /// `None` clears the record.
    pub state: Option<State>,
    /// Empty for the root record.
    pub id: String,
    pub kind: Option<&'static str>,
    pub progress: Option<u8>,
    pub app: String,
    pub message: String,
}

impl Report {
    /// Reads what follows `7501;`. `None` if the protocol says to discard it.
    pub fn parse(body: &[u8]) -> Option<Self> {
        if pairs(body).any(|(key, _)| key.len() > KEY_LIMIT) {
            return None;
        }
        let value = |name: &str| {
            pairs(body).rev().find(|(key, _)| *key == name.as_bytes()).map(|(_, value)| value)
        };
        let word = |name: &str| value(name).and_then(|value| str::from_utf8(value).ok());
        let state = match word("state")? {
            "clear" => None,
            "blocked" => Some(State::Question),
            "question" => return None,
            other => Some(State::from_name(other)?),
        };
        let id = match value("id") {
            Some(id) => str::from_utf8(id).ok().filter(|id| is_id(id))?,
            None => "",
        };
        decode(value("title").unwrap_or_default(), TITLE_LIMIT)?;
        Some(Self {
            state,
            id: id.to_owned(),
            kind: KINDS.into_iter().find(|&kind| word("kind") == Some(kind)),
            progress: word("progress").and_then(|text| text.parse().ok()).filter(|&n| n <= 100),
            app: word("app").filter(|app| is_segment(app)).unwrap_or_default().to_owned(),
            message: decode(value("msg").unwrap_or_default(), MESSAGE_LIMIT)?,
        })
    }

    /// Whether a report is about some record other than the root, which is ours to write.
    pub fn names_a_record(body: &[u8]) -> bool {
        pairs(body).any(|(key, _)| key == b"id")
    }

    /// The whole sequence, for the root record.
    pub fn encode(&self) -> String {
        let state = match self.state {
            None => "clear",
            Some(State::Question) => "blocked",
            Some(state) => state.name(),
        };
        let mut out = format!("\x1b]7501;state={state}");
        if is_segment(&self.app) {
            let _ = write!(out, ":app={}", self.app);
        }
        if let Some(kind) = self.kind {
            let _ = write!(out, ":kind={kind}");
        }
        if let Some(progress) = self.progress {
            let _ = write!(out, ":progress={progress}");
        }
        if !self.message.is_empty() {
            let _ = write!(out, ":msg={}", BASE64.encode(&self.message));
        }
        out + "\x1b\\"
    }
}

fn pairs(body: &[u8]) -> impl DoubleEndedIterator<Item = (&[u8], &[u8])> {
    body.split(|&byte| byte == b':').filter_map(|pair| {
        let at = pair.iter().position(|&byte| byte == b'=')?;
        Some((pair[..at].trim_ascii(), pair[at + 1..].trim_ascii()))
    })
}

fn is_id(id: &str) -> bool {
    id.len() <= ID_LIMIT && id.split('/').count() <= ID_DEPTH && id.split('/').all(is_segment)
}

fn is_segment(segment: &str) -> bool {
    (1..=SEGMENT_LIMIT).contains(&segment.len())
        && segment.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_.+-".contains(&byte))
}

fn decode(value: &[u8], limit: usize) -> Option<String> {
    let text = String::from_utf8(BASE64.decode(value).ok()?).ok()?;
    (text.len() <= limit && !text.contains(char::is_control)).then_some(text)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(body: &str) -> Option<Report> {
        Report::parse(body.as_bytes())
    }

    #[test]
    fn odd_pairs_are_skipped_and_the_last_of_a_key_counts() {
        let report = parse("state=idle:junk:x=1: state = blocked :kind=auth:msg=aGk").unwrap();
        assert_eq!(report.state, Some(State::Question));
        assert_eq!((report.kind, report.message.as_str()), (Some("auth"), "hi"));
    }

    #[test]
    fn each_limit_admits_its_last_value_and_no_more() {
        let encoded = |key: &str, n: usize| format!("{key}={}", BASE64.encode("x".repeat(n)));
        let segments = |length: usize, n: usize| vec!["a".repeat(length); n].join("/");
        for (within, past) in [
            (encoded("msg", 2048), encoded("msg", 2049)),
            (encoded("title", 192), encoded("title", 193)),
            (format!("id={}", segments(32, 1)), format!("id={}", segments(33, 1))),
            (format!("id={}", segments(1, 8)), format!("id={}", segments(1, 9))),
            (format!("id={}b", segments(31, 4)), format!("id=b{}b", segments(31, 4))),
            (format!("{}=1", "k".repeat(16)), format!("{}=1", "k".repeat(17))),
        ] {
            assert!(parse(&format!("state=done:{within}")).is_some(), "{within}");
            assert!(parse(&format!("state=done:{past}")).is_none(), "{past}");
        }
    }

    #[test]
    fn a_bad_state_id_or_text_voids_the_report() {
        for body in
            ["", "state=question", "state=done:id=", "state=done:msg=!", "state=done:msg=Gw=="]
        {
            assert_eq!(parse(body), None, "{body}");
        }
    }
}
