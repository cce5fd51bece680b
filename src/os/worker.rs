//! A thread for work that can block, so that the relay never waits for a disk.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

type Task<T> = Box<dyn FnOnce(&mut T) + Send>;

/// Owns a `T`, and runs tasks on it in order. The thread starts with the first task, since the
/// wrapper has to fork before it has one.
pub struct Worker<T> {
    state: Arc<Mutex<T>>,
    tasks: Option<Sender<Task<T>>>,
    /// Gets a message for each task that has been run.
    done: (Sender<()>, Receiver<()>),
    unfinished: usize,
}

impl<T: Send + 'static> Worker<T> {
    pub fn new(state: T) -> Self {
        Self { state: Arc::new(Mutex::new(state)), tasks: None, done: channel(), unfinished: 0 }
    }

    pub fn send(&mut self, task: impl FnOnce(&mut T) + Send + 'static) {
        if self.tasks.is_none() {
            self.tasks = self.start();
        }
        match &self.tasks {
            Some(tasks) => self.unfinished += usize::from(tasks.send(Box::new(task)).is_ok()),
            // With no thread to be had, late is better than never.
            None => self.run_here(task),
        }
    }

    /// Runs a task on this thread. Call it only before the first task, and after `finish`.
    pub fn run_here<R>(&self, task: impl FnOnce(&mut T) -> R) -> R {
        task(&mut self.state.lock().unwrap_or_else(PoisonError::into_inner))
    }

    pub fn backlog(&mut self) -> usize {
        self.unfinished -= self.done.1.try_iter().count();
        self.unfinished
    }

    /// Returns whether all tasks were run in time.
    pub fn finish(&mut self, timeout: Duration) -> bool {
        let give_up = super::clock::now() + timeout;
        let left = || give_up.saturating_sub(super::clock::now());
        while self.unfinished > 0 && self.done.1.recv_timeout(left()).is_ok() {
            self.unfinished -= 1;
        }
        self.unfinished == 0
    }

    /// Runs a last task. No thread is started for it, since there is nothing to do meanwhile.
    pub fn finish_with(mut self, task: impl FnOnce(&mut T) + Send + 'static, timeout: Duration) {
        if self.tasks.is_none() {
            return self.run_here(task);
        }
        self.send(task);
        self.finish(timeout);
    }

    fn start(&self) -> Option<Sender<Task<T>>> {
        let (sender, tasks) = channel::<Task<T>>();
        let (state, done) = (Arc::clone(&self.state), self.done.0.clone());
        let work = move || {
            for task in tasks {
                let mut state = state.lock().unwrap_or_else(PoisonError::into_inner);
                let _ = catch_unwind(AssertUnwindSafe(|| task(&mut state)));
                let _ = done.send(());
            }
        };
        super::expendable::spawn(work).then_some(sender)
    }
}
