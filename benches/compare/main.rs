//! ray-wrap beside `script`, `dtach`, `tmux`, `zellij` and the bare program. Linux only.
//!
//!     cargo bench -F internals [-- SECTION...]

mod child;
mod commands;
mod filter;
mod footprint;
mod relays;
mod rig;
mod scale;
#[allow(dead_code)]
#[path = "../../tests/e2e/support/mod.rs"]
mod support;
mod workloads;
mod worst;

type Section = (&'static str, fn(&rig::Rig));

const SECTIONS: [Section; 12] = [
    ("throughput", relays::throughput),
    ("echo", relays::echo),
    ("interrupt", relays::interrupt),
    ("start", relays::start),
    ("worst", worst::cases),
    ("filter", filter::speed),
    ("commands", commands::latency),
    ("idle", footprint::idle),
    ("memory", footprint::flat_memory),
    ("screen", footprint::screen),
    ("tmux", scale::many_agents),
    ("windows", scale::closing_windows),
];

fn main() {
    let arguments: Vec<String> =
        std::env::args().skip(1).filter(|word| word != "--bench").collect();
    let words: Vec<&str> = arguments.iter().map(String::as_str).collect();
    if let ["--child", role @ ..] = words.as_slice() {
        return child::act(role);
    }
    let names = SECTIONS.map(|(name, _)| name);
    assert!(words.iter().all(|word| names.contains(word)), "the sections are {names:?}");
    let rig = rig::Rig::new();
    for (name, measure) in SECTIONS {
        if words.is_empty() || words.contains(&name) {
            measure(&rig);
        }
    }
}
