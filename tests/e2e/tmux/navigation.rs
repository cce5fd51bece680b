//! `next`, the live screen, and the lines from `setup tmux`.

use super::Tmux;

#[test]
fn next_goes_round_errors_then_questions_oldest_first_then_unseen_done() {
    let Some(mut tmux) = Tmux::start("", "") else { return };
    for state in ["done", "question", "working", "error", "question"] {
        tmux.signal(&tmux.window(state), state);
    }
    tmux.client.expect_title("[!4 ❓2 ❓5 ✓1] zero");
    assert!(tmux.machine.ok("ray-wrap status").lines().nth(1).unwrap().contains(" main:4.0"));
    for window in ["4", "2", "5", "1", "4"] {
        tmux.machine.ok(&format!("{} ray-wrap next", tmux.inside("%0")));
        assert_eq!(tmux.run("display-message -p -t main '#{window_index}'"), window);
    }
}

#[test]
fn the_suggested_keys_and_symbols_work() {
    let Some(mut tmux) = Tmux::start("", "") else { return };
    tmux.machine.ok("ray-wrap setup tmux >lines");
    tmux.run("source-file lines");
    tmux.client.send("\x02a");
    tmux.client.expect("Nothing is waiting");
    let far = tmux.run("new-session -d -s far -n w -P -F '#{pane_id}'");
    tmux.wrap(&far, "");
    tmux.type_in(&far, "ray-wrap signal error");
    tmux.machine.ok("ray-wrap wait --for error");
    tmux.client.send("\x02a");
    tmux.client.expect_title("! proj");
    tmux.client
        .until("the window list showed it", |client| client.screen().contains("[far] ! 0:w*"));
    tmux.client.send("\x02A");
    tmux.client.expect_title("proj");
}

#[test]
fn enter_on_the_live_screen_goes_to_the_chosen_pane() {
    let Some(mut tmux) = Tmux::start("", "") else { return };
    for state in ["error", "working"] {
        tmux.signal(&tmux.window(state), state);
    }
    tmux.type_in("%0", "ray-wrap status --watch");
    tmux.client.until("it was drawn", |client| client.screen().contains("> error"));
    tmux.client.send("\x1b[B\r");
    tmux.client.expect_title("● [!1] proj");
}

#[test]
fn the_picker_closes_its_popup_and_the_way_back_leads_to_another_session() {
    let Some(mut tmux) = Tmux::start("", "") else { return };
    tmux.machine.ok("ray-wrap setup tmux >lines");
    tmux.run("source-file lines");
    let far = tmux.run("new-session -d -s far -n w -P -F '#{pane_id}'");
    tmux.signal(&far, "question --message Deploy?");
    tmux.client.send("\x02b");
    tmux.client.expect("Nowhere to go back to");
    tmux.client.send("\x02g");
    tmux.client.until("the list was drawn", |client| client.screen().contains("Deploy?"));
    tmux.client.send("1");
    for (key, shown) in [("", "[far]"), ("\x02b", "[main]"), ("\x02b", "[far]")] {
        tmux.client.send(key);
        tmux.client.until(shown, |client| {
            client.screen().contains(shown) && !client.screen().contains('│')
        });
    }
}

#[test]
fn next_says_how_to_attach_where_no_client_is() {
    let Some(mut tmux) = Tmux::start("", "") else { return };
    tmux.signal(&tmux.window("one"), "question");
    tmux.run("detach-client -s main");
    tmux.client.wait();
    let output = tmux.machine.sh("ray-wrap next");
    assert!(output.code == Some(1) && output.stderr.contains("attach -t main"), "{output:?}");
    assert_eq!(tmux.run("display-message -p -t main '#{window_name}'"), "one");
}

#[test]
fn the_way_back_restores_what_another_client_was_shown() {
    let Some(mut tmux) = Tmux::start("", "") else { return };
    let far = tmux.run("new-session -d -s far -n agent -P -F '#{pane_id}'");
    tmux.run("new-window -t far: -n notes");
    let _other = super::attach(&tmux.machine, "far");
    tmux.signal(&far, "error");
    tmux.machine.ok("ray-wrap setup tmux >lines");
    tmux.run("source-file lines");
    for (key, shown) in [("\x02a", "far:agent\nfar:agent\n"), ("\x02b", "far:notes\nmain:zero\n")] {
        tmux.client.send(key);
        let (machine, list) = (&tmux.machine, "tmux -S ~/socket list-clients -F '#S:#W' | sort");
        tmux.client.until(shown, |_| machine.ok(list) == shown);
    }
}
