//! `init`, in the real shells.

use crate::support::{Machine, Terminal, eventually, lacks};
use crate::tmux::Tmux;

const AGENT: &str = r#"echo "$(printf '<%s>' "$@")[${RAY_WRAP_CHANNEL:+wrapped}]""#;
const SHELLS: [(&str, &str); 3] = [
    ("bash", r#"eval "$(ray-wrap init bash)""#),
    ("zsh", r#"eval "$(ray-wrap init zsh)""#),
    ("fish", "ray-wrap init fish | source"),
];

fn with_start_up_file(lines: &str) -> Machine {
    let machine = Machine::new();
    install(&machine, lines);
    machine
}

fn install(machine: &Machine, lines: &str) {
    machine.program("claude", AGENT);
    let lines = format!("export PATH=\"{}:$PATH\"\n{lines}\n", machine.path("~/bin").display());
    for file in ["~/.bashrc", "~/.zshrc", "~/.config/fish/config.fish"] {
        machine.write(file, &lines);
    }
    // Or fish would leave a process behind that generates them.
    machine.write("~/.local/share/fish/generated_completions/none", "");
}

fn shell(machine: &Machine, name: &str, line: &str) -> Terminal {
    machine.write("line", line);
    machine.terminal(&format!("exec {name} -ic \"$(cat line)\""))
}

#[test]
fn an_agent_is_wrapped_with_its_words_and_exit_code_and_command_goes_around() {
    for (name, init) in SHELLS.into_iter().filter(|(name, _)| !lacks(name)) {
        let machine = with_start_up_file(init);
        machine.program("codex", "exit 7");
        let mut shell = shell(&machine, name, "claude 'a b' '' '*'; command claude c; codex");
        shell.expect("<a b><><*>[wrapped]");
        shell.expect("<c>[]");
        assert_eq!(shell.wait().exit_status(), Some(7), "{name}");
    }
}

#[test]
fn an_alias_or_a_function_is_kept_however_often_it_runs() {
    for (name, init) in SHELLS.into_iter().filter(|(name, _)| !lacks(name)) {
        let function = match name {
            "fish" => "function claude; command claude --own $argv; end",
            _ => r#"claude() { command claude --own "$@"; }"#,
        };
        for own in ["alias claude='claude --own'", function] {
            let machine = with_start_up_file(&format!("{own}\n{init}\n{init}"));
            let mut shell = shell(&machine, name, "claude x");
            shell.wait();
            assert!(
                shell.text().contains("<--own><x>[wrapped]"),
                "{name}, {own}: {}",
                shell.text()
            );
            assert_eq!(shell.text().matches("<--own>").count(), 1, "{name}, {own}");
        }
    }
}

#[test]
fn a_mistake_in_a_definition_is_told_and_leaves_its_agent_wrapped() {
    let (name, init) = SHELLS[0];
    let machine = with_start_up_file(init);
    machine.write("~/.config/ray-wrap/harnesses/zebra.toml", "[screen.busy]\nmtach = 'x'\n");
    machine.program("zebra", "echo ran");
    let mut shell = shell(&machine, name, "zebra");
    shell.expect("mtach");
    shell.expect("ran");
}

#[test]
fn the_alias_of_an_earlier_set_up_gives_one_wrapper() {
    for (name, init) in SHELLS.into_iter().filter(|(name, _)| !lacks(name)) {
        let machine = with_start_up_file(&format!("alias claude='ray-wrap -- claude'\n{init}"));
        machine.program("claude", "echo ready; read -r _");
        let mut shell = shell(&machine, name, "claude");
        shell.expect("ready");
        machine.ok("ray-wrap wait --start --for idle,working --timeout 20");
        assert_eq!(machine.status().len(), 1);
    }
}

#[test]
fn it_makes_up_no_command_and_outlives_ray_wrap() {
    for (name, init) in SHELLS.into_iter().filter(|(name, _)| !lacks(name)) {
        let machine = with_start_up_file(init);
        let mut shell =
            shell(&machine, name, "type goose || echo none; rm ~/bin/ray-wrap; claude x");
        shell.expect("none");
        shell.expect("<x>[]");
    }
}

#[test]
fn a_namesake_keeps_its_pipes_and_ends_as_any_program() {
    let machine = with_start_up_file(SHELLS[0].1);
    machine.program("copilot", r#"[ -t 0 ] || exec tr a-z A-Z; echo deploying; read -r _; exit 3"#);
    let mut shell = shell(&machine, "bash", "echo piped | copilot | cat; copilot svc deploy");
    shell.expect("PIPED");
    shell.expect("deploying");
    shell.send("\r");
    assert_eq!(shell.wait().exit_status(), Some(3));
}

#[test]
fn under_a_wrapped_shell_the_agent_is_listed_once() {
    let machine = with_start_up_file(SHELLS[0].1);
    machine.program("claude", "ray-wrap signal question; read -r _");
    let mut shell = machine.terminal("exec ray-wrap -- bash");
    shell.send("claude\r");
    shell.expect_title("❓ proj");
    eventually(
        "it was listed once",
        || matches!(&machine.status()[..], [one] if one["harness"] == "claude"),
    );
}

#[test]
fn it_reaches_into_tmux() {
    let Some(mut tmux) = Tmux::start("", "") else { return };
    install(&tmux.machine, SHELLS[0].1);
    tmux.machine.program("claude", "ray-wrap signal question; read -r _");
    tmux.run("new-window -n api bash");
    tmux.type_in("main:api", "claude");
    tmux.client.until("the title asked", |client| {
        client.titles().last().is_some_and(|title| title.starts_with('❓'))
    });
    assert_eq!(tmux.machine.status()[0]["pane"], "%1");
}

#[test]
fn doctor_says_what_will_be_wrapped_and_what_a_wrapped_shell_loses() {
    let machine = with_start_up_file("");
    assert!(machine.sh("ray-wrap doctor").stdout.contains("claude will not be wrapped here"));
    let mut wrapped = machine.terminal("exec env KITTY_WINDOW_ID=1 ray-wrap -- bash");
    wrapped.send("ray-wrap doctor\r");
    wrapped.expect("a wrapped shell loses kitty's shell integration");
    install(&machine, SHELLS[0].1);
    let mut bare =
        shell(&machine, "bash", "ray-wrap doctor; cp ~/bin/claude ~/bin/codex; ray-wrap doctor");
    bare.expect("`init` wraps claude");
    bare.expect("codex will run bare: it, or its definition, is newer");
}

/// Runs lines at a real prompt, so that the shell's hooks run between them.
fn prompt(machine: &Machine, name: &str) -> Terminal {
    let mut shell = machine.terminal(&format!("TERM=dumb exec {name} -i"));
    shell.run("true");
    shell
}

/// Each shape is in bash's and zsh's words, then in fish's. `sandbox` is a launcher.
const SHAPES: [(&str, &str, &str); 12] = [
    ("alias claude='env X=1 claude -a'", "alias claude='env X=1 claude -a'", "<-a><x>"),
    ("alias claude=~/bin/claude", "alias claude=~/bin/claude", "<x>"),
    ("alias claude='X=1 command claude'", "alias claude='X=1 command claude'", "<x>"),
    ("alias claude='cd && sandbox --ro claude'", "alias claude='cd && sandbox --ro claude'", "<x>"),
    (
        r#"claude() { sandbox --command claude "$@"; }"#,
        "function claude; sandbox --command claude $argv; end",
        "<x>",
    ),
    (
        r#"claude() { echo "use the command claude $@"; "$HOME"/bin/claude "$@"; }"#,
        r#"function claude; echo "use the command claude $argv"; $HOME/bin/claude $argv; end"#,
        "use the command claude x\r\n",
    ),
    (
        "claude() { cat <<END\ncommand claude x\nEND\ncase $1 in claude) ;; *) (command claude \"$@\");; esac; }",
        "function claude\n# command claude\necho command claude x; switch $argv[1]; case '*'; command claude $argv; end; end",
        "command claude x\r\n",
    ),
    (
        r#"claude() { unset -f claude; PATH=~/nvm:$PATH; claude "$@"; }; mv ~/bin/claude ~/nvm"#,
        "function claude; functions -e claude; set -p PATH ~/nvm; claude $argv; end; mv ~/bin/claude ~/nvm",
        "<x>",
    ),
    (
        r#"claude() { command -v claude >/dev/null && X=$(command claude -v) command claude "$@"; }"#,
        "function claude; command -q claude; and X=(command claude -v) command claude $argv; end",
        "<x>",
    ),
    (
        "set -eu -o noclobber -o pipefail; alias claude='env claude'",
        "set fish_trace; alias claude='env claude'",
        "<x>",
    ),
    (
        "[ -n \"${ZSH_VERSION-}\" ] && setopt ksh_arrays sh_word_split warn_create_global rc_quotes || shopt -s failglob nocasematch; set -a; IFS=:",
        "set IFS ''",
        "<x>",
    ),
    ("alias env='env -u X' it=\"echo 'a\" cat=false", "alias env='env -u X'", "<x>"),
];

#[test]
fn each_shape_of_a_start_up_file_is_wrapped_and_does_what_it_did() {
    for (name, init) in SHELLS.into_iter().filter(|(name, _)| !lacks(name)) {
        for (posix, fish, printed) in SHAPES {
            let own = if name == "fish" { fish } else { posix };
            let machine = with_start_up_file(&format!("{own}\n{init}\n{init}"));
            machine.program("sandbox", r#"shift; exec "$@""#);
            machine.write("~/nvm/nothing", "");
            let mut shell = shell(&machine, name, "claude x; claude x; ray-wrap doctor; true");
            shell.wait();
            let text = shell.text();
            let is_right = text.matches("<x>[wrapped]").count() == 2
                && text.matches(printed).count() == 2
                && text.contains("`init` wraps claude");
            assert!(is_right && text.starts_with(['\x1b', '<', 'u', 'c']), "{name}, {own}: {text}");
        }
    }
}

#[test]
fn what_stays_bare_is_named_by_doctor_and_still_runs() {
    for (name, init) in SHELLS.into_iter().filter(|(name, _)| !lacks(name)) {
        let own = match name {
            "fish" => {
                "function claude; set -l it (which claude); $it $argv; end\n\
                 function cc; env X=1 claude $argv; end\nalias bare='command claude'"
            }
            _ => {
                "claude() { it=~/bin/claude; if [ $1 ]; then $it \"$@\"; else command claude; fi; }\n\
                 cc() { env X=1 claude \"$@\"; }\nalias l=ls bare='command claude'"
            }
        };
        let machine = with_start_up_file(&format!("{own}\n{init}"));
        let mut shell = shell(&machine, name, "claude x; cc y; ray-wrap doctor; true");
        for text in [
            "<x>[]\r\n<y>[]",
            "claude may run bare: `init` cannot tell how your function",
            "your `cc` starts claude without",
            ":3, put `ray-wrap --`",
            "your `bare` starts claude without",
        ] {
            shell.expect(text);
        }
        assert!(!shell.text().contains("wraps claude"));
    }
}

#[test]
fn an_agent_is_wrapped_for_as_long_as_direnv_has_it_on_path() {
    for (name, init) in SHELLS.into_iter().filter(|(name, _)| !lacks(name) && !lacks("direnv")) {
        let hook = init.replace("ray-wrap init", "direnv hook");
        for lines in [format!("{hook}\n{init}"), format!("{init}\n{hook}")] {
            let machine = with_start_up_file(&lines);
            machine.write("api/.envrc", "PATH_add .");
            machine.ok("mv ~/bin/claude api; direnv allow api");
            let mut shell = prompt(&machine, name);
            shell.run("cd api");
            shell.send("claude x\n");
            shell.expect("<x>[wrapped]");
            shell.run("cd ..");
            shell.send("type claude || printf '<%s>' gone\n");
            shell.expect("<gone>");
        }
    }
}

#[test]
fn the_prompt_keeps_its_status_and_a_child_shell_gets_no_error() {
    let own = "export PROMPT_COMMAND='history -a;'";
    let later = r#"PROMPT_COMMAND+=';echo "<$?>"'"#;
    let machine = with_start_up_file(&format!("{}\n{later}", SHELLS[0].1));
    let mut shell = prompt(&machine, "bash");
    shell.send("(exit 7)\n");
    shell.expect("<7>");
    install(&machine, &format!("{own}\n{}", SHELLS[0].1));
    let mut shell = prompt(&machine, "bash");
    shell.send("bash --norc\n");
    shell.run("true");
    shell.run("true");
    assert!(!shell.text().contains("bash: "), "{}", shell.text());
}

#[test]
fn a_background_agent_leaves_the_shell_free_and_can_be_killed() {
    for (name, init) in SHELLS.into_iter().filter(|(name, _)| !lacks(name)) {
        let (helper, pid) = match name {
            "fish" => ("function serve; opencode serve &; end", "$last_pid"),
            _ => ("serve() { opencode serve & }", "$!"),
        };
        let machine = with_start_up_file(&format!("{helper}\n{init}"));
        machine
            .program("opencode", "trap 'rm up; exit' TERM; touch up; while sleep 0.05; do :; done");
        let mut shell = prompt(&machine, name);
        for line in ["opencode serve &", "opencode 'a b' >/dev/null 2>&1 &", "serve"] {
            shell.send(format!("{line}\n"));
            eventually("it ran", || machine.path("up").exists());
            shell.run(&format!("kill {pid}"));
            eventually("it was told to end", || !machine.path("up").exists());
        }
        shell.send("claude 'this & that' && true\n");
        shell.expect("<this & that>[wrapped]");
    }
}

#[test]
fn a_stopped_agent_comes_back_with_fg() {
    for (name, init) in SHELLS.into_iter().filter(|(name, _)| !lacks(name)) {
        let machine = with_start_up_file(init);
        machine.program("claude", r#"echo ready; read -r line; echo "<$line>""#);
        let mut shell = prompt(&machine, name);
        shell.send("claude\n");
        shell.expect("ready");
        shell.send("\x1a");
        eventually("it had stopped", || {
            machine.status().iter().any(|it| it["message"] == "stopped")
        });
        shell.run("jobs");
        shell.send("fg\n");
        eventually("it ran again", || machine.status().iter().any(|it| it["message"] != "stopped"));
        shell.send("again\n");
        shell.expect("<again>");
    }
}

#[test]
fn an_agent_that_another_calls_as_a_tool_gets_no_wrapper() {
    let machine = with_start_up_file(SHELLS[0].1);
    machine.program("codex", r#"echo "<$RAY_WRAP_CHANNEL>" >>channels"#);
    machine
        .program("claude", &format!("command codex; bash -c '{}; codex exec; true'", SHELLS[0].1));
    shell(&machine, "bash", "claude").wait();
    let channels = machine.read("channels");
    assert!(matches!(channels.lines().collect::<Vec<_>>()[..], [a, b] if a == b && a != "<>"));
}

#[test]
fn other_commands_are_wrapped_on_request() {
    for (name, init) in SHELLS.into_iter().filter(|(name, _)| !lacks(name)) {
        let machine = with_start_up_file(&init.replace(name, &format!("{name} ssh build")));
        machine.ok("cp ~/bin/claude ~/bin/ssh; cp ~/bin/claude ~/bin/build");
        let line =
            "build a; ssh -oX=N far tail -f; ssh far | cat; ssh -p 2 far -fNL 1:a:2; claude b";
        let mut shell = shell(&machine, name, line);
        for text in ["<a>[wrapped]", "<-f>[wrapped]", "<far>[]", "<1:a:2>[]", "<b>[wrapped]"] {
            shell.expect(text);
        }
        assert_eq!(machine.sh(&format!("ray-wrap init {name} 'a;b'")).code, Some(2));
    }
}

#[test]
fn an_alias_of_another_name_reaches_the_wrapper_whole() {
    for (name, init) in SHELLS[..2].iter().filter(|(name, _)| !lacks(name)) {
        let aliases =
            "alias a='bwrap --ro claude' b='op run -- claude' c='env X=1 claude' d='op x y claude'";
        let machine = with_start_up_file(&format!("{aliases}\n{init}"));
        machine.program("bwrap", r#"echo "${RAY_WRAP_CHANNEL:+outermost}"; shift; exec "$@""#);
        machine.program("op", r#"shift 2; exec "$@""#);
        let mut shell = shell(&machine, name, "a 1; b 2; c 3; d 4");
        for text in ["outermost", "<1>[wrapped]", "<2>[wrapped]", "<3>[wrapped]", "<4>[]"] {
            shell.expect(text);
        }
    }
}

#[test]
fn doctor_names_a_link_to_an_agent_and_a_shell_that_only_inherits_inits_variable() {
    let machine = with_start_up_file(SHELLS[0].1);
    machine.ok("cp ~/bin/claude ~/bin/cursor-agent; ln -s cursor-agent ~/bin/agent");
    let mut shell = prompt(&machine, "bash");
    shell.send("ray-wrap doctor\n");
    shell.expect("agent is another name of an agent");
    shell.expect("log:");
    if !lacks("zsh") {
        shell.send("zsh -f\nray-wrap doctor\n");
        shell.expect("will not be wrapped here");
    }
}

#[test]
fn bash_in_posix_mode_has_nothing_to_complain_of() {
    let machine = with_start_up_file(&format!("set -o posix\n{}", SHELLS[0].1));
    let mut shell = prompt(&machine, "bash");
    shell.send("claude x\n");
    shell.expect("<x>[wrapped]");
    assert!(!shell.text().contains("bash: "), "{}", shell.text());
}

#[test]
fn an_alias_that_loads_nvm_first_is_wrapped_from_its_first_run() {
    for (name, init) in SHELLS[..2].iter().filter(|(name, _)| !lacks(name)) {
        let own = "alias claude='unalias claude; PATH=~/nvm:$PATH; claude'";
        let machine = with_start_up_file(&format!("{own}\n{init}"));
        machine.ok("mkdir ~/nvm; mv ~/bin/claude ~/nvm");
        shell(&machine, name, "claude x").expect("<x>[wrapped]");
    }
}

#[test]
fn doctor_tells_when_a_later_line_has_removed_the_hook() {
    for (name, init) in SHELLS[..2].iter().filter(|(name, _)| !lacks(name)) {
        let removal = "PROMPT_COMMAND=: precmd_functions=() preexec_functions=()";
        for (later, said) in [("", "`init` wraps claude"), (removal, "has removed `init`'s hook")] {
            let machine = with_start_up_file(&format!("{init}\n{later}"));
            let mut shell = prompt(&machine, name);
            shell.send("ray-wrap doctor\n");
            shell.expect(said);
        }
    }
}

#[test]
fn ctrl_c_that_kills_an_agent_drops_the_rest_of_the_line() {
    for (name, init) in SHELLS.into_iter().filter(|(name, _)| !lacks(name)) {
        let own =
            if name == "fish" { "function fish_prompt; echo prompt:; end" } else { "PS1=prompt:" };
        let machine = with_start_up_file(&format!("{own}\n{init}"));
        machine.program("claude", "echo ready; exec cat");
        let mut shell = prompt(&machine, name);
        shell.send("claude && true; touch went-on\n");
        shell.expect("ready");
        shell.send("\x03");
        shell.expect("prompt:");
        assert!(!machine.path("went-on").exists(), "{name}");
    }
}
