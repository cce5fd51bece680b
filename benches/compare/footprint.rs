//! Wake-ups and memory, from `/proc`.

use std::time::Duration;

use crate::child::{FINISHED, GO, READY};
use crate::rig::{Rig, Session};
use crate::workloads;

/// Long enough for what follows any output, such as the title's last rewrite.
pub const SETTLING: Duration = Duration::from_millis(2500);
pub const IDLE: Duration = Duration::from_secs(5);

/// A wrapper and its session leader.
pub fn processes(wrapper: i64) -> Vec<i64> {
    let children =
        std::fs::read_to_string(format!("/proc/{wrapper}/task/{wrapper}/children")).unwrap();
    children.split_whitespace().map(|pid| pid.parse().unwrap()).chain([wrapper]).collect()
}

pub fn sum(pids: &[i64], file: &str, field: &str) -> u64 {
    let of = |pid: &i64| {
        let text = std::fs::read_to_string(format!("/proc/{pid}/{file}")).unwrap();
        let values =
            text.lines().filter_map(|line| line.split_once(field)?.1.split_whitespace().next());
        values.map(|value| value.parse::<u64>().unwrap()).sum::<u64>()
    };
    pids.iter().map(of).sum()
}

pub fn wake_ups(pids: &[i64]) -> u64 {
    let switches = || pids.iter().map(|&pid| threads(pid, "status", "ctxt_switches:")).sum::<u64>();
    std::thread::sleep(SETTLING);
    let before = switches();
    std::thread::sleep(IDLE);
    switches() - before
}

/// All but pages of files, which every wrapper shares. A page that the two share counts once.
fn kilobytes(session: &Session) -> u64 {
    sum(&of(session), "smaps_rollup", "Pss_Anon:")
}

fn of(session: &Session) -> Vec<i64> {
    processes(session.terminal.pid.as_raw_nonzero().get().into())
}

pub fn idle(rig: &Rig) {
    println!("\nIdle for {IDLE:?}");
    for (name, input) in [("at the keyboard", ""), ("with input redirected", "</dev/null")] {
        let mut session = rig.wrap(&format!("sh -c 'echo {READY}; exec sleep 60' {input}"));
        session.read_until(READY);
        println!("{name:24}{} wake-ups, {} KB", wake_ups(&of(&session)), kilobytes(&session));
    }
}

pub fn flat_memory(rig: &Rig) {
    println!("\nPrivate memory (KB), at the start and after each tenth");
    let frames = workloads::frames();
    for (name, times, content) in [
        ("1 GB of frames", 100_000_000_usize.div_ceil(frames.len()), frames),
        ("a million state changes", 100_000 / workloads::STATE_CHANGES, workloads::state_changes()),
    ] {
        rig.machine.write("output", content);
        let mut session = rig.wrap(&format!("bench --child flood output {times}"));
        session.read_until(READY);
        let mut sizes = vec![kilobytes(&session)];
        for _ in 0..10 {
            session.send(&[GO]);
            session.read_until(FINISHED);
            sizes.push(kilobytes(&session));
        }
        println!("{name:24}{sizes:?}");
    }
}

/// At 200 × 60, with every row full.
pub fn screen(rig: &Rig) {
    let (text, rule) = ("some words ".repeat(18) + "\n", "─".repeat(200));
    rig.machine.write("output", format!("{}{rule}\n❯\n{rule}", text.repeat(57)));
    let start = |program: &str| {
        let call = format!(
            "stty cols 200 rows 60; exec ray-wrap --harness claude --no-hooks -- sh -c '{program}'"
        );
        let mut session = Session::of(rig.machine.terminal(&call));
        session.read_until(READY);
        session
    };
    let mut session = start("cat output; exec bench --child spin");
    let running = |session: &Session| {
        of(session).into_iter().map(|pid| threads(pid, "schedstat", "")).sum::<u64>()
    };
    let before = running(&session);
    let time = crate::rig::milliseconds(|| {
        session.send(b"\r");
        session.read_until(FINISHED);
    });
    let share = (running(&session) - before) as f64 / 1e4 / time;
    println!("\nReading a screen\na spinner: {share:.2}% of a core, {} KB", kilobytes(&session));
    // The hint stays on the screen, and counts as work for four seconds more.
    std::thread::sleep(std::time::Duration::from_secs(5));
    println!("once it is still: {} wake-ups", wake_ups(&of(&session)));

    let mut session = start("exec bench --child dialog");
    let show = |_| {
        let time = crate::rig::milliseconds(|| {
            session.send(b"b");
            session.read_until("❓ proj\x07");
        });
        session.send(b"w");
        session.read_until(";proj\x07");
        time
    };
    crate::rig::print_spread("a dialog to the title", (0..20).map(show).collect());
}

/// The sum over a process's threads of the number after `field`.
fn threads(pid: i64, file: &str, field: &str) -> u64 {
    let tasks = std::fs::read_dir(format!("/proc/{pid}/task")).unwrap();
    let ids: Vec<i64> =
        tasks.map(|task| task.unwrap().file_name().to_str().unwrap().parse().unwrap()).collect();
    sum(&ids, file, field)
}
