//! `setup` and the user's own files.

use crate::support::Machine;

const FILES: [(&str, &str); 6] = [
    ("claude", "~/.claude/settings.json"),
    ("codex", "~/.codex/hooks.json"),
    ("gemini", "~/.gemini/settings.json"),
    ("copilot", "~/.copilot/settings.json"),
    ("opencode", "~/.config/opencode/plugins/ray-wrap.js"),
    ("cursor", "~/.cursor/hooks.json"),
];
const CLAUDES: &str = FILES[0].1;
const USERS: &str = r#"{
    // Mine.
    "zebra": 1.50,
    "hooks": {
        "Stop": [
            {"hooks": [{"type": "command", "command": "say done"}]} /* loud */
        ]
    },
    "apple": "\u00e9"
}
"#;

#[test]
fn for_each_harness_it_can_be_previewed_repeated_and_undone() {
    let machine = Machine::new();
    for (harness, file) in FILES {
        let diff = machine.ok(&format!("ray-wrap setup {harness} --dry-run"));
        assert!(
            diff.contains("\n+") && diff.contains("bin/ray-wrap") && !machine.path(file).exists()
        );
        machine.ok(&format!("ray-wrap setup {harness}"));
        let once = machine.read(file);
        assert!(machine.ok(&format!("ray-wrap setup {harness}")).contains("already"));
        assert_eq!(machine.read(file), once);
        machine.ok(&format!("ray-wrap setup {harness} --remove"));
        assert!(!machine.path(file).exists(), "{harness}");
    }
}

#[test]
fn the_users_file_comes_back_byte_for_byte() {
    let machine = Machine::new();
    let windows = format!("\u{feff}{}", USERS.replace('\n', "\r\n").replace("    ", "\t"));
    let minified = r#"{"a":[1,2],"hooks":{"Stop":[{"hooks":[{"command":"x"}]}]}}"#;
    let small = ["{}", "{}\n", "{\n  // none\n}", "{\n  \"a\": [1, 2],\n}\n", r#"{"a": 1}"#];
    let empty = [r#"{"hooks": {}}"#, "{\n  \"hooks\": {\n    \"Stop\": []\n  }\n}\n"];
    for before in [USERS, &windows, minified].into_iter().chain(small).chain(empty) {
        machine.write(CLAUDES, before);
        machine.ok("ray-wrap setup claude");
        let merged = machine.read(CLAUDES);
        assert!(merged.contains("hook claude Stop"));
        assert!(machine.ok("ray-wrap setup claude").contains("already"));
        assert_eq!(
            merged.contains("\r\n"),
            !merged.replace("\r\n", "").contains('\n') && before.contains('\r')
        );
        machine.ok("ray-wrap setup claude --remove");
        assert_eq!(machine.read(CLAUDES), before);
    }
}

#[test]
fn links_permissions_and_later_edits_survive() {
    let machine = Machine::new();
    machine.write("~/dotfiles/claude.json", USERS);
    machine.ok("chmod 640 ~/dotfiles/claude.json; mkdir ~/.claude; ln -s ../dotfiles/claude.json ~/.claude/settings.json");
    machine.ok("ray-wrap setup claude");
    let merged = machine.read("~/dotfiles/claude.json");
    assert!(merged.find("say done") < merged.find("hook claude Stop"));
    assert!(
        machine.path(CLAUDES).is_symlink() && machine.ok("ls -l ~/dotfiles").contains("-rw-r-----")
    );
    machine.write(CLAUDES, merged.replace("1.50", "2"));
    machine.ok("ray-wrap setup claude --remove");
    assert_eq!(machine.read(CLAUDES), USERS.replace("1.50", "2"));
}

#[test]
fn hooks_from_an_earlier_install_are_replaced() {
    let machine = Machine::new();
    machine.ok("ray-wrap setup gemini");
    let current = machine.read(FILES[2].1);
    machine.write(FILES[2].1, current.replace("/bin/ray-wrap", "/old/ray-wrap"));
    machine.ok("ray-wrap setup gemini");
    let parse = |text: &str| serde_json::from_str::<serde_json::Value>(text).unwrap();
    assert_eq!(parse(&machine.read(FILES[2].1)), parse(&current));
}

#[test]
fn a_file_that_is_not_understood_is_left_untouched() {
    let machine = Machine::new();
    for ((harness, file), content, cause) in [
        (FILES[0], "{\n\"a\": 1\n\"b\": 2}", "line 2"),
        (FILES[0], "[]", "JSON object"),
        (FILES[0], r#"{"hooks": {"Stop": 1}}"#, "`hooks.Stop` is not a list"),
        (FILES[4], "export default 1", "did not write it"),
    ] {
        machine.write(file, content);
        let output = machine.sh(&format!("ray-wrap setup {harness}"));
        assert!(output.code == Some(1) && output.stderr.contains(cause), "{output:?}");
        assert_eq!(machine.read(file), content);
    }
}
