//! Files that are not what they seem, and locks that are never let go.

use crate::support::Machine;

#[test]
fn no_file_in_a_repository_takes_the_programs_input_or_holds_it_up() {
    for file in
        [".ray-wrap.toml", "aibox.toml", ".git", ".git/HEAD", ".git/config", ".git/commondir"]
    {
        for make in ["ln -s /dev/stdin", "ln -s /dev/zero", "mkfifo"] {
            let machine = Machine::new();
            machine.write(".git/HEAD", "ref: refs/heads/main\n");
            let script = format!("rm -rf {file}; {make} {file}; echo kept | ray-wrap -- cat");
            assert_eq!(machine.ok(&script), "kept\n", "{script}");
        }
    }
}

#[test]
fn setup_keeps_links_and_refuses_what_it_should_not_write() {
    let machine = Machine::new();
    let file = "~/.gemini/settings.json";
    machine.write("real", "{}\n");
    machine.ok(&format!("mkdir ~/.gemini; ln real hard; ln -s ../proj/real {file}; ray-wrap setup gemini; test -L {file}"));
    assert!(machine.read("hard").contains("hook gemini"));
    for make in ["mkfifo FILE", "mkdir FILE", "echo {} >FILE; chmod 444 FILE"] {
        machine.ok(&format!("rm -rf FILE; {make}").replace("FILE", file));
        assert_eq!(machine.sh("ray-wrap setup gemini").code, Some(1), "{make}");
    }
    assert_eq!(machine.read(file), "{}\n");
}

#[test]
fn a_lock_that_is_never_let_go_holds_up_no_command() {
    let Some(mut tmux) = crate::tmux::Tmux::start("", "") else { return };
    tmux.machine.ok("ray-wrap -- true");
    let directory = std::fs::File::open(tmux.machine.path("~/run/ray-wrap")).unwrap();
    directory.lock().unwrap();
    tmux.type_in("%0", "ray-wrap signal working; ray-wrap -- false; echo back $?");
    tmux.client.expect("back 1");
}

#[test]
fn json_and_errors_hold_nothing_that_a_terminal_obeys() {
    let machine = Machine::new();
    let directory = "a\u{1b}]0;x\u{7}\u{9b}\u{202e}";
    machine.write(&format!("{directory}/file"), "");
    let output = machine.sh(&format!("cd '{directory}'; ray-wrap -- ray-wrap wait --for working --json; ray-wrap '--{directory}'; ray-wrap wait '{directory}' --for done"));
    let text = output.stdout + &output.stderr;
    assert!(
        text.contains("\\u009b") && !text.contains(['\u{1b}', '\u{7}', '\u{9b}', '\u{202e}']),
        "{text:?}"
    );
}

#[cfg(target_os = "linux")]
#[test]
fn containers_that_share_a_runtime_directory_keep_their_own_states() {
    let Some(unshare) = crate::support::unshare("--pid --fork --kill-child --mount-proc") else {
        return;
    };
    let machine = Machine::new();
    let _agents = ["question", "error"].map(|state| {
        let agent = machine.terminal(&format!(
            "exec {unshare} ray-wrap --name {state} -- sh -c 'ray-wrap signal {state}; cat'"
        ));
        machine.ok(&format!("ray-wrap wait {state} --start --for {state} --timeout 20"));
        agent
    });
    let agents = machine.status();
    assert!(agents.len() == 2 && agents[0]["pid"] == agents[1]["pid"], "{agents:?}");
    assert!(agents.iter().all(|agent| agent["name"] == agent["state"]), "{agents:?}");
}
