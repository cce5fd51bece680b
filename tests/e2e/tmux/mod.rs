//! A real tmux on a private socket, with its title read from the outer terminal's side.

mod aggregate;
mod endings;
mod harmless;
mod navigation;
mod notifications;
mod staleness;

use rustix::process::{Pid, Signal, kill_process};

use crate::support::{Machine, Terminal, eventually, lacks};

const TMUX: &str = "tmux -S ~/socket";

/// A server with the session `main`, whose window `zero` has the pane `%0`, and one client.
pub struct Tmux {
    pub machine: Machine,
    pub client: Terminal,
    pid: Pid,
}

impl Tmux {
    /// `None` if the test has to be skipped.
    pub fn start(tmux_conf: &str, config: &str) -> Option<Self> {
        if lacks("tmux") {
            return None;
        }
        let machine = Machine::new();
        machine.config(config);
        // Not a login shell, which would set its own PATH.
        machine.write("~/tmux.conf", format!("set -g default-command 'exec sh'\n{tmux_conf}\n"));
        let start = "-f ~/tmux.conf new-session -d -s main -n zero -P -F '#{pid}' 2>/dev/null";
        let pid = Pid::from_raw(machine.ok(&format!("{TMUX} {start}")).trim().parse().unwrap());
        Some(Self { client: attach(&machine, "main"), pid: pid.unwrap(), machine })
    }

    #[track_caller]
    pub fn run(&self, command: &str) -> String {
        self.machine.ok(&format!("{TMUX} {command}")).trim_end_matches('\n').to_owned()
    }

    /// Returns the new window's pane.
    pub fn window(&self, name: &str) -> String {
        self.run(&format!("new-window -d -t main: -n {name} -P -F '#{{pane_id}}'"))
    }

    fn split(&self, pane: &str) -> String {
        self.run(&format!("split-window -d -t {pane} -P -F '#{{pane_id}}'"))
    }

    pub fn type_in(&self, pane: &str, line: &str) {
        self.machine.write("~/line", format!("{line}\n"));
        self.run(&format!("load-buffer ~/line \\; paste-buffer -d -t {pane}"));
    }

    /// Keeps typing, since whatever waits for a key in that pane may not have started yet.
    #[track_caller]
    fn type_until(&mut self, pane: &str, title: &str) {
        let (machine, mut polls) = (&self.machine, 0);
        self.client.until(&format!("the title was {title:?}"), |client| {
            polls += 1;
            if polls % 30 == 1 {
                machine.ok(&format!("{TMUX} send-keys -t {pane} Enter"));
            }
            client.titles().last().is_some_and(|last| last == title)
        });
    }

    /// The variables of a process in that pane, as a prefix for a shell command.
    fn inside(&self, pane: &str) -> String {
        format!("export TMUX=$HOME/socket,{},0 TMUX_PANE={pane};", self.pid.as_raw_nonzero())
    }

    #[track_caller]
    pub fn signal(&self, pane: &str, arguments: &str) {
        self.machine.ok(&format!("{} ray-wrap signal {arguments}", self.inside(pane)));
    }

    /// Starts a wrapped shell in the pane, and returns the wrapper's pid.
    fn wrap(&self, pane: &str, options: &str) -> Pid {
        self.type_in(pane, &format!("ray-wrap {options} -- sh"));
        let wrapper = || {
            let mut agents =
                self.machine.status().into_iter().filter(|agent| agent["pane"] == pane);
            agents.find_map(|agent| Pid::from_raw(agent["pid"].as_i64()? as i32))
        };
        eventually("the wrapper was listed", || wrapper().is_some());
        wrapper().unwrap()
    }

    #[track_caller]
    fn expect_value(&mut self, target: &str, format: &str, value: &str) {
        let show = format!("{TMUX} display-message -p -t {target} '{format}'");
        let machine = &self.machine;
        let what = format!("{format} was {value:?}");
        self.client.until(&what, |_| machine.ok(&show).trim_end_matches('\n') == value);
    }

    /// Every option and hook, of every scope.
    pub fn options(&self) -> String {
        let listings =
            ["show -s", "show -gH", "show -gwH", "show -H -t main", "show -wH -t main:0"];
        self.run(&listings.join(" \\; "))
    }
}

impl Drop for Tmux {
    fn drop(&mut self) {
        let _ = kill_process(self.pid, Signal::CONT);
        let _ = kill_process(self.pid, Signal::TERM);
    }
}

fn attach(machine: &Machine, session: &str) -> Terminal {
    let mut client = machine.terminal(&format!("exec {TMUX} attach -t {session}"));
    client.expect(format!("[{session}]"));
    client
}
