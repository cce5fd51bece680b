//! Threads that the program can do without. One that runs out of memory or of stack is put to
//! sleep for good, where Rust would abort the process and so hang the program up.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::ptr::null_mut;
use std::sync::atomic::{AtomicBool, AtomicPtr, Ordering};

use super::signals;

const STACK_BYTES: usize = 1 << 20;
/// The reserve is more than the relay allocates once nothing is interpreted. It is never touched,
/// so it counts against a limit but takes no memory.
const RESERVE: Layout = Layout::new::<[u8; 1 << 20]>();

static RESERVED: AtomicPtr<u8> = AtomicPtr::new(null_mut());
static HAS_FAILED: AtomicBool = AtomicBool::new(false);

thread_local! {
    static IS_EXPENDABLE: Cell<bool> = const { Cell::new(false) };
}

/// Returns whether the thread was started.
pub fn spawn(work: impl FnOnce() + Send + 'static) -> bool {
    static ONCE: std::sync::Once = std::sync::Once::new();
    // SAFETY: the layout has a size.
    ONCE.call_once(|| RESERVED.store(unsafe { System.alloc(RESERVE) }, Ordering::SeqCst));
    let thread = std::thread::Builder::new().stack_size(STACK_BYTES).spawn(|| {
        IS_EXPENDABLE.set(true);
        signals::leave_to_main_thread();
        work();
    });
    thread.is_ok()
}

/// Whether memory has run out, or a thread has crashed. The others should then be given no more
/// to do.
pub fn has_failed() -> bool {
    HAS_FAILED.load(Ordering::SeqCst)
}

/// Returns only on a thread that is needed. It is async-signal-safe.
pub(super) fn retire() {
    if !IS_EXPENDABLE.get() {
        return;
    }
    HAS_FAILED.store(true, Ordering::SeqCst);
    // The relay wakes for this signal, and does not forward it.
    signals::send(std::process::id() as i32, libc::SIGCHLD);
    loop {
        // SAFETY: `pause` touches no memory.
        unsafe { libc::pause() };
    }
}

/// Hands the memory that a burst of work has freed back to the system, which glibc would keep.
pub fn release_free_memory() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: both only act on the allocator's own state, under its locks.
    unsafe {
        // With a fixed threshold it also shrinks the other threads' heaps as they empty.
        libc::mallopt(libc::M_TRIM_THRESHOLD, 128 * 1024);
        libc::malloc_trim(0);
    }
}

struct Allocator;

#[global_allocator]
static ALLOCATOR: Allocator = Allocator;

/// On a failure it frees the reserve, for the threads that are needed to try again with.
fn attempt(allocate: impl Fn() -> *mut u8) -> *mut u8 {
    let memory = allocate();
    if !memory.is_null() {
        return memory;
    }
    let reserve = RESERVED.swap(null_mut(), Ordering::SeqCst);
    if !reserve.is_null() {
        HAS_FAILED.store(true, Ordering::SeqCst);
        // SAFETY: `spawn` allocated it so, and the swap gives it to one caller only.
        unsafe { System.dealloc(reserve, RESERVE) };
    }
    retire();
    allocate()
}

// SAFETY: every call goes to the system's allocator as it came, and nothing unwinds.
unsafe impl GlobalAlloc for Allocator {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: as the caller has promised.
        attempt(|| unsafe { System.alloc(layout) })
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: as the caller has promised.
        attempt(|| unsafe { System.alloc_zeroed(layout) })
    }

    unsafe fn realloc(&self, memory: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: as the caller has promised; a failed call leaves `memory` as it was.
        attempt(|| unsafe { System.realloc(memory, layout, size) })
    }

    unsafe fn dealloc(&self, memory: *mut u8, layout: Layout) {
        // SAFETY: as the caller has promised.
        unsafe { System.dealloc(memory, layout) }
    }
}
