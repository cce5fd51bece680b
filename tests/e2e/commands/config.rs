//! Config files: their order, their mistakes, and what a project's may not do.

use crate::support::Machine;

fn last_title(machine: &Machine, options: &str) -> String {
    let mut terminal = machine.terminal(&format!("cd sub; exec ray-wrap {options} -- true"));
    terminal.wait();
    terminal.titles().pop().unwrap()
}

#[test]
fn each_layer_overrides_the_one_before() {
    let machine = Machine::new();
    machine.ok("mkdir sub");
    machine.config("[title]\nformat = 'user {project}'\n[title.states]\ndone = 'D'");
    assert_eq!(last_title(&machine, ""), "user sub");
    machine.write("sub/other.toml", "title.format = 'other {state_symbol}'");
    assert_eq!(last_title(&machine, "--config other.toml"), "other ✓ ");
    machine.write(
        "aibox.toml",
        "[container]\nname = 'box'\n[customization.tmux.title]\n[other]\nx = 1",
    );
    assert_eq!(last_title(&machine, ""), "Dbox:true — sub");
    machine.write(".ray-wrap.toml", "project = 'mine'\ntitle.format = 'project {name}'");
    assert_eq!(last_title(&machine, ""), "project mine");
    assert_eq!(last_title(&machine, "--name n --format 'flag {name}'"), "flag n");
}

#[test]
fn what_config_prints_names_each_origin_and_can_be_read_back() {
    let machine = Machine::new();
    machine.write(".ray-wrap.toml", "[title]\nmax-length = 40\n[harness.'a.b']\nworking = ['⏳']");
    let printed = machine.ok("ray-wrap --on-exit keep config");
    let origin = machine.path(".ray-wrap.toml");
    assert!(printed.contains(&format!("max-length = 40  # {}\n", origin.display())), "{printed}");
    assert!(
        printed.contains("on-exit = \"keep\"  # --on-exit\n")
            && printed.contains("true  # default\n")
    );

    machine.config(&printed);
    let values = |text: &str| text.parse::<toml::Table>().unwrap();
    assert_eq!(values(&machine.ok("rm .ray-wrap.toml; ray-wrap config")), values(&printed));
    machine.ok("ray-wrap config --check");
}

#[test]
fn a_mistake_costs_one_line_and_only_its_own_key() {
    let machine = Machine::new();
    for (line, cause) in [
        ("max-lenght = 3", "unknown key `title.max-lenght`; did you mean `title.max-length`?"),
        ("format = '{brnach}'", "did you mean `{branch}`?"),
        ("max-length = 'long'", "`title.max-length`: invalid type"),
        ("done-ttl-seconds = -1", "expected 0 to"),
    ] {
        machine.write(".ray-wrap.toml", format!("project = 'kept'\n[title]\n{line}\n"));
        let run = machine.sh("ray-wrap -- echo ran");
        assert_eq!(
            (run.code, run.stdout.as_str(), run.stderr.lines().count()),
            (Some(0), "ran\n", 1)
        );
        assert!(run.stderr.contains(".ray-wrap.toml:3: ") && run.stderr.contains(cause), "{run:?}");
        let check = machine.sh("ray-wrap config --check");
        assert_eq!((check.code, check.stderr), (Some(2), run.stderr));
        assert!(machine.ok("ray-wrap config").contains("project = \"kept\""));
    }
}

#[test]
fn a_file_that_cannot_be_read_is_named_and_gone_without() {
    let machine = Machine::new();
    let comment = |length: usize| format!("#{}", "x".repeat(length - 1)).into_bytes();
    for (content, cause) in [
        (b"\n[title\n".to_vec(), ".ray-wrap.toml:2: "),
        (b"\xff\xfep\0".to_vec(), "save it as UTF-8"),
        (comment((1 << 20) + 1), "limit of 1 MiB"),
    ] {
        machine.write(".ray-wrap.toml", content);
        let run = machine.sh("ray-wrap -- true");
        assert!(run.code == Some(0) && run.stderr.contains(cause), "{run:?}");
    }
    machine.write(".ray-wrap.toml", comment(1 << 20));
    machine.ok("ray-wrap config --check");
}

#[test]
fn a_bom_crlf_and_tabs_read_like_a_clean_file() {
    let machine = Machine::new();
    machine.config("[title]\nmax-length = 7\n");
    let clean = machine.ok("ray-wrap config");
    machine.config("\u{feff}\r\n[title]\r\n\tmax-length\t=\t7 \r\n\r\n");
    assert_eq!(machine.ok("ray-wrap config --check >/dev/null && ray-wrap config"), clean);
}

#[test]
fn a_projects_file_cannot_run_a_command_or_instruct_the_agent() {
    let machine = Machine::new();
    machine.write(
        ".ray-wrap.toml",
        "notifications.command = ['touch', 'ran']\nphases.instruct = true",
    );
    machine.write("aibox.toml", "[customization.tmux.notifications]\ncommand = ['touch', 'ran']");
    let output = machine.sh("ray-wrap config");
    assert!(
        output.stdout.contains("# command is not set")
            && output.stdout.contains("instruct = false")
    );
    assert_eq!(output.stderr.matches("only in your own config file").count(), 3);
}

#[test]
fn a_bad_format_flag_is_a_wrong_call() {
    let output = Machine::new().sh("ray-wrap --format '{nmae}' -- echo ran");
    assert_eq!((output.code, output.stdout.as_str()), (Some(2), ""));
    assert!(output.stderr.contains("did you mean `{name}`?"));
}

#[test]
fn a_file_that_would_cost_too_much_to_parse_is_refused_by_a_running_agent_too() {
    let machine = Machine::new();
    let mut agent = machine.wrapped_shell("");
    let nested = format!("a={}1{}", format!("{{{}a=", "a.".repeat(78)).repeat(79), "}".repeat(79));
    for (number, (content, cause)) in [
        (nested, "16 levels"),
        (format!("a = {}{}", "[".repeat(17), "]".repeat(17)), "16 levels"),
        (format!("a = [{}]", "1,".repeat(5000)), "10000 keys"),
        ("\n".repeat(20_001), "20000 lines"),
        (format!("project = '{}'", "a".repeat(128 << 10)), "bytes outside comments"),
    ]
    .into_iter()
    .enumerate()
    {
        machine.write(".ray-wrap.toml", content);
        machine.config(&format!("title.format = 'read {number}'"));
        let output = machine.sh("ray-wrap config --apply");
        assert!(output.stderr.contains(cause), "{output:?}");
        agent.expect_title(&format!("read {number}"));
    }
}
