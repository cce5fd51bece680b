//! Notifications outside tmux.

use crate::support::{Machine, eventually, lacks};

#[test]
fn each_protocol_has_its_sequence() {
    let machine = Machine::new();
    for (protocol, term, sequence) in [
        ("osc-9", "xterm", "\x1b]9;proj: question — a;b\x07"),
        ("osc-99", "xterm", "\x1b]99;;proj: question — a;b\x1b\\"),
        ("osc-777", "xterm", "\x1b]777;notify;ray-wrap;proj: question — a,b\x07"),
        ("bell", "xterm", "\x1b\\\x07"),
        ("auto", "xterm-kitty", "\x1b]99;;proj"),
        ("auto", "alacritty", "\x1b\\\x07"),
    ] {
        machine.config(&format!("[notifications]\nenabled = true\nprotocol = '{protocol}'"));
        let script = "ray-wrap signal question --message a\\;b; exec cat";
        machine
            .terminal(&format!("TERM={term} exec ray-wrap -- sh -c '{script}'"))
            .expect(sequence);
    }
}

#[test]
fn only_a_change_into_a_chosen_state_notifies() {
    let machine = Machine::new();
    machine.config(
        "[notifications]\nenabled = true\nprotocol = 'osc-9'\ninclude-message = false\n\
        states = ['question', 'error']",
    );
    let mut terminal = machine.wrapped_shell("");
    terminal.send("ray-wrap signal question --message one\n");
    terminal.expect("\x1b]9;proj: question\x07");
    terminal.send(
        "ray-wrap signal question --message two; ray-wrap signal done; ray-wrap signal error\n",
    );
    terminal.expect("\x1b]9;proj: error\x07");
    assert_eq!(terminal.text().matches("\x1b]9;").count(), 2);
}

#[test]
fn none_is_sent_while_the_user_is_looking() {
    let machine = Machine::new();
    machine.config("[notifications]\nenabled = true\nprotocol = 'osc-9'");
    let mut terminal = machine.terminal(
        r"exec ray-wrap -- sh -c 'stty raw -echo; printf \\033[?1004hready
            for state in question error; do head -c 3 >/dev/null; ray-wrap signal $state; done; exec cat'",
    );
    terminal.expect("ready");
    terminal.send("\x1b[I");
    terminal.expect_title("❓ proj");
    terminal.send("\x1b[O");
    terminal.expect("\x1b]9;proj: error");
    assert!(!terminal.text().contains("proj: question"));
}

#[test]
fn the_command_gets_its_texts_as_text_and_holds_nothing_up() {
    let machine = Machine::new();
    machine.ok("mkfifo gate");
    machine.program(
        "notify",
        r#"echo "$RAY_WRAP_STATE|$RAY_WRAP_NAME|$RAY_WRAP_MESSAGE|$1" >note; cat gate"#,
    );
    machine.config(
        "[notifications]\nenabled = true\nprotocol = 'none'\ncommand = ['notify', '$HOME']",
    );
    let mut terminal = machine.wrapped_shell("");
    terminal.run("ray-wrap signal error --message '$(date)'");
    eventually("the command ran", || {
        machine.peek("note").unwrap_or_default() == "error|proj|$(date)|$HOME\n"
    });
    terminal.send("exit\n");
    terminal.wait();
    machine.write("gate", "");
}

#[test]
fn the_exit_is_not_lost_to_the_rate_limit() {
    let machine = Machine::new();
    machine.config("[notifications]\nenabled = true\nprotocol = 'osc-9'");
    let mut terminal = machine.wrapped_shell("");
    terminal.send("ray-wrap signal question\n");
    terminal.expect("\x1b]9;proj: question");
    terminal.send("exit 3\n");
    terminal.expect("\x1b]9;proj: error — exit 3");
}

/// The block of the manual's recipes that follows this heading.
pub fn recipe(heading: &str) -> &'static str {
    let section = include_str!("../../../docs/recipes.md").split_once(heading).unwrap().1;
    section.split("```").nth(1).unwrap().split_once('\n').unwrap().1
}

#[test]
#[cfg(target_os = "linux")]
fn auto_falls_back_on_the_desktop_and_then_on_the_bell() {
    let machine = Machine::new();
    machine.config("notifications.enabled = true");
    machine.program("notify-send", r#"printf '[%s]' "$@" >>calls; exit 1"#);
    machine.program("osascript", r#"printf '[%s]' "$@" >>calls; exit 1"#);
    let script = r#"ray-wrap -- sh -c 'ray-wrap signal error --message "-a <b>"; cat'"#;
    machine.terminal(&format!("DISPLAY=:9 SSH_CONNECTION=x exec {script}")).expect("\x1b\\\x07");
    assert_eq!(machine.peek("calls"), None);
    machine.terminal(&format!("DISPLAY=:9 exec {script}")).expect("\x1b\\\x07");
    assert!(machine.read("calls").contains("[proj: error][-a "));
}

#[test]
fn the_recipe_for_a_phone_sends_only_the_reminder() {
    use std::io::{BufRead, BufReader, Read};
    if lacks("curl") {
        return;
    }
    let (machine, service) = (Machine::new(), std::net::TcpListener::bind("127.0.0.1:0").unwrap());
    machine.config(
        &recipe("## A reminder on your phone")
            .replace("remind-seconds = 120", "remind-seconds = 0.1"),
    );
    machine.write(
        "~/.config/ray-wrap/phone",
        format!("url = \"http://{}/topic\"\n", service.local_addr().unwrap()),
    );
    let _api = super::status::agent(&machine, "api", r"question --message '@/etc/passwd C:\temp'");
    let mut request = BufReader::new(service.accept().unwrap().0);
    let headers: Vec<String> =
        request.by_ref().lines().map(Result::unwrap).take_while(|line| !line.is_empty()).collect();
    let text = r"api: question - @/etc/passwd C:\temp";
    let mut body = vec![0; text.len()];
    request.read_exact(&mut body).unwrap();
    assert_eq!((headers[0].as_str(), &body[..]), ("POST /topic HTTP/1.1", text.as_bytes()));
    service.set_nonblocking(true).unwrap();
    assert!(service.accept().is_err(), "the first notification was sent too");
}

#[test]
fn a_harness_is_not_heard_beside_us_but_keeps_its_progress_and_its_queries() {
    let banners = r"\033]9;told\007\033]99;i=1:d=0;told\033\\\033]777;notify;a;told\007";
    let in_tmux = r"\033Ptmux;\033\033]9;told\007\033\\";
    let others = r"\033]9;4;3\007\033]99;i=1:p=?;\033\\\033Ptmux;\033\033]52;c;eA==\007\033\\";
    for (config, program, passes) in [
        ("enabled = true", "claude", false),
        ("enabled = true", "script", true),
        ("enabled = true\npass-through = true", "claude", true),
        ("enabled = false", "claude", true),
    ] {
        let machine = Machine::new();
        machine.config(&format!("[notifications]\nprotocol = 'none'\n{config}"));
        machine.program(program, &format!("printf '{banners}{in_tmux}{others}'"));
        let mut terminal = machine.terminal(&format!("exec ray-wrap -- {program}"));
        terminal.wait();
        let text = terminal.text();
        assert_eq!(text.matches("told").count(), if passes { 4 } else { 0 }, "{text:?}");
        for kept in ["\x1b]9;4;3\x07", "\x1b]99;i=1:p=?;\x1b\\", ";\x1b\x1b]52;c;eA==\x07\x1b\\"] {
            assert!(text.contains(kept), "{text:?}");
        }
    }
}

#[test]
fn a_notification_gets_out_of_screen_and_of_an_editor() {
    let asks = "exec ray-wrap --name api -- sh -c 'ray-wrap signal question --message é; cat'";
    for (program, start) in [
        ("screen", "SCREENDIR=$HOME/s exec screen -c ~/screenrc asks"),
        ("vim", "exec vim -u NONE -c 'terminal asks'"),
    ] {
        let has_terminal =
            || program != "vim" || Machine::new().ok("vim --version").contains("+terminal");
        if lacks(program) || !has_terminal() {
            continue;
        }
        let machine = Machine::new();
        machine.config("notifications.enabled = true");
        machine.program("asks", asks);
        machine.write("~/screenrc", "autodetach off\n");
        let mut outer =
            machine.terminal(&format!("mkdir -m 700 ~/s; export TERM_PROGRAM=ghostty; {start}"));
        outer.expect("\x1b]9;api: question — é\x07");
    }
}

#[test]
fn an_editor_with_its_own_window_does_not_pass_for_the_terminal_that_started_it() {
    let machine = Machine::new();
    machine.config("notifications.enabled = true");
    let variables = "TERM_PROGRAM=vscode LC_TERMINAL=iTerm2 RAY_WRAP_LIKE_MACOS=1";
    machine.program("osascript", "touch shown");
    let script = "exec ray-wrap -- sh -c 'ray-wrap signal error; cat'";
    // macOS may show no banner and not say so, and so the bell rings too.
    let mut terminal = machine.terminal(&format!("{variables} {script}"));
    terminal.until("the bell rang", |it| it.text().matches('\x07').count() > it.titles().len());
    assert!(machine.path("shown").exists());
}

#[test]
fn doctor_says_where_a_notification_would_go() {
    let machine = Machine::new();
    assert!(machine.sh("ray-wrap doctor").stdout.contains("notifications: off"));
    machine.config("notifications.enabled = true");
    for (variables, way) in [
        ("TERM=xterm-kitty", "the terminal's own banner"),
        ("SSH_CONNECTION=x DISPLAY=:9", "the terminal's bell"),
        ("TERM_PROGRAM=Apple_Terminal RAY_WRAP_LIKE_MACOS=1", "Script Editor"),
    ] {
        let said = machine.sh(&format!("{variables} ray-wrap doctor")).stdout;
        assert!(said.contains(way), "{said}");
    }
}

#[test]
fn quitting_an_agent_is_not_notified() {
    let machine = Machine::new();
    machine.config("[notifications]\nenabled = true\nprotocol = 'osc-9'");
    machine.program("claude", "echo ready; read -r _");
    let mut terminal = machine.terminal("ray-wrap -- claude; ray-wrap -- false; exec cat");
    terminal.expect("ready");
    terminal.send("/exit\n");
    terminal.expect("\x1b]9;proj: error");
    assert_eq!(terminal.text().matches("\x1b]9;").count(), 1);
}
