//! What is left when a program stops, ends or is replaced.

use super::{Tmux, attach};
use crate::support::eventually;

#[test]
fn ctrl_z_gives_the_title_back_until_fg() {
    let Some(mut tmux) = Tmux::start("", "") else { return };
    tmux.type_in("%0", "ray-wrap -- cat");
    tmux.client.expect_title("● proj");
    tmux.client.send("\x1a");
    tmux.client.expect_title("zero");
    assert_eq!(tmux.machine.status()[0]["state"], "idle");
    tmux.type_in("%0", "fg");
    tmux.client.expect_title("● proj");
}

#[test]
fn a_hidden_failure_stays_even_just_after_a_key() {
    let Some(mut tmux) = Tmux::start("", "") else { return };
    let pane = tmux.window("one");
    tmux.wrap(&pane, "");
    let explain = || tmux.machine.ok("ray-wrap explain");
    tmux.type_in(&pane, "ray-wrap signal done");
    eventually("it knew that it was hidden", || explain().contains("in the background"));
    tmux.type_in(&pane, "exit 3");
    tmux.client.expect_title("[!1] zero");
    let wait = tmux.machine.sh("ray-wrap wait proj --for done");
    assert!(wait.code == Some(1) && wait.stderr.contains("ended as error"), "{wait:?}");
}

#[test]
fn a_failure_whose_title_is_restored_still_notifies() {
    let config = "notifications.enabled = true\nnotifications.protocol = 'osc-9'";
    let Some(mut tmux) = Tmux::start("", config) else { return };
    tmux.type_in(&tmux.window("one"), "ray-wrap --on-exit restore -- false");
    tmux.client.expect("\x1b]9;proj: error — exit 1\x07");
    tmux.expect_value("%0", "#{@ray-wrap-users-options}", "");
    assert!(tmux.machine.status().is_empty());
}

#[test]
fn even_the_shortest_run_replaces_what_the_pane_had() {
    let Some(mut tmux) = Tmux::start("", "") else { return };
    let pane = tmux.window("one");
    tmux.type_in(&pane, "ray-wrap -- false");
    tmux.client.expect_title("[!1] zero");
    tmux.type_in(&pane, "ray-wrap --on-exit restore -- true");
    tmux.client.expect_title("zero");
    assert!(tmux.machine.status().is_empty());
}

#[test]
fn attaching_is_no_visit_to_a_failed_pane() {
    let Some(mut tmux) = Tmux::start("", "") else { return };
    let other = tmux.window("one");
    tmux.run("detach-client -s main");
    tmux.client.wait();
    tmux.type_in("%0", "ray-wrap -- false");
    tmux.expect_value("%0", "#{@ray-wrap-title}", "! proj");
    let mut client = attach(&tmux.machine, "main");
    tmux.signal(&other, "question");
    client.expect_title("! [❓1] proj");
}

#[test]
fn a_respawned_or_dead_pane_loses_its_state() {
    let Some(mut tmux) = Tmux::start("set -g remain-on-exit on", "") else { return };
    let [wrapped, signalled, dying] = ["one", "two", "three"].map(|name| tmux.window(name));
    tmux.wrap(&wrapped, "");
    for pane in [&wrapped, &signalled, &dying] {
        tmux.signal(pane, &format!("question --pane {pane}"));
    }
    tmux.client.expect_title("[❓1 ❓2 ❓3] zero");
    tmux.run(&format!("respawn-pane -k -t {signalled} \\; respawn-pane -k -t {wrapped}"));
    tmux.type_in(&dying, "exit");
    // tmux 3.3a sometimes runs no `pane-died` hook, so something else has to start the refresh.
    tmux.expect_value(&dying, "#{pane_dead}", "1");
    tmux.run("rename-window -t :1 renamed");
    tmux.client.expect_title("zero");
    assert!(tmux.machine.status().is_empty());
}

#[test]
fn watchers_notice_the_end_of_the_server() {
    let Some(tmux) = Tmux::start("", "") else { return };
    tmux.signal("%0", "working");
    let mut wait = tmux.machine.terminal("exec ray-wrap wait %0 --for done");
    let mut watch = tmux.machine.terminal("exec ray-wrap status --json --watch");
    watch.expect("working");
    tmux.run("kill-server");
    watch.expect("[]");
    assert_eq!(wait.wait().exit_status(), Some(1));
}
