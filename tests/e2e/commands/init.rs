//! `init`, in the real shells.

use crate::support::{Machine, Terminal, eventually, lacks};
use crate::tmux::Tmux;

const AGENT: &str = r#"printf '<%s>' "$@"; echo "[${RAY_WRAP_CHANNEL:+wrapped}]""#;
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
    bare.expect("codex will not be wrapped: not on PATH");
}
