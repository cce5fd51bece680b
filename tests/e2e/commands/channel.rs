//! How a command reaches its wrapper: from anywhere, in a crowd, and with the wrapper in trouble.

use rustix::process::Signal;

use crate::harnesses::fake::DETACHED;
use crate::pty::probe::runtime_files;
use crate::support::Machine;

/// Sends several times what a FIFO holds to the one that the file `channel` names. Were each call
/// to wait as long as it may, no test would see the end.
const OVERFLOW: &str = r#"export RAY_WRAP_CHANNEL="$(cat channel)"; long=$(printf %04000d 0)
    for n in $(seq 50); do ray-wrap signal done --message $long --task $long || exit; done"#;

#[track_caller]
fn ends_in_silence(machine: &Machine, script: &str) {
    let mut terminal = machine.terminal(script);
    assert_eq!(terminal.wait().exit_status(), Some(0));
    assert_eq!(terminal.text(), "");
}

#[test]
fn a_caller_with_no_environment_still_finds_its_wrapper() {
    let machine = Machine::new();
    let mut terminal = machine.wrapped_shell("");
    terminal.run(r#"env -i XDG_RUNTIME_DIR="$XDG_RUNTIME_DIR" ~/bin/ray-wrap signal error </dev/null >/dev/null 2>&1"#);
    terminal.expect_title("! proj");
}

#[test]
fn a_hundred_long_messages_at_once_are_neither_lost_nor_mixed() {
    let machine = Machine::new();
    machine.program(
        "crowd",
        r#"n=100; while [ $n -lt 200 ]; do
            ray-wrap signal question --id $n --message "$(printf "$n%.0s" $(seq 500))" & n=$((n+1))
        done; wait"#,
    );
    machine.ok("ray-wrap --record run.cast -- crowd");
    let recording = machine.read("run.cast");
    let arrived = |n: &u32| recording.contains(&format!("\\\"{}\\\"", n.to_string().repeat(500)));
    assert_eq!((100..200).filter(arrived).count(), 100);
}

#[test]
fn a_slow_reader_loses_nothing() {
    let machine = Machine::new();
    machine.program("overflow", OVERFLOW);
    // The reader stands in for a wrapper that gets no processor until its FIFO is full.
    machine.program("until-full", r#"perl -e 'vec($all, 3, 1) = 1; select undef, undef, undef, 0.01 while select undef, $ready = $all, undef, 0'"#);
    machine.ok("mkfifo $$.fifo; echo $PWD/$$.fifo >channel; exec 3<>$$.fifo 4<$$.fifo
        (until-full; exec 3>&-; cat <&4 >frames) & overflow; exec 3>&-; wait");
    assert_eq!(machine.read("frames").matches(" -$").count(), 50);
}

#[test]
fn a_stopped_or_dead_wrapper_blocks_nobody() {
    let machine = Machine::new();
    machine.program("overflow", OVERFLOW);
    let mut terminal = machine.wrapped_shell("");
    terminal.run("echo $RAY_WRAP_CHANNEL >channel");
    terminal.signal(Signal::STOP);
    ends_in_silence(&machine, "overflow");
    terminal.signal(Signal::KILL);
    terminal.wait();
    ends_in_silence(&machine, "overflow");
}

#[test]
#[cfg(target_os = "linux")]
fn a_suspended_wrapper_blocks_nobody_in_a_sandbox_that_hides_it() {
    let Some(sandbox) = crate::support::unshare("--pid --fork --mount-proc") else { return };
    let machine = Machine::new();
    machine.program("overflow", OVERFLOW);
    machine.program("pause", "echo $RAY_WRAP_CHANNEL >channel; kill -TSTP $$");
    let mut terminal = machine.terminal("set -m; ray-wrap -- pause; echo paused; read line; fg");
    terminal.expect("paused");
    ends_in_silence(&machine, &format!("{sandbox} overflow"));
    terminal.send("\n");
    terminal.wait();
}

#[test]
fn a_daemons_hook_has_one_wait_for_all_wrappers() {
    let machine = Machine::new();
    machine.program(
        "codex",
        r#"case $1 in app-server) echo {} | ray-wrap hook codex Stop;; *) exec cat;; esac"#,
    );
    let _agents: Vec<_> = (0..20).map(|_| machine.terminal("exec ray-wrap -- codex")).collect();
    crate::support::eventually("all had started", || machine.status().len() == 20);
    // One full FIFO takes the place of each wrapper's but the first, whose new one has room.
    let script = format!(
        r#"cd ~/run/ray-wrap; mkfifo full room; exec 3<>full 4<>room; next=room
        perl -MFcntl -e 'sysopen F, "full", O_WRONLY | O_NONBLOCK; 1 while syswrite F, "x"'
        for fifo in *.fifo; do ln $next link; mv link $fifo; next=full; done
        {DETACHED} codex app-server
        head -n 2 <&4 >~/proj/heard"#
    );
    ends_in_silence(&machine, &script);
    assert!(machine.read("heard").contains("Stop"));
}

#[test]
fn only_the_user_can_reach_the_channel_and_it_goes_with_the_wrapper() {
    let machine = Machine::new();
    let listing =
        machine.ok(r#"ray-wrap -- sh -c 'ls -ld $RAY_WRAP_CHANNEL "${RAY_WRAP_CHANNEL%/*}"'"#);
    assert!(listing.contains("prw-------") && listing.contains("drwx------"), "{listing}");
    assert_eq!(runtime_files(&machine), [""; 0]);
}

#[test]
fn fields_and_commands_of_other_versions_are_ignored() {
    let machine = Machine::new();
    let mut terminal = machine.wrapped_shell("");
    machine.write("frames", "junk\na ^${\"command\":\"dance\"}\nb ^${\"command\":\"signal\",\"state\":\"error\",\"new\":1}\n");
    terminal.run("cat frames >$RAY_WRAP_CHANNEL");
    terminal.expect_title("! proj");
}

#[test]
fn a_wrapper_is_listed_from_its_programs_first_moment() {
    let listing = Machine::new().ok("ray-wrap --name early -- ray-wrap status --json");
    let agents: serde_json::Value = serde_json::from_str(&listing).unwrap();
    assert_eq!(agents[0]["name"], "early", "{listing}");
}

#[test]
fn a_change_is_listed_while_the_output_floods() {
    let machine = Machine::new();
    machine.program(
        "flood",
        "yes & until [ -e go ]; do sleep 0.01; done; ray-wrap signal error
        until ray-wrap status | grep -q error; do sleep 0.01; done; kill $!",
    );
    let mut terminal = machine.terminal("exec ray-wrap -- flood");
    terminal.until("it flooded", |terminal| terminal.output.len() > 1 << 20);
    machine.write("go", "");
    assert_eq!(terminal.wait().exit_status(), Some(0));
}
