//! Waits for descriptors: with `poll`, or with `select` on macOS, which cannot poll a terminal.

use std::os::fd::{AsRawFd, BorrowedFd};
use std::time::Duration;

#[derive(Clone, Copy, Default)]
pub struct Interest<'a> {
    pub fd: Option<BorrowedFd<'a>>,
    pub read: bool,
    pub write: bool,
}

impl<'a> Interest<'a> {
    pub fn read(fd: impl Into<Option<BorrowedFd<'a>>>) -> Self {
        Self { fd: fd.into(), read: true, write: false }
    }
}

#[derive(Clone, Copy, Default)]
pub struct Ready {
    pub read: bool,
    /// `select` cannot tell this; there it shows as a failed read or write.
    pub hung_up: bool,
}

/// Returns early, with nothing ready, on a signal.
#[cfg(not(target_os = "macos"))]
pub fn wait<const N: usize>(interests: [Interest; N], timeout: Option<Duration>) -> [Ready; N] {
    let mut polled = interests.map(|Interest { fd, read, write }| libc::pollfd {
        fd: fd.map_or(-1, |fd| fd.as_raw_fd()),
        events: if read { libc::POLLIN } else { 0 } | if write { libc::POLLOUT } else { 0 },
        revents: 0,
    });
    let milliseconds = timeout.map_or(-1, |timeout| {
        timeout.as_nanos().div_ceil(1_000_000).try_into().unwrap_or(libc::c_int::MAX)
    });
    // SAFETY: the pointer and the count are those of one array.
    unsafe { libc::poll(polled.as_mut_ptr(), N as libc::nfds_t, milliseconds) };
    polled.map(|polled| Ready {
        read: polled.revents & libc::POLLIN != 0,
        hung_up: polled.revents & (libc::POLLHUP | libc::POLLERR | libc::POLLNVAL) != 0,
    })
}

/// Returns early, with nothing ready, on a signal.
#[cfg(target_os = "macos")]
pub fn wait<const N: usize>(interests: [Interest; N], timeout: Option<Duration>) -> [Ready; N] {
    // A longer time-out is an error.
    const LONGEST: Duration = Duration::from_secs(86_400);
    let selectable = |interest: &Interest| {
        interest.fd.map(|fd| fd.as_raw_fd()).filter(|&fd| (fd as usize) < libc::FD_SETSIZE)
    };
    let count = interests.iter().filter_map(selectable).max().map_or(0, |highest| highest + 1);
    let mut limit = timeout.map(|timeout| timeout.min(LONGEST)).map(|timeout| libc::timeval {
        tv_sec: timeout.as_secs() as libc::time_t,
        tv_usec: timeout.subsec_micros() as libc::suseconds_t,
    });
    let limit = limit.as_mut().map_or(std::ptr::null_mut(), std::ptr::from_mut);
    // SAFETY: zeroes are an empty set, every descriptor is below FD_SETSIZE, and each pointer is
    // null or to a local that outlives the call.
    unsafe {
        let (mut reads, mut writes): (libc::fd_set, libc::fd_set) = std::mem::zeroed();
        for interest in &interests {
            let Some(fd) = selectable(interest) else { continue };
            if interest.read {
                libc::FD_SET(fd, &mut reads);
            }
            if interest.write {
                libc::FD_SET(fd, &mut writes);
            }
        }
        let any = libc::select(count, &mut reads, &mut writes, std::ptr::null_mut(), limit) > 0;
        interests.map(|interest| Ready {
            read: any && selectable(&interest).is_some_and(|fd| libc::FD_ISSET(fd, &reads)),
            hung_up: false,
        })
    }
}
