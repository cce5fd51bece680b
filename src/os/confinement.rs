//! The signs that this process runs in a sandbox.

/// Names each way in which this process is confined. A container that holds the user's whole
/// day has some too, so only a difference between two processes tells of a sandbox.
#[cfg(not(target_os = "macos"))]
pub fn confinement() -> Vec<String> {
    use super::process::Process;

    /// The kernel's first pid namespace has this number on every machine.
    const FIRST_PID_NAMESPACE: &str = "pid:[4026531836]";

    let namespace = |of: &str, kind: &str| std::fs::read_link(format!("/proc/{of}/ns/{kind}")).ok();
    let read =
        |name: &str| std::fs::read_to_string(format!("/proc/self/{name}")).unwrap_or_default();
    let status = read("status");
    let is_on = |field: &str| {
        status.lines().filter_map(|line| line.strip_prefix(field)).any(|value| value.trim() != "0")
    };
    // Past the terminal's own session lie services, whose namespaces say nothing of a sandbox.
    let session = Process::lineage().next().map(|own| own.session);
    let shells = Process::lineage().take_while(|process| Some(process.session) == session);
    let shells: Vec<String> = shells.map(|process| process.id.pid.to_string()).collect();
    let is_apart = |kind: &str| {
        let mut others = shells.iter().filter_map(|pid| namespace(pid, kind));
        others.any(|other| Some(other) != namespace("self", kind))
    };
    let ways = [
        ("no-new-privileges", is_on("NoNewPrivs:")),
        ("seccomp", is_on("Seccomp:")),
        ("users", !read("uid_map").contains("4294967295")),
        (
            "processes",
            namespace("self", "pid").is_none_or(|it| it.as_os_str() != FIRST_PID_NAMESPACE),
        ),
        // A session's leader that is in another pid namespace has the id 0.
        ("session", session.is_none_or(|session| session == 0)),
        ("mounts", is_apart("mnt")),
        ("network", is_apart("net")),
    ];
    ways.into_iter().filter(|(_, holds)| *holds).map(|(way, _)| way.to_owned()).collect()
}

#[cfg(target_os = "macos")]
pub fn confinement() -> Vec<String> {
    unsafe extern "C" {
        fn sandbox_check(
            pid: libc::pid_t,
            operation: *const libc::c_char,
            kind: libc::c_int,
            ...
        ) -> libc::c_int;
    }
    // SAFETY: with no operation it reads no further argument, and says whether there is a profile.
    let is_sandboxed = unsafe { sandbox_check(libc::getpid(), std::ptr::null(), 0) } == 1;
    Vec::from_iter(is_sandboxed.then(|| "seatbelt".to_owned()))
}
