//! OSC 7501, the Program Status Protocol: reading a program's reports and writing our own.

use std::fmt::Write;

use base64::Engine;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};

use crate::state::{QuestionKind, State};
use crate::text::truncate_bytes;

/// The query, which is also its own answer.
pub const QUERY: &[u8] = b"\x1b]7501;?\x1b\\";

const KEY_LIMIT: usize = 16;
const MESSAGE_LIMIT: usize = 2048;
const TITLE_LIMIT: usize = 192;
const ID_LIMIT: usize = 128;
const ID_DEPTH: usize = 8;
const SEGMENT_LIMIT: usize = 32;
/// The greatest lengths of a report's texts in base64, padding included.
const ENCODED_LIMITS: [(&str, usize); 3] = [("msg", 2732), ("title", 256), ("app", SEGMENT_LIMIT)];
const KINDS: [(&str, QuestionKind); 3] = [
    ("permission", QuestionKind::Permission),
    ("question", QuestionKind::Question),
    ("auth", QuestionKind::Auth),
];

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
    pub kind: Option<QuestionKind>,
    pub progress: Option<u8>,
    pub app: String,
    pub message: String,
    pub title: String,
    /// A key of our own: the wrapper that sent it, so that one around it is not listed too.
    pub wrapper: String,
}

impl Report {
    /// Reads what follows `7501;`. `None` if the protocol says to discard it.
    pub fn parse(body: &[u8]) -> Option<Self> {
        // Even a pair that is skipped or replaced has to keep the limits. A bad id must not make
        // a report the root's.
        let breaks_limit = |(key, value): (&[u8], &[u8])| {
            key.len() > KEY_LIMIT
                || key == b"id" && !str::from_utf8(value).is_ok_and(is_id)
                || ENCODED_LIMITS
                    .iter()
                    .any(|&(name, limit)| key == name.as_bytes() && value.len() > limit)
        };
        if pairs(body).any(breaks_limit) {
            return None;
        }
        let is_value = |value: &[u8]| {
            value.iter().all(|byte| byte.is_ascii_alphanumeric() || b"_.+-,/=".contains(byte))
        };
        let word = |name: &str| {
            let (_, value) =
                pairs(body).rfind(|&(key, value)| key == name.as_bytes() && is_value(value))?;
            str::from_utf8(value).ok()
        };
        let state = match word("state")? {
            "clear" => None,
            "blocked" => Some(State::Question),
            "question" => return None,
            other => Some(State::from_name(other)?),
        };
        let kind =
            KINDS.into_iter().find(|&(name, _)| word("kind") == Some(name)).map(|(_, kind)| kind);
        let progress = word("progress")
            .filter(|text| !text.starts_with('+'))
            .and_then(|text| text.parse().ok());
        Some(Self {
            state,
            id: word("id").unwrap_or_default().to_owned(),
            kind: kind.filter(|_| takes_kind(state)),
            progress: progress.filter(|&percent| percent <= 100 && takes_progress(state)),
            app: word("app").filter(|app| is_segment(app)).unwrap_or_default().to_owned(),
            message: decode(word("msg").unwrap_or_default(), MESSAGE_LIMIT)?,
            title: decode(word("title").unwrap_or_default(), TITLE_LIMIT)?,
            wrapper: word("wrapper").unwrap_or_default().to_owned(),
        })
    }

    /// Whether a report is about some record other than the root, which is ours to write.
    pub fn names_a_record(body: &[u8]) -> bool {
        pairs(body).any(|(key, _)| key == b"id")
    }

    /// The whole sequence.
    pub fn encode(&self) -> String {
        let state = match self.state {
            None => "clear",
            Some(State::Question) => "blocked",
            Some(state) => state.name(),
        };
        let mut out = format!("\x1b]7501;state={state}");
        if !self.id.is_empty() {
            let _ = write!(out, ":id={}", self.id);
        }
        if is_segment(&self.app) {
            let _ = write!(out, ":app={}", self.app);
        }
        if let Some(kind) = self.kind.filter(|_| takes_kind(self.state)) {
            let name = KINDS
                .into_iter()
                .find(|&(_, known)| known == kind)
                .map_or("question", |(name, _)| name);
            let _ = write!(out, ":kind={name}");
        }
        if let Some(progress) = self.progress.filter(|_| takes_progress(self.state)) {
            let _ = write!(out, ":progress={progress}");
        }
        if !self.message.is_empty() {
            let _ = write!(out, ":msg={}", BASE64.encode(&self.message));
        }
        if !self.title.is_empty() {
            let _ =
                write!(out, ":title={}", BASE64.encode(truncate_bytes(&self.title, TITLE_LIMIT)));
        }
        if !self.wrapper.is_empty() {
            let _ = write!(out, ":wrapper={}", self.wrapper);
        }
        out + "\x1b\\"
    }
}

fn takes_kind(state: Option<State>) -> bool {
    state == Some(State::Question)
}

fn takes_progress(state: Option<State>) -> bool {
    matches!(state, Some(State::Working | State::Question))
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

fn decode(value: &str, limit: usize) -> Option<String> {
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
        assert_eq!((report.kind, report.message.as_str()), (Some(QuestionKind::Auth), "hi"));
        let report =
            parse("state=done:msg=aGk:msg=not base64:state=no such:kind=auth:progress=5").unwrap();
        assert_eq!(
            report,
            Report { state: Some(State::Done), message: "hi".into(), ..Report::default() }
        );
    }

    #[test]
    fn each_limit_admits_its_last_value_and_no_more() {
        let encoded = |key: &str, n: usize| format!("{key}={}", BASE64.encode("x".repeat(n)));
        let segments = |length: usize, n: usize| vec!["a".repeat(length); n].join("/");
        for (within, past) in [
            (encoded("msg", 2048), encoded("msg", 2049)),
            (format!("app={}", "a".repeat(32)), format!("app={}:app=a", "a".repeat(33))),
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
            ["", "state=question", "state=done:id=", "state=done:msg=a", "state=done:msg=Gw=="]
        {
            assert_eq!(parse(body), None, "{body}");
        }
    }
}
