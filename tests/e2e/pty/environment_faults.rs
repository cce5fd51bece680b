//! The machine lacks something or changes under the run, and the program carries on.

use std::fs;
use std::os::unix::fs::{MetadataExt, symlink};

use super::probe::transcript;
use crate::support::{Machine, Terminal, eventually};

const CHAT: &str =
    r#"sh -c 'stty -echo; echo ready; while IFS= read -r line; do eval "$line"; done'"#;

fn start(machine: &Machine, preparation: &str) -> Terminal {
    let mut terminal = machine.terminal(&format!("{preparation} ray-wrap --name job -- {CHAT}"));
    terminal.expect("ready");
    terminal
}

#[track_caller]
fn signals_arrive(terminal: &mut Terminal) {
    terminal.run("ray-wrap signal question");
    terminal.expect_title("❓ job");
}

#[track_caller]
fn ends_well(mut terminal: Terminal) {
    terminal.run(r"printf '\033]0;Tidy\007'");
    terminal.until("the title followed", |t| {
        t.titles().last().is_some_and(|t| t.ends_with("job — Tidy"))
    });
    terminal.send("exit 4\n");
    assert_eq!(terminal.wait().exit_status(), Some(4));
    assert!(!terminal.text().contains("ray-wrap:"), "{}", terminal.text());
}

#[test]
fn the_runtime_directory_is_missing_or_unusable() {
    let machine = Machine::new();
    for preparation in [
        "unset XDG_RUNTIME_DIR;",
        "XDG_RUNTIME_DIR=",
        "XDG_RUNTIME_DIR=$HOME/missing",
        "XDG_RUNTIME_DIR=/dev/null",
        "mkdir -m 500 ~/locked; XDG_RUNTIME_DIR=$HOME/locked",
        "mkdir -m 500 ~/run/ray-wrap;",
    ] {
        let mut terminal = start(&machine, preparation);
        signals_arrive(&mut terminal);
        ends_well(terminal);
    }
}

#[test]
fn the_runtime_directory_is_someone_elses() {
    let machine = Machine::new();
    let theirs = machine.path("~/run/ray-wrap");
    // Only root can give a directory away; anyone can leave a link to one.
    if rustix::process::geteuid().is_root() {
        fs::create_dir(&theirs).unwrap();
        std::os::unix::fs::chown(&theirs, Some(65534), None).unwrap();
    } else {
        symlink(machine.path("~/proj"), &theirs).unwrap();
    }
    let mode = theirs.metadata().unwrap().mode();
    let mut terminal = start(&machine, "");
    signals_arrive(&mut terminal);
    assert_eq!(fs::read_dir(&theirs).unwrap().count(), 0);
    assert_eq!(theirs.metadata().unwrap().mode(), mode);
    ends_well(terminal);
}

/// A file-size limit of nothing makes each write fail, as on a full disk.
#[test]
fn the_runtime_directory_is_full() {
    let machine = Machine::new();
    let mut terminal = start(&machine, "ulimit -f 0;");
    signals_arrive(&mut terminal);
    ends_well(terminal);
    for harness in ["claude", "gemini", "copilot", "opencode"] {
        machine.program(harness, "echo runs");
        assert_eq!(
            transcript(&machine, &format!("ulimit -f 0; ray-wrap -- {harness}")),
            "runs\r\n"
        );
    }
}

/// What goes before a command to run it after `mounts`, which no other process sees.
#[cfg(target_os = "linux")]
fn with_mounts(machine: &Machine, mounts: &str) -> Option<&'static str> {
    let unshare = crate::support::unshare("--mount")?;
    machine.program("mounts", &format!("set -e; {mounts}; exec \"$@\""));
    machine.program("isolated", &format!("exec {unshare} mounts \"$@\""));
    Some("isolated")
}

#[test]
#[cfg(target_os = "linux")]
fn the_runtime_directory_is_on_a_full_or_read_only_filesystem() {
    let machine = Machine::new();
    machine.program("claude", "echo runs");
    for mounts in [
        "mount -t tmpfs -o ro none ~/run",
        "mount -t tmpfs -o nr_inodes=1 none ~/run",
        "mount -t tmpfs -o size=4k none ~/run; ! cat /dev/zero >~/run/filler 2>/dev/null",
    ] {
        let Some(isolated) = with_mounts(&machine, mounts) else { return };
        let mut terminal = start(&machine, isolated);
        signals_arrive(&mut terminal);
        ends_well(terminal);
        assert_eq!(transcript(&machine, &format!("{isolated} ray-wrap -- claude")), "runs\r\n");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn no_pty_is_left() {
    let machine = Machine::new();
    let take_the_only_one = "mount -t devpts -o newinstance,max=1,ptmxmode=666 none /dev/pts
        mount --bind /dev/pts/ptmx /dev/ptmx; exec 7<>/dev/ptmx";
    let Some(isolated) = with_mounts(&machine, take_the_only_one) else { return };
    let mut terminal = start(&machine, isolated);
    terminal.run("(: <>/dev/ptmx) 2>refusal");
    assert!(machine.read("refusal").contains("No space"), "{}", machine.read("refusal"));
    signals_arrive(&mut terminal);
    terminal.send("exit 4\n");
    assert_eq!(terminal.wait().exit_status(), Some(4));
}

#[test]
fn the_runtime_directory_is_removed_during_the_run() {
    let machine = Machine::new();
    let mut terminal = start(&machine, "");
    eventually("it was listed", || machine.status().len() == 1);
    fs::rename(machine.path("~/run/ray-wrap"), machine.path("~/trash")).unwrap();
    fs::remove_dir_all(machine.path("~/trash")).unwrap();
    eventually("it was listed again", || {
        terminal.run(":");
        machine.status().len() == 1
    });
    signals_arrive(&mut terminal);
    fs::rename(machine.path("~/run"), machine.path("~/trash")).unwrap();
    ends_well(terminal);
}

#[test]
fn there_is_no_home_or_hardly_any_environment() {
    let machine = Machine::new();
    for preparation in
        ["unset HOME;", "HOME=/missing", "env -i PATH=$PATH XDG_RUNTIME_DIR=$XDG_RUNTIME_DIR"]
    {
        let mut terminal = start(&machine, preparation);
        signals_arrive(&mut terminal);
        ends_well(terminal);
    }
}

#[test]
fn the_working_directory_is_deleted_before_or_during_the_run() {
    let machine = Machine::new();
    for (before, during) in [("rmdir ../gone;", ":"), ("", "rmdir ../gone")] {
        let mut terminal = start(&machine, &format!("mkdir gone; cd gone; {before}"));
        terminal.run(during);
        signals_arrive(&mut terminal);
        ends_well(terminal);
    }
}

/// Somewhere in this range each descriptor that the wrapper needs is the one too many, the
/// PTY's among them.
#[test]
fn few_descriptors_are_left() {
    let machine = Machine::new();
    let mut with_title = Vec::new();
    for limit in 4..=24 {
        let mut terminal = machine.terminal(&format!(
            "modes >before; (ulimit -n {limit}; exec ray-wrap -- /bin/echo runs); echo code $?; modes >after"
        ));
        terminal.wait();
        let text = terminal.text();
        assert!(
            text.matches("runs\r\n").count() == 1 && text.contains("code 0"),
            "{limit}: {text:?}"
        );
        assert_eq!(machine.read("after"), machine.read("before"), "{limit}");
        with_title.push(!terminal.titles().is_empty());
    }
    assert_eq!((with_title.first(), with_title.last()), (Some(&false), Some(&true)));
}

/// The limit counts all of a user's processes, so this needs root, to become a user with none.
#[test]
#[cfg(target_os = "linux")]
fn few_processes_are_left() {
    if crate::support::cannot_change_user() {
        return;
    }
    let machine = Machine::new();
    let user = 40_000 + std::process::id() % 20_000;
    machine.ok(&format!("cp ~/bin/ray-wrap .; chown -hR {user} ~"));
    for limit in 1..=3 {
        let mut terminal = machine.terminal(&format!(
            "exec setpriv --reuid {user} prlimit --nproc={limit} ./ray-wrap -- sh -c 'echo ready; read line; exit 4'"
        ));
        terminal.expect("ready");
        terminal.send("\n");
        assert_eq!(terminal.wait().exit_status(), Some(4), "{limit}");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn the_wall_clock_jumps() {
    if crate::support::lacks("faketime") {
        return;
    }
    let machine = Machine::new();
    machine.config("[title]\ndone-ttl-seconds = 3600");
    machine.write("clock", "+0");
    let faked = "FAKETIME_TIMESTAMP_FILE=$PWD/clock FAKETIME_NO_CACHE=1 \
        faketime --exclude-monotonic -f +0 env -u FAKETIME";
    let mut terminal = start(&machine, faked);
    terminal.run("ray-wrap signal done");
    for (offset, is_later) in [("+400d", true), ("-400d", false)] {
        machine.write("clock", offset);
        terminal.run(&format!(r"date +%s >now; printf '\033]0;{offset}\007'"));
        let real = std::time::UNIX_EPOCH.elapsed().unwrap().as_secs();
        let seen: u64 = machine.read("now").trim().parse().unwrap();
        assert!(seen.abs_diff(real) > 86_400 && (seen > real) == is_later);
        terminal.until("the title followed", |t| {
            t.titles().last().is_some_and(|t| t.starts_with('✓') && t.ends_with("400d"))
        });
    }
    ends_well(terminal);
}

#[test]
fn the_binary_is_replaced_during_the_run() {
    let machine = Machine::new();
    machine.ok("cp ~/bin/ray-wrap ~/copy; mv ~/copy ~/bin/ray-wrap");
    let mut terminal = start(&machine, "");
    terminal.run("cp ~/bin/ray-wrap ~/copy; mv ~/copy ~/bin/ray-wrap");
    signals_arrive(&mut terminal);
    terminal.run("rm ~/bin/ray-wrap");
    ends_well(terminal);
}
