//! Many agents, and many windows, in tmux.

use std::process::Stdio;
use std::time::Duration;

use crate::footprint::{IDLE, processes, wake_ups};
use crate::rig::{Rig, Session, milliseconds, print_spread};
use crate::support::{eventually, lacks};

const TMUX: &str = "tmux -S ~/scale -f /dev/null";
const AGENT: &str = "ray-wrap -- bench --child report";

pub fn many_agents(rig: &Rig) {
    if lacks("tmux") {
        return;
    }
    let machine = &rig.machine;
    let panes = format!("\\; split-window -d {AGENT} \\; select-layout tiled ").repeat(4);
    let mut client = machine.terminal(&format!(
        "exec {TMUX} new-session {AGENT} \\; set -g exit-unattached on {panes}"
    ));
    client.expect_title("● proj");
    for _ in 1..40 {
        machine.ok(&format!("{TMUX} new-window {AGENT} {panes}"));
    }
    let mut client = Session::of(client);
    let mut drain = client.terminal.master.as_ref().unwrap().try_clone().unwrap();
    eventually("all had started", || machine.status().len() == 200);
    println!("\n200 agents in 40 tmux windows");

    let agents = machine.status();
    let hidden = agents.iter().find(|agent| agent["pane"] == "%0").unwrap();
    let channel = rig.channel(&hidden["pid"]);
    let ray_wrap = |arguments: &[&str]| {
        let mut command = machine.command(machine.path("~/bin/ray-wrap").to_str().unwrap());
        command.args(arguments).env("RAY_WRAP_CHANNEL", &channel).stdout(Stdio::null());
        assert!(command.status().unwrap().success());
    };
    let change = |n: usize| {
        std::thread::sleep(Duration::from_millis(200));
        let (state, title) = [("question", "● [❓0] proj"), ("error", "● [!0] proj")][n % 2];
        milliseconds(|| {
            ray_wrap(&["signal", state]);
            client.read_until(title);
        })
    };
    print_spread("a hidden pane's signal to the outer title", (0..50).map(change).collect());
    std::thread::spawn(move || std::io::copy(&mut drain, &mut std::io::sink()));
    for call in [&["status"][..], &["status", "--summary"], &["next", "%0"]] {
        let time = |_| milliseconds(|| ray_wrap(call));
        print_spread(&format!("`{}`", call.join(" ")), (0..50).map(time).collect());
    }

    let first_screen = |_| {
        let mut picker =
            Session::of(machine.terminal("echo ready; read _; exec ray-wrap next --pick"));
        picker.read_until("ready");
        milliseconds(|| {
            picker.send(b"\n");
            picker.read_until("q quit");
        })
    };
    print_spread("`next --pick`, to its first screen", (0..50).map(first_screen).collect());

    std::thread::sleep(Duration::from_secs(1));
    let pids: Vec<i64> =
        agents.iter().flat_map(|agent| processes(agent["pid"].as_i64().unwrap())).collect();
    // Every refresh rewrites the server's ledger.
    let refreshed = || machine.ok("stat -c %y ~/run/ray-wrap/*.ledger");
    let (before, woken) = (refreshed(), wake_ups(&pids));
    let refreshes = if refreshed() == before { "no refresh" } else { "a refresh" };
    println!("idle for {IDLE:?}: {woken} wake-ups in {} processes, and {refreshes}", pids.len());
}

pub fn closing_windows(rig: &Rig) {
    if lacks("tmux") {
        return;
    }
    println!("\nClosing 100 windows, one call each");
    let (machine, mut times) = (&rig.machine, [Vec::new(), Vec::new()]);
    for round in 0..10 {
        let tmux = format!("tmux -S ~/closing{round} -f /dev/null");
        let first = ["cat", "ray-wrap -- cat"][round % 2];
        machine
            .ok(&format!("{tmux} new-session -d {first} {}", "\\; new-window -d cat ".repeat(100)));
        std::thread::sleep(Duration::from_millis(500));
        let close = format!("for n in $(seq 100); do {tmux} kill-window -t :$n; done");
        times[round % 2].push(milliseconds(|| drop(machine.ok(&close))));
        machine.ok(&format!("{tmux} kill-server"));
    }
    let [none, one] = times;
    print_spread("with no agent", none);
    print_spread("with one", one);
}
