//! Starts a program under each relay, and compares what they measure.

use std::fs::File;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::io::{Read, Write};

use crate::support::{Machine, Terminal, lacks};

/// Each with the shell command that runs `PROGRAM` under it.
const RELAYS: [(&str, &str); 6] = [
    ("bare", "PROGRAM"),
    // As a harness, so that every rule is tried on the screen.
    ("ray-wrap", "ray-wrap --harness gemini -- PROGRAM"),
    ("script", "script -qec 'exec PROGRAM' /dev/null"),
    ("dtach", "dtach -c ~/dtach$$ -E -z -r none PROGRAM"),
    ("tmux", "tmux -S ~/tmux$$ -f /dev/null new-session PROGRAM"),
    ("zellij", "sh -c 'echo \"$0\" >~/job; exec zellij --config ~/zellij.kdl' 'exec PROGRAM'"),
];

const ZELLIJ: &str = "default_shell \"job\"\ndefault_layout \"compact\"\nshow_startup_tips false\n\
    show_release_notes false\nsession_serialization false\non_force_close \"quit\"\n";
/// The peers that only relay. The others read the screen too, and are slow enough for fewer rounds.
const PLAIN: usize = 4;

pub struct Rig {
    pub machine: Machine,
    relays: Vec<(&'static str, &'static str)>,
}

/// A terminal that blocks, and keeps nothing of what it reads.
pub struct Session {
    pub terminal: Terminal,
    master: File,
    buffer: Vec<u8>,
}

impl Rig {
    pub fn new() -> Self {
        let machine = Machine::new();
        std::os::unix::fs::symlink(std::env::current_exe().unwrap(), machine.path("~/bin/bench"))
            .unwrap();
        // Installed, as its peers are: the file that the linker wrote is slower to map.
        let installed = machine.path("~/bin/ray-wrap");
        std::fs::remove_file(&installed).unwrap();
        std::fs::copy(env!("CARGO_BIN_EXE_ray-wrap"), installed).unwrap();
        machine.program("job", ". ~/job");
        machine.write("~/zellij.kdl", ZELLIJ);
        let is_peer = |at: usize| at >= 2;
        let usable =
            RELAYS.into_iter().enumerate().filter(|&(at, (name, _))| !(is_peer(at) && lacks(name)));
        Self { machine, relays: usable.map(|(_, relay)| relay).collect() }
    }

    /// Those of these that are installed.
    pub fn relays(&self, names: &[&str]) -> impl Iterator<Item = (&str, &str)> {
        self.relays.iter().copied().filter(|(name, _)| names.contains(name))
    }

    pub fn start(&self, relay: &str, program: &str) -> Session {
        Session::of(self.machine.terminal(&format!("exec {}", relay.replace("PROGRAM", program))))
    }

    /// The FIFO of the wrapper with that pid.
    pub fn channel(&self, pid: impl std::fmt::Display) -> String {
        self.machine.ok(&format!("printf %s ~/run/ray-wrap/{pid}-*.fifo"))
    }

    pub fn wrap(&self, program: &str) -> Session {
        self.start("ray-wrap -- PROGRAM", program)
    }

    /// The relays take turns, so that a slow moment of the machine hits them alike. The order
    /// changes each round, since a run is also marked by the one before it.
    pub fn compare(
        &self,
        what: &str,
        rounds: usize,
        better: Better,
        measure: impl Fn(&str) -> Vec<f64>,
    ) {
        let mut samples = vec![Vec::new(); self.relays.len()];
        for round in 0..rounds {
            let mut turns: Vec<_> = self.relays.iter().zip(&mut samples).enumerate().collect();
            let hasher = BuildHasherDefault::<DefaultHasher>::new();
            turns.sort_by_key(|&(at, _)| hasher.hash_one((round, at)));
            for (at, ((name, relay), samples)) in turns {
                let is_skipped = *name == "zellij" && !what.starts_with("Throughput");
                if !is_skipped && (at < PLAIN || round % 8 == 0) {
                    samples.extend(measure(relay));
                }
            }
        }
        println!("\n{what}\n{:10}{:>10}{:>10}{:>10}", "", "median", "p1", "p99");
        samples.retain(|samples| !samples.is_empty());
        let medians: Vec<f64> = samples.iter_mut().map(|samples| percentile(samples, 50)).collect();
        for ((name, _), samples) in self.relays.iter().zip(&mut samples) {
            let [median, low, high] = [50, 1, 99].map(|rank| percentile(samples, rank));
            println!("{name:10}{median:10.2}{low:10.2}{high:10.2}");
        }
        let pick = if better == Better::Higher { f64::max } else { f64::min };
        let best = medians[2..].iter().copied().reduce(pick).unwrap_or(f64::NAN);
        let (bare, ours) = (medians[0], medians[1]);
        println!(
            "ray-wrap: {:.2} × the best peer; {:.2} × bare, a difference of {:+.2}",
            ours / best,
            ours / bare,
            ours - bare
        );
    }
}

#[derive(PartialEq)]
pub enum Better {
    Higher,
    Lower,
}

impl Session {
    pub fn of(terminal: Terminal) -> Self {
        let master = terminal.master.as_ref().unwrap().try_clone().unwrap();
        rustix::io::ioctl_fionbio(&master, false).unwrap();
        Self { terminal, master, buffer: vec![0; 1 << 16] }
    }

    pub fn send(&mut self, keys: &[u8]) {
        self.master.write_all(keys).unwrap();
    }

    /// Empty once all that ran on the terminal has ended.
    pub fn read(&mut self) -> &[u8] {
        let length = self.master.read(&mut self.buffer).unwrap_or(0);
        &self.buffer[..length]
    }

    pub fn read_until(&mut self, text: &str) {
        let mut window = Vec::new();
        while memchr::memmem::find(&window, text.as_bytes()).is_none() {
            window.drain(..window.len().saturating_sub(text.len()));
            let bytes = self.read();
            assert!(!bytes.is_empty(), "it ended before {text:?}");
            window.extend_from_slice(bytes);
        }
    }

    pub fn read_to_end(&mut self) {
        while !self.read().is_empty() {}
    }
}

pub fn percentile(samples: &mut [f64], rank: usize) -> f64 {
    samples.sort_by(f64::total_cmp);
    samples[(samples.len() - 1) * rank / 100]
}

pub fn milliseconds(work: impl FnOnce()) -> f64 {
    let start = std::time::Instant::now();
    work();
    start.elapsed().as_secs_f64() * 1e3
}

pub fn print_spread(what: &str, mut samples: Vec<f64>) {
    let [median, high] = [50, 99].map(|rank| percentile(&mut samples, rank));
    println!("{what:44}{median:8.2} ms median{high:8.2} ms p99");
}
