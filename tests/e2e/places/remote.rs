//! A wrapper around ssh, another wrapper, or GNU screen.

use crate::support::{Machine, Terminal, eventually, lacks, say_skipped};

const SSHD: &str = "/usr/sbin/sshd";

/// Returns a real sshd on the loopback address, and the command that logs in to the far home.
fn server(near: &Machine, far: &Machine) -> Option<(Terminal, String)> {
    if lacks("ssh") || lacks(SSHD) {
        return None;
    }
    let port = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
    let variables: Vec<String> =
        far.environment().iter().map(|(name, value)| format!("\"{name}={value}\"")).collect();
    let home = near.home.display();
    near.ok("ssh-keygen -q -t ed25519 -N '' -f ~/key");
    near.write("~/sshd", format!(
        "ListenAddress 127.0.0.1:{port}\nHostKey {home}/key\nAuthorizedKeysFile {home}/key.pub\n\
         StrictModes no\nPidFile none\nPermitUserRC no\nSetEnv {}\n", variables.join(" ")));
    let trial = near.sh(&format!("{SSHD} -t -f ~/sshd"));
    if trial.code != Some(0) {
        assert!(std::env::var("CI").as_deref() != Ok("true"), "{trial:?}");
        say_skipped(trial.stderr.trim());
        return None;
    }
    let mut sshd = near.terminal(&format!("exec {SSHD} -D -e -f ~/sshd"));
    sshd.expect("listening");
    let options = "-F /dev/null -o StrictHostKeyChecking=no -o UserKnownHostsFile=/dev/null";
    Some((sshd, format!("ssh -tq {options} -i ~/key -p {port} 127.0.0.1")))
}

#[test]
fn the_far_state_and_name_show_here_with_or_without_tmux_there() {
    let agent = r#"ray-wrap --name api -- sh -c "read _; ray-wrap signal error; cat""#;
    let in_tmux =
        format!(r"tmux -S ~/socket -f /dev/null new-session {agent} \; set -g exit-unattached on");
    for command in [agent, &in_tmux] {
        let (near, far) = (Machine::new(), Machine::new());
        near.config("[notifications]\nenabled = true\nprotocol = 'osc-9'");
        let Some((_sshd, ssh)) = server(&near, &far).filter(|_| !lacks("tmux")) else { return };
        let mut terminal = near.terminal(&format!("exec ray-wrap -- {ssh} '{command}'"));
        terminal.expect_title("● api");
        terminal.send("\r");
        terminal.expect_title("! api");
        terminal.expect("\x1b]9;api: error");
        assert_eq!(near.ok("ray-wrap wait api --for error"), "error\n");
    }
}

#[test]
fn a_nested_wrapper_is_listed_once() {
    let machine = Machine::new();
    let mut shell = machine.wrapped_shell("");
    shell.send("ray-wrap --name inner -- sh -c 'ray-wrap signal question; cat'\n");
    shell.expect_title("❓ inner");
    eventually(
        "it was listed once",
        || matches!(&machine.status()[..], [agent] if agent["state"] == "question"),
    );
    assert_eq!(machine.ok("ray-wrap status --summary"), "❓1\n");
}

#[test]
fn a_screen_window_does_not_speak_for_the_wrapper_around_it_and_next_finds_it() {
    if lacks("screen") {
        return;
    }
    let machine = Machine::new();
    machine.write(
        "~/.screenrc",
        "autodetach off\nstartup_message off\n\
        screen 1 ray-wrap --name one -- sh -c 'echo first; cat'\n\
        screen 2 sh -c 'ray-wrap signal error; echo second; cat'\n",
    );
    let mut screen =
        machine.terminal("mkdir -m 700 ~/s; SCREENDIR=~/s exec ray-wrap --name outer -- screen");
    screen.expect("second");
    machine.ok("ray-wrap wait one --start --for working --timeout 20; ray-wrap next one");
    screen.until("its window showed", |screen| screen.screen().contains("first"));
    assert!(machine.status().iter().all(|agent| agent["state"] != "error"));
}

#[test]
fn a_log_that_is_shown_moves_no_agent_and_leaves_no_state() {
    let machine = Machine::new();
    let mut real =
        machine.terminal("exec ray-wrap --name api -- sh -c 'ray-wrap signal question; cat'");
    real.expect("state=blocked");
    real.expect("\x1b\\");
    machine.write("log", &real.output);
    let mut shell = machine.terminal("exec ray-wrap --format '{state} {name} {step}' -- sh");
    shell.expect_title("idle proj ");
    shell.send("cat log -\r");
    shell.expect_title("question api ");
    eventually("both were listed", || machine.ok("ray-wrap status --summary") == "❓2\n");
    shell.send("\x04");
    shell.expect_title("idle proj ");
    // Too brief to be noticed as a job.
    shell.send("cat log; ray-wrap step over\r");
    shell.expect_title("idle proj over");
}

#[test]
fn each_far_window_that_needs_the_user_counts_here() {
    use crate::commands::attention::{LOGGED, expect_told};
    let (near, far) = (Machine::new(), Machine::new());
    let Some((_sshd, ssh)) = server(&near, &far).filter(|_| !lacks("tmux")) else { return };
    near.config(&format!("focus.command = ['sh', '-c', 'echo $RAY_WRAP_NAME >went']\n{LOGGED}"));
    near.write(".git/HEAD", "ref: refs/heads/near\n");
    let windows = ["login", "cart", "docs"].map(|name| format!("ray-wrap --name {name} -- cat"));
    let start = format!(
        r"tmux -S ~/socket -f /dev/null new {} \; set -g exit-unattached on",
        windows.join(r" \; neww -d ")
    );
    let mut terminal = near.terminal(&format!("exec ray-wrap -- {ssh} '{start}'"));
    terminal.expect_title("● login");
    eventually("all had started", || far.status().len() == 3);
    let in_far_tmux = |command: &str| far.ok(&format!("tmux -S ~/socket {command}"));
    in_far_tmux("run 'ray-wrap signal question --pane %1; ray-wrap signal error --pane %2'");
    terminal.expect_title("● [!2 ❓1] login");
    eventually("they were listed", || near.ok("ray-wrap status --summary") == "!1 ❓1 ●1\n");
    for row in near.status() {
        assert!(
            row["host"] == "127.0.0.1" && row["branch"].is_null() && row["directory"].is_null(),
            "{row}"
        );
    }
    near.ok("ray-wrap next");
    assert_eq!(near.read("went"), "127.0.0.1:2\n");
    eventually("both were told", || {
        near.peek("~/told").is_some_and(|told| told.lines().count() == 2)
    });
    // Going to a window and leaving it again is no news.
    for (window, title) in [(2, "! [❓1] docs"), (0, "● [!2 ❓1] login")] {
        in_far_tmux(&format!("select-window -t :{window}"));
        terminal.expect_title(title);
    }
    let told = near.read("~/told");
    in_far_tmux("run 'ray-wrap signal question --pane %0'");
    expect_told(&near, &format!("{told}login question\n"));
}

#[test]
fn an_agent_in_a_tmux_under_a_wrapper_is_listed_and_told_of_once() {
    use crate::commands::attention::{LOGGED, expect_told};
    if lacks("tmux") {
        return;
    }
    let machine = Machine::new();
    machine.config(LOGGED);
    let agent = "ray-wrap --name api -- sh -c 'ray-wrap signal question; cat'";
    let mut terminal = machine.terminal(&format!(r"exec ray-wrap -- tmux -S ~/socket -f /dev/null new -n zero cat \; set -g exit-unattached on \; neww -d {agent}"));
    terminal.expect_title("[❓1] zero");
    eventually(
        "it was listed once",
        || matches!(&machine.status()[..], [api] if api["name"] == "api"),
    );
    let _later = crate::commands::status::agent(&machine, "later", "error");
    expect_told(&machine, "api question\nlater error\n");
}

/// An interactive shell after `init SHELL ssh`, in which `far` is an alias for the login.
fn shell_with_ssh(near: &Machine, name: &str, ssh: &str) -> Terminal {
    let init = match name {
        "fish" => "ray-wrap init fish ssh | source".to_owned(),
        _ => format!(r#"eval "$(ray-wrap init {name} ssh)""#),
    };
    let (bin, ssh) = (near.path("~/bin"), ssh.replace("-tq", "-q"));
    for file in ["~/.bashrc", "~/.zshrc", "~/.config/fish/config.fish"] {
        near.write(
            file,
            format!("export PATH=\"{}:$PATH\"\nalias far='{ssh}'\n{init}\n", bin.display()),
        );
    }
    near.write("~/.local/share/fish/generated_completions/none", "");
    let mut shell = near.terminal(&format!("exec {name} -i"));
    shell.run("true");
    shell
}

#[test]
fn init_with_ssh_is_all_that_the_near_side_needs() {
    for name in ["bash", "zsh", "fish"].into_iter().filter(|name| !lacks(name)) {
        let (near, far) = (Machine::new(), Machine::new());
        let Some((_sshd, ssh)) = server(&near, &far) else { return };
        far.program("asks", "ray-wrap signal question; cat");
        let mut shell = shell_with_ssh(&near, name, &ssh);
        shell.send("far -t ray-wrap --name api -- asks; printf '<%s>' back\n");
        shell.expect_title("❓ api");
        eventually("it was listed here", || {
            near.status().iter().any(|row| row["name"] == "api" && row["host"] == "127.0.0.1")
        });
        shell.send("\r~.");
        shell.expect("<back>");
        eventually("it had gone from both lists", || {
            near.status().is_empty() && far.status().is_empty()
        });
    }
}

#[test]
fn a_wrapped_ssh_keeps_its_pipes_its_exit_status_and_its_daemon() {
    for name in ["bash", "zsh", "fish"].into_iter().filter(|name| !lacks(name)) {
        let (near, far) = (Machine::new(), Machine::new());
        let Some((_sshd, ssh)) = server(&near, &far) else { return };
        let bytes: Vec<u8> = (0..=255).cycle().take(100_000).collect();
        near.write("bytes", &bytes);
        let mut shell = shell_with_ssh(&near, name, &ssh);
        shell.run("cat bytes | far cat | cat >echoed");
        assert!(std::fs::read(near.path("echoed")).unwrap() == bytes);
        shell.run("cat bytes | far 'cat >~/copy'");
        assert!(std::fs::read(far.path("~/copy")).unwrap() == bytes);
        let status = if name == "fish" { "$status" } else { "$?" };
        shell.send(format!("far 'expr 6 \\* 7; exit 3'; printf '<%s>' {status}\n"));
        shell.expect("42\r\n");
        shell.expect("<3>");
        shell.run("far -f 'until [ -e ~/go ]; do sleep 0.05; done; expr 6 \\* 9'");
        far.write("~/go", "");
        shell.expect("54\r");
    }
}
