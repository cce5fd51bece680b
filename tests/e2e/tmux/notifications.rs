//! Notifications from panes.

use super::Tmux;

const CONFIG: &str = "[notifications]\nenabled = true\nprotocol = 'osc-9'";

#[test]
fn each_agent_in_a_hidden_window_notifies_once_for_each_change() {
    let Some(mut tmux) = Tmux::start("", CONFIG) else { return };
    let wrapped = tmux.window("one");
    let signalled = tmux.split(&wrapped);
    tmux.wrap(&wrapped, "--name api");
    tmux.type_in(&wrapped, "ray-wrap signal question --message Why?");
    tmux.client.expect("\x1b]9;api: question — Why?\x07");
    tmux.signal(&signalled, "question");
    tmux.client.expect("\x1b]9;proj: question\x07");
    tmux.signal(&signalled, "error");
    tmux.client.expect("\x1b]9;proj: error\x07");
    tmux.signal(&signalled, "working");
    tmux.client.expect_title("[❓1] zero");
    tmux.signal(&signalled, "error --message Again");
    tmux.client.expect("error — Again\x07");
    assert_eq!(tmux.client.text().matches("\x1b]9;").count(), 4);
}

#[test]
fn the_pane_that_the_user_is_looking_at_does_not() {
    let Some(mut tmux) = Tmux::start("set -g focus-events on", CONFIG) else { return };
    tmux.signal("%0", "question");
    tmux.client.expect_title("❓ proj");
    tmux.client.send("\x1b[O");
    tmux.expect_value("%0", "#{m:*focused*,#{client_flags}}", "0");
    tmux.signal("%0", "error");
    tmux.client.expect("\x1b]9;proj: error\x07");
    assert!(!tmux.client.text().contains("proj: question"));
}

#[test]
fn windows_that_change_together_each_get_their_turn() {
    let Some(mut tmux) = Tmux::start("", CONFIG) else { return };
    for name in ["one", "two"] {
        tmux.signal(&tmux.window(name), &format!("question --message {name}"));
    }
    tmux.client.expect("question — one\x07");
    tmux.client.expect("question — two\x07");
}
