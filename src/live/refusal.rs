//! Notices that a harness has refused to start because of the hooks that we added.
//!
//! That cannot always be foreseen: a policy can come from a server, and a version may be unknown.
//! The harness is then started again without them, and gets none for a while.

use std::time::Duration;

use crate::channel::Runtime;
use crate::state::Exit;

/// More than a usage message. A harness that has written this much has started.
const OUTPUT_LIMIT: usize = 32 * 1024;
const MEMORY: Duration = Duration::from_secs(24 * 3600);

pub struct RefusalWatch {
    /// What it would have to name: the flag, the variable, the directory or the policy.
    words: Vec<String>,
    output: Vec<u8>,
}

impl RefusalWatch {
    pub fn new(words: Vec<String>) -> Self {
        Self { words, output: Vec::new() }
    }

    /// Returns whether a refusal is still possible.
    pub fn output(&mut self, bytes: &[u8]) -> bool {
        self.output.extend_from_slice(bytes);
        self.output.len() <= OUTPUT_LIMIT
    }

    /// Any other failure is the harness's own, and a second try would only repeat it.
    pub fn explains(&self, exit: Exit) -> bool {
        let text = String::from_utf8_lossy(&self.output);
        // Not in a usage message's list of options, which follows any mistake.
        let lines = text
            .lines()
            .map(crate::text::clean)
            .filter(|line| !line.starts_with('-') || line.contains(':'));
        let text: String = lines.collect();
        matches!(exit, Exit::Code(1..)) && self.words.iter().any(|word| text.contains(word))
    }
}

pub fn remember(runtime: &Runtime, harness: &str) {
    let _ = runtime.private().and_then(|private| private.write(&file_name(harness), b""));
}

pub fn is_remembered(runtime: &Runtime, harness: &str) -> bool {
    runtime
        .private()
        .is_ok_and(|private| private.age(&file_name(harness)).is_some_and(|age| age < MEMORY))
}

fn file_name(harness: &str) -> String {
    format!("refused-by-{harness}")
}
