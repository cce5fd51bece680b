//! The parsers, opened to the benchmark and the fuzz targets. Not a stable interface.

use crate::channel::Assembler;
use crate::harness::{self, Payload};
use crate::settings::Settings;
use crate::state::Time;
pub use crate::stream::oracle::check as check_filter;
pub use crate::stream::{Filter, Report};
use crate::supervisor::{Command, Hook, Identity, Message, Outlet, Supervisor};
pub use crate::text::Format;
use crate::title::Place;

fn supervisor(program: &str) -> Supervisor {
    let who = Identity { program: program.to_owned(), interactive: true, ..Identity::default() };
    Supervisor::new(&who, Settings::default(), Place::default(), Outlet::default(), Time::ZERO)
}

fn title_of(mut supervisor: Supervisor) -> String {
    supervisor.settle(Time::ZERO, None);
    supervisor.title().to_owned()
}

/// The title after these bytes have come through a wrapper's FIFO.
pub fn title_after_channel(bytes: &[u8]) -> String {
    let mut supervisor = supervisor("sh");
    Assembler::default().feed(bytes, &mut |json| {
        if let Ok(message) = serde_json::from_slice::<Message>(json) {
            supervisor.message(&message, Time::ZERO);
        }
    });
    title_of(supervisor)
}

/// Each harness's title after this hook payload.
pub fn titles_after_hook(json: &[u8]) -> Vec<String> {
    let Ok(payload) = serde_json::from_slice::<Payload>(json) else { return Vec::new() };
    let title = |harness: &harness::Harness| {
        let (name, event) = (harness.name.to_owned(), payload.event().to_owned());
        let hook = Hook { harness: name, event, payload: payload.clone(), one_run: false };
        let mut supervisor = supervisor(harness.name);
        supervisor.message(&Command::Hook(hook).into(), Time::ZERO);
        title_of(supervisor)
    };
    harness::ALL.map(title).into()
}

/// The titles that a recording gives, as far as it can be read.
pub fn titles_of_recording(bytes: &[u8]) -> Vec<String> {
    let mut titles = Vec::new();
    let _ = crate::cast::replay(bytes, Default::default, true, |_, happening| {
        if let crate::cast::Happening::Change { title, .. } = happening {
            titles.push(title.to_owned());
        }
        Ok(())
    });
    titles
}

/// A format filled with `text` for every placeholder.
pub fn fill(format: &Format, text: &str, limit: usize) -> String {
    format.fill(|_| crate::text::clean(text), limit)
}
