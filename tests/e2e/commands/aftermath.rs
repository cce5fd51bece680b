//! What happens in a terminal after its wrapper has exited.

use crate::support::{Machine, Terminal, eventually};

const HALF_A_SEQUENCE: &str = r"printf '<%s>\033]52;c;QUJD' up";

fn bash(machine: &Machine) -> Terminal {
    let mut shell = machine.terminal("PS1='prompt> ' exec bash --norc --noprofile");
    shell.expect("prompt> ");
    shell
}

#[test]
fn no_title_or_reminder_is_written_into_a_later_programs_output() {
    let check = |later: &str| {
        let machine = Machine::new();
        machine.config(
            "[notifications]\nenabled = true\nprotocol = 'osc-9'\nremind-seconds = 1\n\
             command = ['sh', '-c', '[ $RAY_WRAP_REMINDER ] && touch ~/reminded']",
        );
        machine.ok("mkfifo gate");
        machine
            .write("later", format!("{HALF_A_SEQUENCE}; read -r _ <gate; printf '\\a<%s>' over"));
        let mut shell = bash(&machine);
        shell.send(format!("ray-wrap --on-exit keep -- sh -c 'exit 3'; {later}\n"));
        shell.expect("<up>");
        eventually("the reminder was due", || machine.path("~/reminded").exists());
        machine.ok("echo >gate");
        shell.expect("<over>");
        assert!(
            shell.text().contains("<up>\x1b]52;c;QUJD\x07<over>"),
            "{later}: {:?}",
            shell.text()
        );
        shell.expect("prompt> ");
        shell.expect("\x1b]9;proj");
    };
    // The cases run side by side, since the helper first waits ten seconds for a prompt.
    std::thread::scope(|scope| {
        for later in ["bash later", "bash -ec '. ./later; true'", "sh later", ". ./later"] {
            scope.spawn(move || check(later));
        }
    });
}

/// On macOS, `login` leads the session and stays root's, so it cannot be read.
#[cfg(target_os = "linux")]
#[test]
fn an_exited_run_is_kept_below_a_session_leader_of_another_users() {
    if crate::support::cannot_change_user() {
        return;
    }
    let machine = Machine::new();
    machine.ok("cp -L ~/bin/ray-wrap ~/copy; mv ~/copy ~/bin/ray-wrap; chown -R 65534 ~");
    let user = "RAY_WRAP_LIKE_MACOS=1 setpriv --reuid 65534";
    let mut shell = machine
        .terminal(&format!("chown 65534 $(tty); {user} env PS1='prompt> ' bash --norc; true"));
    shell.expect("prompt> ");
    shell.send("ray-wrap --on-exit keep -- sh -c 'exit 3'\n");
    shell.expect("prompt> ");
    shell.expect("\x1b]0;! proj");
    assert!(machine.ok(&format!("{user} ray-wrap status")).contains("(exited)"));
}
