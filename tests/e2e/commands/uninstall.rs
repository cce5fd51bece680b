//! The manual's way out.

use crate::support::eventually;
use crate::tmux::Tmux;

const MANUAL: &str = include_str!("../../../docs/installing.md");
const USERS_SETTINGS: &str = "{\n  \"model\": \"mine\"\n}\n";

#[test]
fn following_the_manual_leaves_no_hook_file_or_tmux_option() {
    let Some(mut tmux) = Tmux::start("", "[notifications]\nenabled = false") else { return };
    let (pane, options) = (tmux.window("api"), tmux.options());
    let machine = &tmux.machine;
    machine.write("~/.claude/settings.json", USERS_SETTINGS);
    machine.ok("for it in claude codex gemini copilot opencode cursor; do ray-wrap setup $it || exit; done");
    let copies =
        MANUAL.lines().filter(|line| line.starts_with("    ray-wrap ")).collect::<Vec<_>>();
    machine.ok("cd; mkdir -p .zfunc .config/fish/completions .local/share/man/man1 .local/share/bash-completion/completions");
    machine.ok(&copies.join(" &&\n").replace("# a directory in $fpath", ""));
    // This run leaves a line in the log, and an error that keeps tmux's options taken.
    machine.program("claude", "sleep 0.3; exit 3");
    tmux.type_in(&pane, "echo | ray-wrap -- claude");
    tmux.client.expect_title("[!1] zero");
    let machine = &tmux.machine;
    eventually("it had exited", || machine.status().iter().all(|agent| agent["exited"] == true));
    eventually("the log was written", || {
        machine.peek("~/.local/state/ray-wrap/failures.log").is_some()
    });

    let lines = MANUAL.split_once("## Uninstalling").unwrap().1.split("```").nth(1).unwrap();
    machine.ok(&format!("set -e{}\nrm \"$(command -v ray-wrap)\"", lines.trim_start_matches("sh")));
    tmux.run("select-window -t main:api");
    eventually("tmux was as before", || tmux.options() == options);
    assert_eq!(machine.read("~/.claude/settings.json"), USERS_SETTINGS);
    machine.ok("rm -f ~/line ~/.*history");
    assert_eq!(machine.sh("find ~ -name '*ray-wrap*'; grep -rlsI ray-wrap ~").stdout, "");
}
