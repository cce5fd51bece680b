//! Reads a title that ray-wrap has had tmux write, here or on another machine. tmux passes no
//! status report on, so that is all which reaches a wrapper around its client.

use super::Inference;
use crate::harness::evidence_of;
use crate::settings::Symbols;
use crate::state::{Evidence, FarWindow, Observation, Relay, Source, State, Time};
use crate::supervisor::agent::Far;

/// The most windows that are read from a title, which has no room for more.
const WINDOW_LIMIT: usize = 64;

struct FarTitle<'a> {
    state: State,
    /// The other windows that need the user, by their index.
    windows: Vec<(u32, State)>,
    name: &'a str,
    rest: &'a str,
}

impl<'a> FarTitle<'a> {
    /// Reads a title in the default format, with the user's own symbols or the default ones.
    fn parse(title: &'a str, own: &Symbols) -> Self {
        let (state, text) =
            after_symbol(title, own, |symbol| symbol).unwrap_or((State::Idle, title));
        let window = |mark| {
            let (state, index) = after_symbol(mark, own, str::trim)?;
            Some((index.parse().ok()?, state))
        };
        let listed = text.strip_prefix('[').and_then(|text| text.split_once(']'));
        let (windows, text) = listed
            .and_then(|(marks, rest)| {
                Some((
                    marks
                        .split(' ')
                        .take_while(|&mark| mark != "|")
                        .take(WINDOW_LIMIT)
                        .map(window)
                        .collect::<Option<_>>()?,
                    rest.trim_start(),
                ))
            })
            .unwrap_or((Vec::new(), text));
        let (head, rest) = text.split_once(" — ").unwrap_or((text, ""));
        let name = head.rsplit_once(" - ").map_or(head, |(name, _phase)| name);
        Self { state, windows, name, rest }
    }
}

fn after_symbol<'a>(
    text: &'a str,
    own: &Symbols,
    form: fn(&str) -> &str,
) -> Option<(State, &'a str)> {
    let usual = Symbols::default();
    own.all().chain(usual.all()).find_map(|(state, symbol)| {
        Some((state, text.strip_prefix(form(symbol)).filter(|_| !symbol.trim().is_empty())?))
    })
}

impl Inference {
    /// Returns whether it is a title of ray-wrap's.
    pub(super) fn read_far_title(&mut self, title: &str, now: Time) -> bool {
        let far = FarTitle::parse(title, &self.settings.title.states);
        let is_plain = far.state == State::Idle && far.windows.is_empty();
        let job = &self.agent.job;
        if !job.shows_far_tmux() && (is_plain || job.far.is_some()) {
            return false;
        }
        let is_local = job.process.as_ref().is_some_and(|process| process.name == "tmux");
        let state_before = self.agent.summary().state;
        let (name_before, windows_before) =
            job.far.as_ref().map_or(("", &[][..]), |old| (&old.name, &old.windows));
        // A state that only moves between the current window and the list is the user's switch.
        let has_left_list = windows_before
            .iter()
            .any(|old| old.state == far.state && !far.windows.contains(&(old.index, old.state)));
        let has_moved_on = far.state != state_before || far.name != name_before || has_left_list;
        let window = |&(index, state): &(u32, State)| {
            let known = windows_before.iter().find(|old| (old.index, old.state) == (index, state));
            let is_news = !(state == state_before && has_moved_on);
            known.cloned().unwrap_or(FarWindow {
                index,
                state,
                since: now,
                is_news,
                is_dismissed: false,
            })
        };
        self.agent.job.far = Some(Far {
            relay: Relay::Tmux { is_local },
            name: far.name.to_owned(),
            harness: String::new(),
            windows: far.windows.iter().map(window).collect(),
        });
        far.rest.clone_into(&mut self.agent.job.topic);
        let evidence = evidence_of(far.state);
        if self.title.evidence.replace(evidence.clone()).as_ref() != Some(&evidence) {
            let silence = Observation::new(Source::Screen, Evidence::Shows(None), "");
            self.agent.observe(silence, "", &self.settings, now);
            let told = Observation::new(Source::Report, evidence, "far title");
            self.agent.observe(told, title, &self.settings, now);
            if has_left_list {
                // The user has switched to that window, so its state counts as seen just after it
                // began here.
                self.agent.presence.touch(now + Time::from_nanos(1));
            }
        }
        true
    }

    /// tmux draws on the alternate screen. Returns whether its title has now stopped counting.
    pub(super) fn notice_far_tmux_gone(&mut self, is_alternate: bool, now: Time) -> bool {
        let was_alternate = self.last_look.as_ref().is_some_and(|view| view.is_alternate);
        let summary = self.agent.summary();
        let says_nothing = summary.state == State::Idle && summary.far_windows.is_empty();
        let has_gone =
            self.agent.job.shows_far_tmux() && !is_alternate && (was_alternate || says_nothing);
        if has_gone {
            self.clear_report(now);
        }
        has_gone
    }
}
