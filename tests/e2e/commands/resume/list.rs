//! The list, and `--all`.

use serde_json::{Value, json};
use unicode_width::UnicodeWidthStr;

use super::{AWKWARD, STORE, cut_off, entries, listed};
use crate::support::{Machine, eventually};
use crate::tmux::Tmux;

/// Changes the stored fields of the entry of that name.
fn amend(machine: &Machine, name: &str, change: impl Fn(&mut Value)) {
    for path in entries(machine) {
        let mut entry: Value = serde_json::from_slice(&std::fs::read(&path).unwrap()).unwrap();
        if entry["name"] == name {
            change(&mut entry);
            std::fs::write(path, entry.to_string()).unwrap();
        }
    }
}

fn lose_long_ago(machine: &Machine, name: &str) {
    cut_off(machine, name);
    amend(machine, name, |entry| {
        entry["cut_off"] = json!(entry["cut_off"].as_u64().unwrap() - 3600)
    });
}

#[test]
fn the_table_fits_and_the_last_loss_is_nearest_the_prompt() {
    let machine = Machine::new();
    lose_long_ago(&machine, "old");
    cut_off(&machine, "new");
    amend(&machine, "new", |entry| {
        entry["topic"] = json!("修复登录测试".repeat(9));
        entry["missing"] = json!(["a part is missing, ".repeat(9)]);
    });
    let table = machine.ok("ray-wrap resume");
    assert!(table.lines().all(|line| line.width() <= 80), "{table}");
    let places =
        ["lost earlier", " old ", "lost last", " new ", "asks first"].map(|it| table.find(it));
    assert!(places[0].is_some() && places.is_sorted(), "{table}");
    let losses: Vec<_> = listed(&machine).iter().map(|it| it["loss"].clone()).collect();
    assert_eq!(losses, [1, 2]);
}

#[test]
fn an_entry_that_cannot_be_read_is_named_and_costs_no_other() {
    let machine = Machine::new();
    cut_off(&machine, "api");
    let good = std::fs::read_to_string(&entries(&machine)[0]).unwrap();
    machine.write(&format!("{STORE}/half.json"), &good[..good.len() / 2]);
    machine
        .write(&format!("{STORE}/later.json"), good.replace(r#""version": 2"#, r#""version": 9"#));
    let output = machine.sh("ray-wrap resume");
    assert!(output.code == Some(0) && output.stdout.contains(" api "), "{output:?}");
    for cause in ["half.json: it is cut short", "later.json: it is of version 9"] {
        assert!(output.stderr.contains(cause), "{output:?}");
    }
    assert_eq!(entries(&machine).len(), 3);
    machine.ok(&format!("touch -t 202001010000 {STORE}/*"));
    assert!(listed(&machine).is_empty() && entries(&machine).is_empty());
}

#[test]
fn all_opens_the_last_loss_in_tmux_and_runs_no_name() {
    let Some(tmux) = Tmux::start("", "") else { return };
    let machine = &tmux.machine;
    lose_long_ago(machine, "old");
    ["api", "web"].into_iter().for_each(|name| cut_off(machine, name));
    let place = json!({ "session": "job", "window_index": 4, "pane_index": 0, "window": "site" });
    amend(machine, "web", |entry| entry["tmux"] = place.clone());
    tmux.type_in("%0", "ray-wrap resume --all >~/said");
    eventually("both ran", || machine.status().len() == 2);
    eventually("it counted the rest", || machine.read("~/said").contains("1 older"));
    let agents = machine.status();
    assert!(agents.iter().all(|it| it["directory"].as_str().unwrap().ends_with(AWKWARD)));
    assert_eq!(machine.ok("find ~ -name ran"), "");
    assert!(tmux.run("list-windows -a -F '#S:#W'").contains("job:site"));
    assert_eq!(listed(machine)[0]["name"], "old");
}

#[test]
fn all_says_where_it_cannot_open_a_tab() {
    let machine = Machine::new();
    cut_off(&machine, "api");
    let output = machine.sh("ray-wrap resume --all");
    assert!(output.code == Some(1) && output.stderr.contains("resume ID"), "{output:?}");
}
