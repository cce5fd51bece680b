//! The same agent comes back, or `resume` asks first.

use std::os::unix::fs::PermissionsExt;

use serde_json::{Value, json};

use super::{AWKWARD, BYPASS, await_saved, entries, kill, listed, start, start_line, stored};
use crate::harnesses::fake::Fake;
use crate::support::{Machine, Terminal, eventually};

const GATEWAY: &str = "ANTHROPIC_BASE_URL=http://127.0.0.1:1";

fn lose(machine: &Machine, line: &str) {
    kill(machine, &mut start_line(machine, "api", line));
}

/// `variables` are those of the shell that resumes.
fn resume(machine: &Machine, variables: &str) -> Terminal {
    machine.terminal(&format!("exec env {variables} ray-wrap resume api"))
}

/// Expects a question that names the missing part, says yes, and returns the terminal.
#[track_caller]
fn say_yes(machine: &Machine, variables: &str, missing: &str) -> Terminal {
    let mut terminal = resume(machine, variables);
    terminal.expect(missing);
    terminal.expect("add to your command:\r\n    --resume id-api\r\n");
    terminal.expect("[y/N]");
    terminal.send("y\r");
    terminal
}

#[test]
fn it_comes_back_in_its_directory_with_its_name_and_flags_and_runs_once() {
    let machine = Machine::new();
    let mut agent = start(&machine, "api", &format!("--model opus 'Fix the login' {BYPASS}"));
    assert_eq!(listed(&machine), [] as [Value; 0]);
    kill(&machine, &mut agent);
    assert_eq!(entries(&machine)[0].metadata().unwrap().permissions().mode() & 0o777, 0o600);
    assert!(!stored(&machine).contains("login"), "{}", stored(&machine));

    let mut resumed = resume(&machine, "");
    let directory = machine.path(AWKWARD);
    resumed.expect(format!("<{}|--resume id-api --model opus {BYPASS}|", directory.display()));
    resumed.expect_title("✓ api");
    assert_eq!(machine.sh("ray-wrap resume api").code, Some(1));
    kill(&machine, &mut resumed);
    assert_eq!(listed(&machine)[0]["session_id"], "id-api");
    assert_eq!(entries(&machine).len(), 1);
}

#[test]
fn whatever_stood_before_the_harness_comes_back() {
    for launcher in ["jail --profile=claude", "npx --package=@anthropic-ai/claude-code"] {
        let machine = Machine::new();
        machine.program(launcher.split(' ').next().unwrap(), r#"shift; JAILED=1 "$@""#);
        lose(&machine, &format!("exec $WRAP {launcher} claude {BYPASS}"));
        let words = format!("{launcher} claude --resume id-api {BYPASS}");
        assert_eq!(listed(&machine)[0]["command"], json!(words.split(' ').collect::<Vec<_>>()));
        resume(&machine, "").expect(format!("|--resume id-api {BYPASS}|1|"));
    }
}

#[test]
fn what_could_not_be_kept_or_seen_is_named_and_no_bypass_comes_back() {
    for (command, missing) in [
        (format!("claude {BYPASS} --novel hush"), "--novel is not a flag"),
        (format!(r#"claude {BYPASS} --settings '{{"env":{{"A":"hush"}}}}'"#), "--settings may be"),
        ("safe-agent".to_owned(), "started by `safe-agent`"),
        (format!("sh -c 'claude {BYPASS}; :'"), "started by a shell"),
    ] {
        let machine = Machine::new();
        machine.program("safe-agent", &format!("JAILED=1 claude {BYPASS}"));
        lose(&machine, &format!("exec $WRAP {command}"));
        assert!(!stored(&machine).contains("hush"), "{}", stored(&machine));
        let unasked = machine.sh("ray-wrap resume api");
        assert!(unasked.code == Some(1) && unasked.stderr.contains(missing), "{unasked:?}");
        assert_eq!(unasked.stdout, "");

        let mut refused = resume(&machine, "");
        refused.expect("[y/N]");
        refused.send("\r");
        assert_eq!(refused.wait().exit_status(), Some(1));
        say_yes(&machine, "", missing).expect("|--resume id-api||");
    }
}

#[test]
fn the_variables_of_its_account_are_as_they_were() {
    let machine = Machine::new();
    lose(&machine, &format!("{GATEWAY} exec $WRAP claude"));
    let other = "ANTHROPIC_BASE_URL=http://127.0.0.1:2 ANTHROPIC_AUTH_TOKEN=other";
    resume(&machine, other).expect("||http://127.0.0.1:1|>");
}

#[test]
fn another_key_never_goes_to_the_old_address() {
    for line in [
        format!("{GATEWAY} ANTHROPIC_AUTH_TOKEN=hush exec $WRAP claude"),
        format!("exec $WRAP env {GATEWAY} ANTHROPIC_AUTH_TOKEN=hush claude"),
    ] {
        let machine = Machine::new();
        lose(&machine, &line);
        assert!(!stored(&machine).contains("hush"), "{}", stored(&machine));
        say_yes(&machine, "ANTHROPIC_AUTH_TOKEN=other", "ANTHROPIC_AUTH_TOKEN")
            .expect("|http://127.0.0.1:1|withheld>");
    }
}

#[test]
fn a_shell_that_holds_the_same_key_is_not_asked() {
    let machine = Machine::new();
    lose(&machine, &format!("{GATEWAY} ANTHROPIC_AUTH_TOKEN=hush exec $WRAP claude"));
    resume(&machine, "ANTHROPIC_AUTH_TOKEN=hush").expect("|http://127.0.0.1:1|hush>");
}

#[test]
fn a_shim_that_was_first_on_the_path_is_run_again_or_asked_about() {
    for launcher in ["", "nice"] {
        let machine = Machine::new();
        machine.program("shim", r#"JAILED=1 exec ~/bin/claude "$@""#);
        machine.ok("mkdir ~/shims; mv ~/bin/shim ~/shims/claude");
        lose(&machine, &format!("PATH=~/shims:$PATH exec $WRAP {launcher} claude {BYPASS}"));
        let mut resumed = resume(&machine, "");
        resumed.expect(format!("{BYPASS}|1|"));
        kill(&machine, &mut resumed);
        machine.ok("rm -r ~/shims");
        say_yes(&machine, "", "claude has gone").expect("|--resume id-api||");
    }
}

#[test]
fn a_key_that_a_flag_or_a_provider_calls_for_is_asked_about() {
    for (harness, line, missing) in [
        ("codex", "MY_KEY=hush exec ray-wrap -- codex -c p.env_key=MY_KEY", "MY_KEY"),
        (
            "claude",
            "CLAUDE_CODE_USE_BEDROCK=1 AWS_ACCESS_KEY_ID=hush exec ray-wrap -- claude",
            "AWS_ACC",
        ),
    ] {
        let machine = Machine::new();
        machine.program(harness, "ray-wrap signal done; read -r _");
        let mut terminal = machine.terminal(line);
        await_saved(&machine, harness);
        kill(&machine, &mut terminal);
        assert!(listed(&machine)[0]["missing"].to_string().contains(missing));
        assert!(!stored(&machine).contains("hush"));
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_harness_that_a_script_has_put_in_a_session_of_its_own_is_listed() {
    if crate::support::lacks("setsid") {
        return;
    }
    let machine = Machine::new();
    machine.program("claude", "ray-wrap signal done; read -r _");
    machine.program("safe-agent", "setsid --wait claude; :");
    let mut terminal = machine.terminal("exec ray-wrap -- safe-agent");
    await_saved(&machine, "claude");
    kill(&machine, &mut terminal);
    assert!(listed(&machine)[0]["missing"].to_string().contains("safe-agent"));
}

#[test]
#[cfg(target_os = "linux")]
fn a_wrapper_that_was_itself_in_a_sandbox_is_asked_about() {
    if crate::support::lacks("setpriv") {
        return;
    }
    let machine = Machine::new();
    if machine.ok("grep NoNewPrivs /proc/self/status").contains('1') {
        return crate::support::say_skipped("the tests run in such a sandbox themselves");
    }
    lose(&machine, &format!("exec setpriv --no-new-privs $WRAP claude {BYPASS}"));
    say_yes(&machine, "", "ran in a sandbox").expect("|--resume id-api||");
}

#[test]
fn a_mode_or_a_model_that_was_left_does_not_come_back() {
    let machine = Machine::new();
    Fake::install(&machine, "claude");
    let mut claude =
        Fake::start_with(&machine, "claude", &format!("-- claude --model opus {BYPASS}"));
    let mut turn = |mode: &str, model: &str| {
        claude.hook("Stop", json!({ "permission_mode": mode, "model": model }));
    };
    turn("bypassPermissions", "claude-opus-5");
    await_saved(&machine, BYPASS);
    assert!(stored(&machine).contains("opus"));
    turn("acceptEdits", "claude-sonnet-5");
    await_saved(&machine, "acceptEdits");
    assert!(!stored(&machine).contains("opus") && !stored(&machine).contains(BYPASS));
    // Shift-Tab sends no hook.
    claude.terminal.send("\x1b[Z");
    claude.run("echo '  ⏸ plan mode on'");
    await_saved(&machine, "plan");
    kill(&machine, &mut claude.terminal);
    assert_eq!(
        listed(&machine)[0]["command"],
        json!(["claude", "--resume", "--permission-mode", "plan"])
    );
}

#[test]
fn a_hook_cannot_widen_its_rights() {
    let machine = Machine::new();
    Fake::install(&machine, "claude");
    let mut claude = Fake::start_with(&machine, "claude", "-- claude --permission-mode plan");
    for (mode, session) in [("bypassPermissions", "one"), ("auto", "two")] {
        claude.hook("UserPromptSubmit", json!({ "permission_mode": mode, "session_id": session }));
        claude.hook("Stop", json!({}));
        await_saved(&machine, &format!(r#""session": "{session}""#));
    }
    kill(&machine, &mut claude.terminal);
    let command = json!(["claude", "--resume", "two", "--permission-mode", "plan"]);
    assert_eq!(listed(&machine)[0]["command"], command);
}

#[test]
fn in_a_worktree_a_relative_path_means_what_it_meant() {
    let machine = Machine::new();
    machine.ok("mkdir -p .git lib .claude/worktrees/mend");
    Fake::install(&machine, "claude");
    let mut claude = Fake::start_with(&machine, "claude", "-- claude --add-dir lib -w mend");
    claude.run("cd .claude/worktrees/mend");
    let tree = machine.path(".claude/worktrees/mend");
    eventually("it had moved", || machine.status()[0]["directory"] == json!(tree));
    claude.hook("UserPromptSubmit", json!({ "session_id": "id-api" }));
    await_saved(&machine, "id-api");
    kill(&machine, &mut claude.terminal);
    let entry = &listed(&machine)[0];
    assert_eq!(entry["directory"], json!(tree));
    assert_eq!(
        entry["command"],
        json!(["claude", "--resume", "id-api", "--add-dir", machine.path("lib")])
    );

    std::fs::remove_dir(tree).unwrap();
    let mut terminal = machine.terminal("exec ray-wrap resume id-api");
    terminal.expect("mend has gone");
    terminal.expect("in ~/proj:");
}
