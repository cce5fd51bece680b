//! The files in `fixtures/format-1`, which the first release wrote.

use std::io::Read;

use serde_json::Value;

use crate::harnesses::fake::{Fake, quoted};
use crate::support::{Machine, eventually};

fn stored(machine: &Machine, name: &str) -> String {
    let path = format!("{}/fixtures/format-1/{name}", env!("CARGO_MANIFEST_DIR"));
    std::fs::read_to_string(path).unwrap().replace("/home/user", machine.home.to_str().unwrap())
}

#[test]
fn a_config_keeps_every_value() {
    let machine = Machine::new();
    let config = stored(&machine, "config.toml");
    machine.config(&config);
    machine.ok("ray-wrap config --check");
    let printed = machine.ok("ray-wrap config");
    let values = config
        .lines()
        .filter(|line| !line.starts_with('#'))
        .map(|line| line.split("  # ").next().unwrap());
    values.for_each(|value| assert!(printed.contains(value), "{value}"));
}

#[test]
fn a_recording_gives_the_same_titles() {
    let machine = Machine::new();
    machine.write("a.cast", stored(&machine, "recording.cast"));
    let titles = |lines: String| {
        let title = |line| serde_json::from_str::<Value>(line).unwrap()["title"].clone();
        lines.lines().map(title).collect::<Vec<_>>()
    };
    assert_eq!(
        titles(machine.ok("ray-wrap replay a.cast --json")),
        titles(stored(&machine, "replay.jsonl"))
    );
}

#[test]
fn installed_hooks_are_heard_renewed_and_removed() {
    for (name, file, event) in [
        ("claude", "~/.claude/settings.json", "UserPromptSubmit"),
        ("codex", "~/.codex/hooks.json", "UserPromptSubmit"),
        ("gemini", "~/.gemini/settings.json", "BeforeAgent"),
        ("copilot", "~/.copilot/settings.json", "userPromptSubmitted"),
        ("cursor", "~/.cursor/hooks.json", "beforeSubmitPrompt"),
        ("opencode", "~/.config/opencode/plugins/ray-wrap.js", ""),
    ] {
        let machine = Machine::new();
        let hooks = stored(&machine, &format!("{name}.{}", file.rsplit('.').next().unwrap()));
        machine.write(file, &hooks);
        if let Ok(json) = serde_json::from_str::<Value>(&hooks) {
            let hook = &json["hooks"][event][0];
            let command = [&hook["hooks"][0]["command"], &hook["command"], &hook["bash"]]
                .into_iter()
                .find_map(Value::as_str);
            Fake::install(&machine, "agent");
            let mut agent =
                Fake::start_with(&machine, name, &format!("--no-hooks --harness {name} -- agent"));
            agent.run(&format!("echo {{}} | sh -c {}", quoted(command.unwrap())));
            agent.shows("working");
        }
        for commands in ["", "ray-wrap setup NAME;"] {
            machine.write(file, &hooks);
            machine.ok(&format!("{commands} ray-wrap setup NAME --remove").replace("NAME", name));
            assert!(!machine.read(file).contains("ray-wrap"), "{name}");
        }
    }
}

/// This process stands in for the wrapper.
#[test]
fn a_wrapper_that_still_runs_is_listed_and_reached() {
    let (machine, pid) = (Machine::new(), std::process::id());
    let fifo = format!("~/run/ray-wrap/{pid}.fifo");
    machine.ok(&format!("mkdir -m 700 ~/run/ray-wrap; mkfifo {fifo}"));
    let mut inbox =
        std::fs::File::options().read(true).write(true).open(machine.path(&fifo)).unwrap();
    rustix::io::ioctl_fionbio(&inbox, true).unwrap();
    let mut entry: Value = serde_json::from_str(&stored(&machine, "entry.json")).unwrap();
    entry["pid"] = pid.into();
    machine.write(&fifo.replace("fifo", "json"), entry.to_string());

    machine.ok("ray-wrap --name new -- true");
    assert_eq!(machine.status()[0]["message"], "Go on?");
    assert_eq!(machine.ok("ray-wrap wait old --for question"), "question\n");
    machine.ok(&format!("export RAY_WRAP_CHANNEL={fifo}; ray-wrap phase fixing"));
    let mut message = String::new();
    eventually("the message came", || {
        inbox.read_to_string(&mut message).is_err() && message.ends_with('\n')
    });
    assert!(message.contains(r#"{"command":"phase","word":"fixing","name":null}"#), "{message}");
}
