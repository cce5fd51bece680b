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
    assert_eq!(Report::parse(body.as_bytes()), Some(Report { id: String::new(), ..report }));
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

fn assert_harmless(title: &str) {
    assert!(!title.contains(char::is_control), "{title:?}");
}
