//! What the outer title shows.

use rustix::process::{Signal, kill_process};

use super::{TMUX, Tmux, attach};

#[test]
fn a_window_shows_the_highest_of_its_wrapped_and_signalled_panes() {
    let Some(mut tmux) = Tmux::start("", "") else { return };
    let other = tmux.split("%0");
    tmux.wrap("%0", "--name api");
    tmux.type_in("%0", r"printf '\033]0;Tidy\007'; ray-wrap phase fixing");
    tmux.client.expect_title("api - fixing — Tidy");
    tmux.signal(&other, "question");
    tmux.client.expect_title("❓ proj");
    tmux.expect_value("%0", "#{E:@ray-wrap-symbol}", "❓ ");
    tmux.run(&format!("kill-pane -t {other}"));
    tmux.client.expect_title("api - fixing — Tidy");
    assert_eq!(tmux.machine.status().len(), 1);
}

#[test]
fn other_windows_that_need_the_user_are_listed_most_urgent_first() {
    let Some(mut tmux) = Tmux::start("", "") else { return };
    let panes = ["done", "question", "working", "error"].map(|state| {
        let pane = tmux.window(state);
        tmux.signal(&pane, state);
        pane
    });
    tmux.client.expect_title("[!4 ❓2 ✓1] zero");
    tmux.run("select-window -t :1");
    tmux.client.expect_title("✓ [!4 ❓2] proj");
    tmux.signal(&panes[0], "clear");
    tmux.run("select-window -t :3");
    tmux.client.expect_title("● [!4 ❓2] proj");
    tmux.run(&format!("join-pane -d -s {} -t {}", panes[3], panes[2]));
    tmux.client.expect_title("! [❓2] proj");
    tmux.run("move-window -d -s :2 -t :7");
    tmux.client.expect_title("! [❓7] proj");
}

#[test]
fn the_placeholders_follow_renames_and_the_active_pane() {
    let format = "{session}/{window_index}/{window}/{pane}/{directory}/{message}";
    let Some(mut tmux) = Tmux::start("", &format!("title.format = '{format}'")) else { return };
    let other = tmux.split("%0");
    tmux.signal("%0", "question --message first");
    tmux.signal(&other, "question --message second");
    tmux.client.expect_title("main/0/zero/0/proj/first");
    tmux.run("rename-window -t :0 w \\; rename-session s");
    tmux.client.expect_title("s/0/w/0/proj/first");
    tmux.type_in(&other, "cd ../bin");
    tmux.expect_value(&other, "#{b:pane_current_path}", "bin");
    tmux.run(&format!("select-pane -t {other}"));
    tmux.client.expect_title("s/0/w/1/bin/second");
}

#[test]
fn a_change_of_directory_shows_at_tmuxs_next_look() {
    let Some(mut tmux) = Tmux::start("set -g status-interval 1", "title.format = '{directory}'")
    else {
        return;
    };
    tmux.signal("%0", "working");
    tmux.client.expect_title("proj");
    tmux.type_in("%0", "cd ../bin");
    tmux.client.expect_title("bin");
}

#[test]
fn an_aibox_toml_gives_aiboxs_title() {
    let Some(mut tmux) = Tmux::start("", "") else { return };
    let toml = "[aibox]\nproject_name = 'box'\n[customization.tmux.title.states]\nquestion = '? '";
    tmux.machine.write("aibox.toml", toml);
    tmux.signal("%0", "question");
    tmux.client.expect_title("? box:zero — proj");
}

#[test]
fn each_client_shows_its_own_session_even_after_a_detach() {
    let Some(mut tmux) = Tmux::start("", "") else { return };
    let far = tmux.run("new-session -d -s far -n plain -P -F '#{pane_id}'");
    tmux.signal("%0", "question");
    tmux.client.expect_title("❓ proj");
    tmux.run("switch-client -t far");
    tmux.client.expect_title("plain");
    tmux.run("detach-client -s far");
    tmux.client.wait();
    tmux.signal(&far, "error");
    attach(&tmux.machine, "far").expect_title("! proj");
    let mut clients = [attach(&tmux.machine, "main"), attach(&tmux.machine, "main")];
    tmux.signal("%0", "working");
    clients.iter_mut().for_each(|client| client.expect_title("● proj"));
}

#[test]
fn done_waits_while_hidden_and_then_expires_with_or_without_a_wrapper() {
    let Some(mut tmux) = Tmux::start("", "title.done-ttl-seconds = 0.2") else { return };
    let (signalled, wrapped) = (tmux.window("one"), tmux.window("two"));
    tmux.wrap(&wrapped, "");
    tmux.client.expect_title("zero");
    tmux.signal(&signalled, "done");
    tmux.type_in(&wrapped, "ray-wrap signal done");
    tmux.client.expect_title("[✓1 ✓2] zero");
    // Being in the current window is not being seen. This one's expiry after a key shows that the
    // time has passed for the others too.
    tmux.signal("%0", "done");
    tmux.client.expect_title("✓ [✓1 ✓2] proj");
    tmux.type_until("%0", "[✓1 ✓2] proj");
    tmux.client.expect_title("[✓1 ✓2] proj");
    tmux.run("select-window -t :1");
    tmux.client.expect_title("[✓2] proj");
    tmux.run("select-window -t :2");
    tmux.client.expect_title("proj");
}

#[test]
fn a_killed_wrapper_drops_out() {
    let Some(mut tmux) = Tmux::start("", "") else { return };
    let wrapper = tmux.wrap(&tmux.window("one"), "");
    tmux.run("select-window -t :1");
    tmux.client.expect_title("proj");
    kill_process(wrapper, Signal::KILL).unwrap();
    tmux.client.expect_title("one");
}

#[test]
fn the_error_of_an_ended_program_stays_until_its_pane_is_visited() {
    let Some(mut tmux) = Tmux::start("", "") else { return };
    let pane = tmux.window("one");
    tmux.type_in(&pane, "ray-wrap -- sh -c 'exit 3'");
    tmux.client.expect_title("[!1] zero");
    assert!(tmux.machine.status().iter().any(|agent| agent["message"] == "exit 3"));
    tmux.run("select-window -t :1");
    tmux.client.expect_title("one");
}

#[test]
fn a_state_from_hooks_does_not_outlive_its_harness() {
    let Some(mut tmux) = Tmux::start("", "") else { return };
    let prompt = r#"echo '{"prompt":"go"}' | ray-wrap hook claude UserPromptSubmit"#;
    tmux.machine.program("claude", &format!("{prompt}; read -r line"));
    tmux.type_in("%0", "claude; tmux rename-window gone");
    tmux.client.expect_title("● proj");
    tmux.type_in("%0", "");
    tmux.client.expect_title("gone");
}

#[test]
fn the_panes_of_a_wrapped_tmux_are_not_under_that_wrapper() {
    let Some(tmux) = Tmux::start("", "") else { return };
    let inner = TMUX.replace("socket", "inner");
    let mut outer = tmux.machine.terminal(&format!(
        "exec ray-wrap --name outer -- {inner} -f ~/tmux.conf new-session 'ray-wrap signal question; cat' \
         \\; set -g exit-unattached on"
    ));
    outer.until("it showed the question", |outer| {
        outer.titles().last().is_some_and(|title| title.starts_with("❓ "))
    });
    let states: Vec<_> =
        tmux.machine.status().iter().map(|a| (a["state"].clone(), a["pane"].is_null())).collect();
    assert_eq!(states[0], ("question".into(), false));
}
