//! No key is eaten, changed or held back.

use super::probe::{BOTH_WAYS, perl};
use crate::support::{Machine, Terminal};

fn key_echo(machine: &Machine) -> Terminal {
    perl(machine, "keys", "raw; print 'ready'; print key while 1");
    let mut terminal = machine.terminal("exec ray-wrap -- keys");
    terminal.expect("ready");
    terminal
}

#[test]
fn all_256_bytes_pass_one_at_a_time() {
    let machine = Machine::new();
    let mut terminal = key_echo(&machine);
    for byte in 0..=255_u8 {
        terminal.send([byte]);
        terminal.expect(format!("<{byte:02x}>"));
    }
}

#[test]
fn an_escape_that_may_begin_a_sequence_is_not_held_back() {
    let machine = Machine::new();
    let mut terminal = key_echo(&machine);
    for (keys, last) in
        [("\x1b", "<1b>"), ("\x1b[", "<5b>"), ("\x1b]", "<5d>"), ("\x1b[200", "<32>")]
    {
        terminal.send(keys);
        terminal.expect(last);
    }
}

#[test]
fn type_ahead_arrives_with_its_end_of_file_and_is_echoed_once() {
    let machine = Machine::new();
    perl(&machine, "gate", "await_file 'go'; unlink 'go'");
    let [bare, wrapped] = BOTH_WAYS.map(|wrap| {
        let script = format!("gate; TERM=dumb {wrap} sh -c 'cat >first; echo next; cat >second'");
        let mut terminal = machine.terminal(&script);
        terminal.send("one\ntwo\n\x04half");
        terminal.expect("half");
        machine.write("go", "");
        terminal.expect("next\r\n");
        terminal.send("way\n\x04");
        terminal.wait();
        assert_eq!([machine.read("first"), machine.read("second")], ["one\ntwo\n", "halfway\n"]);
        terminal.text()
    });
    assert_eq!(wrapped, bare);
}

#[test]
fn replies_to_the_programs_queries_arrive() {
    let machine = Machine::new();
    let reply = "\x1b[12;40R\x1b]11;rgb:1111/2222/3333\x1b\\\x1b[I\x1b[?62;4c";
    let code = r#"raw; open STDIN, '</dev/tty'; print "\e[6n\e]11;?\e\\\e[c"; print unpack "H*", take(shift)"#;
    perl(&machine, "asks", code);
    for input in ["", "</dev/null"] {
        let mut terminal = machine.terminal(&format!("ray-wrap -- asks {} {input}", reply.len()));
        terminal.expect("\x1b[c");
        terminal.send(reply);
        terminal.expect(reply.bytes().map(|byte| format!("{byte:02x}")).collect::<String>());
        assert!(!terminal.text().contains("rgb"), "the reply was echoed");
    }
}

#[test]
fn a_large_paste_into_a_program_that_is_busy_writing_arrives_whole() {
    let machine = Machine::new();
    let code = r#"raw; print "ready"; open F, ">pasted";
        for (1..16) { print "x" x 100_000; print F take(1 << 16) } close F"#;
    perl(&machine, "busy", code);
    let paste: Vec<u8> = (0..1_u32 << 20).map(|n| (n ^ n >> 8 ^ n >> 16) as u8).collect();
    let mut terminal = machine.terminal("exec ray-wrap -- busy");
    terminal.expect("ready");
    terminal.send(&paste);
    assert_eq!(terminal.wait().exit_status(), Some(0));
    assert!(std::fs::read(machine.path("pasted")).unwrap() == paste);
}

#[test]
fn line_editing_and_flow_control_keys_work() {
    let machine = Machine::new();
    let mut terminal = machine.terminal("exec ray-wrap -- sh -c 'echo ready; cat >typed'");
    terminal.expect("ready");
    terminal.send("wrong\x15ri\x13\x11gx\x7fht\r\x04");
    terminal.wait();
    assert_eq!(machine.read("typed"), "right\n");
}

/// Linux allows it to root, and to others only while `dev.tty.legacy_tiocsti` is on.
fn can_push_keys(machine: &Machine) -> bool {
    let can = machine.printed(&format!("{PUSH} x && echo yes")).ends_with("yes");
    if !can {
        crate::support::say_skipped("this system lets no program push keys back");
    }
    can
}

const PUSH: &str = r#"perl -e 'ioctl(STDIN, $^O eq "linux" ? 0x5412 : 0x80017472, $_) or exit 1 for split //, shift'"#;

#[test]
fn only_what_the_user_typed_and_the_program_left_unread_reaches_the_shell() {
    let machine = Machine::new();
    if !can_push_keys(&machine) {
        return;
    }
    for (before, keys, after, left) in [
        ("", "read\rone\rtwo ", "", "[one][two end]"),
        ("", "read\ronx\x7fe\rno\x15t", "", "[one][tend]"),
        ("stty raw;", "read\no\x1b[?62;22c\x1b[Ine\r", "", "[one][end]"),
        ("", "read\ro\x13n\x11e\r", "", "[one][end]"),
        ("stty raw;", "read\no\x13ne\r", "", "[o\x13ne][end]"),
        ("", "read\r", &format!("{PUSH} 'forged\n';"), "[end][]"),
    ] {
        machine.program("job", &format!("{before} echo ready; read -r _; {after} echo taken; until [ -e go ]; do sleep 0.01; done"));
        let mut terminal = machine.terminal(
            r#"rm -f go; ray-wrap -- job; echo back; read -r a; read -r b; echo "[$a][$b]""#,
        );
        terminal.expect("ready");
        terminal.send(keys);
        terminal.expect("taken");
        machine.write("go", "");
        terminal.expect("back");
        terminal.send("end\r\r");
        terminal.expect(left);
    }
}

const LOST: &str = "you typed ahead is lost";

/// Types each of `read` for the program, then `ahead`. Returns the terminal once `cat >left` runs.
fn type_past(machine: &Machine, wrap: &str, read: &[&str], ahead: &str) -> Terminal {
    let code = "raw; print 'ready'; for (@ARGV) { take $_; print 'taken' } key; print 'busy'; await_file 'go'";
    perl(machine, "job", code);
    let lengths: Vec<String> = read.iter().map(|keys| keys.len().to_string()).collect();
    let script = format!("{wrap} -- job {}; echo back; cat >left", lengths.join(" "));
    let mut terminal = machine.terminal(&script);
    terminal.expect("ready");
    for keys in read {
        terminal.send(keys);
        terminal.expect("taken");
    }
    terminal.send(format!(".{ahead}"));
    terminal.expect("busy");
    machine.write("go", "");
    terminal.expect("back");
    terminal
}

fn left_for_the_shell(machine: &Machine, terminal: &mut Terminal) -> String {
    terminal.send("\r\x04");
    terminal.wait();
    machine.read("left")
}

#[test]
fn an_earlier_escape_takes_no_later_key_for_a_reply() {
    for letter in ["P", "]", "X", "_", "^"] {
        let machine = Machine::new();
        if !can_push_keys(&machine) {
            return;
        }
        let mut terminal = type_past(&machine, "ray-wrap", &["\x1b", letter], "one\r");
        assert_eq!(left_for_the_shell(&machine, &mut terminal), "one\n\n", "{letter}");
        assert!(!terminal.text().contains(LOST));
    }
}

#[cfg(target_os = "linux")]
#[test]
fn on_macos_only_whole_lines_within_1024_bytes_go_back_and_the_loss_is_announced() {
    let machine = Machine::new();
    if !can_push_keys(&machine) {
        return;
    }
    let line = "x".repeat(399);
    let ahead = format!("{line}\r").repeat(3);
    let mut terminal = type_past(&machine, "RAY_WRAP_LIKE_MACOS=1 ray-wrap", &[], &ahead);
    assert_eq!(left_for_the_shell(&machine, &mut terminal), format!("{line}\n{line}\n\n"));
    assert!(terminal.text().contains(LOST));
}

/// A process may push keys only into its own controlling terminal, unless it is root.
#[cfg(target_os = "linux")]
#[test]
fn text_that_cannot_go_back_is_announced_and_a_stray_key_is_not() {
    if crate::support::lacks("setpriv") || crate::support::lacks("setsid") {
        return;
    }
    let is_root = rustix::process::geteuid().is_root();
    let rights = if is_root { "setpriv --bounding-set -sys_admin" } else { "" };
    for (ahead, is_announced) in [("echo ", true), ("\r\x1b[A\x03", false)] {
        let machine = Machine::new();
        let mut terminal = type_past(&machine, &format!("{rights} setsid -w ray-wrap"), &[], ahead);
        assert_eq!(left_for_the_shell(&machine, &mut terminal), "\n");
        assert_eq!(terminal.text().contains(LOST), is_announced, "{ahead:?}");
    }
}

#[test]
fn a_long_paste_that_is_lost_is_announced_and_leaves_no_half_line() {
    let machine = Machine::new();
    let line = "x".repeat(99);
    let mut terminal = type_past(&machine, "ray-wrap", &[], &format!("{line}\r").repeat(300));
    assert!(terminal.text().contains(LOST));
    let left = left_for_the_shell(&machine, &mut terminal);
    assert!(left.lines().all(|it| it.is_empty() || it == line), "{left}");
}
