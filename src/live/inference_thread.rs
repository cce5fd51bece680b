//! Runs the inference on an expendable thread, so that no screen, rule or fault in it can hold up
//! a key or end the program.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use super::backlog::Backlog;
use super::mailbox::{Letter, Postbox};
use crate::channel::Runtime;
use crate::os::log::OrLog;
use crate::os::{clock, expendable};
use crate::state::Time;
use crate::supervisor::{Command, Event, Inference};

/// A title or a size that has waited this long, or comes in a flood, gives way to a later one.
const LATE: Duration = Duration::from_millis(500);
/// How often events are taken during a flood.
const FLOOD_NAP: Duration = Duration::from_millis(20);
/// The output after which free memory is handed back at the next quiet moment. A resize counts as
/// much.
const BURST_BYTES: usize = 32 * 1024;

pub struct InferenceThread {
    shared: Arc<Shared>,
    /// The thread's work, until it is started. The wrapper has to fork before it has a thread.
    unstarted: Option<(Box<Inference>, Postbox)>,
}

#[derive(Default)]
struct Shared {
    inbox: Mutex<Inbox>,
    wake: Condvar,
    /// The screen's rows when it last came to rest, by which `resume` tells whose they are.
    rows: Mutex<Vec<String>>,
}

#[derive(Default)]
struct Inbox {
    backlog: Backlog,
    sleep: Sleep,
}

/// What the thread has to be woken for. While a look is due anyway, waking it for each read would
/// only slow the relay.
#[derive(Clone, Copy, Default, PartialEq, PartialOrd)]
enum Sleep {
    Light,
    ThroughOutput,
    /// The thread sleeps through the sequences in the output too.
    ThroughFlood,
    #[default]
    Awake,
}

impl InferenceThread {
    pub fn new(inference: Inference, postbox: Postbox) -> Self {
        Self { shared: Arc::default(), unstarted: Some((Box::new(inference), postbox)) }
    }

    /// Starts the thread, unless it runs already.
    pub fn start(&mut self) {
        let Some((inference, postbox)) = self.unstarted.take() else { return };
        let (shared, own_postbox) = (Arc::clone(&self.shared), postbox.clone());
        let work = move || {
            let _ = catch_unwind(AssertUnwindSafe(|| infer(*inference, &shared, &own_postbox)));
            own_postbox.post(Letter::InferenceFailed);
        };
        if !expendable::spawn(work) {
            postbox.post(Letter::InferenceFailed);
        }
    }

    pub fn send(&self, events: impl IntoIterator<Item = Event>, now: Time) {
        let (mut inbox, mut wakes) = (self.shared.lock(), false);
        for event in events {
            let deepest_to_end = match event {
                Event::Output(..) => Sleep::Light,
                Event::Title(_) | Event::Report(_) | Event::Progress(_) => Sleep::ThroughOutput,
                _ => Sleep::ThroughFlood,
            };
            wakes |= inbox.sleep <= deepest_to_end;
            inbox.backlog.push(event, now);
        }
        if wakes {
            inbox.sleep = Sleep::Awake;
            drop(inbox);
            self.shared.wake.notify_one();
        }
    }

    /// Returns a function that another thread can call for the screen's rows.
    pub fn rows(&self) -> impl Fn() -> Vec<String> + Send + use<> {
        let shared = Arc::clone(&self.shared);
        move || shared.rows.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    pub fn has_room_for_messages(&self) -> bool {
        self.shared.lock().backlog.has_room_for_messages()
    }
}

impl Shared {
    fn lock(&self) -> MutexGuard<'_, Inbox> {
        self.inbox.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Returns how many events are waiting, and the time at which they were counted.
    fn sleep(&self, sleep: Sleep, until: Option<Time>) -> (usize, Time) {
        let mut inbox = self.lock();
        if inbox.backlog.len() == 0 {
            inbox.sleep = sleep;
            let is_asleep = |inbox: &mut Inbox| inbox.sleep != Sleep::Awake;
            let timeout = until.map_or(Duration::MAX, |due| due.saturating_sub(clock::now()));
            let woken = self.wake.wait_timeout_while(inbox, timeout, is_asleep);
            inbox = woken.unwrap_or_else(PoisonError::into_inner).0;
            inbox.sleep = Sleep::Awake;
        }
        (inbox.backlog.len(), clock::now())
    }

    fn next(&self, is_flooded: bool, postbox: &Postbox) -> Option<(Time, Event)> {
        let mut inbox = self.lock();
        let had_room = inbox.backlog.has_room_for_messages();
        let (time, event) = inbox.backlog.pop()?;
        let is_passed_over = (is_flooded || time + LATE < clock::now())
            && matches!(event, Event::Title(_) | Event::Resize(_))
            && inbox.backlog.supersedes(&event);
        let makes_room = !had_room && inbox.backlog.has_room_for_messages();
        drop(inbox);
        if makes_room {
            postbox.ring();
        }
        (!is_passed_over).then_some((time, event))
    }
}

/// Works on events for as long as the wrapper runs.
fn infer(mut inference: Inference, shared: &Shared, postbox: &Postbox) {
    let mut burst = 0;
    let tell = &mut |inference: &Inference, _| {
        postbox.post(Letter::Findings(Box::new(inference.findings().clone())));
    };
    loop {
        let sleep = match (inference.has_unread_output(), inference.is_flooded()) {
            (_, true) => Sleep::ThroughFlood,
            (true, false) => Sleep::ThroughOutput,
            (false, false) => Sleep::Light,
        };
        if sleep == Sleep::Light && burst >= BURST_BYTES {
            expendable::release_free_memory();
            burst = 0;
        }
        let nap = (sleep == Sleep::ThroughFlood).then(|| clock::now() + FLOOD_NAP);
        let (waiting, now) = shared.sleep(sleep, inference.deadline().into_iter().chain(nap).min());
        for (time, event) in (0..waiting).filter_map(|_| shared.next(nap.is_some(), postbox)) {
            burst += match &event {
                Event::Output(bytes, _) => bytes.len(),
                Event::Resize(_) | Event::Settings(_) => BURST_BYTES,
                _ => 0,
            };
            #[cfg(debug_assertions)]
            fail_on_request(&event);
            let wants_screen =
                matches!(&event, Event::Message(it) if it.command == Command::Screen);
            inference.step(event, time, tell);
            if wants_screen && let Some(runtime) = Runtime::existing() {
                let describe = || inference.describe_screen(true, time);
                runtime.hand_over_screen(describe).or_log("hand over the screen");
            }
        }
        inference.pass_time(now, tell);
        let summary = &inference.findings().summary;
        if !summary.in_turn && !summary.is_shell && !inference.is_flooded() {
            let rows = inference.rows().map(str::to_owned).collect();
            *shared.rows.lock().unwrap_or_else(PoisonError::into_inner) = rows;
        }
    }
}

/// Lets the tests see a debug build survive each kind of fault.
#[cfg(debug_assertions)]
fn fail_on_request(event: &Event) {
    use std::hint::black_box;

    fn recurse(depth: u64) -> u64 {
        if black_box(true) { black_box(recurse(depth + 1)) + 1 } else { depth }
    }

    let Event::Title(title) = event else { return };
    match title.strip_prefix(b"ray-wrap: fail by ") {
        Some(b"panic") => panic!("on request"),
        Some(b"stack") => drop(black_box(recurse(0))),
        Some(b"memory") => drop(black_box(Vec::<u8>::with_capacity(1 << 62))),
        _ => {}
    }
}
