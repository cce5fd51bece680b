//! Follows what the user has changed within the harness: its permission mode and its model.
//!
//! Hooks and the footer tell of them, and whatever runs in the agent's sandbox can forge both. So
//! their word takes flags away, and adds only one of the definition's own that narrows the agent's rights.

use super::parts::{Part, Role};
use crate::harness::Resume;

/// How many of the screen's last rows with any text may be its footer.
const FOOTER_ROWS: usize = 8;

/// What the harness has told during a run.
#[derive(Clone, Default)]
pub struct Choices {
    /// The last mode and the widest so far, by their place among the definition's.
    mode: Option<usize>,
    widest_mode: Option<usize>,
    /// The hooks' last word on it, which a later look at the footer outranks.
    told_mode: String,
    model: String,
}

impl Choices {
    pub fn hear(&mut self, mode: &str, model: &str, resume: &Resume) {
        if self.told_mode != mode {
            mode.clone_into(&mut self.told_mode);
            self.set_mode(resume.modes.iter().position(|(name, _)| name == mode));
        }
        if !model.is_empty() {
            self.model = model.to_lowercase();
        }
    }

    /// No hook tells of Shift-Tab before the next prompt.
    pub fn see(&mut self, rows: &[String], resume: &Resume) {
        let mode_in = |row: &String| {
            let mut footers = resume.modes.iter().map(|(_, mode)| mode.footer.as_ref());
            footers.position(|footer| footer.is_some_and(|footer| footer.is_in(row)))
        };
        let last = rows.iter().rev().filter(|row| !row.is_empty());
        self.set_mode(last.take(FOOTER_ROWS).find_map(mode_in));
    }

    fn set_mode(&mut self, mode: Option<usize>) {
        self.mode = mode.or(self.mode);
        self.widest_mode = self.widest_mode.max(mode);
    }

    pub fn apply(&self, parts: &mut Vec<Part>, resume: &Resume) {
        parts.retain(|part| !(part.fits(&resume.model_flags) && self.has_left_model(part)));
        let Some(mode) = self.mode else { return };
        let mode_of = |part: &Part| resume.modes.iter().position(|(_, it)| part.fits(&it.flags));
        let widest = parts.iter().filter_map(mode_of).max().max(self.widest_mode);
        parts.retain(|part| mode_of(part) <= Some(mode));
        // With no flag, the harness's settings may start it in any mode.
        let is_set = parts.iter().any(|part| mode_of(part).is_some());
        if !is_set && (widest > Some(mode) || mode == 0) {
            let flag = resume.modes.iter().nth(mode).and_then(|(_, mode)| mode.flags.first());
            let words = flag.map(|flag| flag.splitn(2, '=').collect::<Vec<_>>());
            parts.extend(words.map(|words| Part::new(Role::Flag, &words)));
        }
    }

    /// A flag may give a short name, such as `opus` or `sonnet[1m]`, or one with its provider.
    fn has_left_model(&self, flag: &Part) -> bool {
        let value = flag.values().next().unwrap_or_default().to_lowercase();
        let given = value.rsplit('=').next().and_then(|name| name.split('[').next());
        let given = given.unwrap_or_default().trim_matches('"');
        !self.model.contains(given) && !given.contains(&self.model)
    }
}
