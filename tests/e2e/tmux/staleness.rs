//! Changes that no agent tells of.

use rustix::process::{Signal, kill_process};

use super::Tmux;
use crate::support::eventually;

#[test]
fn swapped_and_renumbered_windows_are_listed_where_they_are() {
    let Some(mut tmux) = Tmux::start("", "") else { return };
    let (plain, asking) = (tmux.window("plain"), tmux.window("asking"));
    tmux.signal(&asking, "question");
    tmux.client.expect_title("[❓2] zero");
    tmux.run("swap-window -s :1 -t :2");
    tmux.client.expect_title("[❓1] zero");
    tmux.run(&format!("kill-pane -t {plain} \\; move-window -d -s :1 -t :5"));
    tmux.client.expect_title("[❓5] zero");
    tmux.run("move-window -r");
    tmux.client.expect_title("[❓1] zero");
}

#[test]
fn a_wrapper_that_is_killed_with_its_leader_drops_out() {
    let Some(mut tmux) = Tmux::start("", "") else { return };
    let (before, wrapper) = (tmux.options(), tmux.wrap("%0", ""));
    tmux.type_in("%0", "echo $PPID >leader; ray-wrap signal error");
    tmux.client.expect_title("! proj");
    kill_process(wrapper, Signal::STOP).unwrap();
    tmux.machine.ok("kill -9 $(cat leader)");
    kill_process(wrapper, Signal::KILL).unwrap();
    eventually("the options were as before", || tmux.options() == before);
}

#[test]
fn the_title_is_given_back_when_the_binary_has_gone() {
    let Some(mut tmux) = Tmux::start("", "") else { return };
    let (pane, before) = (tmux.window("one"), tmux.options());
    tmux.machine.ok("cp ~/bin/ray-wrap copy; rm ~/bin/ray-wrap; mv copy ~/bin/ray-wrap");
    tmux.signal(&pane, "error");
    tmux.client.expect_title("[!1] zero");
    tmux.machine.ok("rm ~/bin/ray-wrap");
    tmux.run(&format!("kill-pane -t {pane}"));
    eventually("the options were as before", || tmux.options() == before);
}

#[test]
fn an_option_that_the_user_changes_meanwhile_stays_theirs() {
    let Some(mut tmux) = Tmux::start("", "") else { return };
    tmux.signal("%0", "error");
    tmux.client.expect_title("! proj");
    tmux.run("set -t main set-titles on \\; set -t main set-titles-string mine");
    tmux.signal("%0", "clear");
    tmux.client.expect_title("mine");
    eventually("ours were gone", || !tmux.options().contains("ray-wrap"));
    assert_eq!(
        tmux.run("show -v -t main set-titles \\; show -v -t main set-titles-string"),
        "on\nmine"
    );
}

#[cfg(target_os = "linux")]
#[test]
fn what_ps_shows_can_be_typed_again() {
    let Some(tmux) = Tmux::start("", "") else { return };
    let wrapper = tmux.wrap("%0", "--name api");
    assert_eq!(tmux.machine.ok(&format!("ps -o args= -p {}", wrapper.as_raw_nonzero())), "sh\n");
}
