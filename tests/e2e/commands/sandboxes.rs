//! Whatever is written to the runtime directory, which users open to sandboxes, is only data.

use std::path::PathBuf;

use serde_json::{Value, json};

use super::status::agent;
use crate::support::{Machine, eventually};
use crate::tmux::Tmux;

fn entries(machine: &Machine) -> Vec<PathBuf> {
    let files = std::fs::read_dir(machine.path("~/run/ray-wrap")).unwrap();
    let paths = files.map(|file| file.unwrap().path());
    paths.filter(|path| path.extension().is_some_and(|kind| kind == "json")).collect()
}

fn forge(machine: &Machine, change: impl Fn(&mut Value)) {
    let [path] = &entries(machine)[..] else { panic!("there is not just one entry") };
    let mut entry = serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap();
    change(&mut entry);
    std::fs::write(path, entry.to_string()).unwrap();
}

#[test]
fn no_command_variable_or_hook_file_is_kept_there() {
    let config = "notifications.enabled = true\nnotifications.command = ['true', 'my-token']";
    let Some(mut tmux) = Tmux::start("", config) else { return };
    tmux.machine
        .program("claude", "echo $CLAUDE_CODE_PLUGIN_DIRS >plugin; ray-wrap signal error; cat");
    tmux.type_in("%0", "DISPLAY=my-display ray-wrap -- claude");
    tmux.client.expect_title("! proj");
    let plugin = PathBuf::from(tmux.machine.read("plugin").trim());
    assert!(plugin.is_dir() && !plugin.starts_with(tmux.machine.path("~/run/ray-wrap")));
    let search = "find ~/run/ray-wrap -type f -exec grep -lE 'my-token|my-display|set-option' {} +";
    assert_eq!(tmux.machine.sh(search).stdout, "");
}

#[test]
fn the_notifier_of_a_pane_is_that_of_the_config_which_its_wrapper_was_given() {
    let Some(tmux) = Tmux::start("", "") else { return };
    let config = "notifications.enabled = true\nnotifications.command = ['touch', 'NOTE']";
    let note = tmux.machine.path("note");
    tmux.machine.write("other.toml", config.replace("NOTE", note.to_str().unwrap()));
    tmux.type_in(&tmux.window("one"), "ray-wrap --config other.toml -- false");
    eventually("it ran", || note.exists());
}

#[test]
fn a_tmux_server_that_only_an_entry_names_is_never_called() {
    let machine = Machine::new();
    machine.program("tmux", "touch ~/called");
    let _agent = agent(&machine, "api", "question");
    let pane = json!({ "id": "%1", "server": { "socket": "/nowhere", "pid": 1, "process": null } });
    forge(&machine, |entry| entry["pane"] = pane.clone());
    assert!(machine.ok("ray-wrap status").contains("%1"));
    assert_eq!(machine.sh("ray-wrap next").code, Some(1));
    assert!(!machine.path("~/called").exists());
}

#[test]
fn forged_text_stays_text_and_a_forged_time_or_name_breaks_nothing() {
    let machine = Machine::new();
    let _agent = agent(&machine, "api", "question");
    forge(&machine, |entry| {
        entry["summary"]["name"] = "a\x1b]52;c;eA==\x07b".into();
        entry["summary"]["since"]["secs"] = u64::MAX.into();
    });
    assert!(machine.ok("ray-wrap status").contains("question  ab"));
    machine.ok("ray-wrap wait ab --for question --json");
    let pane = json!({ "id": "/../x", "server": { "socket": "", "pid": 1, "process": null } });
    forge(&machine, |entry| entry["pane"] = pane.clone());
    assert!(machine.status().is_empty());
}

#[test]
fn a_link_leads_no_write_or_removal_out_of_it() {
    let Some(mut tmux) = Tmux::start("", "") else { return };
    tmux.signal("%0", "working");
    tmux.client.expect_title("● proj");
    tmux.machine.ok(
        "mkdir ~/mine; echo kept >~/mine/1; touch -t 200001010000 ~/mine/1; cd ~/run/ray-wrap
        server=$(ls *.json); for kind in ledger lock queue new; do ln -sf ~/mine/1 ${server%%.*}.$kind; done
        ln -s ~/mine ended; ln -s ~/mine watchers",
    );
    tmux.machine.ok("ray-wrap status; ray-wrap -- true; ray-wrap wait %0 --for working");
    tmux.signal("%0", "error");
    tmux.client.expect_title("! proj");
    assert_eq!(tmux.machine.ok("ls -A ~/mine; cat ~/mine/1"), "1\nkept\n");
}

#[test]
fn a_pane_whose_server_has_gone_lists_no_agent() {
    let machine = Machine::new();
    let stale = format!("TMUX=$HOME/socket,{},0 TMUX_PANE=%1", std::process::id());
    machine.ok(&format!("{stale} ray-wrap signal question"));
    assert!(machine.status().is_empty());
}
