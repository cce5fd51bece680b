//! Notices that a harness has refused to start because of the hooks that we added.
//!
//! That cannot always be foreseen: a policy can come from a server, and a version may be unknown.
//! If nothing has happened yet, the harness is started again without them. If it then gets
//! further, it gets none for a while.

use std::time::Duration;

use crate::channel::Runtime;
use crate::os::log::OrLog;
use crate::state::{Exit, Time};

/// The variable that tells the second start how many milliseconds the first lasted.
pub const FIRST_START_VARIABLE: &str = "RAY_WRAP_FIRST_START";
/// This much output is more than a usage message, so a harness that has written it has started.
const OUTPUT_LIMIT: usize = 32 * 1024;
/// A refusal is all that a harness says, and it ends straight after.
const COMPLAINT_TIME: Duration = Duration::from_secs(1);
/// With a prompt on its command line, a harness that has lived longer may have begun on it.
const PROMPTED_START_TIME: Duration = Duration::from_secs(2);
const MEMORY: Duration = Duration::from_secs(24 * 3600);

pub struct RefusalWatch {
    /// What it would have to name: the flag, the variable, the directory or the policy.
    words: Vec<String>,
    has_prompt: bool,
    began: Time,
    output: Vec<u8>,
    first_output: Option<Time>,
    /// A key, a signal, a command or a report has come, which a second start would lose or repeat.
    pub is_disturbed: bool,
}

pub enum Refusal {
    /// The harness has refused, after a start that lasted this long.
    StartAgain(Duration),
    /// The exit may have been a refusal, but a second start is not safe.
    Suspected,
}

impl RefusalWatch {
    pub fn new(words: Vec<String>, has_prompt: bool, began: Time) -> Self {
        Self {
            words,
            has_prompt,
            began,
            output: Vec::new(),
            first_output: None,
            is_disturbed: false,
        }
    }

    /// Returns whether a refusal is still possible.
    pub fn output(&mut self, bytes: &[u8], now: Time) -> bool {
        self.output.extend_from_slice(bytes);
        if self.first_output.is_none() && !text_of(bytes).is_empty() {
            self.first_output = Some(now);
        }
        self.output.len() <= OUTPUT_LIMIT
    }

    /// Any other failure is the harness's own, and a second try would only repeat it.
    pub fn judge(&self, exit: Exit, now: Time) -> Option<Refusal> {
        let (text, lasted) = (text_of(&self.output), now - self.began);
        let names_hooks = self.words.iter().any(|word| text.contains(word));
        let is_safe = !self.is_disturbed
            && self.first_output.is_some_and(|first| now <= first + COMPLAINT_TIME)
            && (!self.has_prompt || lasted <= PROMPTED_START_TIME);
        // A shell gives a code above 128 to a death by a signal.
        (matches!(exit, Exit::Code(1..=128)) && names_hooks).then_some(if is_safe {
            Refusal::StartAgain(lasted)
        } else {
            Refusal::Suspected
        })
    }
}

/// The output as text, without a usage message's list of options, which follows any mistake.
fn text_of(output: &[u8]) -> String {
    let text = String::from_utf8_lossy(output);
    let lines = text.lines().map(crate::text::clean);
    lines.filter(|line| !line.starts_with('-') || line.contains(':')).collect()
}

/// In a second start, the time by which it has clearly got further than the first.
pub fn proven_at(now: Time) -> Option<Time> {
    let first: u32 = crate::os::variable(FIRST_START_VARIABLE)?.parse().ok()?;
    Some(now + 2 * Duration::from_millis(first.into()) + COMPLAINT_TIME)
}

pub fn remember(runtime: &Runtime, harness: &str) {
    runtime
        .private()
        .and_then(|private| private.write(&file_name(harness), b""))
        .or_log("remember a refusal of hooks");
}

pub fn is_remembered(runtime: &Runtime, harness: &str) -> bool {
    let age = runtime.private().ok().and_then(|private| private.age(&file_name(harness)));
    age.is_some_and(|age| age < MEMORY)
}

fn file_name(harness: &str) -> String {
    format!("refused-by-{harness}")
}
