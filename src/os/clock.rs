//! The one clock. It is monotonic and the same for every process, so that times can be stored
//! and compared across processes, and setting the date moves no deadline.

use std::time::SystemTime;

use rustix::time::{ClockId, clock_gettime};

use crate::state::Time;

pub fn now() -> Time {
    clock_gettime(ClockId::Monotonic).try_into().unwrap_or_default()
}

/// The time since the machine started, its sleep included.
pub fn uptime() -> Time {
    #[cfg(target_os = "linux")]
    let clock = ClockId::Boottime;
    #[cfg(not(target_os = "linux"))]
    let clock = ClockId::Monotonic;
    clock_gettime(clock).try_into().unwrap_or_default()
}

pub fn wall_time(time: Time) -> SystemTime {
    SystemTime::now().checked_sub(now().saturating_sub(time)).unwrap_or(SystemTime::UNIX_EPOCH)
}

pub fn unix_seconds(time: Time) -> u64 {
    wall_time(time).duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default().as_secs()
}

/// Differs between calls and between processes, even across PID namespaces.
pub fn nonce() -> String {
    format!("{:x}-{:x}", std::process::id(), now().as_nanos())
}
