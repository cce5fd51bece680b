//! The tabs that `resume --all` opens.

use crate::commands::resume::cut_off;
use crate::support::{Machine, eventually, lacks};
use crate::tmux::Tmux;

/// Leaves a `claude` that notes its directory and two variables in `~/came`.
pub fn lose(machine: &Machine, names: &[&str]) {
    names.iter().for_each(|name| cut_off(machine, name));
    machine.program("claude", r#"echo "$FROM_PROFILE $FROM_ENVRC" >>~/came; exec cat"#);
}

/// Gives each shell a login profile that sets `FROM_PROFILE`, and then does `more`.
pub fn write_profiles(machine: &Machine, [posix, fish]: [&str; 2]) {
    let path = machine.ok("printf %s \"$PATH\"");
    for file in ["~/.bash_profile", "~/.zprofile"] {
        machine.write(file, format!("export PATH='{path}' FROM_PROFILE=profile\n{posix}\n"));
    }
    machine.write("~/.zshrc", "");
    let config = format!("status is-login; and set -x FROM_PROFILE profile\n{fish}\n");
    machine.write("~/.config/fish/config.fish", config);
}

#[track_caller]
pub fn expect_came(machine: &Machine, lines: &str) {
    eventually(&format!("{lines:?} came"), || machine.peek("~/came").as_deref() == Some(lines));
}

/// A tmux whose new windows have that login shell.
fn tmux_with(shell: &str) -> Option<Tmux> {
    let tmux = Tmux::start("", "").filter(|_| !lacks(shell))?;
    tmux.run(&format!("set -gu default-command \\; set -g default-shell $(command -v {shell})"));
    Some(tmux)
}

#[test]
fn each_shell_gets_its_line_after_a_start_that_eats_input_and_then_has_the_job() {
    let noisy = "echo hello; stty -icanon min 0 time 5; cat >/dev/null; stty icanon min 1 time 0";
    for shell in ["bash", "zsh", "fish"] {
        let Some(tmux) = tmux_with(shell) else { continue };
        let machine = &tmux.machine;
        lose(machine, &["api"]);
        write_profiles(machine, [noisy, noisy]);
        tmux.type_in("%0", "ray-wrap resume --all");
        expect_came(machine, "profile \n");
        let is_stopped = || machine.status().first().map(|agent| agent["message"] == "stopped");
        eventually("it was listed", || is_stopped() == Some(false));
        tmux.run("send-keys -t %1 C-z");
        eventually("it had stopped", || is_stopped() == Some(true));
        tmux.type_in("%1", "fg; touch ~/stayed");
        eventually("it went on", || is_stopped() == Some(false));
        tmux.run("send-keys -t %1 C-d");
        eventually("the shell stayed", || machine.path("~/stayed").exists());
    }
}

#[test]
fn a_start_up_files_question_is_left_to_the_user() {
    for (shell, question) in [
        ("bash", "read -sn1"),
        ("zsh", "read -k1"),
        ("zsh", "vared -c"),
        ("fish", "read -P 'Update? '"),
    ] {
        let Some(tmux) = tmux_with(shell) else { continue };
        let machine = &tmux.machine;
        lose(machine, &["api"]);
        let asks = format!("{question} answer; echo $answer >~/answer");
        write_profiles(machine, [&asks, &asks]);
        tmux.type_in("%0", "ray-wrap resume --all 2>~/said; touch ~/returned");
        eventually("it had returned", || machine.path("~/returned").exists());
        assert!(machine.read("~/said").contains("at its first prompt"));
        tmux.run("send-keys -t %1 n Enter");
        expect_came(machine, "profile \n");
        assert_eq!(machine.read("~/answer"), "n\n");
    }
}

#[test]
fn a_shell_behind_a_wrapper_gets_its_line() {
    let Some(tmux) = tmux_with("bash") else { return };
    lose(&tmux.machine, &["api"]);
    write_profiles(&tmux.machine, ["exec ray-wrap -- bash --norc", ""]);
    tmux.type_in("%0", "ray-wrap resume --all");
    expect_came(&tmux.machine, "profile \n");
}

/// Each stand-in takes only the calls that its terminal documents, and keeps its tabs in a tmux.
#[test]
fn other_terminals_open_a_tab_and_type_in_it() {
    const TABS: &str = r##"
        open() { tmux -S ~/socket new-window -dP -F "$1" -c "$(printf %s "$2" | sed 's/#/##/g')"; }
        pane() { tmux -S ~/socket list-panes -a -f "#{==:#{pane_tty},$1}" -F '#{pane_id}'; }
        keys() { printf %s "$2" | tmux -S ~/socket load-buffer - \; paste-buffer -d -t "$1"; }
        enter=$(printf '\r')"##;
    let wezterm = r#"case "$1 $2 $3" in
        "cli spawn --cwd") [ $# = 4 ] && open '#{pane_id}' "$4" | tr -d %;;
        "cli send-text --no-paste") [ "$4 $6" = "--pane-id --" ] && keys "%$5" "$7";;
        *) exit 2; esac"#;
    let osascript = r#"case $2 in
        *"create tab with default profile"* | *"(do script)"*) open '#{pane_tty}' ~;;
        *"write text (item 2 of argv)"* | *"do script (item 2 of argv) in"*)
            keys "$(pane "$3")" "$4$enter";;
        *"new tab in front window with configuration"*) open '#{pane_id}' "$3";;
        *"input text (item 2 of argv)"*'send key "enter"'*) keys "$3" "$4$enter";;
        *) exit 1; esac"#;
    let ghostty = r#"[ "$1" = --gtk-single-instance=false ] &&
        keys "$(open '#{pane_id}' "${2#--working-directory=}")" "$(printf %b "${3#--input=raw:}")$enter""#;
    for (variables, program, script) in [
        ("WEZTERM_PANE=1", "wezterm", wezterm),
        ("TERM_PROGRAM=iTerm.app", "osascript", osascript),
        ("TERM_PROGRAM=Apple_Terminal", "osascript", osascript),
        ("TERM_PROGRAM=ghostty RAY_WRAP_LIKE_MACOS=1", "osascript", osascript),
        ("TERM_PROGRAM=ghostty", "ghostty", ghostty),
    ] {
        let Some(tmux) = tmux_with("bash").filter(|_| !lacks("direnv")) else { return };
        if program == "ghostty" && crate::support::is_like_macos() {
            continue;
        }
        let machine = &tmux.machine;
        lose(machine, &["api"]);
        write_profiles(machine, [r#"eval "$(direnv hook bash)""#, ""]);
        machine.write(".envrc", "export FROM_ENVRC=envrc");
        machine.program(program, &format!("{TABS}\n{script}"));
        machine.ok(&format!("direnv allow; cd; {variables} ray-wrap resume --all"));
        expect_came(machine, "profile envrc\n");
        assert_eq!(machine.ok("find ~ -name ran"), "");
    }
}

/// Ends a Zellij server, which outlives its terminal.
struct ZellijSession<'a>(&'a Machine);

impl Drop for ZellijSession<'_> {
    fn drop(&mut self) {
        self.0.sh("TMPDIR=$HOME ZELLIJ_SOCKET_DIR=$HOME/z zellij kill-session work");
    }
}

/// `cargo test desktop -- --ignored` runs it. Debian has no Zellij.
#[test]
#[ignore = "needs a desktop's programs"]
fn desktop_zellij_opens_tabs_and_lets_a_notification_out() {
    if lacks("zellij") {
        return;
    }
    let machine = Machine::new();
    lose(&machine, &["api", "web"]);
    machine.config("notifications.enabled = true");
    machine.write("~/.bashrc", "sleep 0.5; export FROM_PROFILE=rc PS1='ready> '");
    let settings = "show_startup_tips false\nshow_release_notes false\non_force_close \"quit\"\n";
    machine.write("~/.config/zellij/config.kdl", settings);
    let variables = "SHELL=$(command -v bash) TMPDIR=$HOME ZELLIJ_SOCKET_DIR=$HOME/z";
    let mut client = machine.terminal(&format!("{variables} TERM=xterm-kitty exec zellij -s work"));
    let _session = ZellijSession(&machine);
    // The shell's prompt can come while Zellij is still loading the plugins that draw its bars.
    let has_started =
        |screen: &str| ["ready>", "Tab #1", "Ctrl +"].iter().all(|it| screen.contains(it));
    client.until("Zellij had started", |client| has_started(&client.screen()));
    client
        .send("ray-wrap resume --all; ray-wrap --name out -- sh -c 'ray-wrap signal error; cat'\r");
    client.until("both came", |_| machine.peek("~/came").as_deref() == Some("rc \nrc \n"));
    client.until("there were three tabs", |client| client.screen().contains("Tab #3"));
    client.expect("\x1b]99;;out: error");
}
