//! What has to hold for any input. libFuzzer also stops at a panic that the product would catch.

use ray_wrap::internals::{self, Format, Report};

pub fn filter(bytes: &[u8]) {
    if let Some((&chunk, stream)) = bytes.split_first() {
        internals::check_filter(stream, chunk.into());
    }
}

pub fn report(bytes: &[u8]) {
    let Some(report) = Report::parse(bytes) else { return };
    let encoded = report.encode();
    let body = encoded.trim_start_matches("\x1b]7501;").trim_end_matches("\x1b\\");
    assert_eq!(Report::parse(body.as_bytes()), Some(report));
}

pub fn format(bytes: &[u8]) {
    let Some((&limit, rest)) = bytes.split_first() else { return };
    let rest = String::from_utf8_lossy(rest);
    let (format, text) = rest.split_once('\0').unwrap_or((&rest, ""));
    if let Ok(format) = format.parse::<Format>() {
        assert_harmless(&internals::fill(&format, text, limit.into()));
    }
}

pub fn channel(bytes: &[u8]) {
    assert_harmless(&internals::title_after_channel(bytes));
}

pub fn recording(bytes: &[u8]) {
    internals::titles_of_recording(bytes).iter().for_each(|title| assert_harmless(title));
}

pub fn hook(bytes: &[u8]) {
    internals::titles_after_hook(bytes).iter().for_each(|title| assert_harmless(title));
}

pub fn definition(bytes: &[u8]) {
    let text = String::from_utf8_lossy(bytes);
    if !text.contains('\r') {
        let as_on_windows = text.replace('\n', "\r\n");
        assert_eq!(internals::is_definition(&text), internals::is_definition(&as_on_windows));
    }
}

pub fn screen(bytes: &[u8]) {
    let Some((&choice, frames)) = bytes.split_first() else { return };
    let program = ["stranger", "claude", "gemini", "hermes", "shell"][usize::from(choice) % 5];
    assert_harmless(&internals::title_after_screens(program, frames.split(|&byte| byte == 0)));
}

pub fn transcript(bytes: &[u8]) {
    if let Some(payload) = internals::reply_in_transcript(&String::from_utf8_lossy(bytes)) {
        hook(payload.as_bytes());
    }
}

fn assert_harmless(title: &str) {
    assert!(!title.contains(char::is_control), "{title:?}");
}
