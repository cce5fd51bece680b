//! The parsers, opened to the benchmark and the fuzz targets. Not a stable interface.

use crate::cast::{Happening, Options};
use crate::channel::Assembler;
use crate::harness::protocol::Bookmark;
use crate::harness::{Catalog, Definition, Payload, UserFile};
use crate::state::Time;
pub use crate::stream::oracle::check as check_filter;
pub use crate::stream::{Filter, Report};
use crate::supervisor::{
    Command, Event, Hook, Identity, Inference, Message, Outlet, Start, Supervisor,
};
pub use crate::text::Format;

fn inference(program: &str) -> Inference {
    let identity =
        Identity { program: program.to_owned(), interactive: true, ..Identity::default() };
    let start = Start { identity, size: (40, 12), ..Start::default() };
    Inference::new(start, Catalog::built_in(), Outlet::default(), Time::ZERO)
}

fn title_of(mut inference: Inference, now: Time) -> String {
    inference.pass_time(now, &mut |_, _| {});
    inference.findings().title.clone()
}

/// The title after these bytes have come through a wrapper's FIFO.
pub fn title_after_channel(bytes: &[u8]) -> String {
    let mut inference = inference("sh");
    Assembler::default().feed(bytes, &mut |json| {
        if let Ok(message) = serde_json::from_slice::<Message>(json) {
            inference.step(Event::Message(Box::new(message)), Time::ZERO, &mut |_, _| {});
        }
    });
    title_of(inference, Time::ZERO)
}

/// Each harness's title after this hook payload.
pub fn titles_after_hook(json: &[u8]) -> Vec<String> {
    let title = |definition: &Definition| {
        let payload = Payload::parse(&String::from_utf8_lossy(json), definition)?;
        let (harness, event) = (definition.name.clone(), payload.event().to_owned());
        let mut inference = inference(&harness);
        let hook = Hook { harness, event, payload, one_run: false, caller: None };
        inference.step(
            Event::Message(Box::new(Command::Hook(hook).into())),
            Time::ZERO,
            &mut |_, _| {},
        );
        Some(title_of(inference, Time::ZERO))
    };
    let hooked =
        Catalog::built_in().agents().filter(|definition| definition.hook.iter().next().is_some());
    hooked.filter_map(title).collect()
}

/// The title after these frames, with an Enter and a resize among them.
pub fn title_after_screens<'a>(program: &str, frames: impl Iterator<Item = &'a [u8]>) -> String {
    let (mut inference, mut now, out) = (inference(program), Time::ZERO, &mut Vec::new());
    let mut supervisor = Supervisor::new(inference.findings().clone(), Outlet::default(), now);
    for (count, frame) in frames.enumerate() {
        let mut events = Vec::new();
        match count % 8 {
            1 => supervisor.input(b"x\r", now, out, &mut events),
            6 => events.push(Event::Resize(((frame.len() % 50) as u16, (count % 7) as u16))),
            _ => {}
        }
        supervisor.output(frame, now, out, &mut events);
        events.into_iter().for_each(|event| inference.step(event, now, &mut |_, _| {}));
        now += Time::from_millis(200);
        inference.pass_time(now, &mut |_, _| {});
    }
    title_of(inference, now)
}

/// Whether this is a valid definition.
pub fn is_definition(text: &str) -> bool {
    let file = UserFile { name: "own".to_owned(), path: String::new(), text: text.to_owned() };
    Catalog::new(vec![file]).named("own").is_some()
}

/// The reply in the end of a transcript, as a hook's payload.
pub fn reply_in_transcript(text: &str) -> Option<String> {
    let bookmark: Bookmark = serde_json::from_str(r#"{"path": "", "timestamp": 1}"#).ok()?;
    serde_json::to_string(&bookmark.reply(text)?).ok()
}

/// The titles that a recording gives, as far as it can be read.
pub fn titles_of_recording(bytes: &[u8]) -> Vec<String> {
    let mut titles = Vec::new();
    let Ok(recording) = crate::cast::Parser::open(bytes) else { return titles };
    let _ = crate::cast::replay(recording, Default::default, Options::default(), |_, happening| {
        if let Happening::Change(findings) = happening {
            titles.push(findings.title.clone());
        }
        Ok(())
    });
    titles
}

/// A format filled with `text` for every placeholder.
pub fn fill(format: &Format, text: &str, limit: usize) -> String {
    format.fill(|_| crate::text::clean(text), limit)
}
